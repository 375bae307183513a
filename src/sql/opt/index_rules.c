/* Exploration of the indexes that a table can be read through. */
#include "sql/catalog/keys.h"
#include "sql/opt/columns.h"
#include "sql/opt/conjunct.h"
#include "sql/opt/estimate.h"
#include "sql/opt/key_ranges.h"
#include "sql/opt/rule.h"

static bool is_whole_table_scan(const Operator *member)
{
    return member->kind == PLAN_SCAN && member->spans.count == 0 &&
           member->index == table_primary_index(member->table);
}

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

/* OPT-30 */
static void scan_covering_index(Memo *memo, Group *group, const Operator *member)
{
    if (!is_whole_table_scan(member))
        return;
    for (size_t i = 1; i < member->table->indexes.count; i++) {
        Operator scan = *member;
        scan.index = &member->table->indexes.items[i];
        if (bitset_equal(held_columns(memo->arena, &scan, group->columns), group->columns))
            memo_add_member(memo, group, &scan);
    }
}

static double ranges_selectivity(KeyRanges ranges, double distinct_count)
{
    double share = 0;
    EACH(range, ranges) {
        double from_start = range->start.is_stated ? BOUND_SELECTIVITY : 1;
        double from_end = range->end.is_stated ? BOUND_SELECTIVITY : 1;
        share += key_range_is_point(*range) ? 1 / distinct_count : from_start * from_end;
    }
    return MIN(share, 1);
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
    Ordering keys = index_full_key(arena, scan->table, scan->index);
    for (size_t i = 0; i < keys.count; i++) {
        SortKey key = keys.items[i];
        key.column = scan->table_ids.items[key.column];
        KeyRanges ranges = key_ranges_allowed(arena, condition, key);
        if (key_ranges_are_everything(ranges) || scan->spans.count * ranges.count > MAX_KEY_RANGES)
            return i > 0;
        scan->spans = narrow_spans(arena, scan->spans, ranges);
        scan->span_selectivity *= ranges_selectivity(ranges, estimate_distinct(memo, key.column));
        if (condition->size <= MAX_KEY_RANGES)
            *conjuncts = not_enforced(arena, *conjuncts, key);
        if (!are_points(ranges))
            break;
        if (scan->spans.count == 1)
            scan->fixed_key_count++;
    }
    return true;
}

/* OPT-32: the scan if its index holds all the `wanted` columns, else an index join over it. */
static Operator fetch_through_index(Memo *memo, Operator scan, Bitset wanted)
{
    Arena *arena = memo->arena;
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
    return join;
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
        if (!constrain(memo, &scan, &narrowed.conjuncts))
            continue;
        Operator fetch = scan.spans.count > 0 ? fetch_through_index(memo, scan, group->columns)
                                              : (Operator){PLAN_VALUES, .columns = whole->columns};
        if (narrowed.conjuncts.count > 0)
            narrowed.input = memo_intern(memo, &fetch);
        memo_add_member(memo, group, narrowed.conjuncts.count > 0 ? &narrowed : &fetch);
    }
}

const ExplorationRule index_rules[] = {
    {"scan-covering-index", ON(PLAN_SCAN), scan_covering_index},
    {"constrain-scan", ON(PLAN_FILTER), constrain_scan},
    {0},
};
