/*
 * Calls libpg_query. The library builds a tree of protobuf messages, packs it and frees it, and
 * packing costs several times what parsing does. So the linker (--wrap) diverts the packing calls
 * to this file, which converts the tree while it exists and packs nothing.
 */
#include "sql/parse/parse.h"

#include <pg_query.h>

#include "runtime/sharing.h"
#include "sql/parse/convert.h"
#include "sql/parse/copy.h"
#include "sql/types/scan.h"
#include "sql/types/text.h"

_Static_assert(PG_VERSION_NUM == 150001, "the hooks lean on the insides of libpg_query 15-4.0");

enum {
    /* The library recurses without a check, as deeply as 1+1+1+... is long. */
    STACK_BYTES_PER_SQL_BYTE = 64,
    STACK_BYTES_BASE = 2 << 20,

    LONG_SQL_BYTES = 64 << 10, /* a shorter text is parsed within a few dozen milliseconds */
    MEMORY_PER_TOKEN = 1024,   /* for the library's two trees and ours */
    MEMORY_PER_SQL_BYTE = 8,
};

typedef struct Parse {
    Converter converter;
    StatementList statements;
    int packed_sqlstate;
    Error *error;
} Parse;

/* The hooks carry no context. This is set only during the library's call, which never yields. */
static _Thread_local Parse *current_parse;

size_t convert_instead_of_measuring(const PgQuery__ParseResult *tree) __asm__(
    "__wrap_pg_query__parse_result__get_packed_size");
size_t skip_packing(const PgQuery__ParseResult *tree,
                    const uint8_t *out) __asm__("__wrap_pg_query__parse_result__pack");
int note_sqlstate(int packed_sqlstate) __asm__("__wrap_errcode");
int library_errcode(int packed_sqlstate) __asm__("__real_errcode");

/* The library gives the last statement no length, unless a semicolon follows it. */
static Bytes text_of(Bytes source, const PgQuery__RawStmt *raw)
{
    size_t start = (size_t)raw->stmt_location;
    return (Bytes){source.data + start,
                   raw->stmt_len ? (size_t)raw->stmt_len : source.size - start};
}

static Error *convert_statements(Parse *parse, const PgQuery__ParseResult *tree)
{
    Converter *converter = &parse->converter;
    for (size_t i = 0; i < tree->n_stmts; i++) {
        Statement *statement = NEW(converter->arena, Statement);
        statement->source = converter->source;
        statement->text = text_of(converter->source, tree->stmts[i]);
        converter->deepest = 0;
        TRY(convert_statement(converter, tree->stmts[i]->stmt, statement));
        statement->depth = converter->deepest;
        APPEND(converter->arena, &parse->statements, statement);
    }
    return NULL;
}

size_t convert_instead_of_measuring(const PgQuery__ParseResult *tree)
{
    Parse *parse = current_parse;
    parse->error = error_in_characters(parse->converter.source, convert_statements(parse, tree));
    return 0;
}

size_t skip_packing(const PgQuery__ParseResult *tree, const uint8_t *out)
{
    (void)tree;
    (void)out;
    return 0;
}

/* The library's errors come back without their SQLSTATE. */
int note_sqlstate(int packed_sqlstate)
{
    current_parse->packed_sqlstate = packed_sqlstate;
    return library_errcode(packed_sqlstate);
}

/* PARSE-2 */
static Error *error_from_library(const Parse *parse, const PgQueryError *reported)
{
    /* Bison's words for nesting that fills its own stack. */
    if (bytes_start_with(bytes_of_text(reported->message), bytes_of_text("memory exhausted")))
        return error_too_deep(&parse->converter);

    char sqlstate[] = SQLSTATE_SYNTAX_ERROR;
    for (size_t i = 0; parse->packed_sqlstate != 0 && i < sizeof sqlstate - 1; i++)
        sqlstate[i] = (char)('0' + ((parse->packed_sqlstate >> (6 * i)) & 0x3f));
    Error *error = error_new(parse->converter.arena, sqlstate, "%s", reported->message);
    error->position = (uint32_t)reported->cursorpos;
    return error;
}

static void call_library(void *argument)
{
    Parse *parse = argument;
    current_parse = parse;
    PgQueryProtobufParseResult result =
        pg_query_parse_protobuf((const char *)parse->converter.source.data);
    current_parse = NULL;
    if (result.error)
        parse->error = error_from_library(parse, result.error);
    pg_query_free_protobuf_parse_result(result);
}

static Error *start_parse(Arena *arena, Bytes source, Parse *parse)
{
    if (source.size > MAX_SQL_BYTES)
        return error_new(arena, SQLSTATE_PROGRAM_LIMIT_EXCEEDED,
                         "SQL text is longer than the limit of %d bytes", MAX_SQL_BYTES);
    TRY(text_validate(arena, source));
    source.data = (const uint8_t *)bytes_to_text(arena, source);
    *parse = (Parse){.converter = {.arena = arena, .source = source}};
    return NULL;
}

static size_t stack_bytes_for(Bytes source)
{
    return STACK_BYTES_BASE + STACK_BYTES_PER_SQL_BYTE * source.size;
}

Error *parse_sql(Runtime *runtime, Arena *arena, const char *sql, StatementList *statements)
{
    Bytes source = bytes_of_text(sql);
    Parse parse;
    TRY(start_parse(arena, source, &parse));
    if (source.size <= SHORT_SQL_BYTES)
        call_library(&parse);
    else
        fiber_call_with_stack(runtime, stack_bytes_for(source), call_library, &parse);
    *statements = parse.statements;
    return parse.error;
}

/* Counts each word and each sign, even within a string, where only a lexer would know better. */
static size_t memory_bytes_for(Bytes source)
{
    size_t token_count = 0;
    bool was_in_word = false;
    for (size_t i = 0; i < source.size; i++) {
        uint8_t byte = source.data[i];
        bool is_in_word = is_letter(byte) || is_digit(byte) || byte == '_' || byte >= 0x80;
        token_count += is_in_word ? !was_in_word : !is_space(byte);
        was_in_word = is_in_word;
    }
    return MEMORY_PER_TOKEN * token_count + MEMORY_PER_SQL_BYTE * source.size;
}

/* GUARD-2 */
Error *parse_sql_yielding(Runtime *runtime, Arena *arena, const char *sql,
                          StatementList *statements)
{
    Bytes source = bytes_of_text(sql);
    if (source.size < LONG_SQL_BYTES)
        return parse_sql(runtime, arena, sql, statements);
    Parse parse;
    TRY(start_parse(arena, source, &parse));
    parse.converter.arena = arena_create_apart();
    Computation computation = {call_library, &parse, stack_bytes_for(source),
                               memory_bytes_for(source)};
    Error *refusal = fiber_compute_apart(runtime, arena, &computation);
    arena_adopt(arena, parse.converter.arena);
    *statements = parse.statements;
    return refusal ? refusal : parse.error;
}

const Statement *parse_again(Runtime *runtime, Arena *arena, Bytes text)
{
    StatementList statements = {0};
    Error *error = parse_sql(runtime, arena, bytes_to_text(arena, text), &statements);
    ASSERT(!error && statements.count == 1);
    const Statement *statement = statements.items[0];
    return statement->kind == STATEMENT_PREPARE || statement->kind == STATEMENT_DECLARE
               ? statement->inner
               : statement;
}

bool statement_writes(const Statement *statement)
{
    StatementKind kind = statement->kind;
    if (kind == STATEMENT_COPY)
        return statement->inner ? statement_writes(statement->inner) : statement->copy->is_from;
    if (kind != STATEMENT_SELECT)
        return kind == STATEMENT_INSERT || kind == STATEMENT_UPDATE || kind == STATEMENT_DELETE;
    EACH(item, statement->select->with.items) {
        if (item->write)
            return true;
    }
    return false;
}
