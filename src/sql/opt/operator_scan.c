/* Reading a table: the scan of an index, and the index join that fetches what it lacks. */
#include "sql/catalog/keys.h"
#include "sql/opt/columns.h"
#include "sql/opt/cost.h"
#include "sql/opt/estimate.h"
#include "sql/opt/extract.h"
#include "sql/opt/operator.h"
#include "sql/opt/plan_format.h"

static void fingerprint_scan(Buffer *out, const Operator *scan)
{
    fingerprint_number(out, scan->table_ids.items[0]);
    fingerprint_number(out, scan->index->id);
    EACH(value, scan->expressions)
        fingerprint_number(out, expr_hash(*value));
    EACH(span, scan->spans) {
        fingerprint_number(out, span->start.size);
        buffer_append(out, span->start);
        fingerprint_number(out, span->end.size);
        buffer_append(out, span->end);
    }
}

static void derive_fetch(Memo *memo, const Operator *fetch, Group *group)
{
    derive_own_columns(memo, fetch, group);
    estimate_table_columns(memo, fetch->table, fetch->table_ids);
    for (size_t i = 0; i < fetch->table_ids.count; i++) {
        if (fetch->table->columns.items[i].not_null)
            group->not_null = bitset_with(memo->arena, group->not_null, fetch->table_ids.items[i]);
    }
}

/* The index's key, by the ids that the scan gives its columns. */
static Ordering key_of(Arena *arena, const Operator *scan, Ordering positions)
{
    Ordering key = LIST_COPY(arena, positions);
    EACH(each, key)
        each->column = scan->table_ids.items[each->column];
    return key;
}

static Dependencies depend_on_indexes(const Memo *memo, const Operator *scan)
{
    Arena *arena = memo->arena;
    Dependencies dependencies = {.has_key = true};
    Bitset all = columns_of_list(arena, scan->table_ids);
    EACH(index, scan->table->indexes) {
        if (!index->is_unique)
            continue;
        bool is_primary = index == table_primary_index(scan->table);
        Bitset key = columns_with_ordering(arena, (Bitset){0}, key_of(arena, scan, index->keys));
        dependencies_append(arena, &dependencies, (Dependency){key, all, .is_lax = !is_primary});
        if (is_primary)
            dependencies.key = key;
    }
    return dependencies;
}

static void suggest_indexes(Memo *memo, const Operator *scan, OrderingList *orderings)
{
    EACH(index, scan->table->indexes)
        APPEND(memo->arena, orderings,
               key_of(memo->arena, scan, index_full_key(memo->arena, scan->table, index)));
}

static double estimate_scan(const Memo *memo, const Operator *scan)
{
    return estimate_table_rows(memo, scan->table) *
           (scan->spans.count ? scan->span_selectivity : 1);
}

static double scan_cost(const Memo *memo, const Group *group, const Operator *scan)
{
    return group->rows * cost_of_reading(memo->arena, scan->table, scan->index) +
           (double)MAX(scan->spans.count, 1) * SPAN_COST;
}

static bool index_key_gives(const Operator *scan, SortKey key, bool is_fixed, SortKey wanted)
{
    if (scan->table_ids.items[key.column] != wanted.column)
        return false;
    if (is_fixed)
        return true;
    return key.descending == wanted.descending && (key.nulls_first == wanted.nulls_first ||
                                                   scan->table->columns.items[key.column].not_null);
}

/* OPT-38: no two rows agree on the whole key, so whatever is wanted after that holds too. */
static bool index_gives(const Memo *memo, const Operator *scan, bool is_reverse, Ordering wanted)
{
    if (wanted.count == 0)
        return true;
    Ordering keys = index_full_key(memo->arena, scan->table, scan->index);
    size_t matched = 0;
    for (size_t i = 0; i < keys.count && matched < wanted.count; i++) {
        bool is_fixed = i < scan->fixed_key_count;
        SortKey key = is_reverse ? sort_key_reversed(keys.items[i]) : keys.items[i];
        if (index_key_gives(scan, key, is_fixed, wanted.items[matched]))
            matched++;
        else if (!is_fixed)
            return false;
    }
    return true;
}

static bool provide_index_order(Memo *memo, const Operator *scan, Requirement required,
                                Requirement *of_inputs)
{
    (void)of_inputs;
    return index_gives(memo, scan, false, required.ordering) ||
           index_gives(memo, scan, true, required.ordering);
}

static void extract_scan(const Memo *memo, const Winner *winner, Bitset needed, PlanNode *node)
{
    extract_fetch(memo, winner->member, needed, node);
    node->columns = node->fetched;
    node->spans = winner->member->spans;
    node->expressions = winner->member->expressions; /* OPT-72 */
    node->is_reverse = !index_gives(memo, winner->member, false, winner->required.ordering);
    node->is_constrained = node->spans.count > 0;
    if (!node->is_constrained)
        APPEND(memo->arena, &node->spans, index_span(memo->arena, node->table, node->index));
}

static void format_scan(Buffer *out, const QueryPlan *plan, const PlanNode *node)
{
    buffer_format(out, "scan %s@%s", node->table->name, node->index->name);
    buffer_append_text(out, node->is_reverse ? " reverse" : "");
    format_columns(out, plan, node->columns);
    for (size_t i = 0; node->is_constrained && i < MIN(node->spans.count, MAX_ITEMS_SHOWN); i++) {
        buffer_append_text(out, " ");
        index_format_span(out, node->table, node->index, node->spans.items[i]);
    }
    format_omitted(out, node->spans.count);
}

const OperatorClass scan_class = {
    .name = "scan",
    .is_pipelined = true,
    .fingerprint = fingerprint_scan,
    .derive = derive_fetch,
    .depend = depend_on_indexes,
    .suggest = suggest_indexes,
    .estimate = estimate_scan,
    .cost = scan_cost,
    .provide = provide_index_order,
    .extract = extract_scan,
    .format = format_scan,
};

static double index_join_cost(const Memo *memo, const Group *group, const Operator *join)
{
    (void)memo;
    (void)join;
    return group->rows * LOOKUP_COST;
}

static void extract_index_join(const Memo *memo, const Winner *winner, Bitset needed,
                               PlanNode *node)
{
    extract_fetch(memo, winner->member, needed, node);
    node->columns = node->fetched;
    node->keys = winner->member->keys;
    node->input =
        extract_at_least(memo, winner->inputs[0], columns_of_list(memo->arena, node->keys));
}

static void format_index_join(Buffer *out, const QueryPlan *plan, const PlanNode *node)
{
    buffer_format(out, "index-join %s", node->table->name);
    format_columns(out, plan, node->columns);
}

const OperatorClass index_join_class = {
    .name = "index-join",
    .is_pipelined = true,
    .derive = derive_fetch,
    .depend = depend_on_indexes,
    .cost = index_join_cost,
    .provide = provide_input_ordering,
    .extract = extract_index_join,
    .format = format_index_join,
};
