/* real and double precision. A real is held as the double of the same value. */
#pragma once

#include <math.h>

#include "sql/types/type.h"

/* SQL's order: -0 equals 0, and NaN equals itself and follows everything else. */
static inline int floating_compare(double left, double right)
{
    if (isnan(left) || isnan(right))
        return THREE_WAY(isnan(left) != 0, isnan(right) != 0);
    return THREE_WAY(left, right);
}

/* The IEEE 754 bits, but the same for every NaN, since compilers disagree on a NaN's sign. */
uint64_t floating_to_bits(double floating);
double floating_from_bits(uint64_t bits);

/* Bits that order, as an unsigned number, the way floating_compare does. */
uint64_t floating_to_rank(double floating);
double floating_from_rank(uint64_t rank);

/* Whether a cast to int64_t is defined. */
static inline bool floating_fits_bigint(double floating)
{
    return floating >= -0x1p63 && floating < 0x1p63;
}

/* The nearest real. 22003 if that overflows, or underflows to zero. */
Error *floating_to_real(Arena *arena, double floating, double *result);

/* The nearest integer of `type`; halves round to even. 22003 if there is none. */
Error *floating_to_integer(Arena *arena, TypeId type, double floating, int64_t *result);

Error *floating_parse(Arena *arena, TypeId type, Bytes text, double *result);

/* The fewest digits that read back as the same value of `type`. */
void floating_format(Buffer *out, TypeId type, double floating);
