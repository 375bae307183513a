/* Arithmetic on numerics (EXPR-21). */
#include "sql/expr/kernel.h"
#include "sql/types/numeric_word.h"

KERNEL(add_numerics)
{
    if (numeric_words_add(&ARGUMENT(0, numerics), 1, &ARGUMENT(1, numerics), &RESULT(numerics)))
        return NULL;
    return numeric_add(call->arena, ARGUMENT(0, numerics), ARGUMENT(1, numerics),
                       &RESULT(numerics));
}

KERNEL(subtract_numerics)
{
    if (numeric_words_add(&ARGUMENT(0, numerics), -1, &ARGUMENT(1, numerics), &RESULT(numerics)))
        return NULL;
    return numeric_subtract(call->arena, ARGUMENT(0, numerics), ARGUMENT(1, numerics),
                            &RESULT(numerics));
}

KERNEL(multiply_numerics)
{
    return numeric_multiply(call->arena, ARGUMENT(0, numerics), ARGUMENT(1, numerics),
                            &RESULT(numerics));
}

KERNEL(divide_numerics)
{
    return numeric_divide(call->arena, ARGUMENT(0, numerics), ARGUMENT(1, numerics),
                          &RESULT(numerics));
}

KERNEL(modulo_of_numerics)
{
    return numeric_modulo(call->arena, ARGUMENT(0, numerics), ARGUMENT(1, numerics),
                          &RESULT(numerics));
}

KERNEL(negate_numeric)
{
    RESULT(numerics) = numeric_negate(ARGUMENT(0, numerics));
    return NULL;
}

KERNEL(abs_of_numeric)
{
    RESULT(numerics) = numeric_abs(ARGUMENT(0, numerics));
    return NULL;
}

KERNEL(sign_of_numeric)
{
    Numeric number = ARGUMENT(0, numerics);
    RESULT(numerics) = numeric_is_nan(number) ? number : numeric_from_integer(numeric_sign(number));
    return NULL;
}

static int32_t optional_scale(const KernelCall *call, uint32_t row)
{
    return call->argument_count > 1 ? (int32_t)ARGUMENT(1, integers) : 0;
}

KERNEL(round_numeric)
{
    return numeric_round(call->arena, ARGUMENT(0, numerics), optional_scale(call, row),
                         &RESULT(numerics));
}

KERNEL(truncate_numeric)
{
    return numeric_truncate(call->arena, ARGUMENT(0, numerics), optional_scale(call, row),
                            &RESULT(numerics));
}

KERNEL(floor_of_numeric)
{
    return numeric_floor(call->arena, ARGUMENT(0, numerics), &RESULT(numerics));
}

KERNEL(ceiling_of_numeric)
{
    return numeric_ceiling(call->arena, ARGUMENT(0, numerics), &RESULT(numerics));
}
