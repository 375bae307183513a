/*
 * The IANA database, which the build copies into the program in the format of RFC 8536. A zone
 * points into that constant data, so it owns nothing, and no file is read at run time.
 */
#include <string.h>

#include "sql/types/scan.h"
#include "sql/types/time_zone.h"

typedef struct NamedZone {
    const char *name;
    Bytes file;
} NamedZone;

#include <time_zones.inc>

enum {
    COUNTS_OFFSET = 20,
    HEADER_BYTES = 44,
    TIME_BYTES = 8,
    ERA_BYTES = 6, /* the offset in four, a flag, and where the abbreviation starts */
};

/* The header's counts, in order. */
enum {
    UTC_FLAGS,
    STANDARD_FLAGS,
    LEAP_SECONDS,
    CHANGES,
    ERAS,
    LETTERS,
};

static size_t count_of(const uint8_t *header, size_t which)
{
    return big_endian_read(header + COUNTS_OFFSET + 4 * which, 4);
}

static const uint8_t *skip_block(const uint8_t *header, size_t time_bytes)
{
    return header + HEADER_BYTES + count_of(header, CHANGES) * (time_bytes + 1) +
           count_of(header, ERAS) * ERA_BYTES + count_of(header, LETTERS) +
           count_of(header, LEAP_SECONDS) * (time_bytes + 4) + count_of(header, STANDARD_FLAGS) +
           count_of(header, UTC_FLAGS);
}

/* A block with times of 32 bits, the same with 64, and a line with the rule for the future. */
static void read_zone(Bytes file, TimeZone *zone)
{
    const uint8_t *header = skip_block(file.data, 4);
    ZoneHistory *history = &zone->history;
    history->count = count_of(header, CHANGES);
    history->times = header + HEADER_BYTES;
    history->era_numbers = history->times + history->count * TIME_BYTES;
    history->eras = history->era_numbers + history->count;
    history->letters = (const char *)history->eras + count_of(header, ERAS) * ERA_BYTES;

    const uint8_t *rule = skip_block(header, TIME_BYTES) + 1;
    zone->rule_text = (Bytes){rule, file.size - (size_t)(rule - file.data) - 1};
    bool has_rule = zone_rule_parse(zone->rule_text, &zone->rule);
    ASSERT(has_rule);
}

static bool spells(Bytes name, const char *known)
{
    size_t i = 0;
    while (i < name.size && known[i] && lower_case(name.data[i]) == lower_case((uint8_t)known[i]))
        i++;
    return i == name.size && !known[i];
}

bool time_zone_find_named(Bytes name, TimeZone *zone)
{
    for (size_t i = 0; i < COUNT_OF(named_zones); i++) {
        if (spells(name, named_zones[i].name)) {
            ASSERT(name.size < sizeof zone->name);
            *zone = (TimeZone){0};
            memcpy(zone->name, named_zones[i].name, name.size);
            read_zone(named_zones[i].file, zone);
            return true;
        }
    }
    return false;
}

size_t zone_history_changes_until(const ZoneHistory *history, int64_t seconds_since_1970)
{
    size_t past = 0;
    size_t future = history->count;
    while (past < future) {
        size_t middle = (past + future) / 2;
        int64_t time = (int64_t)big_endian_read(history->times + middle * TIME_BYTES, TIME_BYTES);
        if (time <= seconds_since_1970)
            past = middle + 1;
        else
            future = middle;
    }
    return past;
}

ZoneEra zone_history_era(const ZoneHistory *history, size_t changes)
{
    size_t number = changes > 0 ? history->era_numbers[changes - 1] : 0;
    const uint8_t *era = history->eras + number * ERA_BYTES;
    return (ZoneEra){(int32_t)big_endian_read(era, 4),
                     bytes_of_text(history->letters + era[ERA_BYTES - 1])};
}
