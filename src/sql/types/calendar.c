/* Years are reckoned from March here, which puts each leap day at the end of one. */
#include "sql/types/calendar.h"

enum {
    DAYS_PER_400_YEARS = 146097,
    DAYS_BEFORE_MARCH_2000 = 60,
};

int days_in_month(int64_t year, int month)
{
    static const int days[] = {31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
    bool is_leap = year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
    return days[month - 1] + (month == 2 && is_leap);
}

/* The date of the first of March. */
static int64_t march_of(int64_t year)
{
    int64_t years = year - 2000;
    int64_t leap_days =
        floor_divide(years, 4) - floor_divide(years, 100) + floor_divide(years, 400);
    return DAYS_BEFORE_MARCH_2000 + 365 * years + leap_days;
}

/* From March on, the lengths of the months repeat every five months and 153 days. */
static int days_in_months_from_march(int months)
{
    return (153 * months + 2) / 5;
}

int64_t date_from_civil(CivilDate civil)
{
    int64_t march = march_of(civil.month < 3 ? civil.year - 1 : civil.year);
    return march + days_in_months_from_march((civil.month + 9) % 12) + civil.day - 1;
}

CivilDate date_to_civil(int64_t date)
{
    /* The average year gives the right one, or the one before. */
    int64_t year = 2000 + floor_divide((date - DAYS_BEFORE_MARCH_2000) * 400, DAYS_PER_400_YEARS);
    if (march_of(year + 1) <= date)
        year++;

    int days = (int)(date - march_of(year));
    int months = (5 * days + 2) / 153;
    int month = (months + 2) % 12 + 1;
    return (CivilDate){
        .year = month < 3 ? year + 1 : year,
        .month = month,
        .day = days - days_in_months_from_march(months) + 1,
    };
}
