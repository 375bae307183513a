/* Borrowed runs of bytes, and intervals of them in bytewise order. */
#pragma once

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

Bytes bytes_of_text(const char *text);
Bytes bytes_copy(Arena *arena, Bytes bytes);
Bytes bytes_join(Arena *arena, Bytes first, Bytes second);

/* A copy with a terminating zero. */
char *bytes_to_text(Arena *arena, Bytes bytes);

int bytes_compare(Bytes left, Bytes right);
bool bytes_equal(Bytes left, Bytes right);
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
