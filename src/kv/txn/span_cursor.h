/*
 * A position in a list of spans. Only a served request advances it, and only as far as that request
 * reached. Descriptors say where to ask, never where to go on from.
 */
#pragma once

#include "base/buffer.h"
#include "kv/range/descriptor.h"

typedef struct SpanCursor {
    SpanList spans;
    bool is_reverse;
    size_t finished; /* how many spans are */
    Buffer position; /* every key below this is dealt with, or in reverse every other key */
} SpanCursor;

/* Borrows the spans, which are sorted and disjoint. */
SpanCursor span_cursor(Arena *arena, SpanList spans);
SpanCursor span_cursor_in_reverse(Arena *arena, SpanList spans);

bool span_cursor_is_done(const SpanCursor *cursor);

/* The keys that it has left behind. Valid until it advances. */
Span span_cursor_passed(const SpanCursor *cursor);

/* A request for the next spans, at most `most` of them. */
RangeRequest *span_cursor_request(const SpanCursor *cursor, Arena *arena, RangeOperation operation,
                                  size_t most);

/* Has a forward cursor go on from `key`, though within the spans that it has not finished. */
void span_cursor_move_to(SpanCursor *cursor, Bytes key);

void span_cursor_advance(SpanCursor *cursor, const RangeRequest *request, const Findings *findings);
