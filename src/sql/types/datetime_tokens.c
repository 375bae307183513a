#include "sql/types/datetime_tokens.h"

#include <string.h>

#include "sql/types/interval.h"
#include "sql/types/scan.h"

static const struct {
    const char *spellings;
    Word word;
} words[] = {
    {"jan january", {WORD_MONTH, 1}},
    {"feb february", {WORD_MONTH, 2}},
    {"mar march", {WORD_MONTH, 3}},
    {"apr april", {WORD_MONTH, 4}},
    {"may", {WORD_MONTH, 5}},
    {"jun june", {WORD_MONTH, 6}},
    {"jul july", {WORD_MONTH, 7}},
    {"aug august", {WORD_MONTH, 8}},
    {"sep sept september", {WORD_MONTH, 9}},
    {"oct october", {WORD_MONTH, 10}},
    {"nov november", {WORD_MONTH, 11}},
    {"dec december", {WORD_MONTH, 12}},
    {"sun sunday mon monday tue tues tuesday wed weds wednesday", {WORD_WEEKDAY, 0}},
    {"thu thur thurs thursday fri friday sat saturday", {WORD_WEEKDAY, 0}},
    {"am", {WORD_HALF_OF_DAY, 0}},
    {"pm", {WORD_HALF_OF_DAY, 12}},
    {"ad", {WORD_ERA, 0}},
    {"bc", {WORD_ERA, 1}},
    {"yesterday", {WORD_NEAR_DAY, -1}},
    {"today", {WORD_NEAR_DAY, 0}},
    {"tomorrow", {WORD_NEAR_DAY, 1}},
    {"now", {WORD_NOW, 0}},
    {"allballs", {WORD_MIDNIGHT, 0}},
    {"epoch", {WORD_EPOCH, 0}},
    {"infinity", {WORD_INFINITY, 0}},
    {"dst", {WORD_DAYLIGHT, 0}},
    {"y", {WORD_LABEL, FIELD_YEAR}},
    {"m", {WORD_LABEL, FIELD_MONTH}},
    {"d", {WORD_LABEL, FIELD_DAY}},
    {"h", {WORD_LABEL, FIELD_HOUR}},
    {"mm", {WORD_LABEL, FIELD_MINUTE}},
    {"s", {WORD_LABEL, FIELD_SECOND}},
    {"j jd julian", {WORD_LABEL, FIELD_JULIAN}},
    {"dow doy isodow isoyear", {WORD_LABEL, FIELD_DAY_OF_WEEK}},
    {"t", {WORD_TIME_FOLLOWS, 0}},
    {"at on", {WORD_FILLER, 0}},
};

Word word_meaning(Bytes word)
{
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        if (word_is_among(word, words[i].spellings))
            return words[i].word;
    }
    return (Word){0};
}

Verdict scan_field(Bytes *text, int64_t *number)
{
    uint64_t value = digits_value(scan_digits(text));
    *number = (int64_t)MIN(value, INT32_MAX);
    return in_range_if(value <= INT32_MAX);
}

static bool starts_among(Bytes text, const char *bytes)
{
    return text.size > 0 && *text.data != 0 && strchr(bytes, *text.data);
}

static bool starts_with_digit(Bytes text)
{
    return text.size > 0 && is_digit(*text.data);
}

/* Passes digits, any of the other bytes, and if asked, letters. */
static void skip_run(Bytes *text, const char *others, bool letters)
{
    while (starts_with_digit(*text) || starts_among(*text, others) ||
           (letters && text->size > 0 && is_letter(*text->data)))
        *text = (Bytes){text->data + 1, text->size - 1};
}

static TokenKind scan_numeric_token(Bytes *text)
{
    scan_digits(text);
    if (starts_among(*text, ":")) {
        skip_run(text, ":.", false);
        return TOKEN_CLOCK;
    }
    if (!starts_among(*text, "-/."))
        return TOKEN_NUMBER;

    const char delimiter[] = {(char)*text->data, '\0'};
    scan_byte(text, *delimiter);
    bool is_numeric = scan_digits(text).size > 0;
    if (is_numeric && !starts_among(*text, delimiter))
        return *delimiter == '.' ? TOKEN_NUMBER : TOKEN_COMPOUND;
    skip_run(text, delimiter, !is_numeric);
    return TOKEN_COMPOUND;
}

/* A known word may run into a number, as in J2451187. Any other is then part of a zone's name. */
static TokenKind scan_alphabetic_token(Bytes *text)
{
    Bytes word = scan_letters(text);
    bool goes_on = starts_among(*text, "+") || starts_with_digit(*text);
    if (!starts_among(*text, "-/.") && !(goes_on && word_meaning(word).kind == WORD_UNKNOWN))
        return TOKEN_WORD;
    skip_run(text, "+-/_.:", true);
    return TOKEN_COMPOUND;
}

static Verdict scan_token(Bytes *text, Token *token)
{
    *token = (Token){.kind = TOKEN_NUMBER};
    if (starts_among(*text, "+-")) {
        token->sign = scan_minus(text) ? '-' : '+';
        scan_spaces(text);
    }
    token->text = *text;
    if (token->sign && starts_with_digit(*text)) {
        token->kind = TOKEN_SIGNED;
        skip_run(text, ":.-", false);
    } else if (token->sign) {
        token->kind = TOKEN_WORD;
        scan_letters(text);
    } else if (scan_byte(text, '.')) {
        scan_digits(text);
    } else if (starts_with_digit(*text)) {
        token->kind = scan_numeric_token(text);
    } else {
        token->kind = scan_alphabetic_token(text);
    }
    token->text.size -= text->size;
    return well_formed_if(token->text.size > 0);
}

Verdict tokens_cut(Bytes text, size_t room, Tokens *tokens)
{
    size_t used = 0;
    tokens->count = 0;
    for (scan_spaces(&text); text.size > 0; scan_spaces(&text)) {
        READ(well_formed_if(tokens->count < MOST_TOKENS));
        if (starts_among(text, "!\"#$%&'()*,/:;<=>?@[\\]^_`{|}~")) {
            scan_byte(&text, (char)*text.data);
            continue;
        }
        Token *token = &tokens->items[tokens->count++];
        READ(scan_token(&text, token));
        used += (token->sign != 0) + token->text.size + 1;
        READ(well_formed_if(used <= room));
    }
    return VERDICT_READ;
}
