/* The table of functions (EXPR-19) is in families, a file for each, which function.c lists. */
#pragma once

#include "sql/expr/kernel.h"

/* Its rows are in bytewise order of name. A name may have overloads in several families. */
typedef struct FunctionFamily {
    const Function *functions;
    size_t count;
} FunctionFamily;

/* Ends with NULL. */
extern const FunctionFamily *const function_families[];

extern const FunctionFamily array_family;
extern const FunctionFamily operator_family;
extern const FunctionFamily ordered_set_family;
extern const FunctionFamily scalar_family;

/* clang-format off */

/*
 * Rows. The types are written without their TYPE_ prefix, parameters first. The kernel may be
 * followed by other fields, as in `.volatility = STABLE`.
 */
#define NULLARY(name, result, ...) {name, 0, {0}, TYPE_##result, .kernel = __VA_ARGS__}
#define UNARY(name, a, result, ...) {name, 1, {TYPE_##a}, TYPE_##result, .kernel = __VA_ARGS__}
#define BINARY(name, a, b, result, ...) \
    {name, 2, {TYPE_##a, TYPE_##b}, TYPE_##result, .kernel = __VA_ARGS__}
#define TERNARY(name, a, b, c, result, ...) \
    {name, 3, {TYPE_##a, TYPE_##b, TYPE_##c}, TYPE_##result, .kernel = __VA_ARGS__}

#define EITHER_ORDER(name, a, b, result, ...) \
    BINARY(name, a, b, result, __VA_ARGS__), \
    BINARY(name, b, a, result, __VA_ARGS__)

#define REMAINDER(name) \
    BINARY(name, INTEGER, INTEGER, INTEGER, modulo_of_integers), \
    BINARY(name, BIGINT, BIGINT, BIGINT, modulo_of_integers), \
    BINARY(name, SMALLINT, SMALLINT, SMALLINT, modulo_of_integers), \
    BINARY(name, NUMERIC, NUMERIC, NUMERIC, modulo_of_numerics)

#define OF_FRACTION(name, on_numeric, on_float) \
    UNARY(name, NUMERIC, NUMERIC, on_numeric), \
    UNARY(name, DOUBLE, DOUBLE, on_float)

#define OF_ANY_INTEGER(name, kernel) \
    UNARY(name, INTEGER, INTEGER, kernel), \
    UNARY(name, BIGINT, BIGINT, kernel), \
    UNARY(name, SMALLINT, SMALLINT, kernel)

#define OF_ANY_NUMBER(name, on_integer, on_numeric, on_float) \
    OF_ANY_INTEGER(name, on_integer), \
    UNARY(name, REAL, REAL, on_float), \
    OF_FRACTION(name, on_numeric, on_float)

/* clang-format on */
