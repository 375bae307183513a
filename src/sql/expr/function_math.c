/* Rounding, number theory and buckets, and roots, powers and logarithms of numerics. */
#include "sql/expr/function_table.h"
#include "sql/types/array.h"
#include "sql/types/numeric_math.h"

#define OF_ONE_NUMERIC(kernel, operation)                                                          \
    LOCAL_KERNEL(kernel)                                                                           \
    {                                                                                              \
        return operation(call->arena, ARGUMENT(0, numerics), &RESULT(numerics));                   \
    }

#define OF_TWO_NUMERICS(kernel, operation)                                                         \
    LOCAL_KERNEL(kernel)                                                                           \
    {                                                                                              \
        return operation(call->arena, ARGUMENT(0, numerics), ARGUMENT(1, numerics),                \
                         &RESULT(numerics));                                                       \
    }

OF_ONE_NUMERIC(square_root, numeric_square_root)
OF_ONE_NUMERIC(exponential, numeric_exponential)
OF_ONE_NUMERIC(natural_logarithm, numeric_natural_logarithm)
OF_TWO_NUMERICS(logarithm, numeric_logarithm)
OF_TWO_NUMERICS(power, numeric_power)
OF_TWO_NUMERICS(divide_whole, numeric_divide_whole)
OF_TWO_NUMERICS(gcd_of_numerics, numeric_common_divisor)
OF_TWO_NUMERICS(lcm_of_numerics, numeric_common_multiple)

LOCAL_KERNEL(decimal_logarithm)
{
    return numeric_logarithm(call->arena, numeric_from_integer(10), ARGUMENT(0, numerics),
                             &RESULT(numerics));
}

LOCAL_KERNEL(factorial)
{
    return numeric_factorial(call->arena, ARGUMENT(0, integers), &RESULT(numerics));
}

static Error *combine_integers(const KernelCall *call, uint32_t row,
                               Error *combine(Arena *, Numeric, Numeric, Numeric *))
{
    Numeric result = {0};
    TRY(combine(call->arena, numeric_from_integer(ARGUMENT(0, integers)),
                numeric_from_integer(ARGUMENT(1, integers)), &result));
    return numeric_to_integer(call->arena, call->type.id, result, &RESULT(integers));
}

LOCAL_KERNEL(gcd_of_integers)
{
    return combine_integers(call, row, numeric_common_divisor);
}

LOCAL_KERNEL(lcm_of_integers)
{
    return combine_integers(call, row, numeric_common_multiple);
}

LOCAL_KERNEL(shown_scale)
{
    RESULT(nulls) = !numeric_is_finite(ARGUMENT(0, numerics));
    RESULT(integers) = ARGUMENT(0, numerics).scale;
    return NULL;
}

LOCAL_KERNEL(least_scale)
{
    RESULT(nulls) = !numeric_is_finite(ARGUMENT(0, numerics));
    if (!RESULT(nulls))
        RESULT(integers) = numeric_least_scale(call->arena, ARGUMENT(0, numerics));
    return NULL;
}

LOCAL_KERNEL(trim_scale)
{
    Numeric number = ARGUMENT(0, numerics);
    int32_t scale = numeric_is_finite(number) ? numeric_least_scale(call->arena, number) : 0;
    return numeric_truncate(call->arena, number, scale, &RESULT(numerics));
}

static bool is_nan(TypeId type, Value value)
{
    return type == TYPE_NUMERIC ? numeric_is_nan(value.numeric) : isnan(value.floating);
}

static bool is_finite(TypeId type, Value value)
{
    return type == TYPE_NUMERIC ? numeric_is_finite(value.numeric) : isfinite(value.floating);
}

static const char *bucket_problem(TypeId type, Value value, Value first, Value last, int64_t count)
{
    if (count <= 0)
        return "count must be greater than zero";
    if (is_nan(type, value) || is_nan(type, first) || is_nan(type, last))
        return "operand, lower bound, and upper bound cannot be NaN";
    if (!is_finite(type, first) || !is_finite(type, last))
        return "lower and upper bounds must be finite";
    return value_compare(type, &first, &last) == 0 ? "lower bound cannot equal upper bound" : NULL;
}

/* How many whole buckets lie between `first` and a value that is within the bounds. */
static Error *count_buckets(Arena *arena, TypeId type, Value value, Value first, Value last,
                            int64_t *count)
{
    if (type == TYPE_DOUBLE) {
        double share =
            (double)*count * (value.floating - first.floating) / (last.floating - first.floating);
        TRY(floating_to_integer(arena, TYPE_INTEGER, trunc(share + 1), count));
        --*count;
        return NULL;
    }
    Numeric share = {0};
    Numeric width = {0};
    TRY(numeric_subtract(arena, value.numeric, first.numeric, &share));
    TRY(numeric_subtract(arena, last.numeric, first.numeric, &width));
    TRY(numeric_multiply(arena, share, numeric_from_integer(*count), &share));
    TRY(numeric_divide_whole(arena, share, width, &share));
    return numeric_to_integer(arena, TYPE_INTEGER, share, count);
}

LOCAL_KERNEL(find_bucket)
{
    TypeId type = argument_type(call, 0);
    Value value = operand_get(&call->arguments[0], row);
    Value first = operand_get(&call->arguments[1], row);
    Value last = operand_get(&call->arguments[2], row);
    int64_t count = ARGUMENT(3, integers);
    const char *problem = bucket_problem(type, value, first, last, count);
    if (problem)
        return error_new(call->arena, SQLSTATE_INVALID_ARGUMENT_FOR_WIDTH_BUCKET_FUNCTION, "%s",
                         problem);

    int direction = value_compare(type, &first, &last) < 0 ? 1 : -1;
    if (direction * value_compare(type, &value, &first) < 0)
        return NULL;
    if (direction * value_compare(type, &value, &last) < 0)
        TRY(count_buckets(call->arena, type, value, first, last, &count));
    RESULT(integers) = count + 1;
    return count == INT32_MAX ? integer_out_of_range(call->arena, TYPE_INTEGER) : NULL;
}

LOCAL_KERNEL(find_threshold)
{
    TypeId type = argument_type(call, 0);
    Value value = operand_get(&call->arguments[0], row);
    Bytes thresholds = ARGUMENT(1, strings);
    size_t low = 0;
    size_t high = array_count(thresholds);
    for (size_t i = 0; i < high; i++) {
        if (array_get(type, thresholds, i).is_null)
            return error_new(call->arena, SQLSTATE_NULL_VALUE_NOT_ALLOWED,
                             "thresholds array must not contain NULLs");
    }
    while (low < high) {
        size_t middle = (low + high) / 2;
        Value threshold = array_get(type, thresholds, middle);
        if (value_compare(type, &value, &threshold) < 0)
            high = middle;
        else
            low = middle + 1;
    }
    RESULT(integers) = (int64_t)low;
    return NULL;
}

/* clang-format off */

#define OF_TWO_EXACT(name, on_integers, on_numerics) \
    BINARY(name, INTEGER, INTEGER, INTEGER, on_integers), \
    BINARY(name, BIGINT, BIGINT, BIGINT, on_integers), \
    BINARY(name, NUMERIC, NUMERIC, NUMERIC, on_numerics)

#define WIDTH_BUCKET(type) \
    SIGNATURE("width_bucket", INTEGER, find_bucket, type, type, type, TYPE_INTEGER)

static const Function functions[] = {
    BINARY("^", NUMERIC, NUMERIC, NUMERIC, power),
    OF_ANY_NUMBER("abs", abs_of_integer, abs_of_numeric, abs_of_float),
    OF_FRACTION("ceil", ceiling_of_numeric, ceiling_of_float),
    OF_FRACTION("ceiling", ceiling_of_numeric, ceiling_of_float),
    BINARY("div", NUMERIC, NUMERIC, NUMERIC, divide_whole),
    UNARY("exp", NUMERIC, NUMERIC, exponential),
    UNARY("factorial", BIGINT, NUMERIC, factorial),
    OF_FRACTION("floor", floor_of_numeric, floor_of_float),
    OF_TWO_EXACT("gcd", gcd_of_integers, gcd_of_numerics),
    OF_TWO_EXACT("lcm", lcm_of_integers, lcm_of_numerics),
    UNARY("ln", NUMERIC, NUMERIC, natural_logarithm),
    UNARY("log", NUMERIC, NUMERIC, decimal_logarithm),
    BINARY("log", NUMERIC, NUMERIC, NUMERIC, logarithm),
    UNARY("log10", NUMERIC, NUMERIC, decimal_logarithm),
    UNARY("min_scale", NUMERIC, INTEGER, least_scale),
    REMAINDER("mod"),
    BINARY("pow", NUMERIC, NUMERIC, NUMERIC, power),
    BINARY("power", NUMERIC, NUMERIC, NUMERIC, power),
    OF_FRACTION("round", round_numeric, round_float),
    BINARY("round", NUMERIC, INTEGER, NUMERIC, round_numeric),
    UNARY("scale", NUMERIC, INTEGER, shown_scale),
    OF_FRACTION("sign", sign_of_numeric, sign_of_float),
    UNARY("sqrt", NUMERIC, NUMERIC, square_root),
    UNARY("trim_scale", NUMERIC, NUMERIC, trim_scale),
    OF_FRACTION("trunc", truncate_numeric, truncate_float),
    BINARY("trunc", NUMERIC, INTEGER, NUMERIC, truncate_numeric),
    WIDTH_BUCKET(TYPE_DOUBLE),
    WIDTH_BUCKET(TYPE_NUMERIC),
    BINARY("width_bucket", ANYCOMPATIBLE, ANYCOMPATIBLEARRAY, INTEGER, find_threshold),
};

/* clang-format on */

const FunctionFamily math_family = {functions, COUNT_OF(functions)};
