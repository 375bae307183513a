/* Statements that write rows. Each is one line, and has only one permitted effect. */
#pragma once

#include "fuzz/generate/sql_draft.h"

/* Any INSERT, UPDATE or DELETE of the table, perhaps within WITH. It starts the statement. */
const char *sql_draw_write(SqlDraft *sql, SqlTable *table);

/* The same, in a statement that has been started as an exact one. */
const char *sql_draw_started_write(SqlDraft *sql, SqlTable *table);

/* These add so many new rows, from VALUES and from generate_series. */
const char *sql_draw_listed_insert(SqlDraft *sql, SqlTable *table, int rows);
const char *sql_draw_series_insert(SqlDraft *sql, SqlTable *table, int rows);
