/* Exploration of the algorithms that work on sorted rows. */
#include "sql/opt/columns.h"
#include "sql/opt/conjunct.h"
#include "sql/opt/operator.h"
#include "sql/opt/rule.h"

enum {
    MAX_EXTREMES = 4
};

/* Those of the keys that a cheap ordering starts with. */
static Ordering keys_leading(Memo *memo, Group *input, Ordering cheap, ColumnList keys)
{
    Arena *arena = memo->arena;
    Bitset unordered = columns_of_list(arena, keys);
    Ordering ordering = {0};
    EACH(key, cheap) {
        if (bitset_contains(unordered, key->column)) {
            APPEND(arena, &ordering, *key);
            unordered =
                bitset_difference(arena, unordered, bitset_with(arena, (Bitset){0}, key->column));
        } else if (!bitset_contains(input->restricted, key->column) ||
                   ordering_reduced(memo, input, (Ordering){.items = key, .count = 1}).count > 0) {
            break;
        }
    }
    return ordering;
}

/* All the keys, starting as a cheap ordering does; or none if it starts with none of them. */
static Ordering keys_ordered_like(Memo *memo, Group *input, Ordering cheap, ColumnList keys)
{
    Arena *arena = memo->arena;
    Ordering ordering = keys_leading(memo, input, cheap, keys);
    if (ordering.count == 0)
        return ordering;
    Bitset unordered = bitset_difference(arena, columns_of_list(arena, keys),
                                         columns_with_ordering(arena, (Bitset){0}, ordering));
    EACH_BIT(column, unordered)
        APPEND(arena, &ordering, {.column = column});
    return ordering;
}

/* The orderings of the keys that are worth trying. A whim tries one that takes a sort, too. */
static OrderingList orderings_of_keys(Memo *memo, Group *input, ColumnList keys)
{
    OrderingList orderings = {0};
    OrderingList cheap = group_cheap_orderings(memo, input);
    EACH(each, cheap) {
        Ordering ordering = keys_ordered_like(memo, input, *each, keys);
        if (ordering.count > 0)
            APPEND(memo->arena, &orderings, ordering);
    }
    if (orderings.count == 0 && memo->whim != 0 && keys.count > 0) {
        SortKey first = {keys.items[0], (memo->whim & 1U) != 0, (memo->whim & 2U) != 0};
        APPEND(memo->arena, &orderings,
               keys_ordered_like(memo, input, (Ordering){.items = &first, .count = 1}, keys));
    }
    return orderings;
}

static size_t position_of(ColumnList columns, ColumnId column)
{
    size_t position = 0;
    while (position < columns.count && columns.items[position] != column)
        position++;
    return position;
}

/* OPT-62 */
static void join_by_merging(Memo *memo, Group *group, const Operator *join)
{
    if (join->keys.count == 0 || operator_traits(memo, join).has_correlated_subquery ||
        bitset_count(columns_of_list(memo->arena, join->keys)) < join->keys.count)
        return;
    OrderingList orderings = orderings_of_keys(memo, join->input, join->keys);
    EACH(ordering, orderings) {
        Operator merge = *join;
        merge.kind = PLAN_MERGE_JOIN;
        merge.ordering = *ordering;
        merge.keys = merge.right_keys = (ColumnList){0};
        EACH(key, *ordering) {
            APPEND(memo->arena, &merge.keys, key->column);
            APPEND(memo->arena, &merge.right_keys,
                   join->right_keys.items[position_of(join->keys, key->column)]);
        }
        memo_add_member(memo, group, &merge);
    }
}

/* OPT-63, OPT-84 */
static void group_by_streaming(Memo *memo, Group *group, const Operator *grouping)
{
    if (grouping->keys.count == 0)
        return;
    OrderingList orderings = orderings_of_keys(memo, grouping->input, grouping->keys);
    OrderingList cheap = group_cheap_orderings(memo, grouping->input);
    EACH(each, cheap) {
        Ordering some = keys_leading(memo, grouping->input, *each, grouping->keys);
        if (some.count < grouping->keys.count &&
            ordering_reduced(memo, grouping->input, some).count > 0)
            APPEND(memo->arena, &orderings, some);
    }
    EACH(ordering, orderings) {
        Operator stream = *grouping;
        stream.kind = PLAN_STREAM_GROUP;
        stream.ordering = *ordering;
        memo_add_member(memo, group, &stream);
    }
}

/* OPT-66 */
static void limit_by_top_k(Memo *memo, Group *group, const Operator *limit)
{
    Operator top = *limit;
    top.kind = PLAN_TOP_K;
    if (limit->limit != NO_LIMIT && ordering_reduced(memo, limit->input, limit->ordering).count > 0)
        memo_add_member(memo, group, &top);
}

/*
 * Finds a key that puts the least value first for min, or the greatest for max: that of a cheap
 * ordering, or else the reverse of one.
 */
static bool find_extreme_first(Memo *memo, Group *input, const Aggregate *aggregate, SortKey *first)
{
    if ((aggregate->kind != AGGREGATE_MIN && aggregate->kind != AGGREGATE_MAX) ||
        aggregate->has_filter)
        return false;
    ColumnId column = aggregate->arguments.items[0];
    ColumnList keys = {.items = &column, .count = 1};
    OrderingList orderings = orderings_of_keys(memo, input, keys);
    EACH(ordering, orderings) {
        *first = ordering->items[0];
        if (first->descending == (aggregate->kind == AGGREGATE_MAX))
            return true;
        *first = sort_key_reversed(*first);
    }
    return orderings.count > 0;
}

/* The aggregate of only the first row in which its argument is not null. */
static Operator aggregate_of_first_row(Memo *memo, Group *input, const Aggregate *aggregate,
                                       SortKey first)
{
    Arena *arena = memo->arena;
    ConjunctList not_null = {0};
    conjuncts_add(memo, &not_null,
                  expr_not(arena, expr_is_null(arena, memo_column_expr(memo, first.column))));
    Operator limit = {
        .kind = PLAN_LIMIT, .input = normalize_filter(memo, input, not_null), .limit = 1};
    APPEND(arena, &limit.ordering, first);
    Operator grouping = {.kind = PLAN_GROUP, .input = normalize(memo, &limit)};
    APPEND(arena, &grouping.aggregates, *aggregate);
    return grouping;
}

/* OPT-64: several are each computed by themselves, and their single rows joined. */
static void aggregate_first_row(Memo *memo, Group *group, const Operator *grouping)
{
    AggregateList aggregates = grouping->aggregates;
    Group *input = grouping->input;
    const Operator *form = group_normal_form(input);
    bool reads_table =
        form->kind == PLAN_SCAN ||
        (form->kind == PLAN_FILTER && group_normal_form(form->input)->kind == PLAN_SCAN);
    if (!reads_table || input->max_rows <= 1 || input->traits.has_subquery ||
        !group_runs_once(input) || grouping->keys.count > 0 || aggregates.count == 0 ||
        aggregates.count > MAX_EXTREMES)
        return;
    SortKey firsts[MAX_EXTREMES];
    for (size_t i = 0; i < aggregates.count; i++) {
        if (!find_extreme_first(memo, input, &aggregates.items[i], &firsts[i]))
            return;
    }
    Operator all = aggregate_of_first_row(memo, input, &aggregates.items[0], firsts[0]);
    for (size_t i = 1; i < aggregates.count; i++) {
        Operator next = aggregate_of_first_row(memo, input, &aggregates.items[i], firsts[i]);
        Group *left = memo_intern(memo, &all);
        all = (Operator){.kind = PLAN_HASH_JOIN, .input = left, .right = memo_intern(memo, &next)};
    }
    memo_add_member(memo, group, &all);
}

const ExplorationRule order_rules[] = {
    {"join-by-merging", ON(PLAN_HASH_JOIN), join_by_merging},
    {"group-by-streaming", ON(PLAN_GROUP), group_by_streaming},
    {"limit-by-top-k", ON(PLAN_LIMIT), limit_by_top_k},
    {"aggregate-first-row", ON(PLAN_GROUP), aggregate_first_row},
    {0},
};
