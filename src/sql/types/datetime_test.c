#include "base/base_fixture.h"

#include "sql/types/calendar.h"
#include "sql/types/types_fixture.h"

/* Expected results, other than 0A000, are PostgreSQL 15's. */

/* TYPE-16 */
static void dates_are_read(void **state)
{
    static InputCase cases[] = {
        {" 1999-01-08 ", "1999-01-08"},
        {"1999/1/8", "1999-01-08"},
        {"19990108", "1999-01-08"},
        {"1/8/1999", "1999-01-08"},
        {"1-8-1999", "1999-01-08"},
        {"1999-Jan-08", "1999-01-08"},
        {"08-JAN-1999", "1999-01-08"},
        {"January 8, 1999", "1999-01-08"},
        {"Sept 8 1999", "1999-09-08"},
        {"8 Jan 1999", "1999-01-08"},
        {"epoch", "1970-01-01"},
        {"1999-01-08 24:00", "1999-01-08"},
        {"2000-02-29", "2000-02-29"},
        {"1900-02-29", "22008"},
        {"0001-02-29 BC", "0001-02-29 BC"},
        {"0000-01-01", "22008"},
        {"1999-13-01", "22008"},
        {"4714-11-24 BC", "4714-11-24 BC"},
        {"4714-11-23 BC", "22008"},
        {"5874897-12-31", "5874897-12-31"},
        {"5874898-01-01", "22008"},
    };
    CHECK_INPUTS(*state, type_of(TYPE_DATE), cases);
}

/* TYPE-16 */
static void timestamps_are_read(void **state)
{
    static InputCase cases[] = {
        {"1999-01-08", "1999-01-08 00:00:00"},
        {"1999-01-08T04:05:06.780Z", "1999-01-08 04:05:06.78"},
        {"1999-01-08 4:05 pm -08:00", "1999-01-08 16:05:00"},
        {"1999-01-08 12:05 AM", "1999-01-08 00:05:00"},
        {"1999-01-08 13:05 pm", "22008"},
        {"1999-01-08 04:05.5", "1999-01-08 00:04:05.5"},
        {"1999-12-31 23:59:60", "2000-01-01 00:00:00"},
        {"1999-12-31 23:59:59.9999999", "2000-01-01 00:00:00"},
        {"1999-01-08 24:00:01", "22008"},
        {"1999-01-08 04:60", "22008"},
        {"1999-01-08 04:05+1600", "22009"},
        {"0044-03-15 12:00 UTC BC", "0044-03-15 12:00:00 BC"},
        {"294276-12-31 23:59:59.999999", "294276-12-31 23:59:59.999999"},
        {"294277-01-01", "22008"},
    };
    CHECK_INPUTS(*state, type_of(TYPE_TIMESTAMP), cases);
}

/* TYPE-17 */
static void malformed_text_is_refused(void **state)
{
    static InputCase dates[] = {
        {"", "22007"},
        {"soon", "22007"},
        {"1", "22007"},
        {"1999", "22007"},
        {"1999-01", "22007"},
        {"+infinity", "22007"},
        {"1999-01-08 04:05 PST PDT", "22007"},
        {"1999-01-08 Mars/Olympus", "22023"},
    };
    static InputCase intervals[] = {
        {"", "22007"},      {"day", "22007"},       {"1 fortnight", "22007"},
        {"1 ago", "22007"}, {"P1Y-02-03", "22007"}, {"infinity", "22007"},
    };
    CHECK_INPUTS(*state, type_of(TYPE_DATE), dates);
    CHECK_INPUTS(*state, type_of(TYPE_INTERVAL), intervals);
}

/* TYPE-18 */
static void every_day_follows_the_last(void **state)
{
    (void)state;
    CivilDate expected = {-401, 1, 1};
    for (int64_t date = date_from_civil(expected); expected.year < 402; date++) {
        CivilDate civil = date_to_civil(date);
        assert_true(civil.year == expected.year && civil.month == expected.month &&
                    civil.day == expected.day);
        assert_int_equal(date_from_civil(civil), date);
        if (expected.day < days_in_month(expected.year, expected.month))
            expected.day++;
        else if (expected.month < MONTHS_PER_YEAR)
            expected = (CivilDate){expected.year, expected.month + 1, 1};
        else
            expected = (CivilDate){expected.year + 1, 1, 1};
    }
    assert_int_equal(date_from_civil((CivilDate){2000, 1, 1}), 0);
}

/* TYPE-19 */
static void intervals_move_timestamps(void **state)
{
    static const struct {
        const char *timestamp, *interval, *outcome;
    } cases[] = {
        {"2000-01-31", "1 mon", "2000-02-29 00:00:00"},
        {"2000-01-31", "1 mon 1 day -1 s", "2000-02-29 23:59:59"},
        {"1998-12-01", "-90 days", "1998-09-02 00:00:00"},
        {"2000-02-29 10:00", "-1 year", "1999-02-28 10:00:00"},
        {"0001-01-01", "-1 us", "0001-12-31 23:59:59.999999 BC"},
        {"294276-12-01", "1 mon -31 days", "22008"},
        {"2000-01-01", "178956970 years", "22008"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Value value = test_value(*state, TYPE_TIMESTAMP, cases[i].timestamp);
        Interval interval = test_value(*state, TYPE_INTERVAL, cases[i].interval).interval;
        Error *error = timestamp_add_interval(*state, value.integer, interval, &value.integer);
        assert_string_equal(test_outcome(*state, error, TYPE_TIMESTAMP, &value), cases[i].outcome);
    }
}

/* TYPE-19 */
static void dates_and_timestamps_stay_in_range(void **state)
{
    int64_t result = 0;
    assert_ok(date_add_days(*state, DATE_END - 2, 1, &result));
    assert_int_equal(result, DATE_END - 1);
    assert_sqlstate(date_add_days(*state, DATE_END - 1, 1, &result), "22008");
    assert_sqlstate(date_add_days(*state, DATE_FIRST, -1, &result), "22008");
    assert_sqlstate(date_to_timestamp(*state, DATE_END - 1, &result), "22008");
    assert_int_equal(timestamp_to_date(-1), -1);

    Value difference = {0};
    assert_ok(timestamp_subtract(*state, 0, 1000 * MICROSECONDS_PER_HOUR, &difference.interval));
    assert_string_equal(test_outcome(*state, NULL, TYPE_INTERVAL, &difference),
                        "-41 days -16:00:00");
    assert_sqlstate(
        timestamp_subtract(*state, TIMESTAMP_END - 1, TIMESTAMP_FIRST, &difference.interval),
        "22008");
}

/* TYPE-20 */
static void intervals_are_read(void **state)
{
    static InputCase cases[] = {
        {"0", "00:00:00"},
        {"90", "00:01:30"},
        {" 1 YEAR 2.5 months -3 days ", "1 year 2 mons 12 days"},
        {"-1 day +1 hour", "-1 days +01:00:00"},
        {"-1 mon 1 day", "-1 mons +1 day"},
        {"1.55 years", "1 year 7 mons"},
        {"1.5 weeks", "10 days 12:00:00"},
        {"1h30m", "01:30:00"},
        {"3 04:05:06.70", "3 days 04:05:06.7"},
        {"-100:00", "-100:00:00"},
        {"1:30.5", "00:01:30.5"},
        {"-1-2", "-1 years -2 mons"},
        {"@ 2 weeks, 1 ms ago", "-14 days -00:00:00.001"},
        {"1 decade 1 century", "110 years"},
        {"P1Y2M-3DT4H5M6.5S", "1 year 2 mons -3 days +04:05:06.5"},
        {"1 day 2 days", "22007"},
        {"1 2", "22007"},
        {"1.5 s 1 ms", "22007"},
        {"1:60", "22015"},
        {"1-12", "22015"},
        {"2147483648 days", "22015"},
        {"178956971 years", "22008"},
    };
    CHECK_INPUTS(*state, type_of(TYPE_INTERVAL), cases);
}

/* TYPE-21 */
static void a_qualifier_gives_the_unit_and_cuts(void **state)
{
    static const struct {
        const char *text;
        Qualifier qualifier;
        const char *outcome;
    } cases[] = {
        {"90", QUALIFIER_DAY, "90 days"},
        {"3", QUALIFIER_MONTH, "3 mons"},
        {"1", QUALIFIER_YEAR, "1 year"},
        {"1.9", QUALIFIER_YEAR, "1 year"},
        {"-1.5", QUALIFIER_DAY, "-1 days"},
        {"1 year 36 hours", QUALIFIER_DAY, "1 year"},
        {"14", QUALIFIER_YEAR_TO_MONTH, "1 year 2 mons"},
        {"1 2", QUALIFIER_DAY_TO_HOUR, "1 day 02:00:00"},
        {"1:30", QUALIFIER_HOUR_TO_MINUTE, "01:30:00"},
        {"1:30", QUALIFIER_MINUTE_TO_SECOND, "00:01:30"},
        {"-1:30:45", QUALIFIER_MINUTE, "-01:30:00"},
        {"1.25", QUALIFIER_SECOND, "00:00:01.25"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Value value = {0};
        Error *error =
            value_parse(*state, (Type){TYPE_INTERVAL, cases[i].qualifier, TIME_MAX_SCALE},
                        bytes_of_text(cases[i].text), &value);
        assert_string_equal(test_outcome(*state, error, TYPE_INTERVAL, &value), cases[i].outcome);
    }
}

/* TYPE-22 */
static void intervals_add_part_by_part(void **state)
{
    Interval left = test_value(*state, TYPE_INTERVAL, "1 mon 20 days 20:00").interval;
    Value value = {0};
    assert_ok(interval_add(*state, left, left, &value.interval));
    assert_string_equal(test_outcome(*state, NULL, TYPE_INTERVAL, &value),
                        "2 mons 40 days 40:00:00");
    assert_ok(interval_negate(*state, left, &value.interval));
    assert_string_equal(test_outcome(*state, NULL, TYPE_INTERVAL, &value),
                        "-1 mons -20 days -20:00:00");
    assert_sqlstate(interval_add(*state, left, (Interval){.days = INT32_MAX}, &left), "22008");
    assert_sqlstate(interval_negate(*state, (Interval){.microseconds = INT64_MIN}, &left), "22008");
}

/* TYPE-22 */
static void scaled_intervals_spill_downward(void **state)
{
    static const struct {
        Error *(*scale)(Arena *, Interval, double, Interval *);
        const char *interval, *factor, *outcome;
    } cases[] = {
        {interval_multiply, "1 mon 1 day 1:00", "1.5", "1 mon 16 days 13:30:00"},
        {interval_multiply, "1 mon 1 day", "-0.99", "-30 days -16:33:36"},
        {interval_multiply, "1 day", "1e10", "22008"},
        {interval_multiply, "1 s", "1e20", "22008"},
        {interval_multiply, "1 day", "NaN", "22008"},
        {interval_divide, "1 year", "7", "1 mon 21 days 10:17:08.5344"},
        {interval_divide, "1 day", "Infinity", "00:00:00"},
        {interval_divide, "1 day", "0", "22012"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Value value = test_value(*state, TYPE_INTERVAL, cases[i].interval);
        double factor = test_value(*state, TYPE_DOUBLE, cases[i].factor).floating;
        Error *error = cases[i].scale(*state, value.interval, factor, &value.interval);
        assert_string_equal(test_outcome(*state, error, TYPE_INTERVAL, &value), cases[i].outcome);
    }
}

static void check_fields(Arena *arena, TypeId type, const char *text, const InputCase *cases,
                         size_t count)
{
    Value source = test_value(arena, type, text);
    for (size_t i = 0; i < count; i++) {
        DateField field = FIELD_DAY;
        Error *error = date_field_parse(arena, type, bytes_of_text(cases[i][0]), &field);
        Value value = {0};
        if (!error && type == TYPE_DATE)
            value.numeric = date_extract(field, source.integer);
        else if (!error && type == TYPE_TIMESTAMP)
            value.numeric = timestamp_extract(field, source.integer);
        else if (!error)
            value.numeric = interval_extract(field, source.interval);
        assert_string_equal(test_outcome(arena, error, TYPE_NUMERIC, &value), cases[i][1]);
    }
}

/* TYPE-23 */
static void dates_have_fields(void **state)
{
    static InputCase recent[] = {
        {"YEAR", "2021"},      {"quarter", "1"},        {"month", "1"},    {"day", "3"},
        {"week", "53"},        {"isoyear", "2020"},     {"dow", "0"},      {"isodow", "7"},
        {"doy", "3"},          {"decade", "202"},       {"century", "21"}, {"millennium", "3"},
        {"julian", "2459218"}, {"epoch", "1609632000"}, {"hour", "0A000"}, {"fortnight", "22023"},
    };
    static InputCase ancient[] = {
        {"year", "-1"}, {"isoyear", "-1"}, {"decade", "0"}, {"century", "-1"}, {"millennium", "-1"},
    };
    check_fields(*state, TYPE_DATE, "2021-01-03", recent, COUNT_OF(recent));
    check_fields(*state, TYPE_DATE, "0001-06-01 BC", ancient, COUNT_OF(ancient));
}

/* TYPE-23 */
static void timestamps_have_fields(void **state)
{
    static InputCase cases[] = {
        {"day", "31"},
        {"hour", "20"},
        {"minute", "38"},
        {"second", "40.500000"},
        {"milliseconds", "40500.000"},
        {"microseconds", "40500000"},
        {"epoch", "-12079.500000"},
        {"julian", "2440587.86019097222222222222"},
        {"timezone", "0A000"},
    };
    check_fields(*state, TYPE_TIMESTAMP, "1969-12-31 20:38:40.5", cases, COUNT_OF(cases));
}

/* TYPE-23 */
static void intervals_have_fields(void **state)
{
    static InputCase cases[] = {
        {"millennium", "-1"},
        {"century", "-12"},
        {"decade", "-123"},
        {"year", "-1234"},
        {"quarter", "0"},
        {"month", "-5"},
        {"day", "40"},
        {"hour", "-30"},
        {"minute", "-10"},
        {"second", "-5.250000"},
        {"epoch", "-38951691005.250000"},
        {"week", "0A000"},
    };
    check_fields(*state, TYPE_INTERVAL, "-1234 years -5 mons 40 days -30:10:05.25", cases,
                 COUNT_OF(cases));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(dates_are_read),
        ARENA_TEST(timestamps_are_read),
        ARENA_TEST(malformed_text_is_refused),
        ARENA_TEST(every_day_follows_the_last),
        ARENA_TEST(intervals_move_timestamps),
        ARENA_TEST(dates_and_timestamps_stay_in_range),
        ARENA_TEST(intervals_are_read),
        ARENA_TEST(a_qualifier_gives_the_unit_and_cuts),
        ARENA_TEST(intervals_add_part_by_part),
        ARENA_TEST(scaled_intervals_spill_downward),
        ARENA_TEST(dates_have_fields),
        ARENA_TEST(timestamps_have_fields),
        ARENA_TEST(intervals_have_fields),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
