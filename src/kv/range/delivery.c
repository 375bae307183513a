#include "kv/range/delivery.h"

#include "runtime/fiber.h"

const RpcMethod range_batch_method = {"range-batch", &range_batch__descriptor,
                                      &range_batch_response__descriptor};

/* The first live member after `node`, going round; 0 if there is none. */
static NodeId member_after(const Router *router, const RangeDescriptor *range, NodeId node)
{
    uint32_t node_count = liveness_node_count(router->liveness);
    for (uint32_t step = 0; step < node_count; step++) {
        NodeId next = (node + step) % node_count + 1;
        if (range_member_on(range, next) && liveness_is_live(router->liveness, next))
            return next;
    }
    return 0;
}

bool router_cached_route(Router *router, Bytes key, Route *route)
{
    RangeItem *item = range_map_find(&router->cache, key);
    if (!item)
        return false;
    NodeId node = item->leader;
    if (!liveness_is_live(router->liveness, node))
        node = member_after(router, &item->range, item->range.home - 1);
    *route = (Route){&item->range, node ? node : runtime_node(router->runtime)};
    return true;
}

/* RANGE-18: a leader that is out of reach is best asked through the node that knows it. */
static NodeId way_to_leader(const Delivery *delivery, NodeId leader)
{
    const Router *router = delivery->router;
    if (!leader || liveness_is_live(router->liveness, leader))
        return leader;
    return delivery->to == runtime_node(router->runtime) ? 0 : delivery->to;
}

/* RANGE-3 */
static void learn(const Delivery *delivery, const RangeRequest *request,
                  const RangeResponse *response)
{
    Router *router = delivery->router;
    RangeItem *item = response->range ? range_map_offer(&router->cache, response->range) : NULL;
    NodeId way = way_to_leader(delivery, response->leader);
    if (item && way) {
        item->leader = way;
        return;
    }
    if (!response->is_refused || request->operation == RANGE_OPERATION__RANGE_DESCRIBE)
        return;
    Bytes key = request_first_key(request);
    if (!response->range && !delivery->has_failed)
        router_forget(router, (Span){key, bytes_successor(delivery->arena, key)});
    else if ((item = range_map_find(&router->cache, key)))
        item->leader = member_after(router, &item->range, delivery->to);
}

static RangeResponse **exchange(Delivery *delivery)
{
    Router *router = delivery->router;
    Arena *arena = delivery->arena;
    RangeBatchResponse *reply = NEW_MESSAGE(arena, range_batch_response);
    Error *error =
        delivery->to == runtime_node(router->runtime)
            ? router->local_handler(router->local_service, arena, &delivery->batch, reply)
            : rpc_call(router->runtime, arena, delivery->to, &range_batch_method, &delivery->batch,
                       (void **)&reply);
    if (!error) {
        ASSERT(reply->n_responses == delivery->batch.n_requests);
        return reply->responses;
    }
    delivery->has_failed = true;
    RangeResponse **refusals = NEW_ARRAY(arena, RangeResponse *, delivery->batch.n_requests);
    for (size_t i = 0; i < delivery->batch.n_requests; i++) {
        refusals[i] = NEW_MESSAGE(arena, range_response);
        refusals[i]->is_refused = true;
    }
    return refusals;
}

static void deliver(void *argument)
{
    Delivery *delivery = argument;
    delivery->responses = exchange(delivery);
    for (size_t i = 0; i < delivery->batch.n_requests; i++)
        learn(delivery, delivery->batch.requests[i], delivery->responses[i]);
}

static RangeBatch *batch_for(DeliveryList *deliveries, Router *router, Arena *arena, NodeId to)
{
    EACH(delivery, *deliveries) {
        if (delivery->to == to)
            return &delivery->batch;
    }
    APPEND(arena, deliveries, {router, arena, to, .batch = RANGE_BATCH__INIT});
    RangeBatch *batch = &LAST(*deliveries).batch;
    for (NodeId node = 1; node <= liveness_node_count(router->liveness); node++) {
        if (!liveness_is_live(router->liveness, node))
            MESSAGE_APPEND(arena, batch, unreachable, node);
    }
    return batch;
}

void deliveries_add(DeliveryList *deliveries, Router *router, Arena *arena, NodeId to,
                    RangeRequest *request)
{
    RangeBatch *batch = batch_for(deliveries, router, arena, to);
    MESSAGE_APPEND(arena, batch, requests, request);
}

void deliveries_run(DeliveryList deliveries)
{
    if (deliveries.count == 0)
        return;
    Runtime *runtime = deliveries.items[0].router->runtime;
    FiberGroup others = {0};
    for (size_t i = 1; i < deliveries.count; i++)
        fiber_group_spawn(runtime, &others, "range-batch", deliver, &deliveries.items[i]);
    deliver(&deliveries.items[0]);
    fiber_group_wait(runtime, &others, "the other nodes of a request");
}
