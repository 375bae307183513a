/* Sets of small integers as immutable values. A zeroed set is empty; no operation changes one. */
#pragma once

#include "base/arena.h"

typedef struct Bitset {
    uint64_t low;         /* members below 64, which most sets never outgrow */
    const uint64_t *high; /* the following words; the last is never 0 */
    size_t high_count;
} Bitset;

#define BITSET_END UINT32_MAX

/* Loops over the members in ascending order. */
#define EACH_BIT(member, set)                                                                      \
    for (uint32_t(member) = bitset_next(set, 0); (member) != BITSET_END;                           \
         (member) = bitset_next(set, (member) + 1))

Bitset bitset_with(Arena *arena, Bitset set, uint32_t member);
Bitset bitset_union(Arena *arena, Bitset left, Bitset right);
Bitset bitset_intersection(Arena *arena, Bitset left, Bitset right);
Bitset bitset_difference(Arena *arena, Bitset left, Bitset right);

bool bitset_contains(Bitset set, uint32_t member);
bool bitset_is_empty(Bitset set);
bool bitset_is_subset(Bitset part, Bitset whole);
bool bitset_intersects(Bitset left, Bitset right);
bool bitset_equal(Bitset left, Bitset right);
size_t bitset_count(Bitset set);

/* The least member that is at least `from`, or BITSET_END. */
uint32_t bitset_next(Bitset set, uint32_t from);
