/* The methods by which flows are set up and joined. See spec/proto/flow.proto. */
#pragma once

#include "kv/range/node_traits.h"
#include "proto/flow.pb-c.h"
#include "runtime/rpc.h"

/* Of this build's plans, and the oldest that it can run. */
enum {
    FLOW_VERSION = 4,
    OLDEST_FLOW_VERSION = 4,
};

/* How long a stream waits for its flow, and a flow for its streams. */
#define STREAM_TIMEOUT (10 * SECONDS)

extern const RpcMethod setup_flow_method;
extern const RpcMethod flow_stream_method;
extern const RpcMethod misplanned_ranges_method;

void send_signal(RpcStream *stream, ConsumerSignal__Kind kind);

/* How events name an encoded batch. */
uint32_t batch_digest(Bytes encoded);

/* FLOW-19 */
bool traits_admit_version(NodeTraits traits, uint32_t version);

/* Emits the event and makes the error, 08004, with which a node declines a flow. */
Error *refuse_flow(Runtime *runtime, Arena *arena, uint64_t flow_id, const char *reason);

/* 08P01 */
Error *error_of_malformed_flow(Arena *arena, const char *what);

/* Why flows are cancelled once their gateway has the outcome. It reaches no client. */
Error *error_of_ended_plan(Arena *arena);
bool error_is_of_ended_plan(const Error *error);
