/* Every overload of every function and operator (EXPR-19). */
#include "sql/expr/function.h"

#include <string.h>

#include "sql/expr/kernel.h"

/* clang-format off */

/* The types are written without their TYPE_ prefix, arguments first. */
#define UNARY(name, a, result, kernel) {name, 1, {TYPE_##a}, TYPE_##result, kernel}
#define BINARY(name, a, b, result, kernel) {name, 2, {TYPE_##a, TYPE_##b}, TYPE_##result, kernel}
#define TERNARY(name, a, b, c, result, kernel) \
    {name, 3, {TYPE_##a, TYPE_##b, TYPE_##c}, TYPE_##result, kernel}

#define EITHER_ORDER(name, a, b, result, kernel) \
    BINARY(name, a, b, result, kernel), \
    BINARY(name, b, a, result, kernel)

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

#define REMAINDER(name) \
    BINARY(name, INTEGER, INTEGER, INTEGER, modulo_of_integers), \
    BINARY(name, BIGINT, BIGINT, BIGINT, modulo_of_integers), \
    BINARY(name, SMALLINT, SMALLINT, SMALLINT, modulo_of_integers), \
    BINARY(name, NUMERIC, NUMERIC, NUMERIC, modulo_of_numerics)

#define OF_ANY_NUMBER(name, on_integer, on_numeric, on_float) \
    UNARY(name, INTEGER, INTEGER, on_integer), \
    UNARY(name, BIGINT, BIGINT, on_integer), \
    UNARY(name, SMALLINT, SMALLINT, on_integer), \
    UNARY(name, REAL, REAL, on_float), \
    OF_FRACTION(name, on_numeric, on_float)

#define OF_FRACTION(name, on_numeric, on_float) \
    UNARY(name, NUMERIC, NUMERIC, on_numeric), \
    UNARY(name, DOUBLE, DOUBLE, on_float)

#define LENGTH(name) \
    UNARY(name, TEXT, INTEGER, length_of_text), \
    UNARY(name, CHAR, INTEGER, length_of_text)

/* In bytewise order of name. */
static const Function functions[] = {
    BINARY("!~~", TEXT, TEXT, BOOLEAN, match_not_like),
    BINARY("!~~", CHAR, TEXT, BOOLEAN, match_not_like),

    REMAINDER("%"),

    ARITHMETIC("*", multiply_integers, multiply_numerics, multiply_floats),
    EITHER_ORDER("*", INTERVAL, DOUBLE, INTERVAL, multiply_interval),

    ARITHMETIC("+", add_integers, add_numerics, add_floats),
    OF_ANY_NUMBER("+", copy_argument, copy_argument, copy_argument),
    EITHER_ORDER("+", DATE, INTEGER, DATE, add_days),
    EITHER_ORDER("+", DATE, INTERVAL, TIMESTAMP, add_interval_to_time),
    EITHER_ORDER("+", TIMESTAMP, INTERVAL, TIMESTAMP, add_interval_to_time),
    BINARY("+", INTERVAL, INTERVAL, INTERVAL, add_intervals),

    ARITHMETIC("-", subtract_integers, subtract_numerics, subtract_floats),
    OF_ANY_NUMBER("-", negate_integer, negate_numeric, negate_float),
    BINARY("-", DATE, INTEGER, DATE, subtract_days),
    BINARY("-", DATE, DATE, INTEGER, subtract_integers),
    BINARY("-", DATE, INTERVAL, TIMESTAMP, subtract_interval_from_time),
    BINARY("-", TIMESTAMP, INTERVAL, TIMESTAMP, subtract_interval_from_time),
    BINARY("-", TIMESTAMP, TIMESTAMP, INTERVAL, subtract_timestamps),
    BINARY("-", INTERVAL, INTERVAL, INTERVAL, subtract_intervals),
    UNARY("-", INTERVAL, INTERVAL, negate_interval),

    ARITHMETIC("/", divide_integers, divide_numerics, divide_floats),
    BINARY("/", INTERVAL, DOUBLE, INTERVAL, divide_interval),

    OF_ANY_NUMBER("abs", abs_of_integer, abs_of_numeric, abs_of_float),
    OF_FRACTION("ceil", ceiling_of_numeric, ceiling_of_float),
    OF_FRACTION("ceiling", ceiling_of_numeric, ceiling_of_float),
    LENGTH("char_length"),
    LENGTH("character_length"),
    BINARY("extract", TEXT, DATE, NUMERIC, extract_field),
    BINARY("extract", TEXT, TIMESTAMP, NUMERIC, extract_field),
    BINARY("extract", TEXT, INTERVAL, NUMERIC, extract_field),
    OF_FRACTION("floor", floor_of_numeric, floor_of_float),
    LENGTH("length"),
    BINARY("like_escape", TEXT, TEXT, TEXT, convert_like_escape),
    UNARY("lower", TEXT, TEXT, lower_of_text),
    REMAINDER("mod"),
    OF_FRACTION("round", round_numeric, round_float),
    BINARY("round", NUMERIC, INTEGER, NUMERIC, round_numeric),
    OF_FRACTION("sign", sign_of_numeric, sign_of_float),
    BINARY("substr", TEXT, INTEGER, TEXT, substring_by_position),
    TERNARY("substr", TEXT, INTEGER, INTEGER, TEXT, substring_by_position),
    BINARY("substring", TEXT, INTEGER, TEXT, substring_by_position),
    TERNARY("substring", TEXT, INTEGER, INTEGER, TEXT, substring_by_position),
    BINARY("substring", TEXT, TEXT, TEXT, substring_by_pattern),
    TERNARY("substring", TEXT, TEXT, TEXT, TEXT, substring_by_pattern),
    OF_FRACTION("trunc", truncate_numeric, truncate_float),
    BINARY("trunc", NUMERIC, INTEGER, NUMERIC, truncate_numeric),
    UNARY("upper", TEXT, TEXT, upper_of_text),

    /* PostgreSQL has one polymorphic overload on each side for all but the first. */
    BINARY("||", TEXT, TEXT, TEXT, concatenate),
    EITHER_ORDER("||", TEXT, BOOLEAN, TEXT, concatenate),
    EITHER_ORDER("||", TEXT, SMALLINT, TEXT, concatenate),
    EITHER_ORDER("||", TEXT, INTEGER, TEXT, concatenate),
    EITHER_ORDER("||", TEXT, BIGINT, TEXT, concatenate),
    EITHER_ORDER("||", TEXT, NUMERIC, TEXT, concatenate),
    EITHER_ORDER("||", TEXT, REAL, TEXT, concatenate),
    EITHER_ORDER("||", TEXT, DOUBLE, TEXT, concatenate),
    EITHER_ORDER("||", TEXT, DATE, TEXT, concatenate),
    EITHER_ORDER("||", TEXT, TIMESTAMP, TEXT, concatenate),
    EITHER_ORDER("||", TEXT, INTERVAL, TEXT, concatenate),

    BINARY("~~", TEXT, TEXT, BOOLEAN, match_like),
    BINARY("~~", CHAR, TEXT, BOOLEAN, match_like),
};

/* clang-format on */

/* The position of the first overload of `name`, if it has any. */
static size_t first_overload(const char *name)
{
    size_t low = 0;
    size_t high = COUNT_OF(functions);
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (strcmp(functions[middle].name, name) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static bool is_named(size_t position, const char *name)
{
    return position < COUNT_OF(functions) && strcmp(functions[position].name, name) == 0;
}

FunctionList function_overloads(Arena *arena, const char *name)
{
    FunctionList overloads = {0};
    for (size_t i = first_overload(name); is_named(i, name); i++)
        APPEND(arena, &overloads, &functions[i]);
    return overloads;
}

static bool takes(const Function *function, const TypeId *arguments, size_t argument_count)
{
    if (function->argument_count != argument_count)
        return false;
    for (size_t i = 0; i < argument_count; i++) {
        if (function->arguments[i] != arguments[i])
            return false;
    }
    return true;
}

const Function *function_find(const char *name, const TypeId *arguments, size_t argument_count)
{
    for (size_t i = first_overload(name); is_named(i, name); i++) {
        if (takes(&functions[i], arguments, argument_count))
            return &functions[i];
    }
    return NULL;
}
