/* A session of a test file on the target. It logs in with its first statement. */
#pragma once

#include "harness/conform/venue.h"
#include "harness/script/csv_values.h"
#include "harness/script/outcome.h"

typedef struct RemoteSession RemoteSession;

/* NULL names are as for the venue's log_in. The session lives in `arena`, and must be closed. */
RemoteSession *remote_session_create(Arena *arena, Venue *venue, const char *user,
                                     const char *database);

/* Cancels what it runs. A later statement logs in again. */
void remote_session_close(RemoteSession *session);

/* Its last statement could not log in, or the connection has ended since. */
bool remote_session_is_lost(const RemoteSession *session);
bool remote_session_is_in_transaction(const RemoteSession *session);

/* Each sends and returns. Whatever goes wrong is the statement's outcome. */
void remote_session_start(RemoteSession *session, const char *sql);
void remote_session_start_copy(RemoteSession *session, const char *sql, Bytes input);
void remote_session_start_load(RemoteSession *session, const char *table, const char *csv_path,
                               CsvHabits habits);

/* Takes in what the server has sent, waiting a moment if that is nothing. */
void remote_session_poll(RemoteSession *session);

/* From a start until a poll finds the end. */
bool remote_session_is_busy(const RemoteSession *session);
bool remote_session_is_blocked(const RemoteSession *session);

/* Of the statement that has ended. `types` are the letters of a query's record, or NULL. */
Outcome remote_session_outcome(const RemoteSession *session, Arena *arena, const char *types);

/* The same as libpq has it. It lasts until the next statement. */
typedef struct RemoteEnding {
    const Error *error;
    PGresult *result;
    PGTransactionStatusType status;
} RemoteEnding;

RemoteEnding remote_session_ending(const RemoteSession *session);
