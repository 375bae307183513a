/* Places set operations and DISTINCT ON. */
#include "dist/plan/exchange.h"
#include "sql/opt/columns.h"

/* Gives the streams of each branch, with just its matched columns, and the nodes of them all. */
static Error *plan_branches(Planner *planner, const PlanNode *node, Streams **branches,
                            NodeList *nodes)
{
    *branches = NEW_ARRAY(planner->arena, Streams, node->branches.count);
    for (size_t i = 0; i < node->branches.count; i++) {
        Streams branch = {0};
        TRY(plan_input(planner, node, node->branches.items[i], &branch));
        (*branches)[i] = plan_project(planner->plan, branch, node->branch_columns.items[i]);
        *nodes = streams_nodes(planner->arena, branch, *nodes);
    }
    return NULL;
}

/* QUERY-5 */
Error *plan_union_all(Planner *planner, const PlanNode *node, Streams *streams)
{
    Streams *branches = NULL;
    NodeList nodes = {0};
    TRY(plan_branches(planner, node, &branches, &nodes));
    streams->stage = stage_of_node(planner->plan, CORE_SPEC__CORE_UNION_ALL, node);
    EACH(place, nodes) {
        StreamsList inputs = {0};
        for (size_t i = 0; i < node->branches.count; i++) {
            Streams local = streams_on(branches[i], *place);
            if (local.processors.count > 0)
                APPEND(planner->arena, &inputs, local);
        }
        Streams one =
            plan_single_stage(planner->plan, streams->stage, inputs.items, inputs.count, *place);
        APPEND(planner->arena, &streams->processors, one.processors.items[0]);
    }
    return NULL;
}

Streams plan_early_distinct(PhysicalPlan *plan, Streams input, ColumnList columns, ColumnList keys)
{
    PlanNode *distinct = NEW(plan->arena, PlanNode);
    *distinct = (PlanNode){.kind = PLAN_DISTINCT, .columns = columns, .keys = keys};
    distinct->input_ordering = ordering_leading(input.ordering, keys);
    return plan_per_stream_stage(plan, stage_of_node(plan, CORE_SPEC__CORE_DISTINCT, distinct),
                                 input);
}

/* QUERY-6 */
Error *plan_set_operation(Planner *planner, const PlanNode *node, Streams *streams)
{
    PhysicalPlan *plan = planner->plan;
    Streams *branches = NULL;
    NodeList nodes = {0};
    TRY(plan_branches(planner, node, &branches, &nodes));
    const ColumnList *columns = node->branch_columns.items;
    for (size_t i = 0; !node->is_all && nodes.count > 1 && i < node->branches.count; i++) {
        bool is_on_gateway = branches[i].processors.count == 1 &&
                             branches[i].processors.items[0]->node == plan->gateway;
        if (!is_on_gateway && columns[i].count > 0)
            branches[i] = plan_early_distinct(plan, branches[i], columns[i], columns[i]);
    }

    Meeting meeting = {.inputs = branches,
                       .keys = columns,
                       .input_count = node->branches.count,
                       .lone_node = plan->gateway};
    *streams =
        plan_meeting(planner, stage_of_node(plan, CORE_SPEC__CORE_SET_OPERATION, node), meeting);
    streams->partitioning =
        partitioning_with_copies(planner->arena, streams->partitioning, columns[0], node->columns);
    return NULL;
}

/* QUERY-7 */
Error *plan_distinct(Planner *planner, const PlanNode *node, Streams *streams)
{
    PhysicalPlan *plan = planner->plan;
    Streams rows = plan_project(plan, *streams, node->columns);
    *streams = plan_early_distinct(plan, rows, node->columns, node->keys);
    if (leaves_grouped(planner, rows, node->keys))
        return NULL;
    streams->rows = MIN(rows.rows, node->estimated_rows * (double)rows.processors.count);
    *streams = plan_distinct_stage(planner, stage_of_node(plan, CORE_SPEC__CORE_DISTINCT, node),
                                   *streams, node->keys);
    return NULL;
}
