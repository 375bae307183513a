/* The shape of a plan, and what passes between its gateway and the other nodes. */
#include "harness/oracle/invariant_state.h"

enum {
    /* A flow can start after its plan is over. If it is later than this, only its node checks it.
     */
    PLANS_REMEMBERED = 32
};

static void forget_old_plans(Invariants *invariants)
{
    for (size_t i = 0; i + PLANS_REMEMBERED < invariants->plans.count;) {
        const SeenPlan *plan = invariants->plans.items[i];
        if (!plan->is_over || plan->open_flows > 0) {
            i++;
            continue;
        }
        arena_destroy(plan->arena);
        REMOVE_AT(invariants->plans, i);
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
        .last_merged_keys = {.arena = arena},
        .consumers_of_keys = {.arena = arena},
    };
    APPEND(invariants->arena, &invariants->plans, plan);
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
    require(sighting, !remote->is_requested && remote != own_remote(sighting), 2,
            "the node already has a flow of this plan");
    remote->is_requested = true;
}

void see_flow_accepted(const Sighting *sighting)
{
    SeenRemote *remote = remote_in(sighting, "by");
    require(sighting, remote->has_started, 4, "the flow has not started");
    remote->is_accepted = true;
}

void see_stream_wired(const Sighting *sighting)
{
    SeenPlan *plan = sighting->plan;
    uint32_t id = (uint32_t)sighted_number(sighting, "stream");
    uint32_t input = (uint32_t)sighted_number(sighting, "input");
    Bytes kind = sighted_bytes(sighting, "kind");
    SeenStream *stream = plan_stream(plan, id);
    SeenEnd *end = input > 0 ? &stream->consumer : &stream->producer;
    require(sighting, end->node == 0, 3, "the stream has two producers or two consumers");
    *end = (SeenEnd){sighting->event->node, (uint32_t)sighted_number(sighting, "processor"),
                     bytes_equal(kind, bytes_of_text("remote")), sighted_number(sighting, "types")};

    SeenProcessor *processor = plan_processor(plan, end->processor);
    processor->node = end->node;
    if (input > 0)
        APPEND(plan->arena, &processor->inputs, {input, id});
    if (bytes_equal(kind, bytes_of_text("result"))) {
        require(sighting, !plan->result && is_on_gateway(sighting), 2,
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
    bool has_slot = false;
    EACH(flow, sighting->node->admitted)
        has_slot |= *flow == sighting->plan->id;
    require(sighting, own_remote(sighting)->is_requested, 2, "nobody asked for the flow");
    require(sighting, has_slot, 5, "the flow has no slot");
}

/* INVARIANT-3 */
static void check_stream_ends(const Sighting *sighting, const SeenStream *stream)
{
    const SeenEnd *producer = &stream->producer;
    const SeenEnd *consumer = &stream->consumer;
    if (stream->is_result || (producer->node == 0 && consumer->node == 0))
        return;
    bool crosses = producer->node != consumer->node;
    require(sighting, producer->node && consumer->node, 3, "a stream lacks one of its ends");
    require(sighting, producer->types == consumer->types, 3, "a stream's ends disagree on types");
    require(sighting, producer->is_remote == crosses && consumer->is_remote == crosses, 3,
            "a stream is remote within a node, or local between two");
}

/* INVARIANT-2: takes away processors that feed none of the rest, for as long as there are any. */
static bool is_acyclic(const SeenPlan *plan)
{
    size_t *consumer_counts = NEW_ARRAY(plan->arena, size_t, plan->processors.count);
    EACH(stream, plan->streams)
        consumer_counts[(*stream)->producer.processor] += (*stream)->consumer.node != 0;
    IndexList taken = {0};
    for (uint32_t id = 0; id < plan->processors.count; id++) {
        if (consumer_counts[id] == 0)
            APPEND(plan->arena, &taken, id);
    }
    for (size_t i = 0; i < taken.count; i++) {
        EACH(input, plan->processors.items[taken.items[i]]->inputs) {
            uint32_t producer = plan->streams.items[input->stream]->producer.processor;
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
    if (!is_on_gateway(sighting))
        return;

    int64_t accepted_count = 0;
    for (NodeId node = 1; node <= sighting->invariants->node_count; node++)
        accepted_count += plan->remotes[node].is_accepted;
    require(sighting, accepted_count == plan->flow_count - 1, 4, "a node has yet to reply");
    EACH(stream, plan->streams)
        check_stream_ends(sighting, *stream);
    require(sighting, plan->result, 2, "the plan has no result");
    require(sighting, is_acyclic(plan), 2, "the plan has a cycle");
    plan->has_started = true;
    check_unchecked_keys(sighting);
}

/* INVARIANT-18 */
void see_flow_finished(const Sighting *sighting)
{
    SeenPlan *plan = sighting->plan;
    NodeId node = sighting->event->node;
    plan->open_flows--;
    EACH(processor, plan->processors)
        require(sighting, (*processor)->node != node || (*processor)->has_finished, 18,
                "a processor has not finished");
    EACH(stream, plan->streams)
        require(sighting,
                (*stream)->consumer.node != node ||
                    (*stream)->is_attached == (*stream)->has_received_end,
                18, "a stream is still attached");
}

/* INVARIANT-16 */
void see_report_sent(const Sighting *sighting)
{
    SeenRemote *remote = own_remote(sighting);
    require(sighting, !remote->has_sent_report, 16, "the flow has reported before");
    remote->has_sent_report = true;
}

void see_report_received(const Sighting *sighting)
{
    SeenRemote *remote = remote_in(sighting, "from");
    require(sighting, remote->has_sent_report && !remote->has_received_report, 16,
            "the report was not sent, or has come before");
    remote->has_received_report = true;
}

void see_plan_finished(const Sighting *sighting)
{
    SeenPlan *plan = sighting->plan;
    plan->is_over = true;
    if (!sighted_success(sighting))
        return;
    require(sighting,
            plan->has_started && plan->result &&
                plan_processor(plan, plan->result->producer.processor)->gave_all_rows,
            17, "the plan succeeds without its last row");
    for (NodeId node = 1; plan->needs_reports && node <= sighting->invariants->node_count; node++)
        require(sighting,
                plan->remotes[node].is_requested == plan->remotes[node].has_received_report, 16,
                "the plan succeeds without a report that it needs");
}
