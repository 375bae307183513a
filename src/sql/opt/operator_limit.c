/* The sort that the search adds, and the limit. */
#include "sql/opt/columns.h"
#include "sql/opt/cost.h"
#include "sql/opt/estimate.h"
#include "sql/opt/extract.h"
#include "sql/opt/operator.h"
#include "sql/opt/plan_format.h"

static void extract_sort(const Memo *memo, const Winner *winner, Bitset needed, PlanNode *node)
{
    node->input = extract_plan(memo, winner->inputs[0], needed);
    node->columns = node->input->columns;
}

static void format_sort(Buffer *out, const QueryPlan *plan, const PlanNode *node)
{
    buffer_append_text(out, "sort ");
    ordering_format(out, &plan->columns, node->ordering);
}

const OperatorClass sort_class = {
    .name = "sort",
    .extract = extract_sort,
    .format = format_sort,
};

static void fingerprint_limit(Buffer *out, const Operator *limit)
{
    fingerprint_number(out, (uint64_t)limit->offset);
    fingerprint_number(out, (uint64_t)limit->limit);
    fingerprint_ordering(out, limit->ordering);
}

static double estimate_limit(const Memo *memo, const Operator *limit)
{
    (void)memo;
    return MIN(limit->input->rows - (double)limit->offset, (double)limit->limit);
}

static bool provide_limit_ordering(Memo *memo, const Operator *limit, Requirement wanted,
                                   Requirement *of_inputs)
{
    (void)memo;
    of_inputs[0].ordering = limit->ordering;
    return ordering_starts_with(limit->ordering, wanted.ordering);
}

static void extract_limit(const Memo *memo, const Winner *winner, Bitset needed, PlanNode *node)
{
    node->offset = winner->member->offset;
    node->limit = winner->member->limit;
    node->input = extract_plan(memo, winner->inputs[0], needed);
    node->columns = node->input->columns;
}

static void format_limit(Buffer *out, const QueryPlan *plan, const PlanNode *node)
{
    (void)plan;
    if (node->limit == NO_LIMIT)
        buffer_append_text(out, "limit all");
    else
        buffer_format(out, "limit %lld", (long long)node->limit);
    if (node->offset > 0)
        buffer_format(out, " offset %lld", (long long)node->offset);
}

const OperatorClass limit_class = {
    .name = "limit",
    .fingerprint = fingerprint_limit,
    .derive = derive_from_input,
    .estimate = estimate_limit,
    .provide = provide_limit_ordering,
    .extract = extract_limit,
    .format = format_limit,
};
