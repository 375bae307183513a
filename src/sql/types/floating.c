#include "sql/types/floating.h"

#include <errno.h>
#include <float.h>
#include <gmp.h>
#include <stdlib.h>
#include <string.h>

#include "sql/types/coefficient.h"
#include "sql/types/integer.h"
#include "sql/types/scan.h"

#define SIGN_BIT (UINT64_C(1) << 63)
#define NAN_BITS UINT64_C(0x7ff8000000000000)

uint64_t floating_to_bits(double floating)
{
    uint64_t bits = NAN_BITS;
    if (!isnan(floating))
        memcpy(&bits, &floating, sizeof bits);
    return bits;
}

double floating_from_bits(uint64_t bits)
{
    double floating = 0;
    memcpy(&floating, &bits, sizeof floating);
    return floating;
}

uint64_t floating_to_rank(double floating)
{
    uint64_t bits = floating_to_bits(floating);
    return floating < 0 ? ~bits : bits | SIGN_BIT;
}

double floating_from_rank(uint64_t rank)
{
    return floating_from_bits(rank & SIGN_BIT ? rank & ~SIGN_BIT : ~rank);
}

Error *floating_to_real(Arena *arena, double floating, double *result)
{
    float real = (float)floating;
    if ((isinf(real) && !isinf(floating)) || (real == 0 && floating != 0))
        return error_new(arena, SQLSTATE_NUMERIC_VALUE_OUT_OF_RANGE, "value out of range: %s",
                         real == 0 ? "underflow" : "overflow");
    *result = real;
    return NULL;
}

Error *floating_to_integer(Arena *arena, TypeId type, double floating, int64_t *result)
{
    double whole = rint(floating);
    if (!floating_fits_bigint(whole) || !integer_fits(type, (int64_t)whole))
        return integer_out_of_range(arena, type);
    *result = (int64_t)whole;
    return NULL;
}

Error *floating_parse(Arena *arena, TypeId type, Bytes text, double *result)
{
    Bytes trimmed = input_trimmed(text);
    const char *start = bytes_to_text(arena, trimmed);
    char *end = NULL;
    errno = 0;
    double floating = type == TYPE_REAL ? strtof(start, &end) : strtod(start, &end);

    /* The library also reports a subnormal result, which is in range. */
    if (errno == ERANGE && (floating == 0 || isinf(floating)))
        return error_new(arena, SQLSTATE_NUMERIC_VALUE_OUT_OF_RANGE,
                         "\"%s\" is out of range for type %s", start, type_name(type));
    if (end == start || end != start + trimmed.size)
        return input_syntax_error(arena, type, text);
    *result = floating;
    return NULL;
}

typedef struct Precision {
    int mantissa_bits;
    int least_exponent; /* of the smallest subnormal */
    int sure_digits;
} Precision;

static const Precision real_precision = {FLT_MANT_DIG, FLT_MIN_EXP - FLT_MANT_DIG, FLT_DIG};
static const Precision double_precision = {DBL_MANT_DIG, DBL_MIN_EXP - DBL_MANT_DIG, DBL_DIG};

/* A count of some unit, rounded down. */
typedef struct Count {
    uint64_t units;
    bool is_exact;
} Count;

/* How many times 10^decimal_exponent goes into mantissa * 2^binary_exponent. */
static Count count_decimal_units(uint64_t mantissa, int binary_exponent, int decimal_exponent)
{
    mpz_t above;
    mpz_t below;
    mpz_inits(above, below, NULL);
    mpz_ui_pow_ui(above, 10, (unsigned)MAX(-decimal_exponent, 0));
    mpz_ui_pow_ui(below, 10, (unsigned)MAX(decimal_exponent, 0));
    mpz_mul_2exp(above, above, (unsigned)MAX(binary_exponent, 0));
    mpz_mul_2exp(below, below, (unsigned)MAX(-binary_exponent, 0));
    mpz_mul_ui(above, above, mantissa);
    mpz_tdiv_qr(above, below, above, below);
    Count count = {mpz_get_ui(above), mpz_sgn(below) == 0};
    mpz_clears(above, below, NULL);
    return count;
}

/* A number and the decimals that read back as it, in units of 10^exponent. */
typedef struct Neighborhood {
    Count middle;
    uint64_t lowest;
    uint64_t highest;
    int exponent;
} Neighborhood;

/* The decimals lie strictly between the halfway points to the next numbers down and up. */
static Neighborhood neighborhood_of(const Precision *precision, double positive)
{
    int bit_length = 0;
    (void)frexp(positive, &bit_length);
    int exponent = MAX(bit_length - precision->mantissa_bits, precision->least_exponent);
    uint64_t quarters = 4 * (uint64_t)ldexp(positive, -exponent);

    /* The step down from a power of two is half the step up. */
    bool is_lopsided =
        quarters == UINT64_C(2) << precision->mantissa_bits && exponent > precision->least_exponent;

    /* A unit that makes a step 30 to 300 units long: a digit to round by, within 64 bits. */
    int unit = (int)floor(exponent * 0.30103 - 1.477);
    Count low = count_decimal_units(quarters - (is_lopsided ? 1 : 2), exponent - 2, unit);
    Count high = count_decimal_units(quarters + 2, exponent - 2, unit);
    return (Neighborhood){
        .middle = count_decimal_units(quarters, exponent - 2, unit),
        .lowest = low.units + 1,
        .highest = high.units - high.is_exact,
        .exponent = unit,
    };
}

/* TYPE-14: of the shortest decimals in the neighborhood, the nearest; of two, the even one. */
static Numeric shortest_decimal(Neighborhood around)
{
    uint64_t step = 1;
    int exponent = around.exponent;
    for (; around.highest / step / 10 * 10 * step >= around.lowest; step *= 10)
        exponent++;

    uint64_t digits = around.middle.units / step;
    uint64_t excess = around.middle.units % step;
    bool is_tie = 2 * excess == step && around.middle.is_exact;
    bool nearer_above = is_tie ? digits % 2 == 1 : 2 * excess >= step;
    if (nearer_above || digits * step < around.lowest)
        digits++;
    return (Numeric){.coefficient = digits, .scale = -exponent};
}

static void format_positive(Buffer *out, const Precision *precision, double positive)
{
    Numeric decimal = shortest_decimal(neighborhood_of(precision, positive));
    uint8_t space[INT128_MAX_DIGITS];
    int digit_count = (int)numeric_digits(out->arena, decimal, space).size;
    int exponent = digit_count - 1 - decimal.scale;

    if (exponent < -4 || exponent >= precision->sure_digits) {
        decimal.scale = digit_count - 1;
        numeric_format(out, decimal);
        buffer_format(out, "e%+03d", exponent);
        return;
    }
    for (; decimal.scale < 0; decimal.scale++)
        decimal.coefficient *= 10;
    numeric_format(out, decimal);
}

void floating_format(Buffer *out, TypeId type, double floating)
{
    if (isnan(floating)) {
        buffer_append_text(out, "NaN");
        return;
    }
    if (signbit(floating))
        buffer_append_byte(out, '-');
    if (isinf(floating))
        buffer_append_text(out, "Infinity");
    else if (floating == 0)
        buffer_append_byte(out, '0');
    else
        format_positive(out, type == TYPE_REAL ? &real_precision : &double_precision,
                        fabs(floating));
}
