#include "base/span_list.h"

#include "base/sort.h"

static int compare_starts(const void *left, const void *right, void *context)
{
    (void)context;
    return bytes_compare(((const Span *)left)->start, ((const Span *)right)->start);
}

void span_list_sort(Arena *arena, SpanList spans)
{
    SORT(arena, spans, compare_starts, NULL);
}
