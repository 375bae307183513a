/* The router's means: one attempt at a time, and the cache that learns from it. */
#pragma once

#include "kv/range/range_map.h"
#include "kv/range/router.h"

struct Router {
    Runtime *runtime;
    const Liveness *liveness;
    RpcHandler *local_handler;
    void *local_service;
    RangeMap cache;
};

/* One batch on its way to one node. */
typedef struct Delivery {
    Router *router;
    Arena *arena;
    NodeId to;
    RangeBatch batch;
    RangeResponse **responses; /* one for each request; a failed call counts as refusals */
    bool has_failed;
} Delivery;

typedef LIST(Delivery) DeliveryList;

void deliveries_add(DeliveryList *deliveries, Router *router, Arena *arena, NodeId to,
                    RangeRequest *request);

/* The nodes work side by side. Yields. */
void deliveries_run(DeliveryList deliveries);
