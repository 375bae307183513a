/* What the files of a store share. */
#pragma once

#include <db.h>

#include "kv/store/sandbox.h"
#include "kv/store/store.h"
#include "kv/store/store_recent.h"

/* Memory that is used again and again, and only grows. */
typedef struct Scratch {
    uint8_t *data;
    size_t capacity;
} Scratch;

typedef struct Change {
    uint64_t area;
    Version version;
    bool is_removal;
} Change;

struct Store {
    Runtime *runtime;
    Arena *arena;
    Sandbox *sandbox;
    DB_ENV *environment;
    DB *tree;
    DB_TXN *changes;      /* since the last commit; NULL if there are none */
    LIST(Change) waiting; /* which the tree does not have yet */
    bool is_waiting_out_of_order;
    Arena *waiting_arena; /* of their keys and values */
    Arena *stretch_arena;
    RecentBlocks recent;
    Scratch key;
    Scratch data;
    uint32_t cache_bytes;
    bool is_syncing;
};

/* Every status from the library passes through here. Stops the node unless all is well. */
void store_check(Store *store, int status);

/* Likewise, but DB_NOTFOUND gives false. */
bool store_has_found(Store *store, int status);

/* The library's transaction for the current unit, which is begun if need be. */
DB_TXN *store_changes(Store *store);

/* Within that transaction, if there is one. */
DBC *store_open_cursor(Store *store);

/* Loses what the scratch held. */
uint8_t *store_reserve(Store *store, Scratch *scratch, size_t size);

/* Carries out the waiting changes. */
void store_write_waiting(Store *store);

/* STORE-1: an empty end is that of the area. */
static inline bool is_before_end(Bytes key, Bytes end)
{
    return end.size == 0 || bytes_compare(key, end) < 0;
}
