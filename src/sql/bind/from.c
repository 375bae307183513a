/* The rows that a query starts from: its FROM clause, or its VALUES. */
#include "sql/bind/expression.h"
#include "sql/bind/join.h"
#include "sql/bind/select.h"
#include "sql/bind/tables.h"
#include "sql/bind/with.h"

static Error *bind_from_item(Scope *scope, const FromItem *item, BoundFrom *bound);

static Error *rename_columns(const Binder *binder, const FromItem *item, NamedValueList *columns)
{
    TextList aliases = item->column_aliases;
    if (aliases.count > columns->count)
        return error_new(binder->arena, SQLSTATE_INVALID_COLUMN_REFERENCE,
                         "%s \"%s\" has %zu columns available but %zu columns specified",
                         item->kind == FROM_JOIN ? "join expression" : "table", item->alias,
                         columns->count, aliases.count);
    if (aliases.count > 0)
        *columns = LIST_COPY(binder->arena, *columns);
    for (size_t i = 0; i < aliases.count; i++)
        columns->items[i].name = aliases.items[i];
    return NULL;
}

/* Makes the item's visible columns those of one table, under its aliases. `stored` may be empty. */
static Error *name_table(Scope *scope, const FromItem *item, NamedTable stored, BoundFrom *bound)
{
    Arena *arena = scope->binder->arena;
    TRY(rename_columns(scope->binder, item, &bound->visible.columns));
    NamedTable *table = NEW(arena, NamedTable);
    *table = (NamedTable){
        .name = item->alias ? item->alias : stored.name,
        .is_aliased = item->alias != NULL,
        .columns = bound->visible.columns,
        .source = stored.source,
        .scan = stored.scan,
        .unlockable = stored.unlockable,
        .is_target = item == scope->binder->target,
    };
    bound->visible.tables.count = 0;
    APPEND(arena, &bound->visible.tables, table);
    APPEND(arena, &scope_query(scope)->all_tables, table);
    return NULL;
}

static void show_column(const Binder *binder, BoundFrom *bound, const char *name, ColumnId column)
{
    APPEND(binder->arena, &bound->visible.columns, {name, binder_column(binder, column), NULL});
}

/* The query shows nothing of its FROM yet, so unless it is lateral this sees only outer queries. */
static Error *bind_derived_table(Scope *scope, const FromItem *item, BoundFrom *bound)
{
    Binder *binder = scope->binder;
    Scope inner = {.binder = binder,
                   .parent = scope,
                   .is_lateral = item->is_lateral,
                   .outer_lock = lock_on_table(scope_query(scope), item->alias)};
    BoundSelect select = {0};
    TRY(bind_select(&inner, item->select, (TypeIdList){0}, &select));
    bound->relation = bound_select_relation(binder, &select);
    for (size_t i = 0; i < select.names.count; i++)
        show_column(binder, bound, select.names.items[i], bound->relation->columns.items[i]);
    return NULL;
}

/* QUERY-16, QUERY-17: if it may read the left side, it is bound as a subquery of that. */
static Error *bind_right_side(Scope *scope, JoinKind join, const BoundFrom *left,
                              const FromItem *item, BoundFrom *right)
{
    if (!item->has_lateral)
        return bind_from_item(scope, item, right);
    Arena *arena = scope->binder->arena;
    Scope *left_scope = NEW(arena, Scope);
    *left_scope = (Scope){
        .binder = scope->binder,
        .parent = scope,
        .role = SCOPE_LEFT_SIDE,
        .visible = left->visible,
        .clause = item->kind == FROM_FUNCTIONS ? "functions in FROM"
                                               : "FROM clause of their own query level",
        .is_out_of_bounds = join == JOIN_RIGHT || join == JOIN_FULL,
    };
    ExprSet *outer_values = NEW(arena, ExprSet);
    Scope *right_scope = NEW(arena, Scope);
    *right_scope = (Scope){
        .binder = scope->binder,
        .parent = left_scope,
        .role = SCOPE_RIGHT_SIDE,
        .outer_values = left_scope->is_out_of_bounds ? NULL : outer_values,
    };
    TRY(bind_from_item(right_scope, item, right));
    right->outer_values = outer_values->members;
    return NULL;
}

static Error *bind_join(Scope *scope, const FromItem *item, BoundFrom *bound)
{
    /* QUERY-14: a side that is padded with nulls cannot be recursive. */
    const char *barrier = scope->barrier;
    const char *padded = barrier ? barrier : "an outer join";
    BoundFrom right = {0};
    scope->barrier = item->join == JOIN_RIGHT || item->join == JOIN_FULL ? padded : barrier;
    TRY(bind_from_item(scope, item->left, bound));
    scope->barrier = item->join == JOIN_LEFT || item->join == JOIN_FULL ? padded : barrier;
    TRY(bind_right_side(scope, item->join, bound, item->right, &right));
    scope->barrier = barrier;
    TRY(join_bound_items(scope, item, bound, right));
    return item->alias ? name_table(scope, item, (NamedTable){.unlockable = "a join"}, bound)
                       : NULL;
}

static Error *bind_named_table(Scope *scope, const FromItem *item, const Relation **relation,
                               NamedTable *named)
{
    named->name = item->table.name;
    TRY(with_bind_reference(scope, item, relation, named));
    return *relation ? NULL : bind_stored_relation(scope->binder, item, relation, named);
}

static Error *bind_from_item(Scope *scope, const FromItem *item, BoundFrom *bound)
{
    Binder *binder = scope->binder;
    if (item->kind == FROM_JOIN)
        return bind_join(scope, item, bound);
    if (++binder->from_item_count > MAX_FROM_ITEMS)
        return error_new(binder->arena, SQLSTATE_PROGRAM_LIMIT_EXCEEDED,
                         "a statement can read at most %d tables", MAX_FROM_ITEMS);
    NamedTable stored = {0};
    if (item->kind == FROM_SELECT) {
        TRY(bind_derived_table(scope, item, bound));
    } else {
        TRY((item->kind == FROM_TABLE ? bind_named_table
                                      : bind_functions)(scope, item, &bound->relation, &stored));
        bound->visible.columns = stored.columns;
    }
    return name_table(scope, item, stored, bound);
}

const Relation *one_empty_row(const Binder *binder)
{
    Relation values = {.kind = RELATION_VALUES};
    APPEND(binder->arena, &values.rows, {0});
    return relation_new(binder, values);
}

Error *bind_from(Scope *scope, const Select *select, const Relation **relation)
{
    const FromItem cross_join = {.kind = FROM_JOIN, .join = JOIN_INNER};
    BoundFrom all = {0};
    EACH(item, select->from) {
        if (!all.relation) {
            TRY(bind_from_item(scope, *item, &all));
            continue;
        }
        BoundFrom next = {0};
        TRY(bind_right_side(scope, JOIN_INNER, &all, *item, &next));
        TRY(join_bound_items(scope, &cross_join, &all, next));
    }
    scope->visible = all.visible;
    *relation = all.relation ? all.relation : one_empty_row(scope->binder);
    return NULL;
}

Error *bind_row(Scope *scope, const Select *values, size_t index, TermList *row)
{
    SyntaxList list = values->rows.items[index];
    *row =
        (TermList){.items = NEW_ARRAY(scope->binder->arena, Term, list.count), .count = list.count};
    for (size_t i = 0; i < list.count; i++) {
        if (scope->takes_defaults && list.items[i]->kind == SYNTAX_DEFAULT)
            row->items[i].position = list.items[i]->position;
        else
            TRY(bind_clause(scope, "VALUES", list.items[i], &row->items[i]));
    }
    if (list.count != values->rows.items[0].count)
        return FAIL_AT(scope->binder, row->items[0].position, SQLSTATE_SYNTAX_ERROR,
                       "VALUES lists must all be the same length");
    return NULL;
}

static Error *unify_column(const Binder *binder, TermList *rows, size_t row_count, size_t column,
                           Type *type)
{
    TermList terms = {.items = NEW_ARRAY(binder->arena, Term, row_count), .count = row_count};
    for (size_t i = 0; i < row_count; i++)
        terms.items[i] = rows[i].items[column];
    TRY(coerce_to_common_type(binder, terms, "VALUES", type));
    for (size_t i = 0; i < row_count; i++)
        rows[i].items[column] = terms.items[i];
    return NULL;
}

/* BIND-8 */
Error *bind_values(Scope *scope, const Select *select, const Relation **relation)
{
    Binder *binder = scope->binder;
    size_t row_count = select->rows.count;
    TermList *rows = NEW_ARRAY(binder->arena, TermList, row_count);
    for (size_t i = 0; i < row_count; i++)
        TRY(bind_row(scope, select, i, &rows[i]));

    Relation values = {.kind = RELATION_VALUES};
    BoundFrom bound = {0};
    for (size_t i = 0; i < rows[0].count; i++) {
        Type type = {0};
        TRY(unify_column(binder, rows, row_count, i, &type));
        const char *name = arena_format(binder->arena, "column%zu", i + 1);
        APPEND(binder->arena, &values.columns, binder_add_column(binder, NULL, name, type));
        show_column(binder, &bound, name, LAST(values.columns));
    }
    for (size_t i = 0; i < row_count; i++)
        APPEND(binder->arena, &values.rows, term_expressions(binder, rows[i]));
    *relation = relation_new(binder, values);

    TRY(name_table(scope, &(FromItem){.kind = FROM_SELECT, .alias = "*VALUES*"}, (NamedTable){0},
                   &bound));
    scope->visible = bound.visible;
    return NULL;
}
