/* Time zones: fixed offsets, POSIX rules, and the named zones of ICU's database. */
#pragma once

#include "sql/types/type.h"

enum {
    TIME_ZONE_NAME_BYTES = 64
};

typedef struct ZoneOffset {
    int32_t seconds; /* east of UTC */
    bool is_daylight;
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

/* It may be copied by value. Zeroed is UTC. Only time_zone*.c look inside. */
typedef struct TimeZone {
    char name[TIME_ZONE_NAME_BYTES];
    ZoneHistory history;
    int64_t history_end; /* from then on the rest holds */
    int32_t standard_seconds;
    int32_t daylight_seconds;
    bool has_daylight;
    YearlyChange daylight_start;
    YearlyChange daylight_end;
} TimeZone;

/* A name such as "europe/paris", or a POSIX specification such as "CET-1CEST". False if neither. */
bool time_zone_open(Bytes name, TimeZone *zone);

/* The offset is less than a week. */
TimeZone time_zone_fixed(int32_t seconds_east);

/* What time_zone_open makes the same zone of. */
const char *time_zone_name(const TimeZone *zone);

/* The offset at an instant, which like a local time counts microseconds since 2000-01-01. */
ZoneOffset time_zone_offset(const TimeZone *zone, int64_t instant);

/* For a local time that is skipped, the offset before; for one that repeats, the offset after. */
ZoneOffset time_zone_offset_of_local(const TimeZone *zone, int64_t local);

/* For time_zone.c: the two ways to open a zone. */
bool time_zone_find_named(Bytes name, TimeZone *zone);
bool time_zone_parse_posix(Bytes text, TimeZone *zone);
