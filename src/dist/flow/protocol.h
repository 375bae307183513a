/* The two methods by which flows are set up and joined. See spec/proto/flow.proto. */
#pragma once

#include "proto/flow.pb-c.h"
#include "runtime/rpc.h"

enum {
    FLOW_VERSION = 2
};

/* How long a stream waits for its flow, and a flow for its streams. */
#define STREAM_TIMEOUT (10 * SECONDS)

extern const RpcMethod setup_flow_method;
extern const RpcMethod flow_stream_method;

/* Why flows are cancelled once their gateway has the outcome. It reaches no client. */
Error *error_of_ended_plan(Arena *arena);
