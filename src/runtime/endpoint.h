/* A node's end of all its connections, which endpoint.c and rpc.c share. */
#pragma once

#include "base/map.h"
#include "proto/rpc.pb-c.h"
#include "runtime/rpc.h"
#include "runtime/state.h"

enum {
    STREAM_BUCKETS = 256
};

typedef struct FrameTraits {
    const char *name;
    bool opens;
    bool has_message;
    bool ends;
} FrameTraits;

/* Has one of the three functions. */
typedef struct Server {
    const RpcMethod *method;
    RpcHandler *call_handler;
    RpcStreamHandler *stream_handler;
    RpcListener *listener;
    void *service;
} Server;

typedef LIST_HEAD(, RpcStream) StreamBucket;

struct RpcEndpoint {
    Arena *arena;
    Arena *outgoing; /* for one frame */
    Arena *incoming; /* for one frame, whose listener may send others */
    Map servers;     /* by the name of the method */

    RpcLossWatcher *watcher; /* may be NULL */
    void *watcher_context;
    IndexList down_peers;
    uint64_t loss_count;

    uint64_t streams_opened;
    StreamBucket buckets[STREAM_BUCKETS];
};

/* endpoint.c */

const FrameTraits *frame_traits(const RpcFrame *frame);
void endpoint_add_server(Runtime *runtime, Server server);
bool endpoint_is_peer_down(const Runtime *runtime, NodeId peer);

/* Completes the frame, whose kind says whether it takes `message`, and sends it. */
void endpoint_send(Runtime *runtime, NodeId to, const char *method, RpcFrame *frame,
                   const void *message);

void endpoint_note_arrival(Runtime *runtime, NodeId from, const char *method,
                           const RpcFrame *frame);

/* rpc.c */

/* For any frame but a post. */
void streams_take_frame(Runtime *runtime, NodeId from, const RpcFrame *frame);

void streams_fail(Runtime *runtime, NodeId peer);
