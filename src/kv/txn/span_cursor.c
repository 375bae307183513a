#include "kv/txn/span_cursor.h"

static Span rest_of(const SpanCursor *cursor, size_t index)
{
    Span span = cursor->spans.items[index];
    return span_intersection(span, (Span){buffer_bytes(&cursor->position), span.end});
}

static void move_to(SpanCursor *cursor, Bytes key)
{
    cursor->position.size = 0;
    buffer_append(&cursor->position, key);
    while (!span_cursor_is_done(cursor) && span_is_empty(rest_of(cursor, cursor->current)))
        cursor->current++;
}

SpanCursor span_cursor(Arena *arena, SpanList spans)
{
    SpanCursor cursor = {spans, .position = {.arena = arena}};
    move_to(&cursor, (Bytes){0});
    return cursor;
}

bool span_cursor_is_done(const SpanCursor *cursor)
{
    return cursor->current == cursor->spans.count;
}

RangeRequest *span_cursor_request(const SpanCursor *cursor, Arena *arena, RangeOperation operation,
                                  size_t most)
{
    RangeRequest *request = NEW_MESSAGE(arena, range_request);
    request->operation = operation;
    for (size_t i = cursor->current; i < cursor->spans.count && request->n_spans < most; i++) {
        Span span = rest_of(cursor, i);
        if (i == cursor->current)
            span.start = bytes_copy(arena, span.start);
        if (!span_is_empty(span))
            MESSAGE_APPEND(arena, request, spans, kv_span_new(arena, span));
    }
    return request;
}

/* RANGE-7 */
void span_cursor_advance(SpanCursor *cursor, const RangeRequest *request, const Findings *findings)
{
    bool is_whole = findings->resume_key.len == 0;
    move_to(cursor, bytes_of_field(is_whole ? request->spans[request->n_spans - 1]->end
                                            : findings->resume_key));
}
