/* Frames to and from the host, one-way posts, and the state of each connection. */
#include "runtime/endpoint.h"

/* A listener may read the store, and so needs as much as a fiber would. */
#define CALLBACK_STACK_BYTES ((size_t)1 << 20)

/* A tag, and a number or a length. */
#define MOST_FIELD_BYTES 15

static const FrameTraits traits_by_kind[] = {
    [RPC_FRAME__KIND__MESSAGE] = {"message", .has_message = true},
    [RPC_FRAME__KIND__OPEN] = {"open", .opens = true, .has_message = true},
    [RPC_FRAME__KIND__CALL] = {"call", .opens = true, .has_message = true},
    [RPC_FRAME__KIND__END] = {"end", .ends = true},
    [RPC_FRAME__KIND__REPLY] = {"reply", .has_message = true, .ends = true},
    [RPC_FRAME__KIND__POST] = {"post", .has_message = true},
};

const FrameTraits *frame_traits(const RpcFrame *frame)
{
    return &traits_by_kind[frame->kind];
}

RpcEndpoint *rpc_endpoint_create(Runtime *runtime)
{
    Arena *arena = arena_create_lasting(runtime->heap);
    RpcEndpoint *endpoint = NEW(arena, RpcEndpoint);
    endpoint->arena = arena;
    endpoint->servers.arena = arena;
    endpoint->outgoing = arena_create_lasting(runtime->heap);
    endpoint->incoming = arena_create_lasting(runtime->heap);
    return endpoint;
}

void endpoint_add_server(Runtime *runtime, Server server)
{
    MapEntry *entry = map_entry(&runtime->rpc->servers, bytes_of_text(server.method->name));
    ASSERT(!entry->value);
    entry->value = arena_copy(runtime->rpc->arena, &server, sizeof server);
}

/* To measure a frame would cost as much as to pack it, and most have a simple bound. */
static Bytes pack_frame(Arena *arena, const RpcFrame *frame)
{
    if (frame->error)
        return message_pack(arena, &frame->base);
    size_t room = rpc_frame__descriptor.n_fields * MOST_FIELD_BYTES + strlen(frame->method) +
                  frame->message.len;
    uint8_t *data = arena_allocate_uninitialized(arena, room);
    Bytes packed = {data, rpc_frame__pack(frame, data)};
    ASSERT(packed.size <= room);
    return packed;
}

void endpoint_send(Runtime *runtime, NodeId to, const char *method, RpcFrame *frame,
                   const void *message)
{
    Arena *scratch = runtime->rpc->outgoing;
    const FrameTraits *traits = frame_traits(frame);
    FrameEnvelope envelope = {
        .to = to,
        .method = method,
        .is_post = frame->kind == RPC_FRAME__KIND__POST,
        .is_reply = traits->ends && !frame->is_from_caller,
        .key = runtime_next_key(runtime, method),
    };
    frame->label = envelope.key;
    if (traits->opens || envelope.is_post)
        frame->method = (char *)method;
    if (traits->has_message)
        frame->message = bytes_to_field(message_pack(scratch, message));

    FrameExhibit exhibit = {traits->has_message ? (const void *)message : frame->error,
                            frame->stream, frame->is_from_caller};
    lineage_exhibit(runtime, &exhibit);
    EVENT(runtime, "message-sent", TEXT_FIELD("method", method), TEXT_FIELD("frame", traits->name),
          NUMBER_FIELD("to", to), NUMBER_FIELD("bytes", frame->message.len));
    frame->cause = runtime->lineage->cause;
    runtime->operations->send(runtime->host, &envelope, pack_frame(scratch, frame));
    arena_reset(scratch);
}

void endpoint_note_arrival(Runtime *runtime, NodeId from, const char *method, const RpcFrame *frame)
{
    EVENT(runtime, "message-received", TEXT_FIELD("method", method),
          TEXT_FIELD("frame", frame_traits(frame)->name), NUMBER_FIELD("from", from));
}

/* Lost connections. */

typedef struct Loss {
    const RpcEndpoint *endpoint;
    NodeId peer;
} Loss;

void rpc_watch_losses(Runtime *runtime, RpcLossWatcher *watcher, void *context)
{
    ASSERT(!runtime->rpc->watcher);
    runtime->rpc->watcher = watcher;
    runtime->rpc->watcher_context = context;
}

static void tell_watcher(void *argument)
{
    const Loss *loss = argument;
    loss->endpoint->watcher(loss->endpoint->watcher_context, loss->peer);
}

static void lose_connection(Runtime *runtime, NodeId peer)
{
    EVENT(runtime, "connection-lost", NUMBER_FIELD("peer", peer));
    streams_fail(runtime, peer);
    if (runtime->rpc->watcher)
        fiber_call_with_stack(runtime, CALLBACK_STACK_BYTES, tell_watcher,
                              &(Loss){runtime->rpc, peer});
}

void runtime_lose_connection(Runtime *runtime, NodeId peer)
{
    Lineage loss = {.chooser.label = ++runtime->rpc->loss_count};
    runtime_enter(runtime, &loss);
    lose_connection(runtime, peer);
    runtime_leave(runtime);
}

static void reset_connection(Runtime *runtime, NodeId peer)
{
    runtime->operations->reset_connection(runtime->host, peer, runtime_next_key(runtime, "reset"));
    lose_connection(runtime, peer);
}

static uint32_t *find_down_peer(const Runtime *runtime, NodeId peer)
{
    EACH(down, runtime->rpc->down_peers)
        if (*down == peer)
            return down;
    return NULL;
}

bool endpoint_is_peer_down(const Runtime *runtime, NodeId peer)
{
    return find_down_peer(runtime, peer) != NULL;
}

void rpc_set_peer_down(Runtime *runtime, NodeId peer, bool is_down)
{
    IndexList *down_peers = &runtime->rpc->down_peers;
    uint32_t *found = find_down_peer(runtime, peer);
    if (is_down && !found) {
        APPEND(runtime->rpc->arena, down_peers, peer);
        reset_connection(runtime, peer);
    } else if (!is_down && found) {
        *found = LAST(*down_peers);
        down_peers->count--;
    }
}

/* Posts. */

typedef struct Post {
    const Server *server;
    Arena *arena;
    NodeId from;
    const void *message;
} Post;

void rpc_listen(Runtime *runtime, const RpcMethod *method, RpcListener *listener, void *service)
{
    endpoint_add_server(runtime, (Server){method, .listener = listener, .service = service});
}

void rpc_post(Runtime *runtime, NodeId to, const RpcMethod *method, const void *message)
{
    RpcFrame frame = RPC_FRAME__INIT;
    frame.kind = RPC_FRAME__KIND__POST;
    endpoint_send(runtime, to, method->name, &frame, message);
}

static void tell_listener(void *argument)
{
    const Post *post = argument;
    post->server->listener(post->server->service, post->arena, post->from, post->message);
}

/* RUN-15: a post has no reply that could tell its sender that it was not taken. */
static void take_post(Runtime *runtime, NodeId from, const RpcFrame *frame)
{
    RpcEndpoint *endpoint = runtime->rpc;
    Post post = {map_get(&endpoint->servers, bytes_of_text(frame->method)), endpoint->incoming,
                 .from = from};
    if (post.server && post.server->listener)
        post.message = message_unpack(post.arena, post.server->method->request,
                                      bytes_of_field(frame->message));
    if (!post.message) {
        reset_connection(runtime, from);
        return;
    }
    endpoint_note_arrival(runtime, from, frame->method, frame);
    fiber_call_with_stack(runtime, CALLBACK_STACK_BYTES, tell_listener, &post);
}

static void take_frame(Runtime *runtime, NodeId from, const RpcFrame *frame)
{
    Lineage delivery = {.chooser.label = frame->label, .cause = frame->cause};
    runtime_enter(runtime, &delivery);
    if (frame->kind == RPC_FRAME__KIND__POST)
        take_post(runtime, from, frame);
    else
        streams_take_frame(runtime, from, frame);
    runtime_leave(runtime);
}

bool runtime_receive(Runtime *runtime, NodeId from, Bytes frame)
{
    Arena *scratch = runtime->rpc->incoming;
    const RpcFrame *unpacked = message_unpack(scratch, &rpc_frame__descriptor, frame);
    bool is_well_formed = unpacked && (size_t)unpacked->kind < COUNT_OF(traits_by_kind);
    if (is_well_formed)
        take_frame(runtime, from, unpacked);
    arena_reset(scratch);
    return is_well_formed;
}
