/* The sort that the search adds, the limit, and the top-k that does the work of both. */
#include "sql/opt/columns.h"
#include "sql/opt/cost.h"
#include "sql/opt/estimate.h"
#include "sql/opt/extract.h"
#include "sql/opt/operator.h"
#include "sql/opt/plan_format.h"

static void extract_sort(const Memo *memo, const Winner *winner, Bitset needed, PlanNode *node)
{
    node->input_ordering = winner->inputs[0]->required.ordering;
    node->input = extract_plan(memo, winner->inputs[0], needed);
    node->columns = node->input->columns;
}

static void format_sort(Buffer *out, const QueryPlan *plan, const PlanNode *node)
{
    buffer_append_text(out, "sort ");
    ordering_format(out, &plan->columns, node->ordering);
    format_presorted(out, plan, node);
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
}

static uint64_t rows_within(const Operator *limit, uint64_t rows)
{
    if (rows != UNBOUNDED_ROWS)
        rows -= MIN(rows, (uint64_t)limit->offset);
    return limit->limit == NO_LIMIT ? rows : MIN(rows, (uint64_t)limit->limit);
}

static void derive_limit(Memo *memo, const Operator *limit, Group *group)
{
    derive_from_input(memo, limit, group);
    group->min_rows = rows_within(limit, limit->input->min_rows);
    group->max_rows = rows_within(limit, limit->input->max_rows);
}

static void suggest_limit_ordering(Memo *memo, const Operator *limit, OrderingList *orderings)
{
    APPEND(memo->arena, orderings, limit->ordering);
}

static double rows_read(const Operator *limit)
{
    return MIN((double)limit->offset + (double)limit->limit, limit->input->rows);
}

static double estimate_limit(const Memo *memo, const Operator *limit)
{
    (void)memo;
    return MIN(limit->input->rows - (double)limit->offset, (double)limit->limit);
}

static bool provide_own_ordering(Memo *memo, const Operator *limit, Requirement wanted,
                                 Requirement *of_inputs)
{
    (void)of_inputs;
    return ordering_starts_with(limit->ordering, wanted.ordering) ||
           ordering_starts_with(ordering_reduced(memo, limit->input, limit->ordering),
                                wanted.ordering);
}

/* OPT-59 */
static bool provide_limit_ordering(Memo *memo, const Operator *limit, Requirement wanted,
                                   Requirement *of_inputs)
{
    double goal = wanted.row_goal > 0 ? (double)limit->offset + wanted.row_goal : rows_read(limit);
    of_inputs[0] = (Requirement){limit->ordering, goal};
    return provide_own_ordering(memo, limit, wanted, of_inputs);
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
    .derive = derive_limit,
    .depend = depend_on_input,
    .suggest = suggest_limit_ordering,
    .estimate = estimate_limit,
    .provide = provide_limit_ordering,
    .extract = extract_limit,
    .format = format_limit,
};

static double top_k_cost(const Memo *memo, const Group *group, const Operator *top)
{
    (void)memo;
    (void)group;
    return cost_of_sorting(top->input->rows, rows_read(top));
}

static void extract_top_k(const Memo *memo, const Winner *winner, Bitset needed, PlanNode *node)
{
    node->input_ordering = winner->member->ordering;
    extract_limit(memo, winner, columns_with_ordering(memo->arena, needed, node->input_ordering),
                  node);
}

static void format_top_k(Buffer *out, const QueryPlan *plan, const PlanNode *node)
{
    buffer_append_text(out, "top-k ");
    ordering_format(out, &plan->columns, node->input_ordering);
    buffer_append_text(out, " ");
    format_limit(out, plan, node);
}

const OperatorClass top_k_class = {
    .name = "top-k",
    .fingerprint = fingerprint_limit,
    .cost = top_k_cost,
    .provide = provide_own_ordering,
    .extract = extract_top_k,
    .format = format_top_k,
};
