/*
 * A node's replicas. Only its worker creates, destroys or changes one, or writes to the store, but
 * for solo.h. Other fibers read a replica and talk to its Raft, and then schedule it for the
 * worker.
 *
 * A replica's versions lie in an area of the store. The halves of a split share one, and a replica
 * that is copied from another node gets a fresh one, so a replica that lags may overlap any other.
 */
#pragma once

#include "base/map.h"
#include "kv/range/range_map.h"
#include "kv/range/router.h"
#include "runtime/fiber.h"

typedef struct Ranges Ranges;
typedef struct Proposal Proposal;

typedef enum Whim {
    WHIM_NONE,
    WHIM_SPLIT,
    WHIM_MERGE,
    WHIM_DETOUR,
    WHIM_COLLECT,
} Whim;

/* What a replica remembers for its chores. Times are in rounds. */
typedef struct ChoreNotes {
    bool is_running;
    bool has_shrunk;
    Whim whim;
    NodeId next_home; /* that balancing has picked in this round, or 0 */
    uint64_t published_generation;
    uint64_t unsplittable_bytes; /* its size when it was found to hold one key */
    uint64_t changed_round;      /* of its descriptor */
    uint64_t applied_round;
    uint64_t collected_round;
    uint64_t led_round;      /* it last knew a leader, or made sure that it is a member */
    uint64_t transfer_round; /* before which it hands the lease to nobody */
    uint64_t campaign_round; /* before which it stands only after a time-out */
    uint64_t rest_round;     /* before which it starts no chore, after a failure */
    uint64_t seeded_nodes;   /* in this round, a bit for each */
} ChoreNotes;

/* The timestamps that the root range's leader may give. */
typedef struct TimestampWindow {
    uint64_t term;
    Timestamp last;
    Timestamp end;
    Timestamp catalog_version;
    bool is_reserving;
} TimestampWindow;

typedef struct Replica {
    Ranges *ranges;
    uint64_t range_id;
    RaftId id;
    const Raft *raft; /* changed only through replica_raft */

    Area area;
    Arena *state_arena;
    RangeState *state; /* as of `applied_index`; replaced whenever its descriptor changes */
    uint64_t applied_index;
    RaftPosition base;
    uint64_t stored_index; /* of the log's last entry */
    size_t log_bytes;      /* applied since the log was last emptied */

    Condition changed; /* after each of its turns with the worker */
    Proposal *proposals;
    RaftPosition last_change;  /* of the descriptor, proposed here */
    RaftPosition barrier;      /* the last proposal that no solo write may overtake */
    RaftPosition abandoned;    /* the last proposal that its waiter gave up on */
    RaftPosition acknowledged; /* the last index that it told a leader of, and that leader's term */
    uint64_t led_term;
    uint64_t snapshot_term; /* of the last one that it installed */
    Timestamp covered;      /* it holds every write that commits by then */
    TimestampWindow window;
    ChoreNotes chores;

    uint64_t cause; /* the latest event that asked for its next turn */
    size_t pins;
    size_t stirred_place; /* in the list of that name, from 1; or 0 */
    bool is_at_home;      /* it counts towards `home_count` */
    RaftId tombstone;     /* once it is to be destroyed: no member up to this one may exist here */
    bool is_destroyed;
    bool is_scheduled;
    bool is_ticking;
} Replica;

/* The tombstone of a range that has merged into another. */
#define EVERY_MEMBER UINT64_MAX

typedef LIST(Replica *) ReplicaList;

/* Counts of the writes that have bypassed the log, since the node started. */
typedef struct SoloWrites {
    uint64_t made;
    uint64_t awaited; /* by somebody who needs them durable */
    uint64_t synced;
    Condition has_synced;
} SoloWrites;

struct Ranges {
    Runtime *runtime;
    Arena *arena;
    Roster *roster;
    Liveness *liveness;
    Router *router;
    Condition round_ended;

    Area records; /* the node's own: see records.h */
    uint32_t store_id;
    uint64_t next_area;
    bool needs_sync; /* before any further message leaves */
    SoloWrites solo_writes;
    uint64_t roster_changes;
    uint64_t stored_roster_changes;
    Condition roster_stored;

    Map by_id;       /* NULL for one that was destroyed */
    RangeMap by_key; /* all but those that a newer one overlaps */

    ReplicaList scheduled;
    ReplicaList ticking;
    ReplicaList stirred;       /* see rest.h */
    uint64_t rest_range_bytes; /* the knob under which the others were found at rest */
    uint64_t rest_test_count;  /* of one replica each */
    uint32_t home_count;       /* the ranges that balancing may move, and whose home is this node */
    Arena *held_arena;
    LIST(Envelope *) held; /* for the worker */
    Condition has_work;
    Condition has_ticking;

    uint64_t command_count;
    uint64_t read_count;
    size_t running_chores;
    size_t merges_this_round;
    bool is_collecting_much;
    Condition collection_ended;
    uint64_t bytes_being_copied; /* to learners, since this round began */
    uint64_t unsettled_round;    /* the last in which it was giving a range to another home */
    uint64_t whim_count;
    uint64_t requests_since_whim;
};

static inline RangeDescriptor *replica_range(const Replica *replica)
{
    return replica->state->range;
}

/* Both NULL if there is none. */
Replica *replica_with_id(const Ranges *ranges, uint64_t range_id);
Replica *replica_holding(Ranges *ranges, Bytes key);

/* Loops over the node's replicas, none of which may be created meanwhile. */
#define EACH_REPLICA(replica, ranges)                                                              \
    EACH(replica##_entry, (ranges)->by_id.entries)                                                 \
        for (Replica * (replica) = replica##_entry->value; (replica); (replica) = NULL)

/* Starts a replica from what is stored of it. */
Replica *replica_load(Ranges *ranges, Arena *arena, const ReplicaRecord *record);

/* A replica with an empty log, whose versions are in `area` already. */
Replica *replica_create(Ranges *ranges, Arena *arena, RaftId id, Area area, RangeState *state,
                        RaftPosition position);

/* Its Raft, for one call that changes it. */
Raft *replica_raft(Replica *replica);

/* Copies the state, which may borrow from the old one. */
void replica_set_state(Replica *replica, const RangeState *state);

void replica_save(const Replica *replica, Arena *arena);

/* Tells its Raft which members can be reached. */
void replica_refresh_reach(Replica *replica);

/* Asks the worker for a turn. */
void replica_schedule(Replica *replica);

/* Asks the worker to destroy it. */
void replica_doom(Replica *replica, RaftId tombstone);

/* Removes a doomed replica from the node and its store. */
void replica_destroy(Replica *replica, Arena *arena);

/* A pinned replica stays in memory, though it may be destroyed. Pin one before yielding. */
Replica *replica_pin(Replica *replica);
void replica_unpin(Replica *replica);

/* It leads, its state is up to date, and it is not about to go. */
bool replica_is_serving(const Replica *replica);

/* Waits for its next turn. False if the deadline passed first, or if it is destroyed. */
bool replica_await_turn(Replica *replica, const char *what, Nanoseconds deadline);
