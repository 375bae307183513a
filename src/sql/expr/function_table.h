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
extern const FunctionFamily system_family, catalog_family, cluster_family;
extern const FunctionFamily clock_family, compose_family, datetime_family, encoding_family,
    floating_family, general_family, like_family, math_family, regex_family, session_family,
    string_family, template_family, type_family;

/* A KERNEL that only its own file's table names. */
#define LOCAL_KERNEL(name)                                                                         \
    static Kernel name;                                                                            \
    KERNEL(name)

/* An argument that shorter overloads lack. */
static inline int64_t optional_integer(const KernelCall *call, size_t position, uint32_t row,
                                       int64_t otherwise)
{
    return position < call->argument_count ? ARGUMENT(position, integers) : otherwise;
}

static inline Bytes optional_string(const KernelCall *call, size_t position, uint32_t row,
                                    const char *otherwise)
{
    return position < call->argument_count ? ARGUMENT(position, strings) : bytes_of_text(otherwise);
}

/* The zone that the argument names, or else the session's. */
static inline Error *optional_zone(const KernelCall *call, size_t position, uint32_t row,
                                   TimeZone *zone)
{
    if (position < call->argument_count)
        return time_zone_look_up(call->arena, ARGUMENT(position, strings), zone);
    *zone = call->context->conventions.zone;
    return NULL;
}

/* For a kernel that gives booleans. */
static inline Error *run_negated(Kernel *kernel, const KernelCall *call)
{
    TRY(kernel(call));
    EACH_ROW(row, call->selection)
        RESULT(integers) = !RESULT(integers);
    return NULL;
}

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

/* For any number of parameters, which come last and keep their prefix. */
#define SIGNATURE(name, result, its_kernel, ...) \
    {name, COUNT_OF(((TypeId[]){__VA_ARGS__})), {__VA_ARGS__}, TYPE_##result, .kernel = its_kernel}

/* A char keeps its padding when it is matched. */
#define MATCH_OPERATOR(name, kernel) \
    BINARY(name, TEXT, TEXT, BOOLEAN, kernel), \
    BINARY(name, CHAR, TEXT, BOOLEAN, kernel)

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
