/* Arithmetic on intervals. */
#include "sql/types/interval.h"

#include "sql/types/datetime.h"
#include "sql/types/floating.h"

Error *interval_from_parts(Arena *arena, int64_t months, int64_t days, Int128 microseconds,
                           Interval *result)
{
    if (months != (int32_t)months || days != (int32_t)days || microseconds != (int64_t)microseconds)
        return datetime_out_of_range(arena, "interval");
    *result = (Interval){(int64_t)microseconds, (int32_t)days, (int32_t)months};
    return NULL;
}

Error *interval_add(Arena *arena, Interval left, Interval right, Interval *result)
{
    return interval_from_parts(arena, (int64_t)left.months + right.months,
                               (int64_t)left.days + right.days,
                               (Int128)left.microseconds + right.microseconds, result);
}

Error *interval_subtract(Arena *arena, Interval left, Interval right, Interval *result)
{
    return interval_from_parts(arena, (int64_t)left.months - right.months,
                               (int64_t)left.days - right.days,
                               (Int128)left.microseconds - right.microseconds, result);
}

Error *interval_negate(Arena *arena, Interval interval, Interval *result)
{
    return interval_subtract(arena, (Interval){0}, interval, result);
}

static double round_to_millionths(double number)
{
    return rint(number * 1e6) / 1e6;
}

/* TYPE-22. The last microsecond depends on the order of these steps, which is PostgreSQL's. */
static Error *spill_fractions(Arena *arena, double months, double days, double microseconds,
                              Interval *result)
{
    if (!(fabs(months) < 0x1p32 && fabs(days) < 0x1p32))
        return datetime_out_of_range(arena, "interval");

    double month_days = round_to_millionths((months - trunc(months)) * DAYS_PER_MONTH);
    double day_fractions = days - trunc(days) + month_days - trunc(month_days);
    double seconds = round_to_millionths(day_fractions * SECONDS_PER_DAY);
    double carried_days = trunc(seconds / SECONDS_PER_DAY);
    seconds -= carried_days * SECONDS_PER_DAY;

    double time = rint(microseconds + seconds * 1e6);
    if (!floating_fits_bigint(time))
        return datetime_out_of_range(arena, "interval");
    int64_t whole_days = (int64_t)days + (int64_t)month_days + (int64_t)carried_days;
    return interval_from_parts(arena, (int64_t)months, whole_days, (int64_t)time, result);
}

Error *interval_multiply(Arena *arena, Interval interval, double factor, Interval *result)
{
    return spill_fractions(arena, interval.months * factor, interval.days * factor,
                           (double)interval.microseconds * factor, result);
}

Error *interval_divide(Arena *arena, Interval interval, double divisor, Interval *result)
{
    if (divisor == 0)
        return error_new(arena, SQLSTATE_DIVISION_BY_ZERO, "division by zero");
    return spill_fractions(arena, interval.months / divisor, interval.days / divisor,
                           (double)interval.microseconds / divisor, result);
}

DateField interval_finest_field(Type type)
{
    switch (type.length) {
    case QUALIFIER_YEAR:
        return FIELD_YEAR;
    case QUALIFIER_MONTH:
    case QUALIFIER_YEAR_TO_MONTH:
        return FIELD_MONTH;
    case QUALIFIER_DAY:
        return FIELD_DAY;
    case QUALIFIER_HOUR:
    case QUALIFIER_DAY_TO_HOUR:
        return FIELD_HOUR;
    case QUALIFIER_MINUTE:
    case QUALIFIER_DAY_TO_MINUTE:
    case QUALIFIER_HOUR_TO_MINUTE:
        return FIELD_MINUTE;
    default:
        return FIELD_SECOND;
    }
}

Interval interval_fit(Type type, Interval interval)
{
    DateField finest = interval_finest_field(type);
    if (finest == FIELD_YEAR)
        interval.months -= interval.months % MONTHS_PER_YEAR;
    if (finest > FIELD_DAY)
        interval.days = 0;
    if (finest > FIELD_HOUR)
        interval.microseconds = 0;
    else if (finest > FIELD_SECOND)
        interval.microseconds -=
            interval.microseconds %
            (finest == FIELD_HOUR ? MICROSECONDS_PER_HOUR : MICROSECONDS_PER_MINUTE);
    else if (type.length > 0)
        interval.microseconds = microseconds_round(interval.microseconds, type.scale);
    return interval;
}
