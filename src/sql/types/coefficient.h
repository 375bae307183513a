/*
 * A numeric's coefficient in its other forms: 128 bits, GMP, bytes and decimal digits. For this
 * folder only. Numbers are finite here, and a scale may be negative, standing for zeros before the
 * point.
 */
#pragma once

#include <gmp.h>

#include "sql/types/numeric.h"

enum {
    INT128_MAX_DIGITS = 39
};

static inline bool numerics_are_finite(Numeric left, Numeric right)
{
    return numeric_is_finite(left) && numeric_is_finite(right);
}

static inline Uint128 int128_magnitude(Int128 integer)
{
    return integer < 0 ? -(Uint128)integer : (Uint128)integer;
}

/* The coefficient that the number has at `scale`, which is at least its own. False if large. */
bool coefficient_at_scale(Numeric number, int32_t scale, Int128 *coefficient);

/* The same for any size. Initializes `coefficient`, for the caller to clear or store. */
void coefficient_load(mpz_t coefficient, Numeric number, int32_t scale);

/* 22003 */
Error *numeric_overflow(Arena *arena);

/* Makes a number, if within the limit on whole digits, and clears `coefficient` either way. */
Error *coefficient_store(Arena *arena, mpz_t coefficient, int32_t scale, Numeric *result);

/* Applies one of GMP's operations to two coefficients at the greater of their scales. */
typedef void CoefficientOperation(mpz_ptr result, mpz_srcptr left, mpz_srcptr right);
Error *coefficients_combine(Arena *arena, CoefficientOperation *operation, Numeric left,
                            Numeric right, int32_t result_scale, Numeric *result);

/* The number, unchanged in value, with a scale that is at least its own. */
Error *numeric_extend_scale(Arena *arena, Numeric number, int32_t scale, Numeric *result);

static inline Bytes large_magnitude(Numeric number)
{
    return (Bytes){number.large, number.large_size};
}

/* A positive number that borrows the bytes, least significant first. False if there is none. */
bool numeric_from_magnitude(Bytes magnitude, int32_t scale, Numeric *result);

/* A positive number from ASCII digits, among which a point is skipped. */
Error *numeric_from_digits(Arena *arena, Bytes digits, int64_t scale, Numeric *result);

/* The coefficient's digits, none for 0. They go in `space` unless the number is large. */
Bytes numeric_digits(Arena *arena, Numeric number, uint8_t space[static INT128_MAX_DIGITS]);
