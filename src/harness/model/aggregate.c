#include "harness/model/aggregate.h"

#include "harness/model/collection.h"

static Numeric as_numeric(const Cell *cell)
{
    return cell->type == TYPE_NUMERIC ? cell->value.numeric
                                      : numeric_from_integer(cell->value.integer);
}

static Error *add_powers(Arena *arena, Rows rows, bool squares, Numeric *sum)
{
    *sum = numeric_from_integer(0);
    EACH(row, rows) {
        Numeric term = as_numeric(row->cells[0]);
        if (squares)
            TRY(numeric_multiply(arena, term, term, &term));
        TRY(numeric_add(arena, *sum, term, sum));
    }
    return NULL;
}

/* MODEL-10: where the total fits, some order of adding may still overflow on the way. */
static Error *add_intervals(Trial *trial, Rows rows, Interval *total)
{
    int64_t months[2] = {0}; /* of the terms that are not negative, and of those that are */
    int64_t days[2] = {0};
    Int128 times[2] = {0};
    EACH(row, rows) {
        Interval term = row->cells[0]->value.interval;
        months[term.months < 0] += term.months;
        days[term.days < 0] += term.days;
        times[term.microseconds < 0] += term.microseconds;
    }
    for (size_t i = 0; i < COUNT_OF(months); i++) {
        const Error *error = interval_from_parts(trial->arena, months[i], days[i], times[i], total);
        if (error)
            trial_may_raise(trial, error);
    }
    return interval_from_parts(trial->arena, months[0] + months[1], days[0] + days[1],
                               times[0] + times[1], total);
}

/* AGG-2, AGG-3 */
static Error *add_exactly(Trial *trial, Rows rows, bool averages, TypeId type, Value *result)
{
    Arena *arena = trial->arena;
    if (type == TYPE_INTERVAL) {
        TRY(add_intervals(trial, rows, &result->interval));
        return averages
                   ? interval_divide(arena, result->interval, (double)rows.count, &result->interval)
                   : NULL;
    }
    Numeric sum = {0};
    TRY(add_powers(arena, rows, false, &sum));
    if (type == TYPE_BIGINT)
        return numeric_to_integer(arena, type, sum, &result->integer);
    result->numeric = sum;
    return averages ? numeric_divide(arena, sum, numeric_from_integer((int64_t)rows.count),
                                     &result->numeric)
                    : NULL;
}

/* AGG-7: (n * sum(x * x) - sum(x) * sum(x)) / (n * n), or for a sample / (n * (n - 1)). */
static Error *vary_exactly(Arena *arena, AggregateKind kind, Rows rows, Value *result)
{
    int64_t count = (int64_t)rows.count;
    int64_t degrees = count - (kind == AGGREGATE_VAR_SAMP || kind == AGGREGATE_STDDEV_SAMP);
    Numeric sum = {0};
    Numeric squares = {0};
    Numeric *variance = &result->numeric;
    TRY(add_powers(arena, rows, false, &sum));
    TRY(add_powers(arena, rows, true, &squares));
    TRY(numeric_multiply(arena, squares, numeric_from_integer(count), &squares));
    TRY(numeric_multiply(arena, sum, sum, &sum));
    TRY(numeric_subtract(arena, squares, sum, variance));
    result->is_null = degrees == 0;
    if (result->is_null || numeric_is_nan(*variance))
        return NULL;
    if (numeric_sign(*variance) == 0) {
        *variance = numeric_from_integer(0);
        return NULL;
    }
    TRY(numeric_divide(arena, *variance, numeric_from_integer(count * degrees), variance));
    if (kind == AGGREGATE_VAR_POP || kind == AGGREGATE_VAR_SAMP)
        return NULL;
    return numeric_root_at_scale(arena, *variance, variance->scale, variance);
}

static Cell *extreme(Trial *trial, Rows rows, bool is_greatest)
{
    SortKey key = {.column = 0, .descending = is_greatest};
    Rows best = rows_sort(trial, rows, (Ordering){.items = &key, .count = 1}).items[0];
    return rows_choose(trial, best, 1, 1).items[0].cells[0];
}

/* A boolean is one bit. */
static int64_t combine_bits(AggregateKind kind, Rows rows)
{
    int64_t bits = rows.items[0].cells[0]->value.integer;
    for (size_t i = 1; i < rows.count; i++) {
        int64_t more = rows.items[i].cells[0]->value.integer;
        if (kind == AGGREGATE_BOOL_AND || kind == AGGREGATE_BIT_AND)
            bits &= more;
        else if (kind == AGGREGATE_BOOL_OR || kind == AGGREGATE_BIT_OR)
            bits |= more;
        else
            bits ^= more;
    }
    return bits;
}

/* Of at least one row, whose order does not count. */
static Cell *fold(Trial *trial, AggregateKind kind, TypeId type, Rows rows, size_t width)
{
    bool is_float = type_representation(type) == AS_FLOAT;
    Value value = {0};
    switch (kind) {
    case AGGREGATE_MIN:
    case AGGREGATE_MAX:
        return extreme(trial, rows, kind == AGGREGATE_MAX);
    case AGGREGATE_BOOL_AND:
    case AGGREGATE_BOOL_OR:
    case AGGREGATE_BIT_AND:
    case AGGREGATE_BIT_OR:
    case AGGREGATE_BIT_XOR:
        return cell_of_integer(trial, type, combine_bits(kind, rows));
    case AGGREGATE_SUM:
    case AGGREGATE_SUM_BIGINT:
    case AGGREGATE_AVG:
        if (is_float)
            return meaning_of_float_sum(trial, type, rows, kind == AGGREGATE_AVG);
        return cell_or_failure(trial, type, &value,
                               add_exactly(trial, rows, kind == AGGREGATE_AVG, type, &value));
    default:
        if (is_float)
            return meaning_of_float_statistic(trial, kind, rows, width);
        return cell_or_failure(trial, type, &value, vary_exactly(trial->arena, kind, rows, &value));
    }
}

/* An aggregate's input, as rows of its arguments and then its sort keys. */
typedef struct Input {
    Rows rows;
    size_t width;
    IndexList arguments;
    Ordering ordering;
    Cell *obstacle;
} Input;

/* AGG-2, AGG-6 */
static bool skips_row(AggregateKind kind, Row row, IndexList arguments)
{
    if (kind == AGGREGATE_STRING_AGG)
        return cell_is_null(row.cells[0]);
    return kind != AGGREGATE_ARRAY_AGG && row_has_null(row, arguments);
}

/* AGG-10 */
static Input take_input(Trial *trial, const Relation *source, const Aggregate *aggregate, Rows rows)
{
    IndexList read = positions_in(trial, source, aggregate->arguments);
    Input input = {.arguments = columns_up_to(trial, read.count),
                   .ordering = ordering_in(trial, source, aggregate->ordering)};
    EACH(key, input.ordering) {
        APPEND(trial->arena, &read, key->column);
        key->column = (uint32_t)read.count - 1;
    }
    input.width = read.count;
    uint32_t filter = aggregate->has_filter ? position_in(source, aggregate->filter) : 0;
    EACH(row, rows) {
        Cell *passes = aggregate->has_filter ? row->cells[filter] : &true_cell;
        Row taken = row_narrowed(trial, *row, read);
        if (cell_is_null(passes) || cell_is_truth(passes, false) ||
            skips_row(aggregate->kind, taken, input.arguments))
            continue;
        input.obstacle = cell_obstacle(input.obstacle, passes);
        input.obstacle = cell_obstacle(input.obstacle, row_obstacle(trial, *row, read));
        rows_add(trial, &input.rows, taken);
    }
    return input;
}

/* AGG-11: this leaves them in ascending order. A count cannot tell which of equals it is given. */
static Rows distinct_input(Trial *trial, const Input *input, bool only_counts)
{
    Runs equals = rows_sort(trial, input->rows, ordering_of_columns(trial, input->arguments));
    Rows rows = {0};
    EACH(run, equals)
        rows_add(trial, &rows,
                 rows_choose(trial, *run, only_counts ? 0 : input->width, 1).items[0]);
    return rows;
}

static Cell *collect(Trial *trial, TypeId type, const Input *input, bool are_in_order)
{
    Collection collection = {type, rows_sort(trial, input->rows, input->ordering)};
    if (are_in_order) {
        collection.runs = (Runs){0};
        EACH(row, input->rows)
            APPEND(trial->arena, &collection.runs, {.items = row, .count = 1});
    }
    return collection_cell(trial, collection);
}

Cell *meaning_of_aggregate(Trial *trial, const Relation *input, const Aggregate *aggregate,
                           Rows rows, bool are_in_order)
{
    AggregateKind kind = aggregate->kind;
    TypeId type = trial->statement->query.columns.items[aggregate->result].type.id;
    bool counts =
        kind == AGGREGATE_COUNT_ROWS || kind == AGGREGATE_COUNT || kind == AGGREGATE_REGR_COUNT;
    Input taken = take_input(trial, input, aggregate, rows);
    if (taken.obstacle)
        return taken.obstacle;
    if (aggregate->is_distinct)
        taken.rows = distinct_input(trial, &taken, counts);
    if (counts)
        return cell_of_integer(trial, type, (int64_t)taken.rows.count);
    if (taken.rows.count == 0)
        return &null_cell;
    if (kind == AGGREGATE_ARRAY_AGG || kind == AGGREGATE_STRING_AGG)
        return collect(trial, type, &taken, are_in_order || aggregate->is_distinct);
    return fold(trial, kind, type, taken.rows, taken.arguments.count);
}
