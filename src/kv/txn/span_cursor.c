#include "kv/txn/span_cursor.h"

/* What is left of the span that comes after `count` others in the cursor's direction. */
static Span rest_of(const SpanCursor *cursor, size_t count)
{
    Bytes position = buffer_bytes(&cursor->position);
    Span span = cursor->spans.items[cursor->is_reverse ? cursor->spans.count - 1 - count : count];
    if (cursor->is_reverse && bytes_compare(position, span.end) < 0)
        span.end = position;
    else if (!cursor->is_reverse && bytes_compare(position, span.start) > 0)
        span.start = position;
    return span;
}

void span_cursor_move_to(SpanCursor *cursor, Bytes key)
{
    cursor->position.size = 0;
    buffer_append(&cursor->position, key);
    while (!span_cursor_is_done(cursor) && span_is_empty(rest_of(cursor, cursor->finished)))
        cursor->finished++;
}

SpanCursor span_cursor(Arena *arena, SpanList spans)
{
    SpanCursor cursor = {spans, .position = {.arena = arena}};
    span_cursor_move_to(&cursor, (Bytes){0});
    return cursor;
}

SpanCursor span_cursor_in_reverse(Arena *arena, SpanList spans)
{
    SpanCursor cursor = {spans, .is_reverse = true, .position = {.arena = arena}};
    span_cursor_move_to(&cursor, bytes_of_text(KV_END_KEY));
    return cursor;
}

bool span_cursor_is_done(const SpanCursor *cursor)
{
    return cursor->finished == cursor->spans.count;
}

Span span_cursor_passed(const SpanCursor *cursor)
{
    Bytes position = buffer_bytes(&cursor->position);
    return cursor->is_reverse ? (Span){position, bytes_of_text(KV_END_KEY)}
                              : (Span){.end = position};
}

RangeRequest *span_cursor_request(const SpanCursor *cursor, Arena *arena, RangeOperation operation,
                                  size_t most)
{
    RangeRequest *request = NEW_MESSAGE(arena, range_request);
    request->operation = operation;
    request->is_reverse = cursor->is_reverse;
    size_t count = MIN(cursor->spans.count - cursor->finished, most);
    for (size_t i = 0; i < count; i++) {
        size_t ahead = cursor->is_reverse ? count - 1 - i : i;
        Span span = rest_of(cursor, cursor->finished + ahead);
        Bytes *near = cursor->is_reverse ? &span.end : &span.start;
        if (ahead == 0) /* it may borrow the position, which is going to change */
            *near = bytes_copy(arena, *near);
        if (ahead == 0 || !span_is_empty(span))
            MESSAGE_APPEND(arena, request, spans, kv_span_new(arena, span));
    }
    return request;
}

/* RANGE-7 */
void span_cursor_advance(SpanCursor *cursor, const RangeRequest *request, const Findings *findings)
{
    if (findings->resume_key.len > 0)
        span_cursor_move_to(cursor, bytes_of_field(findings->resume_key));
    else if (cursor->is_reverse)
        span_cursor_move_to(cursor, bytes_of_field(request->spans[0]->start));
    else
        span_cursor_move_to(cursor, request_end_key(request));
}
