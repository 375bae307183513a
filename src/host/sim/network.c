#include "host/sim/network.h"

#include <string.h>
#include <sys/queue.h>

#include "base/random.h"
#include "runtime/choice.h"

/* Jitter can outweigh latency, so that no link is always the first to deliver. */
#define LEAST_LATENCY (20 * MICROSECONDS)
#define MOST_LATENCY (300 * MICROSECONDS)
#define LEAST_JITTER (4 * MICROSECONDS)
#define MOST_JITTER (2 * MILLISECONDS)
#define LOOPBACK_DELAY (2 * MICROSECONDS)
#define NANOSECONDS_PER_BYTE 1

typedef struct Packet {
    STAILQ_ENTRY(Packet) queue;
    Nanoseconds due;
    size_t size;
    uint8_t data[];
} Packet;

struct Link {
    Machine *from;
    Machine *to;
    Nanoseconds latency;
    STAILQ_HEAD(, Packet) packets;
    Alarm alarm; /* for the first packet, which those behind it wait for even if they are due */
};

static Link *link_between(const Simulator *simulator, NodeId from, NodeId to)
{
    uint32_t node_count = simulator->options.node_count;
    ASSERT(to >= 1 && to <= node_count);
    return &simulator->links[(size_t)(from - 1) * node_count + (to - 1)];
}

static void await_first_packet(Link *link)
{
    Agenda *agenda = &link->from->simulator->agenda;
    const Packet *first = STAILQ_FIRST(&link->packets);
    if (first)
        agenda_set(agenda, &link->alarm, MAX(first->due, agenda->now));
    else
        agenda_cancel(agenda, &link->alarm);
}

static void drop_first_packet(Link *link)
{
    Packet *first = STAILQ_FIRST(&link->packets);
    STAILQ_REMOVE_HEAD(&link->packets, queue);
    heap_free(link->from->simulator->heap, first);
    await_first_packet(link);
}

static void deliver(void *context)
{
    Link *link = context;
    const Packet *packet = STAILQ_FIRST(&link->packets);
    Bytes frame = {packet->data, packet->size};
    bool is_well_formed = runtime_receive(link->to->runtime, link->from->host.node, frame);
    ASSERT(is_well_formed);
    drop_first_packet(link);
}

static void start_link(Simulator *simulator, NodeId from, NodeId to)
{
    Link *link = link_between(simulator, from, to);
    uint64_t bits = simulator_choose(simulator, "latency", random_mix(from, to), UINT64_MAX);
    *link = (Link){
        .from = machine_numbered(simulator, from),
        .to = machine_numbered(simulator, to),
        .latency = (Nanoseconds)choice_spread(bits, LEAST_LATENCY, MOST_LATENCY),
        .alarm = {.ring = deliver, .context = link},
    };
    STAILQ_INIT(&link->packets);
}

void network_start(Simulator *simulator)
{
    uint32_t node_count = simulator->options.node_count;
    simulator->links = NEW_ARRAY(simulator->arena, Link, (size_t)node_count * node_count);
    for (NodeId from = 1; from <= node_count; from++)
        for (NodeId to = 1; to <= node_count; to++)
            start_link(simulator, from, to);
}

static Nanoseconds delay(const Link *link, size_t size, uint64_t key)
{
    if (link->from == link->to)
        return LOOPBACK_DELAY;
    uint64_t jitter = choice_spread(random_mix(link->from->seed, key), LEAST_JITTER, MOST_JITTER);
    return link->latency + (Nanoseconds)(jitter + size * NANOSECONDS_PER_BYTE);
}

void network_send(Host *host, NodeId to, Bytes frame, uint64_t key)
{
    Simulator *simulator = machine_of(host)->simulator;
    Link *link = link_between(simulator, host->node, to);

    Packet *packet = heap_allocate(simulator->heap, sizeof *packet + frame.size);
    packet->due = simulator->agenda.now + delay(link, frame.size, key);
    packet->size = frame.size;
    memcpy(packet->data, frame.data, frame.size);

    bool was_idle = STAILQ_EMPTY(&link->packets);
    STAILQ_INSERT_TAIL(&link->packets, packet, queue);
    if (was_idle)
        await_first_packet(link);
}

static void drop_all_packets(Link *link)
{
    while (!STAILQ_EMPTY(&link->packets))
        drop_first_packet(link);
}

void network_disconnect(Simulator *simulator, NodeId node)
{
    for (NodeId peer = 1; peer <= simulator->options.node_count; peer++) {
        drop_all_packets(link_between(simulator, node, peer));
        drop_all_packets(link_between(simulator, peer, node));
        if (peer != node)
            runtime_lose_connection(machine_numbered(simulator, peer)->runtime, node);
    }
}
