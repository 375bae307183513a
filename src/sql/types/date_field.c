/* The fields of dates, timestamps and intervals: their names, and EXTRACT. */
#include "sql/types/calendar.h"
#include "sql/types/datetime.h"
#include "sql/types/scan.h"

enum {
    IN_INTERVAL = 1 << TYPE_INTERVAL,
    IN_TIMESTAMPS = 1 << TYPE_TIMESTAMP | 1 << TYPE_TIMESTAMPTZ,
    IN_CALENDARS = 1 << TYPE_DATE | IN_TIMESTAMPS,
    IN_CLOCKS = 1 << TYPE_TIME | IN_TIMESTAMPS | IN_INTERVAL,
};

enum {
    SIGNIFICANT_LETTERS = 10, /* PostgreSQL reads no further into a field's name */
};

static const struct {
    const char *names;
    int types;
} fields[] = {
    [FIELD_MICROSECOND] = {"microsecon us usec usecs usecond useconds", IN_CLOCKS},
    [FIELD_MILLISECOND] = {"millisecon ms msec msecs msecond mseconds", IN_CLOCKS},
    [FIELD_SECOND] = {"second seconds s sec secs", IN_CLOCKS},
    [FIELD_MINUTE] = {"minute minutes m mm min mins", IN_CLOCKS},
    [FIELD_HOUR] = {"hour hours h hr hrs", IN_CLOCKS},
    [FIELD_DAY] = {"day days d", IN_CALENDARS | IN_INTERVAL},
    [FIELD_WEEK] = {"week weeks w", IN_CALENDARS},
    [FIELD_MONTH] = {"month months mon mons", IN_CALENDARS | IN_INTERVAL},
    [FIELD_YEAR] = {"year years y yr yrs", IN_CALENDARS | IN_INTERVAL},
    [FIELD_DECADE] = {"decade decades dec decs", IN_CALENDARS | IN_INTERVAL},
    [FIELD_CENTURY] = {"century centuries c cent", IN_CALENDARS | IN_INTERVAL},
    [FIELD_MILLENNIUM] = {"millennium millennia mil mils", IN_CALENDARS | IN_INTERVAL},
    [FIELD_QUARTER] = {"quarter qtr", IN_CALENDARS | IN_INTERVAL},
    [FIELD_DAY_OF_WEEK] = {"dow", IN_CALENDARS},
    [FIELD_DAY_OF_YEAR] = {"doy", IN_CALENDARS},
    [FIELD_ISO_DAY_OF_WEEK] = {"isodow", IN_CALENDARS},
    [FIELD_ISO_YEAR] = {"isoyear", IN_CALENDARS},
    [FIELD_JULIAN] = {"julian j jd", IN_CALENDARS},
    [FIELD_EPOCH] = {"epoch", IN_CALENDARS | IN_CLOCKS},
    [FIELD_TIME_ZONE] = {"timezone", 1 << TYPE_TIMESTAMPTZ},
    [FIELD_TIME_ZONE_HOUR] = {"timezone_h", 1 << TYPE_TIMESTAMPTZ},
    [FIELD_TIME_ZONE_MINUTE] = {"timezone_m", 1 << TYPE_TIMESTAMPTZ},
};

bool date_field_named(Bytes word, DateField *field)
{
    word.size = MIN(word.size, SIGNIFICANT_LETTERS);
    for (size_t i = 0; i < COUNT_OF(fields); i++) {
        if (word_is_among(word, fields[i].names)) {
            *field = (DateField)i;
            return true;
        }
    }
    return false;
}

Error *date_field_parse(Arena *arena, TypeId type, Bytes name, DateField *field)
{
    if (!date_field_named(name, field))
        return error_new(arena, SQLSTATE_INVALID_PARAMETER_VALUE,
                         "unit \"%.*s\" not recognized for type %s", BYTES_ARGUMENTS(name),
                         type_name(type));
    if (!(fields[*field].types & 1 << type))
        return error_new(arena, SQLSTATE_FEATURE_NOT_SUPPORTED,
                         "unit \"%.*s\" not supported for type %s", BYTES_ARGUMENTS(name),
                         type_name(type));
    return NULL;
}

/* Which period of `length` years holds the year, counting from 1 and back from -1. */
static int64_t period_of(int64_t year, int64_t length)
{
    int64_t period = floor_divide(year - 1, length);
    return period >= 0 ? period + 1 : period;
}

/* Monday is 1. */
static int64_t iso_day_of_week(int64_t date)
{
    return day_of_week(date - 1) + 1;
}

/* An ISO week belongs to the year of its Thursday. */
static int64_t thursday_of(int64_t date)
{
    return date - iso_day_of_week(date) + 4;
}

static int64_t day_of_year(int64_t date)
{
    return date - date_from_civil((CivilDate){date_to_civil(date).year, 1, 1}) + 1;
}

static int64_t calendar_field(DateField field, int64_t date)
{
    CivilDate civil = date_to_civil(date);
    switch (field) {
    case FIELD_DAY:
        return civil.day;
    case FIELD_WEEK:
        return (day_of_year(thursday_of(date)) + 6) / 7;
    case FIELD_MONTH:
        return civil.month;
    case FIELD_QUARTER:
        return (civil.month + 2) / 3;
    case FIELD_YEAR:
        return period_of(civil.year, 1);
    case FIELD_DECADE:
        return floor_divide(civil.year, 10);
    case FIELD_CENTURY:
        return period_of(civil.year, 100);
    case FIELD_MILLENNIUM:
        return period_of(civil.year, 1000);
    case FIELD_DAY_OF_WEEK:
        return day_of_week(date);
    case FIELD_DAY_OF_YEAR:
        return day_of_year(date);
    case FIELD_ISO_DAY_OF_WEEK:
        return iso_day_of_week(date);
    case FIELD_ISO_YEAR:
        return period_of(date_to_civil(thursday_of(date)).year, 1);
    case FIELD_JULIAN:
        return date + JULIAN_DAY_OF_2000;
    case FIELD_EPOCH:
        return (date + DAYS_FROM_1970_TO_2000) * SECONDS_PER_DAY;
    default:
        UNREACHABLE();
    }
}

static Numeric clock_field(DateField field, int64_t microseconds)
{
    if (field == FIELD_HOUR)
        return numeric_from_integer(microseconds / MICROSECONDS_PER_HOUR);
    if (field == FIELD_MINUTE)
        return numeric_from_integer(microseconds % MICROSECONDS_PER_HOUR / MICROSECONDS_PER_MINUTE);
    return (Numeric){
        .coefficient = microseconds % MICROSECONDS_PER_MINUTE,
        .scale = field == FIELD_SECOND        ? 6
                 : field == FIELD_MILLISECOND ? 3
                                              : 0,
    };
}

static Numeric seconds_of(Int128 microseconds)
{
    return (Numeric){.coefficient = microseconds, .scale = 6};
}

Numeric date_extract(DateField field, int64_t date)
{
    return numeric_from_integer(calendar_field(field, date));
}

/* Neither step can fail or outgrow 128 bits, so neither needs an arena. */
static Numeric fractional_julian_day(int64_t date, int64_t time)
{
    Numeric day = {0};
    Error *error = numeric_divide(NULL, numeric_from_integer(time),
                                  numeric_from_integer(MICROSECONDS_PER_DAY), &day);
    ASSERT(!error);
    error = numeric_add(NULL, date_extract(FIELD_JULIAN, date), day, &day);
    ASSERT(!error);
    return day;
}

Numeric timestamp_extract(DateField field, int64_t timestamp)
{
    int64_t date = timestamp_to_date(timestamp);
    int64_t time = floor_modulo(timestamp, MICROSECONDS_PER_DAY);
    if (field <= FIELD_HOUR)
        return clock_field(field, time);
    if (field == FIELD_EPOCH)
        return seconds_of((Int128)timestamp + DAYS_FROM_1970_TO_2000 * MICROSECONDS_PER_DAY);
    if (field == FIELD_JULIAN)
        return fractional_julian_day(date, time);
    return date_extract(field, date);
}

static Numeric timestamptz_extract(const TimeZone *zone, DateField field, int64_t instant)
{
    int32_t offset = field == FIELD_EPOCH ? 0 : time_zone_offset(zone, instant);
    switch (field) {
    case FIELD_TIME_ZONE:
        return numeric_from_integer(offset);
    case FIELD_TIME_ZONE_HOUR:
        return numeric_from_integer(offset / 3600);
    case FIELD_TIME_ZONE_MINUTE:
        return numeric_from_integer(offset / 60 % 60);
    default:
        return timestamp_extract(field, instant + offset * MICROSECONDS_PER_SECOND);
    }
}

static bool grows_for_ever(DateField field)
{
    return (field >= FIELD_YEAR && field <= FIELD_MILLENNIUM) ||
           (field >= FIELD_ISO_YEAR && field <= FIELD_EPOCH);
}

bool datetime_extract(const TimeZone *zone, TypeId type, DateField field, int64_t value,
                      Numeric *result)
{
    if (type == TYPE_DATE ? !date_is_finite(value) : !timestamp_is_finite(value)) {
        *result = numeric_special(THREE_WAY(value, 0));
        return grows_for_ever(field);
    }
    if (type == TYPE_DATE)
        *result = date_extract(field, value);
    else if (type == TYPE_TIME)
        *result = field == FIELD_EPOCH ? seconds_of(value) : clock_field(field, value);
    else if (type == TYPE_TIMESTAMP)
        *result = timestamp_extract(field, value);
    else
        *result = timestamptz_extract(zone, field, value);
    return true;
}

Numeric interval_extract(DateField field, Interval interval)
{
    /* Here a whole year counts 365.25 days, rather than the 360 of its span. */
    const int64_t year_excess = 21 * MICROSECONDS_PER_DAY / 4;
    int32_t years = interval.months / MONTHS_PER_YEAR;
    int32_t months = interval.months % MONTHS_PER_YEAR;
    switch (field) {
    case FIELD_DAY:
        return numeric_from_integer(interval.days);
    case FIELD_MONTH:
        return numeric_from_integer(months);
    case FIELD_QUARTER:
        return numeric_from_integer(months / 3 + 1);
    case FIELD_YEAR:
        return numeric_from_integer(years);
    case FIELD_DECADE:
        return numeric_from_integer(years / 10);
    case FIELD_CENTURY:
        return numeric_from_integer(years / 100);
    case FIELD_MILLENNIUM:
        return numeric_from_integer(years / 1000);
    case FIELD_EPOCH:
        return seconds_of(interval_span(interval) + (Int128)years * year_excess);
    default:
        ASSERT(field <= FIELD_HOUR);
        return clock_field(field, interval.microseconds);
    }
}
