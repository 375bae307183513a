#include "kv/range/router.h"

#include <string.h>

#include "base/buffer.h"
#include "kv/range/delivery.h"
#include "runtime/event.h"
#include "runtime/fault.h"
#include "runtime/fiber.h"
#include "runtime/reach.h"

#define REQUEST_PATIENCE (10 * SECONDS)
#define LOOKUP_PATIENCE (1 * SECONDS)
#define FIRST_PAUSE (2 * MILLISECONDS)

enum {
    ADDRESSES_PER_LOOKUP = 64,
    QUICK_ATTEMPTS = 3, /* enough to follow a hint or two */
    PAUSE_QUADRUPLINGS = 4,
};

Router *router_create(Runtime *runtime, Arena *arena, const Liveness *liveness, RpcHandler *handler,
                      void *service)
{
    Router *router = NEW(arena, Router);
    *router =
        (Router){runtime, liveness, handler, service, .cache = {.heap = runtime_heap(runtime)}};
    return router;
}

void router_remember(Router *router, const RangeDescriptor *range)
{
    range_map_offer(&router->cache, range);
}

void router_remember_route(Router *router, Route route)
{
    RangeItem *item = range_map_offer(&router->cache, route.range);
    if (item)
        item->leader = route.node;
}

void router_forget(Router *router, Span span)
{
    range_map_remove(&router->cache, span);
}

/* RANGE-5 */
RangeDescriptor *router_poll(Router *router, Arena *arena, Bytes key)
{
    RangeRequest *request = request_for_key(arena, RANGE_OPERATION__RANGE_DESCRIBE, key);
    DeliveryList deliveries = {0};
    for (NodeId node = 1; node <= liveness_node_count(router->liveness); node++) {
        if (liveness_is_live(router->liveness, node))
            deliveries_add(&deliveries, router, arena, node, request);
    }
    deliveries_run(deliveries);

    RangeDescriptor *newest = NULL;
    EACH(delivery, deliveries) {
        RangeDescriptor *range = delivery->responses[0]->range;
        if (range && (!newest || range->generation > newest->generation))
            newest = range;
    }
    return newest;
}

typedef struct Patience {
    Nanoseconds deadline;
    size_t failures;
} Patience;

static Patience patience_for(const Router *router, Nanoseconds duration)
{
    return (Patience){.deadline = runtime_now(router->runtime) + duration};
}

/* RANGE-8: after a failure. Once hints have not helped, it pauses, and at times asks everybody. */
static Error *persist(Router *router, Arena *arena, Patience *patience, Bytes key)
{
    if (++patience->failures < QUICK_ATTEMPTS)
        return NULL;
    PROBE_IF(runtime_now(router->runtime) >= patience->deadline, "range/unavailable");
    if (runtime_now(router->runtime) >= patience->deadline)
        return error_new(arena, SQLSTATE_CONNECTION_FAILURE,
                         "a range is unavailable: a majority of its replicas cannot be reached");
    size_t pauses = patience->failures - QUICK_ATTEMPTS;
    fiber_sleep_interruptibly(router->runtime, FIRST_PAUSE << 2 * MIN(pauses, PAUSE_QUADRUPLINGS));
    TRY(fiber_check_interruption(router->runtime, arena));
    if (pauses % 2 == 1)
        router_poll(router, arena, key);
    return NULL;
}

static Error *sweep(Router *router, Arena *arena, const RangeRequest *request, Span span,
                    Nanoseconds patience, Findings **findings);

/* RANGE-2: the next few addresses come along, since a scan will want them. */
static Error *read_addresses(Router *router, Arena *arena, Bytes key, uint64_t count)
{
    RangeRequest request = RANGE_REQUEST__INIT;
    request.operation = RANGE_OPERATION__RANGE_SCAN;
    request.amount = count;
    Findings *findings = NULL;
    TRY(sweep(router, arena, &request, range_addresses_from(arena, key), LOOKUP_PATIENCE,
              &findings));
    for (size_t i = 0; i < findings->n_rows; i++)
        router_remember(router, range_decode(arena, kv_row_value(findings->rows[i])));
    EVENT(router->runtime, "range-looked-up", BYTES_FIELD("key", key),
          NUMBER_FIELD("addresses", findings->n_rows));
    return NULL;
}

Error *router_load_root(Router *router, Arena *arena)
{
    return read_addresses(router, arena, bytes_of_text(ADDRESS_PREFIX), UINT32_MAX);
}

typedef struct ReadAhead {
    Router *router;
    Arena *arena; /* that it lives in */
    Bytes key;
} ReadAhead;

/* If this fails, the addresses are read when they are first needed. */
static void read_ahead(void *argument)
{
    const ReadAhead *ahead = argument;
    read_addresses(ahead->router, ahead->arena, ahead->key, ADDRESSES_PER_LOOKUP);
    arena_destroy(ahead->arena);
}

static void start_reading_ahead(Router *router, Bytes key)
{
    Arena *arena = arena_create(runtime_heap(router->runtime));
    ReadAhead ahead = {router, arena, bytes_copy(arena, key)};
    fiber_spawn(router->runtime, "addresses", read_ahead, arena_copy(arena, &ahead, sizeof ahead));
}

/* RANGE-2: no address is newer than what a range's own leader knows. */
static bool find_own_lease(Router *router, Arena *arena, Bytes key, Route *route)
{
    RangeBatch batch = RANGE_BATCH__INIT;
    MESSAGE_APPEND(arena, &batch, requests,
                   request_for_key(arena, RANGE_OPERATION__RANGE_DESCRIBE, key));
    RangeBatchResponse reply = RANGE_BATCH_RESPONSE__INIT;
    NodeId self = runtime_node(router->runtime);
    if (router->local_handler(router->local_service, arena, &batch, &reply) ||
        !reply.responses[0]->range || reply.responses[0]->leader != self)
        return false;
    router_remember_route(router, (Route){reply.responses[0]->range, self});
    start_reading_ahead(router, key);
    return router_cached_route(router, key, route);
}

static bool find_route(Router *router, Arena *arena, Bytes key, Route *route)
{
    bool is_data = bytes_compare(key, bytes_of_text(KV_FIRST_KEY)) >= 0;
    bool is_known = router_cached_route(router, key, route) ||
                    (is_data && find_own_lease(router, arena, key, route));
    if (is_known && !(is_data && fault_fires(router->runtime, "range/cache-miss")))
        return true;
    if (key_has_address(key))
        read_addresses(router, arena, key, ADDRESSES_PER_LOOKUP);
    if (router_cached_route(router, key, route))
        return true;
    PROBE_IF(is_data, "range/address-missing");
    router_poll(router, arena, key);
    return router_cached_route(router, key, route);
}

/* The route is good until the next yield. */
static Error *locate(Router *router, Arena *arena, Patience *patience, Bytes key, Route *route)
{
    while (!find_route(router, arena, key, route))
        TRY(persist(router, arena, patience, key));
    return NULL;
}

Error *router_locate(Router *router, Arena *arena, Bytes key, Route *route)
{
    Patience patience = patience_for(router, REQUEST_PATIENCE);
    TRY(locate(router, arena, &patience, key, route));
    route->range = range_copy(arena, route->range);
    return NULL;
}

/* RANGE-19: a reverse scan is anchored afresh for each attempt, since its range may have split. */
static Error *locate_request(Router *router, Arena *arena, Patience *patience,
                             RangeRequest *request, Route *route)
{
    if (!request->is_reverse)
        return locate(router, arena, patience, request_first_key(request), route);
    Bytes end = request_end_key(request);
    Bytes key = key_shortly_before(arena, end);
    do {
        request->anchor = bytes_to_field(key);
        TRY(locate(router, arena, patience, key, route));
        PROBE_IF(bytes_compare(range_span(route->range).end, end) < 0,
                 "range/reverse-anchor-moved");
        key = bytes_copy(arena, range_span(route->range).end);
    } while (bytes_compare(key, end) < 0);
    return NULL;
}

static Error *ask(Router *router, Arena *arena, RangeRequest *request, Patience patience,
                  RangeResponse **response, bool *has_lost_call)
{
    for (;;) {
        Route route;
        TRY(locate_request(router, arena, &patience, request, &route));
        request->generation = route.range->generation;
        DeliveryList deliveries = {0};
        deliveries_add(&deliveries, router, arena, route.node, request);
        deliveries_run(deliveries);
        ASSERT(deliveries.items);
        *response = deliveries.items[0].responses[0];
        *has_lost_call |= deliveries.items[0].has_failed;
        PROBE_IF(deliveries.items[0].has_failed, "range/call-lost");
        if (!(*response)->is_refused)
            return NULL;
        TRY(persist(router, arena, &patience, request_first_key(request)));
    }
}

Error *router_ask(Router *router, Arena *arena, RangeRequest *request, RangeResponse **response)
{
    return router_ask_noting_loss(router, arena, request, response, &(bool){false});
}

Error *router_ask_noting_loss(Router *router, Arena *arena, RangeRequest *request,
                              RangeResponse **response, bool *has_lost_call)
{
    *has_lost_call = false;
    return ask(router, arena, request, patience_for(router, REQUEST_PATIENCE), response,
               has_lost_call);
}

static void join_findings(Arena *arena, Findings *whole, const Findings *part, bool with_rows)
{
    for (size_t i = 0; with_rows && i < part->n_rows; i++)
        MESSAGE_APPEND(arena, whole, rows, part->rows[i]);
    for (size_t i = 0; i < part->n_conflicts; i++)
        MESSAGE_APPEND(arena, whole, conflicts, part->conflicts[i]);
    whole->is_outdated |= part->is_outdated;
}

static Error *sweep(Router *router, Arena *arena, const RangeRequest *request, Span span,
                    Nanoseconds patience, Findings **findings)
{
    bool is_scan = request->operation == RANGE_OPERATION__RANGE_SCAN;
    *findings = NEW_MESSAGE(arena, findings);
    while (span.start.size > 0 && !(is_scan && (*findings)->n_rows >= request->amount)) {
        RangeRequest part = *request;
        MESSAGE_APPEND(arena, &part, spans, kv_span_new(arena, span));
        RangeResponse *response = NULL;
        TRY(ask(router, arena, &part, patience_for(router, patience), &response, &(bool){false}));
        join_findings(arena, *findings, response->findings, true);
        span.start = bytes_of_field(response->findings->resume_key);
    }
    return NULL;
}

Error *router_sweep(Router *router, Arena *arena, const RangeRequest *request, Span span,
                    Findings **findings)
{
    return sweep(router, arena, request, span, REQUEST_PATIENCE, findings);
}

typedef LIST(const RangeRequest *) RequestList;

/* A call of router_send. Its parts borrow runs of the whole request's rows. */
typedef struct Sending {
    Router *router;
    Arena *arena;
    const RangeRequest *whole;
    Findings *findings;
    Patience patience;
    bool *has_repeated;
} Sending;

static RangeRequest *part_of(const Sending *sending, KvRow **rows, size_t count)
{
    RangeRequest *part = arena_copy(sending->arena, sending->whole, sizeof *part);
    part->rows = rows;
    part->n_rows = count;
    return part;
}

static Error *cut_by_range(Sending *sending, const RangeRequest *request, DeliveryList *deliveries)
{
    KvRow **end = request->rows + request->n_rows;
    for (KvRow **row = request->rows; row < end;) {
        Route route;
        TRY(locate(sending->router, sending->arena, &sending->patience, bytes_of_field((*row)->key),
                   &route));
        KvRow **first = row++;
        while (row < end && span_contains(range_span(route.range), bytes_of_field((*row)->key)))
            row++;

        PROBE_IF(row < end && sending->patience.failures > 0, "range/part-cut-again");
        RangeRequest *part = part_of(sending, first, row - first);
        part->generation = route.range->generation;
        deliveries_add(deliveries, sending->router, sending->arena, route.node, part);
    }
    return NULL;
}

/* The answers to a get go to the places of their keys. */
static void collect(Sending *sending, const RangeRequest *part, const Findings *findings)
{
    bool is_get = part->operation == RANGE_OPERATION__RANGE_GET;
    join_findings(sending->arena, sending->findings, findings, !is_get);
    if (is_get && !findings->is_outdated) {
        ASSERT(findings->n_rows == part->n_rows);
        memcpy(sending->findings->rows + (part->rows - sending->whole->rows), findings->rows,
               part->n_rows * sizeof(KvRow *));
    }
    sending->patience = patience_for(sending->router, REQUEST_PATIENCE);
}

/* RANGE-6: a refused part is cut afresh, since its keys may now lie in several ranges. */
static Error *send_until_served(Sending *sending, const RangeRequest *request)
{
    Arena *arena = sending->arena;
    RequestList waiting = {0};
    APPEND(arena, &waiting, request);
    for (;;) {
        DeliveryList deliveries = {0};
        EACH(part, waiting)
            TRY(cut_by_range(sending, *part, &deliveries));
        deliveries_run(deliveries);

        waiting = (RequestList){0};
        EACH(delivery, deliveries) {
            for (size_t i = 0; i < delivery->batch.n_requests; i++) {
                if (delivery->responses[i]->is_refused)
                    APPEND(arena, &waiting, delivery->batch.requests[i]);
                else
                    collect(sending, delivery->batch.requests[i], delivery->responses[i]->findings);
            }
        }
        if (waiting.count == 0)
            return NULL;
        *sending->has_repeated = true;
        TRY(persist(sending->router, arena, &sending->patience, request_first_key(LAST(waiting))));
    }
}

Error *router_send(Router *router, Arena *arena, const RangeRequest *request, Findings **findings)
{
    return router_send_noting_repeats(router, arena, request, findings, &(bool){false});
}

Error *router_send_noting_repeats(Router *router, Arena *arena, const RangeRequest *request,
                                  Findings **findings, bool *has_repeated)
{
    *findings = NEW_MESSAGE(arena, findings);
    if (request->operation == RANGE_OPERATION__RANGE_GET) {
        (*findings)->rows = NEW_ARRAY(arena, KvRow *, request->n_rows);
        (*findings)->n_rows = request->n_rows;
    }
    Sending sending = {
        router, arena, request, *findings, patience_for(router, REQUEST_PATIENCE), has_repeated};
    for (size_t next = 0; next < request->n_rows;) {
        size_t first = next;
        for (size_t bytes = 0; next < request->n_rows && bytes < MESSAGE_BYTES; next++)
            bytes += kv_row_bytes(request->rows[next]);
        TRY(send_until_served(&sending, part_of(&sending, request->rows + first, next - first)));
    }
    return NULL;
}
