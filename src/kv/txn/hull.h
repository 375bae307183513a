/* The least span that covers many, for a transaction that has no room left to list them. */
#pragma once

#include "base/buffer.h"

typedef struct Hull {
    Buffer start;
    Buffer end;
} Hull;

/* It covers nothing, and grows in `arena`. */
Hull hull_new(Arena *arena);

void hull_clear(Hull *hull);

/* Copies what it needs of the span, which is not empty. */
void hull_widen(Hull *hull, Span span);

bool hull_is_empty(const Hull *hull);

/* Borrowed, until the hull next changes. */
Span hull_span(const Hull *hull);

/* Takes room for one more entry of a list, with keys of this size. False once it has run out. */
bool room_take(size_t *room_bytes, size_t key_bytes);
