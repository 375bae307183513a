/* Exploration of the indexes that a table can be read through. */
#include "sql/catalog/keys.h"
#include "sql/expr/placeholder.h"
#include "sql/opt/columns.h"
#include "sql/opt/conjunct.h"
#include "sql/opt/estimate.h"
#include "sql/opt/key_ranges.h"
#include "sql/opt/rule.h"

/* Those of the `wanted` columns that the scan's index holds. */
static Bitset held_columns(Arena *arena, const Operator *scan, Bitset wanted)
{
    Bitset held = {0};
    for (uint32_t i = 0; i < scan->table_ids.count; i++) {
        ColumnId column = scan->table_ids.items[i];
        if (bitset_contains(wanted, column) && index_holds_column(scan->table, scan->index, i))
            held = bitset_with(arena, held, column);
    }
    return held;
}

static bool are_points(KeyRanges ranges)
{
    EACH(range, ranges) {
        if (!key_range_is_point(*range))
            return false;
    }
    return true;
}

/* Each of the `points`, which are all the keys with one prefix, cut down to the next key's ranges.
 */
static SpanList narrow_spans(Arena *arena, SpanList points, KeyRanges ranges)
{
    SpanList spans = {0};
    EACH(point, points) {
        EACH(range, ranges) {
            Span span = key_range_span(arena, point->start, *range);
            if (!span_is_empty(span))
                APPEND(arena, &spans, span);
        }
    }
    return spans;
}

static ConjunctList not_enforced(Arena *arena, ConjunctList conjuncts, SortKey key)
{
    ConjunctList rest = {0};
    EACH(conjunct, conjuncts) {
        if (!key_ranges_are_exact((*conjunct)->expr, key))
            APPEND(arena, &rest, *conjunct);
    }
    return rest;
}

/*
 * Sets the scan's spans, to none if no row can pass, and drops the conjuncts that they enforce.
 * False if the conjuncts do not narrow them.
 */
static bool constrain(Memo *memo, Operator *scan, ConjunctList *conjuncts)
{
    Arena *arena = memo->arena;
    const Expr *condition = conjuncts_condition(arena, *conjuncts);
    APPEND(arena, &scan->spans, index_span(arena, scan->table, scan->index));
    scan->span_selectivity = 1;

    /* ROW-5: most entries of a unique index end with its own keys. */
    Ordering keys = scan->index->is_unique ? scan->index->keys
                                           : index_full_key(arena, scan->table, scan->index);
    for (size_t i = 0; i < keys.count; i++) {
        SortKey key = keys.items[i];
        key.column = scan->table_ids.items[key.column];
        KeyRanges ranges = key_ranges_allowed(arena, condition, key);
        if (key_ranges_are_everything(ranges) || scan->spans.count * ranges.count > MAX_KEY_RANGES)
            return i > 0;
        scan->spans = narrow_spans(arena, scan->spans, ranges);
        scan->span_selectivity *= estimate_ranges(memo, key.column, condition);
        if (condition->size <= MAX_KEY_RANGES)
            *conjuncts = not_enforced(arena, *conjuncts, key);
        if (!are_points(ranges))
            break;
        if (scan->spans.count == 1)
            scan->fixed_key_count++;
    }
    return true;
}

/* The placeholder or the constant, not null, that the conjunct equates with the column; or NULL. */
static const Expr *value_of_key(const Conjunct *conjunct, ColumnId column)
{
    for (size_t side = 0; conjunct->is_equality && side < SIDE_COUNT; side++) {
        const Expr *key = conjunct->expr->arguments.items[side];
        const Expr *value = conjunct->expr->arguments.items[!side];
        if (key->kind == EXPR_COLUMN && key->index == column &&
            (placeholder_number(value) || (value->kind == EXPR_CONSTANT && !value->value.is_null)))
            return value;
    }
    return NULL;
}

/* OPT-72: as `constrain`, for a whole unique key that has a placeholder among its values. */
static bool constrain_by_placeholders(Memo *memo, Operator *scan, ConjunctList *conjuncts)
{
    if (!scan->index->is_unique)
        return false;
    ExprList values = {0};
    ConjunctList rest = LIST_COPY(memo->arena, *conjuncts);
    bool has_placeholder = false;
    EACH(key, scan->index->keys) {
        const Expr *value = NULL;
        size_t tried = 0;
        while (!value && tried < rest.count)
            value = value_of_key(rest.items[tried++], scan->table_ids.items[key->column]);
        if (!value)
            return false;
        REMOVE_AT(rest, tried - 1);
        APPEND(memo->arena, &values, value);
        has_placeholder |= placeholder_number(value) > 0;
    }
    if (!has_placeholder)
        return false;
    APPEND(memo->arena, &scan->spans, index_span(memo->arena, scan->table, scan->index));
    scan->span_selectivity = 1 / MAX(estimate_table_rows(memo, scan->table), 1);
    scan->fixed_key_count = values.count;
    scan->expressions = values;
    *conjuncts = rest;
    return true;
}

/*
 * OPT-32: the scan if its index holds all its columns, else an index join over it. That takes the
 * conjuncts that can be tested first out of the list.
 */
static Operator fetch_through_index(Memo *memo, Operator scan, ConjunctList *conjuncts)
{
    Arena *arena = memo->arena;
    Bitset wanted = columns_of_list(arena, scan.columns);
    Bitset held = held_columns(arena, &scan, wanted);
    if (bitset_equal(held, wanted))
        return scan;

    Operator join = {
        .kind = PLAN_INDEX_JOIN,
        .columns = scan.columns,
        .table = scan.table,
        .index = table_primary_index(scan.table),
        .table_ids = scan.table_ids,
    };
    EACH(key, join.index->keys)
        APPEND(arena, &join.keys, scan.table_ids.items[key->column]);
    scan.columns = columns_listed(arena, columns_with_list(arena, held, join.keys));
    join.input = memo_intern(memo, &scan);
    Operator early = {.kind = PLAN_FILTER,
                      .input = join.input,
                      .conjuncts = conjuncts_take_plain(arena, conjuncts, held)};
    if (early.conjuncts.count > 0)
        join.input = memo_intern(memo, &early);
    return join;
}

/* OPT-30 */
static void scan_other_index(Memo *memo, Group *group, const Operator *member)
{
    if (!is_whole_table_scan(member))
        return;
    for (size_t i = 1; i < member->table->indexes.count; i++) {
        Operator scan = *member;
        scan.index = &member->table->indexes.items[i];
        Operator fetch = fetch_through_index(memo, scan, &(ConjunctList){0});
        memo_add_member(memo, group, &fetch);
    }
}

/* OPT-31 */
static void constrain_scan(Memo *memo, Group *group, const Operator *filter)
{
    const Operator *whole = group_normal_form(filter->input);
    if (!is_whole_table_scan(whole))
        return;
    EACH(index, whole->table->indexes) {
        Operator scan = *whole;
        Operator narrowed = *filter;
        scan.index = index;
        if (!constrain_by_placeholders(memo, &scan, &narrowed.conjuncts) &&
            !constrain(memo, &scan, &narrowed.conjuncts))
            continue;
        Operator fetch = scan.spans.count > 0 ? fetch_through_index(memo, scan, &narrowed.conjuncts)
                                              : (Operator){PLAN_VALUES, .columns = whole->columns};
        if (narrowed.conjuncts.count > 0)
            narrowed.input = memo_intern(memo, &fetch);
        memo_add_member(memo, group, narrowed.conjuncts.count > 0 ? &narrowed : &fetch);
    }
}

/* OPT-57 */
static void limit_before_index_join(Memo *memo, Group *group, const Operator *limit)
{
    if (limit->limit == NO_LIMIT)
        return;
    explore(memo, limit->input);
    Bitset read = columns_with_ordering(memo->arena, (Bitset){0}, limit->ordering);
    for (size_t i = 0; i < limit->input->members.count; i++) {
        Operator join = *limit->input->members.items[i];
        if (join.kind != PLAN_INDEX_JOIN || !bitset_is_subset(read, join.input->columns))
            continue;
        Operator lower = *limit;
        lower.input = join.input;
        join.input = memo_intern(memo, &lower);
        memo_add_member(memo, group, &join);
    }
}

const ExplorationRule index_rules[] = {
    {"scan-other-index", ON(PLAN_SCAN), scan_other_index},
    {"constrain-scan", ON(PLAN_FILTER), constrain_scan},
    {"limit-before-index-join", ON(PLAN_LIMIT), limit_before_index_join},
    {0},
};
