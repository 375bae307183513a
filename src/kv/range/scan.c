/*
 * RANGE-7: a scan keeps its own position, which only a served request advances, and only as far as
 * that request reached. Descriptors say where to ask, never where to go on from.
 */
#include "kv/range/scan.h"

#include "base/buffer.h"
#include "kv/range/router.h"
#include "runtime/knob.h"

enum {
    SPARE_SPANS = 16, /* in a request, beyond one for each row wanted: spans may turn out empty */
};

struct Scan {
    Runtime *runtime;
    Router *router;
    Timestamp timestamp;
    SpanList spans;
    size_t current;  /* the first span that is not finished */
    Buffer position; /* every row below this key has been returned */
};

static Span rest_of(const Scan *scan, size_t index)
{
    Span span = scan->spans.items[index];
    return span_intersection(span, (Span){buffer_bytes(&scan->position), span.end});
}

static void advance(Scan *scan, Bytes key)
{
    scan->position.size = 0;
    buffer_append(&scan->position, key);
    while (scan->current < scan->spans.count && span_is_empty(rest_of(scan, scan->current)))
        scan->current++;
}

Scan *scan_create(Runtime *runtime, Router *router, Arena *arena, Timestamp timestamp,
                  SpanList spans)
{
    Scan *scan = NEW(arena, Scan);
    *scan = (Scan){runtime, router, timestamp, spans, .position = {.arena = arena}};
    advance(scan, (Bytes){0});
    return scan;
}

static RangeRequest *next_request(const Scan *scan, Arena *arena, Span range, size_t max_rows)
{
    RangeRequest *request = NEW_MESSAGE(arena, range_request);
    request->operation = RANGE_OPERATION__RANGE_SCAN;
    request->timestamp = scan->timestamp;
    request->amount = MIN(max_rows, knob_value(scan->runtime, KNOB_SCAN_PAGE_ROWS));

    size_t end = MIN(scan->spans.count, scan->current + request->amount + SPARE_SPANS);
    for (size_t i = scan->current; i < end; i++) {
        Span span = span_intersection(rest_of(scan, i), range);
        if (span_is_empty(span))
            break;
        MESSAGE_APPEND(arena, request, spans, kv_span_new(arena, span));
    }
    return request;
}

static Error *ask_once(Scan *scan, Arena *arena, size_t max_rows, RangeResponse **response)
{
    RangeDescriptor *range = NULL;
    TRY(router_locate(scan->router, arena, rest_of(scan, scan->current).start, &range));
    RangeRequest *request = next_request(scan, arena, range_span(range), max_rows);
    TRY(router_try(scan->router, arena, range, request, response));

    if ((*response)->resume_key.len > 0)
        advance(scan, bytes_of_field((*response)->resume_key));
    else if (!(*response)->is_refused)
        advance(scan, bytes_of_field(request->spans[request->n_spans - 1]->end));
    return NULL;
}

static KeyValueList rows_of(Arena *arena, const RangeResponse *response)
{
    KeyValueList rows = {NEW_ARRAY(arena, KeyValue, response->n_rows), .count = response->n_rows};
    for (size_t i = 0; i < rows.count; i++)
        rows.items[i] =
            (KeyValue){bytes_of_field(response->rows[i]->key), kv_row_value(response->rows[i])};
    return rows;
}

Error *scan_next_page(Scan *scan, Arena *arena, size_t max_rows, KeyValueList *page)
{
    ASSERT(max_rows > 0);
    *page = (KeyValueList){0};
    size_t refusals = 0;
    while (page->count == 0 && scan->current < scan->spans.count) {
        TRY(router_check_patience(arena, refusals));
        RangeResponse *response = NULL;
        TRY(ask_once(scan, arena, max_rows, &response));
        refusals = response->is_refused ? refusals + 1 : 0;
        *page = rows_of(arena, response);
    }
    return NULL;
}
