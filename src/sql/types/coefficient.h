/*
 * A numeric's coefficient in its other forms: 128 bits, GMP, bytes and decimal digits. For this
 * folder only. Here a scale may be negative, standing for zeros before the point.
 */
#pragma once

#include <gmp.h>

#include "sql/types/numeric.h"

struct Magnitude {
    size_t size;
    uint8_t bytes[]; /* least significant first; the last is not 0 */
};

enum {
    INT128_MAX_DIGITS = 39
};

static inline Uint128 int128_magnitude(Int128 integer)
{
    return integer < 0 ? -(Uint128)integer : (Uint128)integer;
}

/* The coefficient that the number has at `scale`, which is at least its own. False if large. */
bool coefficient_at_scale(Numeric number, int32_t scale, Int128 *coefficient);

/* The same for any size. Initializes `coefficient`, for the caller to clear or store. */
void coefficient_load(mpz_t coefficient, Numeric number, int32_t scale);

/* Makes a number, if within the limit on whole digits, and clears `coefficient` either way. */
Error *coefficient_store(Arena *arena, mpz_t coefficient, int32_t scale, Numeric *result);

/* The number, unchanged in value, with a scale that is at least its own. */
Error *numeric_extend_scale(Arena *arena, Numeric number, int32_t scale, Numeric *result);

/* A positive number from bytes in the order of a Magnitude. */
Error *numeric_from_magnitude(Arena *arena, Bytes magnitude, int32_t scale, Numeric *result);

/* A positive number from ASCII digits, among which a point is skipped. */
Error *numeric_from_digits(Arena *arena, Bytes digits, int64_t scale, Numeric *result);

/* The coefficient's digits, none for 0. They go in `space` unless the number is large. */
Bytes numeric_digits(Arena *arena, Numeric number, uint8_t space[static INT128_MAX_DIGITS]);
