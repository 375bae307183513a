/* The FROM clause of a generated query. */
#pragma once

#include "fuzz/generate/sql_expression.h"

typedef struct SqlSource {
    const char *text;
    SqlScope scope;
    bool is_joined;
} SqlSource;

/* The table under a new alias. */
SqlSource sql_source_of_table(SqlDraft *sql, SqlTable *table, const SqlScope *outer);

/* One source, or a join of several. `outer` may be NULL. */
SqlSource sql_draw_from(SqlDraft *sql, const SqlScope *outer);
