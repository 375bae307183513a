/* Places joins of two inputs. */
#include "dist/plan/exchange.h"
#include "dist/plan/subqueries.h"
#include "dist/plan/traffic.h"
#include "runtime/bug.h"
#include "runtime/reach.h"

/* PLAN-44: no processor may give a mirrored row by itself, since each of them would. */
static bool may_mirror(const Planner *planner, JoinKind join, JoinSide side)
{
    if (!join_traits[join].keeps_matched && bug_is_on(planner->runtime, "K10"))
        return true;
    return !join_traits[join].keeps_unmatched[side] && join_traits[join].shows[!side];
}

/* PLAN-40: a padded row is not where its nulls would send it. */
static Partitioning partitioning_after_join(Arena *arena, const PlanNode *join, Partitioning met)
{
    if (join->join == JOIN_INNER) {
        met = partitioning_with_copies(arena, met, join->keys, join->right_keys);
        return partitioning_with_copies(arena, met, join->right_keys, join->keys);
    }
    if (join->join == JOIN_FULL)
        return (Partitioning){0};
    return partitioning_within(
        arena, met, (join_follows_left(join->join) ? join->input : join->right)->columns);
}

/* PLAN-36 */
Error *plan_join(Planner *planner, const PlanNode *join, Streams *streams)
{
    PhysicalPlan *plan = planner->plan;
    Streams left = *streams;
    Streams right = {0};
    TRY(plan_input(planner, join, join->right, &right));
    StreamsList *inputs = NEW(planner->arena, StreamsList);
    APPEND(planner->arena, inputs, left);
    APPEND(planner->arena, inputs, right);

    bool merges = join->kind == PLAN_MERGE_JOIN;
    PlanStage *stage = stage_of_node(
        plan, merges ? CORE_SPEC__CORE_MERGE_JOINER : CORE_SPEC__CORE_HASH_JOINER, join);
    TRY(plan_subplans(planner, correlated_subqueries_of(planner->arena, join), stage, inputs));

    NodeId lone_node = plan_gathering_node(plan, left.processors.count == 1 ? left : right);
    if (stage->subplans.count > 0) { /* PLAN-10 */
        PROBE("planner/join-with-subqueries");
        *streams = plan_single_stage(plan, stage, inputs->items, inputs->count, lone_node);
        return NULL;
    }
    Meeting meeting = {
        .inputs = inputs->items,
        .keys = (ColumnList[]){join->keys, join->right_keys},
        .input_count = SIDE_COUNT,
        .may_mirror = {may_mirror(planner, join->join, LEFT_SIDE),
                       may_mirror(planner, join->join, RIGHT_SIDE)},
        .output_bytes = join->estimated_rows * traffic_of_row(plan, join->columns),
        .lone_node = lone_node,
    };
    *streams = plan_meeting(planner, stage, meeting);
    streams->partitioning = partitioning_after_join(planner->arena, join, streams->partitioning);
    return NULL;
}
