/*
 * Dates count days, and timestamps microseconds, from 2000-01-01 in the proleptic Gregorian
 * calendar. A timestamptz counts in UTC, and a time from midnight. A result outside its type's
 * range fails with 22008. An infinity stays what it is, unless a comment says otherwise.
 */
#pragma once

#include "sql/types/conventions.h"
#include "sql/types/interval.h"

/* From 4714-11-24 BC, up to but not including the years 5874898 and 294277. */
#define DATE_FIRST INT64_C(-2451545)
#define DATE_END INT64_C(2145031949)
#define TIMESTAMP_FIRST (DATE_FIRST * MICROSECONDS_PER_DAY)
#define TIMESTAMP_END (INT64_C(106751983) * MICROSECONDS_PER_DAY)

#define DATE_MINUS_INFINITY ((int64_t)INT32_MIN)
#define DATE_INFINITY ((int64_t)INT32_MAX)
#define TIMESTAMP_MINUS_INFINITY INT64_MIN
#define TIMESTAMP_INFINITY INT64_MAX

/* Only to be compared: what stands for a finite value that is out of range. */
#define TIMESTAMP_TOO_EARLY (TIMESTAMP_FIRST - 1)
#define TIMESTAMP_TOO_LATE TIMESTAMP_END

static inline bool date_is_finite(int64_t date)
{
    return date != DATE_MINUS_INFINITY && date != DATE_INFINITY;
}

static inline bool timestamp_is_finite(int64_t timestamp)
{
    return timestamp != TIMESTAMP_MINUS_INFINITY && timestamp != TIMESTAMP_INFINITY;
}

/* 22008, with the message "WHAT out of range". */
Error *datetime_out_of_range(Arena *arena, const char *what);

/* Checks that a count of microseconds is in range. */
Error *timestamp_make(Arena *arena, Int128 microseconds, int64_t *result);

int64_t timestamp_from_unix(int64_t microseconds);

/* `days` may be negative. */
Error *date_add_days(Arena *arena, int64_t date, int64_t days, int64_t *result);

/* Both fail for an infinity. The interval is in days and time, never months. */
Error *date_subtract(Arena *arena, int64_t left, int64_t right, int64_t *days);
Error *timestamp_subtract(Arena *arena, int64_t left, int64_t right, Interval *result);

Error *date_to_timestamp(Arena *arena, int64_t date, int64_t *result);
int64_t timestamp_to_date(int64_t timestamp);

/* Between an instant and the zone's local time, which may be a few hours out of range. */
int64_t timestamptz_to_local(const TimeZone *zone, int64_t instant);
int64_t timestamptz_from_local(const TimeZone *zone, int64_t local);

/* Months first, ending early in a shorter month; then days; then time. */
Error *timestamp_add_interval(Arena *arena, int64_t timestamp, Interval interval, int64_t *result);

/* The same, with months and days added to the local time. */
Error *timestamptz_add_interval(Arena *arena, const TimeZone *zone, int64_t instant,
                                Interval interval, int64_t *result);

/* Wraps around midnight. */
int64_t time_add(int64_t time, Int128 microseconds);

/* A time, a timestamp or an interval's time at `scale` digits. Halves round away from zero. */
int64_t microseconds_round(int64_t microseconds, int32_t scale);

/* The field that EXTRACT from a `type` calls `name`: 22023 if unknown, 0A000 if it has none. */
Error *date_field_parse(Arena *arena, TypeId type, Bytes name, DateField *field);

/* EXTRACT from a date, a time or a timestamp. False for a null: the hour of an infinity, say. */
bool datetime_extract(const TimeZone *zone, TypeId type, DateField field, int64_t value,
                      Numeric *result);

/* EXTRACT from a finite value, of a field that date_field_parse gave for the type. */
Numeric date_extract(DateField field, int64_t date);
Numeric timestamp_extract(DateField field, int64_t timestamp);
Numeric interval_extract(DateField field, Interval interval);

/* For a date, a time, or a timestamp of either kind. `now` is as for value_input. */
Error *datetime_parse(Arena *arena, const Conventions *conventions, int64_t now, Type type,
                      Bytes text, int64_t *result);
void datetime_format(Buffer *out, const Conventions *conventions, TypeId type, int64_t value);
