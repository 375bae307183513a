/* SQL text to syntax trees, by PostgreSQL's own grammar, and back. */
#pragma once

#include "base/buffer.h"
#include "runtime/runtime.h"
#include "sql/expr/identifier.h"

enum {
    MAX_SQL_BYTES = 16 << 20,
    MAX_SYNTAX_DEPTH = 1000,
    SHORT_SQL_BYTES = 32 << 10,
};

/* Defined in ast.h. */
typedef struct Statement Statement;
typedef struct Syntax Syntax;
typedef struct WindowSyntax WindowSyntax;

typedef LIST(const Statement *) StatementList;

/*
 * The statements of the text, which may be none. They borrow nothing. What Orrery does not build
 * is 0A000. The runtime only lends a larger stack, so up to SHORT_SQL_BYTES it may be NULL.
 */
Error *parse_sql(Runtime *runtime, Arena *arena, const char *sql, StatementList *statements);

/* The same from a fiber. Others run while a long text is parsed, which may also be 53200. */
Error *parse_sql_yielding(Runtime *runtime, Arena *arena, const char *sql,
                          StatementList *statements);

/* A new tree from a statement's own `text`. That of a PREPARE gives the statement inside it. */
const Statement *parse_again(Runtime *runtime, Arena *arena, Bytes text);

/* As in "DISCARD ALL". */
const char *discard_command(const Statement *discard);

/* SQL that parses to the same tree, with every grouping made plain. Ends with a newline. */
void statement_format(Buffer *out, const Statement *statement);

/* The same for an expression, with no newline. */
void syntax_format(Buffer *out, const Syntax *syntax);

/* In its brackets, without any name that it defines. */
void window_syntax_format(Buffer *out, const WindowSyntax *window);

/* What follows a sort key, as in " DESC NULLS LAST". Writes only what is not the default. */
void direction_format(Buffer *out, bool descending, bool nulls_first);

/* The name and a dot, or nothing for NULL. */
void qualifier_format(Buffer *out, const char *name);

/* Whether it is an INSERT, an UPDATE or a DELETE, or a query with one in its WITH. */
bool statement_writes(const Statement *statement);
