/* Reading intervals: a run of quantities, each with its unit written or implied. */
#include <math.h>

#include "sql/types/clock.h"
#include "sql/types/interval.h"
#include "sql/types/scan.h"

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

typedef enum Outcome {
    READ,
    MALFORMED,
    OVERFLOWED,
    UNFAMILIAR,
} Outcome;

typedef struct Quantity {
    Int128 whole;
    double fraction; /* has the sign of the whole quantity */
    DateField unit;
    bool has_unit;
    bool is_clock; /* then it counts microseconds */
} Quantity;

typedef struct Reader {
    Arena *arena;
    Bytes rest;
    bool is_minute_to_second;
    Quantity quantities[COUNT_OF(units)];
    size_t count;
    bool is_ago;
} Reader;

typedef struct Total {
    Int128 microseconds;
    Int128 days;
    Int128 months;
    Int128 months_of_years; /* apart, since PostgreSQL limits the years and the months singly */
} Total;

static bool at_separator(Bytes text)
{
    return text.size == 0 || scan_spaces(&text) || scan_byte(&text, ',');
}

static void skip_separators(Bytes *text)
{
    while (scan_spaces(text) || scan_byte(text, ',') || scan_byte(text, '@'))
        continue;
}

static Outcome read_decimal(Reader *reader, Quantity *quantity)
{
    Bytes start = reader->rest;
    quantity->whole = digits_value(scan_digits(&reader->rest));
    scan_fraction(reader->arena, &reader->rest, &quantity->fraction);
    start.size -= reader->rest.size;
    bool ends_in_digit = start.size > 0 && start.data[start.size - 1] != '.';
    return ends_in_digit ? READ : UNFAMILIAR;
}

/* The months of the SQL standard's "years-months", after its hyphen. */
static Outcome read_months(Reader *reader, Quantity *quantity)
{
    Bytes digits = scan_digits(&reader->rest);
    if (digits.size == 0 || !at_separator(reader->rest))
        return UNFAMILIAR;
    quantity->whole = quantity->whole * MONTHS_PER_YEAR + digits_value(digits);
    quantity->unit = FIELD_MONTH;
    quantity->has_unit = true;
    return digits_value(digits) < MONTHS_PER_YEAR ? READ : OVERFLOWED;
}

static Outcome read_unsigned(Reader *reader, Quantity *quantity)
{
    Clock clock;
    if (clock_scan(reader->arena, &reader->rest, &clock)) {
        if (clock.has_two_fields && reader->is_minute_to_second)
            clock = (Clock){.minutes = clock.hours, .seconds = clock.minutes};
        *quantity = (Quantity){
            .whole = clock_microseconds(clock),
            .unit = FIELD_MICROSECOND,
            .has_unit = true,
            .is_clock = true,
        };
        return clock_is_valid(clock) ? READ : OVERFLOWED;
    }
    Bytes after_digits = reader->rest;
    Bytes digits = scan_digits(&after_digits);
    if (digits.size > 0 && scan_byte(&after_digits, '-')) {
        quantity->whole = digits_value(digits);
        reader->rest = after_digits;
        return read_months(reader, quantity);
    }
    return read_decimal(reader, quantity);
}

static void negate(Quantity *quantity)
{
    quantity->whole = -quantity->whole;
    quantity->fraction = -quantity->fraction;
}

static Outcome read_quantity(Reader *reader)
{
    if (reader->count == COUNT_OF(reader->quantities))
        return MALFORMED;
    Quantity *quantity = &reader->quantities[reader->count++];
    bool negative = scan_byte(&reader->rest, '-');
    bool has_sign = negative || scan_byte(&reader->rest, '+');
    scan_spaces(&reader->rest);
    if (has_sign && scan_byte(&reader->rest, '.'))
        return MALFORMED;

    Outcome outcome = read_unsigned(reader, quantity);
    if (outcome == OVERFLOWED && has_sign && quantity->is_clock)
        return MALFORMED;
    if (negative)
        negate(quantity);
    Bytes next = reader->rest;
    if (outcome == READ && !at_separator(next) && scan_letters(&next).size == 0)
        return UNFAMILIAR;
    return outcome;
}

static Outcome read_word(Reader *reader, Bytes word)
{
    /* Only a few one-letter units may run into the next number, as in 1h30m. */
    Bytes next = reader->rest;
    if (!at_separator(next) && !(word_is_among(word, "y d h m s") && scan_digits(&next).size > 0))
        return UNFAMILIAR;

    DateField unit = FIELD_SECOND;
    bool is_ago = word_is(word, "ago");
    if (!is_ago && !date_field_named(word, &unit))
        return MALFORMED;
    if (reader->count == 0)
        return input_trimmed(reader->rest).size == 0 ? MALFORMED : UNFAMILIAR;

    Quantity *last = &reader->quantities[reader->count - 1];
    if (is_ago) {
        reader->is_ago = true;
        return last->has_unit ? READ : MALFORMED;
    }
    if (last->has_unit)
        return UNFAMILIAR;
    last->unit = unit;
    last->has_unit = true;
    return unit < COUNT_OF(units) ? READ : MALFORMED;
}

static Outcome read_quantities(Reader *reader)
{
    Outcome outcome = READ;
    for (skip_separators(&reader->rest); outcome == READ && reader->rest.size > 0;
         skip_separators(&reader->rest)) {
        Bytes word = scan_letters(&reader->rest);
        outcome = word.size > 0 ? read_word(reader, word) : read_quantity(reader);
    }
    return outcome;
}

static bool read_iso_unit(Bytes *text, bool in_time, DateField *unit)
{
    static const struct {
        char letter;
        bool in_time;
        DateField unit;
    } designators[] = {
        {'Y', false, FIELD_YEAR},  {'M', false, FIELD_MONTH}, {'W', false, FIELD_WEEK},
        {'D', false, FIELD_DAY},   {'H', true, FIELD_HOUR},   {'M', true, FIELD_MINUTE},
        {'S', true, FIELD_SECOND},
    };
    for (size_t i = 0; i < COUNT_OF(designators); i++) {
        *unit = designators[i].unit;
        if (designators[i].in_time == in_time && scan_byte(text, designators[i].letter))
            return true;
    }
    return false;
}

/* ISO 8601 with designators, after its P: 1Y2M3DT4H5M6S. */
static Outcome read_iso_quantities(Reader *reader)
{
    bool in_time = false;
    int seen = 0;
    while (reader->rest.size > 0) {
        in_time |= scan_byte(&reader->rest, 'T');
        Quantity quantity = {.has_unit = true};
        bool negative = scan_byte(&reader->rest, '-');
        if (read_decimal(reader, &quantity) != READ ||
            !read_iso_unit(&reader->rest, in_time, &quantity.unit) || seen & 1 << quantity.unit)
            return UNFAMILIAR;

        /* PostgreSQL reads these numbers whole, as doubles, which rounds the fraction. */
        double whole = (double)quantity.whole;
        quantity.fraction = (whole + quantity.fraction) - whole;
        if (negative)
            negate(&quantity);
        seen |= 1 << quantity.unit;
        reader->quantities[reader->count++] = quantity;
    }
    return READ;
}

/* Halves round toward zero. */
static int64_t nearest_microsecond(double microseconds)
{
    double whole = trunc(microseconds);
    double fraction = microseconds - whole;
    return (int64_t)whole + (fraction > 0.5) - (fraction < -0.5);
}

/* A fraction of years rounds to months. Any other spills down into days and time. */
static void add_quantity(Total *total, const Quantity *quantity)
{
    Interval unit = units[quantity->unit];
    if (quantity->unit >= FIELD_YEAR) {
        int32_t years = unit.months / MONTHS_PER_YEAR;
        total->months_of_years += quantity->whole * unit.months;
        total->months += (int64_t)rint(quantity->fraction * years * MONTHS_PER_YEAR);
        return;
    }
    double days = quantity->fraction * (unit.months * DAYS_PER_MONTH + unit.days);
    double microseconds = (days - trunc(days)) * (double)MICROSECONDS_PER_DAY +
                          quantity->fraction * (double)unit.microseconds;
    total->months += quantity->whole * unit.months;
    total->days += quantity->whole * unit.days + (int64_t)days;
    total->microseconds += quantity->whole * unit.microseconds + nearest_microsecond(microseconds);
}

static bool total_fits(const Total *total)
{
    Int128 years = total->months_of_years / MONTHS_PER_YEAR;
    return total->microseconds == (int64_t)total->microseconds &&
           total->days == (int32_t)total->days && total->months == (int32_t)total->months &&
           years == (int32_t)years;
}

static int units_given(const Quantity *quantity)
{
    if (quantity->is_clock)
        return CLOCK_UNITS;
    if (quantity->unit == FIELD_SECOND && quantity->fraction != 0)
        return SECOND_UNITS;
    return 1 << quantity->unit;
}

/* Works from the right, since a bare number is in days if hours follow, or in `unit` if last. */
static Outcome add_quantities(Reader *reader, DateField unit, Total *total)
{
    int given = 0;
    for (size_t i = reader->count; i-- > 0;) {
        Quantity *quantity = &reader->quantities[i];
        if (!quantity->has_unit)
            quantity->unit = unit;
        unit = quantity->is_clock || quantity->unit == FIELD_HOUR ? FIELD_DAY : quantity->unit;

        /* PostgreSQL loses the time that spilled from a fraction to the right of a clock. */
        if (quantity->is_clock && total->microseconds != 0 && !(given & CLOCK_UNITS))
            return UNFAMILIAR;
        add_quantity(total, quantity);
        if (!total_fits(total))
            return OVERFLOWED;
        if (given & units_given(quantity))
            return MALFORMED;
        given |= units_given(quantity);
    }
    if (reader->is_ago)
        *total =
            (Total){-total->microseconds, -total->days, -total->months, -total->months_of_years};
    return total_fits(total) ? READ : OVERFLOWED;
}

static Outcome read_total(Reader *reader, DateField bare_unit, Total *total)
{
    bool is_iso = scan_byte(&reader->rest, 'P');
    Outcome outcome = is_iso ? read_iso_quantities(reader) : read_quantities(reader);
    if (outcome == READ && reader->count == 0)
        return MALFORMED;
    return outcome == READ ? add_quantities(reader, bare_unit, total) : outcome;
}

static void drop_finer_than(DateField field, Interval *interval)
{
    Interval unit = units[field];
    if (unit.months > 0)
        *interval = (Interval){.months = interval->months - interval->months % unit.months};
    else if (unit.days > 0)
        interval->microseconds = 0;
    else if (field != FIELD_SECOND)
        interval->microseconds -= interval->microseconds % unit.microseconds;
}

Error *interval_parse_qualified(Arena *arena, Bytes text, DateField first, DateField last,
                                Interval *result)
{
    ASSERT(last >= FIELD_SECOND && last <= first && first <= FIELD_YEAR);
    Reader reader = {
        .arena = arena,
        .rest = text,
        .is_minute_to_second = first == FIELD_MINUTE && last == FIELD_SECOND,
    };
    Total total = {0};
    switch (read_total(&reader, last, &total)) {
    case MALFORMED:
        return input_syntax_error(arena, TYPE_INTERVAL, text);
    case UNFAMILIAR:
        return input_unsupported(arena, TYPE_INTERVAL, text);
    case OVERFLOWED:
        return error_new(arena, SQLSTATE_INTERVAL_FIELD_OVERFLOW,
                         "interval field value out of range: \"%.*s\"", BYTES_ARGUMENTS(text));
    case READ:
        break;
    }
    TRY(interval_from_parts(arena, (int64_t)(total.months_of_years + total.months),
                            (int64_t)total.days, total.microseconds, result));
    drop_finer_than(last, result);
    return NULL;
}

Error *interval_parse(Arena *arena, Bytes text, Interval *result)
{
    return interval_parse_qualified(arena, text, FIELD_YEAR, FIELD_SECOND, result);
}
