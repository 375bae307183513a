/*
 * Typed lists that grow in an arena. A zeroed list is empty. Copies of a list share its items,
 * so append to only one of them, or to a LIST_COPY.
 */
#pragma once

#include "base/arena.h"

#define LIST(Item)                                                                                 \
    struct {                                                                                       \
        __typeof__(Item) *items;                                                                   \
        size_t count;                                                                              \
        size_t capacity;                                                                           \
    }

/* The item is evaluated first, so it may itself append to the list. */
#define APPEND(arena, list, ...)                                                                   \
    do {                                                                                           \
        __typeof__(*(list)->items) appended_item = __VA_ARGS__;                                    \
        __typeof__(list) appended_to = (list);                                                     \
        if (appended_to->count >= appended_to->capacity)                                           \
            appended_to->items = list_grow(arena, appended_to->items, appended_to->count,          \
                                           &appended_to->capacity, sizeof appended_item);          \
        appended_to->items[appended_to->count++] = appended_item;                                  \
    } while (0)

/* Loops with `item` pointing at each item in turn. The list must not grow meanwhile. */
#define EACH(item, list)                                                                           \
    for (__typeof__ (&*(list).items)(item) = (list).items;                                         \
         (item) && (item) < (list).items + (list).count; (item)++)

#define LIST_COPY(arena, list)                                                                     \
    ((__typeof__(list)){.items =                                                                   \
                            arena_copy(arena, (list).items, (list).count * sizeof *(list).items),  \
                        .count = (list).count})

/* Closes the gap, so the order stays. */
#define REMOVE_AT(list, position)                                                                  \
    list_remove((list).items, &(list).count, position, sizeof *(list).items)

#define LAST(list) ((list).items[(list).count - 1])

typedef LIST(uint32_t) IndexList;
typedef LIST(const char *) TextList;

bool list_has_index(IndexList list, uint32_t index);

/* For APPEND and REMOVE_AT. The first moves the items to a larger array. */
void *list_grow(Arena *arena, const void *items, size_t count, size_t *capacity, size_t item_size);
void list_remove(void *items, size_t *count, size_t position, size_t item_size);
