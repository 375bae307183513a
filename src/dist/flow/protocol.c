#include "dist/flow/protocol.h"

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

Error *error_of_ended_plan(Arena *arena)
{
    return error_new(arena, SQLSTATE_QUERY_CANCELED, "the gateway wants no more rows");
}
