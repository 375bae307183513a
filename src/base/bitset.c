#include "base/bitset.h"

enum {
    WORD_BITS = 64
};

typedef uint64_t WordOperation(uint64_t left, uint64_t right);

static uint64_t word_at(Bitset set, size_t position)
{
    if (position == 0)
        return set.low;
    return position <= set.high_count ? set.high[position - 1] : 0;
}

static Bitset combine(Arena *arena, Bitset left, Bitset right, WordOperation *operation)
{
    Bitset result = {.low = operation(left.low, right.low)};
    size_t count = MAX(left.high_count, right.high_count);
    while (count > 0 && operation(word_at(left, count), word_at(right, count)) == 0)
        count--;
    if (count == 0)
        return result;

    uint64_t *high = NEW_ARRAY(arena, uint64_t, count);
    for (size_t i = 1; i <= count; i++)
        high[i - 1] = operation(word_at(left, i), word_at(right, i));
    result.high = high;
    result.high_count = count;
    return result;
}

static bool yields_any(Bitset left, Bitset right, WordOperation *operation)
{
    for (size_t i = 0; i <= left.high_count; i++) {
        if (operation(word_at(left, i), word_at(right, i)) != 0)
            return true;
    }
    return false;
}

static uint64_t either(uint64_t left, uint64_t right)
{
    return left | right;
}

static uint64_t both(uint64_t left, uint64_t right)
{
    return left & right;
}

static uint64_t left_only(uint64_t left, uint64_t right)
{
    return left & ~right;
}

Bitset bitset_with(Arena *arena, Bitset set, uint32_t member)
{
    uint64_t bit = UINT64_C(1) << member % WORD_BITS;
    size_t position = member / WORD_BITS;
    if (position == 0) {
        set.low |= bit;
    } else if (!bitset_contains(set, member)) {
        size_t count = MAX(set.high_count, position);
        uint64_t *high = NEW_ARRAY(arena, uint64_t, count);
        for (size_t i = 0; i < set.high_count; i++)
            high[i] = set.high[i];
        high[position - 1] |= bit;
        set.high = high;
        set.high_count = count;
    }
    return set;
}

Bitset bitset_union(Arena *arena, Bitset left, Bitset right)
{
    return combine(arena, left, right, either);
}

Bitset bitset_intersection(Arena *arena, Bitset left, Bitset right)
{
    return combine(arena, left, right, both);
}

Bitset bitset_difference(Arena *arena, Bitset left, Bitset right)
{
    return combine(arena, left, right, left_only);
}

bool bitset_contains(Bitset set, uint32_t member)
{
    return word_at(set, member / WORD_BITS) >> member % WORD_BITS & 1;
}

bool bitset_is_empty(Bitset set)
{
    return set.low == 0 && set.high_count == 0;
}

bool bitset_is_subset(Bitset part, Bitset whole)
{
    return !yields_any(part, whole, left_only);
}

bool bitset_intersects(Bitset left, Bitset right)
{
    return yields_any(left, right, both);
}

bool bitset_equal(Bitset left, Bitset right)
{
    return bitset_is_subset(left, right) && bitset_is_subset(right, left);
}

size_t bitset_count(Bitset set)
{
    size_t count = 0;
    for (size_t i = 0; i <= set.high_count; i++)
        count += (size_t)__builtin_popcountll(word_at(set, i));
    return count;
}

uint32_t bitset_next(Bitset set, uint32_t from)
{
    uint64_t mask = UINT64_MAX << from % WORD_BITS;
    for (size_t i = from / WORD_BITS; i <= set.high_count; i++, mask = UINT64_MAX) {
        uint64_t word = word_at(set, i) & mask;
        if (word != 0)
            return (uint32_t)(i * WORD_BITS + (size_t)__builtin_ctzll(word));
    }
    return BITSET_END;
}
