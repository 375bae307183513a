#include "harness/script/csv_values.h"

#include <ctype.h>
#include <inttypes.h>

#include "harness/script/words.h"

enum {
    GROUP_DIGITS = 3,
    YEAR_DIGITS = 4,
    FIRST_YEAR_OF_LAST_CENTURY = 70, /* in two digits, as PostgreSQL has it */
};

static Bytes take_digits(Bytes *text)
{
    Bytes digits = {.data = text->data};
    while (digits.size < text->size && isdigit(text->data[digits.size]))
        digits.size++;
    *text = bytes_after(*text, digits.size);
    return digits;
}

static bool take_text(Bytes *text, const char *start)
{
    Bytes prefix = bytes_of_text(start);
    bool is_next = bytes_start_with(*text, prefix);
    *text = bytes_after(*text, is_next ? prefix.size : 0);
    return is_next;
}

/* The other mark, or a blank, which may be one of those that do not break. */
static bool take_group_mark(Bytes *text, DecimalMark decimal)
{
    return take_text(text, decimal == DECIMAL_POINT ? "," : ".") || take_text(text, " ") ||
           take_text(text, "\xc2\xa0") || take_text(text, "\xe2\x80\xaf");
}

/* The number as SQL spells it; NULL data unless it is one under that mark. */
static Bytes number_under(Arena *arena, DecimalMark decimal, Bytes text)
{
    Buffer number = {.arena = arena};
    if (take_text(&text, "-"))
        buffer_append_byte(&number, '-');
    else
        take_text(&text, "+");
    Bytes first = take_digits(&text);
    buffer_append(&number, first);
    bool may_group = first.size > 0 && first.size <= GROUP_DIGITS && first.data[0] != '0';
    while (may_group && take_group_mark(&text, decimal)) {
        Bytes group = take_digits(&text);
        if (group.size != GROUP_DIGITS)
            return (Bytes){0};
        buffer_append(&number, group);
    }
    if (take_text(&text, decimal == DECIMAL_POINT ? "." : ",")) {
        buffer_append_byte(&number, '.');
        buffer_append(&number, take_digits(&text));
    }
    if (text.size > 0 && tolower(text.data[0]) != 'e')
        return (Bytes){0};
    buffer_append(&number, text);
    return buffer_bytes(&number);
}

/* TEST-97 */
static const char *respell_number(Arena *arena, DecimalMark decimal, uint8_t delimiter, Bytes text,
                                  Bytes *field)
{
    if (decimal != DECIMAL_UNSTATED) {
        Bytes number = number_under(arena, decimal, text);
        if (!number.data && decimal == DECIMAL_COMMA && bytes_hold(text, '.'))
            return "is no number under decimal=comma";
        *field = number.data ? number : *field;
        return NULL;
    }
    /* Spreadsheets use semicolons where the comma is the decimal mark, and 1.234 is a thousand. */
    bool has_comma = bytes_hold(text, ',');
    if (!has_comma && (delimiter != ';' || !bytes_hold(text, '.')))
        return NULL;
    if (number_under(arena, DECIMAL_COMMA, text).data ||
        (has_comma && number_under(arena, DECIMAL_POINT, text).data))
        return "depends on the decimal mark; give the load decimal=comma or decimal=point";
    return NULL;
}

static bool take_date_part(Bytes *text, uint64_t *number)
{
    Bytes digits = take_digits(text);
    return digits.size <= 2 && word_to_number(digits, number) &&
           (take_text(text, "/") || take_text(text, ".") || take_text(text, "-"));
}

/* TEST-98: `1/2/2024`, and whatever time follows */
static const char *respell_date(Arena *arena, DayOrder order, Bytes text, Bytes *field)
{
    uint64_t first = 0;
    uint64_t second = 0;
    uint64_t year = 0;
    if (!take_date_part(&text, &first) || !take_date_part(&text, &second))
        return NULL;
    Bytes year_digits = take_digits(&text);
    if (!word_to_number(year_digits, &year))
        return NULL;
    if (order == DAY_ORDER_UNSTATED)
        return "depends on the order of day and month; give the load dates=dmy or dates=mdy";
    if (year_digits.size <= 2)
        year += year < FIRST_YEAR_OF_LAST_CENTURY ? 2000 : 1900;
    *field =
        bytes_of_text(arena_format(arena, "%0*" PRIu64 "-%02" PRIu64 "-%02" PRIu64 "%.*s",
                                   YEAR_DIGITS, year, order == DAY_FIRST ? second : first,
                                   order == DAY_FIRST ? first : second, BYTES_ARGUMENTS(text)));
    return NULL;
}

const char *csv_value_respell(Arena *arena, CsvHabits habits, uint8_t delimiter, TypeId type,
                              Bytes *field)
{
    bool is_number = type >= TYPE_SMALLINT && type <= TYPE_DOUBLE;
    bool has_date = type == TYPE_DATE || type == TYPE_TIMESTAMP || type == TYPE_TIMESTAMPTZ;
    if (!is_number && !has_date && type != TYPE_BOOLEAN && type != TYPE_TIME &&
        type != TYPE_INTERVAL && type != TYPE_UUID)
        return NULL;

    Bytes text = without_trailing_blanks(without_leading_blanks(*field));
    if (text.size == 0) /* a file that quotes every field has no other way to write a null */
        *field = (Bytes){0};
    else if (is_number)
        return respell_number(arena, habits.decimal, delimiter, text, field);
    else if (has_date)
        return respell_date(arena, habits.days, text, field);
    return NULL;
}
