/* What the tokens of a date or a time have said so far. For datetime_input.c and its numbers. */
#pragma once

#include "sql/types/calendar.h"
#include "sql/types/clock.h"
#include "sql/types/conventions.h"

/* Sets of parts. No part may be given twice. */
enum {
    PART_YEAR = 1 << 0,
    PART_MONTH = 1 << 1,
    PART_DAY = 1 << 2,
    PART_HOUR = 1 << 3,
    PART_MINUTE = 1 << 4,
    PART_SECOND = 1 << 5,
    PART_FRACTION = 1 << 6,
    PART_DAY_OF_YEAR = 1 << 7,
    PART_ZONE = 1 << 8,
    PART_DAYLIGHT_ZONE = 1 << 9, /* an abbreviation such as PDT, or the word DST */
    PART_DAYLIGHT_WORD = 1 << 10,
    PART_HALF_OF_DAY = 1 << 11,
    PART_ERA = 1 << 12,
    PART_WEEKDAY = 1 << 13,
    PART_SPECIAL = 1 << 14,
    PARTS_OF_DATE = PART_YEAR | PART_MONTH | PART_DAY,
    PARTS_OF_TIME = PART_HOUR | PART_MINUTE | PART_SECOND | PART_FRACTION,
};

typedef struct Reading {
    Arena *arena;
    const Conventions *conventions;
    int64_t now;
    bool is_time_only;
    unsigned parts;

    int64_t year;
    int64_t month;
    int64_t day;
    int64_t day_of_year;
    bool has_short_year;
    bool has_exact_year; /* not as it was written: 0 is 1 BC */
    bool has_named_month;
    bool is_bc;

    Clock clock;
    int half_of_day;

    int32_t offset; /* in seconds east of UTC, unless there is a `zone` */
    const TimeZone *zone;
    bool zone_needs_date;
    Bytes zone_name;

    Word prefix;     /* a label or a T, until the token that it is for */
    int64_t special; /* the timestamp that a word such as "epoch" stands for */
    bool is_special;
} Reading;

static inline bool reading_has(const Reading *reading, unsigned parts)
{
    return (reading->parts & parts) == parts;
}

/* Notes the parts, which must be new. */
Verdict reading_add(Reading *reading, unsigned parts);

/* Sets and notes the whole date. */
Verdict reading_add_date(Reading *reading, int64_t date);

/* These read all of the text. */

/* 1999-01-08, 8/jan/99, 1999.008 */
Verdict read_delimited_date(Reading *reading, Bytes text);

/* 8, 0800, 08:00 or 08:00:00, which follows its sign. */
Verdict read_offset(Reading *reading, char sign, Bytes text);

/* 040506 or 0405, perhaps with a fraction. */
Verdict read_compact_time(Reading *reading, Bytes text);

/* A number that means what its length and the parts so far suggest. */
Verdict read_bare_number(Reading *reading, Bytes text);

/* A number after a label such as J. */
Verdict read_labeled_number(Reading *reading, DateField label, Bytes text);
