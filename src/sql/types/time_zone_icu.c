/*
 * Named zones, from ICU's resource "zoneinfo64". Reading that, and not asking a UCalendar, gives
 * pointers into constant data: a zone then owns nothing that a crash could leak, and neither the
 * locale nor the machine's own zone is ever consulted.
 */
#include <string.h>
#include <unicode/ures.h>

#include "sql/types/calendar.h"
#include "sql/types/interval.h"
#include "sql/types/scan.h"
#include "sql/types/time_zone.h"

/* A rule is two changes of five numbers each, and then the seconds that daylight adds. */
enum {
    CHANGE_MONTH,
    CHANGE_DAY,
    CHANGE_WEEKDAY,
    CHANGE_SECONDS,
    CHANGE_CLOCK,
    CHANGE_NUMBERS,
    RULE_EXTRA = 2 * CHANGE_NUMBERS,
};

enum {
    CLOCK_OF_WALL,
    CLOCK_STANDARD,
    CLOCK_UTC,
};

enum {
    HOUR = 3600,
    SUNDAY = 0,
    THURSDAY = 4,
    FRIDAY = 5,
};

/* clang-format off */

#define FIXED(hours) .rule = {.standard_seconds = (hours) * HOUR}
#define SEASONAL(hours, ...) .rule = {(hours) * HOUR, ((hours) + 1) * HOUR, true, __VA_ARGS__}
#define GREENLAND SEASONAL(-2, {3, 25, SUNDAY, HOUR}, {10, 25, SUNDAY, HOUR})

static const ZoneAmendment nuuk_in_2023 = {1679792400 /* 2023-03-26 01:00 */, FIXED(-2)};
static const ZoneAmendment ojinaga_in_2022 = {1667116800 /* 2022-10-30 08:00 */, FIXED(-6)};

/* ICU 72 holds release 2022e of the IANA database. These are the laws made since, up to 2025b. */
static const struct {
    const char *names;
    ZoneAmendment amendment;
} amendments[] = {
    {"pacific/fiji", {1664582400 /* 2022-10-01 00:00 */, FIXED(12)}},
    {"america/mexico_city mexico/general america/merida america/monterrey america/bahia_banderas "
     "america/chihuahua", {1667116800 /* 2022-10-30 08:00 */, FIXED(-6)}},
    {"america/mazatlan mexico/bajasur", {1667116800 /* 2022-10-30 08:00 */, FIXED(-7)}},
    {"america/ojinaga", {1672531200 /* 2023-01-01 00:00 */,
     SEASONAL(-6, {3, 8, SUNDAY, 8 * HOUR}, {11, 1, SUNDAY, 7 * HOUR}), &ojinaga_in_2022}},
    {"africa/cairo egypt", {1672531200 /* 2023-01-01 00:00 */,
     SEASONAL(2, {4, 24, FRIDAY, -2 * HOUR}, {10, 25, THURSDAY, 21 * HOUR})}},
    {"america/nuuk america/godthab", {1704067200 /* 2024-01-01 00:00 */, GREENLAND, &nuuk_in_2023}},
    {"asia/almaty asia/qostanay", {1709229600 /* 2024-02-29 18:00 */, FIXED(5)}},
    {"america/scoresbysund", {1711846800 /* 2024-03-31 01:00 */, GREENLAND}},
    {"america/asuncion", {1728187200 /* 2024-10-06 04:00 */, FIXED(-3)}},
};

/* clang-format on */

/* NULL if there is none. The caller closes it. */
static UResourceBundle *open_part(const UResourceBundle *whole, const char *key)
{
    UErrorCode status = U_ZERO_ERROR;
    return ures_getByKey(whole, key, NULL, &status);
}

static ZoneNumbers read_numbers(const UResourceBundle *whole, const char *key)
{
    UErrorCode status = U_ZERO_ERROR;
    UResourceBundle *part = open_part(whole, key);
    ZoneNumbers numbers = {0};
    if (part)
        numbers.items = ures_getIntVector(part, &numbers.count, &status);
    ures_close(part);
    return numbers;
}

static int32_t read_number(const UResourceBundle *whole, const char *key)
{
    UErrorCode status = U_ZERO_ERROR;
    UResourceBundle *part = open_part(whole, key);
    int32_t number = ures_getInt(part, &status);
    ures_close(part);
    ASSERT(U_SUCCESS(status));
    return number;
}

/* The database's names are ASCII. */
static void copy_name(char name[static TIME_ZONE_NAME_BYTES], const UChar *source, int32_t length)
{
    ASSERT(length < TIME_ZONE_NAME_BYTES);
    for (int32_t i = 0; i < length; i++)
        name[i] = (char)source[i];
    name[length] = '\0';
}

static ZoneHistory read_history(const UResourceBundle *entry)
{
    ZoneHistory history = {
        .early = read_numbers(entry, "transPre32"),
        .middle = read_numbers(entry, "trans"),
        .late = read_numbers(entry, "transPost32"),
        .offsets = read_numbers(entry, "typeOffsets"),
    };
    UErrorCode status = U_ZERO_ERROR;
    UResourceBundle *map = open_part(entry, "typeMap");
    if (map)
        history.offset_after = ures_getBinary(map, &(int32_t){0}, &status);
    ures_close(map);
    return history;
}

/* A negative weekday, from -1 for Sunday, is sought from the day on, or back if that is too. */
static YearlyChange change_of(const int32_t *numbers, int32_t standard, int32_t wall)
{
    const int32_t offsets[] = {
        [CLOCK_OF_WALL] = wall, [CLOCK_STANDARD] = standard, [CLOCK_UTC] = 0};
    ASSERT(numbers[CHANGE_WEEKDAY] <= 0);
    int32_t day = numbers[CHANGE_DAY];
    return (YearlyChange){
        .month = (int16_t)(numbers[CHANGE_MONTH] + 1),
        .day = (int16_t)(day < 0 ? -day - 6 : day),
        .weekday = (int16_t)(-numbers[CHANGE_WEEKDAY] - 1),
        .seconds = numbers[CHANGE_SECONDS] - offsets[numbers[CHANGE_CLOCK]],
    };
}

static void read_final_rule(const UResourceBundle *database, const UResourceBundle *entry,
                            TimeZone *zone)
{
    UErrorCode status = U_ZERO_ERROR;
    int32_t length = 0;
    const UChar *source = ures_getStringByKey(entry, "finalRule", &length, &status);
    zone->history_end = INT64_MAX;
    if (U_FAILURE(status))
        return;

    char name[TIME_ZONE_NAME_BYTES];
    copy_name(name, source, length);
    UResourceBundle *rules = open_part(database, "Rules");
    ZoneNumbers rule = read_numbers(rules, name);
    ures_close(rules);
    ASSERT(rule.count == RULE_EXTRA + 1);

    int64_t first_day = date_from_civil((CivilDate){read_number(entry, "finalYear"), 1, 1});
    int32_t standard = read_number(entry, "finalRaw");
    zone->history_end = (first_day + DAYS_FROM_1970_TO_2000) * SECONDS_PER_DAY;
    zone->rule.standard_seconds = standard;
    zone->rule.daylight_seconds = standard + rule.items[RULE_EXTRA];
    zone->rule.has_daylight = true;
    zone->rule.daylight_start = change_of(rule.items, standard, standard);
    zone->rule.daylight_end =
        change_of(rule.items + CHANGE_NUMBERS, standard, zone->rule.daylight_seconds);
}

/* An entry that is only a number is another name for the zone at that position. */
static void read_zone(const UResourceBundle *database, int32_t position, TimeZone *zone)
{
    UErrorCode status = U_ZERO_ERROR;
    UResourceBundle *entries = open_part(database, "Zones");
    UResourceBundle *entry = ures_getByIndex(entries, position, NULL, &status);
    if (ures_getType(entry) == URES_INT) {
        position = ures_getInt(entry, &status);
        entry = ures_getByIndex(entries, position, entry, &status);
    }
    ASSERT(U_SUCCESS(status));
    zone->history = read_history(entry);
    read_final_rule(database, entry, zone);
    ures_close(entry);
    ures_close(entries);
}

static bool spells(Bytes name, const UChar *known, int32_t length)
{
    if (name.size != (size_t)length)
        return false;
    for (size_t i = 0; i < name.size; i++) {
        if (lower_case(name.data[i]) != lower_case((uint8_t)known[i]))
            return false;
    }
    return true;
}

/* Negative if there is no such name. Gives its proper spelling. */
static int32_t find_name(const UResourceBundle *database, Bytes name,
                         char proper[static TIME_ZONE_NAME_BYTES])
{
    UErrorCode status = U_ZERO_ERROR;
    UResourceBundle *names = open_part(database, "Names");
    int32_t position = ures_getSize(names);
    while (--position >= 0) {
        int32_t length = 0;
        const UChar *known = ures_getStringByIndex(names, position, &length, &status);
        if (spells(name, known, length)) {
            copy_name(proper, known, length);
            break;
        }
    }
    ures_close(names);
    return position;
}

/* ICU adds Java's names of three letters, and a few more, to those of the IANA database. */
static bool is_only_in_icu(Bytes name)
{
    if (name.size == 3)
        return !word_is_among(name, "cet eet est gmt hst met mst prc roc rok uct utc wet");
    return word_is((Bytes){name.data, MIN(name.size, strlen("systemv/"))}, "systemv/") ||
           word_is_among(name, "etc/unknown us/pacific-new canada/east-saskatchewan");
}

bool time_zone_find_named(Bytes name, TimeZone *zone)
{
    if (is_only_in_icu(name))
        return false;
    UErrorCode status = U_ZERO_ERROR;
    UResourceBundle *database = ures_openDirect(NULL, "zoneinfo64", &status);
    ASSERT(U_SUCCESS(status));
    *zone = (TimeZone){0};
    int32_t position = find_name(database, name, zone->name);
    if (position >= 0)
        read_zone(database, position, zone);
    ures_close(database);
    for (size_t i = 0; i < COUNT_OF(amendments); i++) {
        if (word_is_among(name, amendments[i].names))
            zone->amendment = &amendments[i].amendment;
    }
    return position >= 0;
}
