/*
 * Takes requests to the ranges that hold their keys, by a cache of addresses that may be stale
 * and that every response corrects. Calls that return an Error may yield.
 */
#pragma once

#include "kv/range/descriptor.h"
#include "runtime/rpc.h"

typedef struct Router Router;

/* From a RangeBatch to a RangeBatchResponse. */
extern const RpcMethod range_batch_method;

/* Batches for the node itself go straight to `handler`, with nothing packed. */
Router *router_create(Runtime *runtime, Arena *arena, RpcHandler *handler, void *service);

/* Where `key` is believed to be, as a copy in `arena`. */
Error *router_locate(Router *router, Arena *arena, Bytes key, RangeDescriptor **range);

/* Drops the cached addresses of `span`. */
void router_forget(Router *router, Span span);

/*
 * Cuts a request at the bounds of ranges, and sends the parts until each is served. `answers` is
 * NULL, or else gets a row for each of the request's. After an error any parts may have been done.
 */
Error *router_send(Router *router, Arena *arena, const RangeRequest *request, KvRow **answers);

/* Sends a request that lies within `range`, once. The response may be a refusal. */
Error *router_try(Router *router, Arena *arena, const RangeDescriptor *range, RangeRequest *request,
                  RangeResponse **response);

/* For whoever retries after refusals: an error once there were too many in a row. */
Error *router_check_patience(Arena *arena, size_t refusals);

/* The least key that a request, which has rows or spans, touches. */
Bytes request_first_key(const RangeRequest *request);
