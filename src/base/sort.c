#include "base/sort.h"

#include <string.h>

typedef struct Sorting {
    size_t item_size;
    Comparator *compare;
    void *context;
    uint8_t *spare; /* room for half of the items */
} Sorting;

static void merge_sort(const Sorting *sorting, uint8_t *items, size_t count)
{
    if (count < 2)
        return;
    size_t size = sorting->item_size;
    size_t half = count / 2;
    uint8_t *right = items + half * size;
    merge_sort(sorting, items, half);
    merge_sort(sorting, right, count - half);
    if (sorting->compare(right - size, right, sorting->context) <= 0)
        return;

    uint8_t *left = memcpy(sorting->spare, items, half * size);
    const uint8_t *left_end = left + half * size;
    const uint8_t *right_end = items + count * size;
    for (; left < left_end && right < right_end; items += size) {
        uint8_t **least = sorting->compare(left, right, sorting->context) <= 0 ? &left : &right;
        memcpy(items, *least, size);
        *least += size;
    }
    memcpy(items, left, (size_t)(left_end - left));
}

void sort_stable(Arena *arena, void *items, size_t count, size_t item_size, Comparator *compare,
                 void *context)
{
    if (count < 2)
        return;
    Arena *scratch = arena_create_child(arena);
    uint8_t *spare = arena_allocate_uninitialized(scratch, count / 2 * item_size);
    merge_sort(&(Sorting){item_size, compare, context, spare}, items, count);
    arena_destroy(scratch);
}
