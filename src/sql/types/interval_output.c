/* Intervals as text, in each IntervalStyle. */
#include <inttypes.h>
#include <stdlib.h>

#include "sql/types/clock.h"

/* The whole parts, from the coarsest, each with its own sign. */
enum {
    YEARS,
    MONTHS,
    DAYS,
    HOURS,
    MINUTES,
    WHOLE_PARTS,
};

typedef struct Parts {
    int64_t whole[WHOLE_PARTS];
    int64_t microseconds; /* beyond the minutes */
} Parts;

static const char *const unit_names[WHOLE_PARTS] = {"year", "mon", "day", "hour", "min"};

static Parts parts_of(Interval interval)
{
    return (Parts){{interval.months / MONTHS_PER_YEAR, interval.months % MONTHS_PER_YEAR,
                    interval.days, interval.microseconds / MICROSECONDS_PER_HOUR,
                    interval.microseconds % MICROSECONDS_PER_HOUR / MICROSECONDS_PER_MINUTE},
                   interval.microseconds % MICROSECONDS_PER_MINUTE};
}

static uint64_t magnitude(int64_t number)
{
    return number < 0 ? -(uint64_t)number : (uint64_t)number;
}

static void format_count(Buffer *out, int64_t count, size_t part)
{
    buffer_format(out, "%" PRId64 " %s%s", count, unit_names[part], count == 1 ? "" : "s");
}

static void format_signed_seconds(Buffer *out, int64_t microseconds)
{
    if (microseconds < 0)
        buffer_append_byte(out, '-');
    seconds_format(out, 1, magnitude(microseconds));
}

/* Separates a part from the one before it, if any. After a negative part, a plus is written. */
static void start_part(Buffer *out, int64_t previous, int64_t part)
{
    if (previous != 0)
        buffer_append_text(out, previous < 0 && part > 0 ? " +" : " ");
}

/* 1 year 2 mons -3 days +04:05:06 */
static void format_postgres(Buffer *out, Interval interval)
{
    Parts parts = parts_of(interval);
    int64_t previous = 0;
    for (size_t i = YEARS; i <= DAYS; i++) {
        if (parts.whole[i] == 0)
            continue;
        start_part(out, previous, parts.whole[i]);
        format_count(out, parts.whole[i], i);
        previous = parts.whole[i];
    }
    if (interval.microseconds == 0 && previous != 0)
        return;
    start_part(out, previous, interval.microseconds);
    if (interval.microseconds < 0)
        buffer_append_byte(out, '-');
    clock_format(out, 2, magnitude(interval.microseconds));
}

/* @ 1 year 2 mons -3 days 4 hours 5 mins 6 secs ago. The first part decides the "ago". */
static void format_verbose(Buffer *out, Interval interval)
{
    Parts parts = parts_of(interval);
    int64_t first = interval.months ? interval.months
                    : interval.days ? interval.days
                                    : interval.microseconds;
    int sign = first < 0 ? -1 : 1;
    buffer_append_text(out, first == 0 ? "@ 0" : "@");
    for (size_t i = 0; i < WHOLE_PARTS; i++) {
        if (parts.whole[i] != 0) {
            buffer_append_byte(out, ' ');
            format_count(out, sign * parts.whole[i], i);
        }
    }
    if (parts.microseconds != 0) {
        buffer_append_byte(out, ' ');
        format_signed_seconds(out, sign * parts.microseconds);
        buffer_append_text(out, magnitude(parts.microseconds) == MICROSECONDS_PER_SECOND ? " sec"
                                                                                         : " secs");
    }
    if (sign < 0)
        buffer_append_text(out, " ago");
}

static void format_years_and_months(Buffer *out, int32_t months)
{
    buffer_format(out, "%d-%d", abs(months / MONTHS_PER_YEAR), abs(months % MONTHS_PER_YEAR));
}

/* 1-2 or -3 4:05:06. What the standard cannot say has every part, and a sign on each. */
static void format_sql_standard(Buffer *out, Interval interval)
{
    bool has_negative = interval.months < 0 || interval.days < 0 || interval.microseconds < 0;
    bool has_positive = interval.months > 0 || interval.days > 0 || interval.microseconds > 0;
    bool has_day_or_time = interval.days != 0 || interval.microseconds != 0;
    if ((has_negative && has_positive) || (interval.months != 0 && has_day_or_time)) {
        buffer_append_byte(out, interval.months < 0 ? '-' : '+');
        format_years_and_months(out, interval.months);
        buffer_format(out, " %+d %c", interval.days, interval.microseconds < 0 ? '-' : '+');
        clock_format(out, 1, magnitude(interval.microseconds));
        return;
    }
    if (!has_positive)
        buffer_append_byte(out, has_negative ? '-' : '0');
    if (interval.months != 0)
        format_years_and_months(out, interval.months);
    if (interval.days != 0)
        buffer_format(out, "%" PRIu64 " ", magnitude(interval.days));
    if (has_day_or_time)
        clock_format(out, 1, magnitude(interval.microseconds));
}

/* P1Y2M-3DT4H5M6S */
static void format_iso_8601(Buffer *out, Interval interval)
{
    Parts parts = parts_of(interval);
    bool is_zero = interval.months == 0 && interval.days == 0 && interval.microseconds == 0;
    buffer_append_byte(out, 'P');
    for (size_t i = 0; i < WHOLE_PARTS; i++) {
        if (i == HOURS && (is_zero || interval.microseconds != 0))
            buffer_append_byte(out, 'T');
        if (parts.whole[i] != 0)
            buffer_format(out, "%" PRId64 "%c", parts.whole[i], "YMDHM"[i]);
    }
    if (is_zero || parts.microseconds != 0) {
        format_signed_seconds(out, parts.microseconds);
        buffer_append_byte(out, 'S');
    }
}

void interval_format(Buffer *out, IntervalStyle style, Interval interval)
{
    static void (*const formatters[])(Buffer *, Interval) = {
        [INTERVAL_STYLE_POSTGRES] = format_postgres,
        [INTERVAL_STYLE_POSTGRES_VERBOSE] = format_verbose,
        [INTERVAL_STYLE_SQL_STANDARD] = format_sql_standard,
        [INTERVAL_STYLE_ISO_8601] = format_iso_8601,
    };
    formatters[style](out, interval);
}
