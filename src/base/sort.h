/* A stable sort. qsort leaves the order of equal items to the C library, and so the trace too. */
#pragma once

#include "base/arena.h"

typedef int Comparator(const void *left, const void *right, void *context);

/* Takes a temporary copy of the items from the heap under `arena`. */
void sort_stable(Arena *arena, void *items, size_t count, size_t item_size, Comparator *compare,
                 void *context);

#define SORT(arena, list, compare, context)                                                        \
    sort_stable(arena, (list).items, (list).count, sizeof *(list).items, compare, context)
