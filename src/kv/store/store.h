/*
 * A node's durable, sorted set of versions, in Berkeley DB. Only store_sync yields. Nothing here
 * fails: a failed disk (58030) or a damaged store (XX001) stops the node.
 */
#pragma once

#include "base/bytes.h"
#include "runtime/runtime.h"

typedef struct Store Store;

/* One of a store's key spaces. They share nothing but commits, and an empty one costs nothing. */
typedef struct Area {
    Store *store;
    uint64_t id;
} Area;

typedef uint64_t Timestamp;

/* For a key with a single value, which is overwritten in place. */
#define UNVERSIONED ((Timestamp)0)
#define NEWEST_TIMESTAMP UINT64_MAX

/* A key has 1 to 65,535 bytes. Versions sort by key, bytewise, and then from newest to oldest. */
typedef struct Version {
    Bytes key;
    Timestamp timestamp;
    Bytes value;
    bool is_tombstone;
} Version;

/* Creates or recovers the store, once for each run of a node. It lives in `arena`. */
Store *store_open(Runtime *runtime, Arena *arena);

/* Changes can be read at once. */
void store_put(Area area, Version version);
void store_remove(Area area, Bytes key, Timestamp timestamp);
void store_erase(Area area, Span span);

/* Makes one unit of the changes since the last commit. A crash keeps some prefix of the units. */
void store_commit(Store *store);

/*
 * Commits, and returns once every commit so far is durable. Others may read, change and commit
 * meanwhile, but only one fiber syncs at a time. With nothing new, it does not yield.
 */
void store_sync(Store *store);

/* A copy of the value of exactly this version, or NULL data if there is none. */
Bytes store_get(Area area, Arena *arena, Bytes key, Timestamp timestamp);

/* Returns whether to go on. It borrows the version, and must neither yield nor use the store. */
typedef bool VersionVisitor(void *context, const Version *version);

/* Visits the versions in `span`, in order. */
void store_walk(Area area, Span span, VersionVisitor *visit, void *context);

/* Likewise, from the key and timestamp of `start`. */
void store_walk_from(Area area, Version start, Bytes end, VersionVisitor *visit, void *context);

/* Visits them last to first, so a key's oldest comes first. The span's end is not empty. */
void store_walk_in_reverse(Area area, Span span, VersionVisitor *visit, void *context);
