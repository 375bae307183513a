#include "base/list.h"

#include <string.h>

void *list_grow(Arena *arena, const void *items, size_t count, size_t *capacity, size_t item_size)
{
    *capacity = MAX(4, 2 * count);
    void *grown = arena_allocate_uninitialized(arena, *capacity * item_size);
    return count > 0 ? memcpy(grown, items, count * item_size) : grown;
}
