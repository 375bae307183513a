#include "host/sim/simulated_socket.h"

#include "base/random.h"
#include "host/sim/cluster.h"
#include "runtime/choice.h"

#define LEAST_DELAY (2 * MICROSECONDS)
#define MOST_DELAY (200 * MICROSECONDS)

/* Without a limit, a whole result could arrive before its reader has had time to object. */
#define QUICK_TIME_PER_BYTE ((Nanoseconds)4)

enum {
    LEAST_WINDOW_BYTES = 16,
    MOST_WINDOW_BYTES = 256 * 1024,
    MOST_FRAGMENT_BYTES = 64 * 1024,

    /* Windows and fragments grow to this share of the traffic so far, so that much is quick. */
    GROWTH_DIVISOR = 64,
};

/* One direction. Its bytes are those taken, then those that have arrived, then those under way. */
typedef struct Pipe {
    SimulatedSocket *socket;
    Buffer bytes;
    size_t taken_size;
    size_t arrived_size;
    uint64_t traffic;
    bool is_shut; /* by its sender */
    bool has_ended;
    Alarm delivery;
} Pipe;

struct SimulatedSocket {
    Socket node_side; /* first, so that a Socket is its SimulatedSocket */
    SocketOperations operations;
    Arena *arena;
    Machine *machine;
    uint32_t run_number;
    RandomStream random;
    uint64_t reset_pace;
    size_t window_size;
    size_t fragment_size;
    Pipe inward;
    Pipe outward;
    bool is_quick;
    bool is_reading;
    bool is_starved;
    bool is_closed; /* by the client */
};

static SimulatedSocket *socket_of(Socket *node_side)
{
    return (SimulatedSocket *)node_side;
}

static Agenda *agenda_of(const SimulatedSocket *socket)
{
    return &socket->machine->simulator->agenda;
}

static bool is_held_by_node(const SimulatedSocket *socket)
{
    return !socket->outward.is_shut && !socket->machine->is_down &&
           socket->machine->host.run_number == socket->run_number;
}

static void wake_node(SimulatedSocket *socket)
{
    if (is_held_by_node(socket))
        socket_wake(&socket->node_side);
}

static size_t size_under_way(const Pipe *pipe)
{
    return pipe->bytes.size - pipe->arrived_size;
}

static size_t quick_size(const Pipe *pipe)
{
    return MIN(size_under_way(pipe), MOST_FRAGMENT_BYTES);
}

static size_t grown(const Pipe *pipe, size_t size)
{
    return MAX(size, pipe->traffic / GROWTH_DIVISOR);
}

static bool has_something_to_deliver(const Pipe *pipe)
{
    return !pipe->has_ended && (size_under_way(pipe) > 0 || pipe->is_shut);
}

static void schedule(Pipe *pipe)
{
    SimulatedSocket *socket = pipe->socket;
    bool is_welcome = pipe == &socket->inward || socket->is_reading;
    if (!is_welcome || !has_something_to_deliver(pipe) || pipe->delivery.position != 0)
        return;
    uint64_t delay = socket->is_quick
                         ? LEAST_DELAY + quick_size(pipe) * QUICK_TIME_PER_BYTE
                         : choice_spread(random_next(&socket->random), LEAST_DELAY, MOST_DELAY);
    agenda_set(agenda_of(socket), &pipe->delivery, agenda_of(socket)->now + (Nanoseconds)delay);
}

static Bytes take(Pipe *pipe, size_t most)
{
    size_t size = MIN(most, pipe->arrived_size - pipe->taken_size);
    if (size == 0)
        return (Bytes){0};
    Bytes taken = {pipe->bytes.data + pipe->taken_size, size};
    pipe->taken_size += size;
    if (pipe->taken_size == pipe->bytes.size)
        pipe->bytes.size = pipe->taken_size = pipe->arrived_size = 0;
    return taken;
}

/* A node that has just gone down may still have its code on the stack, and use the socket. */
static void free_if_unused(SimulatedSocket *socket)
{
    bool has_outlived_node = !is_held_by_node(socket) && !socket->machine->downfall.is_pending;
    if (!socket->is_closed || !(socket->outward.is_shut || has_outlived_node))
        return;
    agenda_cancel(agenda_of(socket), &socket->inward.delivery);
    agenda_cancel(agenda_of(socket), &socket->outward.delivery);
    arena_destroy(socket->arena);
}

void simulated_socket_reset(SimulatedSocket *socket)
{
    agenda_cancel(agenda_of(socket), &socket->inward.delivery);
    agenda_cancel(agenda_of(socket), &socket->outward.delivery);
    socket->inward.has_ended = socket->outward.has_ended = true;
    socket->node_side.is_broken = true;
    wake_node(socket);
}

/* WIRE-27 */
static void deliver(void *context)
{
    Pipe *pipe = context;
    SimulatedSocket *socket = pipe->socket;
    bool is_unwanted = pipe == &socket->outward && socket->is_closed;
    if (is_unwanted || (socket->reset_pace && !random_below(&socket->random, socket->reset_pace))) {
        simulated_socket_reset(socket);
        return;
    }
    size_t size = 1 + random_below(&socket->random, grown(pipe, socket->fragment_size));
    size = socket->is_quick ? quick_size(pipe) : MIN(size, size_under_way(pipe));
    pipe->arrived_size += size;
    pipe->traffic += size;
    pipe->has_ended = pipe->is_shut && size == 0;
    socket->node_side.has_input_ended = socket->inward.has_ended;
    socket->is_starved &= pipe == &socket->outward;
    schedule(pipe);
    wake_node(socket);
}

static size_t node_receive(Socket *node_side, void *data, size_t size)
{
    SimulatedSocket *socket = socket_of(node_side);
    Bytes taken = take(&socket->inward, size);
    socket->is_starved = taken.size == 0;
    if (taken.size > 0)
        memcpy(data, taken.data, taken.size);
    return taken.size;
}

static size_t node_send(Socket *node_side, Bytes data)
{
    SimulatedSocket *socket = socket_of(node_side);
    Pipe *pipe = &socket->outward;
    if (socket->machine->is_down)
        return 0;
    data.size = MIN(data.size, grown(pipe, socket->window_size) - size_under_way(pipe));
    buffer_append(&pipe->bytes, data);
    schedule(pipe);
    return data.size;
}

static void node_start_tls(Socket *node_side)
{
    node_side->channel_binding = bytes_of_text("the hash of a simulated certificate");
}

static void node_close(Socket *node_side)
{
    SimulatedSocket *socket = socket_of(node_side);
    socket->outward.is_shut = true;
    schedule(&socket->outward);
    free_if_unused(socket);
}

static void start_pipe(SimulatedSocket *socket, Pipe *pipe)
{
    *pipe =
        (Pipe){socket, {.arena = socket->arena}, .delivery = {.ring = deliver, .context = pipe}};
}

SimulatedSocket *simulated_socket_open(Simulator *simulator, SocketOptions options)
{
    Machine *machine = machine_numbered(simulator, options.node);
    Arena *arena = arena_create_lasting(simulator->heap);
    SimulatedSocket *socket = NEW(arena, SimulatedSocket);
    *socket = (SimulatedSocket){
        .node_side = {&socket->operations, "simulated", .requires_tls = options.requires_tls,
                      .is_trusted = options.is_trusted},
        .operations = {.receive = node_receive,
                       .send = node_send,
                       .start_tls = options.offers_tls ? node_start_tls : NULL,
                       .close = node_close},
        .arena = arena,
        .machine = machine,
        .run_number = machine->host.run_number,
        .random = {.seed = simulator_choose(simulator, "socket", options.label, UINT64_MAX)},
        .reset_pace = options.reset_pace,
        .is_quick = options.is_quick,
        .is_reading = true,
    };
    socket->window_size = options.is_quick ? MOST_WINDOW_BYTES
                                           : choice_spread(random_next(&socket->random),
                                                           LEAST_WINDOW_BYTES, MOST_WINDOW_BYTES);
    socket->fragment_size = choice_spread(random_next(&socket->random), 1, MOST_FRAGMENT_BYTES);
    start_pipe(socket, &socket->inward);
    start_pipe(socket, &socket->outward);
    if (machine->is_down || !runtime_accept(machine->runtime, options.label, &socket->node_side))
        socket->outward.is_shut = socket->outward.has_ended = true;
    return socket;
}

void simulated_socket_close(SimulatedSocket *socket)
{
    simulated_socket_shut(socket);
    simulated_socket_set_reading(socket, true);
    socket->is_closed = true;
    free_if_unused(socket);
}

void simulated_socket_send(SimulatedSocket *socket, Bytes bytes)
{
    if (socket->inward.is_shut || !is_held_by_node(socket))
        return;
    buffer_append(&socket->inward.bytes, bytes);
    schedule(&socket->inward);
}

void simulated_socket_receive(SimulatedSocket *socket, Buffer *out)
{
    buffer_append(out, take(&socket->outward, SIZE_MAX));
}

void simulated_socket_shut(SimulatedSocket *socket)
{
    socket->inward.is_shut = true;
    schedule(&socket->inward);
}

void simulated_socket_set_reading(SimulatedSocket *socket, bool is_reading)
{
    socket->is_reading = is_reading;
    if (!is_reading)
        agenda_cancel(agenda_of(socket), &socket->outward.delivery);
    schedule(&socket->outward);
}

void simulated_socket_read_byte(SimulatedSocket *socket)
{
    Pipe *pipe = &socket->outward;
    if (socket->is_reading || pipe->has_ended || size_under_way(pipe) == 0)
        return;
    pipe->arrived_size++;
    pipe->traffic++;
    wake_node(socket);
}

bool simulated_socket_has_ended(const SimulatedSocket *socket)
{
    const Pipe *pipe = &socket->outward;
    return pipe->has_ended || (!is_held_by_node(socket) && size_under_way(pipe) == 0);
}

bool simulated_socket_is_still(const SimulatedSocket *socket)
{
    return is_held_by_node(socket) && socket->is_starved && !socket->inward.is_shut &&
           size_under_way(&socket->inward) == 0 && size_under_way(&socket->outward) == 0;
}

bool simulated_socket_has_unread_input(const SimulatedSocket *socket)
{
    return socket->inward.taken_size < socket->inward.bytes.size;
}

const Socket *simulated_socket_node_side(const SimulatedSocket *socket)
{
    return &socket->node_side;
}
