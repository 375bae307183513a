/* DECLARE, FETCH, MOVE and CLOSE. */
#include "sql/parse/convert.h"
#include "sql/parse/parse.h"

/* The grammar's bits for the options that are not built. */
enum {
    OPTION_BINARY = 0x01,
    OPTION_SCROLL = 0x02,
    OPTION_HOLD = 0x20,
};

static Error *convert_declare(Converter *converter, const PgQuery__DeclareCursorStmt *declare,
                              Statement *statement)
{
    TRY(refuse_if(converter, declare->options & OPTION_BINARY, "a BINARY cursor"));
    TRY(refuse_if(converter, declare->options & OPTION_SCROLL, "a SCROLL cursor"));
    TRY(refuse_if(converter, declare->options & OPTION_HOLD, "a cursor WITH HOLD"));
    statement->kind = STATEMENT_DECLARE;
    statement->name = arena_copy_text(converter->arena, declare->portalname);
    Statement *inner = NEW(converter->arena, Statement);
    *inner = (Statement){.source = statement->source, .text = statement->text};
    statement->inner = inner;
    TRY(convert_statement(converter, declare->query, inner));
    inner->depth = converter->deepest;
    if (inner->kind != STATEMENT_SELECT)
        return error_new(converter->arena, SQLSTATE_SYNTAX_ERROR,
                         "SELECT ... INTO is not allowed here");
    return refuse_if(converter, statement_writes(inner), "a cursor with a write in its WITH");
}

static Error *convert_fetch(const Converter *converter, const PgQuery__FetchStmt *fetch,
                            Statement *statement)
{
    statement->kind = fetch->ismove ? STATEMENT_MOVE : STATEMENT_FETCH;
    statement->name = arena_copy_text(converter->arena, fetch->portalname);
    statement->row_count = fetch->how_many == INT64_MAX ? UINT64_MAX : (uint64_t)fetch->how_many;
    return refuse_if(converter,
                     fetch->direction != PG_QUERY__FETCH_DIRECTION__FETCH_FORWARD ||
                         fetch->how_many < 1,
                     "moving a cursor other than FORWARD by a count");
}

Error *convert_cursor_statement(Converter *converter, const ParseNode *node, Statement *statement)
{
    if (node->node_case == NODE_KIND(DECLARE_CURSOR_STMT))
        return convert_declare(converter, node->declare_cursor_stmt, statement);
    if (node->node_case == NODE_KIND(FETCH_STMT))
        return convert_fetch(converter, node->fetch_stmt, statement);
    statement->kind = STATEMENT_CLOSE;
    statement->name = convert_optional_name(converter, node->close_portal_stmt->portalname);
    return NULL;
}
