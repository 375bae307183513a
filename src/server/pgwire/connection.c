#include "server/pgwire/connection.h"

/* A client may close its side and still read, or not care to. Only a long statement is given up. */
#define LINGERING_TIME (1 * SECONDS)

static const Error lost = {.sqlstate = SQLSTATE_CONNECTION_FAILURE,
                           .message = "the connection to the client is lost"};

void connection_end(Connection *connection, const Error *reason)
{
    if (!connection->ending.reason)
        interruption_raise(connection->runtime, &connection->ending,
                           error_copy(connection->arena, reason));
    if (connection->session)
        session_cancel(connection->session);
}

void connection_set_timeout(Connection *connection, Nanoseconds timeout, const Error *reason)
{
    connection->deadline = timeout > 0 ? runtime_now(connection->runtime) + timeout : NO_DEADLINE;
    connection->lateness = reason;
    if (timeout > 0)
        condition_broadcast(connection->runtime, &connection->socket->changed);
}

static Error *end_unless_interrupted(Connection *connection, Arena *arena, Error *error)
{
    Error *interruption = error ? fiber_check_interruption(connection->runtime, arena) : NULL;
    if (error && !error_is(interruption, error->sqlstate))
        connection_end(connection, error);
    return error;
}

Error *connection_receive(Connection *connection, Arena *arena, Phase phase, Message *message)
{
    TRY(error_copy(arena, connection->ending.reason));
    connection->is_waiting = true;
    Error *error = client_input_take(&connection->input, arena, phase, message);
    connection->is_waiting = false;
    TRY(end_unless_interrupted(connection, arena, error));
    return error_copy(arena, connection->ending.reason);
}

/* WIRE-20 */
Error *connection_flush(Connection *connection, Arena *arena)
{
    TRY(error_copy(arena, connection->ending.reason));
    Error *error =
        client_output_flush(&connection->output, arena, connection->service->limits.write_timeout);
    return end_unless_interrupted(connection, arena, error);
}

Error *connection_relieve(Connection *connection, Arena *arena)
{
    return client_output_is_full(&connection->output) ? connection_flush(connection, arena) : NULL;
}

/* False if the deadline passed first. */
static bool await_change(Connection *connection, Nanoseconds deadline)
{
    return condition_wait_until(connection->runtime, &connection->socket->changed,
                                "its client to go", deadline);
}

static void watch_while_connected(Connection *connection)
{
    const Socket *socket = connection->socket;
    while (!connection->is_finished && !socket->has_input_ended && !socket->is_broken) {
        Nanoseconds deadline = connection->deadline;
        if (!await_change(connection, deadline) && deadline == connection->deadline) {
            connection->deadline = NO_DEADLINE;
            connection_end(connection, connection->lateness);
        }
    }
}

static void watch_while_lingering(Connection *connection)
{
    uint64_t taken_count = connection->input.taken_count;
    Nanoseconds deadline = runtime_now(connection->runtime) + LINGERING_TIME;
    while (!connection->is_finished && !connection->socket->is_broken) {
        if (await_change(connection, deadline))
            continue;
        if (connection->input.taken_count == taken_count)
            return;
        taken_count = connection->input.taken_count;
        deadline = runtime_now(connection->runtime) + LINGERING_TIME;
    }
}

/* WIRE-21, WIRE-24 */
void connection_watch(void *argument)
{
    Connection *connection = argument;
    watch_while_connected(connection);
    watch_while_lingering(connection);
    if (!connection->is_finished)
        connection_end(connection, &lost);
}
