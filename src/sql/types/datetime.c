/* Arithmetic on dates, times and timestamps. */
#include "sql/types/datetime.h"

#include "sql/types/calendar.h"

Error *datetime_out_of_range(Arena *arena, const char *what)
{
    return error_new(arena, SQLSTATE_DATETIME_FIELD_OVERFLOW, "%s out of range", what);
}

Error *timestamp_make(Arena *arena, Int128 microseconds, int64_t *result)
{
    if (microseconds < TIMESTAMP_FIRST || microseconds >= TIMESTAMP_END)
        return datetime_out_of_range(arena, "timestamp");
    *result = (int64_t)microseconds;
    return NULL;
}

int64_t timestamp_from_unix(int64_t microseconds)
{
    return microseconds - DAYS_FROM_1970_TO_2000 * MICROSECONDS_PER_DAY;
}

Error *date_add_days(Arena *arena, int64_t date, int64_t days, int64_t *result)
{
    if (!date_is_finite(date))
        days = 0;
    else if (days < DATE_FIRST - date || days >= DATE_END - date)
        return datetime_out_of_range(arena, "date");
    *result = date + days;
    return NULL;
}

Error *date_subtract(Arena *arena, int64_t left, int64_t right, int64_t *days)
{
    if (!date_is_finite(left) || !date_is_finite(right))
        return error_new(arena, SQLSTATE_DATETIME_FIELD_OVERFLOW, "cannot subtract infinite dates");
    *days = left - right;
    return NULL;
}

Error *timestamp_subtract(Arena *arena, int64_t left, int64_t right, Interval *result)
{
    if (!timestamp_is_finite(left) || !timestamp_is_finite(right))
        return error_new(arena, SQLSTATE_DATETIME_FIELD_OVERFLOW,
                         "cannot subtract infinite timestamps");
    int64_t difference = 0;
    if (__builtin_sub_overflow(left, right, &difference))
        return datetime_out_of_range(arena, "interval");
    *result = (Interval){
        .days = (int32_t)(difference / MICROSECONDS_PER_DAY),
        .microseconds = difference % MICROSECONDS_PER_DAY,
    };
    return NULL;
}

static Int128 midnight_of(int64_t date)
{
    return (Int128)date * MICROSECONDS_PER_DAY;
}

Error *date_to_timestamp(Arena *arena, int64_t date, int64_t *result)
{
    if (!date_is_finite(date))
        *result = date > 0 ? TIMESTAMP_INFINITY : TIMESTAMP_MINUS_INFINITY;
    else if (midnight_of(date) < TIMESTAMP_END)
        *result = date * MICROSECONDS_PER_DAY;
    else
        return error_new(arena, SQLSTATE_DATETIME_FIELD_OVERFLOW,
                         "date out of range for timestamp");
    return NULL;
}

int64_t timestamp_to_date(int64_t timestamp)
{
    if (!timestamp_is_finite(timestamp))
        return timestamp > 0 ? DATE_INFINITY : DATE_MINUS_INFINITY;
    return floor_divide(timestamp, MICROSECONDS_PER_DAY);
}

int64_t timestamptz_to_local(const TimeZone *zone, int64_t instant)
{
    if (!timestamp_is_finite(instant))
        return instant;
    return instant + time_zone_offset(zone, instant) * MICROSECONDS_PER_SECOND;
}

int64_t timestamptz_from_local(const TimeZone *zone, int64_t local)
{
    if (!timestamp_is_finite(local))
        return local;
    return local - time_zone_offset_of_local(zone, local) * MICROSECONDS_PER_SECOND;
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

/* Moves the local date, and keeps the local time of day. */
static Error *move_date(Arena *arena, const TimeZone *zone, int32_t months, int32_t days,
                        int64_t *instant)
{
    if (months == 0 && days == 0)
        return NULL;
    int64_t local = timestamptz_to_local(zone, *instant);
    int64_t date = timestamp_to_date(local);
    Int128 moved = local + midnight_of((months ? date_add_months(date, months) - date : 0) + days);
    if (moved >= TIMESTAMP_FIRST - MICROSECONDS_PER_DAY &&
        moved < TIMESTAMP_END + MICROSECONDS_PER_DAY)
        moved = timestamptz_from_local(zone, (int64_t)moved);
    return timestamp_make(arena, moved, instant);
}

/* Each of the three steps must stay in range. */
Error *timestamptz_add_interval(Arena *arena, const TimeZone *zone, int64_t instant,
                                Interval interval, int64_t *result)
{
    if (!timestamp_is_finite(instant)) {
        *result = instant;
        return NULL;
    }
    TRY(move_date(arena, zone, interval.months, 0, &instant));
    TRY(move_date(arena, zone, 0, interval.days, &instant));
    return timestamp_make(arena, (Int128)instant + interval.microseconds, result);
}

Error *timestamp_add_interval(Arena *arena, int64_t timestamp, Interval interval, int64_t *result)
{
    return timestamptz_add_interval(arena, &default_conventions.zone, timestamp, interval, result);
}

int64_t time_add(int64_t time, Int128 microseconds)
{
    return floor_modulo((int64_t)((time + microseconds) % MICROSECONDS_PER_DAY),
                        MICROSECONDS_PER_DAY);
}

/* What would round out of 64 bits is left alone, as an infinity must be. */
int64_t microseconds_round(int64_t microseconds, int32_t scale)
{
    static const int64_t units[TIME_MAX_SCALE + 1] = {1000000, 100000, 10000, 1000, 100, 10, 1};
    int64_t unit = units[scale];
    int64_t away = 0;
    if (__builtin_add_overflow(microseconds, microseconds < 0 ? -unit / 2 : unit / 2, &away))
        return microseconds;
    return away / unit * unit;
}
