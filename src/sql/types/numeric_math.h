/*
 * Roots, powers, logarithms and number theory on numerics. A result that is not exact is rounded
 * at the scale that PostgreSQL chooses for it. Otherwise the rules are those of numeric.h.
 */
#pragma once

#include "sql/types/numeric.h"

/* 2201F for a negative number. */
Error *numeric_square_root(Arena *arena, Numeric number, Numeric *result);

/* 2201F for zero to a negative power, or a negative number to a fractional one. */
Error *numeric_power(Arena *arena, Numeric base, Numeric exponent, Numeric *result);
Error *numeric_exponential(Arena *arena, Numeric exponent, Numeric *result);

/* 2201E unless the arguments are positive. */
Error *numeric_natural_logarithm(Arena *arena, Numeric number, Numeric *result);
Error *numeric_logarithm(Arena *arena, Numeric base, Numeric number, Numeric *result);

/* The errors of the above, which the functions on floats share. NULL if there is none. */
Error *check_square_root(Arena *arena, bool is_negative);
Error *check_power(Arena *arena, int base_sign, int exponent_sign, bool is_exponent_whole);
Error *check_logarithm(Arena *arena, int sign);

/* The quotient, cut toward zero. */
Error *numeric_divide_whole(Arena *arena, Numeric dividend, Numeric divisor, Numeric *result);

Error *numeric_common_divisor(Arena *arena, Numeric left, Numeric right, Numeric *result);
Error *numeric_common_multiple(Arena *arena, Numeric left, Numeric right, Numeric *result);
Error *numeric_factorial(Arena *arena, int64_t count, Numeric *result);

/* Of a finite number: the least scale that holds it, and the power of ten of its first digit. */
int32_t numeric_least_scale(Arena *arena, Numeric number);
int32_t numeric_exponent(Arena *arena, Numeric number);
