/* The variance of integers and numerics, from their exact sum and sum of squares (AGG-7). */
#include "sql/expr/aggregate_method.h"

enum {
    MOMENT_COUNT = 3
};

typedef struct Moments {
    int64_t count;
    Numeric sum;
    Numeric squares;
} Moments;

static void relocate_moments(const Fold *fold, void *state)
{
    Moments *moments = state;
    moments->sum = numeric_copy(fold->arena, moments->sum);
    moments->squares = numeric_copy(fold->arena, moments->squares);
}

static Error *merge_moments(const Fold *fold, void *state, const void *later)
{
    Moments *moments = state;
    const Moments *more = later;
    if (__builtin_add_overflow(moments->count, more->count, &moments->count))
        return integer_out_of_range(fold->arena, TYPE_BIGINT);
    TRY(numeric_add(fold->arena, moments->sum, more->sum, &moments->sum));
    return numeric_add(fold->arena, moments->squares, more->squares, &moments->squares);
}

static Error *read_row(Arena *arena, const Vector *input, size_t row, Moments *moments)
{
    if (type_is_array(input->type)) {
        Value parts[MOMENT_COUNT];
        TRY(read_moments(arena, input, row, MOMENT_COUNT, parts));
        *moments = (Moments){.sum = parts[1].numeric, .squares = parts[2].numeric};
        return numeric_to_integer(arena, TYPE_BIGINT, numeric_abs(parts[0].numeric),
                                  &moments->count);
    }
    Numeric number = input->type == TYPE_NUMERIC ? input->numerics[row]
                                                 : numeric_from_integer(input->integers[row]);
    *moments = (Moments){.count = 1, .sum = number};
    return numeric_multiply(arena, number, number, &moments->squares);
}

static Error *add_row(const Fold *fold, void *state, const Vector *arguments, size_t row)
{
    Moments more = {0};
    TRY(read_row(fold->arena, arguments, row, &more));
    relocate_moments(fold, &more);
    return merge_moments(fold, state, &more);
}

/* n * sum(x * x) - sum(x) * sum(x), which is n * n times the variance of the population. */
static Error *find_spread(Arena *arena, const Moments *moments, Numeric *spread)
{
    Numeric square_of_sum = {0};
    TRY(numeric_multiply(arena, moments->sum, moments->sum, &square_of_sum));
    TRY(numeric_multiply(arena, moments->squares, numeric_from_integer(moments->count), spread));
    return numeric_subtract(arena, *spread, square_of_sum, spread);
}

static Error *finish_moments(const Fold *fold, const void *state, Value *result)
{
    const Moments *moments = state;
    AggregateKind kind = fold->kind;
    if (kind == AGGREGATE_MOMENTS) {
        Value parts[MOMENT_COUNT] = {{.numeric = numeric_from_integer(moments->count)},
                                     {.numeric = moments->sum},
                                     {.numeric = moments->squares}};
        return write_moments(fold, parts, MOMENT_COUNT, result);
    }

    int64_t degrees =
        moments->count - (kind == AGGREGATE_VAR_SAMP || kind == AGGREGATE_STDDEV_SAMP);
    Numeric spread = {0};
    TRY(find_spread(fold->arena, moments, &spread));
    if (degrees == 0 || numeric_sign(spread) <= 0) {
        *result = (Value){.is_null = degrees == 0};
        if (numeric_is_nan(spread))
            result->numeric = spread;
        return NULL;
    }
    Numeric *variance = &result->numeric;
    Numeric divisor = numeric_from_int128(fold->arena, (Int128)moments->count * degrees);
    TRY(numeric_divide(fold->arena, spread, divisor, variance));
    if (kind == AGGREGATE_VAR_POP || kind == AGGREGATE_VAR_SAMP)
        return NULL;
    return numeric_root_at_scale(fold->arena, *variance, variance->scale, variance);
}

static const AggregateMethod exact = {
    .state_size = sizeof(Moments),
    .add = add_row,
    .merge = merge_moments,
    .finish = finish_moments,
    .relocate = relocate_moments,
};

#define OF_EXACT(type) VARIANCES(type, NUMERIC, exact), OF_ONE(MOMENTS, type, NUMERIC_ARRAY, exact)

const AggregateOverload numeric_moment_overloads[] = {
    OF_EXACT(SMALLINT),
    OF_EXACT(INTEGER),
    OF_EXACT(BIGINT),
    OF_EXACT(NUMERIC),
    VARIANCES(NUMERIC_ARRAY, NUMERIC, exact, .is_internal = true),
    {0},
};
