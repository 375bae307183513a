/* Borrowed runs of bytes, and intervals of them in bytewise order. */
#pragma once

#include <string.h>

#include "base/list.h"

typedef struct Bytes {
    const uint8_t *data;
    size_t size;
} Bytes;

typedef LIST(Bytes) BytesList;

/* The keys from `start` up to but not including `end`. */
typedef struct Span {
    Bytes start;
    Bytes end;
} Span;

typedef LIST(Span) SpanList;

/* For printing with "%.*s". */
#define BYTES_ARGUMENTS(bytes) (int)(bytes).size, (bytes).size ? (const char *)(bytes).data : ""

static inline Bytes bytes_of_text(const char *text)
{
    return (Bytes){(const uint8_t *)text, strlen(text)};
}

Bytes bytes_copy(Arena *arena, Bytes bytes);
Bytes bytes_join(Arena *arena, Bytes first, Bytes second);

/* A copy with a terminating zero. */
char *bytes_to_text(Arena *arena, Bytes bytes);

static inline int bytes_compare(Bytes left, Bytes right)
{
    size_t shared = MIN(left.size, right.size);
    int order = shared > 0 ? memcmp(left.data, right.data, shared) : 0;
    return order != 0 ? THREE_WAY(order, 0) : THREE_WAY(left.size, right.size);
}

static inline bool bytes_equal(Bytes left, Bytes right)
{
    return left.size == right.size &&
           (left.size == 0 || memcmp(left.data, right.data, left.size) == 0);
}

/* For names that are compared all the time, which mostly differ at once or are one literal. */
static inline bool names_equal(const char *left, const char *right)
{
    return left == right || (left[0] == right[0] && strcmp(left, right) == 0);
}

bool bytes_start_with(Bytes bytes, Bytes prefix);

/* The same on every machine and in every build. */
uint64_t bytes_hash(Bytes bytes, uint64_t seed);

/* The least key that is greater than `key`. */
Bytes bytes_successor(Arena *arena, Bytes key);

/* The least key above all that start with `prefix`, which must hold a byte other than 0xff. */
Bytes bytes_prefix_end(Arena *arena, Bytes prefix);

bool span_contains(Span span, Bytes key);
bool span_is_empty(Span span);

/* Borrows from both. The result may be empty. */
Span span_intersection(Span left, Span right);
