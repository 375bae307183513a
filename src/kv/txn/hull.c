#include "kv/txn/hull.h"

enum {
    BYTES_OF_AN_ENTRY = 32 /* beside its keys */
};

Hull hull_new(Arena *arena)
{
    return (Hull){{.arena = arena}, {.arena = arena}};
}

void hull_clear(Hull *hull)
{
    hull->start.size = hull->end.size = 0;
}

static void replace(Buffer *bound, Bytes key)
{
    bound->size = 0;
    buffer_append(bound, key);
}

void hull_widen(Hull *hull, Span span)
{
    if (hull_is_empty(hull) || bytes_compare(span.start, buffer_bytes(&hull->start)) < 0)
        replace(&hull->start, span.start);
    if (bytes_compare(span.end, buffer_bytes(&hull->end)) > 0)
        replace(&hull->end, span.end);
}

bool hull_is_empty(const Hull *hull)
{
    return hull->end.size == 0;
}

Span hull_span(const Hull *hull)
{
    return (Span){buffer_bytes(&hull->start), buffer_bytes(&hull->end)};
}

bool room_take(size_t *room_bytes, size_t key_bytes)
{
    *room_bytes -= MIN(*room_bytes, key_bytes + BYTES_OF_AN_ENTRY);
    return *room_bytes > 0;
}
