/* Arithmetic on dates and timestamps. */
#include "sql/types/datetime.h"

#include "sql/types/calendar.h"

static Error *out_of_range(Arena *arena, const char *what)
{
    return error_new(arena, SQLSTATE_DATETIME_FIELD_OVERFLOW, "%s out of range", what);
}

Error *date_add_days(Arena *arena, int64_t date, int64_t days, int64_t *result)
{
    if (days < DATE_FIRST - date || days >= DATE_END - date)
        return out_of_range(arena, "date");
    *result = date + days;
    return NULL;
}

static Int128 midnight_of(int64_t date)
{
    return (Int128)date * MICROSECONDS_PER_DAY;
}

static Error *make_timestamp(Arena *arena, Int128 microseconds, int64_t *result)
{
    if (microseconds < TIMESTAMP_FIRST || microseconds >= TIMESTAMP_END)
        return out_of_range(arena, "timestamp");
    *result = (int64_t)microseconds;
    return NULL;
}

Error *date_to_timestamp(Arena *arena, int64_t date, int64_t *result)
{
    return make_timestamp(arena, midnight_of(date), result);
}

int64_t timestamp_to_date(int64_t timestamp)
{
    return floor_divide(timestamp, MICROSECONDS_PER_DAY);
}

int date_compare_with_timestamp(int64_t date, int64_t timestamp)
{
    return THREE_WAY(midnight_of(date), timestamp);
}

static int64_t date_add_months(int64_t date, int32_t months)
{
    CivilDate civil = date_to_civil(date);
    int64_t since_january = (int64_t)months + civil.month - 1;
    civil.year += floor_divide(since_january, MONTHS_PER_YEAR);
    civil.month = (int)floor_modulo(since_january, MONTHS_PER_YEAR) + 1;
    int last_day = days_in_month(civil.year, civil.month);
    civil.day = MIN(civil.day, last_day);
    return date_from_civil(civil);
}

/* Each of the three steps must stay in range. */
Error *timestamp_add_interval(Arena *arena, int64_t timestamp, Interval interval, int64_t *result)
{
    if (interval.months != 0) {
        int64_t date = timestamp_to_date(timestamp);
        int64_t days = date_add_months(date, interval.months) - date;
        TRY(make_timestamp(arena, timestamp + midnight_of(days), &timestamp));
    }
    TRY(make_timestamp(arena, timestamp + midnight_of(interval.days), &timestamp));
    return make_timestamp(arena, (Int128)timestamp + interval.microseconds, result);
}

Error *timestamp_subtract_interval(Arena *arena, int64_t timestamp, Interval interval,
                                   int64_t *result)
{
    TRY(interval_negate(arena, interval, &interval));
    return timestamp_add_interval(arena, timestamp, interval, result);
}

Error *timestamp_subtract(Arena *arena, int64_t left, int64_t right, Interval *result)
{
    int64_t difference = 0;
    if (__builtin_sub_overflow(left, right, &difference))
        return out_of_range(arena, "interval");
    *result = (Interval){
        .days = (int32_t)(difference / MICROSECONDS_PER_DAY),
        .microseconds = difference % MICROSECONDS_PER_DAY,
    };
    return NULL;
}
