/*
 * Calls, two-way streams and posts between nodes. Everything crosses as protobuf bytes. What one
 * node sends another for one method arrives in order, and nothing overtakes a post. A node may call
 * itself.
 */
#pragma once

#include "runtime/fiber.h"
#include "runtime/message.h"

/* For a stream, the caller sends requests and the handler responses, any number of each. */
typedef struct RpcMethod {
    const char *name; /* such as "setup-flow" */
    const ProtobufCMessageDescriptor *request;
    const ProtobufCMessageDescriptor *response;
} RpcMethod;

/* Runs in a fiber of its own and fills in `response`. The arena ends when the reply is sent. */
typedef Error *RpcHandler(void *service, Arena *arena, const void *request, void *response);

/* The method and the service outlive the node. */
void rpc_serve(Runtime *runtime, const RpcMethod *method, RpcHandler *handler, void *service);

/* Waits for the response, or for the handler's error. 08006 if the connection fails. */
Error *rpc_call(Runtime *runtime, Arena *arena, NodeId to, const RpcMethod *method,
                const void *request, void **response);

/* As rpc_call, but an interruption of the fiber fails it at once. The handler runs on. */
Error *rpc_call_interruptibly(Runtime *runtime, Arena *arena, NodeId to, const RpcMethod *method,
                              const void *request, void **response);

typedef struct RpcStream RpcStream;

/* Runs in a fiber of its own. Returning ends the stream, and gives the caller any error. */
typedef Error *RpcStreamHandler(void *service, Arena *arena, RpcStream *stream);

void rpc_serve_stream(Runtime *runtime, const RpcMethod *method, RpcStreamHandler *handler,
                      void *service);

/* Sends the `first` request. Does not yield. The caller must close the stream. */
RpcStream *rpc_stream_open(Runtime *runtime, NodeId to, const RpcMethod *method, const void *first);

/* Does not yield. What is sent on a stream that has ended is dropped. */
void rpc_stream_send(RpcStream *stream, const void *message);

/* For a handler: sends its last message and ends the stream, in one frame. It must then return
 * NULL. */
void rpc_stream_send_last(RpcStream *stream, const void *message);

/* Waits for the next message, which is NULL once the other side has ended without an error. */
Error *rpc_stream_receive(RpcStream *stream, Arena *arena, void **message);

/* Whether rpc_stream_receive would return without waiting. */
bool rpc_stream_is_ready(const RpcStream *stream);

/* Waits until it would, or fails because the fiber is interrupted. */
Error *rpc_stream_await(RpcStream *stream, Arena *arena);

/*
 * Fails the stream at both ends, from either. This end drops what it has not yet received, and a
 * fiber that waits there gets the error. The caller must still close it. Does not yield.
 */
void rpc_stream_abort(RpcStream *stream, const Error *error);

/* Whether it has ended with an error, even if messages from before are yet to be received. */
bool rpc_stream_has_failed(const RpcStream *stream);

/* Has each message and the end broadcast `condition`, or nothing for NULL. */
void rpc_stream_watch(RpcStream *stream, Condition *condition);

/* Ends the caller's side and frees it. The handler still receives what was sent. */
void rpc_stream_close(RpcStream *stream);

/* Takes a one-way message. It borrows the message and the arena, and must not yield. */
typedef void RpcListener(void *service, Arena *arena, NodeId from, const void *message);

/* The method has no response. */
void rpc_listen(Runtime *runtime, const RpcMethod *method, RpcListener *listener, void *service);

/*
 * Does not yield. If the message is lost, or nobody listens for it, the connection is lost too, and
 * both nodes come to know.
 */
void rpc_post(Runtime *runtime, NodeId to, const RpcMethod *method, const void *message);

/* The node's one watcher hears of each lost connection. It must not yield. */
typedef void RpcLossWatcher(void *context, NodeId peer);
void rpc_watch_losses(Runtime *runtime, RpcLossWatcher *watcher, void *context);

/*
 * Marking a peer down resets the connection, which fails every call and stream with it and calls
 * the watcher before returning. Until it is marked up again, new calls and streams to it fail at
 * once. Posts still pass both ways, and its calls are still served. Does not yield.
 */
void rpc_set_peer_down(Runtime *runtime, NodeId peer, bool is_down);
