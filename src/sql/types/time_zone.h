/* Time zones: fixed offsets, POSIX rules, and the named zones of the IANA database. */
#pragma once

#include "sql/types/type.h"

enum {
    TIME_ZONE_NAME_BYTES = 64
};

/* A stretch of time between two changes of the clocks. */
typedef struct ZoneEra {
    int32_t offset; /* in seconds east of UTC, as are all offsets here */
    Bytes abbreviation;
} ZoneEra;

/* When in each year the clocks change. */
typedef struct YearlyChange {
    int16_t month;   /* from 1 */
    int16_t day;     /* counted from 1 at the month's first, and perhaps outside the month */
    int16_t weekday; /* if not negative, the day moves on to this one; 0 is Sunday */
    int32_t seconds; /* after that day's midnight in UTC */
} YearlyChange;

/* A named zone's recorded changes. It points into the database, which is constant. */
typedef struct ZoneHistory {
    size_t count;
    const uint8_t *times;
    const uint8_t *era_numbers;
    const uint8_t *eras;
    const char *letters;
} ZoneHistory;

typedef struct ZoneRule {
    int32_t standard_seconds;
    int32_t daylight_seconds;
    bool has_daylight;
    YearlyChange daylight_start;
    YearlyChange daylight_end;
} ZoneRule;

/* It may be copied by value. Zeroed is UTC. Only time_zone*.c look inside. */
typedef struct TimeZone {
    char name[TIME_ZONE_NAME_BYTES];
    ZoneHistory history;
    ZoneRule rule;      /* holds from the last recorded change on */
    Bytes rule_text;    /* empty if the name is that */
    Bytes abbreviation; /* if not empty, the zone is what this meant at each time in the history */
} TimeZone;

/* A name such as "europe/paris", or a POSIX specification such as "CET-1CEST". False if neither. */
bool time_zone_open(Bytes name, TimeZone *zone);

/* An abbreviation such as "PST". False if there is none. */
bool time_zone_open_abbreviation(Bytes abbreviation, TimeZone *zone);
bool time_zone_abbreviates_daylight(Bytes abbreviation);

/* As AT TIME ZONE takes a name: for an abbreviation first, and else as time_zone_open does. */
Error *time_zone_look_up(Arena *arena, Bytes name, TimeZone *zone);

/* 22023 */
Error *time_zone_not_recognized(Arena *arena, Bytes name);

/* Whether it has only ever had one offset. */
bool time_zone_is_fixed(const TimeZone *zone);

/* The offset is less than a week. */
TimeZone time_zone_fixed(int32_t seconds_east);

/* What time_zone_open makes the same zone of. */
const char *time_zone_name(const TimeZone *zone);

/* The offset at an instant, which like a local time counts microseconds since 2000-01-01. */
int32_t time_zone_offset(const TimeZone *zone, int64_t instant);

/* For a local time that is skipped, the offset before; for one that repeats, the offset after. */
int32_t time_zone_offset_of_local(const TimeZone *zone, int64_t local);

/* What the zone's time is called at an instant: "PDT", or "+0530". */
void time_zone_abbreviate(Buffer *out, const TimeZone *zone, int64_t instant);

/* The sign and the hours, and as far as they are not zero, the minutes and the seconds. */
void zone_offset_format(Buffer *out, int32_t seconds_east, const char *separator);

/* For the files time_zone*.c. */
bool time_zone_find_named(Bytes name, TimeZone *zone);
bool time_zone_parse_posix(Bytes text, TimeZone *zone);
bool zone_rule_parse(Bytes text, ZoneRule *rule);

/* One of the abbreviations in a POSIX specification, which it borrows. */
Bytes zone_rule_abbreviation(Bytes text, bool is_daylight);

size_t zone_history_changes_until(const ZoneHistory *history, int64_t seconds_since_1970);

/* The era that follows so many changes. */
ZoneEra zone_history_era(const ZoneHistory *history, size_t changes);
