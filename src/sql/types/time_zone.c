#include "sql/types/time_zone.h"

#include "sql/types/calendar.h"
#include "sql/types/interval.h"
#include "sql/types/scan.h"

/* UTC is the default, and needs no database. */
bool time_zone_open(Bytes name, TimeZone *zone)
{
    *zone = (TimeZone){0};
    if (name.size >= TIME_ZONE_NAME_BYTES)
        return false;
    return word_is(name, "utc") || time_zone_find_named(name, zone) ||
           time_zone_parse_posix(name, zone);
}

const char *time_zone_name(const TimeZone *zone)
{
    return *zone->name ? zone->name : "UTC";
}

Error *time_zone_not_recognized(Arena *arena, Bytes name)
{
    return error_new(arena, SQLSTATE_INVALID_PARAMETER_VALUE, "time zone \"%.*s\" not recognized",
                     BYTES_ARGUMENTS(name));
}

Error *time_zone_look_up(Arena *arena, Bytes name, TimeZone *zone)
{
    if (time_zone_open_abbreviation(name, zone) || time_zone_open(name, zone))
        return NULL;
    return time_zone_not_recognized(arena, name);
}

bool time_zone_is_fixed(const TimeZone *zone)
{
    return zone->history.count == 0 && !zone->rule.has_daylight;
}

void zone_offset_format(Buffer *out, int32_t seconds_east, const char *separator)
{
    int32_t size = seconds_east < 0 ? -seconds_east : seconds_east;
    buffer_format(out, "%c%02d", seconds_east < 0 ? '-' : '+', size / 3600);
    if (size % 3600 != 0)
        buffer_format(out, "%s%02d", separator, size / 60 % 60);
    if (size % 60 != 0)
        buffer_format(out, "%s%02d", separator, size % 60);
}

/* From here on, a time in seconds counts from 2000. */
static int64_t change_in_year(YearlyChange change, int64_t year)
{
    int64_t date = date_from_civil((CivilDate){year, change.month, 1}) + change.day - 1;
    if (change.weekday >= 0)
        date += floor_modulo(change.weekday - day_of_week(date), 7);
    return date * SECONDS_PER_DAY + change.seconds;
}

static bool is_daylight(const ZoneRule *rule, int64_t seconds)
{
    if (!rule->has_daylight)
        return false;
    int64_t date = floor_divide(seconds + rule->standard_seconds, SECONDS_PER_DAY);
    int64_t year = date_to_civil(date).year;
    int64_t start = change_in_year(rule->daylight_start, year);
    int64_t end = change_in_year(rule->daylight_end, year);
    return start <= end ? seconds >= start && seconds < end : seconds >= start || seconds < end;
}

static size_t changes_until(const TimeZone *zone, int64_t seconds)
{
    return zone_history_changes_until(&zone->history,
                                      seconds + (int64_t)DAYS_FROM_1970_TO_2000 * SECONDS_PER_DAY);
}

static int32_t offset_at(const TimeZone *zone, int64_t seconds)
{
    size_t changes = changes_until(zone, seconds);
    if (changes < zone->history.count)
        return zone_history_era(&zone->history, changes).offset;
    return is_daylight(&zone->rule, seconds) ? zone->rule.daylight_seconds
                                             : zone->rule.standard_seconds;
}

/* TYPE-39: as the abbreviation was last used, or else first. */
static int32_t offset_meant(const TimeZone *zone, int64_t seconds)
{
    size_t past = changes_until(zone, seconds);
    for (size_t i = 0; i < zone->history.count; i++) {
        ZoneEra era = zone_history_era(&zone->history, i < past ? past - i : i + 1);
        if (bytes_equal(era.abbreviation, zone->abbreviation))
            return era.offset;
    }
    return offset_at(zone, seconds);
}

int32_t time_zone_offset(const TimeZone *zone, int64_t instant)
{
    int64_t seconds = floor_divide(instant, MICROSECONDS_PER_SECOND);
    return zone->abbreviation.size > 0 ? offset_meant(zone, seconds) : offset_at(zone, seconds);
}

/* The instant is within a day of the local time, and clocks do not change twice in two days. */
int32_t time_zone_offset_of_local(const TimeZone *zone, int64_t local)
{
    int64_t seconds = floor_divide(local, MICROSECONDS_PER_SECOND);
    int32_t offset = offset_at(zone, seconds + SECONDS_PER_DAY);
    if (offset_at(zone, seconds - offset) != offset)
        offset = offset_at(zone, seconds - SECONDS_PER_DAY);
    return zone->abbreviation.size > 0 ? offset_meant(zone, seconds - offset) : offset;
}

void time_zone_abbreviate(Buffer *out, const TimeZone *zone, int64_t instant)
{
    int64_t seconds = floor_divide(instant, MICROSECONDS_PER_SECOND);
    size_t changes = changes_until(zone, seconds);
    Bytes rule = zone->rule_text.size > 0 ? zone->rule_text : bytes_of_text(time_zone_name(zone));
    buffer_append(out, changes < zone->history.count
                           ? zone_history_era(&zone->history, changes).abbreviation
                           : zone_rule_abbreviation(rule, is_daylight(&zone->rule, seconds)));
}
