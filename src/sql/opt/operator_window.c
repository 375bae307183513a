/* Window functions. The operator sorts for itself, since a hashed stage before it keeps no order.
 */
#include "sql/opt/columns.h"
#include "sql/opt/cost.h"
#include "sql/opt/extract.h"
#include "sql/opt/operator.h"

static void fingerprint_window(Buffer *out, const Operator *shape)
{
    EACH(call, shape->window->calls)
        fingerprint_number(out, call->call.result);
}

static void derive_window(Memo *memo, const Operator *shape, Group *group)
{
    group->columns = shape->input->columns;
    EACH(call, shape->window->calls)
        group->columns = bitset_with(memo->arena, group->columns, call->call.result);
}

static double window_cost(const Memo *memo, const Group *group, const Operator *member)
{
    (void)memo;
    return cost_of_sorting(group->rows, group->rows) +
           group->rows * (double)member->window->calls.count;
}

/* WINDOW-14 */
static bool provide_window_ordering(Memo *memo, const Operator *member, Requirement wanted,
                                    Requirement *of_inputs)
{
    (void)of_inputs;
    return ordering_starts_with(window_sort_order(memo->arena, member->window), wanted.ordering);
}

static void extract_window(const Memo *memo, const Winner *winner, Bitset needed, PlanNode *node)
{
    node->window = winner->member->window;
    needed = columns_with_list(memo->arena, needed, window_inputs(memo->arena, node->window));
    node->input = extract_side(memo, winner->inputs[0], needed);
    node->columns = LIST_COPY(memo->arena, node->input->columns);
    EACH(call, node->window->calls)
        APPEND(memo->arena, &node->columns, call->call.result);
}

static void format_window(Buffer *out, const QueryPlan *plan, const PlanNode *node)
{
    window_format(out, &plan->columns, node->window);
}

const OperatorClass window_class = {
    .name = "window",
    .fingerprint = fingerprint_window,
    .derive = derive_window,
    .cost = window_cost,
    .provide = provide_window_ordering,
    .extract = extract_window,
    .format = format_window,
};
