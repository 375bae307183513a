/* Places what extends rows or repeats them: functions, lateral joins and recursions. */
#include "dist/plan/node_planner.h"

/* QUERY-20 */
Error *plan_project_set(Planner *planner, const PlanNode *node, Streams *streams)
{
    PhysicalPlan *plan = planner->plan;
    Streams rows = plan_project(plan, *streams, node->input->columns);
    PlanStage *stage = stage_of_node(plan, CORE_SPEC__CORE_PROJECT_SET, node);
    *streams = planner->options.is_classic ? plan_single_stage(plan, stage, &rows, 1, plan->gateway)
                                           : plan_per_stream_stage(plan, stage, rows);
    return NULL;
}

/* QUERY-17 */
Error *plan_lateral(Planner *planner, const PlanNode *node, Streams *streams)
{
    *streams = plan_project(planner->plan, *streams, node->input->columns);
    PlanStage *stage = stage_of_node(planner->plan, CORE_SPEC__CORE_LATERAL_JOINER, node);
    return plan_calling_stage(planner, node, stage, streams);
}

/* QUERY-15 */
Error *plan_recursion(Planner *planner, const PlanNode *node, Streams *streams)
{
    *streams = plan_project(planner->plan, *streams, node->keys);
    PlanStage *stage = stage_of_node(planner->plan, CORE_SPEC__CORE_RECURSION, node);
    return plan_calling_stage(planner, node, stage, streams);
}

Error *plan_work_table(Planner *planner, const PlanNode *node, Streams *streams)
{
    streams->stage = stage_of_node(planner->plan, CORE_SPEC__CORE_WORK_TABLE, node);
    plan_add_source(planner->plan, streams, planner->plan->gateway);
    return NULL;
}
