/* Named sessions: their directives, and the records after `on` and `await`. */
#pragma once

#include "harness/script/client.h"
#include "harness/script/script.h"

HeaderReader session_read;
HeaderReader start_read;
HeaderReader waiting_read;
HeaderReader cancel_read;
HeaderReader cache_read;
RecordFinisher start_note;

/* Gives a statement or a query to the session that the `on` or `await` before it names. */
Error *session_address(Arena *arena, Script *script, Bytes name, Record *record);

/* The same for a skipped record after `await`, if its `start` was not skipped too. */
void session_drop_awaited(Script *script, Bytes name, Record *record);

/* At the end of the file. On failure, `*line` is that of the `start`. */
Error *sessions_check_all_awaited(Arena *arena, const Script *script, size_t *line);

/* A named session in one run. */
typedef struct NamedClient {
    Client *client;
    Arena *arena; /* of what it last started */
} NamedClient;

/* By their numbers. */
typedef LIST(NamedClient) NamedClientList;

Performer session_perform;
Performer start_perform;
Performer waiting_perform;
Performer cancel_perform;
Performer cache_perform;

/* Why `waiting` fails. `ending` is the statement's error, or NULL. */
Error *session_not_waiting(Arena *arena, const NamedSession *session, const Error *ending);

/* Of a statement or a query that has a named session. */
Outcome named_session_run(Driver *driver, Arena *arena, const Record *record);

/* Runs the cluster until every started statement has ended or is blocked. */
Error *named_sessions_advance(Driver *driver, Arena *arena);
