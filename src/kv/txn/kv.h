/* A node's key-value service: its store, its ranges, and the way to every other range. */
#pragma once

#include "kv/txn/transaction.h"

/*
 * Opens or recovers the node's store and starts serving, without waiting for another node. In a
 * new cluster node 1 holds every range. The service lives in `arena`, until the node ends.
 */
Error *kv_start(Runtime *runtime, Arena *arena, uint32_t node_count, Kv **kv);

typedef struct RangeLocation {
    Span span;
    NodeId leaseholder;
} RangeLocation;

/* Where this node believes `key` to be. The answer may be stale; reads work all the same. */
Error *kv_locate(Kv *kv, Arena *arena, Bytes key, RangeLocation *location);

/* Makes this node's next look-ups ask afresh. */
void kv_forget_locations(Kv *kv);

/* Makes `key` the start of a range, if it is not yet. */
Error *kv_split(Kv *kv, Arena *arena, Bytes key);

/* Moves the range that holds `key`. */
Error *kv_move(Kv *kv, Arena *arena, Bytes key, NodeId to);
