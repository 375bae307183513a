/*
 * Aggregates of floats, which round differently in each order of their rows. The model computes
 * them in extended precision, with a bound on how far any order can stray (MODEL-10).
 */
#include <float.h>

#include "harness/model/aggregate.h"

typedef long double Wide;

/* Beyond these, squares and their products could overflow or underflow on the way. */
#define LARGEST_FOR_MOMENTS 1e60L
#define SMALLEST_FOR_MOMENTS 1e-60L

/* A number that is at most `error` from `value`. */
typedef struct Rounded {
    Wide value;
    Wide error;
} Rounded;

/* What is known of one argument in all the rows. */
typedef struct Sample {
    Rounded sum;
    Wide magnitude; /* the sum of the absolute values of the finite ones */
    Wide norm;      /* the root of the sum of squares */
    bool is_constant;
} Sample;

static double value_at(Row row, size_t column)
{
    return row.cells[column]->value.floating;
}

static Wide precision_of(TypeId type)
{
    return type == TYPE_REAL ? FLT_EPSILON : DBL_EPSILON;
}

/* No sum rounds if every term is a multiple of the last digit that the largest sum can hold. */
static bool adds_exactly(TypeId type, Rows rows, size_t column, Wide magnitude)
{
    int exponent = 0;
    (void)frexpl(magnitude, &exponent);
    Wide last_digit = ldexpl(precision_of(type), exponent - 1);
    EACH(row, rows)
        if (fmodl(value_at(*row, column), last_digit) != 0)
            return false;
    return true;
}

static Sample sample_of(TypeId type, Rows rows, size_t column)
{
    Sample sample = {.sum.value = -0.0L, .is_constant = true};
    EACH(row, rows) {
        Wide value = value_at(*row, column);
        sample.sum.value += value;
        sample.magnitude += isfinite(value) ? fabsl(value) : 0;
        sample.norm += value * value;
        sample.is_constant &= value == value_at(rows.items[0], column);
    }
    sample.norm = sqrtl(sample.norm);
    if (isfinite(sample.sum.value) && !adds_exactly(type, rows, column, sample.magnitude))
        sample.sum.error = (Wide)rows.count * precision_of(type) * sample.magnitude / 2;
    return sample;
}

static double narrow(TypeId type, Wide number)
{
    return type == TYPE_REAL ? (double)(float)number : (double)number;
}

static Cell *cell_between(Trial *trial, TypeId type, Wide likeliest, Wide least, Wide most)
{
    Cell *cell = cell_of(trial, type, (Value){.floating = narrow(type, likeliest)});
    cell->least = narrow(type, least);
    cell->most = narrow(type, most);
    cell->kind = cell->least < cell->most ? CELL_ROUNDED : CELL_VALUE;
    return cell;
}

Cell *meaning_of_float_sum(Trial *trial, TypeId type, Rows rows, bool averages)
{
    Sample sample = sample_of(type, rows, 0);
    Rounded sum = sample.sum;
    if (rows.count > 1 && sample.magnitude + sum.error > (type == TYPE_REAL ? FLT_MAX : DBL_MAX))
        return cell_unknown(trial, REASON_ROUNDING);
    if (rows.count == 2) /* which have one sum in either order */
        sum = (Rounded){.value =
                            narrow(type, value_at(rows.items[0], 0) + value_at(rows.items[1], 0))};
    if (!averages)
        return cell_between(trial, type, sum.value, sum.value - sum.error, sum.value + sum.error);
    double count = (double)rows.count;
    return cell_between(trial, type, (0.0 + (double)sum.value) / count,
                        (double)(sum.value - sum.error) / count,
                        (double)(sum.value + sum.error) / count);
}

/* The sums of X and Y, and of the products of their deviations from their means. */
typedef enum Moment {
    X,
    Y,
    XX,
    YY,
    XY,
    MOMENT_COUNT,
} Moment;

/*
 * An updating method errs by a few roundings of each value, times the other factor's deviation
 * (Chan, Golub and LeVeque's bound, with room to spare).
 */
static void find_moments(Rows rows, const size_t columns[2], const Sample samples[2],
                         Rounded *moments)
{
    Wide count = (Wide)rows.count;
    moments[X] = samples[X].sum;
    moments[Y] = samples[Y].sum;
    Wide slack[2];
    for (Moment axis = X; axis <= Y; axis++) {
        bool is_exact = rows.count == 1 || (samples[axis].is_constant && moments[axis].error == 0);
        slack[axis] = is_exact ? 0 : 4 * count * DBL_EPSILON * samples[axis].norm;
    }
    EACH(row, rows) {
        Wide x = value_at(*row, columns[X]) - moments[X].value / count;
        Wide y = value_at(*row, columns[Y]) - moments[Y].value / count;
        moments[XX].value += x * x;
        moments[YY].value += y * y;
        moments[XY].value += x * y;
    }
    Wide spread_x = sqrtl(moments[XX].value) + slack[X];
    Wide spread_y = sqrtl(moments[YY].value) + slack[Y];
    moments[XX].error = 2 * slack[X] * spread_x;
    moments[YY].error = 2 * slack[Y] * spread_y;
    moments[XY].error = slack[X] * spread_y + slack[Y] * spread_x;
}

/* AGG-8: NaN stands for the null of a division by zero. */
static Wide formula(AggregateKind kind, Wide count, const Wide *of)
{
    Wide sample_count = count > 1 ? count - 1 : NAN;
    Wide divisor = of[XX] > 0 ? of[XX] : NAN;
    switch (kind) {
    case AGGREGATE_VAR_POP:
        return of[XX] / count;
    case AGGREGATE_VAR_SAMP:
        return of[XX] / sample_count;
    case AGGREGATE_STDDEV_POP:
        return sqrtl(of[XX] / count);
    case AGGREGATE_STDDEV_SAMP:
        return sqrtl(of[XX] / sample_count);
    case AGGREGATE_COVAR_POP:
        return of[XY] / count;
    case AGGREGATE_COVAR_SAMP:
        return of[XY] / sample_count;
    case AGGREGATE_CORR:
        return of[YY] > 0 ? of[XY] / sqrtl(divisor * of[YY]) : NAN;
    case AGGREGATE_REGR_AVGX:
        return of[X] / count;
    case AGGREGATE_REGR_AVGY:
        return of[Y] / count;
    case AGGREGATE_REGR_SXX:
        return of[XX];
    case AGGREGATE_REGR_SXY:
        return of[XY];
    case AGGREGATE_REGR_SYY:
        return of[YY];
    case AGGREGATE_REGR_SLOPE:
        return of[XY] / divisor;
    case AGGREGATE_REGR_INTERCEPT:
        return (of[Y] - of[X] * of[XY] / divisor) / count;
    case AGGREGATE_REGR_R2:
        return of[YY] > 0 ? of[XY] * of[XY] / (divisor * of[YY]) : divisor / divisor;
    default:
        UNREACHABLE();
    }
}

/* Each bit of `corner` puts one moment at its greatest, or else at its least. */
static Wide formula_at(AggregateKind kind, Wide count, const Rounded *moments, unsigned corner)
{
    Wide of[MOMENT_COUNT];
    for (Moment moment = 0; moment < MOMENT_COUNT; moment++) {
        Wide error = moments[moment].error + 4 * DBL_EPSILON * fabsl(moments[moment].value);
        of[moment] = moments[moment].value + (corner >> moment & 1 ? error : -error);
        if (moment == XX || moment == YY)
            of[moment] = MAX(of[moment], 0);
    }
    return formula(kind, count, of);
}

static bool is_moderate(const Sample *sample)
{
    return sample->norm == 0 ||
           (sample->norm > SMALLEST_FOR_MOMENTS && sample->norm < LARGEST_FOR_MOMENTS);
}

Cell *meaning_of_float_statistic(Trial *trial, AggregateKind kind, Rows rows, size_t width)
{
    const size_t columns[] = {[X] = width - 1, [Y] = 0};
    const Sample samples[] = {sample_of(TYPE_DOUBLE, rows, columns[X]),
                              sample_of(TYPE_DOUBLE, rows, columns[Y])};
    if (!is_moderate(&samples[X]) || !is_moderate(&samples[Y]))
        return cell_unknown(trial, REASON_ROUNDING);
    Rounded moments[MOMENT_COUNT] = {0};
    find_moments(rows, columns, samples, moments);

    Wide of[MOMENT_COUNT];
    for (Moment moment = 0; moment < MOMENT_COUNT; moment++)
        of[moment] = 0.0L + moments[moment].value;
    Wide likeliest = formula(kind, (Wide)rows.count, of);
    Wide least = likeliest;
    Wide most = likeliest;
    for (unsigned corner = 0; corner < 1U << MOMENT_COUNT; corner++) {
        Wide value = formula_at(kind, (Wide)rows.count, moments, corner);
        if (!isnan(value) != !isnan(likeliest))
            return cell_unknown(trial, REASON_ROUNDING);
        least = MIN(least, value);
        most = MAX(most, value);
    }
    if (isnan(likeliest))
        return &null_cell;
    if (kind == AGGREGATE_REGR_R2 && fabsl(moments[XY].value) <= moments[XY].error)
        least = 0; /* which lies between the corners */
    return cell_between(trial, TYPE_DOUBLE, likeliest, least, most);
}
