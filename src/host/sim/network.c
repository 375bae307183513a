/*
 * The connections between two nodes are numbered. Losing one moves the number on, and each end goes
 * on believing in the old one until it gets notice. So the ends can learn at different times, as
 * with TCP, and yet no frame crosses from one connection into the next.
 */
#include "host/sim/network.h"

#include <string.h>

#include "base/random.h"
#include "runtime/choice.h"

/* Jitter can outweigh latency, so that no link is always the first to deliver. */
#define LEAST_LATENCY (20 * MICROSECONDS)
#define MOST_LATENCY (300 * MICROSECONDS)
#define LEAST_JITTER (4 * MICROSECONDS)
#define MOST_JITTER (2 * MILLISECONDS)
#define LOOPBACK_DELAY (2 * MICROSECONDS)
#define NANOSECONDS_PER_BYTE 1

/* An end that sends nothing learns of a loss after a seeded delay, or else by its keep-alive. */
#define SHORTEST_NOTICE (100 * MICROSECONDS)
#define LONGEST_NOTICE (500 * MILLISECONDS)
#define KEEP_ALIVE (15 * SECONDS)

typedef struct Packet {
    TAILQ_ENTRY(Packet) queue;
    uint64_t connection;
    Nanoseconds due;
    bool is_post;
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

    TAILQ_HEAD(, Packet) packets;
    size_t packet_count;
    Alarm delivery; /* of the first packet, which those behind it wait for even if they are due */

    uint64_t connection; /* the same in both directions */
    uint64_t believed_connection;
    Nanoseconds notice_time; /* when the sender learns, while those two differ */
    Alarm notice;
};

static Link *link_between(const Simulator *simulator, NodeId from, NodeId to)
{
    uint32_t node_count = simulator->options.node_count;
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

/* Sets the link's alarms from its state. */
static void schedule(Link *link)
{
    const Packet *next = TAILQ_FIRST(&link->packets);
    ring_at(link, &link->delivery, next ? next->due : NO_DEADLINE);
    ring_at(link, &link->notice, is_stale(link) ? link->notice_time : NO_DEADLINE);
}

static void remove_packet(Link *link, Packet *packet)
{
    TAILQ_REMOVE(&link->packets, packet, queue);
    link->packet_count--;
    link->simulator->frames_in_flight -= !packet->is_post;
}

static void keep_first_packets(Link *link, size_t kept)
{
    Packet *next = NULL;
    size_t position = 0;
    for (Packet *packet = TAILQ_FIRST(&link->packets); packet; packet = next) {
        next = TAILQ_NEXT(packet, queue);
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
    keep_first_packets(link, link->to->is_down ? 0 : bits % (link->packet_count + 1));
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
    Packet *packet = TAILQ_FIRST(&link->packets);
    remove_packet(link, packet);
    schedule(link);
    hand_over(link, packet);
    heap_free(link->simulator->heap, packet);
}

static Nanoseconds delay(const Link *link, size_t size, uint64_t key)
{
    if (link->from == link->to)
        return LOOPBACK_DELAY;
    uint64_t jitter = choice_spread(random_mix(link->from->seed, key), LEAST_JITTER, MOST_JITTER);
    return link->latency + (Nanoseconds)(jitter + size * NANOSECONDS_PER_BYTE);
}

void network_send(Host *host, const Envelope *envelope, Bytes frame)
{
    Simulator *simulator = machine_of(host)->simulator;
    Link *link = link_between(simulator, host->node, envelope->to);
    if (link->from->is_down)
        return;
    if (is_stale(link)) {
        give_notice_within(link, link->latency + link->reverse->latency);
        return;
    }

    Packet *packet = heap_allocate(simulator->heap, sizeof *packet + frame.size);
    *packet = (Packet){
        .connection = link->connection,
        .due = now(link) + delay(link, frame.size, envelope->key),
        .is_post = envelope->is_post,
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
        .from = machine_numbered(simulator, from),
        .to = machine_numbered(simulator, to),
        .reverse = link_between(simulator, to, from),
        .latency = (Nanoseconds)choice_spread(bits, LEAST_LATENCY, MOST_LATENCY),
        .delivery = {.ring = deliver, .context = link},
        .notice_time = NO_DEADLINE,
        .notice = {.ring = give_notice, .context = link},
    };
    TAILQ_INIT(&link->packets);
}

void network_start(Simulator *simulator)
{
    uint32_t node_count = simulator->options.node_count;
    simulator->links = NEW_ARRAY(simulator->arena, Link, (size_t)node_count * node_count);
    for (NodeId from = 1; from <= node_count; from++)
        for (NodeId to = 1; to <= node_count; to++)
            start_link(simulator, from, to);
}
