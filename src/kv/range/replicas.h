/*
 * The ranges that a node holds. Anyone may read their data from the store, but every change is a
 * RangeCommand that goes through replicas_propose. Nothing here yields.
 */
#pragma once

#include "kv/range/range_map.h"

typedef struct Replica {
    RangeDescriptor range;
    uint64_t bytes_at_most;      /* of its versions; exact only just after it was measured */
    uint64_t unsplittable_bytes; /* what it measured, if that was too much but all of one key */
} Replica;

typedef struct Replicas {
    Runtime *runtime;
    Store *store;
    RangeMap held; /* of Replica */
} Replicas;

/* Loads what the store holds, or else on the root node creates the cluster's first ranges. */
Error *replicas_open(Runtime *runtime, Arena *arena, Store *store, Replicas **replicas);

/* NULL unless the node holds `key`. Valid until the range splits or leaves. */
Replica *replicas_find(Replicas *replicas, Bytes key);

/* Borrows the range. */
RangeCommand *command_new(Arena *arena, RangeCommandKind kind, const RangeDescriptor *range);

/* On success the command is applied and durable. A range has one replica, which decides alone. */
Error *replicas_propose(Replicas *replicas, Arena *arena, const RangeCommand *command);

/* The last split or hand-over, or NULL if it was settled. */
Error *replicas_unsettled(Replicas *replicas, Arena *arena, RangeCommand **command);
