/*
 * Roots, powers, logarithms and trigonometry on double precision (FUNC-32, FUNC-33). These call
 * the C library, as PostgreSQL does, because nothing else would agree with it in the last digit.
 */
#include "sql/expr/function_table.h"
#include "sql/types/numeric_math.h"

#define RADIANS_PER_DEGREE (M_PI / 180)

static Error *out_of_range(const KernelCall *call, const char *message)
{
    return error_new(call->arena, SQLSTATE_NUMERIC_VALUE_OUT_OF_RANGE, "%s", message);
}

/* A NaN that no argument accounts for comes of leaving the function's domain. */
static Error *store(const KernelCall *call, uint32_t row, double result)
{
    RESULT(floats) = isnan(result) ? NAN : result;
    for (size_t i = 0; i < call->argument_count; i++) {
        if (isnan(ARGUMENT(i, floats)))
            return NULL;
    }
    return isnan(result) ? out_of_range(call, "input is out of range") : NULL;
}

/* For a result that only an argument of zero or infinity may make zero or infinite. */
static Error *store_in_range(const KernelCall *call, uint32_t row, double result)
{
    bool has_cause = ARGUMENT(0, floats) == 0;
    for (size_t i = 0; i < call->argument_count; i++)
        has_cause |= isinf(ARGUMENT(i, floats)) != 0;
    if (has_cause || (result != 0 && !isinf(result)))
        return store(call, row, result);
    return out_of_range(call, result == 0 ? "value out of range: underflow"
                                          : "value out of range: overflow");
}

/* In SQL's order, in which NaN is above zero. */
static int sign_of(double number)
{
    return floating_compare(number, 0);
}

LOCAL_KERNEL(square_root)
{
    TRY(check_square_root(call->arena, ARGUMENT(0, floats) < 0));
    return store(call, row, sqrt(ARGUMENT(0, floats)));
}

LOCAL_KERNEL(power)
{
    double base = ARGUMENT(0, floats);
    double exponent = ARGUMENT(1, floats);
    TRY(check_power(call->arena, sign_of(base), sign_of(exponent), !(floor(exponent) < exponent)));
    return store_in_range(call, row, pow(base, exponent));
}

LOCAL_KERNEL(exponential)
{
    return store_in_range(call, row, exp(ARGUMENT(0, floats)));
}

LOCAL_KERNEL(natural_logarithm)
{
    TRY(check_logarithm(call->arena, sign_of(ARGUMENT(0, floats))));
    return store(call, row, log(ARGUMENT(0, floats)));
}

LOCAL_KERNEL(decimal_logarithm)
{
    TRY(check_logarithm(call->arena, sign_of(ARGUMENT(0, floats))));
    return store(call, row, log10(ARGUMENT(0, floats)));
}

LOCAL_KERNEL(pi)
{
    return store(call, row, M_PI);
}

LOCAL_KERNEL(to_degrees)
{
    return store_in_range(call, row, ARGUMENT(0, floats) / RADIANS_PER_DEGREE);
}

LOCAL_KERNEL(to_radians)
{
    return store_in_range(call, row, ARGUMENT(0, floats) * RADIANS_PER_DEGREE);
}

static double cot(double angle)
{
    return 1 / tan(angle);
}

/*
 * In degrees, each function is measured against its own value at 30, 45 or 60, which makes it
 * exact there. The first two are for angles up to 30 and up to 60.
 */
static double small_sine(double angle)
{
    return sin(angle * RADIANS_PER_DEGREE) / sin(30 * RADIANS_PER_DEGREE) / 2;
}

static double small_cosine(double angle)
{
    return 1 - (1 - cos(angle * RADIANS_PER_DEGREE)) / (1 - cos(60 * RADIANS_PER_DEGREE)) / 2;
}

typedef struct Direction {
    double sine;
    double cosine;
} Direction;

static Direction direction_of(double degrees)
{
    double angle = fmod(degrees, 360);
    double sine_sign = angle < 0 ? -1 : 1;
    angle *= sine_sign;
    if (angle > 180) {
        angle = 360 - angle;
        sine_sign = -sine_sign;
    }
    double cosine_sign = angle > 90 ? -1 : 1;
    angle = MIN(angle, 180 - angle);
    return (Direction){
        .sine = sine_sign * (angle <= 30 ? small_sine(angle) : small_cosine(90 - angle)),
        .cosine = cosine_sign * (angle <= 60 ? small_cosine(angle) : small_sine(90 - angle)),
    };
}

static double sind(double angle)
{
    return direction_of(angle).sine;
}

static double cosd(double angle)
{
    return direction_of(angle).cosine;
}

/* In both, adding zero turns minus zero into zero. */
static double tand(double angle)
{
    return sind(angle) / cosd(angle) / (sind(45) / cosd(45)) + 0.0;
}

static double cotd(double angle)
{
    return cosd(angle) / sind(angle) / (cosd(45) / sind(45)) + 0.0;
}

static double asind(double sine)
{
    if (fabs(sine) <= 0.5)
        return asin(sine) / asin(0.5) * 30;
    return (90 - acos(fabs(sine)) / acos(0.5) * 60) * (sine < 0 ? -1 : 1);
}

static double acosd(double cosine)
{
    return cosine > 0.5 ? acos(cosine) / acos(0.5) * 60 : 90 - asind(cosine);
}

static double atand(double tangent)
{
    return atan(tangent) / atan(1) * 45;
}

LOCAL_KERNEL(angle_of_point)
{
    return store(call, row, atan2(ARGUMENT(0, floats), ARGUMENT(1, floats)));
}

LOCAL_KERNEL(degrees_of_point)
{
    return store(call, row, atan2(ARGUMENT(0, floats), ARGUMENT(1, floats)) / atan(1) * 45);
}

/* clang-format off */

#define APPLY(function) \
    LOCAL_KERNEL(apply_##function) { return store(call, row, function(ARGUMENT(0, floats))); }

APPLY(cbrt)
APPLY(sin)   APPLY(cos)   APPLY(tan)   APPLY(cot)
APPLY(sind)  APPLY(cosd)  APPLY(tand)  APPLY(cotd)
APPLY(asin)  APPLY(acos)  APPLY(atan)
APPLY(asind) APPLY(acosd) APPLY(atand)
APPLY(sinh)  APPLY(cosh)  APPLY(tanh)
APPLY(asinh) APPLY(acosh) APPLY(atanh)

#define OF_ONE(name, kernel) UNARY(name, DOUBLE, DOUBLE, kernel)
#define OF_TWO(name, kernel) BINARY(name, DOUBLE, DOUBLE, DOUBLE, kernel)
#define APPLIED(function) OF_ONE(#function, apply_##function)

static const Function functions[] = {
    OF_TWO("^", power),
    APPLIED(acos), APPLIED(acosd), APPLIED(acosh),
    APPLIED(asin), APPLIED(asind), APPLIED(asinh),
    APPLIED(atan),
    OF_TWO("atan2", angle_of_point),
    OF_TWO("atan2d", degrees_of_point),
    APPLIED(atand), APPLIED(atanh),
    APPLIED(cbrt),
    APPLIED(cos), APPLIED(cosd), APPLIED(cosh),
    APPLIED(cot), APPLIED(cotd),
    OF_ONE("degrees", to_degrees),
    OF_ONE("exp", exponential),
    OF_ONE("ln", natural_logarithm),
    OF_ONE("log", decimal_logarithm),
    OF_ONE("log10", decimal_logarithm),
    NULLARY("pi", DOUBLE, pi),
    OF_TWO("pow", power),
    OF_TWO("power", power),
    OF_ONE("radians", to_radians),
    APPLIED(sin), APPLIED(sind), APPLIED(sinh),
    OF_ONE("sqrt", square_root),
    APPLIED(tan), APPLIED(tand), APPLIED(tanh),
    OF_ONE("|/", square_root),
    OF_ONE("||/", apply_cbrt),
};

/* clang-format on */

const FunctionFamily floating_family = {functions, COUNT_OF(functions)};
