/* to_number (FUNC-55). Each symbol passes about one character, whether or not that fits it. */
#include <string.h>

#include "sql/expr/strings.h"
#include "sql/expr/template_number.h"
#include "sql/types/numeric_math.h"
#include "sql/types/scan.h"

typedef struct Reader {
    NumberTemplate template;
    Bytes rest;
    Buffer number; /* starts with its sign, or a blank if there is none yet */
    int32_t digit_count;
    int32_t scale;
    bool has_point;
} Reader;

static uint8_t peek(const Reader *reader, size_t offset)
{
    return offset < reader->rest.size ? reader->rest.data[offset] : 0;
}

static bool is_sign(uint8_t byte)
{
    return byte == '-' || byte == '+';
}

static bool lacks_sign(const Reader *reader)
{
    return reader->number.data[0] == ' ';
}

static void read_leading_sign(Reader *reader)
{
    uint8_t byte = peek(reader, 0);
    if (byte == '<' && reader->template.has[SYMBOL_BRACKETS])
        byte = '-';
    if (is_sign(byte)) {
        reader->number.data[0] = byte;
        take_character(&reader->rest);
    }
}

static void read_trailing_sign(Reader *reader, bool has_read)
{
    const bool *has = reader->template.has;
    if (has_read && has[SYMBOL_SIGN] && is_sign(peek(reader, 1)))
        take_character(&reader->rest);
    else if (has_read || !(has[SYMBOL_MINUS] || has[SYMBOL_PLUS]))
        return;
    if (is_sign(peek(reader, 0)))
        reader->number.data[0] = peek(reader, 0);
}

/* Leaves the last character that it looks at for the caller to pass. */
static void read_place(Reader *reader, SymbolKind kind)
{
    scan_byte(&reader->rest, ' ');
    if (lacks_sign(reader) && kind != SYMBOL_POINT && reader->digit_count == 0)
        read_leading_sign(reader);

    uint8_t byte = peek(reader, 0);
    if (is_digit(byte) && reader->has_point && reader->scale == reader->template.scale)
        return;
    bool is_point = byte == '.' && reader->template.has[SYMBOL_POINT] && !reader->has_point;
    if (is_digit(byte) || is_point)
        buffer_append_byte(&reader->number, byte);
    reader->digit_count += is_digit(byte);
    reader->scale += is_digit(byte) && reader->has_point;
    reader->has_point |= is_point;
    if (lacks_sign(reader) && reader->digit_count > 0)
        read_trailing_sign(reader, is_digit(byte) || is_point);
}

static void pass_decoration(Reader *reader, int count)
{
    while (count-- > 0 && !strchr("0123456789.,+-", peek(reader, 0)))
        take_character(&reader->rest);
}

static void read_fixed_sign(Reader *reader, const char *signs)
{
    if (strchr(signs, peek(reader, 0)))
        reader->number.data[0] = *take_character(&reader->rest).data;
    else
        pass_decoration(reader, 1);
}

static void read_symbol(Reader *reader, const Symbol *symbol)
{
    const bool *has = reader->template.has;
    if (symbol->kind <= SYMBOL_POINT) {
        read_place(reader, symbol->kind);
        take_unit(TYPE_BYTEA, &reader->rest);
    } else if (symbol->kind == SYMBOL_COMMA && !has[SYMBOL_TRIM]) {
        scan_byte(&reader->rest, ',');
    } else if (symbol->kind >= SYMBOL_MINUS && symbol->kind <= SYMBOL_EITHER_SIGN) {
        read_fixed_sign(reader, symbol->kind == SYMBOL_MINUS  ? "-"
                                : symbol->kind == SYMBOL_PLUS ? "+"
                                                              : "-+");
    } else if (symbol->kind == SYMBOL_CURRENCY) {
        pass_decoration(reader, 1);
    } else if (symbol->kind == SYMBOL_ORDINAL && !has[SYMBOL_POINT]) {
        pass_decoration(reader, 2);
    } else {
        for (size_t count = text_length(symbol->literal); count > 0; count--)
            take_character(&reader->rest);
    }
}

Error *number_from_text(Arena *arena, Bytes text, Bytes template, Numeric *number)
{
    Reader reader = {.rest = text, .number = {.arena = arena}};
    TRY(number_template_parse(arena, template, &reader.template));
    if (reader.template.has[SYMBOL_EXPONENT] || reader.template.has[SYMBOL_ROMAN])
        return error_new(arena, SQLSTATE_FEATURE_NOT_SUPPORTED, "\"%s\" not supported for input",
                         reader.template.has[SYMBOL_ROMAN] ? "RN" : "EEEE");
    buffer_append_byte(&reader.number, ' ');
    EACH(symbol, reader.template.symbols) {
        if (reader.rest.size > 0)
            read_symbol(&reader, symbol);
    }
    TRY(numeric_parse(arena, buffer_bytes(&reader.number), number));

    int32_t shift = reader.template.shift;
    int32_t whole_digits = reader.template.whole_digits + shift;
    if (numeric_sign(*number) != 0 && numeric_exponent(arena, *number) >= whole_digits)
        return error_new(arena, SQLSTATE_NUMERIC_VALUE_OUT_OF_RANGE, "numeric field overflow");
    if (!reader.template.has[SYMBOL_SHIFT])
        return NULL;
    Numeric factor = {0};
    TRY(numeric_power(arena, numeric_from_integer(10), numeric_from_integer(-shift), &factor));
    return numeric_multiply(arena, *number, factor, number);
}
