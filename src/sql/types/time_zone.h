/* Time zones: fixed offsets, POSIX rules, and the named zones of ICU's database. */
#pragma once

#include "sql/types/type.h"

enum {
    TIME_ZONE_NAME_BYTES = 64
};

typedef struct ZoneOffset {
    int32_t seconds;  /* east of UTC */
    int32_t standard; /* the same, less any daylight saving */
} ZoneOffset;

/* When in each year the clocks change. */
typedef struct YearlyChange {
    int16_t month;   /* from 1 */
    int16_t day;     /* counted from 1 at the month's first, and perhaps outside the month */
    int16_t weekday; /* if not negative, the day moves on to this one; 0 is Sunday */
    int32_t seconds; /* after that day's midnight in UTC */
} YearlyChange;

/* Numbers in ICU's data, which last as long as the process. */
typedef struct ZoneNumbers {
    const int32_t *items;
    int32_t count;
} ZoneNumbers;

/* The changes that followed no rule, in seconds since 1970. */
typedef struct ZoneHistory {
    ZoneNumbers early; /* a pair of numbers for each change, as for `late` */
    ZoneNumbers middle;
    ZoneNumbers late;
    ZoneNumbers offsets; /* pairs: standard, and daylight's extra. The first is the oldest. */
    const uint8_t *offset_after; /* for each change, which pair */
} ZoneHistory;

typedef struct ZoneRule {
    int32_t standard_seconds;
    int32_t daylight_seconds;
    bool has_daylight;
    YearlyChange daylight_start;
    YearlyChange daylight_end;
} ZoneRule;

/* A rule that is newer than ICU's data. */
typedef struct ZoneAmendment {
    int64_t since; /* in seconds since 1970 */
    ZoneRule rule;
    const struct ZoneAmendment *earlier;
} ZoneAmendment;

/* It may be copied by value. Zeroed is UTC. Only time_zone*.c look inside. */
typedef struct TimeZone {
    char name[TIME_ZONE_NAME_BYTES];
    ZoneHistory history;
    int64_t history_end; /* from then on the rule holds */
    ZoneRule rule;
    const ZoneAmendment *amendment; /* the latest, if any */
    bool skips_nothing;             /* a local time that would be skipped takes the offset after */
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
ZoneOffset time_zone_offset(const TimeZone *zone, int64_t instant);

/* For a local time that is skipped, the offset before; for one that repeats, the offset after. */
ZoneOffset time_zone_offset_of_local(const TimeZone *zone, int64_t local);

/* What the zone's time is called at an instant: "PDT", or if it has no such name, "+0530". */
void time_zone_abbreviate(Buffer *out, const TimeZone *zone, int64_t instant);

/* The sign and the hours, and as far as they are not zero, the minutes and the seconds. */
void zone_offset_format(Buffer *out, int32_t seconds_east, const char *separator);

/* For the files time_zone*.c. */
bool time_zone_find_named(Bytes name, TimeZone *zone);
bool time_zone_parse_posix(Bytes text, TimeZone *zone);
bool time_zone_is_before_history(const TimeZone *zone, int64_t instant);

/* The abbreviation in the zone's name, if that is a POSIX specification. */
bool time_zone_own_abbreviation(const TimeZone *zone, bool is_daylight, Bytes *abbreviation);
