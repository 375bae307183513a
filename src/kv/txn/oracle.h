/* The source of every timestamp in the cluster. It runs on the root node, and uses no clock. */
#pragma once

#include "kv/range/router.h"

typedef struct Oracle Oracle;

typedef struct Moment {
    Timestamp timestamp; /* above all that were given before the call, by any run of the node */
    Timestamp catalog_version;
} Moment;

/* A node's way to the oracle; on the root node, also the oracle itself. Does not yield. */
Oracle *oracle_start(Runtime *runtime, Arena *arena, Router *router);

/* With `changes_catalog`, the new timestamp durably becomes the catalog version. May yield. */
Error *oracle_ask(Oracle *oracle, Arena *arena, bool changes_catalog, Moment *moment);
