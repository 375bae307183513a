#include "dist/plan/exchange.h"

#include "dist/plan/traffic.h"

/* PLAN-47: a whim may not turn a quick query into a slow one. */
enum {
    WHIM_COST_FACTOR = 2,
    WHIM_COST_ALLOWANCE = 256 * 1024
};

/* PLAN-91: bytes that nothing waits for still take the cluster's time from other queries. */
enum {
    BYTES_AS_ONE_AWAITED = 4
};

/* The placements found so far for one meeting. */
typedef struct Survey {
    const PhysicalPlan *plan;
    Arena *arena;
    Meeting meeting;
    NodeList nodes; /* of all inputs */
    CandidateList candidates;
} Survey;

/* PLAN-91 */
static double whole_cost(const Planner *planner, const Candidate *candidate)
{
    if (!planner->counts_rounds)
        return candidate->cost;
    NodeList nodes = candidate->placement.nodes;
    bool has_arrived =
        nodes.count == 1 && nodes.items[0] == planner->plan->gateway && !planner->feeds_lookup;
    double time = candidate->placement.delay + (has_arrived ? 0 : ROUND_COST / 2.0);
    return time + candidate->cost / BYTES_AS_ONE_AWAITED;
}

static const Candidate *cheapest(const Planner *planner, CandidateList candidates,
                                 unsigned strategy)
{
    const Candidate *best = NULL;
    EACH(candidate, candidates) {
        if ((strategy == 0 || candidate->strategy == strategy) &&
            (!best || whole_cost(planner, candidate) < whole_cost(planner, best)))
            best = candidate;
    }
    return best;
}

/* PLAN-46, PLAN-47 */
Placement choose_placement(Planner *planner, CandidateList candidates, unsigned strategy)
{
    const Candidate *forced = strategy != 0 ? cheapest(planner, candidates, strategy) : NULL;
    const Candidate *best = forced ? forced : cheapest(planner, candidates, 0);
    ASSERT(best);
    if (forced || planner->options.whim == 0)
        return best->placement;
    const Candidate *drawn = &candidates.items[random_below(&planner->whims, candidates.count)];
    bool is_affordable = drawn->cost <= WHIM_COST_FACTOR * best->cost + WHIM_COST_ALLOWANCE;
    return (is_affordable ? drawn : best)->placement;
}

Placement placement_on(Arena *arena, NodeList nodes, size_t input_count)
{
    return (Placement){.nodes = nodes, .dispatches = NEW_ARRAY(arena, Dispatch, input_count)};
}

Placement placement_on_one(Arena *arena, NodeId node, size_t input_count)
{
    NodeList nodes = {0};
    APPEND(arena, &nodes, node);
    return placement_on(arena, nodes, input_count);
}

Dispatch dispatch_like(Arena *arena, Partitioning partitioning, ColumnList columns)
{
    Dispatch dispatch = {.kind = partitioning.kind == PARTITIONED_BY_HASH
                                     ? ROUTER_SPEC__KIND__HASH
                                     : ROUTER_SPEC__KIND__RANGE,
                         .routes = partitioning.routes};
    for (size_t i = 0; i < partitioning.keys.count; i++) {
        PartitionKey key = partitioning.keys.items[i];
        APPEND(arena, &dispatch.keys, {columns.items[i], key.descending, key.nulls_first});
    }
    return dispatch;
}

/* The share of an input's rows that the busiest of the stage's processors takes. */
static double busiest_share(const Survey *survey, Dispatch dispatch, size_t node_count)
{
    double even = 1 / (double)node_count;
    if (dispatch.kind == ROUTER_SPEC__KIND__MIRROR)
        return 1;
    bool is_join = survey->meeting.may_mirror[LEFT_SIDE] || survey->meeting.may_mirror[RIGHT_SIDE];
    if (!is_join || dispatch.keys.count != 1 || dispatch.kind == ROUTER_SPEC__KIND__HASH_SPREADING)
        return even;
    ColumnId key = dispatch.keys.items[0].column;
    double hot =
        traffic_share_of_keys(survey->plan, key, traffic_hot_keys(survey->plan, key, node_count));
    return hot + (1 - hot) * even;
}

/* PLAN-41 */
static void propose(Survey *survey, Exchange strategy, Placement placement)
{
    const PhysicalPlan *plan = survey->plan;
    NodeList nodes = placement.nodes;
    size_t remote_count = nodes.count - list_has_index(nodes, plan->gateway);
    double cost =
        survey->meeting.output_bytes / (double)nodes.count + (double)remote_count * STREAM_COST;
    if (nodes.count == 1 && remote_count == 1)
        cost += survey->meeting.output_bytes;
    for (size_t i = 0; i < survey->meeting.input_count; i++) {
        Streams input = survey->meeting.inputs[i];
        Dispatch dispatch = placement.dispatches[i];
        double load =
            traffic_of_streams(plan, input) * busiest_share(survey, dispatch, nodes.count);
        cost += traffic_of_dispatch(plan, input, dispatch, nodes) + load;
        placement.delay = MAX(placement.delay, traffic_delay(input, dispatch, nodes) + load);
    }
    placement.delay += survey->meeting.output_bytes / (double)nodes.count;
    APPEND(survey->arena, &survey->candidates, {strategy, placement, cost});
}

static NodeList nodes_of(const Survey *survey, size_t input)
{
    return streams_nodes(survey->arena, survey->meeting.inputs[input], (NodeList){0});
}

static ColumnList columns_at(Arena *arena, ColumnList columns, IndexList positions)
{
    ColumnList picked = LIST_COPY(arena, positions);
    EACH(column, picked)
        *column = columns.items[*column];
    return picked;
}

/* Whether the dispatch would leave every row of the input on its node. */
static bool is_already_there(Streams input, Dispatch dispatch, NodeList nodes)
{
    Partitioning own = input.partitioning;
    bool is_hash = dispatch.kind == ROUTER_SPEC__KIND__HASH;
    if (own.kind != (is_hash ? PARTITIONED_BY_HASH : PARTITIONED_BY_RANGE) ||
        own.keys.count != dispatch.keys.count || input.processors.count != nodes.count)
        return false;
    for (size_t i = 0; i < own.keys.count; i++) {
        PartitionKey key = own.keys.items[i];
        SortKey wanted = dispatch.keys.items[i];
        if (!bitset_contains(key.columns, wanted.column) || key.descending != wanted.descending ||
            key.nulls_first != wanted.nulls_first)
            return false;
    }
    for (size_t i = 0; is_hash && i < nodes.count; i++) {
        if (input.processors.items[i]->node != nodes.items[i])
            return false;
    }
    return is_hash || routes_equal(own.routes, dispatch.routes);
}

/* Routes every input by the partitioning, whose keys are the meeting's at `positions`. */
static Placement placement_by(const Survey *survey, Partitioning partitioning, IndexList positions,
                              NodeList nodes)
{
    Arena *arena = survey->arena;
    Placement placement = placement_on(arena, nodes, survey->meeting.input_count);
    partitioning.keys = LIST_COPY(arena, partitioning.keys);
    partitioning.keys.count = positions.count;
    for (size_t i = 0; i < survey->meeting.input_count; i++) {
        ColumnList columns = columns_at(arena, survey->meeting.keys[i], positions);
        placement.dispatches[i] = dispatch_like(arena, partitioning, columns);
        for (size_t key = 0; key < columns.count; key++) {
            Bitset *holders = &partitioning.keys.items[key].columns;
            *holders = bitset_with(arena, *holders, columns.items[key]);
        }
    }
    placement.partitioning = partitioning;
    return placement;
}

/* PLAN-42 */
static void propose_in_place(Survey *survey, size_t leader)
{
    const Meeting *meeting = &survey->meeting;
    Partitioning partitioning = meeting->inputs[leader].partitioning;
    IndexList positions =
        partitioning_find_keys(survey->arena, partitioning, meeting->keys[leader]);
    if (positions.count == 0 ||
        (partitioning.kind == PARTITIONED_BY_HASH && positions.count < partitioning.keys.count))
        return;
    Placement placement = placement_by(survey, partitioning, positions, nodes_of(survey, leader));
    for (size_t i = 0; i < meeting->input_count; i++) {
        if (is_already_there(meeting->inputs[i], placement.dispatches[i], placement.nodes))
            placement.dispatches[i] = (Dispatch){0};
    }
    propose(survey, EXCHANGE_IN_PLACE, placement);
}

/* PLAN-9 */
static Placement hashed_placement(const Survey *survey)
{
    ColumnList keys = survey->meeting.keys[0];
    IndexList positions = {0};
    for (uint32_t i = 0; i < keys.count; i++)
        APPEND(survey->arena, &positions, i);
    return placement_by(survey, partitioning_by_hash(survey->arena, keys), positions,
                        survey->nodes);
}

/* PLAN-10 */
static void propose_gathering(Survey *survey, NodeId node)
{
    EACH(candidate, survey->candidates) {
        if (candidate->strategy == EXCHANGE_GATHER && candidate->placement.nodes.items[0] == node)
            return;
    }
    propose(survey, EXCHANGE_GATHER,
            placement_on_one(survey->arena, node, survey->meeting.input_count));
}

/* PLAN-44 */
static void propose_broadcast(Survey *survey, JoinSide mirrored)
{
    Streams staying = survey->meeting.inputs[!mirrored];
    if (staying.processors.count == 1)
        return;
    Placement placement = placement_on(survey->arena, nodes_of(survey, !mirrored), SIDE_COUNT);
    placement.dispatches[mirrored].kind = ROUTER_SPEC__KIND__MIRROR;
    placement.partitioning = staying.partitioning;
    propose(survey, EXCHANGE_BROADCAST, placement);
}

/* PLAN-45. With no hot key it is never the cheapest, but can be forced. */
static void propose_skew(Survey *survey, JoinSide mirrored)
{
    ColumnId spread_key = survey->meeting.keys[!mirrored].items[0];
    BytesList hot_keys = traffic_hot_keys(survey->plan, spread_key, survey->nodes.count);
    bool is_needless = hot_keys.count == 0;
    if (is_needless)
        APPEND(survey->arena, &hot_keys, traffic_null_key(survey->plan, spread_key));

    Placement placement = hashed_placement(survey);
    placement.partitioning = (Partitioning){0};
    for (JoinSide side = 0; side < SIDE_COUNT; side++) {
        placement.dispatches[side].hot_keys = hot_keys;
        placement.dispatches[side].hot_type = survey->plan->query.columns.items[spread_key].type;
        placement.dispatches[side].kind = side == mirrored ? ROUTER_SPEC__KIND__HASH_MIRRORING
                                                           : ROUTER_SPEC__KIND__HASH_SPREADING;
    }
    propose(survey, EXCHANGE_SKEW, placement);
    if (is_needless)
        LAST(survey->candidates).cost +=
            traffic_of_streams(survey->plan, survey->meeting.inputs[!mirrored]);
}

/* In the order that breaks ties. Of many inputs, only the first two are followed. */
static void propose_all(Survey *survey, bool is_classic)
{
    const Meeting *meeting = &survey->meeting;
    size_t key_count = meeting->keys[0].count;
    size_t leader_count = MIN(meeting->input_count, SIDE_COUNT);
    for (size_t i = 0; i < leader_count; i++)
        propose_in_place(survey, i);

    propose_gathering(survey, meeting->lone_node);
    if (!is_classic)
        propose_gathering(survey, survey->plan->gateway);
    for (size_t i = 0; !is_classic && leader_count > 1 && i < leader_count; i++)
        propose_gathering(survey, meeting->inputs[i].processors.items[0]->node);
    if (key_count > 0)
        propose(survey, EXCHANGE_HASH, hashed_placement(survey));

    static const JoinSide sides[] = {RIGHT_SIDE, LEFT_SIDE};
    for (size_t i = 0; i < COUNT_OF(sides); i++) {
        if (meeting->may_mirror[sides[i]])
            propose_broadcast(survey, sides[i]);
        if (meeting->may_mirror[sides[i]] && key_count == 1)
            propose_skew(survey, sides[i]);
    }
}

Streams plan_meeting(Planner *planner, PlanStage *stage, Meeting meeting)
{
    PhysicalPlan *plan = planner->plan;
    Survey survey = {.plan = plan, .arena = planner->arena, .meeting = meeting};
    for (size_t i = 0; i < meeting.input_count; i++)
        survey.nodes = streams_nodes(planner->arena, meeting.inputs[i], survey.nodes);
    if (survey.nodes.count == 1)
        return plan_single_stage(plan, stage, meeting.inputs, meeting.input_count,
                                 survey.nodes.items[0]);

    propose_all(&survey, planner->options.is_classic);
    Exchange strategy = planner->options.exchange;
    if (planner->options.is_classic &&
        (strategy == EXCHANGE_AUTO || !cheapest(planner, survey.candidates, strategy)))
        strategy =
            meeting.keys[0].count == 0 || meeting.classic_gathers ? EXCHANGE_GATHER : EXCHANGE_HASH;
    return plan_placed_stage(plan, stage, meeting.inputs, meeting.input_count,
                             choose_placement(planner, survey.candidates, strategy));
}

static Meeting meeting_of_one(const Planner *planner, const Streams *input, const ColumnList *keys)
{
    return (Meeting){.inputs = input,
                     .keys = keys,
                     .input_count = 1,
                     .lone_node = plan_gathering_node(planner->plan, *input)};
}

Streams plan_grouped_stage(Planner *planner, PlanStage *stage, Streams input, ColumnList keys)
{
    return plan_meeting(planner, stage, meeting_of_one(planner, &input, &keys));
}

Streams plan_distinct_stage(Planner *planner, PlanStage *stage, Streams input, ColumnList keys)
{
    Meeting meeting = meeting_of_one(planner, &input, &keys);
    meeting.classic_gathers = true;
    return plan_meeting(planner, stage, meeting);
}

/* PLAN-42 */
bool leaves_grouped(Planner *planner, Streams streams, ColumnList keys)
{
    if (streams.processors.count == 1)
        return true;
    if (!partitioning_groups(planner->arena, streams.partitioning, keys))
        return false;
    if (planner->options.exchange != EXCHANGE_AUTO)
        return planner->options.exchange == EXCHANGE_IN_PLACE;
    return !planner->options.is_classic && !planner_has_whim(planner);
}
