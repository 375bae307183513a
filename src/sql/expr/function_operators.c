/* The operators of arithmetic, of bits and of concatenation, AT TIME ZONE and OVERLAPS. */
#include "sql/expr/function_table.h"

static Error *compare_arguments(const KernelCall *call, Comparison comparison)
{
    Vector truths = call->result;
    operands_compare(comparison, &call->arguments[0], &call->arguments[1], call->selection,
                     &truths);
    return NULL;
}

static Error *bytes_are_less(const KernelCall *call)
{
    return compare_arguments(call, COMPARE_LESS);
}

static Error *bytes_are_at_most(const KernelCall *call)
{
    return compare_arguments(call, COMPARE_LESS_OR_EQUAL);
}

static Error *bytes_are_greater(const KernelCall *call)
{
    return compare_arguments(call, COMPARE_GREATER);
}

static Error *bytes_are_at_least(const KernelCall *call)
{
    return compare_arguments(call, COMPARE_GREATER_OR_EQUAL);
}

/* clang-format off */

#define ARITHMETIC(name, on_integers, on_numerics, on_floats) \
    BINARY(name, INTEGER, INTEGER, INTEGER, on_integers), \
    BINARY(name, BIGINT, BIGINT, BIGINT, on_integers), \
    BINARY(name, SMALLINT, SMALLINT, SMALLINT, on_integers), \
    BINARY(name, NUMERIC, NUMERIC, NUMERIC, on_numerics), \
    BINARY(name, DOUBLE, DOUBLE, DOUBLE, on_floats), \
    BINARY(name, REAL, REAL, REAL, on_floats), \
    EITHER_ORDER(name, INTEGER, BIGINT, BIGINT, on_integers), \
    EITHER_ORDER(name, SMALLINT, INTEGER, INTEGER, on_integers), \
    EITHER_ORDER(name, SMALLINT, BIGINT, BIGINT, on_integers), \
    EITHER_ORDER(name, REAL, DOUBLE, DOUBLE, on_floats)

#define BITWISE(name, kernel) \
    BINARY(name, INTEGER, INTEGER, INTEGER, kernel), \
    BINARY(name, BIGINT, BIGINT, BIGINT, kernel), \
    BINARY(name, SMALLINT, SMALLINT, SMALLINT, kernel)

#define SHIFT(name, kernel) \
    BINARY(name, INTEGER, INTEGER, INTEGER, kernel), \
    BINARY(name, BIGINT, INTEGER, BIGINT, kernel), \
    BINARY(name, SMALLINT, INTEGER, SMALLINT, kernel)

/* Each period is a start, and then an end or a length. */
#define PERIODS(type, first_end, second_end, length_volatility) \
    {"overlaps", 4, {TYPE_##type, TYPE_##first_end, TYPE_##type, TYPE_##second_end}, TYPE_BOOLEAN, \
     periods_overlap, .volatility = (length_volatility), .takes_nulls = true}

#define OVERLAPS(type, length_volatility) \
    PERIODS(type, type, type, IMMUTABLE), \
    PERIODS(type, type, INTERVAL, length_volatility), \
    PERIODS(type, INTERVAL, type, length_volatility), \
    PERIODS(type, INTERVAL, INTERVAL, length_volatility)

#define OF_STRINGS(name, kernel) \
    BINARY(name, TEXT, TEXT, BOOLEAN, kernel), \
    BINARY(name, CHAR, CHAR, BOOLEAN, kernel)

static const Function functions[] = {
    BITWISE("#", xor_of_bits),
    REMAINDER("%"),
    BITWISE("&", and_of_bits),

    ARITHMETIC("*", multiply_integers, multiply_numerics, multiply_floats),
    EITHER_ORDER("*", INTERVAL, DOUBLE, INTERVAL, multiply_interval),

    ARITHMETIC("+", add_integers, add_numerics, add_floats),
    OF_ANY_NUMBER("+", copy_argument, copy_argument, copy_argument),
    EITHER_ORDER("+", DATE, INTEGER, DATE, add_days),
    EITHER_ORDER("+", DATE, TIME, TIMESTAMP, add_time_to_date),
    EITHER_ORDER("+", DATE, INTERVAL, TIMESTAMP, add_interval_to_timestamp),
    EITHER_ORDER("+", TIME, INTERVAL, TIME, add_interval_to_time),
    EITHER_ORDER("+", TIMESTAMP, INTERVAL, TIMESTAMP, add_interval_to_timestamp),
    EITHER_ORDER("+", TIMESTAMPTZ, INTERVAL, TIMESTAMPTZ, add_interval_to_timestamp,
                 .volatility = STABLE),
    BINARY("+", INTERVAL, INTERVAL, INTERVAL, add_intervals),

    ARITHMETIC("-", subtract_integers, subtract_numerics, subtract_floats),
    OF_ANY_NUMBER("-", negate_integer, negate_numeric, negate_float),
    BINARY("-", DATE, INTEGER, DATE, subtract_days),
    BINARY("-", DATE, DATE, INTEGER, subtract_dates),
    BINARY("-", DATE, INTERVAL, TIMESTAMP, subtract_interval_from_timestamp),
    BINARY("-", TIME, TIME, INTERVAL, subtract_times),
    BINARY("-", TIME, INTERVAL, TIME, subtract_interval_from_time),
    BINARY("-", TIMESTAMP, INTERVAL, TIMESTAMP, subtract_interval_from_timestamp),
    BINARY("-", TIMESTAMP, TIMESTAMP, INTERVAL, subtract_timestamps),
    BINARY("-", TIMESTAMPTZ, INTERVAL, TIMESTAMPTZ, subtract_interval_from_timestamp,
           .volatility = STABLE),
    BINARY("-", TIMESTAMPTZ, TIMESTAMPTZ, INTERVAL, subtract_timestamps),
    BINARY("-", INTERVAL, INTERVAL, INTERVAL, subtract_intervals),
    UNARY("-", INTERVAL, INTERVAL, negate_interval),

    ARITHMETIC("/", divide_integers, divide_numerics, divide_floats),
    BINARY("/", INTERVAL, DOUBLE, INTERVAL, divide_interval),

    SHIFT("<<", shift_left),
    SHIFT(">>", shift_right),
    OF_ANY_NUMBER("@", abs_of_integer, abs_of_numeric, abs_of_float),

    OVERLAPS(TIME, IMMUTABLE),
    OVERLAPS(TIMESTAMP, IMMUTABLE),
    OVERLAPS(TIMESTAMPTZ, STABLE),
    BINARY("timestamp", DATE, TIME, TIMESTAMP, add_time_to_date),
    BINARY("timestamptz", DATE, TIME, TIMESTAMPTZ, add_time_to_date, .volatility = STABLE),
    BINARY("timezone", TEXT, TIMESTAMPTZ, TIMESTAMP, shift_to_zone),
    BINARY("timezone", TEXT, TIMESTAMP, TIMESTAMPTZ, shift_to_zone),
    BINARY("timezone", INTERVAL, TIMESTAMPTZ, TIMESTAMP, shift_by_offset),
    BINARY("timezone", INTERVAL, TIMESTAMP, TIMESTAMPTZ, shift_by_offset),

    BITWISE("|", or_of_bits),

    BINARY("||", TEXT, TEXT, TEXT, concatenate),
    BINARY("||", BYTEA, BYTEA, BYTEA, concatenate),
    EITHER_ORDER("||", TEXT, ANYNONARRAY, TEXT, concatenate, .volatility = STABLE),

    OF_ANY_INTEGER("~", invert_bits),

    /* These compare bytewise, as all comparisons do in the C collation. */
    OF_STRINGS("~<=~", bytes_are_at_most),
    OF_STRINGS("~<~", bytes_are_less),
    OF_STRINGS("~>=~", bytes_are_at_least),
    OF_STRINGS("~>~", bytes_are_greater),
};

/* clang-format on */

const FunctionFamily operator_family = {functions, COUNT_OF(functions)};
