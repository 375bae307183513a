/* SQL text to syntax trees, by PostgreSQL's own grammar. */
#pragma once

#include "base/buffer.h"
#include "runtime/runtime.h"

typedef struct Statement Statement;
typedef LIST(const Statement *) StatementList;

/* The statements of the text, which may be none. What Orrery does not build is 0A000. */
Error *parse_sql(Runtime *runtime, Arena *arena, const char *sql, StatementList *statements);

/* SQL that parses to the same tree, with every grouping made plain. Ends with a newline. */
void statement_format(Buffer *out, const Statement *statement);
