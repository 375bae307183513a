/*
 * Exact decimal numbers, with PostgreSQL's result scales. A result may borrow from the operands
 * or the arena, and may overwrite an operand. Whatever passes the limits below fails with 22003.
 */
#pragma once

#include "sql/types/type.h"

enum {
    NUMERIC_MAX_WHOLE_DIGITS = 131072,
    NUMERIC_MAX_SCALE = 16383,
    NUMERIC_MAX_PRECISION = 1000, /* of a type, whose scale is also at most this far from 0 */
};

typedef __int128 Int128;
typedef unsigned __int128 Uint128;

#define INT128_LARGEST ((Int128)(~(Uint128)0 >> 1))

/*
 * The number coefficient / 10^scale. Exactly when the coefficient is further from 0 than
 * INT128_LARGEST, `large` holds its magnitude and `coefficient` only its sign, 1 or -1.
 * A zeroed Numeric is 0.
 *
 * NaN and the infinities count as large, which keeps them off every fast path, but their magnitude
 * has no bytes. NaN's sign is 0.
 */
typedef struct Numeric {
    Int128 coefficient;
    const uint8_t *large; /* least significant first; the last is not 0 */
    uint32_t large_size;
    int32_t scale; /* the digits shown after the point; never negative */
} Numeric;

/* The infinity of that sign, or for 0, NaN. */
static inline Numeric numeric_special(int sign)
{
    return (Numeric){.coefficient = sign, .large = (const uint8_t *)""};
}

static inline bool numeric_is_finite(Numeric number)
{
    return !number.large || number.large_size > 0;
}

static inline bool numeric_is_nan(Numeric number)
{
    return number.large && number.coefficient == 0;
}

static inline Numeric numeric_from_integer(int64_t integer)
{
    return (Numeric){.coefficient = integer};
}

Numeric numeric_from_int128(Arena *arena, Int128 integer);

/* A copy that borrows nothing. */
Numeric numeric_copy(Arena *arena, Numeric number);

/* -1, 0 or 1. It is 0 for NaN too. */
static inline int numeric_sign(Numeric number)
{
    return THREE_WAY(number.coefficient, 0);
}

static inline Numeric numeric_negate(Numeric number)
{
    number.coefficient = -number.coefficient;
    return number;
}

static inline Numeric numeric_abs(Numeric number)
{
    return number.coefficient < 0 ? numeric_negate(number) : number;
}

/* The rest of the inline functions below, which handle only the commonest operands themselves. */
int numeric_compare_general(Numeric left, Numeric right);
Error *numeric_add_general(Arena *arena, Numeric left, Numeric right, Numeric *result);
Error *numeric_multiply_general(Arena *arena, Numeric left, Numeric right, Numeric *result);

/* NaN equals itself and follows everything else. */
static inline int numeric_compare(Numeric left, Numeric right)
{
    if (left.scale != right.scale || left.large || right.large)
        return numeric_compare_general(left, right);
    return THREE_WAY(left.coefficient, right.coefficient);
}

static inline Error *numeric_add(Arena *arena, Numeric left, Numeric right, Numeric *result)
{
    Int128 sum = 0;
    if (left.scale != right.scale || left.large || right.large ||
        __builtin_add_overflow(left.coefficient, right.coefficient, &sum) || sum < -INT128_LARGEST)
        return numeric_add_general(arena, left, right, result);
    *result = (Numeric){.coefficient = sum, .scale = left.scale};
    return NULL;
}

static inline Error *numeric_subtract(Arena *arena, Numeric left, Numeric right, Numeric *result)
{
    return numeric_add(arena, left, numeric_negate(right), result);
}

static inline bool numeric_has_64_bits(Numeric number)
{
    return !number.large && number.coefficient == (int64_t)number.coefficient;
}

static inline Error *numeric_multiply(Arena *arena, Numeric left, Numeric right, Numeric *result)
{
    int32_t scale = left.scale + right.scale;
    if (!numeric_has_64_bits(left) || !numeric_has_64_bits(right) || scale > NUMERIC_MAX_SCALE)
        return numeric_multiply_general(arena, left, right, result);
    Int128 product = (Int128)(int64_t)left.coefficient * (int64_t)right.coefficient;
    *result = (Numeric){.coefficient = product, .scale = scale};
    return NULL;
}

/* Both fail with 22012 for a zero divisor. A remainder has the sign of the dividend. */
Error *numeric_divide(Arena *arena, Numeric dividend, Numeric divisor, Numeric *result);
Error *numeric_modulo(Arena *arena, Numeric dividend, Numeric divisor, Numeric *result);

/* To `scale` digits after the point, or before it if negative. Halves round away from zero. */
Error *numeric_round(Arena *arena, Numeric number, int32_t scale, Numeric *result);
Error *numeric_truncate(Arena *arena, Numeric number, int32_t scale, Numeric *result);

/* The square root of a finite number that is not negative, rounded at a scale at least its own. */
Error *numeric_root_at_scale(Arena *arena, Numeric number, int32_t scale, Numeric *result);

Error *numeric_floor(Arena *arena, Numeric number, Numeric *result);
Error *numeric_ceiling(Arena *arena, Numeric number, Numeric *result);

/* Rounds to the type's scale and checks its precision, if it has them. */
Error *numeric_fit(Arena *arena, Type type, Numeric number, Numeric *result);

/* The casts. `type` is the integer or floating-point type at the other end. */
Error *numeric_to_integer(Arena *arena, TypeId type, Numeric number, int64_t *result);
Error *numeric_to_floating(Arena *arena, TypeId type, Numeric number, double *result);
Error *numeric_from_floating(Arena *arena, TypeId type, double floating, Numeric *result);

/* Equal numbers agree on it, whatever their scales. */
uint64_t numeric_hash(Numeric number);

Error *numeric_parse(Arena *arena, Bytes text, Numeric *result);
void numeric_format(Buffer *out, Numeric number);
