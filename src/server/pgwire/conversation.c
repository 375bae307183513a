#include "server/pgwire/conversation.h"

#include "runtime/sharing.h"
#include "server/pgwire/extended.h"
#include "server/pgwire/results.h"
#include "server/session/portal.h"

enum {
    KEPT_ARENA_BYTES = 1024 * 1024
};

static const Error idle_too_long = {.sqlstate = SQLSTATE_IDLE_SESSION_TIMEOUT,
                                    .message =
                                        "terminating connection due to idle-session timeout"};
static const Error idle_too_long_in_transaction = {
    .sqlstate = SQLSTATE_IDLE_IN_TRANSACTION_SESSION_TIMEOUT,
    .message = "terminating connection due to idle-in-transaction timeout"};

typedef struct Conversation {
    Connection *connection;
    Arena *arena;       /* of one message */
    bool is_ready;      /* ReadyForQuery was the last that the client heard */
    bool skips_to_sync; /* after an error in an extended query */
} Conversation;

static void put_changed_settings(Connection *connection, Arena *arena)
{
    Buffer *out = connection_output(connection);
    ReportedSettingList settings = session_changed_settings(connection->session, arena);
    EACH(setting, settings) {
        size_t start = message_begin(out, BACKEND_PARAMETER_STATUS);
        message_put_text(out, setting->name);
        message_put_text(out, setting->value);
        message_end(out, start);
    }
}

/* WIRE-14 */
static void announce_readiness(Conversation *conversation)
{
    static const char letters[] = {
        [TRANSACTION_IDLE] = 'I', [TRANSACTION_OPEN] = 'T', [TRANSACTION_FAILED] = 'E'};
    Connection *connection = conversation->connection;
    if (connection->ending.reason)
        return;
    put_changed_settings(connection, conversation->arena);
    Buffer *out = connection_output(connection);
    size_t start = message_begin(out, BACKEND_READY_FOR_QUERY);
    buffer_append_byte(out, (uint8_t)letters[session_status(connection->session)]);
    message_end(out, start);
    conversation->is_ready = true;
    (void)connection_flush(connection, conversation->arena);
}

static void greet(Conversation *conversation)
{
    Connection *connection = conversation->connection;
    put_changed_settings(connection, conversation->arena);
    Buffer *out = connection_output(connection);
    size_t start = message_begin(out, BACKEND_KEY_DATA);
    message_put_32(out, connection->process);
    message_put_32(out, connection->secret);
    message_end(out, start);
    announce_readiness(conversation);
}

/* WIRE-8. The text is copied, since a COPY in it reads further messages. */
static Error *handle_query(Connection *connection, Arena *arena, Message *message)
{
    const char *sql = message_take_text(message);
    TRY(message_finish(message, arena));
    ResultWriter writer = result_writer_create(connection, true, (Formats){0});
    return session_query(connection->session, arena, arena_copy_text(arena, sql),
                         &writer.recipient);
}

static Error *handle_sync(Connection *connection, Arena *arena, Message *message)
{
    TRY(message_finish(message, arena));
    return session_sync(connection->session, arena);
}

static Error *handle_flush(Connection *connection, Arena *arena, Message *message)
{
    TRY(message_finish(message, arena));
    return connection_flush(connection, arena);
}

static Error *refuse_function_call(Connection *connection, Arena *arena, Message *message)
{
    (void)connection;
    (void)message;
    return error_unsupported(arena, "the FunctionCall message");
}

typedef struct Handling {
    FrontendKind kind;
    MessageHandler *handler;
    bool ends_query; /* so that ReadyForQuery follows */
} Handling;

/* NULL for what is left of a COPY that has failed, which is dropped. */
static const Handling *find_handling(uint8_t kind)
{
    static const Handling handlings[] = {
        {FRONTEND_QUERY, handle_query, true},
        {FRONTEND_PARSE, handle_parse, false},
        {FRONTEND_BIND, handle_bind, false},
        {FRONTEND_DESCRIBE, handle_describe, false},
        {FRONTEND_EXECUTE, handle_execute, false},
        {FRONTEND_SYNC, handle_sync, true},
        {FRONTEND_CLOSE, handle_close, false},
        {FRONTEND_FLUSH, handle_flush, false},
        {FRONTEND_FUNCTION_CALL, refuse_function_call, true},
    };
    for (size_t i = 0; i < COUNT_OF(handlings); i++) {
        if (handlings[i].kind == kind)
            return &handlings[i];
    }
    return NULL;
}

/* WIRE-13 */
static void answer(Conversation *conversation, Message *message)
{
    Connection *connection = conversation->connection;
    const Handling *handling = find_handling(message->kind);
    if (!handling || (conversation->skips_to_sync && message->kind != FRONTEND_SYNC))
        return;

    conversation->is_ready &= message->kind == FRONTEND_FLUSH;
    Error *error = handling->handler(connection, conversation->arena, message);
    conversation->skips_to_sync = error && !handling->ends_query;
    if (error && connection->ending.reason)
        return;
    if (error) {
        message_put_report(connection_output(connection), BACKEND_ERROR, "ERROR", error);
        session_fail(connection->session);
    }
    if (handling->ends_query)
        announce_readiness(conversation);
    else if (error || client_output_is_full(&connection->output))
        (void)connection_flush(connection, conversation->arena);
}

/* WIRE-24, WIRE-25 */
static Error *await_message(Conversation *conversation, Message *message)
{
    Connection *connection = conversation->connection;
    connection->is_idle =
        conversation->is_ready && session_status(connection->session) == TRANSACTION_IDLE;
    if (connection->is_idle && connection->service->is_draining)
        connection_end(connection, &shutdown_reason);
    if (conversation->is_ready)
        connection_set_timeout(connection, session_idle_timeout(connection->session),
                               connection->is_idle ? &idle_too_long
                                                   : &idle_too_long_in_transaction);
    fiber_forgive_memory(connection->runtime);
    Error *error = connection_receive(connection, conversation->arena, PHASE_QUERIES, message);
    connection_set_timeout(connection, 0, NULL);
    connection->is_idle = false;
    return error;
}

/* A reset keeps the last block, which after a long message is more than an idle client needs. */
static void renew_arena(Conversation *conversation)
{
    if (arena_size(conversation->arena) <= KEPT_ARENA_BYTES) {
        arena_reset(conversation->arena);
        return;
    }
    arena_destroy(conversation->arena);
    conversation->arena = arena_create(runtime_heap(conversation->connection->runtime));
}

void converse(Connection *connection)
{
    Conversation conversation = {connection,
                                 .arena = arena_create(runtime_heap(connection->runtime))};
    greet(&conversation);
    Message message;
    while (!await_message(&conversation, &message) && message.kind != FRONTEND_TERMINATE) {
        answer(&conversation, &message);
        renew_arena(&conversation);
    }
    arena_destroy(conversation.arena);
}
