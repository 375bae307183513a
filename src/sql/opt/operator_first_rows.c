/* DISTINCT ON, and the limit that is known only once it runs. Both take rows in an ordering. */
#include "sql/opt/columns.h"
#include "sql/opt/estimate.h"
#include "sql/opt/extract.h"
#include "sql/opt/operator.h"
#include "sql/opt/plan_format.h"

static double estimate_distinct_rows(const Memo *memo, const Operator *distinct)
{
    return group_class.estimate(memo, distinct);
}

static bool provide_own_ordering(Memo *memo, const Operator *member, Requirement wanted,
                                 Requirement *of_inputs)
{
    (void)memo;
    of_inputs[0].ordering = member->ordering;
    return ordering_starts_with(member->ordering, wanted.ordering);
}

static void extract_first_rows(const Memo *memo, const Winner *winner, Bitset needed,
                               PlanNode *node)
{
    node->keys = winner->member->keys;
    node->expressions = winner->member->expressions;
    needed = columns_with_list(memo->arena, needed, node->keys);
    node->input = extract_plan(memo, winner->inputs[0], needed);
    node->columns = node->input->columns;
    if (node->kind == PLAN_DISTINCT)
        node->input_ordering = ordering_leading(node->input->ordering, node->keys);
}

static void format_distinct(Buffer *out, const QueryPlan *plan, const PlanNode *node)
{
    buffer_append_text(out, "distinct on");
    format_columns(out, plan, node->keys);
    format_presorted(out, plan, node);
}

const OperatorClass distinct_class = {
    .name = "distinct",
    .is_pipelined = true,
    .derive = derive_from_input,
    .estimate = estimate_distinct_rows,
    .provide = provide_own_ordering,
    .extract = extract_first_rows,
    .format = format_distinct,
};

static void fingerprint_fetch(Buffer *out, const Operator *fetch)
{
    EACH(count, fetch->expressions)
        fingerprint_number(out, expr_hash(*count));
}

static void format_fetch(Buffer *out, const QueryPlan *plan, const PlanNode *node)
{
    buffer_append_text(out, "fetch ");
    format_expr(out, plan, node->expressions.items[1]);
    buffer_append_text(out, node->keys.count > 0 ? " with ties offset " : " offset ");
    format_expr(out, plan, node->expressions.items[0]);
}

const OperatorClass fetch_class = {
    .name = "fetch",
    .is_pipelined = true,
    .fingerprint = fingerprint_fetch,
    .derive = derive_from_input,
    .provide = provide_own_ordering,
    .extract = extract_first_rows,
    .format = format_fetch,
};
