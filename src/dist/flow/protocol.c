#include "dist/flow/protocol.h"

const RpcMethod SETUP_FLOW = {
    .name = "setup-flow",
    .request = &setup_flow_request__descriptor,
    .response = &setup_flow_response__descriptor,
};

const RpcMethod FLOW_STREAM = {
    .name = "flow-stream",
    .request = &producer_message__descriptor,
    .response = &consumer_signal__descriptor,
};
