#include "sql/expr/aggregate.h"

#include <string.h>

#include "sql/expr/kernel.h"

/* Replaced copies are freed once they outnumber the groups by this many. */
enum {
    SPARE_COPIES = 32
};

static const struct {
    const char *name;
    bool is_callable; /* from SQL, with one argument */
} aggregates[AGGREGATE_KIND_COUNT] = {
    [AGGREGATE_COUNT_ROWS] = {"count_rows", false},
    [AGGREGATE_COUNT] = {"count", true},
    [AGGREGATE_SUM] = {"sum", true},
    [AGGREGATE_AVG] = {"avg", true},
    [AGGREGATE_MIN] = {"min", true},
    [AGGREGATE_MAX] = {"max", true},
    [AGGREGATE_SUM_BIGINT] = {"sum_bigint", false},
};

/* EXPR-40. What is left out is TYPE_UNKNOWN. */
static const struct {
    TypeId sum;
    TypeId average;
    TypeId extreme;
} result_types[TYPE_ID_COUNT] = {
    [TYPE_SMALLINT] = {TYPE_BIGINT, TYPE_NUMERIC, TYPE_SMALLINT},
    [TYPE_INTEGER] = {TYPE_BIGINT, TYPE_NUMERIC, TYPE_INTEGER},
    [TYPE_BIGINT] = {TYPE_NUMERIC, TYPE_NUMERIC, TYPE_BIGINT},
    [TYPE_NUMERIC] = {TYPE_NUMERIC, TYPE_NUMERIC, TYPE_NUMERIC},
    [TYPE_REAL] = {TYPE_REAL, TYPE_DOUBLE, TYPE_REAL},
    [TYPE_DOUBLE] = {TYPE_DOUBLE, TYPE_DOUBLE, TYPE_DOUBLE},
    [TYPE_INTERVAL] = {TYPE_INTERVAL, TYPE_INTERVAL, TYPE_INTERVAL},
    [TYPE_TEXT] = {.extreme = TYPE_TEXT},
    [TYPE_VARCHAR] = {.extreme = TYPE_TEXT},
    [TYPE_CHAR] = {.extreme = TYPE_CHAR},
    [TYPE_DATE] = {.extreme = TYPE_DATE},
    [TYPE_TIME] = {.extreme = TYPE_TIME},
    [TYPE_TIMESTAMP] = {.extreme = TYPE_TIMESTAMP},
    [TYPE_TIMESTAMPTZ] = {.extreme = TYPE_TIMESTAMPTZ},
};

const char *aggregate_name(AggregateKind kind)
{
    return aggregates[kind].name;
}

bool aggregate_named(const char *name, AggregateKind *kind)
{
    for (AggregateKind candidate = 0; candidate < AGGREGATE_KIND_COUNT; candidate++) {
        if (aggregates[candidate].is_callable && strcmp(aggregates[candidate].name, name) == 0) {
            *kind = candidate;
            return true;
        }
    }
    return false;
}

TypeId aggregate_result_type(AggregateKind kind, TypeId argument)
{
    switch (kind) {
    case AGGREGATE_COUNT_ROWS:
    case AGGREGATE_COUNT:
        return TYPE_BIGINT;
    case AGGREGATE_SUM:
        return result_types[argument].sum;
    case AGGREGATE_AVG:
        return result_types[argument].average;
    case AGGREGATE_MIN:
    case AGGREGATE_MAX:
        return type_is_array(argument) ? argument : result_types[argument].extreme;
    case AGGREGATE_SUM_BIGINT:
        return argument == TYPE_BIGINT ? TYPE_BIGINT : TYPE_UNKNOWN;
    default:
        return TYPE_UNKNOWN;
    }
}

/* Zeroed, it is the state of a group with no rows. */
typedef struct Group {
    Value value;   /* the sum or the extreme so far, of the aggregate's result type */
    int64_t count; /* of the rows whose argument is not null */
} Group;

struct Accumulator {
    Arena *arena;
    AggregateKind kind;
    TypeId result;
    Group *groups;
    size_t group_capacity;
    Arena *copies; /* what the groups' strings and large numerics point to; NULL until needed */
    size_t copy_count;
};

Accumulator *accumulator_create(Arena *arena, AggregateKind kind, TypeId argument)
{
    Accumulator *accumulator = NEW(arena, Accumulator);
    *accumulator = (Accumulator){
        .arena = arena, .kind = kind, .result = aggregate_result_type(kind, argument)};
    ASSERT(accumulator->result != TYPE_UNKNOWN);
    return accumulator;
}

static void reserve_groups(Accumulator *accumulator, size_t group_count)
{
    if (group_count <= accumulator->group_capacity)
        return;
    size_t capacity = MAX(group_count, 2 * accumulator->group_capacity);
    Group *groups = NEW_ARRAY(accumulator->arena, Group, capacity);
    if (accumulator->groups)
        memcpy(groups, accumulator->groups, accumulator->group_capacity * sizeof *groups);
    accumulator->groups = groups;
    accumulator->group_capacity = capacity;
}

/* EXPR-43: the arena for a value that will replace a group's. Old ones are dropped now and then. */
static Arena *arena_for_copy(Accumulator *accumulator)
{
    Arena *old = accumulator->copies;
    if (old && accumulator->copy_count++ < accumulator->group_capacity + SPARE_COPIES)
        return old;

    accumulator->copies = arena_create_child(accumulator->arena);
    accumulator->copy_count = 0;
    if (old) {
        for (size_t i = 0; i < accumulator->group_capacity; i++) {
            Value *value = &accumulator->groups[i].value;
            *value = value_copy(accumulator->copies, accumulator->result, *value);
        }
        arena_destroy(old);
    }
    return accumulator->copies;
}

static bool borrows(TypeId type, const Value *value)
{
    return type == TYPE_NUMERIC ? value->numeric.large != NULL
                                : type_representation(type) == AS_BYTES;
}

static void keep(Accumulator *accumulator, Group *group, Value value)
{
    if (borrows(accumulator->result, &value))
        value = value_copy(arena_for_copy(accumulator), accumulator->result, value);
    group->value = value;
}

static void add_to_extreme(Accumulator *accumulator, Group *group, Value value)
{
    if (group->count > 0) {
        int order = value_compare(accumulator->result, &value, &group->value);
        if (accumulator->kind == AGGREGATE_MIN ? order >= 0 : order <= 0)
            return;
    }
    keep(accumulator, group, value);
}

static Error *add_to_numeric_sum(Accumulator *accumulator, Group *group, Numeric number)
{
    Numeric *sum = &group->value.numeric;
    if (!sum->large && !number.large)
        return numeric_add(accumulator->arena, *sum, number, sum);

    Arena *scratch = arena_create_child(accumulator->arena);
    Value total = {0};
    TRY(numeric_add(scratch, *sum, number, &total.numeric));
    total = value_copy(scratch, TYPE_NUMERIC, total); /* `keep` may free what the old sum lent */
    keep(accumulator, group, total);
    arena_destroy(scratch);
    return NULL;
}

static Error *add_to_sum(Accumulator *accumulator, Group *group, const Vector *input, uint32_t row)
{
    Arena *arena = accumulator->arena;
    Value *sum = &group->value;
    switch (accumulator->result) {
    case TYPE_BIGINT:
        if (__builtin_add_overflow(sum->integer, input->integers[row], &sum->integer))
            return integer_out_of_range(arena, TYPE_BIGINT);
        return NULL;
    case TYPE_NUMERIC:
        return add_to_numeric_sum(accumulator, group,
                                  input->type == TYPE_NUMERIC
                                      ? input->numerics[row]
                                      : numeric_from_integer(input->integers[row]));
    case TYPE_INTERVAL:
        return interval_add(arena, sum->interval, input->intervals[row], &sum->interval);
    default:
        /* A sum of negative zeros is one too, so it cannot start from 0. An average does. */
        if (group->count == 0 && accumulator->kind == AGGREGATE_SUM)
            sum->floating = -0.0;
        return add_floating(arena, accumulator->result, sum->floating, input->floats[row],
                            &sum->floating);
    }
}

static bool is_count(AggregateKind kind)
{
    return kind == AGGREGATE_COUNT_ROWS || kind == AGGREGATE_COUNT;
}

/* EXPR-41 */
Error *accumulator_add(Accumulator *accumulator, const Vector *input, Selection selection,
                       const uint32_t *groups, size_t group_count)
{
    reserve_groups(accumulator, group_count);
    AggregateKind kind = accumulator->kind;
    EACH_ROW(row, selection) {
        if (kind != AGGREGATE_COUNT_ROWS && input->nulls[row])
            continue;
        Group *group = &accumulator->groups[groups[row]];
        if (kind == AGGREGATE_MIN || kind == AGGREGATE_MAX)
            add_to_extreme(accumulator, group, vector_get(input, row));
        else if (!is_count(kind))
            TRY(add_to_sum(accumulator, group, input, row));
        group->count++;
    }
    return NULL;
}

/* EXPR-42 */
static Error *divide_by_count(Arena *arena, TypeId type, int64_t count, Value *sum)
{
    if (type == TYPE_NUMERIC)
        return numeric_divide(arena, sum->numeric, numeric_from_integer(count), &sum->numeric);
    if (type == TYPE_INTERVAL)
        return interval_divide(arena, sum->interval, (double)count, &sum->interval);
    sum->floating /= (double)count;
    return NULL;
}

static Error *finish_group(const Accumulator *accumulator, const Group *group, Value *value)
{
    if (is_count(accumulator->kind)) {
        *value = (Value){.integer = group->count};
        return NULL;
    }
    *value = group->count > 0 ? group->value : NULL_VALUE;
    if (accumulator->kind == AGGREGATE_AVG && group->count > 0)
        return divide_by_count(accumulator->arena, accumulator->result, group->count, value);
    return NULL;
}

Error *accumulator_finish(Accumulator *accumulator, size_t group_count, Vector *result)
{
    reserve_groups(accumulator, group_count);
    *result = vector_create(accumulator->arena, accumulator->result, group_count);
    for (size_t i = 0; i < group_count; i++) {
        Value value = {0};
        TRY(finish_group(accumulator, &accumulator->groups[i], &value));
        vector_set(result, i, value);
    }
    return NULL;
}
