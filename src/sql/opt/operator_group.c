/* Grouping and aggregation: in a hash table, or as the groups go by in a sorted input. */
#include "sql/opt/columns.h"
#include "sql/opt/cost.h"
#include "sql/opt/estimate.h"
#include "sql/opt/extract.h"
#include "sql/opt/operator.h"
#include "sql/opt/plan_format.h"

static void fingerprint_grouping(Buffer *out, const Operator *grouping)
{
    EACH(aggregate, grouping->aggregates)
        fingerprint_number(out, aggregate->result);
}

static void derive_grouping(Memo *memo, const Operator *grouping, Group *group)
{
    const Group *input = grouping->input;
    bool has_keys = grouping->keys.count > 0;
    group->columns = columns_of_list(memo->arena, grouping->keys);
    group->not_null = has_keys ? input->not_null : (Bitset){0};
    group->min_rows = !has_keys || input->min_rows > 0;
    group->max_rows = has_keys ? input->max_rows : 1;
    EACH(aggregate, grouping->aggregates) {
        group->columns = bitset_with(memo->arena, group->columns, aggregate->result);
        if (aggregate_is_count(aggregate->kind))
            group->not_null = bitset_with(memo->arena, group->not_null, aggregate->result);
    }
}

/* Each group stands for one of its rows, so what held of those still does. */
static Dependencies depend_on_keys(const Memo *memo, const Operator *grouping)
{
    Dependencies dependencies = depend_on_input(memo, grouping);
    dependencies.has_key = true;
    dependencies.key = columns_of_list(memo->arena, grouping->keys);
    Dependency results = {.from = dependencies.key};
    EACH(aggregate, grouping->aggregates)
        results.to = bitset_with(memo->arena, results.to, aggregate->result);
    dependencies_append(memo->arena, &dependencies, results);
    return dependencies;
}

static double estimate_grouping(const Memo *memo, const Operator *grouping)
{
    double rows = 1;
    EACH(key, grouping->keys)
        rows = estimate_whole(
            rows * estimate_distinct_in(memo, grouping->input, memo_column_expr(memo, *key)));
    return MIN(rows, grouping->input->rows);
}

static double grouping_cost(const Memo *memo, const Group *group, const Operator *grouping)
{
    (void)memo;
    (void)group;
    size_t cost = grouping->ordering.count < grouping->keys.count ? CHUNK_COST : COMPARE_COST;
    if (grouping->kind == PLAN_GROUP)
        cost = BUILD_COST;
    return grouping->input->rows * (double)(cost + grouping->aggregates.count);
}

static void extract_grouping(const Memo *memo, const Winner *winner, Bitset needed, PlanNode *node)
{
    (void)needed;
    node->keys = winner->member->keys;
    node->input_ordering = winner->member->ordering;
    node->aggregates = winner->member->aggregates;
    Bitset read = columns_read_by_grouping(memo->arena, node->keys, node->aggregates);
    node->input = extract_at_least(memo, winner->inputs[0], read);
    node->columns = LIST_COPY(memo->arena, node->keys);
    EACH(aggregate, node->aggregates)
        APPEND(memo->arena, &node->columns, aggregate->result);
}

static void format_group(Buffer *out, const QueryPlan *plan, const PlanNode *node)
{
    buffer_append_text(out, operator_class(node->kind)->name);
    format_columns(out, plan, node->keys);
    if (node->kind == PLAN_STREAM_GROUP && node->input_ordering.count < node->keys.count)
        format_presorted(out, plan, node);
    EACH(aggregate, node->aggregates) {
        buffer_append_text(out, aggregate == node->aggregates.items ? " " : ", ");
        format_column(out, plan, aggregate->result);
        buffer_append_text(out, " := ");
        aggregate_format(out, &plan->columns, aggregate);
    }
}

const OperatorClass group_class = {
    .name = "group",
    .fingerprint = fingerprint_grouping,
    .derive = derive_grouping,
    .depend = depend_on_keys,
    .suggest = suggest_from_inputs,
    .estimate = estimate_grouping,
    .cost = grouping_cost,
    .extract = extract_grouping,
    .format = format_group,
};

static bool provide_key_ordering(Memo *memo, const Operator *grouping, Requirement wanted,
                                 Requirement *of_inputs)
{
    of_inputs[0].ordering = grouping->ordering;
    if (of_inputs[0].row_goal > 0 && grouping->ordering.count < grouping->keys.count)
        of_inputs[0].row_goal += estimate_chunk_rows(memo, grouping->input, grouping->ordering);
    return ordering_starts_with(ordering_reduced(memo, grouping->input, grouping->ordering),
                                wanted.ordering);
}

const OperatorClass stream_group_class = {
    .name = "stream-group",
    .is_pipelined = true,
    .fingerprint = fingerprint_grouping,
    .cost = grouping_cost,
    .provide = provide_key_ordering,
    .extract = extract_grouping,
    .format = format_group,
};
