#include "harness/conform/remote_session.h"

#include <stdlib.h>

#include "harness/conform/copy.h"
#include "harness/script/clock.h"

enum {
    POLL_MILLISECONDS = 5,
    MOST_ATTEMPTS = 8,
};

/* PostgreSQL's numbers for the types on which a record's letters act otherwise than on text. */
enum {
    OID_BOOLEAN = 16,
    OID_BIGINT = 20,
    OID_NUMERIC = 1700,
};

struct RemoteSession {
    Venue *venue;
    const char *user;
    const char *database;
    PGconn *connection; /* NULL until it has logged in */

    /* Of the last statement. */
    Arena *arena;
    const char *sql;
    bool is_busy;
    bool is_copying_out;
    uint64_t start_ms;
    unsigned attempts_left;
    PGresult *result; /* the last so far, or NULL */
    Error *error;
    Bytes copy_input; /* NULL data if the record has none to give */
    Buffer copy_output;
};

RemoteSession *remote_session_create(Arena *arena, Venue *venue, const char *user,
                                     const char *database)
{
    RemoteSession *session = NEW(arena, RemoteSession);
    *session = (RemoteSession){venue, user, database, .arena = arena_create_child(arena)};
    return session;
}

void remote_session_close(RemoteSession *session)
{
    if (session->is_busy)
        target_cancel(session->connection);
    PQclear(session->result);
    PQfinish(session->connection);
    *session =
        (RemoteSession){session->venue, session->user, session->database, .arena = session->arena};
}

bool remote_session_is_lost(const RemoteSession *session)
{
    return session->start_ms > 0 && PQstatus(session->connection) != CONNECTION_OK;
}

bool remote_session_is_in_transaction(const RemoteSession *session)
{
    return session->connection && PQtransactionStatus(session->connection) != PQTRANS_IDLE;
}

static void keep_result(RemoteSession *session, PGresult *result)
{
    PQclear(session->result);
    session->result = result;
    if (result && !session->error)
        session->error = target_error(session->arena, session->connection, result);
}

/* Forgets the last statement. False if the session cannot log in. */
static bool prepare(RemoteSession *session)
{
    keep_result(session, NULL);
    arena_reset(session->arena);
    session->error = NULL;
    session->attempts_left = 0;
    session->is_copying_out = false;
    session->start_ms = clock_real_milliseconds();
    session->copy_input = (Bytes){0};
    session->copy_output = (Buffer){.arena = session->arena};
    if (PQstatus(session->connection) != CONNECTION_OK) { /* CONFORM-10 */
        PQfinish(session->connection);
        session->connection = NULL;
        session->error = session->venue->log_in(session->venue, session->arena, session->user,
                                                session->database, &session->connection);
    }
    return !session->error;
}

static void send_sql(RemoteSession *session)
{
    session->is_busy = target_send(session->venue->target, session->connection, session->sql);
    session->error =
        session->is_busy ? NULL : target_error(session->arena, session->connection, NULL);
}

void remote_session_start(RemoteSession *session, const char *sql)
{
    if (!prepare(session))
        return;
    session->sql = venue_disguise(session->venue, session->arena, sql);
    if (PQtransactionStatus(session->connection) == PQTRANS_IDLE)
        session->attempts_left = MOST_ATTEMPTS - 1;
    send_sql(session);
}

void remote_session_start_copy(RemoteSession *session, const char *sql, Bytes input)
{
    remote_session_start(session, sql);
    session->copy_input = input;
}

void remote_session_start_load(RemoteSession *session, const char *table, const char *csv_path,
                               CsvHabits habits)
{
    if (!prepare(session))
        return;
    session->error =
        copy_send(session->arena, session->venue->target, session->connection,
                  venue_disguise(session->venue, session->arena, table), csv_path, habits);
    session->is_busy = PQtransactionStatus(session->connection) == PQTRANS_ACTIVE;
}

/* CONFORM-9: PostgreSQL leaves to its client what SESSION-13 has Orrery's sessions do. */
static void retry_after_conflict(RemoteSession *session)
{
    if (!error_is(session->error, SQLSTATE_SERIALIZATION_FAILURE) || session->attempts_left == 0)
        return;
    session->attempts_left--;
    if (!target_execute(session->arena, session->venue->target, session->connection, "ROLLBACK",
                        NULL))
        send_sql(session);
}

static void take_result(RemoteSession *session, PGresult *result)
{
    keep_result(session, result);
    Bytes input = session->copy_input;
    if (PQresultStatus(result) == PGRES_COPY_IN) {
        PQputCopyData(session->connection, (const char *)input.data, (int)input.size);
        PQputCopyEnd(session->connection, input.data ? NULL : "a test file has no input for COPY");
    }
    session->is_copying_out = PQresultStatus(result) == PGRES_COPY_OUT;
    if (session->is_copying_out)
        session->copy_output.size = 0;
}

/* False while the next result is yet to come. */
static bool is_result_ready(RemoteSession *session)
{
    while (session->is_copying_out) {
        char *row = NULL;
        int size = PQgetCopyData(session->connection, &row, true);
        if (size == 0 && PQstatus(session->connection) == CONNECTION_OK)
            return false;
        session->is_copying_out = size > 0;
        buffer_append(&session->copy_output, (Bytes){(const uint8_t *)row, (size_t)MAX(size, 0)});
        PQfreemem(row);
    }
    return !PQisBusy(session->connection);
}

void remote_session_poll(RemoteSession *session)
{
    if (!session->is_busy)
        return;
    PGconn *connection = session->connection;
    if (!is_result_ready(session))
        target_transfer(connection, POLL_MILLISECONDS);
    while (session->is_busy && is_result_ready(session)) {
        PGresult *result = PQgetResult(connection);
        session->is_busy = result;
        if (result)
            take_result(session, result);
        else
            retry_after_conflict(session);
    }
}

bool remote_session_is_busy(const RemoteSession *session)
{
    return session->is_busy;
}

bool remote_session_is_blocked(const RemoteSession *session)
{
    return session->is_busy &&
           session->venue->sees_blocked(session->venue, session->arena, session->connection,
                                        clock_real_milliseconds() - session->start_ms);
}

/* Values stay the server's text, so that Orrery's own input and output vouch for nothing. */
static TypeId column_type(Oid oid, char letter)
{
    if (oid == OID_BOOLEAN && letter != 'T')
        return TYPE_BOOLEAN;
    return (oid == OID_BIGINT || oid == OID_NUMERIC) && letter == 'I' ? TYPE_NUMERIC : TYPE_TEXT;
}

static Error *read_rows(const RemoteSession *session, Arena *arena, const char *letters,
                        StatementResult *out)
{
    const PGresult *result = session->result;
    TypeIdList types = {0};
    for (int column = 0; column < PQnfields(result); column++) {
        APPEND(arena, &types, column_type(PQftype(result, column), *letters ? *letters++ : 'T'));
        APPEND(arena, &out->column_names,
               venue_reveal(session->venue, arena, PQfname(result, column)));
    }

    Batch *rows = batch_create(arena, types, (size_t)PQntuples(result));
    out->rows = rows;
    for (int row = 0; row < PQntuples(result); row++) {
        for (int column = 0; column < PQnfields(result); column++) {
            const char *text = venue_reveal(session->venue, arena, PQgetvalue(result, row, column));
            Value value = NULL_VALUE;
            if (!PQgetisnull(result, row, column))
                TRY(value_input(arena, &out->conventions, 0, type_of(rows->columns[column].type),
                                bytes_of_text(text), &value));
            vector_set(&rows->columns[column], (size_t)row, value);
        }
    }
    return NULL;
}

Outcome remote_session_outcome(const RemoteSession *session, Arena *arena, const char *types)
{
    Outcome outcome = {.error = error_copy(arena, session->error),
                       .output = bytes_copy(arena, buffer_bytes(&session->copy_output))};
    if (outcome.error)
        outcome.error->message = venue_reveal(session->venue, arena, outcome.error->message);
    else if (PQresultStatus(session->result) == PGRES_TUPLES_OK)
        outcome.error = read_rows(session, arena, types ? types : "", &outcome.result);
    else
        outcome.result.rows_written = strtoull(PQcmdTuples(session->result), NULL, 10);
    return outcome;
}

RemoteEnding remote_session_ending(const RemoteSession *session)
{
    return (RemoteEnding){session->error, session->result,
                          PQtransactionStatus(session->connection)};
}
