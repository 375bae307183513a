/*
 * Arithmetic on real and double precision (EXPR-22). A double has more than twice a real's digits,
 * so computing in doubles and rounding afterwards gives exactly the single-precision result.
 */
#include "sql/expr/kernel.h"

static Error *out_of_range(Arena *arena, const char *direction)
{
    return error_new(arena, SQLSTATE_NUMERIC_VALUE_OUT_OF_RANGE, "value out of range: %s",
                     direction);
}

/* Which NaN an operation yields depends on the compiler's order of operands, so keep just one. */
static inline double round_to_type(TypeId type, double floating)
{
    if (isnan(floating))
        return NAN;
    return type == TYPE_REAL ? (float)floating : floating;
}

Error *add_floating(Arena *arena, TypeId type, double left, double right, double *sum)
{
    *sum = round_to_type(type, left + right);
    if (isinf(*sum) && !isinf(left) && !isinf(right))
        return out_of_range(arena, "overflow");
    return NULL;
}

/* A product or quotient may be infinite or zero only if an operand is one or the other. */
static inline Error *store_scaled(const KernelCall *call, uint32_t row, double unrounded)
{
    double left = ARGUMENT(0, floats);
    double right = ARGUMENT(1, floats);
    double result = round_to_type(call->type.id, unrounded);
    RESULT(floats) = result;
    if ((result != 0 && !isinf(result)) || left == 0 || right == 0 || isinf(left) || isinf(right))
        return NULL;
    return out_of_range(call->arena, result == 0 ? "underflow" : "overflow");
}

KERNEL(add_floats)
{
    return add_floating(call->arena, call->type.id, ARGUMENT(0, floats), ARGUMENT(1, floats),
                        &RESULT(floats));
}

KERNEL(subtract_floats)
{
    return add_floating(call->arena, call->type.id, ARGUMENT(0, floats), -ARGUMENT(1, floats),
                        &RESULT(floats));
}

KERNEL(multiply_floats)
{
    return store_scaled(call, row, ARGUMENT(0, floats) * ARGUMENT(1, floats));
}

KERNEL(divide_floats)
{
    if (ARGUMENT(1, floats) == 0 && !isnan(ARGUMENT(0, floats)))
        return division_by_zero(call->arena);
    return store_scaled(call, row, ARGUMENT(0, floats) / ARGUMENT(1, floats));
}

KERNEL(negate_float)
{
    RESULT(floats) = -ARGUMENT(0, floats);
    return NULL;
}

KERNEL(abs_of_float)
{
    RESULT(floats) = fabs(ARGUMENT(0, floats));
    return NULL;
}

KERNEL(sign_of_float)
{
    RESULT(floats) = THREE_WAY(ARGUMENT(0, floats), 0);
    return NULL;
}

KERNEL(round_float)
{
    RESULT(floats) = rint(ARGUMENT(0, floats));
    return NULL;
}

KERNEL(truncate_float)
{
    RESULT(floats) = trunc(ARGUMENT(0, floats));
    return NULL;
}

KERNEL(floor_of_float)
{
    RESULT(floats) = floor(ARGUMENT(0, floats));
    return NULL;
}

KERNEL(ceiling_of_float)
{
    RESULT(floats) = ceil(ARGUMENT(0, floats));
    return NULL;
}
