/*
 * Which nodes are up, and how old a snapshot any of them may need. Every node tells every other
 * once in a round, about a second. Silence is counted in rounds, so that neither a pause nor a
 * jump of its clock makes a node doubt the others. These are beliefs: safety rests on none of them.
 */
#pragma once

#include "kv/range/descriptor.h"
#include "kv/range/node_traits.h"
#include "kv/range/roster.h"

typedef struct Liveness Liveness;

/* None may yield. */
typedef struct LivenessHooks {
    void *context;
    void (*peer_changed)(void *context,
                         NodeId peer); /* it went down, came up, restarted or leaves */
    void (*round_ended)(void *context);
    void (*roster_changed)(void *context);
} LivenessHooks;

/* Lives in `arena`. Every peer starts as live. From now on the roster changes only through it. */
Liveness *liveness_create(Runtime *runtime, Arena *arena, Roster *roster, uint32_t store,
                          LivenessHooks hooks);
void liveness_start(Liveness *liveness);

uint32_t liveness_node_count(const Liveness *liveness);

/* Both add to the roster, and tell every peer at once if that is news. */
void liveness_learn_node(Liveness *liveness, NodeId node);
void liveness_learn_nodes(Liveness *liveness, const RosterImage *nodes);

/* How many rounds have ended. */
uint64_t liveness_round(const Liveness *liveness);

/* Each of the two nodes hears the other. */
bool liveness_is_live(const Liveness *liveness, NodeId node);

/* Every peer has heard of this run of the node, or has had the time to. */
bool liveness_is_introduced(const Liveness *liveness);

/* It has been down so long that its replicas should be replaced. */
bool liveness_is_dead(const Liveness *liveness, NodeId node);

/* False unless the node is live and has said which store it has. */
bool liveness_store_of(const Liveness *liveness, NodeId node, uint32_t *store);

/* The member's node is back without its disk. */
bool liveness_is_lost(const Liveness *liveness, RaftId member);

bool liveness_can_reach(const Liveness *liveness, RaftId member);

/* As last heard, which may be long ago. */
NodeTraits liveness_traits_of(const Liveness *liveness, NodeId node);

/* Sets this node's own, and tells every peer at once. */
void liveness_announce(Liveness *liveness, NodeTraits traits);

/* How many ranges that are adrift a node last said were at home there. */
uint32_t liveness_homes_of(const Liveness *liveness, NodeId node);
void liveness_set_homes(Liveness *liveness, uint32_t homes);

/* The latest timestamp that this node knows the oracle to have given. */
Timestamp liveness_newest(const Liveness *liveness);
void liveness_note_timestamp(Liveness *liveness, Timestamp timestamp);

/* Keeps the horizon from passing `timestamp`, until the next call. */
void liveness_hold(Liveness *liveness, Timestamp timestamp);

/* No node that is not dead needs an older snapshot, as of the last round. */
Timestamp liveness_horizon(const Liveness *liveness);
