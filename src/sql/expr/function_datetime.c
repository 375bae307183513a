/* Taking dates, times and intervals apart, and rounding them (FUNC-41 to FUNC-44). */
#include "sql/expr/function_table.h"
#include "sql/types/calendar.h"

/* For the fields up to FIELD_DAY. */
static const int64_t microseconds_per[] = {
    [FIELD_MICROSECOND] = 1,
    [FIELD_MILLISECOND] = 1000,
    [FIELD_SECOND] = MICROSECONDS_PER_SECOND,
    [FIELD_MINUTE] = MICROSECONDS_PER_MINUTE,
    [FIELD_HOUR] = MICROSECONDS_PER_HOUR,
    [FIELD_DAY] = MICROSECONDS_PER_DAY,
};

/* For those from FIELD_MONTH to FIELD_QUARTER. */
static const int32_t months_per[] = {
    [FIELD_MONTH] = 1,    [FIELD_QUARTER] = 3,    [FIELD_YEAR] = 12,
    [FIELD_DECADE] = 120, [FIELD_CENTURY] = 1200, [FIELD_MILLENNIUM] = 12000,
};

static double interval_in_seconds(Interval interval)
{
    int32_t years = interval.months / MONTHS_PER_YEAR;
    double seconds = (double)interval.microseconds / MICROSECONDS_PER_SECOND;
    seconds += 365.25 * SECONDS_PER_DAY * years;
    seconds += (double)DAYS_PER_MONTH * SECONDS_PER_DAY * (interval.months % MONTHS_PER_YEAR);
    return seconds + (double)SECONDS_PER_DAY * interval.days;
}

/* EXTRACT's result as date_part computes it, with a rounding at each step. */
static double field_as_double(DateField field, Numeric exact)
{
    if (!numeric_is_finite(exact))
        return numeric_sign(exact) * (double)INFINITY;
    double unit = exact.scale == 6 ? 1e6 : exact.scale == 3 ? 1e3 : 1;
    if (field == FIELD_EPOCH)
        return (double)exact.coefficient / unit;
    double fraction = (double)(exact.coefficient % MICROSECONDS_PER_SECOND);
    return ((double)exact.coefficient - fraction) / unit + fraction / unit;
}

static double julian_day(int64_t local)
{
    int64_t time = floor_modulo(local, MICROSECONDS_PER_DAY);
    int64_t whole_seconds = time / MICROSECONDS_PER_SECOND;
    double seconds = (double)whole_seconds + (double)(time % MICROSECONDS_PER_SECOND) / 1e6;
    return (double)(timestamp_to_date(local) + JULIAN_DAY_OF_2000) + seconds / SECONDS_PER_DAY;
}

static const TimeZone *zone_of_type(const KernelCall *call, TypeId type)
{
    return type == TYPE_TIMESTAMPTZ ? &call->context->conventions.zone : &default_conventions.zone;
}

LOCAL_KERNEL(part_of_datetime)
{
    TypeId type = argument_type(call, 1);
    int64_t value = ARGUMENT(1, integers);
    if (type == TYPE_DATE) {
        TRY(date_to_timestamp(call->arena, value, &value));
        type = TYPE_TIMESTAMP;
    }
    DateField field = FIELD_EPOCH;
    Numeric exact = {0};
    const TimeZone *zone = zone_of_type(call, type);
    TRY(date_field_parse(call->arena, type, ARGUMENT(0, strings), &field));
    RESULT(nulls) = !datetime_extract(zone, type, field, value, &exact);
    RESULT(floats) = field == FIELD_JULIAN && timestamp_is_finite(value)
                         ? julian_day(timestamptz_to_local(zone, value))
                         : field_as_double(field, exact);
    return NULL;
}

LOCAL_KERNEL(part_of_interval)
{
    DateField field = FIELD_EPOCH;
    Interval interval = ARGUMENT(1, intervals);
    TRY(date_field_parse(call->arena, TYPE_INTERVAL, ARGUMENT(0, strings), &field));
    RESULT(floats) = field == FIELD_EPOCH
                         ? interval_in_seconds(interval)
                         : field_as_double(field, interval_extract(field, interval));
    return NULL;
}

/* The fields that only EXTRACT knows are unknown here, and a zone's are known but no units. */
static Error *parse_unit(const KernelCall *call, uint32_t row, DateField *field)
{
    Bytes name = ARGUMENT(0, strings);
    TypeId type = call->type.id;
    if (date_field_named(name, field) && *field > FIELD_QUARTER) {
        bool is_known = *field >= FIELD_TIME_ZONE;
        return error_new(call->arena,
                         is_known ? SQLSTATE_FEATURE_NOT_SUPPORTED
                                  : SQLSTATE_INVALID_PARAMETER_VALUE,
                         "unit \"%.*s\" not %s for type %s", BYTES_ARGUMENTS(name),
                         is_known ? "supported" : "recognized", type_name(type));
    }
    return date_field_parse(call->arena, type, name, field);
}

/* Centuries and millennia start with a year 1, and decades with a year 0. */
static int64_t truncate_date(DateField field, int64_t date)
{
    if (field == FIELD_DAY)
        return date;
    if (field == FIELD_WEEK)
        return date - day_of_week(date - 1);
    CivilDate civil = date_to_civil(date);
    int64_t months = civil.year * MONTHS_PER_YEAR + civil.month - 1;
    int64_t first = field == FIELD_CENTURY || field == FIELD_MILLENNIUM ? MONTHS_PER_YEAR : 0;
    months -= floor_modulo(months - first, months_per[field]);
    return date_from_civil((CivilDate){floor_divide(months, MONTHS_PER_YEAR),
                                       (int)floor_modulo(months, MONTHS_PER_YEAR) + 1, 1});
}

/* Within a day the offset from UTC stays, so that an hour that repeats is not confused. */
LOCAL_KERNEL(truncate_timestamp)
{
    int64_t instant = RESULT(integers) = ARGUMENT(1, integers);
    if (!timestamp_is_finite(instant))
        return NULL;
    TimeZone zone = default_conventions.zone;
    if (call->type.id == TYPE_TIMESTAMPTZ)
        TRY(optional_zone(call, 2, row, &zone));
    DateField field = FIELD_DAY;
    TRY(parse_unit(call, row, &field));

    int64_t local = timestamptz_to_local(&zone, instant);
    if (field < FIELD_DAY)
        instant -= floor_modulo(local, microseconds_per[field]);
    else
        instant = timestamptz_from_local(&zone, truncate_date(field, timestamp_to_date(local)) *
                                                    MICROSECONDS_PER_DAY);
    return timestamp_make(call->arena, instant, &RESULT(integers));
}

LOCAL_KERNEL(truncate_interval)
{
    DateField field = FIELD_DAY;
    Interval interval = ARGUMENT(1, intervals);
    TRY(parse_unit(call, row, &field));
    if (field < FIELD_DAY)
        interval.microseconds -= interval.microseconds % microseconds_per[field];
    else if (field == FIELD_DAY)
        interval.microseconds = 0;
    else
        interval = (Interval){.months = interval.months - interval.months % months_per[field]};
    RESULT(intervals) = interval;
    return NULL;
}

LOCAL_KERNEL(find_bin)
{
    Arena *arena = call->arena;
    Int128 stride = interval_span(ARGUMENT(0, intervals));
    int64_t timestamp = RESULT(integers) = ARGUMENT(1, integers);
    Int128 distance = (Int128)timestamp - ARGUMENT(2, integers);
    if (!timestamp_is_finite(timestamp))
        return NULL;
    if (!timestamp_is_finite(ARGUMENT(2, integers)))
        return datetime_out_of_range(arena, "origin");
    if (ARGUMENT(0, intervals).months != 0)
        return error_new(arena, SQLSTATE_FEATURE_NOT_SUPPORTED,
                         "timestamps cannot be binned into intervals containing months or years");
    if (stride <= 0)
        return error_new(arena, SQLSTATE_DATETIME_FIELD_OVERFLOW,
                         "stride must be greater than zero");
    if (stride != (int64_t)stride || distance != (int64_t)distance)
        return datetime_out_of_range(arena, "interval");
    return timestamp_make(arena,
                          (Int128)timestamp - floor_modulo((int64_t)distance, (int64_t)stride),
                          &RESULT(integers));
}

/* Field by field, between local times. A day is borrowed from the earlier one's month. */
static Interval calendar_distance(int64_t later, int64_t earlier)
{
    CivilDate end = date_to_civil(timestamp_to_date(later));
    CivilDate start = date_to_civil(timestamp_to_date(earlier));
    Interval distance = {
        .microseconds =
            floor_modulo(later, MICROSECONDS_PER_DAY) - floor_modulo(earlier, MICROSECONDS_PER_DAY),
        .days = end.day - start.day,
        .months = (int32_t)(end.year - start.year) * MONTHS_PER_YEAR + end.month - start.month,
    };
    if (distance.microseconds < 0) {
        distance.microseconds += MICROSECONDS_PER_DAY;
        distance.days--;
    }
    if (distance.days < 0) {
        distance.days += days_in_month(start.year, start.month);
        distance.months--;
    }
    return distance;
}

/* With one argument, the age at the start of today. */
LOCAL_KERNEL(age)
{
    const TimeZone *zone = zone_of_type(call, argument_type(call, 0));
    int64_t start = ARGUMENT(call->argument_count - 1, integers);
    int64_t end = ARGUMENT(0, integers);
    if (call->argument_count == 1) {
        int64_t now = timestamptz_to_local(&call->context->conventions.zone,
                                           call->context->transaction_start);
        end = timestamptz_from_local(zone, timestamp_to_date(now) * MICROSECONDS_PER_DAY);
    }
    if (!timestamp_is_finite(start) || !timestamp_is_finite(end))
        return datetime_out_of_range(call->arena, "timestamp");
    RESULT(intervals) = calendar_distance(timestamptz_to_local(zone, MAX(start, end)),
                                          timestamptz_to_local(zone, MIN(start, end)));
    return end < start ? interval_negate(call->arena, RESULT(intervals), &RESULT(intervals)) : NULL;
}

LOCAL_KERNEL(justify_hours)
{
    Interval interval = ARGUMENT(0, intervals);
    Int128 time = (Int128)interval.days * MICROSECONDS_PER_DAY + interval.microseconds;
    return interval_from_parts(call->arena, interval.months, (int64_t)(time / MICROSECONDS_PER_DAY),
                               time % MICROSECONDS_PER_DAY, &RESULT(intervals));
}

LOCAL_KERNEL(justify_days)
{
    Interval interval = ARGUMENT(0, intervals);
    int64_t days = (int64_t)interval.months * DAYS_PER_MONTH + interval.days;
    return interval_from_parts(call->arena, days / DAYS_PER_MONTH, days % DAYS_PER_MONTH,
                               interval.microseconds, &RESULT(intervals));
}

LOCAL_KERNEL(justify_interval)
{
    Int128 span = interval_span(ARGUMENT(0, intervals));
    int64_t days = (int64_t)(span / MICROSECONDS_PER_DAY);
    return interval_from_parts(call->arena, days / DAYS_PER_MONTH, days % DAYS_PER_MONTH,
                               span % MICROSECONDS_PER_DAY, &RESULT(intervals));
}

LOCAL_KERNEL(test_finite)
{
    TypeId type = argument_type(call, 0);
    RESULT(integers) =
        type == TYPE_INTERVAL || (type == TYPE_DATE ? date_is_finite(ARGUMENT(0, integers))
                                                    : timestamp_is_finite(ARGUMENT(0, integers)));
    return NULL;
}

static const Function functions[] = {
    UNARY("age", TIMESTAMP, INTERVAL, age, .volatility = STABLE),
    UNARY("age", TIMESTAMPTZ, INTERVAL, age, .volatility = STABLE),
    BINARY("age", TIMESTAMP, TIMESTAMP, INTERVAL, age),
    BINARY("age", TIMESTAMPTZ, TIMESTAMPTZ, INTERVAL, age, .volatility = STABLE),
    TERNARY("date_bin", INTERVAL, TIMESTAMP, TIMESTAMP, TIMESTAMP, find_bin),
    TERNARY("date_bin", INTERVAL, TIMESTAMPTZ, TIMESTAMPTZ, TIMESTAMPTZ, find_bin),
    BINARY("date_part", TEXT, DATE, DOUBLE, part_of_datetime),
    BINARY("date_part", TEXT, TIME, DOUBLE, part_of_datetime),
    BINARY("date_part", TEXT, TIMESTAMP, DOUBLE, part_of_datetime),
    BINARY("date_part", TEXT, TIMESTAMPTZ, DOUBLE, part_of_datetime, .volatility = STABLE),
    BINARY("date_part", TEXT, INTERVAL, DOUBLE, part_of_interval),
    BINARY("date_trunc", TEXT, TIMESTAMP, TIMESTAMP, truncate_timestamp),
    BINARY("date_trunc", TEXT, TIMESTAMPTZ, TIMESTAMPTZ, truncate_timestamp, .volatility = STABLE),
    TERNARY("date_trunc", TEXT, TIMESTAMPTZ, TEXT, TIMESTAMPTZ, truncate_timestamp),
    BINARY("date_trunc", TEXT, INTERVAL, INTERVAL, truncate_interval),
    BINARY("extract", TEXT, DATE, NUMERIC, extract_field),
    BINARY("extract", TEXT, TIME, NUMERIC, extract_field),
    BINARY("extract", TEXT, TIMESTAMP, NUMERIC, extract_field),
    BINARY("extract", TEXT, TIMESTAMPTZ, NUMERIC, extract_field, .volatility = STABLE),
    BINARY("extract", TEXT, INTERVAL, NUMERIC, extract_field),
    UNARY("isfinite", DATE, BOOLEAN, test_finite),
    UNARY("isfinite", TIMESTAMP, BOOLEAN, test_finite),
    UNARY("isfinite", TIMESTAMPTZ, BOOLEAN, test_finite),
    UNARY("isfinite", INTERVAL, BOOLEAN, test_finite),
    UNARY("justify_days", INTERVAL, INTERVAL, justify_days),
    UNARY("justify_hours", INTERVAL, INTERVAL, justify_hours),
    UNARY("justify_interval", INTERVAL, INTERVAL, justify_interval),
};

const FunctionFamily datetime_family = {functions, COUNT_OF(functions)};
