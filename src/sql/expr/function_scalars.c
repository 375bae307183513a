/* The named functions, and pattern matching. */
#include "sql/expr/function_table.h"

/* clang-format off */

#define LENGTH(name) \
    UNARY(name, TEXT, INTEGER, length_of_text), \
    UNARY(name, CHAR, INTEGER, length_of_text)

static const Function functions[] = {
    BINARY("!~~", TEXT, TEXT, BOOLEAN, match_not_like),
    BINARY("!~~", CHAR, TEXT, BOOLEAN, match_not_like),

    OF_ANY_NUMBER("abs", abs_of_integer, abs_of_numeric, abs_of_float),
    OF_FRACTION("ceil", ceiling_of_numeric, ceiling_of_float),
    OF_FRACTION("ceiling", ceiling_of_numeric, ceiling_of_float),
    LENGTH("char_length"),
    LENGTH("character_length"),
    BINARY("extract", TEXT, DATE, NUMERIC, extract_field),
    BINARY("extract", TEXT, TIMESTAMP, NUMERIC, extract_field),
    BINARY("extract", TEXT, TIME, NUMERIC, extract_field),
    BINARY("extract", TEXT, TIMESTAMPTZ, NUMERIC, extract_field, .volatility = STABLE),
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

    BINARY("~~", TEXT, TEXT, BOOLEAN, match_like),
    BINARY("~~", CHAR, TEXT, BOOLEAN, match_like),
};

/* clang-format on */

const FunctionFamily scalar_family = {functions, COUNT_OF(functions)};
