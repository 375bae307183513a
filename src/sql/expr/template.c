#include "sql/expr/template.h"

#include "sql/expr/strings.h"
#include "sql/types/scan.h"

static uint8_t letter_in_case(const char *text, size_t position, LetterCase letter_case)
{
    bool is_capital = letter_case == UPPER_CASE || (letter_case == CAPITALIZED && position == 0);
    return is_capital ? (uint8_t)text[position] : lower_case((uint8_t)text[position]);
}

bool template_take_keyword(Bytes *template, const char *keyword, bool may_be_capitalized,
                           LetterCase *letter_case)
{
    LetterCase last = may_be_capitalized ? CAPITALIZED : LOWER_CASE;
    for (LetterCase tried = UPPER_CASE; tried <= last; tried++) {
        size_t size = 0;
        while (keyword[size] && size < template->size &&
               template->data[size] == letter_in_case(keyword, size, tried))
            size++;
        if (!keyword[size]) {
            *template = bytes_from(*template, size);
            *letter_case = tried;
            return true;
        }
    }
    return false;
}

/* Outside quotes, a backslash escapes only a quote. */
Bytes template_take_literal(Arena *arena, Bytes *template)
{
    if (take_prefix(template, "\\\""))
        return bytes_of_text("\"");
    if (!scan_byte(template, '"'))
        return take_character(template);
    Buffer text = {.arena = arena};
    while (template->size > 0 && !scan_byte(template, '"')) {
        if (template->size > 1)
            scan_byte(template, '\\');
        buffer_append(&text, take_character(template));
    }
    return buffer_bytes(&text);
}

void append_in_case(Buffer *out, const char *text, LetterCase letter_case)
{
    for (size_t i = 0; text[i]; i++)
        buffer_append_byte(out, letter_in_case(text, i, letter_case));
}

const char *ordinal_suffix(Bytes digits)
{
    static const char *const suffixes[] = {"TH", "ST", "ND", "RD"};
    size_t last = digits.data[digits.size - 1] - '0';
    bool is_teen = digits.size > 1 && digits.data[digits.size - 2] == '1';
    return suffixes[is_teen || last >= COUNT_OF(suffixes) ? 0 : last];
}

const char *roman_numeral(Arena *arena, int64_t number)
{
    static const struct {
        int value;
        const char *letters;
    } parts[] = {{1000, "M"}, {900, "CM"}, {500, "D"}, {400, "CD"}, {100, "C"},
                 {90, "XC"},  {50, "L"},   {40, "XL"}, {10, "X"},   {9, "IX"},
                 {5, "V"},    {4, "IV"},   {1, "I"}};
    Buffer numeral = {.arena = arena};
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        for (; number >= parts[i].value; number -= parts[i].value)
            buffer_append_text(&numeral, parts[i].letters);
    }
    return buffer_text(&numeral);
}
