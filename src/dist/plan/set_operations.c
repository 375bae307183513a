/* Places set operations and DISTINCT ON. */
#include "dist/plan/node_planner.h"

/* Gives the streams of each branch, with just its matched columns, and the nodes of them all. */
static Error *plan_branches(Planner *planner, const PlanNode *node, Streams **branches,
                            NodeList *nodes)
{
    *branches = NEW_ARRAY(planner->arena, Streams, node->branches.count);
    for (size_t i = 0; i < node->branches.count; i++) {
        Streams branch = {0};
        TRY(plan_node(planner, node->branches.items[i], &branch));
        (*branches)[i] = plan_project(planner->plan, branch, node->branch_columns.items[i]);
        *nodes = streams_nodes(planner->arena, branch, *nodes);
    }
    return NULL;
}

static Streams streams_on(Arena *arena, Streams streams, NodeId node)
{
    Streams local = {.stage = streams.stage};
    EACH(processor, streams.processors)
        if ((*processor)->node == node)
            APPEND(arena, &local.processors, *processor);
    return local;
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
            Streams local = streams_on(planner->arena, branches[i], *place);
            if (local.processors.count > 0)
                APPEND(planner->arena, &inputs, local);
        }
        Streams one =
            plan_single_stage(planner->plan, streams->stage, inputs.items, inputs.count, *place);
        APPEND(planner->arena, &streams->processors, one.processors.items[0]);
    }
    return NULL;
}

/* QUERY-6 */
Error *plan_set_operation(Planner *planner, const PlanNode *node, Streams *streams)
{
    PhysicalPlan *plan = planner->plan;
    Streams *branches = NULL;
    NodeList nodes = {0};
    TRY(plan_branches(planner, node, &branches, &nodes));
    PlanStage *stage = stage_of_node(plan, CORE_SPEC__CORE_SET_OPERATION, node);
    size_t count = node->branches.count;
    if (nodes.count > 1 && node->columns.count > 0)
        *streams =
            plan_hashed_stage(plan, stage, branches, node->branch_columns.items, count, nodes);
    else
        *streams = plan_single_stage(plan, stage, branches, count,
                                     nodes.count == 1 ? nodes.items[0] : plan->gateway);
    return NULL;
}

/* QUERY-7 */
Error *plan_distinct(Planner *planner, const PlanNode *node, Streams *streams)
{
    PhysicalPlan *plan = planner->plan;
    Streams rows = plan_project(plan, *streams, node->columns);
    if (rows.processors.count > 1)
        rows =
            plan_per_stream_stage(plan, stage_of_node(plan, CORE_SPEC__CORE_DISTINCT, node), rows);

    PlanStage *stage = stage_of_node(plan, CORE_SPEC__CORE_DISTINCT, node);
    NodeList nodes = streams_nodes(planner->arena, rows, (NodeList){0});
    if (nodes.count > 1 && rows.ordering.count == 0)
        *streams = plan_hashed_stage(plan, stage, &rows, &node->keys, 1, nodes);
    else
        *streams = plan_single_stage(plan, stage, &rows, 1, plan_gathering_node(plan, rows));
    return NULL;
}
