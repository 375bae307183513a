/* What the numbers in a date or a time stand for (TYPE-16). */
#include <math.h>
#include <string.h>

#include "sql/types/datetime_reading.h"
#include "sql/types/scan.h"

enum {
    MOST_OFFSET_HOURS = 15,
    COMPACT_DIGITS = 6, /* of YYMMDD, and of HHMMSS */
};

Verdict reading_add(Reading *reading, unsigned parts)
{
    bool is_new = !(reading->parts & parts);
    reading->parts |= parts;
    return well_formed_if(is_new);
}

Verdict reading_add_date(Reading *reading, int64_t date)
{
    CivilDate civil = date_to_civil(date);
    reading->year = civil.year;
    reading->month = civil.month;
    reading->day = civil.day;
    return reading_add(reading, PARTS_OF_DATE);
}

static Verdict add_field(Reading *reading, unsigned part, int64_t *field, int64_t number)
{
    *field = number;
    return reading_add(reading, part);
}

Verdict read_offset(Reading *reading, char sign, Bytes text)
{
    if (text.size > 1 && *text.data == '-' && is_digit(text.data[1]))
        return VERDICT_OFFSET_OVERFLOW;
    bool is_long = text.size > 2;
    int64_t numbers[3] = {0};
    size_t count = 0;
    do {
        if (scan_field(&text, &numbers[count++]) != VERDICT_READ)
            return VERDICT_OFFSET_OVERFLOW;
    } while (count < COUNT_OF(numbers) && scan_byte(&text, ':'));
    if (count == 1 && text.size == 0 && is_long) {
        numbers[1] = numbers[0] % 100;
        numbers[0] /= 100;
    }
    if (numbers[0] > MOST_OFFSET_HOURS || numbers[1] >= 60 || numbers[2] >= 60)
        return VERDICT_OFFSET_OVERFLOW;
    int32_t seconds = (int32_t)((numbers[0] * 60 + numbers[1]) * 60 + numbers[2]);
    reading->offset = sign == '-' ? -seconds : seconds;
    READ(well_formed_if(text.size == 0));
    return reading_add(reading, PART_ZONE);
}

Verdict read_compact_time(Reading *reading, Bytes text)
{
    Bytes digits = scan_digits(&text);
    READ(clock_parse_fraction(reading->arena, text, &reading->clock));
    READ(well_formed_if(digits.size == COMPACT_DIGITS || digits.size == COMPACT_DIGITS - 2));
    int64_t number = (int64_t)digits_value(digits) * (digits.size == COMPACT_DIGITS ? 1 : 100);
    reading->clock.hours = number / 10000;
    reading->clock.minutes = number / 100 % 100;
    reading->clock.seconds = number % 100;
    return reading_add(reading, PARTS_OF_TIME);
}

static Verdict read_compact_date(Reading *reading, Bytes digits)
{
    Bytes year = {digits.data, digits.size - 4};
    int64_t month_and_day = (int64_t)digits_value((Bytes){digits.data + year.size, 4});
    reading->month = month_and_day / 100;
    reading->day = month_and_day % 100;
    reading->has_short_year |= year.size == 2;
    READ(scan_field(&year, &reading->year));
    return reading_add(reading, PARTS_OF_DATE);
}

static Verdict add_year(Reading *reading, int64_t number, size_t length)
{
    reading->has_short_year = length <= 2;
    return add_field(reading, PART_YEAR, &reading->year, number);
}

/* After 8-Jan under the order YMD, a long number shows that the 8 was no year after all. */
static Verdict add_last_of_date(Reading *reading, bool has_named_month, int64_t number,
                                size_t length)
{
    if (has_named_month && length > 2 && reading->has_short_year) {
        int64_t day = reading->year;
        reading->year = number;
        reading->has_short_year = false;
        number = day;
    }
    return add_field(reading, PART_DAY, &reading->day, number);
}

static Verdict add_day_of_year(Reading *reading, int64_t number)
{
    return add_field(reading, PART_DAY_OF_YEAR | PART_MONTH | PART_DAY, &reading->day_of_year,
                     number);
}

/* The next part of the date, or the time if the date is whole. */
static Verdict read_next_part(Reading *reading, bool has_named_month, Bytes text)
{
    Bytes fraction = text;
    int64_t number = 0;
    READ(scan_field(&fraction, &number));
    READ(well_formed_if(fraction.size < text.size));
    if (reading_has(reading, PARTS_OF_DATE) || (fraction.size > 0 && text.size - fraction.size > 2))
        return read_compact_time(reading, text);
    READ(clock_parse_fraction(reading->arena, fraction, &reading->clock));

    DateOrder order = reading->conventions->date_order;
    bool may_be_year = text.size > 2 || order == ORDER_YMD;
    switch (reading->parts & PARTS_OF_DATE) {
    case 0:
        if (may_be_year)
            return add_year(reading, number, text.size);
        return order == ORDER_DMY ? add_field(reading, PART_DAY, &reading->day, number)
                                  : add_field(reading, PART_MONTH, &reading->month, number);
    case PART_YEAR:
        if (text.size == 3 && number >= 1 && number <= 366)
            return add_day_of_year(reading, number);
        return add_field(reading, PART_MONTH, &reading->month, number);
    case PART_MONTH:
        return has_named_month && may_be_year ? add_year(reading, number, text.size)
                                              : add_field(reading, PART_DAY, &reading->day, number);
    case PART_DAY:
        return add_field(reading, PART_MONTH, &reading->month, number);
    case PART_YEAR | PART_MONTH:
        return add_last_of_date(reading, has_named_month, number, text.size);
    case PART_MONTH | PART_DAY:
        return add_year(reading, number, text.size);
    default:
        return VERDICT_MALFORMED;
    }
}

/* Takes the next run of digits or of letters, and the one byte that ends it. */
static Bytes scan_piece(Bytes *text)
{
    while (text->size > 0 && !is_digit(*text->data) && !is_letter(*text->data))
        scan_byte(text, (char)*text->data);
    Bytes piece = scan_digits(text);
    if (piece.size == 0)
        piece = scan_letters(text);
    if (text->size > 0)
        scan_byte(text, (char)*text->data);
    return piece;
}

/* A month's name is read first, wherever it stands. */
Verdict read_delimited_date(Reading *reading, Bytes text)
{
    bool has_named_month = false;
    for (Bytes rest = text; rest.size > 0;) {
        Bytes piece = scan_piece(&rest);
        READ(well_formed_if(piece.size > 0));
        if (is_digit(*piece.data))
            continue;
        Word word = word_meaning(piece);
        READ(well_formed_if(word.kind == WORD_MONTH));
        READ(add_field(reading, PART_MONTH, &reading->month, word.value));
        has_named_month = true;
    }
    for (Bytes rest = text; rest.size > 0;) {
        Bytes piece = scan_piece(&rest);
        if (is_digit(*piece.data))
            READ(read_next_part(reading, has_named_month, piece));
    }
    return well_formed_if((reading->parts & ~(PART_DAY_OF_YEAR | PART_ZONE)) == PARTS_OF_DATE);
}

Verdict read_bare_number(Reading *reading, Bytes text)
{
    bool has_fraction = memchr(text.data, '.', text.size);
    if (has_fraction && !(reading->parts & PARTS_OF_DATE))
        return read_delimited_date(reading, text);
    if (text.size < COMPACT_DIGITS ||
        ((reading->parts & PARTS_OF_DATE) && (reading->parts & PARTS_OF_TIME)))
        return read_next_part(reading, reading->has_named_month, text);
    return has_fraction || reading_has(reading, PARTS_OF_DATE) ? read_compact_time(reading, text)
                                                               : read_compact_date(reading, text);
}

static Verdict add_julian_day(Reading *reading, int64_t number, Bytes text)
{
    double fraction = 0;
    reading->has_exact_year = true;
    READ(reading_add_date(reading, number - JULIAN_DAY_OF_2000));
    if (!scan_fraction(reading->arena, &text, &fraction))
        return VERDICT_READ;
    int64_t time = (int64_t)(fraction * (double)MICROSECONDS_PER_DAY);
    reading->clock = (Clock){.hours = time / MICROSECONDS_PER_HOUR,
                             .microseconds = time % MICROSECONDS_PER_HOUR};
    return reading_add(reading, PARTS_OF_TIME);
}

Verdict read_labeled_number(Reading *reading, DateField label, Bytes text)
{
    int64_t number = 0;
    READ(scan_field(&text, &number));
    READ(well_formed_if(text.size == 0 || label == FIELD_SECOND || label == FIELD_JULIAN));
    if (label == FIELD_MONTH && reading_has(reading, PART_MONTH | PART_HOUR))
        label = FIELD_MINUTE;
    switch (label) {
    case FIELD_YEAR:
        return add_field(reading, PART_YEAR, &reading->year, number);
    case FIELD_MONTH:
        return add_field(reading, PART_MONTH, &reading->month, number);
    case FIELD_DAY:
        return add_field(reading, PART_DAY, &reading->day, number);
    case FIELD_HOUR:
        return add_field(reading, PART_HOUR, &reading->clock.hours, number);
    case FIELD_MINUTE:
        return add_field(reading, PART_MINUTE, &reading->clock.minutes, number);
    case FIELD_SECOND:
        READ(clock_parse_fraction(reading->arena, text, &reading->clock));
        return add_field(reading, PART_SECOND | (text.size > 0 ? PART_FRACTION : 0),
                         &reading->clock.seconds, number);
    case FIELD_JULIAN:
        return add_julian_day(reading, number, text);
    default:
        return VERDICT_MALFORMED;
    }
}
