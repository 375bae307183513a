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
    TRY(timestamp_add_interval(call->arena, midnight,
                               (Interval){.microseconds = ARGUMENT(time, integers)},
                               &RESULT(integers)));
    if (call->type.id == TYPE_TIMESTAMP || !timestamp_is_finite(midnight))
        return NULL;
    return timestamp_make(
        call->arena, timestamptz_from_local(&call->context->conventions.zone, RESULT(integers)),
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

static Error *move(const KernelCall *call, TypeId type, int64_t start, Interval by, int64_t *end)
{
    if (type == TYPE_TIMESTAMP)
        return timestamp_add_interval(call->arena, start, by, end);
    if (type == TYPE_TIMESTAMPTZ)
        return timestamptz_add_interval(call->arena, &call->context->conventions.zone, start, by,
                                        end);
    *end = time_add(start, by.microseconds);
    return NULL;
}

KERNEL(add_interval_to_timestamp)
{
    size_t interval = position_of(call, TYPE_INTERVAL);
    int64_t timestamp = 0;
    TRY(timestamp_argument(call, 1 - interval, row, &timestamp));
    return move(call, call->type.id, timestamp, ARGUMENT(interval, intervals), &RESULT(integers));
}

KERNEL(subtract_interval_from_timestamp)
{
    int64_t timestamp = 0;
    Interval negated = {0};
    TRY(timestamp_argument(call, 0, row, &timestamp));
    if (timestamp_is_finite(timestamp))
        TRY(interval_negate(call->arena, ARGUMENT(1, intervals), &negated));
    return move(call, call->type.id, timestamp, negated, &RESULT(integers));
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

/* EXPR-34. The zone is nearly always a constant, and is then looked up once. */
Error *shift_to_zone(const KernelCall *call)
{
    TimeZone zone;
    bool is_known = false;
    EACH_ROW(row, call->selection) {
        int64_t timestamp = RESULT(integers) = ARGUMENT(1, integers);
        if (!timestamp_is_finite(timestamp))
            continue;
        if (!is_known)
            TRY(time_zone_look_up(call->arena, ARGUMENT(0, strings), &zone));
        is_known = operand_is_constant(&call->arguments[0]);
        TRY(timestamp_make(call->arena,
                           call->type.id == TYPE_TIMESTAMP
                               ? timestamptz_to_local(&zone, timestamp)
                               : timestamptz_from_local(&zone, timestamp),
                           &RESULT(integers)));
    }
    return NULL;
}

KERNEL(shift_by_offset)
{
    Interval offset = ARGUMENT(0, intervals);
    Int128 timestamp = RESULT(integers) = ARGUMENT(1, integers);
    if (!timestamp_is_finite(RESULT(integers)))
        return NULL;
    if (offset.months != 0 || offset.days != 0) {
        Buffer text = {.arena = call->arena};
        interval_format(&text, call->context->conventions.interval_style, offset);
        return error_new(call->arena, SQLSTATE_INVALID_PARAMETER_VALUE,
                         "interval time zone \"%s\" must not include months or days",
                         buffer_text(&text));
    }
    int64_t east = offset.microseconds - offset.microseconds % MICROSECONDS_PER_SECOND;
    return timestamp_make(call->arena,
                          call->type.id == TYPE_TIMESTAMP ? timestamp + east : timestamp - east,
                          &RESULT(integers));
}

/* If only one of its ends is known, that is the start. */
typedef struct Period {
    Value start;
    Value end;
} Period;

static Error *period_argument(const KernelCall *call, size_t first, uint32_t row, Period *period)
{
    Value start = operand_get(&call->arguments[first], row);
    Value end = operand_get(&call->arguments[first + 1], row);
    if (argument_type(call, first + 1) == TYPE_INTERVAL) {
        end.is_null |= start.is_null;
        if (!end.is_null)
            TRY(move(call, argument_type(call, first), start.integer, end.interval, &end.integer));
    }
    bool is_reversed = start.is_null || (!end.is_null && start.integer > end.integer);
    *period = is_reversed ? (Period){end, start} : (Period){start, end};
    return NULL;
}

/* EXPR-35 */
KERNEL(periods_overlap)
{
    Period first;
    Period second;
    TRY(period_argument(call, 0, row, &first));
    TRY(period_argument(call, 2, row, &second));
    RESULT(nulls) = true;
    if (first.start.is_null || second.start.is_null)
        return NULL;

    Period earlier = first.start.integer < second.start.integer ? first : second;
    int64_t later_start = MAX(first.start.integer, second.start.integer);
    bool starts_together = first.start.integer == second.start.integer;
    bool starts_within =
        !starts_together && !earlier.end.is_null && later_start < earlier.end.integer;
    RESULT(integers) = starts_together || starts_within;
    RESULT(nulls) = !starts_within && (first.end.is_null || second.end.is_null);
    return NULL;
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
