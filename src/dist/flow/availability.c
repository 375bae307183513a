/* Which flows a node takes: its versions, and its drain. */
#include "dist/flow/availability.h"

#include "dist/flow/protocol.h"
#include "dist/flow/service.h"
#include "runtime/event.h"

/* For plans that were made before their gateways heard of the drain. */
#define DRAIN_NOTICE (1 * SECONDS)
#define DRAIN_PATIENCE (10 * SECONDS)

NodeTraits service_traits(const FlowService *service)
{
    return kv_traits_of(service->kv, runtime_node(service->runtime));
}

bool peer_takes_flows(NodeTraits gateway, bool is_live, NodeTraits peer)
{
    return is_live && !peer.is_draining && traits_admit_version(peer, gateway.flow_version);
}

bool flow_can_run_on(const Kv *kv, NodeId gateway, NodeId node)
{
    return node == gateway || peer_takes_flows(kv_traits_of(kv, gateway), kv_is_live(kv, node),
                                               kv_traits_of(kv, node));
}

void flow_service_set_versions(FlowService *service, uint32_t oldest, uint32_t newest)
{
    ASSERT(0 < oldest && oldest <= newest);
    NodeTraits traits = service_traits(service);
    traits.oldest_flow_version = oldest;
    traits.flow_version = newest;
    kv_announce(service->kv, traits);
}

static void announce_draining(const FlowService *service, bool is_draining)
{
    NodeTraits traits = service_traits(service);
    traits.is_draining = is_draining;
    kv_announce(service->kv, traits);
}

/* False if the drain is called off first, even if another has begun since. */
static bool await_deadline_or_idleness(FlowService *service, Nanoseconds deadline,
                                       bool ends_if_idle)
{
    Scheduler *scheduler = &service->scheduler;
    uint64_t drain = service->drain_number;
    bool has_time = true;
    while (has_time && service->drain_number == drain &&
           !(ends_if_idle && scheduler->running_count == 0))
        has_time = condition_wait_until(service->runtime, &scheduler->changed, "a drain", deadline);
    return service->drain_number == drain;
}

void service_cancel_if_straggler(FlowService *service, Flow *flow)
{
    static const Error reason = {.sqlstate = SQLSTATE_CONNECTION_FAILURE,
                                 .message = "a node that ran part of the plan was drained"};
    if (!service->is_out_of_time || flow->result || flow->context.cancellation)
        return;
    service->straggler_count++;
    flow_cancel(flow, &reason);
}

/* FLOW-23 */
void flow_service_drain(FlowService *service)
{
    Runtime *runtime = service->runtime;
    Nanoseconds start = runtime_now(runtime);
    service->drain_number++;
    service->straggler_count = 0;
    EVENT(runtime, "drain-started", NUMBER_FIELD("flows", service->scheduler.running_count));
    announce_draining(service, true);
    if (kv_node_count(service->kv) > 1 &&
        !await_deadline_or_idleness(service, start + DRAIN_NOTICE, false))
        return;
    scheduler_set_closed(&service->scheduler, true);
    if (!await_deadline_or_idleness(service, start + DRAIN_PATIENCE, true))
        return;

    service->is_out_of_time = true;
    Flow *flow = NULL;
    LIST_FOREACH(flow, &service->registry.flows, registered)
        service_cancel_if_straggler(service, flow);
    if (await_deadline_or_idleness(service, NO_DEADLINE, true))
        EVENT(runtime, "drain-finished", NUMBER_FIELD("cancelled", service->straggler_count));
}

void flow_service_end_drain(FlowService *service)
{
    service->drain_number++;
    service->is_out_of_time = false;
    announce_draining(service, false);
    scheduler_set_closed(&service->scheduler, false);
}
