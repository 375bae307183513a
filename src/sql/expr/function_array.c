/* The operators and functions of arrays. The internal ones are what array syntax is bound to. */
#include "sql/expr/function_table.h"
#include "sql/expr/kernel_array.h"

/* clang-format off */

#define LENIENT .takes_nulls = true
#define INTERNAL .is_internal = true

static const Function functions[] = {
    BINARY("&&", ANYARRAY, ANYARRAY, BOOLEAN, arrays_overlap),
    BINARY("<@", ANYARRAY, ANYARRAY, BOOLEAN, is_contained_in_array),
    BINARY("@>", ANYARRAY, ANYARRAY, BOOLEAN, contains_array),

    /* The text is the sign of an operator. */
    TERNARY(FUNCTION_ALL, ANY, ANYARRAY, TEXT, BOOLEAN, test_all_elements, LENIENT, INTERNAL),
    TERNARY(FUNCTION_ANY, ANY, ANYARRAY, TEXT, BOOLEAN, test_any_element, LENIENT, INTERNAL),

    UNARY(FUNCTION_ARRAY, ANYNONARRAY, ANYARRAY, construct_array, LENIENT, INTERNAL,
          .is_variadic = true),
    BINARY(FUNCTION_SUBSCRIPT, ANYARRAY, INTEGER, ANYELEMENT, take_element, INTERNAL),
    TERNARY(FUNCTION_SUBSCRIPT, ANYARRAY, INTEGER, INTEGER, ANYARRAY, take_slice, INTERNAL),

    BINARY("array_append", ANYCOMPATIBLEARRAY, ANYCOMPATIBLE, ANYCOMPATIBLEARRAY, join_arrays,
           LENIENT),
    BINARY("array_cat", ANYCOMPATIBLEARRAY, ANYCOMPATIBLEARRAY, ANYCOMPATIBLEARRAY, join_arrays,
           LENIENT),
    UNARY("array_dims", ANYARRAY, TEXT, describe_dimensions),
    BINARY("array_fill", ANYELEMENT, INTEGER_ARRAY, ANYARRAY, fill_array, LENIENT),
    TERNARY("array_fill", ANYELEMENT, INTEGER_ARRAY, INTEGER_ARRAY, ANYARRAY, fill_array, LENIENT),
    BINARY("array_length", ANYARRAY, INTEGER, INTEGER, length_of_array),
    BINARY("array_lower", ANYARRAY, INTEGER, INTEGER, lower_bound_of_array),
    UNARY("array_ndims", ANYARRAY, INTEGER, count_dimensions),
    BINARY("array_position", ANYCOMPATIBLEARRAY, ANYCOMPATIBLE, INTEGER, find_position, LENIENT),
    TERNARY("array_position", ANYCOMPATIBLEARRAY, ANYCOMPATIBLE, INTEGER, INTEGER, find_position,
            LENIENT),
    BINARY("array_positions", ANYCOMPATIBLEARRAY, ANYCOMPATIBLE, INTEGER_ARRAY, find_positions,
           LENIENT),
    BINARY("array_prepend", ANYCOMPATIBLE, ANYCOMPATIBLEARRAY, ANYCOMPATIBLEARRAY, join_arrays,
           LENIENT),
    BINARY("array_remove", ANYCOMPATIBLEARRAY, ANYCOMPATIBLE, ANYCOMPATIBLEARRAY, replace_elements,
           LENIENT),
    TERNARY("array_replace", ANYCOMPATIBLEARRAY, ANYCOMPATIBLE, ANYCOMPATIBLE, ANYCOMPATIBLEARRAY,
            replace_elements, LENIENT),
    TERNARY(FUNCTION_STORE, ANYARRAY, INTEGER, ANYELEMENT, ANYARRAY, store_element, LENIENT,
            INTERNAL),
    {FUNCTION_STORE, 4, {TYPE_ANYARRAY, TYPE_INTEGER, TYPE_INTEGER, TYPE_ANYARRAY}, TYPE_ANYARRAY,
     store_slice, LENIENT, INTERNAL},
    BINARY("array_to_string", ANYARRAY, TEXT, TEXT, join_into_text, .volatility = STABLE),
    TERNARY("array_to_string", ANYARRAY, TEXT, TEXT, TEXT, join_into_text, .volatility = STABLE,
            LENIENT),
    BINARY("array_upper", ANYARRAY, INTEGER, INTEGER, upper_bound_of_array),
    UNARY("cardinality", ANYARRAY, INTEGER, count_elements),
    BINARY("string_to_array", TEXT, TEXT, TEXT_ARRAY, split_into_array, LENIENT),
    TERNARY("string_to_array", TEXT, TEXT, TEXT, TEXT_ARRAY, split_into_array, LENIENT),
    BINARY("trim_array", ANYARRAY, INTEGER, ANYARRAY, trim_array),

    EITHER_ORDER("||", ANYCOMPATIBLEARRAY, ANYCOMPATIBLE, ANYCOMPATIBLEARRAY, join_arrays, LENIENT),
    BINARY("||", ANYCOMPATIBLEARRAY, ANYCOMPATIBLEARRAY, ANYCOMPATIBLEARRAY, join_arrays, LENIENT),
};

/* clang-format on */

const FunctionFamily array_family = {functions, COUNT_OF(functions)};
