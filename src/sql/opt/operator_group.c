/* Grouping and aggregation. */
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
    group->columns = columns_of_list(memo->arena, grouping->keys);
    EACH(aggregate, grouping->aggregates)
        group->columns = bitset_with(memo->arena, group->columns, aggregate->result);
}

static double estimate_grouping(const Memo *memo, const Operator *grouping)
{
    double rows = 1;
    EACH(key, grouping->keys)
        rows = estimate_whole(rows * estimate_distinct(memo, *key));
    return MIN(rows, grouping->input->rows);
}

static double grouping_cost(const Memo *memo, const Group *group, const Operator *grouping)
{
    (void)memo;
    (void)group;
    return grouping->input->rows * (double)(BUILD_COST + grouping->aggregates.count);
}

static void extract_grouping(const Memo *memo, const Winner *winner, Bitset needed, PlanNode *node)
{
    (void)needed;
    node->keys = winner->member->keys;
    node->aggregates = winner->member->aggregates;
    Bitset read = columns_read_by_grouping(memo->arena, node->keys, node->aggregates);
    node->input = extract_at_least(memo, winner->inputs[0], read);
    node->columns = LIST_COPY(memo->arena, node->keys);
    EACH(aggregate, node->aggregates)
        APPEND(memo->arena, &node->columns, aggregate->result);
}

static void format_group(Buffer *out, const QueryPlan *plan, const PlanNode *node)
{
    buffer_append_text(out, "group");
    format_columns(out, plan, node->keys);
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
    .estimate = estimate_grouping,
    .cost = grouping_cost,
    .extract = extract_grouping,
    .format = format_group,
};
