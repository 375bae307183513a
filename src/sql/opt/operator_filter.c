/* The rows for which every conjunct is true. */
#include "sql/opt/columns.h"
#include "sql/opt/conjunct.h"
#include "sql/opt/cost.h"
#include "sql/opt/estimate.h"
#include "sql/opt/extract.h"
#include "sql/opt/operator.h"
#include "sql/opt/plan_format.h"

static Dependencies depend_on_conjuncts(const Memo *memo, const Operator *filter)
{
    Dependencies dependencies = depend_on_input(memo, filter);
    dependencies_add_equalities(memo->arena, &dependencies, filter->conjuncts);
    return dependencies;
}

static bool has_equality(ConjunctList conjuncts)
{
    EACH(conjunct, conjuncts) {
        if ((*conjunct)->is_equality)
            return true;
    }
    return false;
}

static void derive_filter(Memo *memo, const Operator *filter, Group *group)
{
    derive_from_input(memo, filter, group);
    group->not_null = conjuncts_not_null(memo->arena, group->not_null, filter->conjuncts);
    if (group->max_rows > 1 && has_equality(filter->conjuncts)) {
        Dependencies dependencies = depend_on_conjuncts(memo, filter);
        if (dependencies_make_key(memo->arena, &dependencies, (Bitset){0}, group->not_null))
            group->max_rows = 1;
    }
}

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
    .derive = derive_filter,
    .depend = depend_on_conjuncts,
    .suggest = suggest_from_inputs,
    .estimate = estimate_filter,
    .cost = cost_of_evaluating_input,
    .provide = provide_input_ordering,
    .extract = extract_filter,
    .format = format_filter,
};
