#include "sql/types/coefficient.h"

#include <string.h>

enum {
    LEAST_SIGNIFICANT_FIRST = -1,
    NATIVE_BYTE_ORDER = 0,
};

Error *numeric_overflow(Arena *arena)
{
    return error_new(arena, SQLSTATE_NUMERIC_VALUE_OUT_OF_RANGE, "value overflows numeric format");
}

static Uint128 power_of_ten(int32_t exponent)
{
    static const uint32_t small[] = {1, 10, 100, 1000, 10000, 100000, 1000000, 10000000};
    Uint128 power = small[exponent % 8];
    for (; exponent >= 8; exponent -= 8)
        power *= 100000000;
    return power;
}

bool coefficient_at_scale(Numeric number, int32_t scale, Int128 *coefficient)
{
    int32_t zeros = scale - number.scale;
    Uint128 magnitude = int128_magnitude(number.coefficient);
    if (number.large || zeros >= INT128_MAX_DIGITS ||
        __builtin_mul_overflow(magnitude, power_of_ten(zeros), &magnitude) ||
        magnitude > (Uint128)INT128_LARGEST)
        return false;
    *coefficient = number.coefficient < 0 ? -(Int128)magnitude : (Int128)magnitude;
    return true;
}

static void load_bytes(mpz_t integer, Bytes magnitude)
{
    mpz_init(integer);
    mpz_import(integer, magnitude.size, LEAST_SIGNIFICANT_FIRST, 1, NATIVE_BYTE_ORDER, 0,
               magnitude.data);
}

static void load_uint128(mpz_t integer, Uint128 magnitude)
{
    mpz_init_set_ui(integer, (uint64_t)(magnitude >> 64));
    mpz_mul_2exp(integer, integer, 64);
    mpz_add_ui(integer, integer, (uint64_t)magnitude);
}

static void load_power_of_ten(mpz_t power, int32_t exponent)
{
    ASSERT(exponent >= 0);
    mpz_init(power);
    mpz_ui_pow_ui(power, 10, (unsigned long)exponent);
}

void coefficient_load(mpz_t coefficient, Numeric number, int32_t scale)
{
    if (number.large)
        load_bytes(coefficient, large_magnitude(number));
    else
        load_uint128(coefficient, int128_magnitude(number.coefficient));
    if (number.coefficient < 0)
        mpz_neg(coefficient, coefficient);

    if (scale != number.scale) {
        mpz_t power;
        load_power_of_ten(power, scale - number.scale);
        mpz_mul(coefficient, coefficient, power);
        mpz_clear(power);
    }
}

static bool has_more_digits(const mpz_t integer, int32_t limit)
{
    /* GMP's count may be one too high, so only a number near the limit needs the exact test. */
    if (mpz_sgn(integer) == 0 || (int64_t)mpz_sizeinbase(integer, 10) <= limit)
        return false;
    mpz_t bound;
    load_power_of_ten(bound, MAX(limit, 0));
    bool more = mpz_cmpabs(integer, bound) >= 0;
    mpz_clear(bound);
    return more;
}

static Numeric numeric_of(Arena *arena, const mpz_t coefficient, int32_t scale)
{
    Numeric number = {.coefficient = mpz_sgn(coefficient), .scale = scale};
    size_t bits = mpz_sizeinbase(coefficient, 2);
    if (bits < 128) {
        Int128 high = mpz_getlimbn(coefficient, 1);
        number.coefficient *= high << 64 | mpz_getlimbn(coefficient, 0);
        return number;
    }
    uint8_t *large = arena_allocate_uninitialized(arena, (bits + 7) / 8);
    mpz_export(large, NULL, LEAST_SIGNIFICANT_FIRST, 1, NATIVE_BYTE_ORDER, 0, coefficient);
    number.large = large;
    number.large_size = (uint32_t)((bits + 7) / 8);
    return number;
}
_Static_assert(GMP_NUMB_BITS == 64, "two limbs make 128 bits");

Error *coefficient_store(Arena *arena, mpz_t coefficient, int32_t scale, Numeric *result)
{
    bool overflows = has_more_digits(coefficient, NUMERIC_MAX_WHOLE_DIGITS + scale);
    if (!overflows)
        *result = numeric_of(arena, coefficient, scale);
    mpz_clear(coefficient);
    return overflows ? numeric_overflow(arena) : NULL;
}

Error *coefficients_combine(Arena *arena, CoefficientOperation *operation, Numeric left,
                            Numeric right, int32_t result_scale, Numeric *result)
{
    int32_t scale = MAX(left.scale, right.scale);
    mpz_t coefficient;
    mpz_t operand;
    coefficient_load(coefficient, left, scale);
    coefficient_load(operand, right, scale);
    operation(coefficient, coefficient, operand);
    mpz_clear(operand);
    return coefficient_store(arena, coefficient, result_scale, result);
}

Error *numeric_extend_scale(Arena *arena, Numeric number, int32_t scale, Numeric *result)
{
    Int128 small = 0;
    if (number.coefficient == 0 || coefficient_at_scale(number, scale, &small)) {
        *result = (Numeric){.coefficient = small, .scale = scale};
        return NULL;
    }
    mpz_t coefficient;
    coefficient_load(coefficient, number, scale);
    return coefficient_store(arena, coefficient, scale, result);
}

Numeric numeric_from_int128(Arena *arena, Int128 integer)
{
    Numeric number = {.coefficient = integer};
    if (integer >= -INT128_LARGEST)
        return number;
    mpz_t coefficient;
    coefficient_load(coefficient, number, 0);
    number = numeric_of(arena, coefficient, 0);
    mpz_clear(coefficient);
    return number;
}

Numeric numeric_copy(Arena *arena, Numeric number)
{
    if (number.large)
        number.large = arena_copy(arena, number.large, number.large_size);
    return number;
}

bool numeric_from_magnitude(Bytes magnitude, int32_t scale, Numeric *result)
{
    *result = (Numeric){.scale = scale};
    uint8_t highest = magnitude.size > 0 ? magnitude.data[magnitude.size - 1] : 0;
    if (magnitude.size + (highest > INT8_MAX) <= sizeof(Int128)) {
        for (size_t i = magnitude.size; i-- > 0;)
            result->coefficient = result->coefficient << 8 | magnitude.data[i];
        return true;
    }

    *result = (Numeric){1, magnitude.data, (uint32_t)magnitude.size, scale};
    if (3 * magnitude.size <= NUMERIC_MAX_WHOLE_DIGITS) /* a byte is less than three digits */
        return highest > 0;
    mpz_t coefficient;
    load_bytes(coefficient, magnitude);
    bool overflows = has_more_digits(coefficient, NUMERIC_MAX_WHOLE_DIGITS + scale);
    mpz_clear(coefficient);
    return highest > 0 && !overflows;
}

static Bytes without_leading_zeros(Bytes digits)
{
    while (digits.size > 0 && (*digits.data == '0' || *digits.data == '.')) {
        digits.data++;
        digits.size--;
    }
    return digits;
}

static Error *numeric_from_many_digits(Arena *arena, Bytes digits, int32_t scale, Numeric *result)
{
    char *text = bytes_to_text(arena, digits);
    char *point = memchr(text, '.', digits.size);
    if (point)
        *point = ' '; /* which GMP skips */
    mpz_t coefficient;
    mpz_init_set_str(coefficient, text, 10);
    return coefficient_store(arena, coefficient, scale, result);
}

Error *numeric_from_digits(Arena *arena, Bytes digits, int64_t scale, Numeric *result)
{
    digits = without_leading_zeros(digits);
    if (digits.size == 0)
        scale = MAX(scale, 0);

    /* Refuse by length alone, allowing for the point, before computing anything. */
    if (scale > NUMERIC_MAX_SCALE || (int64_t)digits.size - 1 - scale > NUMERIC_MAX_WHOLE_DIGITS)
        return numeric_overflow(arena);

    Numeric number = {.scale = (int32_t)scale};
    if (digits.size >= INT128_MAX_DIGITS) {
        TRY(numeric_from_many_digits(arena, digits, number.scale, &number));
    } else {
        for (size_t i = 0; i < digits.size; i++) {
            if (digits.data[i] != '.')
                number.coefficient = number.coefficient * 10 + (digits.data[i] - '0');
        }
    }
    return numeric_extend_scale(arena, number, MAX(number.scale, 0), result);
}

static Bytes large_digits(Arena *arena, Numeric number)
{
    mpz_t coefficient;
    coefficient_load(coefficient, numeric_abs(number), number.scale);
    char *digits = arena_allocate_uninitialized(arena, mpz_sizeinbase(coefficient, 10) + 2);
    mpz_get_str(digits, 10, coefficient);
    mpz_clear(coefficient);
    return bytes_of_text(digits);
}

Bytes numeric_digits(Arena *arena, Numeric number, uint8_t space[static INT128_MAX_DIGITS])
{
    if (number.large)
        return large_digits(arena, number);

    size_t first = INT128_MAX_DIGITS;
    Uint128 wide = int128_magnitude(number.coefficient);
    for (; wide > UINT64_MAX; wide /= 10)
        space[--first] = (uint8_t)('0' + wide % 10);
    for (uint64_t narrow = (uint64_t)wide; narrow > 0; narrow /= 10) /* divides much faster */
        space[--first] = (uint8_t)('0' + narrow % 10);
    return (Bytes){space + first, INT128_MAX_DIGITS - first};
}
