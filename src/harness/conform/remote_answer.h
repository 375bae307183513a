/* What the target made of a statement, in the types that Orrery's own results have. */
#pragma once

#include "harness/conform/remote_session.h"

/* The symptoms of incidents. */
#define TARGET_HUNG "target-hung"
#define CONNECTION_LOST "connection-lost"

typedef struct RemoteAnswer {
    Error *error;
    const char *incident; /* with an error, or NULL */
    const char *flaw;     /* why its rows cannot be right, whatever the statement; or NULL */
    StatementResult result;
    TransactionStatus status;
} RemoteAnswer;

/* Of the session's statement, which has ended. */
RemoteAnswer remote_answer_read(Arena *arena, const Venue *venue, const RemoteSession *session);

/* False if it still runs after so long, or after a signal. */
bool remote_answer_comes_within(RemoteSession *session, uint64_t milliseconds);

/* Waits for it. The timeout or a signal closes the session. */
RemoteAnswer remote_answer_await(Arena *arena, const Venue *venue, RemoteSession *session);

/* Sends the statement first. */
RemoteAnswer remote_answer_ask(Arena *arena, const Venue *venue, RemoteSession *session,
                               const char *sql);
