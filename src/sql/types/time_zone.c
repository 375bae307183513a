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
    return !zone->history.offset_after && !zone->rule.has_daylight;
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

static int64_t joined(const int32_t *halves)
{
    return halves[0] * (INT64_C(1) << 32) + (uint32_t)halves[1];
}

static int64_t time_of_change(const ZoneHistory *history, ptrdiff_t position)
{
    if (position < history->early.count / 2)
        return joined(&history->early.items[2 * position]);
    position -= history->early.count / 2;
    if (position < history->middle.count)
        return history->middle.items[position];
    return joined(&history->late.items[2 * (position - history->middle.count)]);
}

static ZoneOffset offset_in_history(const ZoneHistory *history, int64_t seconds)
{
    ptrdiff_t past = 0;
    ptrdiff_t future = history->early.count / 2 + history->middle.count + history->late.count / 2;
    while (past < future) {
        ptrdiff_t middle = (past + future) / 2;
        if (time_of_change(history, middle) <= seconds)
            past = middle + 1;
        else
            future = middle;
    }
    size_t pair = past > 0 ? history->offset_after[past - 1] : 0;
    const int32_t *offsets = &history->offsets.items[2 * pair];
    return (ZoneOffset){offsets[0] + offsets[1], offsets[0]};
}

static int64_t since_1970(int64_t seconds_since_2000)
{
    return seconds_since_2000 + (int64_t)DAYS_FROM_1970_TO_2000 * SECONDS_PER_DAY;
}

bool time_zone_is_before_history(const TimeZone *zone, int64_t instant)
{
    return zone->history.offset_after &&
           since_1970(floor_divide(instant, MICROSECONDS_PER_SECOND)) <
               time_of_change(&zone->history, 0);
}

/* In seconds since 2000. */
static int64_t change_in_year(YearlyChange change, int64_t year)
{
    int64_t date = date_from_civil((CivilDate){year, change.month, 1}) + change.day - 1;
    if (change.weekday >= 0)
        date += floor_modulo(change.weekday - day_of_week(date), 7);
    return date * SECONDS_PER_DAY + change.seconds;
}

static bool is_daylight(const ZoneRule *rule, int64_t seconds)
{
    int64_t date = floor_divide(seconds + rule->standard_seconds, SECONDS_PER_DAY);
    int64_t year = date_to_civil(date).year;
    int64_t start = change_in_year(rule->daylight_start, year);
    int64_t end = change_in_year(rule->daylight_end, year);
    return start <= end ? seconds >= start && seconds < end : seconds >= start || seconds < end;
}

static ZoneOffset offset_by_rule(const ZoneRule *rule, int64_t seconds)
{
    bool is_saving = rule->has_daylight && is_daylight(rule, seconds);
    return (ZoneOffset){is_saving ? rule->daylight_seconds : rule->standard_seconds,
                        rule->standard_seconds};
}

/* The time is in seconds since 2000. */
static ZoneOffset offset_at(const TimeZone *zone, int64_t seconds)
{
    for (const ZoneAmendment *amendment = zone->amendment; amendment;
         amendment = amendment->earlier) {
        if (since_1970(seconds) >= amendment->since)
            return offset_by_rule(&amendment->rule, seconds);
    }
    if (zone->history.offsets.count > 0 && since_1970(seconds) < zone->history_end)
        return offset_in_history(&zone->history, since_1970(seconds));
    return offset_by_rule(&zone->rule, seconds);
}

ZoneOffset time_zone_offset(const TimeZone *zone, int64_t instant)
{
    return offset_at(zone, floor_divide(instant, MICROSECONDS_PER_SECOND));
}

/* The instant is within a day of the local time, and clocks do not change twice in two days. */
ZoneOffset time_zone_offset_of_local(const TimeZone *zone, int64_t local)
{
    int64_t seconds = floor_divide(local, MICROSECONDS_PER_SECOND);
    ZoneOffset after = offset_at(zone, seconds + SECONDS_PER_DAY);
    ZoneOffset found = offset_at(zone, seconds - after.seconds);
    if (found.seconds == after.seconds)
        return found;
    ZoneOffset before = offset_at(zone, seconds - SECONDS_PER_DAY);
    return zone->skips_nothing ? offset_at(zone, seconds - before.seconds) : before;
}
