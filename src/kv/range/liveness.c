#include "kv/range/liveness.h"

#include "runtime/event.h"
#include "runtime/fiber.h"
#include "runtime/rpc.h"

#define ROUND_TIME (1 * SECONDS)

enum {
    DOWN_ROUNDS = 3,
    DEAD_ROUNDS = 30,
};

static const RpcMethod heartbeat_method = {"heartbeat", &heartbeat__descriptor, NULL};

typedef struct Peer {
    Heartbeat last; /* its run is 0 until it is first heard */
    uint64_t heard_round;
    uint64_t live_round;
    bool is_down;
} Peer;

struct Liveness {
    Runtime *runtime;
    LivenessHooks hooks;
    Roster *roster;
    uint32_t node_count; /* of those in the roster that it has begun to watch */
    NodeId self;
    Peer *peers;    /* by node, this one too */
    bool has_begun; /* to send heartbeats */
    uint64_t round;
    Timestamp newest;
    Timestamp held;
    Timestamp horizon;
};

static bool is_heard(const Liveness *liveness, const Peer *peer)
{
    return liveness->round - peer->heard_round <= DOWN_ROUNDS;
}

static void send_heartbeat(Liveness *liveness, NodeId to)
{
    Heartbeat heartbeat = liveness->peers[liveness->self].last;
    heartbeat.hears_you = is_heard(liveness, &liveness->peers[to]);
    heartbeat.oldest = MIN(liveness->held, liveness->newest);
    heartbeat.newest = liveness->newest;
    heartbeat.your_run = liveness->peers[to].last.run;

    /* ROSTER-2, ROSTER-5: whoever goes by `oldest` thereby knows every node that this one does. */
    Arena *arena = arena_create(runtime_heap(liveness->runtime));
    if (heartbeat.roster_stamp != liveness->peers[to].last.roster_stamp)
        heartbeat.roster = roster_image_of(liveness->roster, arena);
    rpc_post(liveness->runtime, to, &heartbeat_method, &heartbeat);
    arena_destroy(arena);
}

/* LIVE-1. Returns whether that is a change. */
static bool set_down(Liveness *liveness, NodeId node, bool is_down)
{
    Peer *peer = &liveness->peers[node];
    if (peer->is_down == is_down)
        return false;
    peer->is_down = is_down;
    if (is_down)
        EVENT(liveness->runtime, "peer-down", NUMBER_FIELD("peer", node));
    else
        EVENT(liveness->runtime, "peer-up", NUMBER_FIELD("peer", node));
    rpc_set_peer_down(liveness->runtime, node, is_down);
    return true;
}

static void send_heartbeats(Liveness *liveness)
{
    for (NodeId node = 1; node <= liveness->node_count; node++) {
        if (node != liveness->self)
            send_heartbeat(liveness, node);
    }
}

/* A new node has as long to be heard as any other, and until then holds the horizon back. */
static void follow_roster(Liveness *liveness)
{
    liveness->peers[liveness->self].last.roster_stamp = roster_stamp(liveness->roster);
    while (liveness->node_count < roster_node_count(liveness->roster)) {
        Peer *peer = &liveness->peers[++liveness->node_count];
        peer->heard_round = peer->live_round = liveness->round;
    }
}

static void spread_roster(Liveness *liveness)
{
    follow_roster(liveness);
    liveness->hooks.roster_changed(liveness->hooks.context);
    if (liveness->has_begun)
        send_heartbeats(liveness);
}

uint32_t liveness_node_count(const Liveness *liveness)
{
    return liveness->node_count;
}

void liveness_learn_node(Liveness *liveness, NodeId node)
{
    if (roster_include(liveness->roster, node))
        spread_roster(liveness);
}

void liveness_learn_nodes(Liveness *liveness, const RosterImage *nodes)
{
    if (roster_merge(liveness->roster, nodes))
        spread_roster(liveness);
}

/* LIVE-3 */
static void note_traits(const Liveness *liveness, NodeId node, const Heartbeat *heartbeat)
{
    const Heartbeat *last = &liveness->peers[node].last;
    if (heartbeat->oldest_flow_version != last->oldest_flow_version ||
        heartbeat->flow_version != last->flow_version ||
        heartbeat->is_draining != last->is_draining)
        EVENT(liveness->runtime, "peer-changed", NUMBER_FIELD("peer", node),
              NUMBER_FIELD("oldest", heartbeat->oldest_flow_version),
              NUMBER_FIELD("version", heartbeat->flow_version),
              NUMBER_FIELD("draining", heartbeat->is_draining));
}

static void hear(void *service, Arena *arena, NodeId from, const void *message)
{
    (void)arena;
    Liveness *liveness = service;
    const Heartbeat *heartbeat = message;
    if (heartbeat->roster)
        liveness_learn_nodes(liveness, heartbeat->roster);
    liveness_learn_node(liveness, from);
    Peer *peer = &liveness->peers[from];
    bool has_turned = heartbeat->is_leaving != peer->last.is_leaving;
    bool is_new_run = heartbeat->run != peer->last.run;
    bool was_heard = is_heard(liveness, peer);
    note_traits(liveness, from, heartbeat);
    peer->last = *heartbeat;
    peer->last.roster = NULL;
    peer->heard_round = liveness->round;
    liveness_note_timestamp(liveness, heartbeat->newest);

    /* First, since it resets the connection, and the answer would be lost with that. */
    bool has_changed = set_down(liveness, from, !heartbeat->hears_you);
    if (is_new_run || !was_heard || has_changed)
        send_heartbeat(liveness, from);
    if (is_new_run || has_changed || has_turned)
        liveness->hooks.peer_changed(liveness->hooks.context, from);
}

static void end_round(Liveness *liveness)
{
    liveness->round++;
    liveness->horizon = MIN(liveness->held, liveness->newest);
    for (NodeId node = 1; node <= liveness->node_count; node++) {
        Peer *peer = &liveness->peers[node];
        if (node != liveness->self && !is_heard(liveness, peer) && set_down(liveness, node, true))
            liveness->hooks.peer_changed(liveness->hooks.context, node);
        if (!peer->is_down)
            peer->live_round = liveness->round;
        if (node != liveness->self && !liveness_is_dead(liveness, node))
            liveness->horizon = MIN(liveness->horizon, peer->last.oldest);
    }
    liveness->hooks.round_ended(liveness->hooks.context);
}

static void run_rounds(void *argument)
{
    Liveness *liveness = argument;
    for (;;) {
        send_heartbeats(liveness);
        liveness->has_begun = true;
        fiber_sleep(liveness->runtime, ROUND_TIME);
        end_round(liveness);
    }
}

Liveness *liveness_create(Runtime *runtime, Arena *arena, Roster *roster, uint32_t store,
                          LivenessHooks hooks)
{
    Liveness *liveness = NEW(arena, Liveness);
    *liveness = (Liveness){runtime,
                           hooks,
                           roster,
                           .self = runtime_node(runtime),
                           .peers = NEW_ARRAY(arena, Peer, MOST_CLUSTER_NODES + 1),
                           .held = NEWEST_TIMESTAMP};
    Heartbeat *own = &liveness->peers[liveness->self].last;
    heartbeat__init(own);
    own->store = store;
    own->run = runtime_run_number(runtime);
    follow_roster(liveness);
    return liveness;
}

void liveness_start(Liveness *liveness)
{
    rpc_listen(liveness->runtime, &heartbeat_method, hear, liveness);
    fiber_spawn_daemon(liveness->runtime, "liveness", run_rounds, liveness);
}

uint64_t liveness_round(const Liveness *liveness)
{
    return liveness->round;
}

bool liveness_is_live(const Liveness *liveness, NodeId node)
{
    return node >= 1 && node <= liveness->node_count && !liveness->peers[node].is_down;
}

bool liveness_is_introduced(const Liveness *liveness)
{
    uint32_t run = liveness->peers[liveness->self].last.run;
    for (NodeId node = 1; node <= liveness->node_count && liveness->round <= DOWN_ROUNDS; node++) {
        if (node != liveness->self && liveness->peers[node].last.your_run != run)
            return false;
    }
    return true;
}

/* LIVE-2 */
bool liveness_is_dead(const Liveness *liveness, NodeId node)
{
    const Peer *peer = &liveness->peers[node];
    return peer->is_down && liveness->round - peer->live_round > DEAD_ROUNDS - DOWN_ROUNDS;
}

bool liveness_store_of(const Liveness *liveness, NodeId node, uint32_t *store)
{
    if (!liveness_is_live(liveness, node))
        return false;
    *store = liveness->peers[node].last.store;
    return liveness->peers[node].last.run != 0;
}

bool liveness_is_lost(const Liveness *liveness, RaftId member)
{
    uint32_t store = 0;
    return liveness_store_of(liveness, member_node(member), &store) &&
           store != member_store(member);
}

bool liveness_can_reach(const Liveness *liveness, RaftId member)
{
    return liveness_is_live(liveness, member_node(member)) && !liveness_is_lost(liveness, member);
}

NodeTraits liveness_traits_of(const Liveness *liveness, NodeId node)
{
    const Heartbeat *last = &liveness->peers[node].last;
    return (NodeTraits){last->oldest_flow_version, last->flow_version, last->is_draining,
                        last->is_leaving};
}

void liveness_announce(Liveness *liveness, NodeTraits traits)
{
    Heartbeat *own = &liveness->peers[liveness->self].last;
    own->oldest_flow_version = traits.oldest_flow_version;
    own->flow_version = traits.flow_version;
    own->is_draining = traits.is_draining;
    bool has_turned = own->is_leaving != traits.is_leaving;
    own->is_leaving = traits.is_leaving;
    if (liveness->has_begun)
        send_heartbeats(liveness);
    if (has_turned)
        liveness->hooks.peer_changed(liveness->hooks.context, liveness->self);
}

uint32_t liveness_homes_of(const Liveness *liveness, NodeId node)
{
    return liveness->peers[node].last.homes;
}

void liveness_set_homes(Liveness *liveness, uint32_t homes)
{
    liveness->peers[liveness->self].last.homes = homes;
}

Timestamp liveness_newest(const Liveness *liveness)
{
    return liveness->newest;
}

void liveness_note_timestamp(Liveness *liveness, Timestamp timestamp)
{
    liveness->newest = MAX(liveness->newest, timestamp);
}

void liveness_hold(Liveness *liveness, Timestamp timestamp)
{
    liveness->held = timestamp;
}

Timestamp liveness_horizon(const Liveness *liveness)
{
    return liveness->horizon;
}
