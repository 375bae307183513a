/* The shape of a plan, and what passes between its gateway and the other nodes. */
#include "harness/oracle/invariant_state.h"

enum {
    /* A flow can start after its plan is over. If it is later than this, only its node checks it.
     */
    PLANS_REMEMBERED = 32
};

static bool is_settled(const SeenPlan *plan)
{
    return plan->is_over && plan->open_flows == 0;
}

void plan_end(Invariants *invariants, SeenPlan *plan)
{
    plan->is_over = true;
    flow_set_remove(&invariants->nodes[plan->gateway].open_plans, plan->id);
    if (is_settled(plan))
        flow_set_add(&invariants->settled_plans, invariants->arena, plan->id);
}

void plan_close_flow(Invariants *invariants, SeenPlan *plan)
{
    plan->open_flows -= plan->open_flows > 0;
    if (is_settled(plan))
        flow_set_add(&invariants->settled_plans, invariants->arena, plan->id);
}

static void forget_old_plans(Invariants *invariants)
{
    while (invariants->settled_plans.count > PLANS_REMEMBERED) {
        int64_t id = invariants->settled_plans.oldest->flow;
        const SeenPlan *plan = find_plan(invariants, id);
        flow_set_remove(&invariants->settled_plans, id);
        if (is_settled(plan)) {
            flow_set_remove(&invariants->plans, id);
            arena_destroy(plan->arena);
        }
    }
}

void see_plan_started(const Sighting *sighting)
{
    Invariants *invariants = sighting->invariants;
    forget_old_plans(invariants);
    Arena *arena = arena_create_child(invariants->arena);
    SeenPlan *plan = NEW(arena, SeenPlan);
    *plan = (SeenPlan){
        .arena = arena,
        .id = sighted_number(sighting, "flow"),
        .gateway = sighting->event->node,
        .flow_count = sighted_number(sighting, "flows"),
        .needs_reports = sighted_number(sighting, "reports"),
        .remotes = NEW_ARRAY(arena, SeenRemote, invariants->node_count + 1),
        .streams_of_inputs = {.arena = arena},
        .last_merged_keys = {.arena = arena},
        .consumers_of_keys = {.arena = arena},
    };
    flow_set_add(&invariants->plans, invariants->arena, plan->id)->value = plan;
    flow_set_add(&sighting->node->open_plans, invariants->arena, plan->id)->value = plan;
}

static SeenRemote *remote_in(const Sighting *sighting, const char *field)
{
    return &sighting->plan->remotes[sighted_number(sighting, field)];
}

static SeenRemote *own_remote(const Sighting *sighting)
{
    return &sighting->plan->remotes[sighting->event->node];
}

static bool is_on_gateway(const Sighting *sighting)
{
    return sighting->event->node == sighting->plan->gateway;
}

void see_flow_requested(const Sighting *sighting)
{
    SeenRemote *remote = remote_in(sighting, "to");
    require(sighting, !remote->is_requested && remote != own_remote(sighting), PART_REQUESTS,
            "the node already has a flow of this plan");
    remote->is_requested = true;
}

void see_flow_accepted(const Sighting *sighting)
{
    SeenRemote *remote = remote_in(sighting, "by");
    require(sighting, remote->has_started, PART_START_ORDER, "the flow has not started");
    remote->is_accepted = true;
}

static void add_input_stream(SeenPlan *plan, uint32_t processor, int64_t input, uint32_t stream)
{
    APPEND(plan->arena, &plan_processor(plan, processor)->input_streams, stream);
    MapEntry *entry = entry_of_pair(&plan->streams_of_inputs, processor, input);
    if (!entry->value)
        entry->value = NEW(plan->arena, IndexList);
    APPEND(plan->arena, (IndexList *)entry->value, stream);
}

void see_stream_wired(const Sighting *sighting)
{
    SeenPlan *plan = sighting->plan;
    uint32_t id = (uint32_t)sighted_number(sighting, "stream");
    int64_t input = sighted_number(sighting, "input");
    Bytes kind = sighted_bytes(sighting, "kind");
    SeenStream *stream = plan_stream(plan, id);
    SeenEnd *end = input > 0 ? &stream->consumer : &stream->producer;
    require(sighting, end->node == 0, PART_STREAM_ENDS,
            "the stream has two producers or two consumers");
    *end = (SeenEnd){sighting->event->node, (uint32_t)sighted_number(sighting, "processor"),
                     bytes_equal(kind, bytes_of_text("remote")), sighted_number(sighting, "types")};

    plan_processor(plan, end->processor)->node = end->node;
    if (input > 0)
        add_input_stream(plan, end->processor, input, id);
    if (bytes_equal(kind, bytes_of_text("result"))) {
        require(sighting, !plan->result && is_on_gateway(sighting), PART_SHAPE,
                "a second result, or one off the gateway");
        stream->is_result = true;
        plan->result = stream;
    }
}

void see_flow_set_up(const Sighting *sighting)
{
    sighting->plan->open_flows++;
    if (is_on_gateway(sighting))
        return;
    bool has_slot = flow_set_find(&sighting->node->admitted, sighting->plan->id);
    require(sighting, own_remote(sighting)->is_requested, PART_REQUESTS,
            "nobody asked for the flow");
    require(sighting, has_slot, PART_IN_SLOT, "the flow has no slot");
}

/* INVARIANT-3 */
static void check_stream_ends(const Sighting *sighting, const SeenStream *stream)
{
    const SeenEnd *producer = &stream->producer;
    const SeenEnd *consumer = &stream->consumer;
    if (stream->is_result || (producer->node == 0 && consumer->node == 0))
        return;
    bool crosses = producer->node != consumer->node;
    require(sighting, producer->node && consumer->node, PART_STREAM_ENDS,
            "a stream lacks one of its ends");
    require(sighting, producer->types == consumer->types, PART_STREAM_TYPES,
            "a stream's ends disagree on types");
    require(sighting, producer->is_remote == crosses && consumer->is_remote == crosses,
            PART_STREAM_ENDS, "a stream is remote within a node, or local between two");
}

/* INVARIANT-2: takes away processors that feed none of the rest, for as long as there are any. */
static bool is_acyclic(const SeenPlan *plan)
{
    size_t *consumer_counts = NEW_ARRAY(plan->arena, size_t, plan->processors.count);
    EACH(processor, plan->processors) {
        EACH(stream, (*processor)->input_streams)
            consumer_counts[plan->streams.items[*stream]->producer.processor]++;
    }
    IndexList taken = {0};
    for (uint32_t id = 0; id < plan->processors.count; id++) {
        if (consumer_counts[id] == 0)
            APPEND(plan->arena, &taken, id);
    }
    for (size_t i = 0; i < taken.count; i++) {
        EACH(stream, plan->processors.items[taken.items[i]]->input_streams) {
            uint32_t producer = plan->streams.items[*stream]->producer.processor;
            if (--consumer_counts[producer] == 0)
                APPEND(plan->arena, &taken, producer);
        }
    }
    return taken.count == plan->processors.count;
}

void see_flow_started(const Sighting *sighting)
{
    SeenPlan *plan = sighting->plan;
    own_remote(sighting)->has_started = true;
    if (!is_on_gateway(sighting) || plan->has_started)
        return;

    int64_t accepted_count = 0;
    for (NodeId node = 1; node <= sighting->invariants->node_count; node++)
        accepted_count += plan->remotes[node].is_accepted;
    require(sighting, accepted_count == plan->flow_count - 1, PART_START_ORDER,
            "a node has yet to reply");
    EACH(stream, plan->streams)
        check_stream_ends(sighting, *stream);
    require(sighting, plan->result, PART_SHAPE, "the plan has no result");
    require(sighting, is_acyclic(plan), PART_SHAPE, "the plan has a cycle");
    plan->has_started = true;
    check_unchecked_keys(sighting);
}

/* INVARIANT-18 */
void see_flow_finished(const Sighting *sighting)
{
    SeenPlan *plan = sighting->plan;
    NodeId node = sighting->event->node;
    plan_close_flow(sighting->invariants, plan);
    if (own_remote(sighting)->has_finished)
        return;
    own_remote(sighting)->has_finished = true;
    EACH(processor, plan->processors)
        require(sighting, (*processor)->node != node || (*processor)->has_finished,
                PART_AFTER_PROCESSORS, "a processor has not finished");
    EACH(stream, plan->streams)
        require(sighting,
                (*stream)->consumer.node != node ||
                    (*stream)->is_attached == (*stream)->has_received_end,
                PART_AFTER_STREAMS, "a stream is still attached");
}

/* INVARIANT-16 */
void see_report_sent(const Sighting *sighting)
{
    SeenRemote *remote = own_remote(sighting);
    require(sighting, !remote->has_sent_report, PART_REPORTS, "the flow has reported before");
    remote->has_sent_report = true;
}

void see_report_received(const Sighting *sighting)
{
    SeenRemote *remote = remote_in(sighting, "from");
    require(sighting, remote->has_sent_report && !remote->has_received_report, PART_REPORTS,
            "the report was not sent, or has come before");
    remote->has_received_report = true;
}

void see_plan_satisfied(const Sighting *sighting)
{
    sighting->plan->is_satisfied = true;
}

void see_plan_finished(const Sighting *sighting)
{
    SeenPlan *plan = sighting->plan;
    require(sighting, !plan->is_over, PART_PLAN_END, "the plan has finished before");
    plan_end(sighting->invariants, plan);
    if (!sighted_success(sighting))
        return;
    require(sighting,
            plan->has_started && plan->result &&
                (plan->is_satisfied ||
                 plan_processor(plan, plan->result->producer.processor)->gave_all_rows),
            PART_ROWS_SUCCESS, "the plan succeeds without its last row");
    for (NodeId node = 1; plan->needs_reports && node <= sighting->invariants->node_count; node++)
        require(sighting,
                plan->remotes[node].is_requested == plan->remotes[node].has_received_report,
                PART_REPORTS, "the plan succeeds without a report that it needs");
}
