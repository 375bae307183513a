/*
 * A node's durable, sorted set of versions, in Berkeley DB. Nothing here yields. After any failure
 * the store is stopped: it ignores changes, and every call that can fail reports that failure.
 */
#pragma once

#include "base/bytes.h"
#include "runtime/runtime.h"

typedef struct Store Store;

typedef uint64_t Timestamp;

/* For a key with a single value, which is overwritten in place. */
#define UNVERSIONED ((Timestamp)0)
#define NEWEST_TIMESTAMP UINT64_MAX

/* Keys are not empty. Versions sort by key, bytewise, and then from newest to oldest. */
typedef struct Version {
    Bytes key;
    Timestamp timestamp;
    Bytes value;
    bool is_tombstone;
} Version;

/* Creates or recovers the store, once for each run of a node. It lives in `arena`. */
Error *store_open(Runtime *runtime, Arena *arena, Store **store);

/* Changes can be read at once, and survive a crash, all or none, from the next commit. */
void store_put(Store *store, Version version);
void store_erase(Store *store, Span span);
Error *store_commit(Store *store, Arena *arena);

/* Returns whether to go on. It borrows the version, and must neither yield nor use the store. */
typedef bool VersionVisitor(void *context, const Version *version);

/* Visits the versions in `span`, in order, but for those of its start that are above `newest`. */
Error *store_walk(Store *store, Arena *arena, Span span, Timestamp newest, VersionVisitor *visit,
                  void *context);
