/* Arithmetic on numerics. Each operation tries 128 bits, and then does the same with GMP. */
#include "sql/types/numeric.h"

#include "sql/types/coefficient.h"
#include "sql/types/integer.h"

typedef enum Rounding {
    ROUND_HALF_AWAY,
    ROUND_TOWARD_ZERO,
    ROUND_DOWN,
    ROUND_UP,
} Rounding;

/* Whether both coefficients fit 128 bits at the greater of the two scales. */
static bool align(Numeric *left, Numeric *right)
{
    Numeric *coarser = left->scale < right->scale ? left : right;
    int32_t scale = MAX(left->scale, right->scale);
    if (left->large || right->large ||
        !coefficient_at_scale(*coarser, scale, &coarser->coefficient))
        return false;
    coarser->scale = scale;
    return true;
}

/* Orders the infinities and NaN around the finite numbers, which are all 0. */
static int special_rank(Numeric number)
{
    if (numeric_is_finite(number))
        return 0;
    return numeric_is_nan(number) ? 2 : numeric_sign(number);
}

int numeric_compare_general(Numeric left, Numeric right)
{
    if (!numerics_are_finite(left, right))
        return THREE_WAY(special_rank(left), special_rank(right));
    if (numeric_sign(left) != numeric_sign(right))
        return THREE_WAY(numeric_sign(left), numeric_sign(right));
    if (align(&left, &right))
        return THREE_WAY(left.coefficient, right.coefficient);

    int32_t scale = MAX(left.scale, right.scale);
    mpz_t left_coefficient;
    mpz_t right_coefficient;
    coefficient_load(left_coefficient, left, scale);
    coefficient_load(right_coefficient, right, scale);
    int order = mpz_cmp(left_coefficient, right_coefficient);
    mpz_clear(left_coefficient);
    mpz_clear(right_coefficient);
    return THREE_WAY(order, 0);
}

Error *numeric_add_general(Arena *arena, Numeric left, Numeric right, Numeric *result)
{
    if (!numerics_are_finite(left, right)) {
        bool has_nan = numeric_is_nan(left) || numeric_is_nan(right);
        *result =
            numeric_special(has_nan ? 0 : THREE_WAY(special_rank(left), -special_rank(right)));
        return NULL;
    }
    Int128 sum = 0;
    if (!align(&left, &right) ||
        __builtin_add_overflow(left.coefficient, right.coefficient, &sum) || sum < -INT128_LARGEST)
        return coefficients_combine(arena, mpz_add, left, right, MAX(left.scale, right.scale),
                                    result);
    *result = (Numeric){.coefficient = sum, .scale = left.scale};
    return NULL;
}

Error *numeric_multiply_general(Arena *arena, Numeric left, Numeric right, Numeric *result)
{
    if (!numerics_are_finite(left, right)) {
        *result = numeric_special(numeric_sign(left) * numeric_sign(right));
        return NULL;
    }
    Numeric product = {.scale = left.scale + right.scale};
    Uint128 magnitude = 0;
    if (!left.large && !right.large &&
        !__builtin_mul_overflow(int128_magnitude(left.coefficient),
                                int128_magnitude(right.coefficient), &magnitude) &&
        magnitude <= (Uint128)INT128_LARGEST) {
        product.coefficient = left.coefficient * right.coefficient;
    } else {
        mpz_t coefficient;
        mpz_t factor;
        coefficient_load(coefficient, left, left.scale);
        coefficient_load(factor, right, right.scale);
        mpz_mul(coefficient, coefficient, factor);
        mpz_clear(factor);
        TRY(coefficient_store(arena, coefficient, product.scale, &product));
    }
    if (product.scale > NUMERIC_MAX_SCALE)
        return numeric_round(arena, product, NUMERIC_MAX_SCALE, result);
    *result = product;
    return NULL;
}

/* What to add to a quotient of the given sign that was cut toward zero and left a remainder. */
static int rounding_step(Rounding rounding, int sign, bool at_least_half)
{
    bool away = (rounding == ROUND_HALF_AWAY && at_least_half) ||
                (rounding == ROUND_DOWN && sign < 0) || (rounding == ROUND_UP && sign > 0);
    return away ? sign : 0;
}

static Int128 divide_small(Int128 dividend, Int128 divisor, Rounding rounding)
{
    Int128 quotient = dividend / divisor;
    Uint128 remainder = int128_magnitude(dividend - quotient * divisor);
    if (remainder == 0)
        return quotient;
    int sign = (dividend < 0) == (divisor < 0) ? 1 : -1;
    return quotient + rounding_step(rounding, sign, 2 * remainder >= int128_magnitude(divisor));
}

/* Leaves the quotient in `dividend`. */
static void divide_large(mpz_t dividend, const mpz_t divisor, Rounding rounding)
{
    int sign = mpz_sgn(dividend) * mpz_sgn(divisor);
    mpz_t remainder;
    mpz_init(remainder);
    mpz_tdiv_qr(dividend, remainder, dividend, divisor);
    if (mpz_sgn(remainder) != 0) {
        mpz_mul_2exp(remainder, remainder, 1);
        mpz_set_si(remainder, rounding_step(rounding, sign, mpz_cmpabs(remainder, divisor) >= 0));
        mpz_add(dividend, dividend, remainder);
    }
    mpz_clear(remainder);
}

/* The quotient, rounded at `scale`. Rounding of every kind is this division, by one. */
static Error *divide_at_scale(Arena *arena, Numeric dividend, Numeric divisor, int32_t scale,
                              Rounding rounding, Numeric *result)
{
    int32_t dividend_scale = MAX(dividend.scale, divisor.scale + scale);
    int32_t divisor_scale = dividend_scale - scale;
    Numeric quotient = {.scale = scale};

    Int128 small_dividend = 0;
    Int128 small_divisor = 0;
    if (coefficient_at_scale(dividend, dividend_scale, &small_dividend) &&
        coefficient_at_scale(divisor, divisor_scale, &small_divisor)) {
        quotient.coefficient = divide_small(small_dividend, small_divisor, rounding);
    } else {
        mpz_t coefficient;
        mpz_t large_divisor;
        coefficient_load(coefficient, dividend, dividend_scale);
        coefficient_load(large_divisor, divisor, divisor_scale);
        divide_large(coefficient, large_divisor, rounding);
        mpz_clear(large_divisor);
        TRY(coefficient_store(arena, coefficient, scale, &quotient));
    }
    return numeric_extend_scale(arena, quotient, MAX(scale, 0), result);
}

/* The first nonzero digit of a number written in base 10,000, and the power that it stands at. */
typedef struct LeadingGroup {
    int32_t value;
    int32_t weight;
} LeadingGroup;

static LeadingGroup leading_group(Arena *arena, Numeric number)
{
    uint8_t space[INT128_MAX_DIGITS];
    Bytes digits = numeric_digits(arena, number, space);
    if (digits.size == 0)
        return (LeadingGroup){0};

    int32_t exponent = (int32_t)digits.size - 1 - number.scale;
    int32_t place_in_group = (exponent % 4 + 4) % 4;
    LeadingGroup group = {.weight = (exponent - place_in_group) / 4};
    for (size_t i = 0; i <= (size_t)place_in_group; i++)
        group.value = group.value * 10 + (i < digits.size ? digits.data[i] - '0' : 0);
    return group;
}

/* TYPE-10: PostgreSQL aims at 16 significant digits, by an estimate that its storage makes easy. */
static int32_t quotient_scale(Arena *arena, Numeric dividend, Numeric divisor)
{
    LeadingGroup above = leading_group(arena, dividend);
    LeadingGroup below = leading_group(arena, divisor);
    int32_t weight = above.weight - below.weight - (above.value <= below.value);
    int32_t operand_scale = MAX(dividend.scale, divisor.scale);
    int32_t scale = MAX(16 - 4 * weight, operand_scale);
    return MIN(scale, NUMERIC_MAX_PRECISION);
}

static Error *check_divisor(Arena *arena, Numeric dividend, Numeric divisor)
{
    if (divisor.coefficient == 0 && !numeric_is_nan(divisor) && !numeric_is_nan(dividend))
        return error_new(arena, SQLSTATE_DIVISION_BY_ZERO, "division by zero");
    return NULL;
}

static Numeric special_quotient(Numeric dividend, Numeric divisor)
{
    if (numeric_is_finite(divisor))
        return numeric_special(numeric_sign(dividend) * numeric_sign(divisor));
    bool vanishes = numeric_is_finite(dividend) && !numeric_is_nan(divisor);
    return vanishes ? (Numeric){0} : numeric_special(0);
}

Error *numeric_divide(Arena *arena, Numeric dividend, Numeric divisor, Numeric *result)
{
    TRY(check_divisor(arena, dividend, divisor));
    if (!numerics_are_finite(dividend, divisor)) {
        *result = special_quotient(dividend, divisor);
        return NULL;
    }
    int32_t scale = quotient_scale(arena, dividend, divisor);
    return divide_at_scale(arena, dividend, divisor, scale, ROUND_HALF_AWAY, result);
}

Error *numeric_modulo(Arena *arena, Numeric dividend, Numeric divisor, Numeric *result)
{
    TRY(check_divisor(arena, dividend, divisor));
    if (!numerics_are_finite(dividend, divisor)) {
        bool is_whole = numeric_is_finite(dividend) && !numeric_is_nan(divisor);
        *result = is_whole ? dividend : numeric_special(0);
        return NULL;
    }
    if (!align(&dividend, &divisor))
        return coefficients_combine(arena, mpz_tdiv_r, dividend, divisor,
                                    MAX(dividend.scale, divisor.scale), result);
    dividend.coefficient %= divisor.coefficient;
    *result = dividend;
    return NULL;
}

static Error *round_at_scale(Arena *arena, Numeric number, int32_t scale, Rounding rounding,
                             Numeric *result)
{
    if (!numeric_is_finite(number)) {
        *result = number;
        return NULL;
    }
    scale = MIN(scale, NUMERIC_MAX_SCALE);
    scale = MAX(scale, -NUMERIC_MAX_WHOLE_DIGITS - 1); /* where every number rounds to zero */
    if (scale >= number.scale)
        return numeric_extend_scale(arena, number, scale, result);
    return divide_at_scale(arena, number, numeric_from_integer(1), scale, rounding, result);
}

Error *numeric_round(Arena *arena, Numeric number, int32_t scale, Numeric *result)
{
    return round_at_scale(arena, number, scale, ROUND_HALF_AWAY, result);
}

Error *numeric_truncate(Arena *arena, Numeric number, int32_t scale, Numeric *result)
{
    return round_at_scale(arena, number, scale, ROUND_TOWARD_ZERO, result);
}

Error *numeric_root_at_scale(Arena *arena, Numeric number, int32_t scale, Numeric *result)
{
    mpz_t coefficient;
    coefficient_load(coefficient, number, 2 * (scale + 1));
    mpz_sqrt(coefficient, coefficient);
    TRY(coefficient_store(arena, coefficient, scale + 1, &number));
    return numeric_round(arena, number, scale, result);
}

Error *numeric_floor(Arena *arena, Numeric number, Numeric *result)
{
    return round_at_scale(arena, number, 0, ROUND_DOWN, result);
}

Error *numeric_ceiling(Arena *arena, Numeric number, Numeric *result)
{
    return round_at_scale(arena, number, 0, ROUND_UP, result);
}

Error *numeric_fit(Arena *arena, Type type, Numeric number, Numeric *result)
{
    if (type.length > 0 && !numeric_is_nan(number)) {
        TRY(numeric_round(arena, number, type.scale, &number));
        Numeric bound = {.coefficient = 1, .scale = type.scale - type.length};
        if (numeric_compare(numeric_abs(number), bound) >= 0)
            return error_new(arena, SQLSTATE_NUMERIC_VALUE_OUT_OF_RANGE, "numeric field overflow");
    }
    *result = number;
    return NULL;
}

Error *numeric_to_integer(Arena *arena, TypeId type, Numeric number, int64_t *result)
{
    if (!numeric_is_finite(number))
        return error_new(arena, SQLSTATE_FEATURE_NOT_SUPPORTED, "cannot convert %s to %s",
                         numeric_is_nan(number) ? "NaN" : "infinity", type_name(type));
    TRY(numeric_round(arena, number, 0, &number));
    if (!numeric_has_64_bits(number) || !integer_fits(type, (int64_t)number.coefficient))
        return integer_out_of_range(arena, type);
    *result = (int64_t)number.coefficient;
    return NULL;
}

/* The number's value modulo a prime. There a tenth is a whole number, so scales cancel out. */
uint64_t numeric_hash(Numeric number)
{
    const uint64_t prime = (UINT64_C(1) << 61) - 1;
    const uint64_t tenth = prime - prime / 10;

    if (!numeric_is_finite(number))
        return prime + 1 + (uint64_t)(numeric_sign(number) + 1);

    uint64_t residue = 0;
    if (number.large) {
        for (size_t i = number.large_size; i-- > 0;)
            residue = (uint64_t)(((Uint128)residue << 8 | number.large[i]) % prime);
    } else {
        residue = (uint64_t)(int128_magnitude(number.coefficient) % prime);
    }

    uint64_t power = tenth;
    for (int32_t exponent = number.scale; exponent > 0; exponent /= 2) {
        if (exponent % 2 == 1)
            residue = (uint64_t)((Uint128)residue * power % prime);
        power = (uint64_t)((Uint128)power * power % prime);
    }
    return number.coefficient < 0 ? -residue : residue;
}
