/*
 * The ordered-set aggregates (AGG-9). The binder collects a group's values in a sorted array,
 * with nulls last, and each of these takes that array as its last argument.
 */
#include "sql/expr/function_table.h"
#include "sql/types/array.h"

typedef struct Sorted {
    TypeId type;
    Bytes array;
    size_t count; /* of the values before the first null */
} Sorted;

static Value sorted_at(Sorted sorted, size_t position)
{
    return array_get(sorted.type, sorted.array, position);
}

static Sorted sorted_argument(const KernelCall *call, uint32_t row)
{
    size_t last = call->argument_count - 1;
    Value array = operand_get(&call->arguments[last], row);
    Sorted sorted = {.type = type_element(argument_type(call, last))};
    if (!array.is_null)
        sorted.array = array.bytes;
    while (sorted.count < array_count(sorted.array) && !sorted_at(sorted, sorted.count).is_null)
        sorted.count++;
    return sorted;
}

/* For at least one value. */
typedef Error *Percentile(Arena *arena, Sorted sorted, double fraction, Value *result);

static Error *pick(Arena *arena, Sorted sorted, double fraction, Value *result)
{
    (void)arena;
    size_t rank = (size_t)ceil(fraction * (double)sorted.count);
    *result = sorted_at(sorted, rank > 0 ? rank - 1 : 0);
    return NULL;
}

static Error *interpolate(Arena *arena, Sorted sorted, double fraction, Value *result)
{
    double place = fraction * (double)(sorted.count - 1);
    double share = place - floor(place);
    *result = sorted_at(sorted, (size_t)place);
    if (share == 0)
        return NULL;
    Value next = sorted_at(sorted, (size_t)place + 1);
    if (sorted.type == TYPE_DOUBLE) {
        result->floating += share * (next.floating - result->floating);
        return NULL;
    }
    Interval gap = {0};
    TRY(interval_subtract(arena, next.interval, result->interval, &gap));
    TRY(interval_multiply(arena, gap, share, &gap));
    return interval_add(arena, gap, result->interval, &result->interval);
}

/* The fraction is checked even if there are no values. */
static Error *find_one(Arena *arena, Percentile *find, Sorted sorted, Value fraction, Value *result)
{
    *result = NULL_VALUE;
    if (fraction.is_null)
        return NULL;
    if (isnan(fraction.floating))
        return error_new(arena, SQLSTATE_NUMERIC_VALUE_OUT_OF_RANGE,
                         "percentile value NaN is not between 0 and 1");
    if (fraction.floating < 0 || fraction.floating > 1)
        return error_new(arena, SQLSTATE_NUMERIC_VALUE_OUT_OF_RANGE,
                         "percentile value %g is not between 0 and 1", fraction.floating);
    return sorted.count == 0 ? NULL : find(arena, sorted, fraction.floating, result);
}

static Error *find_each(Arena *arena, Percentile *find, Sorted sorted, Value fractions,
                        Value *result)
{
    *result = NULL_VALUE;
    if (sorted.count == 0 || fractions.is_null)
        return NULL;
    ArrayBuilder found = array_builder_create(arena, sorted.type);
    for (size_t i = 0; i < array_count(fractions.bytes); i++) {
        Value one = {0};
        TRY(find_one(arena, find, sorted, array_get(TYPE_DOUBLE, fractions.bytes, i), &one));
        TRY(array_builder_append(&found, one));
    }
    *result = (Value){.bytes = array_builder_finish(&found)};
    return NULL;
}

static Error *find_percentiles(const KernelCall *call, Percentile *find)
{
    EACH_ROW(row, call->selection) {
        Value wanted = operand_get(&call->arguments[0], row);
        Sorted sorted = sorted_argument(call, row);
        Value result = {0};
        TRY(type_is_array(argument_type(call, 0))
                ? find_each(call->arena, find, sorted, wanted, &result)
                : find_one(call->arena, find, sorted, wanted, &result));
        set_result(call, row, result);
    }
    return NULL;
}

static Error *discrete_percentile(const KernelCall *call)
{
    return find_percentiles(call, pick);
}

static Error *continuous_percentile(const KernelCall *call)
{
    return find_percentiles(call, interpolate);
}

/* The first of the longest run. */
static Value commonest(Sorted sorted)
{
    Value best = NULL_VALUE;
    Value current = NULL_VALUE;
    size_t best_length = 0;
    size_t length = 0;
    for (size_t i = 0; i < sorted.count; i++) {
        Value value = sorted_at(sorted, i);
        if (i == 0 || value_compare(sorted.type, &value, &current) != 0) {
            current = value;
            length = 0;
        }
        if (++length > best_length) {
            best = current;
            best_length = length;
        }
    }
    return best;
}

static Error *mode(const KernelCall *call)
{
    EACH_ROW(row, call->selection)
        set_result(call, row, commonest(sorted_argument(call, row)));
    return NULL;
}

#define OVER_GROUP(kernel) kernel, .takes_nulls = true, .is_internal = true
#define CONTINUOUS(fraction, sorted, result)                                                       \
    BINARY("percentile_cont", fraction, sorted, result, OVER_GROUP(continuous_percentile))

static const Function functions[] = {
    UNARY("mode", ANYARRAY, ANYELEMENT, OVER_GROUP(mode)),
    CONTINUOUS(DOUBLE, DOUBLE_ARRAY, DOUBLE),
    CONTINUOUS(DOUBLE, INTERVAL_ARRAY, INTERVAL),
    CONTINUOUS(DOUBLE_ARRAY, DOUBLE_ARRAY, DOUBLE_ARRAY),
    CONTINUOUS(DOUBLE_ARRAY, INTERVAL_ARRAY, INTERVAL_ARRAY),
    BINARY("percentile_disc", DOUBLE, ANYARRAY, ANYELEMENT, OVER_GROUP(discrete_percentile)),
    BINARY("percentile_disc", DOUBLE_ARRAY, ANYARRAY, ANYARRAY, OVER_GROUP(discrete_percentile)),
};

const FunctionFamily ordered_set_family = {functions, COUNT_OF(functions)};
