/* Numerics as text, and the floating-point casts, which PostgreSQL defines through text. */
#include <float.h>
#include <math.h>
#include <string.h>

#include "sql/types/coefficient.h"
#include "sql/types/floating.h"
#include "sql/types/scan.h"

enum {
    EXPONENT_LIMIT = INT32_MAX / 2 /* even zero overflows from here on */
};

/* True if there is no exponent, or a well-formed one. */
static bool scan_exponent(Bytes *text, int64_t *exponent)
{
    if (!scan_byte(text, 'e') && !scan_byte(text, 'E'))
        return true;
    scan_spaces(text);
    bool negative = scan_minus(text);
    Bytes digits = scan_digits(text);
    uint64_t magnitude = digits_value(digits);
    *exponent = magnitude >= EXPONENT_LIMIT ? -EXPONENT_LIMIT
                : negative                  ? -(int64_t)magnitude
                                            : (int64_t)magnitude;
    return digits.size > 0;
}

Error *numeric_parse(Arena *arena, Bytes text, Numeric *result)
{
    Bytes rest = input_trimmed(text);
    bool is_nan = word_is(rest, "nan");
    bool negative = scan_minus(&rest);
    if (is_nan || word_is(rest, "inf") || word_is(rest, "infinity")) {
        *result = numeric_special(is_nan ? 0 : negative ? -1 : 1);
        return NULL;
    }

    Bytes digits = rest;
    size_t whole_digits = scan_digits(&rest).size;
    size_t fraction_digits = scan_byte(&rest, '.') ? scan_digits(&rest).size : 0;
    digits.size -= rest.size;
    int64_t exponent = 0;
    if (whole_digits + fraction_digits == 0 || !scan_exponent(&rest, &exponent) || rest.size > 0)
        return input_syntax_error(arena, TYPE_NUMERIC, text);

    TRY(numeric_from_digits(arena, digits, (int64_t)fraction_digits - exponent, result));
    if (negative)
        *result = numeric_negate(*result);
    return NULL;
}

void numeric_format(Buffer *out, Numeric number)
{
    if (!numeric_is_finite(number)) {
        static const char *const texts[] = {"-Infinity", "NaN", "Infinity"};
        buffer_append_text(out, texts[1 + numeric_sign(number)]);
        return;
    }
    uint8_t space[INT128_MAX_DIGITS];
    Bytes digits = numeric_digits(out->arena, number, space);
    size_t scale = (size_t)number.scale;
    size_t fraction_digits = MIN(digits.size, scale);
    size_t whole_digits = digits.size - fraction_digits;

    if (number.coefficient < 0)
        buffer_append_byte(out, '-');
    buffer_append(out, whole_digits > 0 ? (Bytes){digits.data, whole_digits} : bytes_of_text("0"));
    if (scale == 0)
        return;
    buffer_append_byte(out, '.');
    memset(buffer_extend(out, scale - fraction_digits), '0', scale - fraction_digits);
    buffer_append(out, (Bytes){digits.data + whole_digits, fraction_digits});
}

Error *numeric_to_floating(Arena *arena, TypeId type, Numeric number, double *result)
{
    /* A quotient of two exact doubles is correctly rounded, as the text would be. */
    const Int128 exact_limit = (Int128)1 << DBL_MANT_DIG;
    Int128 divisor = 0;
    if (type == TYPE_DOUBLE && !number.large && numeric_abs(number).coefficient <= exact_limit &&
        coefficient_at_scale(numeric_from_integer(1), number.scale, &divisor) &&
        divisor <= exact_limit) {
        *result = (double)(int64_t)number.coefficient / (double)(int64_t)divisor;
        return NULL;
    }
    Buffer text = {.arena = arena};
    numeric_format(&text, number);
    return floating_parse(arena, type, buffer_bytes(&text), result);
}

Error *numeric_from_floating(Arena *arena, TypeId type, double floating, Numeric *result)
{
    if (!isfinite(floating)) {
        *result = numeric_special(THREE_WAY(floating, 0));
        return NULL;
    }
    const char *text = arena_format(arena, "%.*g", type == TYPE_REAL ? FLT_DIG : DBL_DIG, floating);
    return numeric_parse(arena, bytes_of_text(text), result);
}
