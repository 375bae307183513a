/*
 * Dates count days, and timestamps microseconds, from 2000-01-01 in the proleptic Gregorian
 * calendar. A result outside its type's range fails with 22008. Neither type has infinities.
 */
#pragma once

#include "sql/types/interval.h"

/* From 4714-11-24 BC, up to but not including the years 5874898 and 294277. */
#define DATE_FIRST INT64_C(-2451545)
#define DATE_END INT64_C(2145031949)
#define TIMESTAMP_FIRST (DATE_FIRST * MICROSECONDS_PER_DAY)
#define TIMESTAMP_END (INT64_C(106751983) * MICROSECONDS_PER_DAY)

/* `days` may be negative. One date minus another is plain subtraction, and fits an integer. */
Error *date_add_days(Arena *arena, int64_t date, int64_t days, int64_t *result);

Error *date_to_timestamp(Arena *arena, int64_t date, int64_t *result);
int64_t timestamp_to_date(int64_t timestamp);

/* Never fails, even for a date beyond the last timestamp. */
int date_compare_with_timestamp(int64_t date, int64_t timestamp);

/* Months first, ending early in a shorter month; then days; then time. */
Error *timestamp_add_interval(Arena *arena, int64_t timestamp, Interval interval, int64_t *result);
Error *timestamp_subtract_interval(Arena *arena, int64_t timestamp, Interval interval,
                                   int64_t *result);

/* In days and time, never months. */
Error *timestamp_subtract(Arena *arena, int64_t left, int64_t right, Interval *result);

/* The field that EXTRACT from a `type` calls `name`: 22023 if unknown, 0A000 if it has none. */
Error *date_field_parse(Arena *arena, TypeId type, Bytes name, DateField *field);

/* EXTRACT, of a field that date_field_parse gave for the type. */
Numeric date_extract(DateField field, int64_t date);
Numeric timestamp_extract(DateField field, int64_t timestamp);
Numeric interval_extract(DateField field, Interval interval);

Error *date_parse(Arena *arena, Bytes text, int64_t *result);
Error *timestamp_parse(Arena *arena, Bytes text, int64_t *result);
void date_format(Buffer *out, int64_t date);
void timestamp_format(Buffer *out, int64_t timestamp);
