/*
 * Arithmetic in place on numerics whose coefficients fit a word, as nearly all do, for loops over
 * vectors. Each function returns false, with nothing changed, where numeric.h's must be called.
 */
#pragma once

#include "sql/types/numeric.h"

/* Gives both coefficients at the greater of the two scales. Each then takes at most 94 bits. */
static inline bool numeric_words_align(const Numeric *left, const Numeric *right, Int128 *of_left,
                                       Int128 *of_right)
{
    static const int32_t powers[] = {1,      10,      100,      1000,      10000,
                                     100000, 1000000, 10000000, 100000000, 1000000000};
    int32_t scale = MAX(left->scale, right->scale);
    if (!numeric_has_64_bits(*left) || !numeric_has_64_bits(*right) ||
        scale - MIN(left->scale, right->scale) >= (int32_t)COUNT_OF(powers))
        return false;
    *of_left = (Int128)(int64_t)left->coefficient * powers[scale - left->scale];
    *of_right = (Int128)(int64_t)right->coefficient * powers[scale - right->scale];
    return true;
}

static inline bool numeric_words_compare(const Numeric *left, const Numeric *right, int *order)
{
    Int128 of_left = 0;
    Int128 of_right = 0;
    if (!numeric_words_align(left, right, &of_left, &of_right))
        return false;
    *order = THREE_WAY(of_left, of_right);
    return true;
}

/* With a `sign` of -1, it subtracts. The result may be an operand. */
static inline bool numeric_words_add(const Numeric *left, int sign, const Numeric *right,
                                     Numeric *result)
{
    Int128 of_left = 0;
    Int128 of_right = 0;
    if (!numeric_words_align(left, right, &of_left, &of_right))
        return false;
    *result = (Numeric){.coefficient = of_left + sign * of_right,
                        .scale = MAX(left->scale, right->scale)};
    return true;
}
