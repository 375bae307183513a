/*
 * Several grouping sets are still one grouping (QUERY-24). Each row is repeated for each set, with
 * nulls for the keys that the set lacks, and the set's number is one more key.
 */
#include "sql/bind/grouping.h"
#include "sql/bind/set_call.h"
#include "sql/bind/subquery.h"
#include "sql/expr/set_function.h"

static bool set_lacks_key(const Grouping *grouping, Bitset set, uint32_t position)
{
    return position < grouping->written_key_count && !bitset_contains(set, position);
}

bool grouping_masks_key(const Grouping *grouping, uint32_t position)
{
    EACH(set, grouping->sets)
        if (set_lacks_key(grouping, *set, position))
            return true;
    return false;
}

static const Expr *integer(Arena *arena, size_t number)
{
    return expr_constant(arena, type_of(TYPE_INTEGER), (Value){.integer = (int64_t)number});
}

/* One value in the sets that lack the key, and another in the rest. */
static const Expr *by_set(const Scope *scope, const Expr *set_number, uint32_t key,
                          const Expr *if_lacking, const Expr *otherwise)
{
    Arena *arena = scope->binder->arena;
    const Grouping *grouping = &scope->grouping;
    Expr lacks = {.kind = EXPR_IN, .type = type_of(TYPE_BOOLEAN)};
    APPEND(arena, &lacks.arguments, set_number);
    for (size_t i = 0; i < grouping->sets.count; i++)
        if (set_lacks_key(grouping, grouping->sets.items[i], key))
            APPEND(arena, &lacks.arguments, integer(arena, i));
    if (lacks.arguments.count == 1)
        return otherwise;
    Expr choice = {.kind = EXPR_CASE, .type = otherwise->type};
    choice.arguments = binder_pair(scope->binder, expr_new(arena, lacks), if_lacking);
    APPEND(arena, &choice.arguments, otherwise);
    return expr_new(arena, choice);
}

static const Expr *null_like(const Binder *binder, ColumnId column)
{
    return expr_constant(binder->arena, binder->query->columns.items[column].type, NULL_VALUE);
}

/* Gives the keys, the set's number, a marker that is true, and all the input's columns. */
static Error *repeat_rows(const Scope *scope, const Relation **rows)
{
    Binder *binder = scope->binder;
    Arena *arena = binder->arena;
    const Grouping *grouping = &scope->grouping;
    Scope series = {.binder = binder};
    ExprList bounds =
        binder_pair(binder, integer(arena, 0), integer(arena, grouping->sets.count - 1));
    const Expr *number = set_calls_add(&series, SET_FUNCTION_INTEGERS, bounds, "set");

    ExprList values = {0};
    TextList names = {0};
    for (uint32_t i = 0; i < grouping->keys.count; i++) {
        ColumnId key = grouping->keys.items[i];
        APPEND(arena, &values,
               by_set(scope, number, i, null_like(binder, key), binder_column(binder, key)));
        APPEND(arena, &names, binder->query->columns.items[key].name);
        TRY(binder_charge_expansion(binder, LAST(values)));
    }
    APPEND(arena, &values, number);
    APPEND(arena, &names, "set");
    APPEND(arena, &values, expr_boolean(arena, true));
    APPEND(arena, &names, "is_input");
    EACH(column, (*rows)->columns) {
        APPEND(arena, &values, binder_column(binder, *column));
        APPEND(arena, &names, binder->query->columns.items[*column].name);
    }
    *rows = relation_project(binder, set_calls_place(&series, *rows), values, names);
    return NULL;
}

/* A set of no keys has a group even of no rows, so each gets a row whose marker is null. */
static const Relation *pad_empty_sets(const Scope *scope, const Relation *rows)
{
    Binder *binder = scope->binder;
    const Grouping *grouping = &scope->grouping;
    ExprList nulls = {0};
    EACH(column, rows->columns)
        APPEND(binder->arena, &nulls, null_like(binder, *column));
    Relation padding = {.kind = RELATION_VALUES};
    for (size_t i = 0; i < grouping->sets.count; i++) {
        if (!bitset_is_empty(grouping->sets.items[i]))
            continue;
        APPEND(binder->arena, &padding.rows, LIST_COPY(binder->arena, nulls));
        LAST(padding.rows).items[grouping->keys.count] = integer(binder->arena, i);
    }
    if (padding.rows.count == 0)
        return rows;
    padding.columns = columns_like(binder, rows->columns);
    Relation both = {.kind = RELATION_SET_OPERATION, .set_operator = SET_UNION, .is_all = true};
    both.columns = columns_like(binder, rows->columns);
    APPEND(binder->arena, &both.branches, rows);
    APPEND(binder->arena, &both.branches, relation_new(binder, padding));
    return relation_new(binder, both);
}

static void move_column(const Map *moved, uint32_t *column)
{
    *column = *(const ColumnId *)map_get(moved, (Bytes){(const uint8_t *)column, sizeof *column});
}

/* `marker` is NULL if no row is padding. A filter of the aggregate's own is null in one that is. */
static void move_aggregate(Arena *arena, const Map *moved, const ColumnId *marker,
                           Aggregate *aggregate)
{
    aggregate->arguments = LIST_COPY(arena, aggregate->arguments);
    aggregate->ordering = LIST_COPY(arena, aggregate->ordering);
    EACH(argument, aggregate->arguments)
        move_column(moved, argument);
    EACH(key, aggregate->ordering)
        move_column(moved, &key->column);
    if (aggregate->has_filter) {
        move_column(moved, &aggregate->filter);
    } else if (marker) {
        aggregate->has_filter = true;
        aggregate->filter = *marker;
    }
}

static Error *group_by_sets(const Scope *scope, Relation *group)
{
    Arena *arena = scope->binder->arena;
    ColumnList inputs = group->input->columns;
    size_t key_count = group->keys.count + 1;
    TRY(repeat_rows(scope, &group->input));
    group->input = pad_empty_sets(scope, group->input);
    ColumnId *columns = group->input->columns.items;
    const ColumnId *marker =
        group->input->kind == RELATION_SET_OPERATION ? &columns[key_count] : NULL;

    Map moved = {.arena = arena};
    for (size_t i = 0; i < inputs.count; i++)
        map_put(&moved, (Bytes){(const uint8_t *)&inputs.items[i], sizeof(ColumnId)},
                &columns[key_count + 1 + i]);
    group->keys = (ColumnList){.items = columns, .count = key_count};
    group->columns = LIST_COPY(arena, group->keys);
    group->aggregates = LIST_COPY(arena, group->aggregates);
    EACH(aggregate, group->aggregates) {
        move_aggregate(arena, &moved, marker, aggregate);
        APPEND(arena, &group->columns, aggregate->result);
    }
    return NULL;
}

/* A bit for each argument, the last lowest, that is set where the key is lacking. */
static Error *compute_key_test(const Scope *scope, const KeyTest *test, const Expr *set_number,
                               const Expr **value)
{
    Binder *binder = scope->binder;
    Arena *arena = binder->arena;
    const TypeId types[] = {TYPE_INTEGER, TYPE_INTEGER};
    const Function *add = function_find("+", types, COUNT_OF(types));
    *value = integer(arena, 0);
    for (size_t i = 0; i < test->arguments.count; i++) {
        Term argument = test->arguments.items[i];
        uint32_t key = 0;
        if (!grouping_find_key_as_written(scope, argument.expr, &key) ||
            key >= scope->grouping.written_key_count)
            return FAIL_AT(binder, argument.position, SQLSTATE_GROUPING_ERROR,
                           "arguments to GROUPING must be grouping expressions of the associated "
                           "query level");
        const Expr *bit = integer(arena, (size_t)1 << (test->arguments.count - 1 - i));
        const Expr *term = by_set(scope, set_number, key, bit, integer(arena, 0));
        *value = expr_call(arena, add, binder_pair(binder, *value, term));
    }
    return binder_charge_expansion(binder, *value);
}

Error *grouping_apply_sets(Scope *scope, Relation group, const Relation **relation)
{
    Binder *binder = scope->binder;
    Arena *arena = binder->arena;
    const Grouping *grouping = &scope->grouping;
    bool has_sets = grouping->sets.count > 1;
    if (has_sets)
        TRY(group_by_sets(scope, &group));
    *relation = relation_new(binder, group);
    if (!has_sets && grouping->key_tests.count == 0)
        return NULL;

    Relation outputs = {.kind = RELATION_PROJECT, .input = *relation};
    outputs.columns = LIST_COPY(arena, grouping->key_outputs);
    for (size_t i = 0; i < grouping->keys.count; i++)
        APPEND(arena, &outputs.expressions, binder_column(binder, group.keys.items[i]));
    EACH(aggregate, group.aggregates) {
        APPEND(arena, &outputs.columns, aggregate->result);
        APPEND(arena, &outputs.expressions, binder_column(binder, aggregate->result));
    }
    const Expr *set_number = has_sets ? binder_column(binder, LAST(group.keys)) : NULL;
    EACH(test, grouping->key_tests) {
        const Expr *value = NULL;
        TRY(compute_key_test(scope, test, set_number, &value));
        APPEND(arena, &outputs.columns, test->result);
        APPEND(arena, &outputs.expressions, value);
    }
    *relation = relation_new(binder, outputs);
    return NULL;
}
