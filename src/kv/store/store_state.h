/* What store.c and store_records.c share. */
#pragma once

#include <db.h>

#include "kv/store/sandbox.h"
#include "kv/store/store.h"

/* Memory that is used again and again, and only grows. */
typedef struct Scratch {
    uint8_t *data;
    size_t capacity;
} Scratch;

struct Store {
    Runtime *runtime;
    Arena *arena;
    Sandbox *sandbox;
    DB_ENV *environment;
    DB *tree;
    DB_TXN *changes; /* since the last commit; NULL if there are none */
    DBC *putter;     /* within those changes, or NULL */
    Scratch key;
    Scratch data;
    uint32_t cache_bytes;
    bool is_syncing;
};

/* Every status from the library passes through here. Stops the node unless all is well. */
void store_check(Store *store, int status);

/* The library's transaction for the current unit, which is begun if need be. */
DB_TXN *store_changes(Store *store);

int store_compare_records(DB *tree, const DBT *left, const DBT *right);
