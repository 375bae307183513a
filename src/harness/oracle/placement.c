#include "harness/oracle/placement.h"

/* Such as 1.0 and 1.00, or 0 and -0: a plan may keep either, and a cast can tell them apart. */
static bool has_equal_values_that_differ(Type type)
{
    TypeId id = type_is_array(type.id) ? type_element(type.id) : type.id;
    if (id == TYPE_NUMERIC || id == TYPE_CHAR)
        return type.length == 0;
    return type_representation(id) == AS_FLOAT || id == TYPE_INTERVAL;
}

static bool are_exact(const BoundQuery *query, ColumnList columns)
{
    EACH(column, columns) {
        if (has_equal_values_that_differ(query->columns.items[*column].type))
            return false;
    }
    return true;
}

static bool are_immutable(ExprList expressions)
{
    EACH(expression, expressions) {
        if ((*expression)->volatility != IMMUTABLE)
            return false;
    }
    return true;
}

static bool aggregate_is_determinate(const BoundQuery *query, const Aggregate *aggregate)
{
    AggregateKind kind = aggregate->kind;
    TypeId result = query->columns.items[aggregate->result].type.id;
    if (kind == AGGREGATE_STRING_AGG || kind == AGGREGATE_ARRAY_AGG ||
        type_representation(result) == AS_FLOAT)
        return false;
    bool picks_values = kind == AGGREGATE_MIN || kind == AGGREGATE_MAX || aggregate->is_distinct;
    return aggregate_is_count(kind) || !picks_values || are_exact(query, aggregate->arguments);
}

static bool group_is_determinate(const BoundQuery *query, const Relation *group)
{
    EACH(aggregate, group->aggregates) {
        if (!aggregate_is_determinate(query, aggregate))
            return false;
    }
    return are_exact(query, group->keys);
}

/* Then the rows that tie are identical. */
static bool is_ordered_by_all(const BoundQuery *query, const Relation *limit)
{
    EACH(column, limit->columns) {
        bool is_key = false;
        EACH(key, limit->ordering)
            is_key |= key->column == *column;
        if (!is_key)
            return false;
    }
    return are_exact(query, limit->columns);
}

static bool makes_no_choice(const BoundQuery *query, const Relation *relation)
{
    switch (relation->kind) {
    case RELATION_WRITE:
    case RELATION_WINDOW:
    case RELATION_DISTINCT_ON:
        return false;
    case RELATION_LIMIT:
    case RELATION_FETCH:
        return is_ordered_by_all(query, relation);
    case RELATION_GROUP:
        return group_is_determinate(query, relation);
    case RELATION_SET_OPERATION:
    case RELATION_RECURSION:
        return are_exact(query, relation->columns);
    default:
        return true;
    }
}

static bool relation_is_determinate(const BoundQuery *query, const Relation *relation)
{
    if (!relation)
        return true;
    EACH(row, relation->rows) {
        if (!are_immutable(*row))
            return false;
    }
    EACH(branch, relation->branches) {
        if (!relation_is_determinate(query, *branch))
            return false;
    }
    return makes_no_choice(query, relation) && are_immutable(relation->expressions) &&
           (!relation->condition || relation->condition->volatility == IMMUTABLE) &&
           relation_is_determinate(query, relation->input) &&
           relation_is_determinate(query, relation->right);
}

bool statement_is_determinate(const BoundStatement *statement)
{
    const BoundQuery *query = &statement->query;
    if (statement->kind != BOUND_QUERY || query->reads_clock || query->reads_settings)
        return false;
    EACH(subquery, query->subqueries) {
        if (!relation_is_determinate(query, subquery->relation))
            return false;
    }
    return relation_is_determinate(query, query->relation);
}

static const char *report_extra_row(Arena *arena, NamedRows more, size_t row, NamedRows fewer)
{
    Buffer text = {.arena = arena};
    for (size_t column = 0; column < more.rows->column_count; column++) {
        Value value = vector_get(&more.rows->columns[column], row);
        buffer_append_text(&text, column > 0 ? ", " : "");
        value_format_literal(&text, more.rows->columns[column].type, &value);
    }
    return arena_format(arena, "%s gives (%s) more often than %s", more.name, buffer_text(&text),
                        fewer.name);
}

static Ordering by_all_columns(Arena *arena, const Batch *rows)
{
    Ordering ordering = {0};
    for (uint32_t column = 0; column < rows->column_count; column++)
        APPEND(arena, &ordering, {.column = column});
    return ordering;
}

bool have_same_types(const Batch *first, const Batch *second)
{
    for (size_t i = 0; i < MIN(first->column_count, second->column_count); i++) {
        if (first->columns[i].type != second->columns[i].type)
            return false;
    }
    return first->column_count == second->column_count;
}

const char *rows_difference(Arena *arena, NamedRows first, NamedRows second)
{
    if (!have_same_types(first.rows, second.rows))
        return arena_format(arena, "%s gives other columns than %s", first.name, second.name);
    Ordering by_all = by_all_columns(arena, first.rows);
    Selection left = batch_sort(arena, first.rows, by_all);
    Selection right = batch_sort(arena, second.rows, by_all);
    for (size_t i = 0; i < MAX(left.count, right.count); i++) {
        int order = THREE_WAY(i >= left.count, i >= right.count);
        if (order == 0)
            order =
                batch_compare_rows(by_all, first.rows, left.rows[i], second.rows, right.rows[i]);
        if (order < 0)
            return report_extra_row(arena, first, left.rows[i], second);
        if (order > 0)
            return report_extra_row(arena, second, right.rows[i], first);
    }
    return NULL;
}

const Batch *without_repeats(Arena *arena, const Batch *rows)
{
    Ordering by_all = by_all_columns(arena, rows);
    Selection sorted = batch_sort(arena, rows, by_all);
    IndexList kept = {0};
    for (size_t i = 0; i < sorted.count; i++) {
        if (i == 0 ||
            batch_compare_rows(by_all, rows, sorted.rows[i - 1], rows, sorted.rows[i]) != 0)
            APPEND(arena, &kept, sorted.rows[i]);
    }
    return batch_gather(arena, rows, (Selection){kept.items, kept.count});
}
