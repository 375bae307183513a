#include "kv/txn/collection.h"

#include "kv/txn/kv_parts.h"

Error *kv_collect(Kv *kv, Arena *arena, Span span)
{
    while (!span_is_empty(span)) {
        RangeRequest *request = request_for_key(arena, RANGE_OPERATION__RANGE_COLLECT, span.start);
        request->timestamp = liveness_horizon(kv->liveness);
        RangeResponse *response = NULL;
        TRY(router_ask(kv->router, arena, request, &response));
        RangeLocation location; /* which an answer from a changed range has corrected */
        TRY(kv_locate(kv, arena, span.start, &location));
        span.start = location.span.end;
    }
    return NULL;
}
