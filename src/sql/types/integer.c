#include "sql/types/integer.h"

#include "sql/types/numeric.h"
#include "sql/types/scan.h"

Error *integer_out_of_range(Arena *arena, TypeId type)
{
    return error_new(arena, SQLSTATE_NUMERIC_VALUE_OUT_OF_RANGE, "%s out of range",
                     type_name(type));
}

Error *integer_parse(Arena *arena, TypeId type, Bytes text, int64_t *result)
{
    Bytes rest = input_trimmed(text);
    bool negative = scan_minus(&rest);
    Bytes digits = scan_digits(&rest);
    Int128 magnitude = digits_value(digits);
    Int128 integer = negative ? -magnitude : magnitude;

    /* PostgreSQL counts downward, and so finds a stray character before it finds 2^31 too large. */
    bool is_well_formed = digits.size > 0 && rest.size == 0;
    Int128 checked = is_well_formed ? integer : -magnitude;
    if (checked != (int64_t)checked || !integer_fits(type, (int64_t)checked))
        return error_new(arena, SQLSTATE_NUMERIC_VALUE_OUT_OF_RANGE,
                         "value \"%.*s\" is out of range for type %s", BYTES_ARGUMENTS(text),
                         type_name(type));
    if (!is_well_formed)
        return input_syntax_error(arena, type, text);
    *result = (int64_t)integer;
    return NULL;
}

void integer_format(Buffer *out, int64_t integer)
{
    numeric_format(out, numeric_from_integer(integer));
}
