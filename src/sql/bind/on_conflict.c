/* The ON CONFLICT clause of an INSERT. */
#include <string.h>

#include "sql/bind/expression.h"
#include "sql/bind/write.h"

static Error *find_named_arbiter(Scope *scope, const char *name, Write *write)
{
    Arena *arena = scope->binder->arena;
    const TableDescriptor *table = write->table;
    const IndexDescriptor *index = table_find_index(table, name);
    if (table_find_constraint(table, name))
        return error_new(arena, SQLSTATE_WRONG_OBJECT_TYPE,
                         "constraint in ON CONFLICT clause has no associated index");
    if (!index || !index->is_constraint)
        return error_new(arena, SQLSTATE_UNDEFINED_OBJECT,
                         "constraint \"%s\" for table \"%s\" does not exist", name, table->name);
    EACH(key, index->keys)
        named_value_use(&scope->visible.columns.items[key->column]);
    APPEND(arena, &write->arbiters, (uint32_t)(index - table->indexes.items));
    return NULL;
}

/* No index is partial, so any of them meets the condition. */
static Error *infer_arbiters(Scope *scope, const OnConflict *clause, const Relation *scan,
                             Write *write)
{
    Arena *arena = scope->binder->arena;
    const TableDescriptor *table = write->table;
    IndexList positions = {0};
    Term term = {0};
    EACH(key, clause->keys) {
        TRY(bind_clause(scope, "index expressions", *key, &term));
        APPEND(arena, &positions,
               term.expr->kind == EXPR_COLUMN ? term.expr->index - scan->columns.items[0]
                                              : UINT32_MAX);
    }
    if (clause->key_condition)
        TRY(bind_clause(scope, "index predicates", clause->key_condition, &term));
    for (uint32_t i = table_has_hidden_key(table) ? 1 : 0; i < table->indexes.count; i++) {
        const IndexDescriptor *index = &table->indexes.items[i];
        if (positions.count > 0 ? index_is_unique_on(index, positions) : index->is_unique)
            APPEND(arena, &write->arbiters, i);
    }
    return NULL;
}

/* Arbiters have the same columns, so one that takes nulls for equal stands for all. */
static const IndexDescriptor *keep_strictest_arbiter(Write *write)
{
    const IndexDescriptor *indexes = write->table->indexes.items;
    uint32_t *first = write->arbiters.items;
    EACH(arbiter, write->arbiters)
        *first = indexes[*arbiter].nulls_not_distinct ? *arbiter : *first;
    write->arbiters.count = 1;
    return &indexes[*first];
}

static const Relation *join_old_rows(const Binder *binder, Write *write, const Relation *proposed,
                                     const Relation *scan)
{
    Arena *arena = binder->arena;
    const IndexDescriptor *arbiter = keep_strictest_arbiter(write);
    ExprList equalities = {0};
    EACH(key, arbiter->keys)
        APPEND(arena, &equalities,
               expr_compare(arena,
                            arbiter->nulls_not_distinct ? COMPARE_NOT_DISTINCT : COMPARE_EQUAL,
                            binder_column(binder, write->proposed_row.items[key->column]),
                            binder_column(binder, scan->columns.items[key->column])));
    Relation join = {.kind = RELATION_JOIN,
                     .columns = LIST_COPY(arena, proposed->columns),
                     .input = proposed,
                     .right = scan,
                     .join = JOIN_LEFT,
                     .condition = expr_and(arena, equalities)};
    EACH(column, scan->columns)
        APPEND(arena, &join.columns, *column);
    return relation_new(binder, join);
}

/* Reading the proposed row takes the same privilege as reading the table. */
static Error *show_excluded(Scope *scope, ColumnList proposed_row)
{
    const Binder *binder = scope->binder;
    NamedTable *excluded = NEW(binder->arena, NamedTable);
    *excluded = (NamedTable){.name = "excluded",
                             .is_aliased = true,
                             .columns = LIST_COPY(binder->arena, scope->visible.columns)};
    if (strcmp(scope->visible.tables.items[0]->name, excluded->name) == 0)
        return error_unsupported(binder->arena, "DO UPDATE of a table that is called \"excluded\"");
    scope->visible.tables = LIST_COPY(binder->arena, scope->visible.tables);
    scope->visible.columns = LIST_COPY(binder->arena, scope->visible.columns);
    APPEND(binder->arena, &scope->visible.tables, excluded);
    for (size_t i = 0; i < proposed_row.count; i++) {
        excluded->columns.items[i].value = binder_column(binder, proposed_row.items[i]);
        APPEND(binder->arena, &scope->visible.columns, excluded->columns.items[i]);
    }
    return NULL;
}

static const Expr *choose(const Binder *binder, const Expr *condition, const Expr *then,
                          const Expr *otherwise)
{
    Expr choice = {
        .kind = EXPR_CASE, .type = then->type, .arguments = binder_pair(binder, condition, then)};
    APPEND(binder->arena, &choice.arguments, otherwise);
    return expr_new(binder->arena, choice);
}

/* UPSERT-3: WHERE is evaluated only for a row that conflicts, and SET only where that is true. */
static void make_upsert(Binder *binder, const Relation *scan, const Expr **assigned,
                        const Expr *where, Write *write, const Relation **rows)
{
    Arena *arena = binder->arena;
    const TableDescriptor *table = write->table;
    write->kind = WRITE_UPSERT;
    write->proposed_row = write->new_row;
    write->old_row = scan->columns;
    *rows = join_old_rows(binder, write, *rows, scan);

    ColumnId key = scan->columns.items[table_primary_index(table)->keys.items[0].column];
    const Expr *updates = expr_not(arena, expr_is_null(arena, binder_column(binder, key)));
    if (where) {
        Projection projection = {0};
        EACH(column, (*rows)->columns)
            projection_add(binder, &projection, binder_column(binder, *column), NULL);
        updates = choose(binder, updates, where, expr_boolean(arena, false));
        APPEND(arena, &write->conditions, projection_add(binder, &projection, updates, "updates"));
        updates = binder_column(binder, write->conditions.items[0]);
        *rows = projection_finish(binder, &projection, *rows);
    }
    for (size_t i = 0; i < write->proposed_row.count; i++) {
        const Expr *updated =
            assigned[i] ? assigned[i] : binder_column(binder, scan->columns.items[i]);
        assigned[i] =
            choose(binder, updates, updated, binder_column(binder, write->proposed_row.items[i]));
    }
    write->new_row = project_values(binder, table, write->proposed_row, assigned, rows);
    write->new_row = project_generated(binder, table, write->new_row, rows);
}

/* UPSERT-1 */
Error *bind_on_conflict(Scope *scope, const OnConflict *clause, const Relation *scan, Write *write,
                        const Relation **rows)
{
    Binder *binder = scope->binder;
    bool updates = clause->assignments.count > 0;
    if (updates && !clause->constraint && clause->keys.count == 0)
        return FAIL_AT(binder, clause->position, SQLSTATE_SYNTAX_ERROR,
                       "ON CONFLICT DO UPDATE requires inference specification or constraint name");
    TRY(clause->constraint ? find_named_arbiter(scope, clause->constraint, write)
                           : infer_arbiters(scope, clause, scan, write));

    const Expr **assigned = NULL;
    const Expr *where = NULL;
    if (updates) {
        const Object *target = NULL;
        Namespace of_target = scope->visible;
        TRY(lookup_reference(binder->lookup, write->table->id, &target));
        binder_require(binder, target, PRIVILEGE_UPDATE);
        TRY(show_excluded(scope, write->new_row));
        TRY(bind_assignments(scope, scan, clause->assignments, &assigned));
        TRY(bind_condition(scope, "WHERE", "WHERE", clause->where, &where));
        scope->visible = of_target;
    }
    if (clause->keys.count > 0 && write->arbiters.count == 0)
        return error_new(
            binder->arena, SQLSTATE_INVALID_COLUMN_REFERENCE,
            "there is no unique or exclusion constraint matching the ON CONFLICT specification");
    if (updates)
        make_upsert(binder, scan, assigned, where, write, rows);
    return NULL;
}
