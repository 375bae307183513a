/* SQL that is seldom written: its rarer statements, clauses and forms of literals. */
#pragma once

#include "fuzz/generate/sql_draft.h"

/* Statements of one line. They may read and write the table, and leave the schema as it was. */
TextList sql_draw_corner(SqlDraft *sql, SqlTable *table);

/* The same, but the model cannot follow what comes after them. */
TextList sql_draw_last_corner(SqlDraft *sql, SqlTable *table);
