#include "harness/demo/concealment.h"

#include "harness/script/sql_lexer.h"
#include "harness/script/words.h"
#include "sql/parse/ddl.h"
#include "sql/parse/parse.h"
#include "sql/types/scan.h"

#define MD5_STAND_IN "'md500000000000000000000000000000000'"

/* A semicolon counts as an end too. */
static Lexeme take_token(Bytes *text)
{
    Lexeme token = take_lexeme(text);
    return bytes_are_text(token.text, ";") ? (Lexeme){LEXEME_END, token.text} : token;
}

static bool token_is(Lexeme token, const char *keywords)
{
    return token.kind == LEXEME_WORD && word_is_among(token.text, keywords);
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
    Lexeme first = take_token(&text);
    Lexeme last = take_token(&text);
    if (!token_is(first, "create alter") || !token_is(last, "role user group"))
        return false;
    while (last.kind != LEXEME_END)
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

static void replace(Concealer *concealer, Lexeme token, const char *replacement)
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
        take_token(&ahead).kind != LEXEME_END && is_garbled_role_statement(arena, concealer->rest);
    bool follows_keyword = false;
    bool is_past_keyword = false;
    for (Lexeme token; (token = take_token(&concealer->rest)).kind != LEXEME_END;) {
        if ((is_garbled || follows_keyword) && token.kind == LEXEME_PARAMETER)
            concealer->has_secret_parameter = true;
        else if (is_garbled && (is_past_keyword || token.kind == LEXEME_STRING))
            replace(concealer, token, "?");
        else if (follows_keyword && token.kind == LEXEME_STRING)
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
