/* Gathers statistics: on ANALYZE, and when enough of a table has changed. */
#pragma once

#include "server/session/execution.h"

Error *analyze_run(const Execution *execution, const Statement *statement);
Error *analyze_tables(const Execution *execution, ObjectList tables);

/* For each statement that succeeds, with the table that it wrote. Does not yield. */
void analyze_note_changes(Session *session, uint32_t table, uint64_t rows);

/* For an idle session: refreshes the statistics that it has made stale, unless that fails. */
void analyze_stale_tables(Session *session, Arena *arena);
