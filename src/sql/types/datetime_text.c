/* Dates and timestamps as text. Only forms that PostgreSQL can read in just one way are read. */
#include <inttypes.h>
#include <string.h>

#include "sql/types/calendar.h"
#include "sql/types/clock.h"
#include "sql/types/datetime.h"
#include "sql/types/scan.h"

/* What the text says, not yet checked. */
typedef struct Reading {
    uint64_t year;
    uint64_t month;
    uint64_t day;
    bool is_bc;
    Clock clock;
    bool is_am;
    bool is_pm;
    int zone_sign; /* 0 if there is no zone */
    uint64_t zone_hours;
    uint64_t zone_minutes;
} Reading;

static bool at_space(Bytes text)
{
    return text.size == 0 || scan_spaces(&text);
}

/* The readers take from the front of `*text`. What one leaves when it fails means nothing. */

static bool read_number(Bytes *text, size_t fewest_digits, size_t most_digits, uint64_t *number)
{
    Bytes digits = scan_digits(text);
    *number = digits_value(digits);
    return digits.size >= fewest_digits && digits.size <= most_digits;
}

static bool read_month_name(Bytes *text, uint64_t *month)
{
    static const char *const names[] = {
        "jan january",  "feb february", "mar march",  "apr april",          "may",
        "jun june",     "jul july",     "aug august", "sep sept september", "oct october",
        "nov november", "dec december",
    };
    Bytes word = scan_letters(text);
    for (*month = 1; *month <= COUNT_OF(names); ++*month) {
        if (word_is_among(word, names[*month - 1]))
            return true;
    }
    return false;
}

static bool read_compact_date(Bytes *text, Reading *reading)
{
    uint64_t number = 0;
    bool has_eight_digits = read_number(text, 8, 8, &number);
    reading->year = number / 10000;
    reading->month = number / 100 % 100;
    reading->day = number % 100;
    return has_eight_digits;
}

static bool read_layout_part(Bytes *text, char part, Reading *reading)
{
    switch (part) {
    case 'Y':
        return read_number(text, 4, 9, &reading->year);
    case 'y':
        return read_number(text, 4, 5, &reading->year);
    case 'M':
        return read_number(text, 1, 2, &reading->month);
    case 'N':
        return read_month_name(text, &reading->month);
    case 'D':
        return read_number(text, 1, 2, &reading->day);
    case 'C':
        return read_compact_date(text, reading);
    case ' ':
        return scan_spaces(text);
    default:
        return scan_byte(text, part);
    }
}

/*
 * Y is a year, M a month, N a month's name, D a day, and C all of YYYYMMDD. A year that stands
 * between spaces, y, is shorter, since six digits there would be a whole date.
 */
static const char *const date_layouts[] = {
    "Y-M-D", "Y/M/D", "M/D/Y", "M-D-Y", "Y-N-D", "D-N-Y", "N D, y", "N D y", "D N y", "C",
};

static bool read_date(Bytes *text, Reading *reading)
{
    for (size_t i = 0; i < COUNT_OF(date_layouts); i++) {
        Bytes rest = *text;
        const char *part = date_layouts[i];
        while (*part && read_layout_part(&rest, *part, reading))
            part++;
        /* A date with a month's name may not run into a T or an era. */
        if (*part == '\0' && (at_space(rest) || !strchr(date_layouts[i], 'N'))) {
            *text = rest;
            return true;
        }
    }
    return false;
}

/* These three take nothing when they fail. */

static bool read_keyword(Bytes *text, const char *keywords)
{
    Bytes rest = *text;
    scan_spaces(&rest);
    if (!word_is_among(scan_letters(&rest), keywords) || !at_space(rest))
        return false;
    *text = rest;
    return true;
}

static bool read_clock(Arena *arena, Bytes *text, Reading *reading)
{
    Bytes rest = *text;
    if (!(scan_spaces(&rest) || scan_byte(&rest, 'T')) ||
        !clock_scan(arena, &rest, &reading->clock))
        return false;
    *text = rest;
    reading->is_am = read_keyword(text, "am");
    reading->is_pm = !reading->is_am && read_keyword(text, "pm");
    return true;
}

static bool read_zone_offset(Bytes *text, Reading *reading)
{
    Bytes rest = *text;
    scan_spaces(&rest);
    int sign = scan_byte(&rest, '+') ? 1 : -scan_byte(&rest, '-');
    if (sign == 0)
        return false;

    Bytes digits = scan_digits(&rest);
    uint64_t number = digits_value(digits);
    bool is_compact = digits.size > 2;
    reading->zone_hours = is_compact ? number / 100 : number;
    reading->zone_minutes = is_compact ? number % 100 : 0;
    if (digits.size == 0 ||
        (!is_compact && scan_byte(&rest, ':') && !read_number(&rest, 1, 2, &reading->zone_minutes)))
        return false;
    reading->zone_sign = sign;
    *text = rest;
    return true;
}

static bool read_all(Arena *arena, Bytes text, Reading *reading)
{
    if (word_is(text, "epoch"))
        text = bytes_of_text("1970-01-01");
    if (!read_date(&text, reading))
        return false;
    if (read_clock(arena, &text, reading) && !read_zone_offset(&text, reading))
        reading->zone_sign = read_keyword(&text, "z utc gmt");
    reading->is_bc = read_keyword(&text, "bc");
    if (!reading->is_bc)
        read_keyword(&text, "ad");
    return text.size == 0;
}

/* A year, a month, or a year and a month. */
static bool is_incomplete_date(Bytes text)
{
    Bytes rest = text;
    uint64_t number = 0;
    if (read_number(&rest, 4, 4, &number) && number > 0 && rest.size == 0)
        return true;
    if (number >= 1000 && number <= 9999 && scan_byte(&rest, '-'))
        text = rest;
    return read_number(&text, 1, 2, &number) && number >= 1 && number <= MONTHS_PER_YEAR &&
           text.size == 0;
}

/* Whether text that fits no layout is certain to be no date in PostgreSQL either. */
static bool is_surely_invalid(Bytes text)
{
    if (is_incomplete_date(text))
        return true;
    while (text.size > 0) {
        Bytes word = scan_letters(&text);
        if (word_is_among(word, "now today tomorrow yesterday epoch infinity") ||
            scan_digits(&text).size > 0)
            return false;
        if (word.size == 0)
            text = (Bytes){text.data + 1, text.size - 1};
    }
    return true;
}

static bool resolve_date(const Reading *reading, int64_t *date)
{
    CivilDate civil = {
        .year = reading->is_bc ? 1 - (int64_t)reading->year : (int64_t)reading->year,
        .month = (int)reading->month,
        .day = (int)reading->day,
    };
    if (reading->year == 0 || civil.month < 1 || civil.month > MONTHS_PER_YEAR || civil.day < 1 ||
        civil.day > days_in_month(civil.year, civil.month))
        return false;
    *date = date_from_civil(civil);
    return true;
}

static bool resolve_time(const Reading *reading, int64_t *time)
{
    Clock clock = reading->clock;
    if (!clock_is_valid(clock) || clock_microseconds(clock) > MICROSECONDS_PER_DAY)
        return false;
    if (reading->is_am || reading->is_pm) {
        if (clock.hours > 12)
            return false;
        clock.hours = clock.hours % 12 + (reading->is_pm ? 12 : 0);
    }
    *time = (int64_t)clock_microseconds(clock);
    return true;
}

static Error *out_of_range(Arena *arena, const char *sqlstate, const char *what, Bytes text)
{
    return error_new(arena, sqlstate, "%s out of range: \"%.*s\"", what, BYTES_ARGUMENTS(text));
}

static Error *resolve_timestamp(Arena *arena, const TimeZone *zone, TypeId type,
                                const Reading *reading, Int128 local, int64_t *result)
{
    if (type == TYPE_TIMESTAMPTZ && reading->zone_sign != 0)
        local -= reading->zone_sign * (int64_t)(60 * reading->zone_hours + reading->zone_minutes) *
                 MICROSECONDS_PER_MINUTE;
    else if (type == TYPE_TIMESTAMPTZ && local >= TIMESTAMP_FIRST && local < TIMESTAMP_END)
        local = timestamptz_from_local(zone, (int64_t)local);
    return timestamp_make(arena, local, result);
}

Error *datetime_parse(Arena *arena, const Conventions *conventions, int64_t now, Type type,
                      Bytes text, int64_t *result)
{
    (void)now;
    Reading reading = {0};
    Bytes trimmed = input_trimmed(text);
    if (type.id != TYPE_TIME && word_is_among(trimmed, "infinity -infinity")) {
        *result = *trimmed.data == '-' ? TIMESTAMP_MINUS_INFINITY : TIMESTAMP_INFINITY;
        if (type.id == TYPE_DATE)
            *result = timestamp_to_date(*result);
        return NULL;
    }
    if (type.id == TYPE_TIME)
        trimmed = bytes_join(arena, bytes_of_text("2000-01-01 "), trimmed);
    if (!read_all(arena, trimmed, &reading))
        return is_surely_invalid(trimmed) ? input_syntax_error(arena, type.id, text)
                                          : input_unsupported(arena, type.id, text);
    if (reading.zone_hours > 15 || reading.zone_minutes > 59)
        return out_of_range(arena, SQLSTATE_INVALID_TIME_ZONE_DISPLACEMENT_VALUE,
                            "time zone displacement", text);
    int64_t date = 0;
    int64_t time = 0;
    if (!resolve_date(&reading, &date) || !resolve_time(&reading, &time))
        return out_of_range(arena, SQLSTATE_DATETIME_FIELD_OVERFLOW, "date/time field value", text);

    if (type.id == TYPE_DATE && (date < DATE_FIRST || date >= DATE_END))
        return out_of_range(arena, SQLSTATE_DATETIME_FIELD_OVERFLOW, "date", text);
    *result = type.id == TYPE_DATE ? date : time;
    if (type.id == TYPE_DATE || type.id == TYPE_TIME)
        return NULL;
    return resolve_timestamp(arena, &conventions->zone, type.id, &reading,
                             (Int128)date * MICROSECONDS_PER_DAY + time, result);
}

/* Returns the era, for the caller to append last. */
static const char *format_calendar_date(Buffer *out, int64_t date)
{
    CivilDate civil = date_to_civil(date);
    bool is_bc = civil.year <= 0;
    buffer_format(out, "%04" PRId64 "-%02d-%02d", is_bc ? 1 - civil.year : civil.year, civil.month,
                  civil.day);
    return is_bc ? " BC" : "";
}

static void format_offset(Buffer *out, int32_t seconds)
{
    int32_t size = seconds < 0 ? -seconds : seconds;
    buffer_format(out, "%c%02d", seconds < 0 ? '-' : '+', size / 3600);
    if (size % 3600 != 0)
        buffer_format(out, ":%02d", size / 60 % 60);
    if (size % 60 != 0)
        buffer_format(out, ":%02d", size % 60);
}

void datetime_format(Buffer *out, const Conventions *conventions, TypeId type, int64_t value)
{
    if (type == TYPE_TIME) {
        clock_format(out, (uint64_t)value);
        return;
    }
    if (type == TYPE_DATE ? !date_is_finite(value) : !timestamp_is_finite(value)) {
        buffer_append_text(out, value < 0 ? "-infinity" : "infinity");
        return;
    }
    int32_t offset =
        type == TYPE_TIMESTAMPTZ ? time_zone_offset(&conventions->zone, value).seconds : 0;
    value += offset * MICROSECONDS_PER_SECOND;
    const char *era =
        format_calendar_date(out, type == TYPE_DATE ? value : timestamp_to_date(value));
    if (type != TYPE_DATE) {
        buffer_append_byte(out, ' ');
        clock_format(out, (uint64_t)floor_modulo(value, MICROSECONDS_PER_DAY));
    }
    if (type == TYPE_TIMESTAMPTZ)
        format_offset(out, offset);
    buffer_append_text(out, era);
}
