/*
 * Takes requests to the leaders of the ranges that hold their keys, by a cache of addresses that
 * may be stale and that every response corrects. Calls that return an Error may yield. They ask
 * again until they are served, or fail with 08006 after about 10 s, when a write may yet take
 * effect. An interruption of the fiber makes them give up sooner, with its reason.
 */
#pragma once

#include "kv/range/liveness.h"
#include "runtime/rpc.h"

typedef struct Router Router;

/* From a RangeBatch to a RangeBatchResponse. */
extern const RpcMethod range_batch_method;

/* Batches for the node itself go straight to `handler`, with nothing packed. */
Router *router_create(Runtime *runtime, Arena *arena, const Liveness *liveness, RpcHandler *handler,
                      void *service);

typedef struct Route {
    RangeDescriptor *range;
    NodeId node; /* a live one, which is believed to lead the range if any does */
} Route;

/* Where `key` is believed to be, as a copy in `arena`. */
Error *router_locate(Router *router, Arena *arena, Bytes key, Route *route);

/* The newest descriptor that any live node's replica has for `key`, or NULL. May yield. */
RangeDescriptor *router_poll(Router *router, Arena *arena, Bytes key);

/* False if the cache does not cover `key`. Does not yield. Borrows from the cache, until it
 * changes. */
bool router_cached_route(Router *router, Bytes key, Route *route);

/* Neither replaces what is newer. */
void router_remember(Router *router, const RangeDescriptor *range);
void router_remember_route(Router *router, Route route);
void router_forget(Router *router, Span span);

/* Caches every first-level address. */
Error *router_load_root(Router *router, Arena *arena);

/* For a request with one row, or with spans: the response of the range of its first key. */
Error *router_ask(Router *router, Arena *arena, RangeRequest *request, RangeResponse **response);

/* The same, and says whether a call failed on the way, which may have taken effect. */
Error *router_ask_noting_loss(Router *router, Arena *arena, RangeRequest *request,
                              RangeResponse **response, bool *has_lost_call);

/* Cuts a request's rows at the bounds of ranges, and joins the findings of the parts. */
Error *router_send(Router *router, Arena *arena, const RangeRequest *request, Findings **findings);

/* The same, and sets the flag if some attempt was not served, and so may yet take effect. */
Error *router_send_noting_repeats(Router *router, Arena *arena, const RangeRequest *request,
                                  Findings **findings, bool *has_repeated);

/* Takes a request over `span`, a range at a time, and joins the findings. A scan stops when full.
 */
Error *router_sweep(Router *router, Arena *arena, const RangeRequest *request, Span span,
                    Findings **findings);
