#include "sql/bind/grouping.h"

Error *report_misplaced_aggregate(const Binder *binder, Position position, const char *clause)
{
    return FAIL_AT(binder, position, SQLSTATE_GROUPING_ERROR,
                   "aggregate functions are not allowed in %s", clause);
}

const Expr *grouping_add_aggregate(Scope *scope, Aggregate aggregate, TypeId type)
{
    Binder *binder = scope->binder;
    Grouping *grouping = &scope->grouping;
    grouping->aggregate_call_count++;
    Buffer identity = {.arena = binder->arena};
    aggregate_identify(&identity, &aggregate);
    grouping->results.arena = binder->arena;
    MapEntry *entry = map_entry(&grouping->results, buffer_bytes(&identity));
    if (!entry->value) {
        aggregate.result =
            binder_add_column(binder, NULL, aggregate_name(aggregate.kind), type_of(type));
        APPEND(binder->arena, &grouping->aggregates, aggregate);
        entry->value = (void *)binder_column(binder, aggregate.result);
    }
    return entry->value;
}

static bool find_key_column(const Grouping *grouping, ColumnId column, uint32_t *position)
{
    if (!bitset_contains(grouping->key_set, column))
        return false;
    for (*position = 0; grouping->keys.items[*position] != column;)
        (*position)++;
    return true;
}

uint32_t grouping_add_key(Scope *scope, const Expr *key, const char *name)
{
    Grouping *grouping = &scope->grouping;
    Arena *arena = scope->binder->arena;
    ColumnId column = projection_add(scope->binder, &grouping->inputs, key, name);
    uint32_t position = (uint32_t)grouping->keys.count;
    if (find_key_column(grouping, column, &position))
        return position;
    APPEND(arena, &grouping->keys, column);
    APPEND(arena, &grouping->key_outputs,
           grouping->sets.count > 1 ? binder_add_column(scope->binder, NULL, name, key->type)
                                    : column);
    grouping->key_set = bitset_with(arena, grouping->key_set, column);
    grouping->largest_key_size = MAX(grouping->largest_key_size, key->size);
    return position;
}

static bool grouping_find_key(const Grouping *grouping, const Expr *expr, uint32_t *position)
{
    uint32_t input = 0;
    return expr->size <= grouping->largest_key_size &&
           expr_set_find(&grouping->inputs.expressions, expr, &input) &&
           find_key_column(grouping, grouping->inputs.columns.items[input], position);
}

/* The innermost table of the FROM clause that has the column, and the column's name there. */
static const NamedTable *find_origin(const Scope *scope, ColumnId column, const char **name)
{
    EACH(table, scope->all_tables) {
        EACH(named, (*table)->columns) {
            *name = named->name;
            if (named->value->kind == EXPR_COLUMN && named->value->index == column)
                return *table;
        }
        *name = "*"; /* a hidden key is read only for the whole row (QUERY-28) */
        if ((*table)->scan)
            EACH(stored, (*table)->scan->columns)
                if (*stored == column)
                    return *table;
    }
    UNREACHABLE();
}

/* BIND-16. A hidden primary key cannot be named, and so is never grouped. */
static bool is_grouped_by_primary_key(const Grouping *grouping, const Relation *scan)
{
    uint32_t position = 0;
    EACH(key, table_primary_index(scan->table)->keys)
        if (!find_key_column(grouping, scan->columns.items[key->column], &position) ||
            grouping_masks_key(grouping, position))
            return false;
    return true;
}

static Position find_reference(const Grouping *grouping, const Expr *column)
{
    EACH(reference, grouping->column_references)
        if (reference->expr == column)
            return reference->position;
    return 0;
}

/* A column that its table's primary key determines can join the keys without changing a group. */
static Error *admit_ungrouped(Scope *scope, const Expr **expr, bool is_outer_value)
{
    const Expr *column = *expr;
    const char *name = NULL;
    const NamedTable *table = find_origin(scope, column->index, &name);
    if (table->scan && is_grouped_by_primary_key(&scope->grouping, table->scan)) {
        table->source->relies_on_primary_key = true;
        uint32_t key = grouping_add_key(scope, column, name);
        *expr = binder_column(scope->binder, scope->grouping.key_outputs.items[key]);
        return NULL;
    }
    Position position = find_reference(&scope->grouping, column);
    if (is_outer_value)
        return FAIL_AT(scope->binder, position, SQLSTATE_GROUPING_ERROR,
                       "subquery uses ungrouped column \"%s.%s\" from outer query", table->name,
                       name);
    return FAIL_AT(scope->binder, position, SQLSTATE_GROUPING_ERROR,
                   "column \"%s.%s\" must appear in the GROUP BY clause or be used in an "
                   "aggregate function",
                   table->name, name);
}

bool grouping_find_key_as_written(const Scope *scope, const Expr *expr, uint32_t *position)
{
    const Grouping *grouping = &scope->grouping;
    if (grouping_find_key(grouping, expr, position))
        return true;
    ExprList inputs = grouping->inputs.expressions.members;
    bool may_match = expr->volatility == VOLATILE && expr->size <= grouping->largest_key_size;
    for (size_t i = 0; may_match && i < inputs.count; i++) {
        if (expr_equal_as_written(scope->binder->arena, inputs.items[i], expr) &&
            find_key_column(grouping, grouping->inputs.columns.items[i], position))
            return true;
    }
    return false;
}

/* BIND-15 */
static Error *rewrite(Scope *scope, const Expr **expr, bool is_outer_value)
{
    const Expr *old = *expr;
    uint32_t key = 0;
    if (old->kind == EXPR_CONSTANT || old->kind == EXPR_OUTER)
        return NULL;
    if (grouping_find_key_as_written(scope, old, &key)) {
        *expr = binder_column(scope->binder, scope->grouping.key_outputs.items[key]);
        return NULL;
    }
    if (old->kind == EXPR_COLUMN) {
        if (bitset_contains(scope->grouping.set_results, old->index))
            return error_unsupported(
                scope->binder->arena,
                "a set-returning call both within a grouping key and outside it");
        bool is_aggregate = old->index >= scope->grouping.first_own_column;
        return is_aggregate ? NULL : admit_ungrouped(scope, expr, is_outer_value);
    }

    Expr shape = *old;
    shape.arguments = LIST_COPY(scope->binder->arena, old->arguments);
    for (size_t i = 0; i < shape.arguments.count; i++) {
        bool is_passed_in = expr_is_subquery(old) && i >= expr_first_outer_value(old);
        TRY(rewrite(scope, &shape.arguments.items[i], is_outer_value || is_passed_in));
    }
    *expr = expr_new(scope->binder->arena, shape);
    return NULL;
}

Error *grouping_rewrite(Scope *scope, const Expr **expr)
{
    /* A whole target that is a constant may be a key, and so be null in some sets. */
    const Grouping *grouping = &scope->grouping;
    uint32_t key = 0;
    if (grouping->sets.count > 1 && grouping_find_key(grouping, *expr, &key)) {
        *expr = binder_column(scope->binder, grouping->key_outputs.items[key]);
        return NULL;
    }
    return rewrite(scope, expr, false);
}

Error *grouping_finish(Scope *scope, const Relation **relation)
{
    const Binder *binder = scope->binder;
    const Grouping *grouping = &scope->grouping;
    Relation group = {
        .kind = RELATION_GROUP,
        .keys = grouping->keys,
        .aggregates = grouping->aggregates,
    };
    group.input = projection_finish(binder, &grouping->inputs, *relation);
    group.columns = LIST_COPY(binder->arena, grouping->keys);
    EACH(aggregate, grouping->aggregates)
        APPEND(binder->arena, &group.columns, aggregate->result);
    return grouping_apply_sets(scope, group, relation);
}
