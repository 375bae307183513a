/*
 * Tables with their rows, and changes to them. Each function gives statements of one line, and
 * updates the draft's schema as if they will succeed.
 */
#pragma once

#include "fuzz/generate/sql_draft.h"

/* One to four tables, with rows, indexes and views. */
TextList sql_draw_schema(SqlDraft *sql);

/* One more table, with rows and indexes. */
TextList sql_draw_table(SqlDraft *sql);

const char *sql_draw_index(SqlDraft *sql, SqlTable *table);
const char *sql_draw_view(SqlDraft *sql);

/* Adds a column that has no constraint, and gives its definition. */
const char *sql_draw_new_column(SqlDraft *sql, SqlTable *table);

/* A change of the table, or of what stands beside it. The table may be gone afterwards. */
TextList sql_draw_schema_change(SqlDraft *sql, SqlTable *table);

/* One that later changes leave alone, to go back to after a rollback. */
SqlSchema sql_schema_copy(const SqlDraft *sql);
