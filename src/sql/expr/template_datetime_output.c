/* to_char of a timestamp or an interval (FUNC-50). */
#include <inttypes.h>
#include <string.h>

#include "sql/expr/strings.h"
#include "sql/expr/template_datetime.h"
#include "sql/types/calendar.h"

/* An interval fills in the same fields, each with its own sign. */
typedef struct Moment {
    TypeId type;
    const TimeZone *zone;
    int64_t instant;
    int32_t offset;
    int64_t date;
    CivilDate civil;
    int64_t time;
} Moment;

static int64_t extract(DateField field, const Moment *moment)
{
    return (int64_t)date_extract(field, moment->date).coefficient;
}

static int64_t power_of_ten(int exponent)
{
    return exponent == 0 ? 1 : 10 * power_of_ten(exponent - 1);
}

static int64_t day_of_year(const Moment *moment, Reckoning reckoning)
{
    CivilDate civil = moment->civil;
    if (moment->type == TYPE_INTERVAL)
        return (civil.year * MONTHS_PER_YEAR + civil.month) * DAYS_PER_MONTH + civil.day;
    if (reckoning == GREGORIAN)
        return extract(FIELD_DAY_OF_YEAR, moment);
    return 7 * (extract(FIELD_WEEK, moment) - 1) + extract(FIELD_ISO_DAY_OF_WEEK, moment);
}

/* Without its era. */
static int64_t year_of(const Moment *moment, Reckoning reckoning)
{
    if (moment->type == TYPE_INTERVAL)
        return moment->civil.year;
    int64_t year = extract(reckoning == ISO_WEEKS ? FIELD_ISO_YEAR : FIELD_YEAR, moment);
    return year < 0 ? -year : year;
}

/* The number that a pattern shows, or the position of its word. */
static int64_t measure(const Moment *moment, const Pattern *pattern)
{
    bool is_iso = pattern->reckoning == ISO_WEEKS;
    int64_t hours = moment->time / MICROSECONDS_PER_HOUR;
    switch (pattern->quantity) {
    case OF_HOUR:
        return hours;
    case OF_HOUR_OF_TWELVE:
        return hours % 12 == 0 ? 12 : hours % 12;
    case OF_MERIDIEM:
        return hours % 24 >= 12;
    case OF_MINUTE:
        return moment->time / MICROSECONDS_PER_MINUTE % 60;
    case OF_SECOND:
        return moment->time / MICROSECONDS_PER_SECOND % 60;
    case OF_SECOND_OF_DAY:
        return moment->time / MICROSECONDS_PER_SECOND;
    case OF_YEAR:
    case OF_YEAR_WITH_COMMA:
        return year_of(moment, pattern->reckoning);
    case OF_CENTURY:
        return moment->type == TYPE_INTERVAL ? moment->civil.year / 100
                                             : extract(FIELD_CENTURY, moment);
    case OF_ERA:
        return moment->civil.year <= 0;
    case OF_QUARTER:
        return (moment->civil.month - 1) / 3 + 1;
    case OF_MONTH:
        return moment->civil.month;
    case OF_MONTH_NAME:
    case OF_ROMAN_MONTH:
        if (moment->civil.month == 0 && moment->civil.year < 0)
            return 0;
        return floor_modulo(moment->civil.month - (moment->civil.month >= 0), MONTHS_PER_YEAR);
    case OF_WEEK:
        return (day_of_year(moment, pattern->reckoning) - 1) / 7 + 1;
    case OF_WEEK_OF_MONTH:
        return ((int64_t)moment->civil.day - 1) / 7 + 1;
    case OF_DAY:
        return moment->civil.day;
    case OF_DAY_OF_YEAR:
        return day_of_year(moment, pattern->reckoning);
    case OF_JULIAN_DAY:
        return extract(FIELD_JULIAN, moment);
    case OF_DAY_OF_WEEK:
        return day_of_week(moment->date - is_iso) + 1;
    case OF_DAY_NAME:
        return day_of_week(moment->date);
    default:
        return moment->time % MICROSECONDS_PER_SECOND / power_of_ten(6 - pattern->width);
    }
}

/* In some patterns a minus sign takes the place of a digit, and in others it comes on top. */
static int padded_width(const Token *token, int64_t number)
{
    switch (token->pattern->quantity) {
    case OF_MILLISECONDS:
    case OF_FRACTION:
    case OF_ROUNDED_FRACTION:
        return token->pattern->width;
    case OF_SECOND_OF_DAY:
        return 0;
    case OF_DAY:
    case OF_DAY_OF_YEAR:
    case OF_WEEK:
        return token->is_filled ? token->pattern->width : 0;
    default:
        return token->is_filled && token->pattern->width > 1 ? token->pattern->width + (number < 0)
                                                             : 0;
    }
}

static void append_number(Buffer *out, const Token *token, const Moment *moment)
{
    const Pattern *pattern = token->pattern;
    int64_t number = measure(moment, pattern);
    int width = padded_width(token, pattern->quantity == OF_HOUR_OF_TWELVE
                                        ? moment->time / MICROSECONDS_PER_HOUR
                                        : number);
    if (pattern->quantity == OF_YEAR && pattern->width < 4)
        number %= power_of_ten(pattern->width);

    size_t start = out->size;
    if (pattern->quantity == OF_YEAR_WITH_COMMA)
        buffer_format(out, "%" PRId64 ",%03" PRId64, number / 1000, number % 1000);
    else
        buffer_format(out, "%0*" PRId64, width, number);
    if (token->is_ordinal)
        append_in_case(out, ordinal_suffix(bytes_from(buffer_bytes(out), start)),
                       token->ordinal_case);
}

static void append_word(Buffer *out, const Token *token, const char *word)
{
    append_in_case(out, word, token->letter_case);
    bool is_padded =
        token->pattern->quantity == OF_ROMAN_MONTH ? token->is_filled : !token->is_trimmed;
    if (is_padded)
        buffer_format(out, "%*s", token->pattern->width - (int)strlen(word), "");
}

static void append_zone(Buffer *out, const Token *token, const Moment *moment)
{
    Quantity quantity = token->pattern->quantity;
    int minutes = (moment->offset < 0 ? -moment->offset : moment->offset) / 60;
    if (quantity == OF_ZONE_NAME && moment->type == TYPE_TIMESTAMPTZ) {
        Buffer name = {.arena = out->arena};
        time_zone_abbreviate(&name, moment->zone, moment->instant);
        append_in_case(out, buffer_text(&name), token->letter_case);
    }
    if (quantity == OF_ZONE_HOURS || quantity == OF_ZONE_OFFSET)
        buffer_format(out, "%c%0*d", moment->offset < 0 ? '-' : '+',
                      token->is_filled || quantity == OF_ZONE_HOURS ? 2 : 0, minutes / 60);
    if (quantity == OF_ZONE_OFFSET && moment->offset % 3600 != 0)
        buffer_format(out, ":%02d", minutes % 60);
    if (quantity == OF_ZONE_MINUTES)
        buffer_format(out, "%02d", minutes % 60);
}

static Error *check_suits_interval(Arena *arena, const Pattern *pattern)
{
    if (pattern->quantity >= OF_DAY_OF_WEEK)
        return error_new(arena, SQLSTATE_INVALID_DATETIME_FORMAT,
                         "invalid format specification for an interval value");
    if (pattern->reckoning == ISO_WEEKS || pattern->quantity == OF_JULIAN_DAY)
        return error_unsupported(arena, "the pattern %s for an interval", pattern->keyword);
    return NULL;
}

static bool shows_nothing(const Moment *moment, Quantity quantity)
{
    if (quantity == OF_QUARTER || (quantity == OF_ROMAN_MONTH && moment->civil.year == 0))
        return moment->civil.month == 0;
    return quantity == OF_NOTHING;
}

static Error *append_pattern(Buffer *out, const Token *token, const Moment *moment)
{
    const Pattern *pattern = token->pattern;
    const char *const *words = pattern_words(pattern);
    if (moment->type == TYPE_INTERVAL)
        TRY(check_suits_interval(out->arena, pattern));
    if (pattern->quantity >= OF_ZONE_NAME)
        append_zone(out, token, moment);
    else if (shows_nothing(moment, pattern->quantity))
        return NULL;
    else if (words)
        append_word(out, token, words[measure(moment, pattern)]);
    else
        append_number(out, token, moment);
    return check_result_size(out->arena, out->size);
}

static Moment moment_of(const TimeZone *zone, TypeId type, Value value)
{
    Moment moment = {.type = type, .zone = zone};
    if (type == TYPE_INTERVAL) {
        moment.civil = (CivilDate){value.interval.months / MONTHS_PER_YEAR,
                                   value.interval.months % MONTHS_PER_YEAR, value.interval.days};
        moment.time = value.interval.microseconds;
        return moment;
    }
    moment.instant = value.integer;
    moment.offset = type == TYPE_TIMESTAMPTZ ? time_zone_offset(zone, value.integer) : 0;
    int64_t local = value.integer + moment.offset * MICROSECONDS_PER_SECOND;
    moment.date = timestamp_to_date(local);
    moment.civil = date_to_civil(moment.date);
    moment.time = floor_modulo(local, MICROSECONDS_PER_DAY);
    return moment;
}

Error *datetime_to_text(Arena *arena, const TimeZone *zone, TypeId type, Value value,
                        Bytes template, Bytes *text)
{
    Moment moment = moment_of(zone, type, value);
    Buffer out = {.arena = arena};
    for (Token token; template_take_token(arena, &template, &token);)
        TRY(token.pattern ? append_pattern(&out, &token, &moment)
                          : result_append(&out, token.literal));
    *text = buffer_bytes(&out);
    return NULL;
}
