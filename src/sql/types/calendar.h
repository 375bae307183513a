/* The proleptic Gregorian calendar. */
#pragma once

#include "base/common.h"

enum {
    JULIAN_DAY_OF_2000 = 2451545,
    DAYS_FROM_1970_TO_2000 = 10957,
};

typedef struct CivilDate {
    int64_t year; /* 0 is 1 BC */
    int month;    /* from 1 */
    int day;      /* from 1 */
} CivilDate;

/* Both round toward minus infinity. The divisor is positive. */
static inline int64_t floor_divide(int64_t dividend, int64_t divisor)
{
    return dividend / divisor - (dividend % divisor < 0);
}

static inline int64_t floor_modulo(int64_t dividend, int64_t divisor)
{
    int64_t remainder = dividend % divisor;
    return remainder < 0 ? remainder + divisor : remainder;
}

/* 0 is Sunday. 2000-01-01 was a Saturday. */
static inline int day_of_week(int64_t date)
{
    return (int)floor_modulo(date + 6, 7);
}

int days_in_month(int64_t year, int month);

/* Between the calendar and days since 2000-01-01. */
int64_t date_from_civil(CivilDate civil);
CivilDate date_to_civil(int64_t date);
