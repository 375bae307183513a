/* Calls and streams, as frames of spec/proto/rpc.proto. Each end of a stream is an RpcStream. */
#include "runtime/rpc.h"

#include <string.h>

#include "runtime/endpoint.h"
#include "runtime/fault.h"

/* A message that nobody has received yet. */
typedef struct Arrival {
    STAILQ_ENTRY(Arrival) queue;
    uint64_t cause;
    size_t size;
    uint8_t data[];
} Arrival;

struct RpcStream {
    Runtime *runtime;
    Arena *arena; /* for the handler and for `error` */
    NodeId peer;
    uint64_t number;
    const char *method_name;
    const ProtobufCMessageDescriptor *incoming;
    bool is_caller;
    const Server *server; /* at the handler's end, if the method is served */

    STAILQ_HEAD(, Arrival) arrivals;
    Condition changed;
    Condition *watcher;

    /* Until the peer ends or is lost, the stream is in a bucket and frames pass both ways. */
    bool is_connected;
    LIST_ENTRY(RpcStream) bucket;
    Error *error;
    uint64_t end_cause;
};

static StreamBucket *bucket_of(const Runtime *runtime, uint64_t number)
{
    return &runtime->rpc->buckets[number % STREAM_BUCKETS];
}

static RpcStream *create_stream(Runtime *runtime, NodeId peer, uint64_t number)
{
    RpcStream *stream = heap_allocate(runtime->heap, sizeof *stream);
    *stream = (RpcStream){
        .runtime = runtime,
        .arena = arena_create(runtime->heap),
        .peer = peer,
        .number = number,
        .is_connected = true,
    };
    STAILQ_INIT(&stream->arrivals);
    LIST_INSERT_HEAD(bucket_of(runtime, number), stream, bucket);
    return stream;
}

static RpcStream *find_stream(const Runtime *runtime, NodeId from, const RpcFrame *frame)
{
    bool is_for_caller = !frame->is_from_caller;
    RpcStream *stream = LIST_FIRST(bucket_of(runtime, frame->stream));
    for (; stream; stream = LIST_NEXT(stream, bucket))
        if (stream->number == frame->stream && stream->peer == from &&
            stream->is_caller == is_for_caller)
            return stream;
    return NULL;
}

static void announce_change(RpcStream *stream)
{
    condition_broadcast(stream->runtime, &stream->changed);
    if (stream->watcher)
        condition_broadcast(stream->runtime, stream->watcher);
}

static void disconnect(RpcStream *stream, Error *error)
{
    LIST_REMOVE(stream, bucket);
    stream->is_connected = false;
    stream->error = error;
    stream->end_cause = stream->runtime->lineage->cause;
    announce_change(stream);
}

static void drop_first_arrival(RpcStream *stream)
{
    Arrival *arrival = STAILQ_FIRST(&stream->arrivals);
    STAILQ_REMOVE_HEAD(&stream->arrivals, queue);
    heap_free(stream->runtime->heap, arrival);
}

static void destroy_stream(RpcStream *stream)
{
    ASSERT(!stream->changed.first);
    if (stream->is_connected)
        disconnect(stream, NULL);
    while (!STAILQ_EMPTY(&stream->arrivals))
        drop_first_arrival(stream);
    arena_destroy(stream->arena);
    heap_free(stream->runtime->heap, stream);
}

static void send_frame(RpcStream *stream, RpcFrame__Kind kind, const void *message,
                       const Error *error)
{
    if (!stream->is_connected)
        return;
    RpcFrame frame = RPC_FRAME__INIT;
    frame.kind = kind;
    frame.stream = stream->number;
    frame.is_from_caller = stream->is_caller;
    frame.error = error_to_message(stream->arena, error);
    endpoint_send(stream->runtime, stream->peer, stream->method_name, &frame, message);
}

/* Either end. */

void rpc_stream_send(RpcStream *stream, const void *message)
{
    send_frame(stream, RPC_FRAME__KIND__MESSAGE, message, NULL);
}

bool rpc_stream_is_ready(const RpcStream *stream)
{
    return !STAILQ_EMPTY(&stream->arrivals) || !stream->is_connected;
}

Error *rpc_stream_await(RpcStream *stream, Arena *arena)
{
    while (!rpc_stream_is_ready(stream)) {
        if (!condition_wait_interruptibly(stream->runtime, &stream->changed, stream->method_name,
                                          NO_DEADLINE))
            return fiber_check_interruption(stream->runtime, arena);
    }
    return NULL;
}

/* FLOW-14 */
void rpc_stream_abort(RpcStream *stream, const Error *error)
{
    send_frame(stream, RPC_FRAME__KIND__END, NULL, error);
    if (stream->is_connected)
        disconnect(stream, NULL);
    stream->error = error_copy(stream->arena, error);
    while (!STAILQ_EMPTY(&stream->arrivals))
        drop_first_arrival(stream);
}

bool rpc_stream_has_failed(const RpcStream *stream)
{
    return stream->error != NULL;
}

void rpc_stream_watch(RpcStream *stream, Condition *condition)
{
    stream->watcher = condition;
}

static Error *protocol_violation(const RpcStream *stream, Arena *arena, const char *what)
{
    return error_new(arena, SQLSTATE_PROTOCOL_VIOLATION, "n%u sent %s for %s", stream->peer, what,
                     stream->method_name);
}

Error *rpc_stream_receive(RpcStream *stream, Arena *arena, void **message)
{
    Runtime *runtime = stream->runtime;
    while (!rpc_stream_is_ready(stream))
        condition_wait(runtime, &stream->changed, stream->method_name);

    const Arrival *arrival = STAILQ_FIRST(&stream->arrivals);
    if (!arrival) {
        runtime->lineage->cause = stream->end_cause;
        *message = NULL;
        return error_copy(arena, stream->error);
    }
    runtime->lineage->cause = arrival->cause;
    *message = message_unpack(arena, stream->incoming, (Bytes){arrival->data, arrival->size});
    drop_first_arrival(stream);
    return *message ? NULL : protocol_violation(stream, arena, "a malformed message");
}

static Error *receive_required(RpcStream *stream, Arena *arena, void **message)
{
    TRY(rpc_stream_receive(stream, arena, message));
    return *message ? NULL : protocol_violation(stream, arena, "no message");
}

/* The caller's end. */

static RpcStream *create_caller(Runtime *runtime, NodeId to, const RpcMethod *method)
{
    RpcStream *stream = create_stream(runtime, to, ++runtime->rpc->streams_opened);
    stream->is_caller = true;
    stream->method_name = method->name;
    stream->incoming = method->response;
    if (endpoint_is_peer_down(runtime, to))
        disconnect(stream,
                   error_new(stream->arena, SQLSTATE_CONNECTION_FAILURE, "n%u is down", to));
    return stream;
}

RpcStream *rpc_stream_open(Runtime *runtime, NodeId to, const RpcMethod *method, const void *first)
{
    RpcStream *stream = create_caller(runtime, to, method);
    send_frame(stream, RPC_FRAME__KIND__OPEN, first, NULL);
    return stream;
}

void rpc_stream_close(RpcStream *stream)
{
    ASSERT(stream->is_caller);
    send_frame(stream, RPC_FRAME__KIND__END, NULL, NULL);
    destroy_stream(stream);
}

static RpcStream *send_call(Runtime *runtime, NodeId to, const RpcMethod *method,
                            const void *request)
{
    RpcStream *stream = create_caller(runtime, to, method);
    send_frame(stream, RPC_FRAME__KIND__CALL, request, NULL);
    if (!stream->is_connected)
        fiber_yield(runtime); /* or a caller that tries again would keep the node to itself */
    return stream;
}

Error *rpc_call(Runtime *runtime, Arena *arena, NodeId to, const RpcMethod *method,
                const void *request, void **response)
{
    RpcStream *stream = send_call(runtime, to, method, request);
    Error *error = receive_required(stream, arena, response);
    rpc_stream_close(stream);
    return error;
}

Error *rpc_call_interruptibly(Runtime *runtime, Arena *arena, NodeId to, const RpcMethod *method,
                              const void *request, void **response)
{
    RpcStream *stream = send_call(runtime, to, method, request);
    Error *error = rpc_stream_await(stream, arena);
    if (!error)
        error = receive_required(stream, arena, response);
    rpc_stream_close(stream);
    return error;
}

/* The handler's end. */

void rpc_serve(Runtime *runtime, const RpcMethod *method, RpcHandler *handler, void *service)
{
    endpoint_add_server(runtime, (Server){method, .call_handler = handler, .service = service});
}

void rpc_serve_stream(Runtime *runtime, const RpcMethod *method, RpcStreamHandler *handler,
                      void *service)
{
    endpoint_add_server(runtime, (Server){method, .stream_handler = handler, .service = service});
}

void rpc_stream_send_last(RpcStream *stream, const void *message)
{
    ASSERT(!stream->is_caller);
    send_frame(stream, RPC_FRAME__KIND__REPLY, message, NULL);
    if (stream->is_connected)
        disconnect(stream, NULL);
}

/* Sets `reply` for a call, but not for a stream. */
static Error *run_handler(RpcStream *stream, void **reply)
{
    const Server *server = stream->server;
    Arena *arena = stream->arena;
    if (!server || server->listener)
        return error_new(arena, SQLSTATE_CONNECTION_FAILURE, "n%u does not serve %s",
                         runtime_node(stream->runtime), stream->method_name);
    if (server->stream_handler)
        return server->stream_handler(server->service, arena, stream);

    void *request = NULL;
    TRY(receive_required(stream, arena, &request));
    fault_delay(stream->runtime, "rpc/slow-handler");
    *reply = message_new(arena, server->method->response);
    return server->call_handler(server->service, arena, request, *reply);
}

static void handle(void *argument)
{
    RpcStream *stream = argument;
    void *reply = NULL;
    Error *error = run_handler(stream, &reply);
    send_frame(stream, reply && !error ? RPC_FRAME__KIND__REPLY : RPC_FRAME__KIND__END, reply,
               error);
    destroy_stream(stream);
}

static RpcStream *accept_stream(Runtime *runtime, NodeId from, const RpcFrame *frame)
{
    RpcStream *stream = create_stream(runtime, from, frame->stream);
    stream->server = map_get(&runtime->rpc->servers, bytes_of_text(frame->method));
    if (stream->server) {
        stream->method_name = stream->server->method->name;
        stream->incoming = stream->server->method->request;
    } else {
        stream->method_name = arena_copy_text(stream->arena, frame->method);
    }
    return stream;
}

/* What the host brings. */

static void queue_arrival(RpcStream *stream, Bytes message)
{
    Runtime *runtime = stream->runtime;
    Arrival *arrival = heap_allocate(runtime->heap, sizeof *arrival + message.size);
    arrival->cause = runtime->lineage->cause;
    arrival->size = message.size;
    if (message.size > 0)
        memcpy(arrival->data, message.data, message.size);
    STAILQ_INSERT_TAIL(&stream->arrivals, arrival, queue);
    announce_change(stream);
}

void streams_take_frame(Runtime *runtime, NodeId from, const RpcFrame *frame)
{
    const FrameTraits *traits = frame_traits(frame);
    RpcStream *stream =
        traits->opens ? accept_stream(runtime, from, frame) : find_stream(runtime, from, frame);
    if (!stream)
        return; /* this end has finished */

    endpoint_note_arrival(runtime, from, stream->method_name, frame);
    if (traits->opens) /* a fiber's name outlives it, and an unknown method's would not */
        fiber_spawn(runtime, stream->server ? stream->method_name : "refusal", handle, stream);
    if (traits->has_message)
        queue_arrival(stream, bytes_of_field(frame->message));
    if (traits->ends)
        disconnect(stream, error_from_message(stream->arena, frame->error));
}

void streams_fail(Runtime *runtime, NodeId peer)
{
    for (size_t i = 0; i < STREAM_BUCKETS; i++) {
        RpcStream *next = NULL;
        for (RpcStream *stream = LIST_FIRST(&runtime->rpc->buckets[i]); stream; stream = next) {
            next = LIST_NEXT(stream, bucket);
            if (stream->peer == peer)
                disconnect(stream, error_new(stream->arena, SQLSTATE_CONNECTION_FAILURE,
                                             "lost the connection to n%u", peer));
        }
    }
}
