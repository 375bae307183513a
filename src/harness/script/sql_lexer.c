#include "harness/script/sql_lexer.h"

#include <string.h>

#include "harness/script/words.h"
#include "sql/types/scan.h"

#define OPERATOR_CHARACTERS "+-*/<>=~!@#%^&|`?"

static bool is_at(Bytes text, const char *prefix)
{
    return bytes_start_with(text, bytes_of_text(prefix));
}

static bool scan_text(Bytes *text, const char *prefix)
{
    bool is_there = is_at(*text, prefix);
    *text = bytes_after(*text, is_there ? strlen(prefix) : 0);
    return is_there;
}

static bool skip_line_comment(Bytes *text)
{
    if (!scan_text(text, "--"))
        return false;
    while (text->size > 0 && text->data[0] != '\n' && text->data[0] != '\r')
        *text = bytes_after(*text, 1);
    return true;
}

static bool skip_block_comment(Bytes *text)
{
    if (!scan_text(text, "/*"))
        return false;
    for (size_t depth = 1; depth > 0 && text->size > 0;) {
        if (scan_text(text, "/*"))
            depth++;
        else if (scan_text(text, "*/"))
            depth--;
        else
            *text = bytes_after(*text, 1);
    }
    return true;
}

static void skip_gap(Bytes *text)
{
    while (scan_spaces(text) || skip_line_comment(text) || skip_block_comment(text))
        continue;
}

static void skip_name(Bytes *text, bool takes_dollars)
{
    for (; text->size > 0; *text = bytes_after(*text, 1)) {
        uint8_t byte = text->data[0];
        if (!is_letter(byte) && !is_digit(byte) && byte != '_' && byte < 0x80 &&
            !(takes_dollars && byte == '$'))
            return;
    }
}

/* After the opening quote. A doubled quote closes one part and opens the next. */
static void skip_quoted(Bytes *text, char quote, bool has_escapes)
{
    while (text->size > 0 && !scan_byte(text, quote))
        *text = bytes_after(*text, has_escapes && text->data[0] == '\\' && text->size > 1 ? 2 : 1);
}

/* Strings that follow one another are one, or else a syntax error. */
static void skip_string(Bytes *text, bool has_escapes)
{
    for (Bytes ahead = *text; scan_byte(&ahead, '\''); skip_gap(&ahead)) {
        skip_quoted(&ahead, '\'', has_escapes);
        *text = ahead;
    }
}

static void skip_escape_clause(Bytes *text)
{
    Bytes ahead = *text;
    skip_gap(&ahead);
    if (!word_is(scan_letters(&ahead), "uescape"))
        return;
    skip_gap(&ahead);
    skip_string(&ahead, false);
    *text = ahead;
}

static LexemeKind skip_after_dollar(Bytes *text, const uint8_t *start)
{
    if (scan_digits(text).size > 0)
        return LEXEME_PARAMETER;
    Bytes ahead = *text;
    skip_name(&ahead, false);
    if (!scan_byte(&ahead, '$'))
        return LEXEME_PUNCTUATION;
    size_t tag_size = (size_t)(ahead.data - start);
    const uint8_t *closing = memmem(ahead.data, ahead.size, start, tag_size);
    *text = bytes_after(ahead, closing ? (size_t)(closing - ahead.data) + tag_size : ahead.size);
    return LEXEME_STRING;
}

static bool skip_number(Bytes *text)
{
    Bytes ahead = *text;
    size_t digit_count = scan_digits(&ahead).size;
    if (scan_byte(&ahead, '.'))
        digit_count += scan_digits(&ahead).size;
    if (digit_count == 0)
        return false;
    *text = ahead;
    if (scan_byte(&ahead, 'e') || scan_byte(&ahead, 'E')) {
        (void)scan_minus(&ahead);
        *text = scan_digits(&ahead).size > 0 ? ahead : *text;
    }
    return true;
}

static bool skip_operator(Bytes *text)
{
    size_t size = text->size;
    while (text->size > 0 && bytes_hold(bytes_of_text(OPERATOR_CHARACTERS), text->data[0]) &&
           !is_at(*text, "--") && !is_at(*text, "/*"))
        *text = bytes_after(*text, 1);
    return text->size < size;
}

/* After a word, which may be empty. False unless that is the prefix of a string. */
static bool skip_string_after(Bytes *text, Bytes word)
{
    bool is_unicode = word_is(word, "u") && is_at(*text, "&'");
    if (!is_unicode && !(is_at(*text, "'") && (word.size == 0 || word_is_among(word, "b e n x"))))
        return false;
    *text = bytes_after(*text, is_unicode);
    skip_string(text, word_is(word, "e"));
    if (is_unicode)
        skip_escape_clause(text);
    return true;
}

static LexemeKind skip_lexeme(Bytes *text)
{
    const uint8_t *start = text->data;
    if (scan_byte(text, '$'))
        return skip_after_dollar(text, start);
    if (skip_number(text))
        return LEXEME_NUMBER;
    if (skip_operator(text))
        return LEXEME_OPERATOR;
    if (is_at(*text, "\"")) {
        while (scan_byte(text, '"'))
            skip_quoted(text, '"', false);
        return LEXEME_WORD;
    }
    skip_name(text, true);
    Bytes word = {start, (size_t)(text->data - start)};
    if (skip_string_after(text, word))
        return LEXEME_STRING;
    if (word.size > 0)
        return LEXEME_WORD;
    *text = bytes_after(*text, is_at(*text, "::") ? 2 : 1);
    return LEXEME_PUNCTUATION;
}

Lexeme take_lexeme(Bytes *sql)
{
    skip_gap(sql);
    if (sql->size == 0)
        return (Lexeme){LEXEME_END, *sql};
    const uint8_t *start = sql->data;
    LexemeKind kind = skip_lexeme(sql);
    return (Lexeme){kind, {start, (size_t)(sql->data - start)}};
}
