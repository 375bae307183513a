#include "base/list.h"

#include <string.h>

void *list_grow(Arena *arena, const void *items, size_t count, size_t *capacity, size_t item_size)
{
    *capacity = MAX(4, 2 * count);
    void *grown = arena_allocate_uninitialized(arena, *capacity * item_size);
    return count > 0 ? memcpy(grown, items, count * item_size) : grown;
}

void list_remove(void *items, size_t *count, size_t position, size_t item_size)
{
    ASSERT(position < *count);
    char *gap = (char *)items + position * item_size;
    memmove(gap, gap + item_size, (--*count - position) * item_size);
}

bool list_has_index(IndexList list, uint32_t index)
{
    EACH(item, list) {
        if (*item == index)
            return true;
    }
    return false;
}
