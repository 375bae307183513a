/* Places the joins of an input with the rows that it looks up. */
#include "dist/plan/exchange.h"
#include "dist/plan/lookup_forms.h"
#include "dist/plan/traffic.h"
#include "runtime/reach.h"
#include "sql/catalog/keys.h"
#include "sql/opt/estimate.h"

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
        placement->partitioning.is_routed = true;
        placement->dispatches[0] = dispatch_like(arena, placement->partitioning, join->keys);
    }
    return NULL;
}

/* PLAN-91: of a look-up that some share of its batches wait for another node to answer. */
static double delay_of_asking(Streams input, double waiting_share)
{
    return (input.processors.count > 1 ? 1.5 : 1) * ROUND_COST * MIN(waiting_share, 1);
}

/* A scan gives the rows beside a cut together, and a range router mixes them into every batch. */
static double share_of_batches_asking(Streams input, Placement at_owners, double remote_share)
{
    if (input.partitioning.is_routed &&
        !routes_equal(input.partitioning.routes, at_owners.dispatches[0].routes))
        return 1;
    return remote_share * (double)at_owners.nodes.count;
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
    double remote_from_index = traffic_share_moved(plan, input, to_owners, at_owners.nodes);
    double remote_from_gateway =
        1 - list_has_index(at_owners.nodes, plan->gateway) / (double)at_owners.nodes.count;

    at_index.delay =
        input.delay +
        delay_of_asking(input, share_of_batches_asking(input, at_owners, remote_from_index));
    at_gateway.delay = traffic_delay(input, (Dispatch){0}, at_gateway.nodes) +
                       delay_of_asking(input, remote_from_gateway > 0);
    at_owners.delay = traffic_delay(input, to_owners, at_owners.nodes);

    CandidateList candidates = {0};
    APPEND(arena, &candidates, {LOOKUP_AT_INDEX, at_index, .cost = fetched * remote_from_index});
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

static PlanStage *lookup_stage(const Planner *planner, const PlanNode *join)
{
    PlanStage *stage = stage_of_node(planner->plan,
                                     join->kind == PLAN_INDEX_JOIN ? CORE_SPEC__CORE_INDEX_JOINER
                                                                   : CORE_SPEC__CORE_LOOKUP_JOINER,
                                     join);
    /* PLAN-90. An endless recursion may never give the rows that gathering would wait for. */
    stage->is_limited = planner->demand.is_limited || planner->plan->query.has_recursion;
    return stage;
}

static Streams with_fetched_keys(const Planner *planner, const PlanNode *join, Streams streams)
{
    if (join->kind == PLAN_INDEX_JOIN || join->join == JOIN_INNER)
        streams.partitioning =
            partitioning_with_fetched(planner->arena, streams.partitioning, join);
    return streams;
}

static Streams plan_cheapest_place(Planner *planner, const PlanNode *join, Streams input,
                                   CandidateList candidates)
{
    double reading = demand_rows_read(planner->demand, join->estimated_rows) * READ_ROW_COST;
    EACH(candidate, candidates)
        candidate->placement.delay += reading / (double)candidate->placement.nodes.count;
    Placement placement = choose_placement(planner, candidates, planner->options.lookup_place);
    return with_fetched_keys(
        planner, join,
        plan_placed_stage(planner->plan, lookup_stage(planner, join), &input, 1, placement));
}

/* PLAN-92, PLAN-94. A plan that is on one node so far would first have to set up more flows. */
static bool may_change_form(const Planner *planner, const PlanNode *join)
{
    return join->kind == PLAN_LOOKUP_JOIN && join->ordering.count == 0 &&
           !planner->demand.is_limited && !planner->plan->query.has_recursion &&
           planner->options.lookup_place == LOOKUP_AUTO &&
           bitset_count(plan_nodes(planner->plan)) > 1;
}

/* PLAN-92: a scan starts with the plan, while a look-up's round comes after all of its input. */
static bool is_sooner_scanned(const PhysicalPlan *plan, const PlanNode *join, Streams input,
                              CandidateList candidates, NodeList owners)
{
    double wait = ROUND_COST;
    EACH(candidate, candidates)
        wait = MIN(wait, candidate->placement.delay - input.delay);
    double for_each = traffic_of_row(plan, join->fetched) + READ_ROW_COST / (double)owners.count;
    return estimate_table_rows(plan->query.memo, join->table) * for_each < wait;
}

static Error *plan_as_hash_join(Planner *planner, const PlanNode *join, Streams *streams)
{
    PROBE("planner/lookup-as-hash-join");
    TRY(plan_join(planner, lookup_as_hash_join(planner->plan, join), streams));
    *streams = plan_project(planner->plan, *streams, join->columns);
    return NULL;
}

/* PLAN-94: rows can then go on to the table's owners, instead of waiting for their answers. */
static Error *plan_in_two_steps(Planner *planner, const PlanNode *join, Streams *streams,
                                CandidateList in_index)
{
    PROBE("planner/lookup-in-two-steps");
    const PlanNode *second = lookup_in_two_steps(planner->plan, join);
    Streams entries = plan_cheapest_place(planner, second->input, *streams, in_index);
    entries.rows = second->input->estimated_rows;
    entries.ordering = (Ordering){0};
    Placement at_owners;
    TRY(placement_at_owners(planner, second, &at_owners));
    CandidateList in_table = lookup_candidates(planner, second, entries, at_owners);
    Streams rows = plan_cheapest_place(planner, second, entries, in_table);
    rows.stage->follows_entries = true;
    *streams = plan_project(planner->plan, rows, join->columns);
    return NULL;
}

/* PLAN-6 */
Error *plan_lookup(Planner *planner, const PlanNode *join, Streams *streams)
{
    LookupPlace place = planner->options.lookup_place;
    if (!planner->is_distributed || planner->plan->is_in_subplan || place == LOOKUP_AT_INDEX ||
        (place == LOOKUP_AUTO && planner->options.is_classic)) {
        PlanStage *stage = lookup_stage(planner, join);
        *streams =
            with_fetched_keys(planner, join, plan_per_stream_stage(planner->plan, stage, *streams));
        return NULL;
    }
    Placement at_owners;
    TRY(placement_at_owners(planner, join, &at_owners));
    CandidateList candidates = lookup_candidates(planner, join, *streams, at_owners);
    if (may_change_form(planner, join)) {
        if (is_sooner_scanned(planner->plan, join, *streams, candidates, at_owners.nodes) &&
            planner_saves_rounds(planner))
            return plan_as_hash_join(planner, join, streams);
        bool is_covered = index_holds_columns(join->table, join->index, join->table_columns);
        if (join->join == JOIN_INNER && !is_covered && planner_saves_rounds(planner))
            return plan_in_two_steps(planner, join, streams, candidates);
    }
    *streams = plan_cheapest_place(planner, join, *streams, candidates);
    return NULL;
}
