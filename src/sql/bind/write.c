#include "sql/bind/write.h"

#include "sql/bind/expression.h"

Error *bind_target_rows(Scope *scope, const Statement *statement, const Relation **scan,
                        const Relation **rows)
{
    Arena *arena = scope->binder->arena;
    FromItem *target = NEW(arena, FromItem);
    *target = (FromItem){.kind = FROM_TABLE, .table = statement->table, .alias = statement->alias};
    scope->binder->target = target;
    Select select = {0};
    APPEND(arena, &select.from, target);
    EACH(item, statement->from)
        APPEND(arena, &select.from, *item);
    TRY(bind_from(scope, &select, rows));
    *scan = scope->all_tables.items[0]->scan;
    return NULL;
}

Error *find_assigned_column(const Binder *binder, const TableDescriptor *table, Name name,
                            uint32_t *position)
{
    const ColumnDescriptor *column = table_find_column(table, bytes_of_text(name.text));
    if (!column)
        return FAIL_AT(binder, name.position, SQLSTATE_UNDEFINED_COLUMN,
                       "column \"%s\" of relation \"%s\" does not exist", name.text, table->name);
    *position = (uint32_t)(column - table->columns.items);
    return NULL;
}

typedef struct Renumbering {
    Binder *binder;
    Map mentions; /* by their old numbers, as a tree may hold one many times */
} Renumbering;

static const Expr *renumber_mention(void *context, const Expr *expr)
{
    Renumbering *renumbering = context;
    if (expr->kind != EXPR_CALL || expr->index == 0)
        return expr;

    Bytes number = {(const uint8_t *)&expr->index, sizeof expr->index};
    Expr *shape = map_get(&renumbering->mentions, number);
    if (!shape) {
        shape = arena_copy(renumbering->binder->arena, expr, sizeof *expr);
        shape->index = ++renumbering->binder->mention_count;
        map_put(&renumbering->mentions, number, shape);
    }
    return expr_new(renumbering->binder->arena, *shape);
}

/* FUNC-62: its mentions were numbered by another statement, and would equal some of this one's. */
const Expr *mention_default(Binder *binder, const ColumnDescriptor *column)
{
    return expr_rewrite(binder->arena, column_default(binder->arena, column), renumber_mention,
                        &(Renumbering){binder, {.arena = binder->arena}});
}

/* BIND-23 */
Error *assign_term(Binder *binder, const ColumnDescriptor *column, Term *value)
{
    if (!value->expr)
        value->expr = mention_default(binder, column);
    if (!can_coerce(term_type(*value), column->type.id, CAST_ASSIGNMENT))
        return FAIL_AT(binder, value->position, SQLSTATE_DATATYPE_MISMATCH,
                       "column \"%s\" is of type %s but expression is of type %s", column->name,
                       type_name(column->type.id), type_name(term_type(*value)));
    return coerce_exactly(binder, value, column->type, false);
}

Error *bind_returning(Scope *scope, const Statement *statement, TargetList *returning)
{
    TRY(bind_items(scope, "RETURNING", statement->returning, returning));
    EACH(target, returning->all)
        TRY(coerce_unknown(scope->binder, &target->term));
    if (statement->returning.count > 0 && returning->all.count == 0)
        return FAIL_AT(scope->binder, statement->returning.items[0].value->start,
                       SQLSTATE_SYNTAX_ERROR, "RETURNING must have at least one column");
    return NULL;
}

typedef struct Renewal {
    const Binder *binder;
    ColumnId first_old_column; /* a scan's columns are numbered in order */
    ColumnList new_row;
} Renewal;

static const Expr *renew_column(void *context, const Expr *expr)
{
    const Renewal *renewal = context;
    uint32_t position = expr->index - renewal->first_old_column;
    if (expr->kind != EXPR_COLUMN || position >= renewal->new_row.count)
        return expr;
    return binder_column(renewal->binder, renewal->new_row.items[position]);
}

ColumnList project_values(Binder *binder, const TableDescriptor *table, ColumnList row,
                          const Expr *const *values, const Relation **rows)
{
    Projection projection = {0};
    EACH(column, (*rows)->columns)
        projection_add(binder, &projection, binder_column(binder, *column), NULL);
    row = LIST_COPY(binder->arena, row);
    for (size_t i = 0; i < row.count; i++) {
        if (values[i])
            row.items[i] =
                projection_add(binder, &projection, values[i], table->columns.items[i].name);
    }
    *rows = projection_finish(binder, &projection, *rows);
    return row;
}

/* GENERATED-2 */
ColumnList project_generated(Binder *binder, const TableDescriptor *table, ColumnList row,
                             const Relation **rows)
{
    const Expr **values = NEW_ARRAY(binder->arena, const Expr *, row.count);
    for (size_t i = 0; i < row.count; i++) {
        const Expr *generator = table->columns.items[i].generator;
        if (generator)
            values[i] =
                expr_rewrite(binder->arena, generator, renew_column, &(Renewal){binder, 0, row});
    }
    return project_values(binder, table, row, values, rows);
}

/* WRITE-10: neither sees the other's rows, so only one may depend on what is stored. */
static bool can_share_table(const Write *first, const Write *second)
{
    return (first->kind == WRITE_INSERT || second->kind == WRITE_INSERT) &&
           first->arbiters.count + second->arbiters.count == 0;
}

static Error *add_write(Binder *binder, const Write *write)
{
    EACH(earlier, binder->writes) {
        if ((*earlier)->table->id == write->table->id && !can_share_table(*earlier, write))
            return error_unsupported(binder->arena,
                                     "changing the rows of table \"%s\" twice in one statement",
                                     write->table->name);
    }
    APPEND(binder->arena, &binder->writes, write);
    APPEND(binder->arena, &binder->targets, NULL);
    return lookup_reference(binder->lookup, write->table->id, &LAST(binder->targets));
}

/* WRITE-7 */
Error *finish_write(Binder *binder, Write write, const Relation *scan, const Relation *rows,
                    const TargetList *returning, BoundStatement *bound)
{
    BoundQuery *query = &bound->query;
    bound->kind = BOUND_WRITE;
    bound->write = arena_copy(binder->arena, &write, sizeof write);
    TRY(add_write(binder, bound->write));
    query->relation = relation_new(binder, (Relation){.kind = RELATION_WRITE,
                                                      .columns = rows->columns,
                                                      .input = rows,
                                                      .write = bound->write});
    Projection projection = {0};
    EACH(target, returning->all) {
        Renewal renewal = {binder, scan->columns.items[0], write.new_row};
        const Expr *value = expr_rewrite(binder->arena, target->term.expr, renew_column, &renewal);
        APPEND(binder->arena, &query->output,
               projection_add(binder, &projection, value, target->name));
        APPEND(binder->arena, &query->output_names, target->name);
        binder_add_output_origin(binder, target->term.expr);
    }
    if (returning->all.count > 0)
        query->relation = projection_finish(binder, &projection, query->relation);
    return binder_check_column_count(binder);
}
