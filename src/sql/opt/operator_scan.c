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
    fingerprint_number(out, scan->table->id);
    fingerprint_number(out, scan->index->id);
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
}

static double estimate_scan(const Memo *memo, const Operator *scan)
{
    (void)memo;
    return estimate_table_rows(scan->table) * (scan->spans.count ? scan->span_selectivity : 1);
}

static double scan_cost(const Memo *memo, const Group *group, const Operator *scan)
{
    bool is_primary = scan->index == table_primary_index(scan->table);
    size_t width = is_primary ? scan->table->columns.count
                              : index_full_key(memo->arena, scan->table, scan->index).count;
    return group->rows * (double)(READ_COST + width) +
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
static bool provide_index_order(Memo *memo, const Operator *scan, Requirement required,
                                Requirement *of_inputs)
{
    (void)of_inputs;
    Ordering wanted = required.ordering;
    if (wanted.count == 0)
        return true;
    Ordering keys = index_full_key(memo->arena, scan->table, scan->index);
    size_t matched = 0;
    for (size_t i = 0; i < keys.count && matched < wanted.count; i++) {
        bool is_fixed = i < scan->fixed_key_count;
        if (index_key_gives(scan, keys.items[i], is_fixed, wanted.items[matched]))
            matched++;
        else if (!is_fixed)
            return false;
    }
    return true;
}

static void extract_fetch(const Memo *memo, const Operator *fetch, Bitset needed, PlanNode *node)
{
    for (uint32_t i = 0; i < fetch->table_ids.count; i++) {
        if (bitset_contains(needed, fetch->table_ids.items[i])) {
            APPEND(memo->arena, &node->columns, fetch->table_ids.items[i]);
            APPEND(memo->arena, &node->table_columns, i);
        }
    }
    node->table = fetch->table;
    node->index = fetch->index;
}

static void extract_scan(const Memo *memo, const Winner *winner, Bitset needed, PlanNode *node)
{
    extract_fetch(memo, winner->member, needed, node);
    node->spans = winner->member->spans;
    node->is_constrained = node->spans.count > 0;
    if (!node->is_constrained)
        APPEND(memo->arena, &node->spans, index_span(memo->arena, node->table, node->index));
}

static void format_scan(Buffer *out, const QueryPlan *plan, const PlanNode *node)
{
    buffer_format(out, "scan %s@%s", node->table->name, node->index->name);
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
    .cost = index_join_cost,
    .provide = provide_input_ordering,
    .extract = extract_index_join,
    .format = format_index_join,
};
