#include "kv/range/router.h"

#include <string.h>

#include "kv/range/range_map.h"
#include "runtime/event.h"
#include "runtime/fault.h"
#include "runtime/fiber.h"

enum {
    ADDRESSES_PER_LOOKUP = 16,
    MAX_REFUSALS = 1000,
};

const RpcMethod range_batch_method = {"range-batch", &range_batch__descriptor,
                                      &range_batch_response__descriptor};

struct Router {
    Runtime *runtime;
    RpcHandler *local_handler;
    void *local_service;
    RangeMap cache; /* of RangeDescriptor */
};

Router *router_create(Runtime *runtime, Arena *arena, RpcHandler *handler, void *service)
{
    Router *router = NEW(arena, Router);
    *router = (Router){runtime, handler, service,
                       .cache = {runtime_heap(runtime), .item_size = sizeof(RangeDescriptor)}};
    return router;
}

Bytes request_first_key(const RangeRequest *request)
{
    return bytes_of_field(request->n_rows > 0 ? request->rows[0]->key : request->spans[0]->start);
}

void router_forget(Router *router, Span span)
{
    range_map_remove(&router->cache, span);
}

/* RANGE-4: news can arrive late, and must not displace what is newer. */
static void remember(Router *router, const RangeDescriptor *range)
{
    Span rest = range_span(range);
    const RangeDescriptor *known = NULL;
    while ((known = range_map_first_in(&router->cache, rest))) {
        if (known->generation >= range->generation)
            return;
        rest.start = bytes_of_field(known->end);
    }
    range_map_put(&router->cache, range);
}

static void forget_key(Router *router, Arena *arena, Bytes key)
{
    router_forget(router, (Span){key, bytes_successor(arena, key)});
}

/* RANGE-3 */
static void learn(Router *router, Arena *arena, const RangeRequest *request,
                  const RangeResponse *response)
{
    if (response->is_refused || request->operation == RANGE_OPERATION__RANGE_MOVE)
        forget_key(router, arena, request_first_key(request));
    if (response->range)
        remember(router, response->range);
}

/* One batch on its way to one node. */
typedef struct Delivery {
    Router *router;
    Arena *arena;
    NodeId to;
    RangeBatch batch;
    RangeBatchResponse *reply;
    Error *error;
} Delivery;

typedef LIST(Delivery) DeliveryList;

static Error *exchange(Delivery *delivery)
{
    Router *router = delivery->router;
    Arena *arena = delivery->arena;
    if (delivery->to != runtime_node(router->runtime))
        return rpc_call(router->runtime, arena, delivery->to, &range_batch_method, &delivery->batch,
                        (void **)&delivery->reply);
    delivery->reply = NEW_MESSAGE(arena, range_batch_response);
    return router->local_handler(router->local_service, arena, &delivery->batch, delivery->reply);
}

static Error *deliver(Delivery *delivery)
{
    TRY(exchange(delivery));
    ASSERT(delivery->reply);
    if (delivery->reply->n_responses != delivery->batch.n_requests)
        return error_new(delivery->arena, SQLSTATE_PROTOCOL_VIOLATION,
                         "node %u did not answer each request once", delivery->to);
    for (size_t i = 0; i < delivery->batch.n_requests; i++)
        learn(delivery->router, delivery->arena, delivery->batch.requests[i],
              delivery->reply->responses[i]);
    return NULL;
}

Error *router_try(Router *router, Arena *arena, const RangeDescriptor *range, RangeRequest *request,
                  RangeResponse **response)
{
    request->generation = range->generation;
    Delivery delivery = {router, arena, range->leaseholder, .batch = RANGE_BATCH__INIT};
    delivery.batch.requests = &request;
    delivery.batch.n_requests = 1;
    TRY(deliver(&delivery));
    *response = delivery.reply->responses[0];
    return NULL;
}

Error *router_check_patience(Arena *arena, size_t refusals)
{
    if (refusals < MAX_REFUSALS)
        return NULL;
    return error_new(arena, SQLSTATE_INTERNAL_ERROR, "a request was refused %zu times in a row",
                     refusals);
}

/* RANGE-2: the next few addresses come along, since a scan will want them. */
static Error *look_up(Router *router, Arena *arena, Bytes key, RangeDescriptor **range)
{
    RangeRequest *request = NEW_MESSAGE(arena, range_request);
    request->operation = RANGE_OPERATION__RANGE_SCAN;
    request->amount = ADDRESSES_PER_LOOKUP;
    MESSAGE_APPEND(arena, request, spans, kv_span_new(arena, range_addresses_from(arena, key)));
    RangeResponse *response = NULL;
    TRY(router_try(router, arena, range_root(arena), request, &response));

    /* Backwards, to end on the address that was asked for. */
    *range = NULL;
    for (size_t i = response->n_rows; i-- > 0;) {
        TRY(range_decode(arena, kv_row_value(response->rows[i]), range));
        remember(router, *range);
    }
    if (!*range || !span_contains(range_span(*range), key))
        return error_new(arena, SQLSTATE_DATA_CORRUPTED, "no range holds a key");
    EVENT(router->runtime, "range-looked-up", NUMBER_FIELD("range", (*range)->id),
          NUMBER_FIELD("leaseholder", (*range)->leaseholder));
    return NULL;
}

Error *router_locate(Router *router, Arena *arena, Bytes key, RangeDescriptor **range)
{
    if (bytes_compare(key, bytes_of_text(KV_FIRST_KEY)) < 0) {
        *range = range_root(arena);
        return NULL;
    }
    const RangeDescriptor *cached = range_map_find(&router->cache, key);
    if (!cached || fault_fires(router->runtime, "range/cache-miss"))
        return look_up(router, arena, key, range);
    *range = range_copy(arena, cached);
    return NULL;
}

typedef LIST(const RangeRequest *) RequestList;

/* A call of router_send. Its parts borrow runs of the whole request's rows. */
typedef struct Sending {
    Router *router;
    Arena *arena;
    const RangeRequest *whole;
    KvRow **answers;
} Sending;

static RangeRequest *part_of(const Sending *sending, KvRow **rows, size_t count)
{
    RangeRequest *part = arena_copy(sending->arena, sending->whole, sizeof *part);
    part->rows = rows;
    part->n_rows = count;
    return part;
}

static RangeBatch *batch_for(const Sending *sending, DeliveryList *deliveries, NodeId node)
{
    EACH(delivery, *deliveries)
        if (delivery->to == node)
            return &delivery->batch;
    APPEND(sending->arena, deliveries,
           {sending->router, sending->arena, node, .batch = RANGE_BATCH__INIT});
    return &LAST(*deliveries).batch;
}

static Error *cut_by_range(const Sending *sending, const RangeRequest *request,
                           DeliveryList *deliveries)
{
    KvRow **end = request->rows + request->n_rows;
    for (KvRow **row = request->rows; row < end;) {
        RangeDescriptor *range = NULL;
        TRY(router_locate(sending->router, sending->arena, bytes_of_field((*row)->key), &range));
        ASSERT(range);
        KvRow **first = row++;
        while (row < end && span_contains(range_span(range), bytes_of_field((*row)->key)))
            row++;

        RangeRequest *part = part_of(sending, first, row - first);
        part->generation = range->generation;
        RangeBatch *batch = batch_for(sending, deliveries, range->leaseholder);
        MESSAGE_APPEND(sending->arena, batch, requests, part);
    }
    return NULL;
}

static void run_delivery(void *argument)
{
    Delivery *delivery = argument;
    delivery->error = deliver(delivery);
}

/* RANGE-5 */
static void deliver_together(Runtime *runtime, DeliveryList deliveries)
{
    FiberGroup others = {0};
    for (size_t i = 1; i < deliveries.count; i++)
        fiber_group_spawn(runtime, &others, "range-batch", run_delivery, &deliveries.items[i]);
    if (deliveries.count > 0)
        run_delivery(&deliveries.items[0]);
    fiber_group_wait(runtime, &others, "the other nodes of a request");
}

static Error *collect(const Sending *sending, const Delivery *delivery, RequestList *refused)
{
    TRY(delivery->error);
    for (size_t i = 0; i < delivery->batch.n_requests; i++) {
        const RangeRequest *part = delivery->batch.requests[i];
        const RangeResponse *response = delivery->reply->responses[i];
        if (response->is_refused)
            APPEND(sending->arena, refused, part);
        else if (sending->answers && response->n_rows != part->n_rows)
            return error_new(sending->arena, SQLSTATE_PROTOCOL_VIOLATION,
                             "node %u did not answer each key once", delivery->to);
        else if (sending->answers)
            memcpy(sending->answers + (part->rows - sending->whole->rows), response->rows,
                   part->n_rows * sizeof(KvRow *));
    }
    return NULL;
}

/* RANGE-6: a refused part is cut afresh, since its keys may now lie in several ranges. */
static Error *send_until_served(const Sending *sending, const RangeRequest *request)
{
    RequestList waiting = {0};
    APPEND(sending->arena, &waiting, request);
    for (size_t round = 0; waiting.count > 0; round++) {
        TRY(router_check_patience(sending->arena, round));
        DeliveryList deliveries = {0};
        EACH(part, waiting)
            TRY(cut_by_range(sending, *part, &deliveries));
        deliver_together(sending->router->runtime, deliveries);

        waiting = (RequestList){0};
        EACH(delivery, deliveries)
            TRY(collect(sending, delivery, &waiting));
    }
    return NULL;
}

Error *router_send(Router *router, Arena *arena, const RangeRequest *request, KvRow **answers)
{
    Sending sending = {router, arena, request, answers};
    for (size_t next = 0; next < request->n_rows;) {
        size_t first = next;
        for (size_t bytes = 0; next < request->n_rows && bytes < MESSAGE_BYTES; next++)
            bytes += kv_row_bytes(request->rows[next]);
        TRY(send_until_served(&sending, part_of(&sending, request->rows + first, next - first)));
    }
    return NULL;
}
