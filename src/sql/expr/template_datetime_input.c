/* to_date and to_timestamp (FUNC-51, FUNC-52). */
#include <string.h>

#include "sql/expr/strings.h"
#include "sql/expr/template_datetime.h"
#include "sql/types/calendar.h"
#include "sql/types/scan.h"

enum {
    LATEST_YEAR = 6000000 /* past every date, and near enough for any arithmetic */
};

typedef struct Reader {
    Arena *arena;
    Bytes text;
    Bytes rest;
    Bytes template;
    bool is_strict;
    int64_t spare_skips; /* blanks and separators passed beyond those that the template has */

    /* As in PostgreSQL, a field of zero counts as one that was not given. */
    int64_t fields[QUANTITY_COUNT];
    Reckoning reckoning;
    bool has_twelve_hours;
    int year_width;
    int rounded_scale;
    int zone_sign;
} Reader;

static Error *invalid_value(const Reader *reader, const Pattern *pattern, Bytes text)
{
    return error_new(
        reader->arena, SQLSTATE_INVALID_DATETIME_FORMAT, "invalid value \"%.*s\" for \"%s\"",
        (int)text_offset(text, (size_t)pattern->width), (const char *)text.data, pattern->keyword);
}

static Error *out_of_range(const Reader *reader)
{
    return error_new(reader->arena, SQLSTATE_DATETIME_FIELD_OVERFLOW,
                     "date/time field value out of range: \"%.*s\"", BYTES_ARGUMENTS(reader->text));
}

/* Several patterns give one field. */
static Quantity field_of(Quantity quantity)
{
    switch (quantity) {
    case OF_HOUR_OF_TWELVE:
        return OF_HOUR;
    case OF_YEAR_WITH_COMMA:
        return OF_YEAR;
    case OF_ROUNDED_FRACTION:
        return OF_FRACTION;
    case OF_DAY_NAME:
        return OF_DAY_OF_WEEK;
    case OF_MONTH_NAME:
    case OF_ROMAN_MONTH:
        return OF_MONTH;
    default:
        return quantity;
    }
}

static Error *set_field(Reader *reader, const Pattern *pattern, int64_t value)
{
    Quantity quantity = field_of(pattern->quantity);
    if (reader->fields[quantity] != 0 && reader->fields[quantity] != value)
        return error_new(reader->arena, SQLSTATE_INVALID_DATETIME_FORMAT,
                         "conflicting values for \"%s\" field in formatting string",
                         pattern->keyword);
    reader->fields[quantity] = value;
    return NULL;
}

/* The longest that fits, since one Roman numeral may start another. */
static Error *read_word(Reader *reader, const Pattern *pattern, const char *const *words)
{
    size_t best_size = 0;
    int64_t best = 0;
    for (int64_t i = 0; words[i]; i++) {
        size_t size = strlen(words[i]);
        if (size > best_size && size <= reader->rest.size &&
            bytes_equal(text_in_upper_case(reader->arena, bytes_before(reader->rest, size)),
                        bytes_of_text(words[i]))) {
            best = i;
            best_size = size;
        }
    }
    if (best_size == 0)
        return invalid_value(reader, pattern, reader->rest);
    reader->rest = bytes_from(reader->rest, best_size);
    bool is_flag = pattern->quantity == OF_ERA || pattern->quantity == OF_MERIDIEM;
    return set_field(reader, pattern, is_flag ? best : best + 1);
}

/* Whether a number must keep to its width, because digits come next. */
static bool runs_into_digits(const Reader *reader, const Token *token)
{
    Bytes template = reader->template;
    Token next = {0};
    if (!token->is_filled || token->is_ordinal)
        return false;
    while (!next.pattern && next.literal.size == 0) {
        if (!template_take_token(reader->arena, &template, &next))
            return false;
    }
    if (!next.pattern)
        return is_digit(*next.literal.data);
    Quantity quantity = next.pattern->quantity;
    return !pattern_words(next.pattern) && quantity != OF_NOTHING &&
           (quantity < OF_ZONE_NAME || quantity == OF_ZONE_MINUTES);
}

static bool scan_integer(Bytes *text, int64_t *number)
{
    scan_spaces(text);
    int64_t sign = scan_minus(text) ? -1 : 1;
    Bytes digits = scan_digits(text);
    *number = sign * (int64_t)MIN(digits_value(digits), UINT32_MAX);
    return digits.size > 0;
}

/* `size` counts all that it takes, blanks and sign too. */
static Error *read_integer(Reader *reader, const Token *token, int64_t *number, size_t *size)
{
    const Pattern *pattern = token->pattern;
    Bytes start = reader->rest;
    scan_spaces(&reader->rest);
    Bytes field = reader->rest;
    bool is_fixed = runs_into_digits(reader, token);
    if (is_fixed && field.size < (size_t)pattern->width)
        return error_new(reader->arena, SQLSTATE_INVALID_DATETIME_FORMAT,
                         "source string too short for \"%s\" formatting field", pattern->keyword);
    if (is_fixed)
        field.size = (size_t)pattern->width;

    Bytes unread = field;
    if (!scan_integer(&unread, number) || (is_fixed && unread.size > 0))
        return invalid_value(reader, pattern, reader->rest);
    if (!integer_fits(TYPE_INTEGER, *number))
        return error_new(reader->arena, SQLSTATE_DATETIME_FIELD_OVERFLOW,
                         "value for \"%s\" in source string is out of range", pattern->keyword);
    reader->rest = bytes_from(reader->rest, field.size - unread.size);
    *size = start.size - reader->rest.size;
    return NULL;
}

static Error *read_year_with_comma(Reader *reader, const Pattern *pattern, int64_t *year)
{
    int64_t thousands = 0;
    if (scan_integer(&reader->rest, &thousands) && scan_byte(&reader->rest, ',')) {
        scan_spaces(&reader->rest);
        Bytes unread = bytes_before(reader->rest, MIN(reader->rest.size, 3));
        Bytes beyond = bytes_from(reader->rest, unread.size);
        if (scan_integer(&unread, year)) {
            reader->rest = bytes_from(reader->rest, reader->rest.size - beyond.size - unread.size);
            *year += 1000 * thousands;
            return NULL;
        }
    }
    return error_new(reader->arena, SQLSTATE_INVALID_DATETIME_FORMAT,
                     "invalid input string for \"%s\"", pattern->keyword);
}

/* A minus may already have been passed as a separator. */
static int read_zone_sign(Reader *reader)
{
    if (starts_with_byte(reader->rest, '+') || starts_with_byte(reader->rest, '-') ||
        starts_with_byte(reader->rest, ' '))
        return *take_character(&reader->rest).data == '-' ? -1 : 1;
    return reader->spare_skips > 0 && reader->rest.data[-1] == '-' ? -1 : 1;
}

static int64_t year_nearest_2020(int64_t digits)
{
    if (digits < 100)
        return digits + (digits < 70 ? 2000 : 1900);
    return digits >= 1000 ? digits : digits + (digits < 520 ? 2000 : 1000);
}

/* Turns a field that was just read, from `size` characters, into what it means. */
static void interpret(Reader *reader, const Pattern *pattern, size_t size)
{
    Quantity quantity = field_of(pattern->quantity);
    int64_t *field = &reader->fields[quantity];
    if (quantity == OF_YEAR)
        reader->year_width = pattern->width;
    if (quantity == OF_YEAR && pattern->width < 4 && size < 4)
        *field = year_nearest_2020(*field);
    if (quantity == OF_DAY_OF_WEEK && pattern->reckoning == ISO_WEEKS)
        *field = *field >= 7 ? 1 : *field + 1;
    for (; size < (quantity == OF_MILLISECONDS ? 3 : quantity == OF_FRACTION ? 6 : 0); size++)
        *field *= 10;
    if (pattern->quantity == OF_ROUNDED_FRACTION)
        reader->rounded_scale = pattern->width;
}

static Error *read_number(Reader *reader, const Token *token)
{
    const Pattern *pattern = token->pattern;
    int64_t number = 0;
    size_t size = 0;
    if (pattern->quantity == OF_ZONE_HOURS)
        reader->zone_sign = read_zone_sign(reader);
    if (pattern->quantity == OF_ZONE_MINUTES && reader->zone_sign == 0)
        reader->zone_sign = 1;
    TRY(pattern->quantity == OF_YEAR_WITH_COMMA ? read_year_with_comma(reader, pattern, &number)
                                                : read_integer(reader, token, &number, &size));
    if (token->is_ordinal && pattern->quantity < OF_ZONE_NAME)
        reader->rest = bytes_from(reader->rest, text_offset(reader->rest, 2));
    if (pattern->quantity != OF_QUARTER)
        TRY(set_field(reader, pattern, number));
    interpret(reader, pattern, size);
    return NULL;
}

static void skip_blanks(Reader *reader)
{
    size_t size = reader->rest.size;
    if (!reader->is_strict)
        scan_spaces(&reader->rest);
    reader->spare_skips += (int64_t)(size - reader->rest.size);
}

static Error *read_pattern(Reader *reader, const Token *token)
{
    const Pattern *pattern = token->pattern;
    Quantity quantity = pattern->quantity;
    reader->is_strict |= quantity == OF_NOTHING;
    reader->has_twelve_hours |= quantity == OF_HOUR_OF_TWELVE || quantity == OF_MERIDIEM;
    if (quantity == OF_NOTHING)
        return NULL;
    if (reader->reckoning == EITHER_RECKONING)
        reader->reckoning = pattern->reckoning;
    if (pattern->reckoning != EITHER_RECKONING && pattern->reckoning != reader->reckoning)
        return error_new(reader->arena, SQLSTATE_INVALID_DATETIME_FORMAT,
                         "invalid combination of date conventions");
    if (quantity == OF_ZONE_NAME || quantity == OF_ZONE_OFFSET)
        return error_new(reader->arena, SQLSTATE_FEATURE_NOT_SUPPORTED,
                         "formatting field \"%s\" is only supported in to_char", pattern->keyword);

    skip_blanks(reader);
    const char *const *words = pattern_words(pattern);
    TRY(words ? read_word(reader, pattern, words) : read_number(reader, token));
    reader->spare_skips = 0;
    skip_blanks(reader);
    return NULL;
}

static bool starts_with_separator(Bytes text)
{
    uint8_t byte = text.size > 0 ? *text.data : 0;
    return is_space(byte) || (byte > ' ' && byte < INT8_MAX && !is_letter(byte) && !is_digit(byte));
}

/* A separator passes any one separator, and other text any one character not yet passed. */
static void pass_literal(Reader *reader, const Token *token)
{
    if (!reader->is_strict && !token->is_quoted && starts_with_separator(token->literal)) {
        if (starts_with_separator(reader->rest))
            take_character(&reader->rest);
        else
            reader->spare_skips--;
        return;
    }
    for (size_t count = text_length(token->literal); count > 0; count--) {
        if (!reader->is_strict && reader->spare_skips > 0)
            reader->spare_skips--;
        else
            take_character(&reader->rest);
    }
}

/* Whichever of the text and the template is longer, its end is ignored. */
static Error *read_fields(Reader *reader)
{
    Token token;
    for (bool is_first = true;
         reader->rest.size > 0 && template_take_token(reader->arena, &reader->template, &token);
         is_first = false) {
        if (token.pattern) {
            TRY(read_pattern(reader, &token));
            continue;
        }
        if (is_first)
            skip_blanks(reader);
        pass_literal(reader, &token);
    }
    return NULL;
}

/* 0 is 1 BC. */
static int64_t resolve_year(const Reader *reader)
{
    int64_t sign = reader->fields[OF_ERA] ? -1 : 1;
    int64_t year = reader->fields[OF_YEAR];
    int64_t century = sign * reader->fields[OF_CENTURY];
    if (century == 0 || (year != 0 && reader->year_width > 2))
        return sign * year + (sign * year < 0);
    if (year == 0)
        return 100 * (century - (century > 0)) + 1;
    if (year % 100 == 0)
        return 100 * century + (century < 0);
    return century > 0 ? 100 * (century - 1) + year % 100 : 100 * (century + 1) - year % 100 + 1;
}

static int64_t first_iso_monday(int64_t year)
{
    int64_t fourth_of_january = date_from_civil((CivilDate){year, 1, 4});
    return fourth_of_january - day_of_week(fourth_of_january - 1);
}

/* A day of the year fills in only a month and a day that are still the first. */
static Error *apply_day_of_year(const Reader *reader, int64_t day, CivilDate *civil)
{
    if (civil->year == 0 && !reader->fields[OF_ERA])
        return error_new(reader->arena, SQLSTATE_INVALID_DATETIME_FORMAT,
                         "cannot calculate day of year without year information");
    if (reader->reckoning == ISO_WEEKS) {
        *civil = date_to_civil(first_iso_monday(civil->year) + day - 1);
        return NULL;
    }
    CivilDate found = date_to_civil(date_from_civil((CivilDate){civil->year, 1, 1}) + day - 1);
    if (found.year != civil->year)
        return out_of_range(reader);
    civil->month = civil->month > 1 ? civil->month : found.month;
    civil->day = civil->day > 1 ? civil->day : found.day;
    return NULL;
}

static Error *resolve_date(const Reader *reader, int64_t *date)
{
    const int64_t *fields = reader->fields;
    CivilDate civil = {resolve_year(reader), 1, 1};
    int64_t day_of_year = fields[OF_DAY_OF_YEAR];
    int64_t day = fields[OF_WEEK_OF_MONTH] ? 7 * fields[OF_WEEK_OF_MONTH] - 6 : fields[OF_DAY];
    if (civil.year < -LATEST_YEAR || civil.year > LATEST_YEAR || day != (int)day)
        return out_of_range(reader);
    if (fields[OF_JULIAN_DAY])
        civil = date_to_civil(fields[OF_JULIAN_DAY] - JULIAN_DAY_OF_2000);
    if (fields[OF_WEEK] && reader->reckoning == ISO_WEEKS) {
        int64_t weekday = fields[OF_DAY_OF_WEEK];
        int64_t since_monday = weekday == 0 ? 0 : weekday > 1 ? weekday - 2 : 6;
        civil =
            date_to_civil(first_iso_monday(civil.year) + 7 * (fields[OF_WEEK] - 1) + since_monday);
    } else if (fields[OF_WEEK]) {
        day_of_year = 7 * fields[OF_WEEK] - 6;
    }
    civil.day = day ? (int)day : civil.day;
    civil.month = fields[OF_MONTH] ? (int)fields[OF_MONTH] : civil.month;
    if (day_of_year && (civil.month <= 1 || civil.day <= 1))
        TRY(apply_day_of_year(reader, day_of_year, &civil));
    if (civil.month < 1 || civil.month > MONTHS_PER_YEAR || civil.day < 1 ||
        civil.day > days_in_month(civil.year, civil.month))
        return out_of_range(reader);
    *date = date_from_civil(civil);
    return NULL;
}

static Error *resolve_time(const Reader *reader, int64_t *time)
{
    const int64_t *fields = reader->fields;
    int64_t hour = fields[OF_HOUR] ? fields[OF_HOUR] : fields[OF_SECOND_OF_DAY] / 3600;
    int64_t minute = fields[OF_MINUTE] ? fields[OF_MINUTE] : fields[OF_SECOND_OF_DAY] / 60 % 60;
    int64_t second = fields[OF_SECOND] ? fields[OF_SECOND] : fields[OF_SECOND_OF_DAY] % 60;
    int64_t fraction = 1000 * fields[OF_MILLISECONDS] + fields[OF_FRACTION];
    if (reader->has_twelve_hours && (hour < 1 || hour > 12))
        return error_new(reader->arena, SQLSTATE_INVALID_DATETIME_FORMAT,
                         "hour \"%d\" is invalid for the 12-hour clock", (int)hour);
    if (reader->has_twelve_hours)
        hour = hour % 12 + 12 * fields[OF_MERIDIEM];
    if (hour < 0 || hour >= 24 || minute < 0 || minute >= 60 || second < 0 || second >= 60 ||
        fraction < 0 || fraction >= MICROSECONDS_PER_SECOND)
        return out_of_range(reader);
    *time = ((hour * 60 + minute) * 60 + second) * MICROSECONDS_PER_SECOND + fraction;
    return NULL;
}

Error *datetime_from_text(Arena *arena, const TimeZone *zone, TypeId type, Bytes text,
                          Bytes template, int64_t *result)
{
    Reader reader = {.arena = arena, .text = text, .rest = text, .template = template};
    int64_t date = 0;
    int64_t time = 0;
    TRY(read_fields(&reader));
    TRY(resolve_time(&reader, &time));
    TRY(resolve_date(&reader, &date));
    int64_t hours = reader.fields[OF_ZONE_HOURS];
    int64_t minutes = reader.fields[OF_ZONE_MINUTES];
    if (hours < 0 || hours > 15 || minutes < 0 || minutes >= 60)
        return error_new(arena, SQLSTATE_INVALID_TIME_ZONE_DISPLACEMENT_VALUE,
                         "time zone displacement out of range: \"%.*s\"", BYTES_ARGUMENTS(text));
    if (type == TYPE_DATE)
        return date_add_days(arena, 0, date, result);

    TRY(timestamp_make(arena, (Int128)date * MICROSECONDS_PER_DAY + time, result));
    if (reader.zone_sign != 0)
        *result -= reader.zone_sign * (60 * hours + minutes) * MICROSECONDS_PER_MINUTE;
    else
        *result = timestamptz_from_local(zone, *result);
    if (reader.rounded_scale > 0)
        *result = microseconds_round(*result, reader.rounded_scale);
    return timestamp_make(arena, *result, result);
}
