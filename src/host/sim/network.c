/*
 * The connections between two nodes are numbered. Losing one moves the number on, and each end goes
 * on believing in the old one until it gets notice. So the ends can learn at different times, as
 * with TCP, and yet no frame crosses from one connection into the next.
 */
#include "host/sim/network.h"

#include <string.h>

#include "base/random.h"
#include "host/sim/injection.h"
#include "host/sim/scheduling.h"
#include "runtime/choice.h"

#define LEAST_LATENCY (20 * MICROSECONDS)
#define MOST_LATENCY (300 * MICROSECONDS)
#define LOOPBACK_DELAY (2 * MICROSECONDS)
#define NANOSECONDS_PER_BYTE 1

/* An end that sends nothing learns of a loss after a seeded delay, or else by its keep-alive. */
#define SHORTEST_NOTICE (100 * MICROSECONDS)
#define LONGEST_NOTICE (500 * MILLISECONDS)
#define KEEP_ALIVE (15 * SECONDS)

/* How long an end waits for a sign of life across a cut. */
#define LEAST_PATIENCE SECONDS
#define MOST_PATIENCE (30 * SECONDS)

typedef struct Packet {
    TAILQ_ENTRY(Packet) queue;
    uint64_t connection;
    Nanoseconds due;
    const Injection *hold; /* may be NULL */
    bool is_post;
    bool is_from_paused_node;
    size_t size;
    uint8_t data[];
} Packet;

/* One direction of a connection, and the end that sends on it. */
struct Link {
    Simulator *simulator;
    Machine *from;
    Machine *to;
    Link *reverse;
    Nanoseconds latency;
    Nanoseconds pace;

    TAILQ_HEAD(, Packet) packets;
    size_t packet_count;
    Alarm delivery; /* of the next packet, which those behind it wait for even if they are due */
    Alarm timeout;  /* while packets wait at a cut */

    uint64_t connection; /* the same in both directions */
    uint64_t believed_connection;
    Nanoseconds notice_time; /* when the sender learns, while those two differ */
    Alarm notice;
};

static Link *link_between(const Simulator *simulator, NodeId from, NodeId to)
{
    uint32_t node_count = machine_count(simulator);
    ASSERT(to >= 1 && to <= node_count);
    return &simulator->links[(size_t)(from - 1) * node_count + (to - 1)];
}

static Nanoseconds now(const Link *link)
{
    return link->simulator->agenda.now;
}

static bool is_stale(const Link *link)
{
    return link->believed_connection != link->connection;
}

static void ring_at(Link *link, Alarm *alarm, Nanoseconds time)
{
    if (time == NO_DEADLINE)
        agenda_cancel(&link->simulator->agenda, alarm);
    else
        agenda_set(&link->simulator->agenda, alarm, MAX(time, now(link)));
}

static bool is_cut(const Link *link)
{
    const Simulator *simulator = link->simulator;
    NodeId from = link->from->host.node;
    NodeId to = link->to->host.node;
    return faults_are_in_force(simulator) &&
           (injection_find(simulator, (Target){FAULT_ONE_WAY, from, .peer = to}) ||
            injection_find(simulator, (Target){FAULT_PARTITION, from, .peer = to}) ||
            injection_find(simulator, (Target){FAULT_PARTITION, to, .peer = from}));
}

static Nanoseconds patience(const Link *link)
{
    uint64_t bits = random_mix(link->from->seed + link->to->host.node, link->connection);
    return (Nanoseconds)choice_spread(bits, LEAST_PATIENCE, MOST_PATIENCE);
}

static bool is_held(const Link *link, const Packet *packet)
{
    return packet->hold && (packet->hold->fault.nodes & ONLY_NODE(link->to->host.node));
}

/* A fiber that is paused at one of its events runs on until it yields, but must not be seen to. */
static bool is_unsent(const Link *link, const Packet *packet)
{
    return packet->is_from_paused_node && link->from->is_paused;
}

/* FAULT-11: NULL if no packet can be delivered for now. */
static Packet *next_packet(const Link *link)
{
    Packet *packet = TAILQ_FIRST(&link->packets);
    while (packet && is_held(link, packet) && !packet->is_post)
        packet = TAILQ_NEXT(packet, queue);
    return packet && !is_held(link, packet) && !is_unsent(link, packet) ? packet : NULL;
}

/* Sets the link's alarms from its state. */
static void schedule(Link *link)
{
    const Packet *next = next_packet(link);
    bool is_stuck = next && is_cut(link);
    bool can_deliver = next && !is_stuck && !link->to->is_paused;
    ring_at(link, &link->delivery, can_deliver ? next->due : NO_DEADLINE);
    if (is_stuck != (link->timeout.position != 0))
        ring_at(link, &link->timeout, is_stuck ? now(link) + patience(link) : NO_DEADLINE);
    bool can_learn = is_stale(link) && !link->from->is_paused;
    ring_at(link, &link->notice, can_learn ? link->notice_time : NO_DEADLINE);
}

void network_reconsider(Machine *machine)
{
    EACH_MACHINE(peer, machine->simulator) {
        Link *link = link_between(machine->simulator, machine->host.node, peer->host.node);
        schedule(link);
        schedule(link->reverse);
    }
}

static void remove_packet(Link *link, Packet *packet)
{
    TAILQ_REMOVE(&link->packets, packet, queue);
    link->packet_count--;
    link->simulator->frames_in_flight -= !packet->is_post;
}

/* Keeps no packet that is being kept back, and none behind such a one. */
static void keep_first_packets(Link *link, size_t kept)
{
    Packet *next = NULL;
    size_t position = 0;
    for (Packet *packet = TAILQ_FIRST(&link->packets); packet; packet = next) {
        next = TAILQ_NEXT(packet, queue);
        if (is_held(link, packet) || is_unsent(link, packet))
            kept = 0;
        if (position++ >= kept) {
            remove_packet(link, packet);
            heap_free(link->simulator->heap, packet);
        }
    }
}

/* Losing a connection. */

static void believe(Link *link)
{
    link->believed_connection = link->connection;
    link->notice_time = NO_DEADLINE;
    schedule(link);
}

static void give_notice(void *context)
{
    Link *link = context;
    believe(link);
    runtime_lose_connection(link->from->runtime, link->to->host.node);
}

static void give_notice_within(Link *link, Nanoseconds delay)
{
    if (is_cut(link) || is_cut(link->reverse))
        delay = MAX(delay, patience(link));
    link->notice_time = MIN(link->notice_time, now(link) + delay);
    schedule(link);
}

static Nanoseconds seeded_notice(uint64_t bits)
{
    return (Nanoseconds)choice_spread(bits, SHORTEST_NOTICE, LONGEST_NOTICE);
}

/* RUN-18: what was in flight may still arrive, up to some point. */
static void lose_direction(Link *link, Nanoseconds notice_delay, uint64_t key)
{
    uint64_t bits = random_mix(link->from->seed, key);
    keep_first_packets(link,
                       link->to->is_down || is_cut(link) ? 0 : bits % (link->packet_count + 1));
    link->connection++;
    if (link->from->is_down)
        believe(link);
    else
        give_notice_within(link, notice_delay ? notice_delay : seeded_notice(bits));
}

static void lose_connection(Link *link, Nanoseconds notice_delay, uint64_t key)
{
    lose_direction(link, notice_delay, key);
    if (link->reverse != link)
        lose_direction(link->reverse, notice_delay, key);
}

static void time_out(void *context)
{
    Link *link = context;
    lose_connection(link, SEEDED_NOTICE, link->connection);
    link->notice_time = now(link);
    schedule(link);
}

void network_lose_connection(Machine *machine, Machine *peer, uint64_t key)
{
    lose_connection(link_between(machine->simulator, machine->host.node, peer->host.node),
                    SEEDED_NOTICE, key);
}

void network_reset_connection(Host *host, NodeId peer, uint64_t key)
{
    Link *link = link_between(machine_of(host)->simulator, host->node, peer);
    if (link->from->is_down)
        return;
    lose_connection(link, link->latency, key);
    believe(link);
}

void network_disconnect(Machine *machine, Nanoseconds notice_delay)
{
    Simulator *simulator = machine->simulator;
    EACH_MACHINE(peer, simulator) {
        uint64_t key = random_mix(machine->seed + machine->host.run_number, peer->host.node);
        bool is_silent = notice_delay == SEEDED_NOTICE && key % 2 == 0;
        lose_connection(link_between(simulator, machine->host.node, peer->host.node),
                        is_silent ? KEEP_ALIVE : notice_delay, key);
    }
}

/* Frames. */

static void hand_over(Link *link, const Packet *packet)
{
    Link *receiver = link->reverse;
    if (packet->connection > receiver->believed_connection)
        give_notice(receiver);
    if (packet->connection != receiver->believed_connection)
        return;

    if (link->to->is_down) {
        lose_connection(link, link->latency, packet->connection);
        return;
    }
    Bytes frame = {packet->data, packet->size};
    bool is_well_formed = runtime_receive(link->to->runtime, link->from->host.node, frame);
    ASSERT(is_well_formed);
}

/* The packet leaves the queue first, since its events can trigger the loss of the connection. */
static void deliver(void *context)
{
    Link *link = context;
    Packet *packet = next_packet(link);
    remove_packet(link, packet);
    schedule(link);
    hand_over(link, packet);
    heap_free(link->simulator->heap, packet);
}

static Nanoseconds delay(Link *link, size_t size, uint64_t key)
{
    if (link->from == link->to)
        return LOOPBACK_DELAY;
    return link->latency + scheduling_jitter(link->from, &link->pace, key) +
           (Nanoseconds)size * NANOSECONDS_PER_BYTE;
}

/* What the faults in force do to one frame. */
typedef struct Treatment {
    Nanoseconds delay;
    const Injection *hold;
} Treatment;

static Treatment treat(Link *link, const FrameEnvelope *envelope)
{
    Simulator *simulator = link->simulator;
    NodeId from = link->from->host.node;
    if (envelope->is_reply && from != envelope->to) {
        Injection *loss = injection_strike(
            simulator, (Target){FAULT_LOST_REPLY, from, envelope->to, envelope->method});
        if (loss) {
            injection_end(loss);
            lose_connection(link, SEEDED_NOTICE, envelope->key);
            return (Treatment){0};
        }
    }
    const Injection *slowness =
        injection_strike(simulator, (Target){FAULT_DELAY, envelope->to, from, envelope->method});
    const Injection *hold =
        injection_strike(simulator, (Target){FAULT_HOLD, envelope->to, from, envelope->method});
    return (Treatment){slowness ? slowness->fault.amount : 0, hold};
}

void network_send(Host *host, const FrameEnvelope *envelope, Bytes frame)
{
    Simulator *simulator = machine_of(host)->simulator;
    Link *link = link_between(simulator, host->node, envelope->to);
    if (simulator->tap)
        simulator->tap(simulator->tap_context, host->node, envelope->to, frame);
    Treatment treatment = {0};
    if (faults_are_in_force(simulator) && !link->from->is_down && !is_stale(link))
        treatment = treat(link, envelope);
    if (link->from->is_down)
        return;
    if (is_stale(link)) {
        give_notice_within(link, link->latency + link->reverse->latency);
        return;
    }

    Packet *packet = heap_allocate(simulator->heap, sizeof *packet + frame.size);
    *packet = (Packet){
        .connection = link->connection,
        .due = now(link) + delay(link, frame.size, envelope->key) + treatment.delay,
        .hold = treatment.hold,
        .is_post = envelope->is_post,
        .is_from_paused_node = link->from->is_paused,
        .size = frame.size,
    };
    memcpy(packet->data, frame.data, frame.size);
    TAILQ_INSERT_TAIL(&link->packets, packet, queue);
    link->packet_count++;
    simulator->frames_in_flight += !packet->is_post;
    if (link->delivery.position == 0)
        schedule(link);
}

static void start_link(Simulator *simulator, NodeId from, NodeId to)
{
    Link *link = link_between(simulator, from, to);
    uint64_t bits = simulator_choose(simulator, "latency", random_mix(from, to), UINT64_MAX);
    *link = (Link){
        .simulator = simulator,
        .from = &simulator->machines[from - 1],
        .to = &simulator->machines[to - 1],
        .reverse = link_between(simulator, to, from),
        .latency = (Nanoseconds)choice_spread(bits, LEAST_LATENCY, MOST_LATENCY),
        .delivery = {.ring = deliver, .context = link},
        .timeout = {.ring = time_out, .context = link},
        .notice_time = NO_DEADLINE,
        .notice = {.ring = give_notice, .context = link},
    };
    TAILQ_INIT(&link->packets);
}

void network_start(Simulator *simulator)
{
    uint32_t node_count = machine_count(simulator);
    simulator->links = NEW_ARRAY(simulator->arena, Link, (size_t)node_count * node_count);
    for (NodeId from = 1; from <= node_count; from++)
        for (NodeId to = 1; to <= node_count; to++)
            start_link(simulator, from, to);
}

/* The wiretap. */

void simulator_tap(Simulator *simulator, FrameTap *tap, void *context)
{
    simulator->tap = tap;
    simulator->tap_context = context;
}

bool simulator_deliver(Simulator *simulator, NodeId from, NodeId to, Bytes frame)
{
    return runtime_receive(simulator_runtime(simulator, to), from, frame);
}

void simulator_hang_up(Simulator *simulator, NodeId from, NodeId to)
{
    Link *link = link_between(simulator, from, to);
    lose_connection(link, IMMEDIATE_NOTICE, link->connection);
    give_notice(link);
    give_notice(link->reverse);
}
