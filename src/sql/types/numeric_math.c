/* MPFR computes with digits to spare, and its results are the same on every machine. */
#include "sql/types/numeric_math.h"

#include <math.h>
#include <mpfr.h>

#include "sql/types/calendar.h"
#include "sql/types/coefficient.h"

enum {
    SIGNIFICANT_DIGITS = 16, /* what PostgreSQL aims at */
    SPARE_DIGITS = 24,
    LARGEST_EXPONENT = 6000, /* of e, in PostgreSQL */
    LARGEST_FACTORIAL = 32177,
};

typedef int Operation(mpfr_ptr result, mpfr_srcptr left, mpfr_srcptr right, mpfr_rnd_t rounding);

static const Numeric one = {.coefficient = 1};

static int32_t digit_count(Arena *arena, Numeric number)
{
    uint8_t space[INT128_MAX_DIGITS];
    return numeric_is_finite(number) ? (int32_t)numeric_digits(arena, number, space).size : 0;
}

int32_t numeric_exponent(Arena *arena, Numeric number)
{
    return number.coefficient == 0 ? 0 : digit_count(arena, number) - 1 - number.scale;
}

int32_t numeric_least_scale(Arena *arena, Numeric number)
{
    uint8_t space[INT128_MAX_DIGITS];
    Bytes digits = numeric_digits(arena, number, space);
    int32_t scale = digits.size > 0 ? number.scale : 0;
    while (scale > 0 && digits.data[--digits.size] == '0')
        scale--;
    return scale;
}

/* Initializes `real`. */
static void load(mpfr_t real, Numeric number, mpfr_prec_t bits)
{
    mpfr_init2(real, bits);
    if (!numeric_is_finite(number)) {
        mpfr_set_d(real, numeric_sign(number) * (double)INFINITY, MPFR_RNDN);
        return;
    }
    mpq_t fraction;
    mpq_init(fraction);
    mpz_t coefficient;
    coefficient_load(coefficient, number, number.scale);
    mpz_swap(mpq_numref(fraction), coefficient);
    mpz_clear(coefficient);
    mpz_ui_pow_ui(mpq_denref(fraction), 10, (unsigned long)number.scale);
    mpq_canonicalize(fraction);
    mpfr_set_q(real, fraction, MPFR_RNDN);
    mpq_clear(fraction);
}

/* Rounds twice, so that an exact half that binary cannot hold still counts as one. */
static Error *store(Arena *arena, mpfr_t real, int32_t scale, Numeric *result)
{
    if (!mpfr_number_p(real)) {
        *result = numeric_special(mpfr_nan_p(real) ? 0 : mpfr_signbit(real) ? -1 : 1);
        return NULL;
    }
    mpz_t coefficient;
    mpz_init(coefficient);
    mpz_ui_pow_ui(coefficient, 10, (unsigned long)scale + SPARE_DIGITS);
    mpfr_mul_z(real, real, coefficient, MPFR_RNDN);
    mpfr_get_z(coefficient, real, MPFR_RNDN);
    TRY(coefficient_store(arena, coefficient, scale + SPARE_DIGITS, result));
    return numeric_round(arena, *result, scale, result);
}

/* `whole_digits` is at least about the result's. */
static Error *compute(Arena *arena, Operation *operation, Numeric left, Numeric right,
                      int32_t whole_digits, int32_t scale, Numeric *result)
{
    mpfr_prec_t digits = MAX(whole_digits, 0) + scale + 2 * SPARE_DIGITS + digit_count(arena, left);
    digits += digit_count(arena, right);
    mpfr_t real;
    mpfr_t operand;
    load(real, left, digits * 10 / 3);
    load(operand, right, digits * 10 / 3);
    operation(real, real, operand, MPFR_RNDN);
    Error *error = store(arena, real, scale, result);
    mpfr_clear(real);
    mpfr_clear(operand);
    return error;
}

/* The same, to a double's precision. */
static double estimate(Arena *arena, Operation *operation, Numeric left, Numeric right)
{
    mpfr_prec_t bits = 4 * (mpfr_prec_t)(digit_count(arena, left) + SPARE_DIGITS);
    mpfr_t real;
    mpfr_t operand;
    mpfr_t rough;
    load(real, left, bits);
    load(operand, right, bits);
    mpfr_init2(rough, 53);
    operation(rough, real, operand, MPFR_RNDN);
    double value = mpfr_get_d(rough, MPFR_RNDN);
    mpfr_clears(real, operand, rough, (mpfr_ptr)NULL);
    return value;
}

static int square_root(mpfr_ptr result, mpfr_srcptr number, mpfr_srcptr unused, mpfr_rnd_t rounding)
{
    (void)unused;
    return mpfr_sqrt(result, number, rounding);
}

static int exponential(mpfr_ptr result, mpfr_srcptr number, mpfr_srcptr unused, mpfr_rnd_t rounding)
{
    (void)unused;
    return mpfr_exp(result, number, rounding);
}

static int logarithm_times(mpfr_ptr result, mpfr_srcptr number, mpfr_srcptr factor,
                           mpfr_rnd_t rounding)
{
    mpfr_log(result, number, rounding);
    return mpfr_mul(result, result, factor, rounding);
}

static int logarithm_in(mpfr_ptr result, mpfr_srcptr number, mpfr_srcptr base, mpfr_rnd_t rounding)
{
    mpfr_t divisor;
    mpfr_init2(divisor, mpfr_get_prec(result));
    mpfr_log(divisor, base, rounding);
    mpfr_log(result, number, rounding);
    int direction = mpfr_div(result, result, divisor, rounding);
    mpfr_clear(divisor);
    return direction;
}

/* For a result whose first digit is thought to be at 10^exponent. */
static int32_t result_scale(int32_t exponent, Numeric left, Numeric right)
{
    int32_t operand_scale = MAX(left.scale, right.scale);
    int32_t scale = MAX(SIGNIFICANT_DIGITS - exponent, operand_scale);
    return MIN(scale, NUMERIC_MAX_PRECISION);
}

/* Which group of four digits is the first, counting from the point as PostgreSQL stores them. */
static int32_t first_group(Arena *arena, Numeric number)
{
    return (int32_t)floor_divide(numeric_exponent(arena, number), 4);
}

Error *check_square_root(Arena *arena, bool is_negative)
{
    if (is_negative)
        return error_new(arena, SQLSTATE_INVALID_ARGUMENT_FOR_POWER_FUNCTION,
                         "cannot take square root of a negative number");
    return NULL;
}

Error *numeric_square_root(Arena *arena, Numeric number, Numeric *result)
{
    TRY(check_square_root(arena, numeric_sign(number) < 0));
    int32_t exponent = 2 * first_group(arena, number) + 1;
    return compute(arena, square_root, number, one, exponent, result_scale(exponent, number, one),
                   result);
}

static int32_t exponent_of_exponential(double power)
{
    return (int32_t)(power * 0.434294481903252);
}

Error *numeric_exponential(Arena *arena, Numeric exponent, Numeric *result)
{
    if (!numeric_is_finite(exponent))
        return compute(arena, exponential, exponent, one, 0, 0, result);
    double power = estimate(arena, mpfr_mul, exponent, one);
    if (power >= LARGEST_EXPONENT)
        return numeric_overflow(arena);
    int32_t digits = exponent_of_exponential(MAX(power, -LARGEST_EXPONENT));
    return compute(arena, exponential, exponent, one, digits, result_scale(digits, exponent, one),
                   result);
}

Error *check_logarithm(Arena *arena, int sign)
{
    if (sign > 0)
        return NULL;
    return error_new(arena, SQLSTATE_INVALID_ARGUMENT_FOR_LOGARITHM, "cannot take logarithm of %s",
                     sign == 0 ? "zero" : "a negative number");
}

/* PostgreSQL's guess at the power of ten of a logarithm: near 1 from the distance, else coarsely.
 */
static Error *guess_logarithm_exponent(Arena *arena, Numeric number, int32_t *exponent)
{
    Numeric distance = {0};
    TRY(numeric_subtract(arena, number, one, &distance));
    if (numeric_compare(numeric_abs(distance), (Numeric){.coefficient = 1, .scale = 1}) <= 0) {
        *exponent = numeric_exponent(arena, distance);
        return NULL;
    }
    TRY(numeric_truncate(arena, number, 4 - 4 * first_group(arena, number), &number));
    double size = fabs(estimate(arena, logarithm_times, number, one));
    *exponent = size <= 0.1 ? -1 : 0;
    for (int64_t whole = (int64_t)size; whole >= 10; whole /= 10)
        ++*exponent;
    return NULL;
}

Error *numeric_natural_logarithm(Arena *arena, Numeric number, Numeric *result)
{
    int32_t exponent = 0;
    if (!numeric_is_nan(number))
        TRY(check_logarithm(arena, numeric_sign(number)));
    if (numeric_is_finite(number))
        TRY(guess_logarithm_exponent(arena, number, &exponent));
    return compute(arena, logarithm_times, number, one, exponent,
                   result_scale(exponent, number, one), result);
}

Error *numeric_logarithm(Arena *arena, Numeric base, Numeric number, Numeric *result)
{
    if (numeric_is_nan(base) || numeric_is_nan(number)) {
        *result = numeric_special(0);
        return NULL;
    }
    TRY(check_logarithm(arena, numeric_sign(base)));
    TRY(check_logarithm(arena, numeric_sign(number)));
    if (!numeric_is_finite(base) || !numeric_is_finite(number))
        return numeric_divide(arena, number, base, result);
    if (numeric_compare(base, one) == 0)
        return numeric_divide(arena, number, (Numeric){0}, result);

    int32_t above = 0;
    int32_t below = 0;
    TRY(guess_logarithm_exponent(arena, number, &above));
    TRY(guess_logarithm_exponent(arena, base, &below));
    return compute(arena, logarithm_in, number, base, above - below,
                   result_scale(above - below, base, number), result);
}

Error *check_power(Arena *arena, int base_sign, int exponent_sign, bool is_exponent_whole)
{
    if (base_sign == 0 && exponent_sign < 0)
        return error_new(arena, SQLSTATE_INVALID_ARGUMENT_FOR_POWER_FUNCTION,
                         "zero raised to a negative power is undefined");
    if (base_sign < 0 && !is_exponent_whole)
        return error_new(arena, SQLSTATE_INVALID_ARGUMENT_FOR_POWER_FUNCTION,
                         "a negative number raised to a non-integer power yields a complex result");
    return NULL;
}

static Error *raise_to_integer(Arena *arena, Numeric base, Numeric exponent, Numeric *result)
{
    double digits = 0;
    if (base.coefficient != 0)
        digits = estimate(arena, logarithm_times, numeric_abs(base), exponent) / M_LN10;
    if (digits > NUMERIC_MAX_WHOLE_DIGITS + 1)
        return numeric_overflow(arena);
    return compute(arena, mpfr_pow, base, exponent, (int32_t)MAX(digits, 0),
                   result_scale(0, base, one), result);
}

/* The scale comes from the exponent times a logarithm of eight digits, as in PostgreSQL. */
static Error *raise_to_any(Arena *arena, Numeric base, Numeric exponent, Numeric *result)
{
    int32_t rough_scale = 0;
    Numeric rough = {0};
    TRY(guess_logarithm_exponent(arena, numeric_abs(base), &rough_scale));
    rough_scale = MAX(8 - rough_scale, 0);
    TRY(compute(arena, logarithm_times, numeric_abs(base), one, 0, rough_scale, &rough));
    double power = estimate(arena, mpfr_mul, rough, exponent);
    if (power >= LARGEST_EXPONENT)
        return numeric_overflow(arena);
    if (power > -LARGEST_EXPONENT) {
        TRY(numeric_multiply(arena, rough, exponent, &rough));
        TRY(numeric_round(arena, rough, rough_scale, &rough));
        power = estimate(arena, mpfr_mul, rough, one);
    }
    int32_t digits = exponent_of_exponential(MAX(power, -LARGEST_EXPONENT));
    return compute(arena, mpfr_pow, base, exponent, digits, result_scale(digits, base, exponent),
                   result);
}

Error *numeric_power(Arena *arena, Numeric base, Numeric exponent, Numeric *result)
{
    bool is_whole = !numeric_is_finite(exponent) || numeric_least_scale(arena, exponent) == 0;
    if (!numeric_is_nan(base))
        TRY(check_power(arena, numeric_sign(base), numeric_sign(exponent), is_whole));
    if (!numeric_is_finite(base) || !numeric_is_finite(exponent))
        return compute(arena, mpfr_pow, base, exponent, 0, 0, result);
    if (is_whole && numeric_compare(exponent, numeric_from_integer(INT32_MIN)) >= 0 &&
        numeric_compare(exponent, numeric_from_integer(INT32_MAX)) <= 0)
        return raise_to_integer(arena, base, exponent, result);
    if (base.coefficient != 0)
        return raise_to_any(arena, base, exponent, result);
    *result = (Numeric){.scale = SIGNIFICANT_DIGITS};
    return NULL;
}

Error *numeric_divide_whole(Arena *arena, Numeric dividend, Numeric divisor, Numeric *result)
{
    if (!numerics_are_finite(dividend, divisor) || divisor.coefficient == 0)
        return numeric_divide(arena, dividend, divisor, result);
    return coefficients_combine(arena, mpz_tdiv_q, dividend, divisor, 0, result);
}

static Error *combine_finite(Arena *arena, CoefficientOperation *operation, Numeric left,
                             Numeric right, Numeric *result)
{
    *result = numeric_special(0);
    if (!numerics_are_finite(left, right))
        return NULL;
    return coefficients_combine(arena, operation, left, right, MAX(left.scale, right.scale),
                                result);
}

Error *numeric_common_divisor(Arena *arena, Numeric left, Numeric right, Numeric *result)
{
    return combine_finite(arena, mpz_gcd, left, right, result);
}

Error *numeric_common_multiple(Arena *arena, Numeric left, Numeric right, Numeric *result)
{
    return combine_finite(arena, mpz_lcm, left, right, result);
}

Error *numeric_factorial(Arena *arena, int64_t count, Numeric *result)
{
    if (count < 0)
        return error_new(arena, SQLSTATE_NUMERIC_VALUE_OUT_OF_RANGE,
                         "factorial of a negative number is undefined");
    if (count > LARGEST_FACTORIAL)
        return numeric_overflow(arena);
    mpz_t product;
    mpz_init(product);
    mpz_fac_ui(product, (unsigned long)count);
    return coefficient_store(arena, product, 0, result);
}
