/* The rows for which every conjunct is true. */
#include "sql/opt/columns.h"
#include "sql/opt/cost.h"
#include "sql/opt/estimate.h"
#include "sql/opt/extract.h"
#include "sql/opt/operator.h"
#include "sql/opt/plan_format.h"

static double estimate_filter(const Memo *memo, const Operator *filter)
{
    return filter->input->rows * estimate_conjuncts(memo, filter->conjuncts);
}

static void extract_filter(const Memo *memo, const Winner *winner, Bitset needed, PlanNode *node)
{
    needed = extract_condition(memo->arena, winner->member->conjuncts, needed, node);
    node->input = extract_at_least(memo, winner->inputs[0], needed);
    node->columns = node->input->columns;
}

static void format_filter(Buffer *out, const QueryPlan *plan, const PlanNode *node)
{
    buffer_append_text(out, "filter ");
    format_expr(out, plan, node->condition);
}

const OperatorClass filter_class = {
    .name = "filter",
    .is_pipelined = true,
    .derive = derive_from_input,
    .estimate = estimate_filter,
    .cost = cost_of_evaluating_input,
    .provide = provide_input_ordering,
    .extract = extract_filter,
    .format = format_filter,
};
