#include "dist/flow/registry.h"

#include <inttypes.h>

#include "dist/flow/protocol.h"
#include "runtime/event.h"
#include "runtime/reach.h"

static Flow *find_flow(const Registry *registry, uint64_t flow_id)
{
    Flow *flow = NULL;
    LIST_FOREACH(flow, &registry->flows, registered) {
        if (flow->context.flow_id == flow_id)
            return flow;
    }
    return NULL;
}

/* FLOW-5 */
static Flow *await_flow(Registry *registry, uint64_t flow_id, RpcStream *stream)
{
    Nanoseconds deadline = runtime_now(registry->runtime) + STREAM_TIMEOUT;
    bool has_time = true;
    registry->waiting_streams++;
    rpc_stream_watch(stream, &registry->has_new_flow);
    while (has_time && !rpc_stream_has_failed(stream) && !find_flow(registry, flow_id))
        has_time = condition_wait_until(registry->runtime, &registry->has_new_flow,
                                        "the flow that a stream is for", deadline);
    rpc_stream_watch(stream, NULL);
    registry->waiting_streams--;
    return find_flow(registry, flow_id);
}

static Inbox *find_waiting_inbox(const Flow *flow, uint32_t stream)
{
    EACH(inbox, flow->inboxes) {
        if ((*inbox)->spec->id == stream && (*inbox)->state == INBOX_WAITING)
            return *inbox;
    }
    return NULL;
}

static Error *serve_stream(void *service, Arena *arena, RpcStream *stream)
{
    Registry *registry = service;
    ProducerMessage *first = NULL;
    TRY(rpc_stream_receive(stream, arena, (void **)&first));
    if (!first || first->part_case != PRODUCER_MESSAGE__PART_HEADER)
        return error_new(arena, SQLSTATE_PROTOCOL_VIOLATION, "a stream began without a header");

    const StreamHeader *header = first->header;
    EVENT(registry->runtime, "stream-arrived", NUMBER_FIELD("flow", header->flow_id),
          NUMBER_FIELD("stream", header->stream));
    PROBE_IF(!find_flow(registry, header->flow_id), "flow/stream-before-flow");
    if (!find_flow(registry, header->flow_id))
        send_signal(stream, CONSUMER_SIGNAL__KIND__NOT_SCHEDULED); /* FLOW-22 */
    Flow *flow = await_flow(registry, header->flow_id, stream);
    Inbox *inbox = flow ? find_waiting_inbox(flow, header->stream) : NULL;
    if (!inbox)
        EVENT(registry->runtime, "stream-refused", NUMBER_FIELD("flow", header->flow_id),
              NUMBER_FIELD("stream", header->stream));
    PROBE_IF(!inbox && flow, "flow/stream-after-cancel");
    if (!inbox && flow && flow->context.cancellation)
        return error_copy(arena, flow->context.cancellation);
    if (!inbox)
        return error_new(arena, SQLSTATE_CONNECTION_FAILURE,
                         "nothing waits for stream %u of flow %" PRIu64, header->stream,
                         header->flow_id);
    const Error *error = inbox_receive(inbox, stream);
    if (error)
        flow_cancel(flow, error); /* FLOW-16 */
    return error_copy(arena, error);
}

void registry_start(Registry *registry, Runtime *runtime)
{
    *registry = (Registry){.runtime = runtime};
    rpc_serve_stream(runtime, &flow_stream_method, serve_stream, registry);
}

Error *registry_add(Registry *registry, Flow *flow)
{
    if (find_flow(registry, flow->context.flow_id))
        return error_new(flow->context.arena, SQLSTATE_PROTOCOL_VIOLATION,
                         "flow %" PRIu64 " is already running", flow->context.flow_id);
    LIST_INSERT_HEAD(&registry->flows, flow, registered);
    condition_broadcast(registry->runtime, &registry->has_new_flow);
    return NULL;
}

void registry_remove(Flow *flow)
{
    LIST_REMOVE(flow, registered);
}

size_t registry_count(const Registry *registry)
{
    size_t count = registry->waiting_streams;
    const Flow *flow = NULL;
    LIST_FOREACH(flow, &registry->flows, registered)
        count++;
    return count;
}
