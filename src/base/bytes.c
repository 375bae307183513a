#include "base/bytes.h"

/* Most keys are so short that a call to the shared library would cost as much as the hash. */
#define XXH_INLINE_ALL
#include <xxhash.h>

Bytes bytes_copy(Arena *arena, Bytes bytes)
{
    return (Bytes){arena_copy(arena, bytes.data, bytes.size), bytes.size};
}

Bytes bytes_join(Arena *arena, Bytes first, Bytes second)
{
    uint8_t *data = arena_allocate_uninitialized(arena, first.size + second.size);
    if (first.size > 0)
        memcpy(data, first.data, first.size);
    if (second.size > 0)
        memcpy(data + first.size, second.data, second.size);
    return (Bytes){data, first.size + second.size};
}

char *bytes_to_text(Arena *arena, Bytes bytes)
{
    char *text = arena_allocate_uninitialized(arena, bytes.size + 1);
    if (bytes.size > 0)
        memcpy(text, bytes.data, bytes.size);
    text[bytes.size] = '\0';
    return text;
}

bool bytes_start_with(Bytes bytes, Bytes prefix)
{
    return bytes.size >= prefix.size && bytes_equal((Bytes){bytes.data, prefix.size}, prefix);
}

uint64_t bytes_hash(Bytes bytes, uint64_t seed)
{
    return XXH3_64bits_withSeed(bytes.data, bytes.size, seed);
}

Bytes bytes_successor(Arena *arena, Bytes key)
{
    return (Bytes){(const uint8_t *)bytes_to_text(arena, key), key.size + 1};
}

Bytes bytes_prefix_end(Arena *arena, Bytes prefix)
{
    size_t size = prefix.size;
    while (size > 0 && prefix.data[size - 1] == UINT8_MAX)
        size--;
    ASSERT(size > 0);

    uint8_t *end = arena_copy(arena, prefix.data, size);
    end[size - 1]++;
    return (Bytes){end, size};
}

bool span_contains(Span span, Bytes key)
{
    return bytes_compare(span.start, key) <= 0 && bytes_compare(key, span.end) < 0;
}

bool span_is_empty(Span span)
{
    return bytes_compare(span.start, span.end) >= 0;
}

Span span_intersection(Span left, Span right)
{
    return (Span){
        .start = bytes_compare(left.start, right.start) > 0 ? left.start : right.start,
        .end = bytes_compare(left.end, right.end) < 0 ? left.end : right.end,
    };
}
