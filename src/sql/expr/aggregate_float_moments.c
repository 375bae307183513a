/*
 * Variance, covariance and regression of floats (AGG-8). The state holds sums of deviations from
 * the mean, updated by the method of Youngs and Cramer, so that a large mean cancels nothing.
 */
#include "sql/expr/aggregate_method.h"

/* With one argument, only X and XX are used. With two, the first is Y. */
typedef enum Moment {
    X,  /* the sum of x */
    XX, /* the sum of the squares of x less its mean */
    Y,
    YY,
    XY,
    MOMENT_COUNT,
} Moment;

typedef struct Moments {
    int64_t count;
    double of[MOMENT_COUNT];
} Moments;

static Error *overflow(const Fold *fold)
{
    return error_new(fold->arena, SQLSTATE_NUMERIC_VALUE_OUT_OF_RANGE,
                     "value out of range: overflow");
}

/* A sum of deviations that is infinite has overflowed, unless an input was infinite too. */
static Error *check_deviations(const Fold *fold, double *deviations, bool has_infinite_input)
{
    if (!isinf(*deviations))
        return NULL;
    *deviations = NAN;
    return has_infinite_input ? NULL : overflow(fold);
}

static Moments moments_of_point(double x, double y)
{
    double xx = isfinite(x) ? 0 : NAN;
    double yy = isfinite(y) ? 0 : NAN;
    return (Moments){1, {[X] = 0.0 + x, [XX] = xx, [Y] = 0.0 + y, [YY] = yy, [XY] = xx + yy}};
}

static Error *add_point(const Fold *fold, Moments *moments, double x, double y)
{
    if (moments->count == 0) {
        *moments = moments_of_point(x, y);
        return NULL;
    }
    double *of = moments->of;
    bool x_is_infinite = isinf(x) || isinf(of[X]);
    bool y_is_infinite = isinf(y) || isinf(of[Y]);
    double count = (double)++moments->count;
    of[X] += x;
    of[Y] += y;
    if ((isinf(of[X]) && !x_is_infinite) || (isinf(of[Y]) && !y_is_infinite))
        return overflow(fold);

    /* The two forms round differently, and each is PostgreSQL's for its number of arguments. */
    double dx = x * count - of[X];
    double dy = y * count - of[Y];
    double pairs = count * (count - 1);
    of[XX] += fold->argument_count == 1 ? dx * dx / pairs : dx * dx * (1 / pairs);
    of[YY] += dy * dy * (1 / pairs);
    of[XY] += dx * dy * (1 / pairs);
    TRY(check_deviations(fold, &of[XX], x_is_infinite));
    TRY(check_deviations(fold, &of[YY], y_is_infinite));
    return check_deviations(fold, &of[XY], x_is_infinite || y_is_infinite);
}

static Error *merge_moments(const Fold *fold, void *state, const void *later)
{
    Moments *moments = state;
    const Moments *more = later;
    double *of = moments->of;
    double first = (double)moments->count;
    double second = (double)more->count;
    double dx = of[X] / first - more->of[X] / second;
    double dy = of[Y] / first - more->of[Y] / second;
    const double between[MOMENT_COUNT] = {
        [XX] = first * second * dx * dx,
        [YY] = first * second * dy * dy,
        [XY] = first * second * dx * dy,
    };
    for (Moment moment = 0; moment < MOMENT_COUNT; moment++) {
        bool was_finite = isfinite(of[moment]) && isfinite(more->of[moment]);
        of[moment] = of[moment] + more->of[moment] + between[moment] / (first + second);
        if (was_finite && isinf(of[moment]))
            return overflow(fold);
    }
    if (__builtin_add_overflow(moments->count, more->count, &moments->count))
        return integer_out_of_range(fold->arena, TYPE_BIGINT);
    return NULL;
}

/* A partial is the moments and then the count. */
static Error *add_partial(const Fold *fold, void *state, const Vector *partials, size_t row)
{
    Value parts[MOMENT_COUNT + 1];
    TRY(read_moments(fold->arena, partials, row, COUNT_OF(parts), parts));
    Moments more = {0};
    for (Moment moment = 0; moment < MOMENT_COUNT; moment++)
        more.of[moment] = parts[moment].floating;
    TRY(floating_to_integer(fold->arena, TYPE_BIGINT, parts[MOMENT_COUNT].floating, &more.count));
    return fold_merge(fold, state, &more);
}

static Error *finish_partial(const Fold *fold, const Moments *moments, Value *result)
{
    Value parts[MOMENT_COUNT + 1] = {[MOMENT_COUNT] = {.floating = (double)moments->count}};
    for (Moment moment = 0; moment < MOMENT_COUNT; moment++)
        parts[moment].floating = moments->of[moment];
    return write_moments(fold, parts, COUNT_OF(parts), result);
}

static Error *add_row(const Fold *fold, void *state, const Vector *arguments, size_t row)
{
    if (type_is_array(arguments->type))
        return add_partial(fold, state, arguments, row);
    if (fold->argument_count == 1)
        return add_point(fold, state, arguments[0].floats[row], 0);
    return add_point(fold, state, arguments[1].floats[row], arguments[0].floats[row]);
}

static Value defined_if(bool is_defined, double floating)
{
    return is_defined ? (Value){.floating = floating} : NULL_VALUE;
}

static Value statistic(AggregateKind kind, double count, const double *of)
{
    switch (kind) {
    case AGGREGATE_VAR_POP:
        return defined_if(true, of[XX] / count);
    case AGGREGATE_VAR_SAMP:
        return defined_if(count > 1, of[XX] / (count - 1));
    case AGGREGATE_STDDEV_POP:
        return defined_if(true, sqrt(of[XX] / count));
    case AGGREGATE_STDDEV_SAMP:
        return defined_if(count > 1, sqrt(of[XX] / (count - 1)));
    case AGGREGATE_COVAR_POP:
        return defined_if(true, of[XY] / count);
    case AGGREGATE_COVAR_SAMP:
        return defined_if(count > 1, of[XY] / (count - 1));
    case AGGREGATE_CORR:
        return defined_if(of[XX] != 0 && of[YY] != 0, of[XY] / sqrt(of[XX] * of[YY]));
    case AGGREGATE_REGR_AVGX:
        return defined_if(true, of[X] / count);
    case AGGREGATE_REGR_AVGY:
        return defined_if(true, of[Y] / count);
    case AGGREGATE_REGR_SXX:
        return defined_if(true, of[XX]);
    case AGGREGATE_REGR_SXY:
        return defined_if(true, of[XY]);
    case AGGREGATE_REGR_SYY:
        return defined_if(true, of[YY]);
    case AGGREGATE_REGR_SLOPE:
        return defined_if(of[XX] != 0, of[XY] / of[XX]);
    case AGGREGATE_REGR_INTERCEPT:
        return defined_if(of[XX] != 0, (of[Y] - of[X] * of[XY] / of[XX]) / count);
    case AGGREGATE_REGR_R2:
        return defined_if(of[XX] != 0, of[YY] == 0 ? 1 : of[XY] * of[XY] / (of[XX] * of[YY]));
    default:
        UNREACHABLE();
    }
}

static Error *finish_moments(const Fold *fold, const void *state, Value *result)
{
    const Moments *moments = state;
    if (fold->kind == AGGREGATE_MOMENTS)
        return finish_partial(fold, moments, result);
    *result = statistic(fold->kind, (double)moments->count, moments->of);
    return NULL;
}

static const AggregateMethod deviating = {
    .state_size = sizeof(Moments),
    .add = add_row,
    .merge = merge_moments,
    .finish = finish_moments,
};

#define OF_POINTS(kind)                                                                            \
    OF_TWO(kind, DOUBLE, DOUBLE, DOUBLE, deviating),                                               \
        OF_ONE(kind, DOUBLE_ARRAY, DOUBLE, deviating, .is_internal = true)

const AggregateOverload float_moment_overloads[] = {
    OF_ONE(MOMENTS, REAL, DOUBLE_ARRAY, deviating),
    OF_ONE(MOMENTS, DOUBLE, DOUBLE_ARRAY, deviating),
    OF_TWO(MOMENTS, DOUBLE, DOUBLE, DOUBLE_ARRAY, deviating),
    VARIANCES(REAL, DOUBLE, deviating),
    VARIANCES(DOUBLE, DOUBLE, deviating),
    VARIANCES(DOUBLE_ARRAY, DOUBLE, deviating, .is_internal = true),
    OF_POINTS(COVAR_POP),
    OF_POINTS(COVAR_SAMP),
    OF_POINTS(CORR),
    OF_POINTS(REGR_AVGX),
    OF_POINTS(REGR_AVGY),
    OF_POINTS(REGR_SXX),
    OF_POINTS(REGR_SXY),
    OF_POINTS(REGR_SYY),
    OF_POINTS(REGR_SLOPE),
    OF_POINTS(REGR_INTERCEPT),
    OF_POINTS(REGR_R2),
    {0},
};
