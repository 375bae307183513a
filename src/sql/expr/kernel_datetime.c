/* Arithmetic on dates, timestamps and intervals (EXPR-24), and EXTRACT (EXPR-25). */
#include "sql/expr/kernel.h"

/* For the operators that take their two arguments in either order. */
static size_t position_of(const KernelCall *call, TypeId type)
{
    return call->arguments[0].vector.type == type ? 0 : 1;
}

/* A date counts as its midnight. */
static Error *timestamp_argument(const KernelCall *call, size_t position, uint32_t row,
                                 int64_t *timestamp)
{
    if (call->arguments[position].vector.type == TYPE_DATE)
        return date_to_timestamp(call->arena, ARGUMENT(position, integers), timestamp);
    *timestamp = ARGUMENT(position, integers);
    return NULL;
}

KERNEL(add_days)
{
    size_t date = position_of(call, TYPE_DATE);
    return date_add_days(call->arena, ARGUMENT(date, integers), ARGUMENT(1 - date, integers),
                         &RESULT(integers));
}

KERNEL(subtract_days)
{
    return date_add_days(call->arena, ARGUMENT(0, integers), -ARGUMENT(1, integers),
                         &RESULT(integers));
}

KERNEL(subtract_dates)
{
    return date_subtract(call->arena, ARGUMENT(0, integers), ARGUMENT(1, integers),
                         &RESULT(integers));
}

KERNEL(add_time_to_date)
{
    size_t time = position_of(call, TYPE_TIME);
    int64_t midnight = 0;
    TRY(timestamp_argument(call, 1 - time, row, &midnight));
    return timestamp_add_interval(call->arena, midnight,
                                  (Interval){.microseconds = ARGUMENT(time, integers)},
                                  &RESULT(integers));
}

KERNEL(add_interval_to_time)
{
    size_t time = position_of(call, TYPE_TIME);
    RESULT(integers) =
        time_add(ARGUMENT(time, integers), ARGUMENT(1 - time, intervals).microseconds);
    return NULL;
}

KERNEL(subtract_interval_from_time)
{
    RESULT(integers) =
        time_add(ARGUMENT(0, integers), -(Int128)ARGUMENT(1, intervals).microseconds);
    return NULL;
}

KERNEL(subtract_times)
{
    RESULT(intervals) = (Interval){.microseconds = ARGUMENT(0, integers) - ARGUMENT(1, integers)};
    return NULL;
}

static Error *store_moved(const KernelCall *call, uint32_t row, int64_t timestamp, Interval by)
{
    if (call->type.id == TYPE_TIMESTAMP)
        return timestamp_add_interval(call->arena, timestamp, by, &RESULT(integers));
    return timestamptz_add_interval(call->arena, &call->context->conventions.zone, timestamp, by,
                                    &RESULT(integers));
}

KERNEL(add_interval_to_timestamp)
{
    size_t interval = position_of(call, TYPE_INTERVAL);
    int64_t timestamp = 0;
    TRY(timestamp_argument(call, 1 - interval, row, &timestamp));
    return store_moved(call, row, timestamp, ARGUMENT(interval, intervals));
}

KERNEL(subtract_interval_from_timestamp)
{
    int64_t timestamp = 0;
    Interval negated = {0};
    TRY(timestamp_argument(call, 0, row, &timestamp));
    if (timestamp_is_finite(timestamp))
        TRY(interval_negate(call->arena, ARGUMENT(1, intervals), &negated));
    return store_moved(call, row, timestamp, negated);
}

KERNEL(subtract_timestamps)
{
    return timestamp_subtract(call->arena, ARGUMENT(0, integers), ARGUMENT(1, integers),
                              &RESULT(intervals));
}

KERNEL(add_intervals)
{
    return interval_add(call->arena, ARGUMENT(0, intervals), ARGUMENT(1, intervals),
                        &RESULT(intervals));
}

KERNEL(subtract_intervals)
{
    return interval_subtract(call->arena, ARGUMENT(0, intervals), ARGUMENT(1, intervals),
                             &RESULT(intervals));
}

KERNEL(negate_interval)
{
    return interval_negate(call->arena, ARGUMENT(0, intervals), &RESULT(intervals));
}

KERNEL(multiply_interval)
{
    size_t interval = position_of(call, TYPE_INTERVAL);
    return interval_multiply(call->arena, ARGUMENT(interval, intervals),
                             ARGUMENT(1 - interval, floats), &RESULT(intervals));
}

KERNEL(divide_interval)
{
    return interval_divide(call->arena, ARGUMENT(0, intervals), ARGUMENT(1, floats),
                           &RESULT(intervals));
}

static void extract_in_row(const KernelCall *call, uint32_t row, DateField field)
{
    if (argument_type(call, 1) == TYPE_INTERVAL)
        RESULT(numerics) = interval_extract(field, ARGUMENT(1, intervals));
    else
        RESULT(nulls) = !datetime_extract(&call->context->conventions.zone, argument_type(call, 1),
                                          field, ARGUMENT(1, integers), &RESULT(numerics));
}

/* The field's name is nearly always a constant, and is then looked up once. */
Error *extract_field(const KernelCall *call)
{
    DateField field = FIELD_EPOCH;
    bool is_known = false;
    EACH_ROW(row, call->selection) {
        if (!is_known)
            TRY(date_field_parse(call->arena, call->arguments[1].vector.type, ARGUMENT(0, strings),
                                 &field));
        is_known = operand_is_constant(&call->arguments[0]);
        extract_in_row(call, row, field);
    }
    return NULL;
}
