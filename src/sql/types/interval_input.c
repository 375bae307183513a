/* Reading intervals: a run of quantities, each with its unit written or implied (TYPE-20). */
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "sql/types/clock.h"
#include "sql/types/scan.h"

enum {
    INTERVAL_ROOM = 256 /* PostgreSQL refuses longer input */
};

/* One of each unit, as a count of the interval's part that it adds to. */
static const Interval units[] = {
    [FIELD_MICROSECOND] = {.microseconds = 1},
    [FIELD_MILLISECOND] = {.microseconds = 1000},
    [FIELD_SECOND] = {.microseconds = MICROSECONDS_PER_SECOND},
    [FIELD_MINUTE] = {.microseconds = MICROSECONDS_PER_MINUTE},
    [FIELD_HOUR] = {.microseconds = MICROSECONDS_PER_HOUR},
    [FIELD_DAY] = {.days = 1},
    [FIELD_WEEK] = {.days = 7},
    [FIELD_MONTH] = {.months = 1},
    [FIELD_YEAR] = {.months = 12},
    [FIELD_DECADE] = {.months = 120},
    [FIELD_CENTURY] = {.months = 1200},
    [FIELD_MILLENNIUM] = {.months = 12000},
};

/* Sets of units. No unit may be given twice, and a clock gives all of these. */
enum {
    SECOND_UNITS = 1 << FIELD_MICROSECOND | 1 << FIELD_MILLISECOND | 1 << FIELD_SECOND,
    CLOCK_UNITS = SECOND_UNITS | 1 << FIELD_MINUTE | 1 << FIELD_HOUR,
};

/* Stands for a unit where a number could have none, as before "ago". */
#define NO_UNIT FIELD_QUARTER

typedef struct Quantity {
    Int128 whole;
    double fraction; /* has the sign of the whole quantity */
} Quantity;

typedef struct Total {
    Int128 microseconds;
    Int128 days;
    Int128 months;
    Int128 years; /* apart, since PostgreSQL limits the years and the months singly */
} Total;

static bool fits_32_bits(Int128 number)
{
    return number == (int32_t)number;
}

static Verdict check_total(const Total *total)
{
    return in_range_if(total->microseconds == (int64_t)total->microseconds &&
                       fits_32_bits(total->days) && fits_32_bits(total->months) &&
                       fits_32_bits(total->years));
}

/* Halves round toward zero. */
static int64_t nearest_microsecond(double microseconds)
{
    double whole = trunc(microseconds);
    double fraction = microseconds - whole;
    return (int64_t)whole + (fraction > 0.5) - (fraction < -0.5);
}

/* A fraction of years rounds to months. Any other spills down into days and time. */
static Verdict add_quantity(Total *total, Quantity quantity, DateField field)
{
    Interval unit = units[field];
    Total whole = {quantity.whole * unit.microseconds, quantity.whole * unit.days, 0, 0};
    if (field >= FIELD_YEAR) {
        int32_t years = unit.months / MONTHS_PER_YEAR;
        whole.years = quantity.whole * years;
        total->months += (int64_t)rint(quantity.fraction * years * MONTHS_PER_YEAR);
    } else {
        whole.months = quantity.whole * unit.months;
        double days = quantity.fraction * (unit.months * DAYS_PER_MONTH + unit.days);
        total->days += (int64_t)days;
        total->microseconds +=
            nearest_microsecond((days - trunc(days)) * (double)MICROSECONDS_PER_DAY +
                                quantity.fraction * (double)unit.microseconds);
    }
    READ(check_total(&whole));
    *total = (Total){total->microseconds + whole.microseconds, total->days + whole.days,
                     total->months + whole.months, total->years + whole.years};
    return check_total(total);
}

/* The tokens are read from the right, so that each number finds its unit waiting. */
typedef struct Reader {
    Arena *arena;
    bool is_minute_to_second;
    bool is_all_negative;
    DateField unit;
    int given;
    bool is_ago;
    Total total;
} Reader;

static Verdict note_units(Reader *reader, int given)
{
    bool is_new = !(reader->given & given);
    reader->given |= given;
    return well_formed_if(is_new);
}

static bool is_negative(const Reader *reader, const Token *token)
{
    return token->sign == '-' || reader->is_all_negative;
}

static Verdict parse_clock(const Reader *reader, const Token *token, Int128 *microseconds)
{
    Clock clock;
    READ(clock_parse(reader->arena, token->text, reader->is_minute_to_second, &clock));
    *microseconds = clock_microseconds(clock);
    /* PostgreSQL prints the least interval so, and cannot read it back. We can. */
    return in_range_if(*microseconds <= (Int128)INT64_MAX + is_negative(reader, token));
}

/* As in PostgreSQL, it replaces any time that a fraction to its right has spilled. */
static Verdict add_clock(Reader *reader, const Token *token, Int128 microseconds)
{
    reader->total.microseconds = is_negative(reader, token) ? -microseconds : microseconds;
    reader->unit = FIELD_DAY;
    return note_units(reader, CLOCK_UNITS);
}

/* 1, 1.5, or the SQL standard's years-months. */
static Verdict read_number(Reader *reader, const Token *token)
{
    Bytes text = token->text;
    Quantity quantity = {.whole = digits_value(scan_digits(&text))};
    READ(in_range_if(quantity.whole <= (Int128)INT64_MAX + (token->sign == '-')));
    if (scan_byte(&text, '-')) {
        int64_t months = 0;
        bool has_minus = scan_byte(&text, '-');
        READ(scan_field(&text, &months));
        READ(in_range_if(months < (has_minus ? 1 : MONTHS_PER_YEAR)));
        quantity.whole = quantity.whole * MONTHS_PER_YEAR + months;
        reader->unit = FIELD_MONTH;
    } else {
        scan_fraction(reader->arena, &text, &quantity.fraction);
    }
    DateField unit = reader->unit;
    READ(well_formed_if(text.size == 0 && unit < COUNT_OF(units)));

    if (is_negative(reader, token))
        quantity = (Quantity){-quantity.whole, -quantity.fraction};
    READ(add_quantity(&reader->total, quantity, unit));
    if (unit == FIELD_HOUR)
        reader->unit = FIELD_DAY;
    return note_units(reader,
                      unit == FIELD_SECOND && quantity.fraction != 0 ? SECOND_UNITS : 1 << unit);
}

static Verdict read_word(Reader *reader, const Token *token)
{
    READ(well_formed_if(!token->sign && !word_is(token->text, "mm")));
    if (word_is(token->text, "ago")) {
        reader->is_ago = true;
        reader->unit = NO_UNIT;
        return VERDICT_READ;
    }
    return well_formed_if(date_field_named(token->text, &reader->unit) &&
                          (reader->unit <= FIELD_QUARTER || reader->unit >= FIELD_TIME_ZONE));
}

static Verdict read_token(Reader *reader, const Token *token)
{
    Int128 microseconds = 0;
    switch (token->kind) {
    case TOKEN_WORD:
        return read_word(reader, token);
    case TOKEN_CLOCK:
        READ(parse_clock(reader, token, &microseconds));
        return add_clock(reader, token, microseconds);
    case TOKEN_SIGNED:
        if (parse_clock(reader, token, &microseconds) == VERDICT_READ)
            return add_clock(reader, token, microseconds);
        return read_number(reader, token);
    default:
        return read_number(reader, token);
    }
}

/* In the SQL standard, a minus at the start is for all that follows. */
static bool has_only_a_leading_minus(const Tokens *tokens)
{
    for (size_t i = 1; i < tokens->count; i++) {
        if (tokens->items[i].sign)
            return false;
    }
    return tokens->count > 0 && tokens->items[0].sign == '-';
}

static Verdict read_quantities(Arena *arena, IntervalStyle style, Type type, Bytes text,
                               Total *total)
{
    Tokens tokens;
    READ(tokens_cut(text, INTERVAL_ROOM, &tokens));
    Reader reader = {
        .arena = arena,
        .is_minute_to_second = type.length == QUALIFIER_MINUTE_TO_SECOND,
        .is_all_negative =
            style == INTERVAL_STYLE_SQL_STANDARD && has_only_a_leading_minus(&tokens),
        .unit = interval_finest_field(type),
    };
    for (size_t i = tokens.count; i-- > 0;)
        READ(read_token(&reader, &tokens.items[i]));
    READ(well_formed_if(reader.given != 0));
    *total = reader.total;
    if (reader.is_ago)
        *total = (Total){-total->microseconds, -total->days, -total->months, -total->years};
    return check_total(total);
}

/* The date or the time of ISO 8601's forms. */
typedef struct Section {
    const char *designators;
    DateField designated[4];
    char separator;
    DateField fields[3];
    size_t compact_digits;
    DateField compact_fraction;
} Section;

static const Section date_section = {"YMWD", {FIELD_YEAR, FIELD_MONTH, FIELD_WEEK, FIELD_DAY},
                                     '-',    {FIELD_YEAR, FIELD_MONTH, FIELD_DAY},
                                     8,      FIELD_DAY};
static const Section time_section = {"HMS", {FIELD_HOUR, FIELD_MINUTE, FIELD_SECOND},
                                     ':',   {FIELD_HOUR, FIELD_MINUTE, FIELD_SECOND},
                                     6,     FIELD_MICROSECOND};

/* PostgreSQL reads these numbers whole, as doubles, which rounds the fraction. */
static Verdict scan_iso_number(const char **text, Quantity *quantity)
{
    READ(well_formed_if(**text && strchr("0123456789-.", **text)));
    char *end = NULL;
    errno = 0;
    double number = strtod(*text, &end);
    READ(well_formed_if(end != *text && errno == 0));
    READ(in_range_if(fabs(number) <= 1e15));
    *text = end;
    *quantity = (Quantity){(int64_t)number, number - trunc(number)};
    return VERDICT_READ;
}

static bool ends_section(const Section *section, const char *text)
{
    return *text == '\0' || (*text == 'T' && section == &date_section);
}

/* 00010203 or 040506 */
static Verdict add_compact(const Section *section, Quantity quantity, Total *total)
{
    const Int128 numbers[] = {quantity.whole / 10000, quantity.whole / 100 % 100,
                              quantity.whole % 100};
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        READ(add_quantity(total, (Quantity){numbers[i], 0}, section->fields[i]));
    return add_quantity(total, (Quantity){0, quantity.fraction}, section->compact_fraction);
}

/* 0001-02-03 or 04:05:06, or the start of one, after its first number. */
static Verdict read_separated(const Section *section, Quantity quantity, const char **text,
                              Total *total)
{
    for (size_t i = 0;; i++) {
        READ(add_quantity(total, quantity, section->fields[i]));
        if (ends_section(section, *text))
            return VERDICT_READ;
        READ(well_formed_if(i + 1 < COUNT_OF(section->fields) && *(*text)++ == section->separator));
        READ(scan_iso_number(text, &quantity));
    }
}

/* Up to the next T. */
static Verdict read_section(const Section *section, const char **text, Total *total)
{
    for (bool is_first = true; **text && **text != 'T'; is_first = false) {
        size_t digits = strspn(*text + (**text == '-'), "0123456789");
        Quantity quantity;
        READ(scan_iso_number(text, &quantity));
        const char *designator = **text ? strchr(section->designators, **text) : NULL;
        if (designator) {
            READ(add_quantity(total, quantity,
                              section->designated[designator - section->designators]));
            ++*text;
            continue;
        }
        READ(well_formed_if(is_first));
        if (ends_section(section, *text) && digits == section->compact_digits)
            return add_compact(section, quantity, total);
        return read_separated(section, quantity, text, total);
    }
    return VERDICT_READ;
}

/* P1Y2M3DT4H5M6S, P0001-02-03T04:05:06 or P00010203T040506 */
static Verdict read_iso_8601(const char *text, Total *total)
{
    *total = (Total){0};
    READ(well_formed_if(*text++ == 'P' && *text));
    READ(read_section(&date_section, &text, total));
    while (*text++ == 'T')
        READ(read_section(&time_section, &text, total));
    return VERDICT_READ;
}

Error *interval_parse(Arena *arena, const Conventions *conventions, Type type, Bytes text,
                      Interval *result)
{
    Total total = {0};
    Verdict verdict = read_quantities(arena, conventions->interval_style, type, text, &total);
    if (verdict == VERDICT_MALFORMED)
        verdict = read_iso_8601(bytes_to_text(arena, text), &total);
    if (verdict == VERDICT_MALFORMED)
        return input_syntax_error(arena, TYPE_INTERVAL, text);
    if (verdict != VERDICT_READ)
        return error_new(arena, SQLSTATE_INTERVAL_FIELD_OVERFLOW,
                         "interval field value out of range: \"%.*s\"", BYTES_ARGUMENTS(text));
    TRY(interval_from_parts(arena, (int64_t)(total.years * MONTHS_PER_YEAR + total.months),
                            (int64_t)total.days, total.microseconds, result));
    *result = interval_fit(type, *result);
    return NULL;
}
