/* Arithmetic on the three integer types, done in 64 bits and checked afterwards (EXPR-20). */
#include "sql/expr/kernel.h"

static inline Error *check_range(const KernelCall *call, uint32_t row, bool has_overflowed)
{
    if (has_overflowed || !integer_fits(call->type.id, RESULT(integers)))
        return integer_out_of_range(call->arena, call->type.id);
    return NULL;
}

static inline Error *store_negated(const KernelCall *call, uint32_t row, int64_t integer)
{
    return check_range(call, row, __builtin_sub_overflow(0, integer, &RESULT(integers)));
}

KERNEL(add_integers)
{
    bool has_overflowed =
        __builtin_add_overflow(ARGUMENT(0, integers), ARGUMENT(1, integers), &RESULT(integers));
    return check_range(call, row, has_overflowed);
}

KERNEL(subtract_integers)
{
    bool has_overflowed =
        __builtin_sub_overflow(ARGUMENT(0, integers), ARGUMENT(1, integers), &RESULT(integers));
    return check_range(call, row, has_overflowed);
}

KERNEL(multiply_integers)
{
    bool has_overflowed =
        __builtin_mul_overflow(ARGUMENT(0, integers), ARGUMENT(1, integers), &RESULT(integers));
    return check_range(call, row, has_overflowed);
}

/* The least bigint divided by -1 traps in the processor, for a remainder too. */
KERNEL(divide_integers)
{
    int64_t divisor = ARGUMENT(1, integers);
    if (divisor == 0)
        return division_by_zero(call->arena);
    if (divisor == -1)
        return store_negated(call, row, ARGUMENT(0, integers));
    RESULT(integers) = ARGUMENT(0, integers) / divisor;
    return NULL;
}

KERNEL(modulo_of_integers)
{
    int64_t divisor = ARGUMENT(1, integers);
    if (divisor == 0)
        return division_by_zero(call->arena);
    RESULT(integers) = divisor == -1 ? 0 : ARGUMENT(0, integers) % divisor;
    return NULL;
}

KERNEL(negate_integer)
{
    return store_negated(call, row, ARGUMENT(0, integers));
}

KERNEL(abs_of_integer)
{
    int64_t integer = ARGUMENT(0, integers);
    if (integer < 0)
        return store_negated(call, row, integer);
    RESULT(integers) = integer;
    return NULL;
}

KERNEL(and_of_bits)
{
    RESULT(integers) = ARGUMENT(0, integers) & ARGUMENT(1, integers);
    return NULL;
}

KERNEL(or_of_bits)
{
    RESULT(integers) = ARGUMENT(0, integers) | ARGUMENT(1, integers);
    return NULL;
}

KERNEL(xor_of_bits)
{
    RESULT(integers) = ARGUMENT(0, integers) ^ ARGUMENT(1, integers);
    return NULL;
}

KERNEL(invert_bits)
{
    RESULT(integers) = ~ARGUMENT(0, integers);
    return NULL;
}

/* As the processor does for PostgreSQL, which shifts a smallint as an integer. */
static unsigned shift_count(const KernelCall *call, uint32_t row)
{
    return (unsigned)ARGUMENT(1, integers) % (call->type.id == TYPE_BIGINT ? 64 : 32);
}

KERNEL(shift_left)
{
    uint64_t bits = (uint64_t)ARGUMENT(0, integers) << shift_count(call, row);
    RESULT(integers) = call->type.id == TYPE_SMALLINT  ? (int16_t)bits
                       : call->type.id == TYPE_INTEGER ? (int32_t)bits
                                                       : (int64_t)bits;
    return NULL;
}

KERNEL(shift_right)
{
    RESULT(integers) = ARGUMENT(0, integers) >> shift_count(call, row);
    return NULL;
}
