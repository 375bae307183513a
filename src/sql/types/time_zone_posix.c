/* Zones written as POSIX does: CST6CDT,M3.2.0,M11.1.0. There an offset counts westward. */
#include <stdlib.h>
#include <string.h>

#include "sql/types/calendar.h"
#include "sql/types/scan.h"
#include "sql/types/time_zone.h"

enum {
    MOST_HOURS = 7 * 24 - 1,
    DEFAULT_CHANGE_SECONDS = 2 * 3600,
};

static bool scan_number(Bytes *text, int least, int most, int *number)
{
    Bytes digits = scan_digits(text);
    *number = (int)MIN(digits_value(digits), INT32_MAX);
    return digits.size > 0 && *number >= least && *number <= most;
}

static bool scan_abbreviation(Bytes *text, Bytes *abbreviation)
{
    bool is_quoted = scan_byte(text, '<');
    *abbreviation = (Bytes){text->data, 0};
    for (; text->size > 0 && !strchr(is_quoted ? ">" : "0123456789,+-", *text->data);
         text->size--) {
        text->data++;
        abbreviation->size++;
    }
    return !is_quoted || scan_byte(text, '>');
}

/* [+-]H[:M[:S]] */
static bool scan_seconds(Bytes *text, int32_t *result)
{
    bool negative = scan_minus(text);
    int hours = 0;
    int minutes = 0;
    int seconds = 0;
    if (!scan_number(text, 0, MOST_HOURS, &hours) ||
        (scan_byte(text, ':') && (!scan_number(text, 0, 59, &minutes) ||
                                  (scan_byte(text, ':') && !scan_number(text, 0, 60, &seconds)))))
        return false;
    *result = (negative ? -1 : 1) * ((hours * 60 + minutes) * 60 + seconds);
    return true;
}

/* month.week.weekday, where week 5 is the last: the seven days before the next month. */
static bool scan_weekday_of_month(Bytes *text, YearlyChange *change)
{
    int month = 0;
    int week = 0;
    int weekday = 0;
    if (!scan_number(text, 1, 12, &month) || !scan_byte(text, '.') ||
        !scan_number(text, 1, 5, &week) || !scan_byte(text, '.') ||
        !scan_number(text, 0, 6, &weekday))
        return false;
    *change = (YearlyChange){(int16_t)month, (int16_t)(7 * week - 6), (int16_t)weekday, 0};
    if (week == 5 && month == 2)
        *change = (YearlyChange){3, -6, (int16_t)weekday, 0};
    else if (week == 5)
        change->day = (int16_t)(days_in_month(1, month) - 6);
    return true;
}

/* J1 to J365 pass over a leap day, and 0 to 365 count it. */
static bool scan_day_of_year(Bytes *text, YearlyChange *change)
{
    enum {
        DAYS_BEFORE_MARCH = 59
    };
    bool is_julian = scan_byte(text, 'J');
    int day = 0;
    if (!scan_number(text, is_julian, 365, &day))
        return false;
    *change = is_julian && day > DAYS_BEFORE_MARCH
                  ? (YearlyChange){3, (int16_t)(day - DAYS_BEFORE_MARCH), -1, 0}
                  : (YearlyChange){1, (int16_t)(day + !is_julian), -1, 0};
    return true;
}

static bool scan_change(Bytes *text, int32_t offset_before, YearlyChange *change)
{
    int32_t local_seconds = DEFAULT_CHANGE_SECONDS;
    if (!scan_byte(text, ',') ||
        !(scan_byte(text, 'M') ? scan_weekday_of_month(text, change)
                               : scan_day_of_year(text, change)) ||
        (scan_byte(text, '/') && !scan_seconds(text, &local_seconds)))
        return false;
    change->seconds = local_seconds - offset_before;
    return true;
}

/* With no rule of its own, a zone has that of the United States. */
static bool parse_daylight(Bytes text, ZoneRule *rule)
{
    Bytes abbreviation;
    int32_t west = -rule->standard_seconds - 3600;
    if (!scan_abbreviation(&text, &abbreviation) || abbreviation.size == 0 ||
        (text.size > 0 && *text.data != ',' && !scan_seconds(&text, &west)))
        return false;
    rule->has_daylight = true;
    rule->daylight_seconds = -west;
    if (text.size == 0)
        text = bytes_of_text(",M3.2.0,M11.1.0");
    return scan_change(&text, rule->standard_seconds, &rule->daylight_start) &&
           scan_change(&text, rule->daylight_seconds, &rule->daylight_end) && text.size == 0;
}

bool zone_rule_parse(Bytes text, ZoneRule *rule)
{
    Bytes abbreviation;
    int32_t west = 0;
    if (!scan_abbreviation(&text, &abbreviation) || !scan_seconds(&text, &west))
        return false;
    rule->standard_seconds = -west;
    return text.size == 0 || parse_daylight(text, rule);
}

bool time_zone_parse_posix(Bytes text, TimeZone *zone)
{
    *zone = (TimeZone){0};
    for (size_t i = 0; i < text.size; i++)
        zone->name[i] = (char)upper_case(text.data[i]);
    return zone_rule_parse(bytes_of_text(zone->name), &zone->rule);
}

Bytes zone_rule_abbreviation(Bytes text, bool is_daylight)
{
    Bytes abbreviation;
    int32_t west = 0;
    scan_abbreviation(&text, &abbreviation);
    if (is_daylight && scan_seconds(&text, &west))
        scan_abbreviation(&text, &abbreviation);
    return abbreviation;
}

/* Its name is like <+05:30>-05:30. */
TimeZone time_zone_fixed(int32_t seconds_east)
{
    ASSERT(abs(seconds_east) / 3600 <= MOST_HOURS);
    TimeZone zone = {.rule.standard_seconds = seconds_east};
    Buffer name = {.data = (uint8_t *)zone.name, .capacity = sizeof zone.name};
    buffer_append_byte(&name, '<');
    zone_offset_format(&name, seconds_east, ":");
    buffer_append_byte(&name, '>');
    size_t sign = name.size;
    zone_offset_format(&name, -seconds_east, ":");
    zone.name[sign] = seconds_east < 0 ? '+' : '-';
    return zone;
}
