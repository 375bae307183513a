/* The present, and dates and times made from numbers (FUNC-40, FUNC-45). */
#include <string.h>

#include "sql/expr/function_table.h"
#include "sql/expr/template.h"
#include "sql/types/calendar.h"
#include "sql/types/scan.h"

/* As the result's type, and with an argument, rounded to so many digits. */
LOCAL_KERNEL(transaction_time)
{
    int64_t now = call->context->transaction_start;
    if (call->type.id != TYPE_TIMESTAMPTZ)
        now = timestamptz_to_local(&call->context->conventions.zone, now);
    if (call->type.id == TYPE_TIME)
        now = floor_modulo(now, MICROSECONDS_PER_DAY);
    int64_t scale = optional_integer(call, 0, row, TIME_MAX_SCALE);
    scale = scale < 0 ? 0 : MIN(scale, TIME_MAX_SCALE);
    RESULT(integers) = call->type.id == TYPE_DATE ? timestamp_to_date(now)
                                                  : microseconds_round(now, (int32_t)scale);
    return NULL;
}

LOCAL_KERNEL(statement_time)
{
    RESULT(integers) = call->context->statement_start;
    return NULL;
}

LOCAL_KERNEL(clock_time)
{
    RESULT(integers) = context_read_clock(call->context->runtime);
    return NULL;
}

LOCAL_KERNEL(clock_text)
{
    Value now = {.integer = context_read_clock(call->context->runtime)};
    return datetime_to_text(call->arena, &call->context->conventions.zone, TYPE_TIMESTAMPTZ, now,
                            bytes_of_text("Dy Mon DD HH24:MI:SS.US YYYY TZ"), &RESULT(strings));
}

/* From the first three arguments. A negative year is BC. */
static Error *date_of_arguments(const KernelCall *call, uint32_t row, int64_t *date)
{
    int64_t year = ARGUMENT(0, integers);
    CivilDate civil = {year + (year < 0), (int)ARGUMENT(1, integers), (int)ARGUMENT(2, integers)};
    if (year == 0 || civil.month < 1 || civil.month > MONTHS_PER_YEAR || civil.day < 1 ||
        civil.day > days_in_month(civil.year, civil.month))
        return datetime_out_of_range(call->arena, "date field value");
    return date_add_days(call->arena, 0, date_from_civil(civil), date);
}

static Error *time_of_arguments(const KernelCall *call, uint32_t row, size_t first, int64_t *time)
{
    int64_t hour = ARGUMENT(first, integers);
    int64_t minute = ARGUMENT(first + 1, integers);
    double microseconds = rint(ARGUMENT(first + 2, floats) * MICROSECONDS_PER_SECOND);
    if (hour >= 0 && hour <= 24 && minute >= 0 && minute < 60 && microseconds >= 0 &&
        microseconds <= MICROSECONDS_PER_MINUTE) {
        *time = (60 * hour + minute) * MICROSECONDS_PER_MINUTE + (int64_t)microseconds;
        if (*time <= MICROSECONDS_PER_DAY)
            return NULL;
    }
    return datetime_out_of_range(call->arena, "time field value");
}

LOCAL_KERNEL(make_date)
{
    return date_of_arguments(call, row, &RESULT(integers));
}

LOCAL_KERNEL(make_time)
{
    return time_of_arguments(call, row, 0, &RESULT(integers));
}

LOCAL_KERNEL(make_timestamp)
{
    int64_t date = 0;
    int64_t time = 0;
    TRY(date_of_arguments(call, row, &date));
    TRY(time_of_arguments(call, row, 3, &time));
    return timestamp_make(call->arena, (Int128)date * MICROSECONDS_PER_DAY + time,
                          &RESULT(integers));
}

/* Here, unlike after AT TIME ZONE, a bare offset counts eastward, as in a timestamp's text. */
static Error *zone_of_arguments(const KernelCall *call, uint32_t row, TimeZone *zone)
{
    Bytes name = optional_string(call, 6, row, "");
    Bytes rest = name;
    if (scan_digits(&rest).size > 0)
        return error_new(call->arena, SQLSTATE_INVALID_PARAMETER_VALUE,
                         "invalid input syntax for type numeric time zone: \"%.*s\"",
                         BYTES_ARGUMENTS(name));
    bool has_sign = scan_byte(&rest, '+') || scan_byte(&rest, '-');
    if (!has_sign || strspn(bytes_to_text(call->arena, rest), "0123456789:") < rest.size)
        return optional_zone(call, 6, row, zone);

    int64_t midnight = 0;
    Error *error = datetime_parse(call->arena, &default_conventions, 0, type_of(TYPE_TIMESTAMPTZ),
                                  bytes_join(call->arena, bytes_of_text("2000-01-01 00:00 "), name),
                                  &midnight);
    if (error || midnight <= -MICROSECONDS_PER_DAY || midnight >= MICROSECONDS_PER_DAY)
        return time_zone_not_recognized(call->arena, name);
    *zone = time_zone_fixed((int32_t)(-midnight / MICROSECONDS_PER_SECOND));
    return NULL;
}

LOCAL_KERNEL(make_instant)
{
    TimeZone zone;
    TRY(make_timestamp_row(call, row));
    TRY(zone_of_arguments(call, row, &zone));
    return timestamp_make(call->arena, timestamptz_from_local(&zone, RESULT(integers)),
                          &RESULT(integers));
}

/* Years, months, weeks, days, hours, minutes and seconds, or the first so many. */
LOCAL_KERNEL(make_interval)
{
    int64_t parts[6];
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        parts[i] = optional_integer(call, i, row, 0);
    double seconds = call->argument_count > COUNT_OF(parts) ? ARGUMENT(6, floats) : 0;
    double microseconds = rint(seconds * MICROSECONDS_PER_SECOND);
    if (!floating_fits_bigint(microseconds))
        return datetime_out_of_range(call->arena, "interval");
    Int128 minutes = 60 * parts[4] + parts[5];
    return interval_from_parts(
        call->arena, MONTHS_PER_YEAR * parts[0] + parts[1], 7 * parts[2] + parts[3],
        minutes * MICROSECONDS_PER_MINUTE + (int64_t)microseconds, &RESULT(intervals));
}

LOCAL_KERNEL(instant_of_epoch)
{
    double seconds = ARGUMENT(0, floats) - (double)DAYS_FROM_1970_TO_2000 * SECONDS_PER_DAY;
    double microseconds = rint(seconds * MICROSECONDS_PER_SECOND);
    if (isinf(seconds)) {
        RESULT(integers) = seconds > 0 ? TIMESTAMP_INFINITY : TIMESTAMP_MINUS_INFINITY;
        return NULL;
    }
    if (!floating_fits_bigint(microseconds))
        return datetime_out_of_range(call->arena, "timestamp");
    return timestamp_make(call->arena, (int64_t)microseconds, &RESULT(integers));
}

/* clang-format off */

#define NOW(name, type) NULLARY(name, type, transaction_time, .volatility = STABLE)

#define NOW_ROUNDED(name, type) \
    NOW(name, type), \
    UNARY(name, INTEGER, type, transaction_time, .volatility = STABLE)

#define THREE_INTEGERS TYPE_INTEGER, TYPE_INTEGER, TYPE_INTEGER

/* A row with the first `count` of the parameters. */
#define MAKE_INTERVAL(count) \
    {"make_interval", count, {THREE_INTEGERS, THREE_INTEGERS, TYPE_DOUBLE}, TYPE_INTERVAL, \
     .kernel = make_interval}

#define MAKE_TIMESTAMP(name, count, result, ...) \
    {name, count, {THREE_INTEGERS, TYPE_INTEGER, TYPE_INTEGER, TYPE_DOUBLE, TYPE_TEXT}, \
     TYPE_##result, .kernel = __VA_ARGS__}

static const Function functions[] = {
    NULLARY("clock_timestamp", TIMESTAMPTZ, clock_time, .volatility = VOLATILE),
    NOW("current_date", DATE),
    NOW_ROUNDED("current_timestamp", TIMESTAMPTZ),
    NOW_ROUNDED("localtime", TIME),
    NOW_ROUNDED("localtimestamp", TIMESTAMP),
    TERNARY("make_date", INTEGER, INTEGER, INTEGER, DATE, make_date),
    MAKE_INTERVAL(0), MAKE_INTERVAL(1), MAKE_INTERVAL(2), MAKE_INTERVAL(3),
    MAKE_INTERVAL(4), MAKE_INTERVAL(5), MAKE_INTERVAL(6), MAKE_INTERVAL(7),
    TERNARY("make_time", INTEGER, INTEGER, DOUBLE, TIME, make_time),
    MAKE_TIMESTAMP("make_timestamp", 6, TIMESTAMP, make_timestamp),
    MAKE_TIMESTAMP("make_timestamptz", 6, TIMESTAMPTZ, make_instant, .volatility = STABLE),
    MAKE_TIMESTAMP("make_timestamptz", 7, TIMESTAMPTZ, make_instant, .volatility = STABLE),
    NOW("now", TIMESTAMPTZ),
    NULLARY("statement_timestamp", TIMESTAMPTZ, statement_time, .volatility = STABLE),
    NULLARY("timeofday", TEXT, clock_text, .volatility = VOLATILE),
    UNARY("to_timestamp", DOUBLE, TIMESTAMPTZ, instant_of_epoch),
    NOW("transaction_timestamp", TIMESTAMPTZ),
};

/* clang-format on */

const FunctionFamily clock_family = {functions, COUNT_OF(functions)};
