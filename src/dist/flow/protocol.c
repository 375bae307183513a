#include "dist/flow/protocol.h"

#include <string.h>

#include "runtime/event.h"

const RpcMethod setup_flow_method = {
    .name = "setup-flow",
    .request = &setup_flow_request__descriptor,
    .response = &setup_flow_response__descriptor,
};

const RpcMethod flow_stream_method = {
    .name = "flow-stream",
    .request = &producer_message__descriptor,
    .response = &consumer_signal__descriptor,
};

const RpcMethod misplanned_ranges_method = {
    .name = "misplanned-ranges",
    .request = &misplanned_ranges__descriptor,
};

void send_signal(RpcStream *stream, ConsumerSignal__Kind kind)
{
    ConsumerSignal signal = CONSUMER_SIGNAL__INIT;
    signal.kind = kind;
    rpc_stream_send(stream, &signal);
}

uint32_t batch_digest(Bytes encoded)
{
    return (uint32_t)bytes_hash(encoded, 0);
}

bool traits_admit_version(NodeTraits traits, uint32_t version)
{
    return traits.oldest_flow_version <= version && version <= traits.flow_version;
}

Error *refuse_flow(Runtime *runtime, Arena *arena, uint64_t flow_id, const char *reason)
{
    EVENT(runtime, "flow-refused", NUMBER_FIELD("flow", flow_id), TEXT_FIELD("reason", reason));
    return error_new(arena, SQLSTATE_CONNECTION_REJECTED, "node %u refused a flow: %s",
                     runtime_node(runtime), reason);
}

Error *error_of_malformed_flow(Arena *arena, const char *what)
{
    return error_new(arena, SQLSTATE_PROTOCOL_VIOLATION, "malformed flow: %s", what);
}

#define PLAN_HAS_ENDED "the gateway wants no more rows"

Error *error_of_ended_plan(Arena *arena)
{
    return error_new(arena, SQLSTATE_QUERY_CANCELED, PLAN_HAS_ENDED);
}

bool error_is_of_ended_plan(const Error *error)
{
    return error_is(error, SQLSTATE_QUERY_CANCELED) && strcmp(error->message, PLAN_HAS_ENDED) == 0;
}
