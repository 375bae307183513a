/* Lengths of time. Arithmetic that overflows fails with 22008. */
#pragma once

#include "sql/types/conventions.h"
#include "sql/types/numeric.h"

#define MICROSECONDS_PER_SECOND INT64_C(1000000)
#define MICROSECONDS_PER_MINUTE (60 * MICROSECONDS_PER_SECOND)
#define MICROSECONDS_PER_HOUR (60 * MICROSECONDS_PER_MINUTE)
#define MICROSECONDS_PER_DAY (24 * MICROSECONDS_PER_HOUR)

enum {
    DAYS_PER_MONTH = 30, /* wherever an interval's months must be weighed against its days */
    MONTHS_PER_YEAR = 12,
    SECONDS_PER_DAY = 86400,
};

/* The three parts stay apart, each with its own sign. */
typedef struct Interval {
    int64_t microseconds;
    int32_t days;
    int32_t months;
} Interval;

/* What EXTRACT can ask for. Those up to FIELD_MILLENNIUM are also the units of an interval. */
typedef enum DateField {
    FIELD_MICROSECOND,
    FIELD_MILLISECOND,
    FIELD_SECOND,
    FIELD_MINUTE,
    FIELD_HOUR,
    FIELD_DAY,
    FIELD_WEEK,
    FIELD_MONTH,
    FIELD_YEAR,
    FIELD_DECADE,
    FIELD_CENTURY,
    FIELD_MILLENNIUM,
    FIELD_QUARTER,
    FIELD_DAY_OF_WEEK,
    FIELD_DAY_OF_YEAR,
    FIELD_ISO_DAY_OF_WEEK,
    FIELD_ISO_YEAR,
    FIELD_JULIAN,
    FIELD_EPOCH,
    FIELD_TIME_ZONE,
    FIELD_TIME_ZONE_HOUR,
    FIELD_TIME_ZONE_MINUTE,
} DateField;

/* The finest unit that an interval of the type keeps whole. */
DateField interval_finest_field(Type type);

/* The field that a word such as "hours" or "DOW" names, if any. */
bool date_field_named(Bytes word, DateField *field);

/* Microseconds at 30 days a month and 24 hours a day. Intervals compare by this. */
static inline Int128 interval_span(Interval interval)
{
    int64_t days = (int64_t)interval.months * DAYS_PER_MONTH + interval.days;
    return (Int128)days * MICROSECONDS_PER_DAY + interval.microseconds;
}

static inline int interval_compare(Interval left, Interval right)
{
    return THREE_WAY(interval_span(left), interval_span(right));
}

Error *interval_from_parts(Arena *arena, int64_t months, int64_t days, Int128 microseconds,
                           Interval *result);

Error *interval_add(Arena *arena, Interval left, Interval right, Interval *result);
Error *interval_subtract(Arena *arena, Interval left, Interval right, Interval *result);
Error *interval_negate(Arena *arena, Interval interval, Interval *result);

/* Fractions of months spill into days, and of days into time. A zero divisor fails with 22012. */
Error *interval_multiply(Arena *arena, Interval interval, double factor, Interval *result);
Error *interval_divide(Arena *arena, Interval interval, double divisor, Interval *result);

/* Drops what is finer than the type's qualifier, and rounds to its scale. */
Interval interval_fit(Type type, Interval interval);

/* A last number with no unit counts in the type's finest field. The result fits the type. */
Error *interval_parse(Arena *arena, const Conventions *conventions, Type type, Bytes text,
                      Interval *result);
void interval_format(Buffer *out, IntervalStyle style, Interval interval);
