/* Places joins: of two inputs, and of an input with the rows that it looks up. */
#include "dist/plan/exchange.h"
#include "dist/plan/subqueries.h"
#include "dist/plan/traffic.h"
#include "runtime/bug.h"
#include "runtime/reach.h"
#include "sql/catalog/keys.h"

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

/* Each row goes to the node that holds the start of what it looks up. */
static Error *placement_at_owners(const Planner *planner, const PlanNode *join,
                                  Placement *placement)
{
    Arena *arena = planner->arena;
    Span whole = index_span(arena, join->table, join->index);
    PartitionList owners;
    TRY(partition_spans(planner->runtime, planner->kv, arena,
                        (SpanList){.items = &whole, .count = 1}, &owners));
    RouteList routes = routes_of_partitions(arena, join, owners);
    *placement = placement_on(arena, routes_nodes(arena, routes), 1);
    PROBE_IF(owners.count > 1, "planner/lookup-many-owners");
    if (owners.count > 1) {
        placement->partitioning = partitioning_by_lookup(arena, join, routes, join->keys);
        placement->dispatches[0] = dispatch_like(arena, placement->partitioning, join->keys);
    }
    return NULL;
}

/* PLAN-43: either the input's rows move to the owners, or the rows that they look up move back. */
static CandidateList lookup_candidates(const Planner *planner, const PlanNode *join, Streams input,
                                       Placement at_owners)
{
    const PhysicalPlan *plan = planner->plan;
    Arena *arena = planner->arena;
    Placement at_index = placement_on(arena, streams_nodes(arena, input, (NodeList){0}), 1);
    at_index.partitioning = input.partitioning;
    Placement at_gateway = placement_on_one(arena, plan->gateway, 1);

    double rows = demand_rows_read(planner->demand, join->estimated_rows);
    input.rows = demand_rows_read(demand_on_inputs(join, planner->demand), input.rows);
    double fetched = MAX(rows, input.rows) * traffic_of_lookup(plan, join);
    Dispatch to_owners = at_owners.dispatches[0];
    double remote_from_gateway =
        1 - list_has_index(at_owners.nodes, plan->gateway) / (double)at_owners.nodes.count;

    CandidateList candidates = {0};
    APPEND(arena, &candidates,
           {LOOKUP_AT_INDEX, at_index,
            .cost = fetched * traffic_share_moved(plan, input, to_owners, at_owners.nodes)});
    APPEND(arena, &candidates,
           {LOOKUP_AT_GATEWAY, at_gateway,
            .cost = traffic_of_dispatch(plan, input, (Dispatch){0}, at_gateway.nodes) +
                    fetched * remote_from_gateway});
    APPEND(arena, &candidates,
           {LOOKUP_AT_OWNER, at_owners,
            .cost = traffic_of_dispatch(plan, input, to_owners, at_owners.nodes) +
                    (double)at_owners.nodes.count * STREAM_COST});
    return candidates;
}

/* PLAN-6 */
Error *plan_lookup(Planner *planner, const PlanNode *join, Streams *streams)
{
    PhysicalPlan *plan = planner->plan;
    bool is_index_join = join->kind == PLAN_INDEX_JOIN;
    PlanStage *stage = stage_of_node(
        plan, is_index_join ? CORE_SPEC__CORE_INDEX_JOINER : CORE_SPEC__CORE_LOOKUP_JOINER, join);
    /* PLAN-90. An endless recursion may never give the rows that gathering would wait for. */
    stage->is_limited = planner->demand.is_limited || plan->query.has_recursion;
    LookupPlace place = planner->options.lookup_place;
    if (!planner->is_distributed || place == LOOKUP_AT_INDEX ||
        (place == LOOKUP_AUTO && planner->options.is_classic)) {
        *streams = plan_per_stream_stage(plan, stage, *streams);
    } else {
        Placement at_owners;
        TRY(placement_at_owners(planner, join, &at_owners));
        CandidateList candidates = lookup_candidates(planner, join, *streams, at_owners);
        *streams = plan_placed_stage(plan, stage, streams, 1,
                                     choose_placement(planner, candidates, place));
    }
    if (is_index_join || join->join == JOIN_INNER)
        streams->partitioning =
            partitioning_with_fetched(planner->arena, streams->partitioning, join);
    return NULL;
}
