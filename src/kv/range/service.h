/* Serves the requests that reach a node's ranges, and refuses those that belong elsewhere. */
#pragma once

#include "kv/range/router.h"

/* Starts serving the ranges in `store`, and gives the node's router. Both live in `arena`. */
Error *range_service_start(Runtime *runtime, Arena *arena, Store *store, uint32_t node_count,
                           Router **router);
