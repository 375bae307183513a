#include "sql/types/scan.h"

#include <stdlib.h>
#include <string.h>

static Bytes scan_run(Bytes *text, bool belongs(uint8_t))
{
    Bytes run = {text->data, 0};
    for (; text->size > 0 && belongs(*text->data); text->data++, text->size--)
        run.size++;
    return run;
}

bool scan_byte(Bytes *text, char byte)
{
    if (text->size == 0 || *text->data != (uint8_t)byte)
        return false;
    text->data++;
    text->size--;
    return true;
}

bool scan_spaces(Bytes *text)
{
    return scan_run(text, is_space).size > 0;
}

bool scan_minus(Bytes *text)
{
    return !scan_byte(text, '+') && scan_byte(text, '-');
}

Bytes scan_digits(Bytes *text)
{
    return scan_run(text, is_digit);
}

Bytes scan_letters(Bytes *text)
{
    return scan_run(text, is_letter);
}

bool scan_fraction(Arena *arena, Bytes *text, double *fraction)
{
    const uint8_t *point = text->data;
    if (!scan_byte(text, '.'))
        return false;
    Bytes spelling = {point, 1 + scan_digits(text).size};
    *fraction = strtod(bytes_to_text(arena, spelling), NULL);
    return true;
}

Bytes input_trimmed(Bytes text)
{
    scan_spaces(&text);
    while (text.size > 0 && is_space(text.data[text.size - 1]))
        text.size--;
    return text;
}

uint64_t digits_value(Bytes digits)
{
    uint64_t value = 0;
    for (size_t i = 0; i < digits.size; i++) {
        if (__builtin_mul_overflow(value, 10, &value) ||
            __builtin_add_overflow(value, digits.data[i] - '0', &value))
            return UINT64_MAX;
    }
    return value;
}

static bool word_is_prefix_of(Bytes word, const char *keyword)
{
    for (size_t i = 0; i < word.size; i++) {
        if (keyword[i] == '\0' || lower_case(word.data[i]) != (uint8_t)keyword[i])
            return false;
    }
    return true;
}

bool word_is(Bytes word, const char *keyword)
{
    return word.size == strlen(keyword) && word_is_prefix_of(word, keyword);
}

bool word_is_among(Bytes word, const char *keywords)
{
    while (*keywords) {
        size_t size = 0;
        while (keywords[size] && keywords[size] != ' ')
            size++;
        if (size == word.size && word_is_prefix_of(word, keywords))
            return true;
        keywords += size + (keywords[size] == ' ');
    }
    return false;
}

static const char *short_type_name(TypeId type)
{
    return type == TYPE_TIME || type == TYPE_TIMESTAMP ? type_traits[type].catalog_name
                                                       : type_name(type);
}

Error *input_syntax_error(Arena *arena, TypeId type, Bytes text)
{
    bool is_temporal = type == TYPE_DATE || type_has_seconds(type);
    return error_new(
        arena,
        is_temporal ? SQLSTATE_INVALID_DATETIME_FORMAT : SQLSTATE_INVALID_TEXT_REPRESENTATION,
        "invalid input syntax for type %s: \"%.*s\"", short_type_name(type), BYTES_ARGUMENTS(text));
}
