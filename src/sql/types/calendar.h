/* The proleptic Gregorian calendar, for this folder only. */
#pragma once

#include "base/common.h"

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

int days_in_month(int64_t year, int month);

/* Between the calendar and days since 2000-01-01. */
int64_t date_from_civil(CivilDate civil);
CivilDate date_to_civil(int64_t date);
