/* COPY FROM STDIN and COPY TO STDOUT, through the session's recipient. See spec/copy.md. */
#pragma once

#include "server/session/execution.h"
#include "server/session/recipient.h"
#include "sql/bind/catalog_change.h"

/* Its context is the statement. */
Work copy_run;

/* Notes the tables that these create or truncate, into which COPY may FREEZE. */
void copy_note_changes(Session *session, CatalogChangeList changes);

/* As session_execute, for a text that is one COPY. */
Error *session_copy(Session *session, Arena *arena, const char *sql, Recipient *recipient,
                    StatementResult *result);
