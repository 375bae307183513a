/* Counts, sums and averages. */
#include "sql/expr/aggregate_method.h"
#include "sql/expr/kernel.h"
#include "sql/types/numeric_word.h"

static Error *count_row(const Fold *fold, void *state, const Vector *arguments, size_t row)
{
    (void)fold;
    (void)arguments;
    (void)row;
    ++*(int64_t *)state;
    return NULL;
}

static size_t count_many(const Fold *fold, void *states, const uint32_t *groups,
                         const Vector *arguments, Selection selection)
{
    int64_t *counts = states;
    EACH_ROW(row, selection)
        counts[groups[row]] += !fold_skips(fold, arguments, row);
    return selection.count;
}

static Error *merge_counts(const Fold *fold, void *state, const void *later)
{
    (void)fold;
    *(int64_t *)state += state_row_count(later);
    return NULL;
}

static Error *finish_count(const Fold *fold, const void *state, Value *result)
{
    (void)fold;
    result->integer = state_row_count(state);
    return NULL;
}

static const AggregateMethod counting = {
    .state_size = sizeof(int64_t),
    .add = count_row,
    .add_many = count_many,
    .merge = merge_counts,
    .finish = finish_count,
};

/* No number of bigints that could be counted overflows it. */
typedef struct IntegerSum {
    int64_t count;
    Int128 total;
} IntegerSum;

static Error *add_integer(const Fold *fold, void *state, const Vector *arguments, size_t row)
{
    (void)fold;
    IntegerSum *sum = state;
    sum->count++;
    sum->total += arguments->integers[row];
    return NULL;
}

static size_t add_many_integers(const Fold *fold, void *states, const uint32_t *groups,
                                const Vector *arguments, Selection selection)
{
    EACH_ROW(row, selection) {
        if (!arguments->nulls[row])
            add_integer(fold, (IntegerSum *)states + groups[row], arguments, row);
    }
    return selection.count;
}

static Error *merge_integer_sums(const Fold *fold, void *state, const void *later)
{
    (void)fold;
    IntegerSum *sum = state;
    const IntegerSum *more = later;
    sum->count += more->count;
    sum->total += more->total;
    return NULL;
}

/* AGG-3: the total, or for an average its share for each row. */
static Error *finish_total(const Fold *fold, int64_t count, Value *total)
{
    if (fold->kind != AGGREGATE_AVG)
        return NULL;
    if (fold->result == TYPE_NUMERIC)
        return numeric_divide(fold->arena, total->numeric, numeric_from_integer(count),
                              &total->numeric);
    if (fold->result == TYPE_INTERVAL)
        return interval_divide(fold->arena, total->interval, (double)count, &total->interval);
    total->floating /= (double)count;
    return NULL;
}

static Error *finish_integer_sum(const Fold *fold, const void *state, Value *result)
{
    const IntegerSum *sum = state;
    if (fold->result == TYPE_BIGINT) {
        result->integer = (int64_t)sum->total;
        return result->integer == sum->total ? NULL
                                             : integer_out_of_range(fold->arena, TYPE_BIGINT);
    }
    result->numeric = numeric_from_int128(fold->arena, sum->total);
    return finish_total(fold, sum->count, result);
}

static const AggregateMethod adding_integers = {
    .state_size = sizeof(IntegerSum),
    .add = add_integer,
    .add_many = add_many_integers,
    .merge = merge_integer_sums,
    .finish = finish_integer_sum,
};

typedef struct Sum {
    int64_t count;
    Value total; /* of the result's type */
} Sum;

static inline Error *add_to_total(const Fold *fold, Sum *sum, const Value *more)
{
    Value *total = &sum->total;
    if (fold->result == TYPE_NUMERIC) {
        TRY(numeric_add(fold->arena, total->numeric, more->numeric, &total->numeric));
        if (more->numeric.large)
            total->numeric = numeric_copy(fold->arena, total->numeric);
        return NULL;
    }
    if (fold->result == TYPE_INTERVAL)
        return interval_add(fold->arena, total->interval, more->interval, &total->interval);

    /* A sum of negative zeros is one too, so it cannot start from 0. An average does. */
    if (sum->count == 0 && fold->kind == AGGREGATE_SUM)
        total->floating = -0.0;
    return add_floating(fold->arena, fold->result, total->floating, more->floating,
                        &total->floating);
}

static Error *add_value(const Fold *fold, void *state, const Vector *arguments, size_t row)
{
    Sum *sum = state;
    Value value = vector_get(arguments, row);
    TRY(add_to_total(fold, sum, &value));
    sum->count++;
    return NULL;
}

static size_t add_many_numerics(const Fold *fold, void *states, const uint32_t *groups,
                                const Vector *arguments, Selection selection)
{
    (void)fold;
    Vector numbers = *arguments;
    for (size_t i = 0; i < selection.count; i++) {
        uint32_t row = selection.rows[i];
        if (numbers.nulls[row])
            continue;
        Sum *sum = (Sum *)states + groups[row];
        if (!numeric_words_add(&sum->total.numeric, 1, &numbers.numerics[row], &sum->total.numeric))
            return i;
        sum->count++;
    }
    return selection.count;
}

static Error *merge_sums(const Fold *fold, void *state, const void *later)
{
    Sum *sum = state;
    const Sum *more = later;
    sum->count += more->count;
    return add_to_total(fold, sum, &more->total);
}

static Error *finish_sum(const Fold *fold, const void *state, Value *result)
{
    const Sum *sum = state;
    *result = sum->total;
    return finish_total(fold, sum->count, result);
}

static void relocate_sum(const Fold *fold, void *state)
{
    Sum *sum = state;
    sum->total = value_copy(fold->arena, fold->result, sum->total);
}

static const AggregateMethod adding = {
    .state_size = sizeof(Sum),
    .add = add_value,
    .merge = merge_sums,
    .finish = finish_sum,
    .relocate = relocate_sum,
};

static const AggregateMethod adding_numerics = {
    .state_size = sizeof(Sum),
    .add = add_value,
    .add_many = add_many_numerics,
    .merge = merge_sums,
    .finish = finish_sum,
    .relocate = relocate_sum,
};

const AggregateOverload sum_overloads[] = {
    {.kind = AGGREGATE_COUNT_ROWS, .result = TYPE_BIGINT, .method = &counting},
    OF_ONE(COUNT, ANY, BIGINT, counting),
    OF_TWO(REGR_COUNT, DOUBLE, DOUBLE, BIGINT, counting),
    OF_ONE(SUM, SMALLINT, BIGINT, adding_integers),
    OF_ONE(SUM, INTEGER, BIGINT, adding_integers),
    OF_ONE(SUM, BIGINT, NUMERIC, adding_integers),
    OF_ONE(SUM, NUMERIC, NUMERIC, adding_numerics),
    OF_ONE(SUM, REAL, REAL, adding),
    OF_ONE(SUM, DOUBLE, DOUBLE, adding),
    OF_ONE(SUM, INTERVAL, INTERVAL, adding),
    OF_ONE(SUM_BIGINT, BIGINT, BIGINT, adding_integers),
    OF_ONE(AVG, SMALLINT, NUMERIC, adding_integers),
    OF_ONE(AVG, INTEGER, NUMERIC, adding_integers),
    OF_ONE(AVG, BIGINT, NUMERIC, adding_integers),
    OF_ONE(AVG, NUMERIC, NUMERIC, adding_numerics),
    OF_ONE(AVG, REAL, DOUBLE, adding),
    OF_ONE(AVG, DOUBLE, DOUBLE, adding),
    OF_ONE(AVG, INTERVAL, INTERVAL, adding),
    {0},
};
