/* The parser tells nothing of a text that it refuses, so this file cuts SQL into tokens itself. */
#include "harness/demo/concealment.h"

#include "harness/script/words.h"
#include "sql/parse/ddl.h"
#include "sql/parse/parse.h"
#include "sql/types/scan.h"

#define MD5_STAND_IN "'md500000000000000000000000000000000'"

typedef enum TokenKind {
    TOKEN_END, /* of the text, or of a statement */
    TOKEN_WORD,
    TOKEN_STRING,
    TOKEN_PARAMETER,
    TOKEN_OTHER,
} TokenKind;

typedef struct Token {
    TokenKind kind;
    Bytes text;
} Token;

static bool scan_text(Bytes *text, const char *prefix)
{
    bool is_there = bytes_start_with(*text, bytes_of_text(prefix));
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

static TokenKind take_after_dollar(Bytes *text, const uint8_t *start)
{
    if (scan_digits(text).size > 0)
        return TOKEN_PARAMETER;
    Bytes ahead = *text;
    skip_name(&ahead, false);
    if (!scan_byte(&ahead, '$'))
        return TOKEN_OTHER;
    size_t tag_size = (size_t)(ahead.data - start);
    const uint8_t *closing = memmem(ahead.data, ahead.size, start, tag_size);
    *text = bytes_after(ahead, closing ? (size_t)(closing - ahead.data) + tag_size : ahead.size);
    return TOKEN_STRING;
}

static TokenKind take_after_gap(Bytes *text)
{
    const uint8_t *start = text->data;
    if (text->size == 0 || scan_byte(text, ';'))
        return TOKEN_END;
    if (scan_byte(text, '$'))
        return take_after_dollar(text, start);
    if (scan_byte(text, '"')) {
        do
            skip_quoted(text, '"', false);
        while (scan_byte(text, '"'));
        return TOKEN_OTHER;
    }
    skip_name(text, true);
    Bytes word = {start, (size_t)(text->data - start)};
    bool is_unicode = word_is(word, "u") && bytes_start_with(*text, bytes_of_text("&'"));
    *text = bytes_after(*text, is_unicode);
    if (bytes_start_with(*text, bytes_of_text("'")) &&
        (word.size == 0 || is_unicode || word_is_among(word, "e n"))) {
        skip_string(text, word_is(word, "e"));
        if (is_unicode)
            skip_escape_clause(text);
        return TOKEN_STRING;
    }
    *text = bytes_after(*text, word.size == 0);
    return word.size > 0 ? TOKEN_WORD : TOKEN_OTHER;
}

static Token take_token(Bytes *text)
{
    skip_gap(text);
    const uint8_t *start = text->data;
    TokenKind kind = take_after_gap(text);
    return (Token){kind, {start, (size_t)(text->data - start)}};
}

static bool token_is(Token token, const char *keywords)
{
    return token.kind == TOKEN_WORD && word_is_among(token.text, keywords);
}

static Error *parse_short(Arena *arena, const char *sql, StatementList *statements)
{
    if (strlen(sql) > SHORT_SQL_BYTES)
        return error_new(arena, SQLSTATE_SYNTAX_ERROR, "too long to be about a role");
    return parse_sql(NULL, arena, sql, statements);
}

/* Whether the first statement of the text is meant for a role, and breaks the grammar. */
static bool is_garbled_role_statement(Arena *arena, Bytes text)
{
    Token first = take_token(&text);
    Token last = take_token(&text);
    if (!token_is(first, "create alter") || !token_is(last, "role user group"))
        return false;
    while (last.kind != TOKEN_END)
        last = take_token(&text);
    Bytes statement = {first.text.data, (size_t)(last.text.data - first.text.data)};
    return error_is(parse_short(arena, bytes_to_text(arena, statement), &(StatementList){0}),
                    SQLSTATE_SYNTAX_ERROR);
}

/* A password that would be refused gets a stand-in that is refused too. */
static const char *stand_in_for(Vault *vault, Arena *arena, Bytes literal)
{
    StatementList statements = {0};
    const Error *error = parse_short(
        arena, arena_format(arena, "ALTER ROLE r PASSWORD %.*s", BYTES_ARGUMENTS(literal)),
        &statements);
    if (error)
        return error_is(error, SQLSTATE_FEATURE_NOT_SUPPORTED) ? MD5_STAND_IN : "hidden";
    ASSERT(statements.count == 1);
    const char *password = statements.items[0]->ddl->options.password;
    return arena_format(arena, "'%s'", password[0] ? vault_deposit(vault, password) : "");
}

typedef struct Concealer {
    Vault *vault;
    Buffer out;
    Bytes rest;
    const uint8_t *copied; /* the end of what `out` stands for */
    bool has_secret_parameter;
} Concealer;

static void replace(Concealer *concealer, Token token, const char *replacement)
{
    const uint8_t *copied = concealer->copied;
    buffer_append(&concealer->out, (Bytes){copied, (size_t)(token.text.data - copied)});
    if (token.text.data > copied && !is_space(token.text.data[-1]))
        buffer_append_byte(&concealer->out, ' ');
    buffer_append_text(&concealer->out, replacement);
    concealer->copied = token.text.data + token.text.size;
}

/* Where a garbled statement has its password is anybody's guess, so all that could be one goes. */
static void conceal_statement(Concealer *concealer)
{
    Arena *arena = concealer->out.arena;
    Bytes ahead = concealer->rest;
    bool is_garbled =
        take_token(&ahead).kind != TOKEN_END && is_garbled_role_statement(arena, concealer->rest);
    bool follows_keyword = false;
    bool is_past_keyword = false;
    for (Token token; (token = take_token(&concealer->rest)).kind != TOKEN_END;) {
        if ((is_garbled || follows_keyword) && token.kind == TOKEN_PARAMETER)
            concealer->has_secret_parameter = true;
        else if (is_garbled && (is_past_keyword || token.kind == TOKEN_STRING))
            replace(concealer, token, "?");
        else if (follows_keyword && token.kind == TOKEN_STRING)
            replace(concealer, token, stand_in_for(concealer->vault, arena, token.text));
        follows_keyword = token_is(token, "password");
        is_past_keyword |= follows_keyword || token_is(token, "identified");
    }
}

/* DEMO-16 */
Concealed conceal_passwords(Vault *vault, Arena *arena, Bytes sql)
{
    Concealer concealer = {vault, {.arena = arena}, sql, .copied = sql.data};
    while (concealer.rest.size > 0)
        conceal_statement(&concealer);
    if (concealer.copied == sql.data)
        return (Concealed){sql, concealer.has_secret_parameter};
    buffer_append(&concealer.out, bytes_after(sql, (size_t)(concealer.copied - sql.data)));
    return (Concealed){buffer_bytes(&concealer.out), concealer.has_secret_parameter};
}
