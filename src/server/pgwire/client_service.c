#include "server/pgwire/client_service.h"

#include "proto/client.pb-c.h"
#include "runtime/event.h"
#include "runtime/rpc.h"
#include "server/pgwire/conversation.h"
#include "server/pgwire/start_up.h"
#include "server/session/activity.h"
#include "server/session/portal.h"

#define FAREWELL_PATIENCE (1 * SECONDS)
#define DRAIN_OVERTIME (5 * SECONDS)

enum {
    RESERVED_CONNECTIONS = 3
};

static const ClientLimits default_limits = {
    .connections = 500,
    .starting_connections = 250,
    .start_up_timeout = 30 * SECONDS,
    .write_timeout = 60 * SECONDS,
};

const Error shutdown_reason = {.sqlstate = SQLSTATE_ADMIN_SHUTDOWN,
                               .message = "terminating connection due to administrator command"};
static const Error too_slow = {.sqlstate = SQLSTATE_QUERY_CANCELED,
                               .message = "canceling authentication due to timeout"};
static const Error too_many = {.sqlstate = SQLSTATE_TOO_MANY_CONNECTIONS,
                               .message = "sorry, too many clients already"};
static const Error shutting_down = {.sqlstate = SQLSTATE_CANNOT_CONNECT_NOW,
                                    .message = "the database system is shutting down"};

static const RpcMethod cancel_method = {"cancel-statement", &cancel_statement_request__descriptor,
                                        &cancel_statement_response__descriptor};

#define EACH_CONNECTION(connection, set)                                                           \
    for (Connection *connection = TAILQ_FIRST(&(set).members); connection;                         \
         connection = TAILQ_NEXT(connection, siblings))

/* NULL for none. */
static void move_to_set(Connection *connection, ConnectionSet *set)
{
    if (connection->set) {
        TAILQ_REMOVE(&connection->set->members, connection, siblings);
        connection->set->count--;
    }
    connection->set = set;
    if (set) {
        TAILQ_INSERT_TAIL(&set->members, connection, siblings);
        set->count++;
    }
}

static Connection *find_process(const ConnectionSet *set, uint32_t process)
{
    EACH_CONNECTION(connection, *set)
    {
        if (connection->process == process)
            return connection;
    }
    return NULL;
}

/* WIRE-23: the oldest gives way, so those who never log in cannot keep out one who does. */
static void make_room_to_start(ClientService *service)
{
    Connection *oldest = TAILQ_FIRST(&service->starting.members);
    if (oldest && service->starting.count >= service->limits.starting_connections) {
        move_to_set(oldest, NULL);
        connection_end(oldest, &too_many);
    }
}

static Connection *open_connection(ClientService *service, Socket *socket)
{
    Runtime *runtime = socket->runtime;
    Arena *arena = arena_create(runtime_heap(runtime));
    Connection *connection = NEW(arena, Connection);
    *connection = (Connection){
        .service = service,
        .runtime = runtime,
        .socket = socket,
        .input = {.socket = socket},
        .output = client_output_create(socket),
        .arena = arena,
        .process = process_take(service->services->sessions),
        .user = "",
    };
    connection_set_timeout(connection, service->limits.start_up_timeout, &too_slow);
    make_room_to_start(service);
    move_to_set(connection, &service->starting);
    service->open_count++;
    EVENT(runtime, "connection-opened", NUMBER_FIELD("connection", connection->process),
          TEXT_FIELD("peer", socket->peer));
    return connection;
}

/* WIRE-26 */
static void announce_end(const Connection *connection, const Error *reason, bool was_ready)
{
    EventField number = NUMBER_FIELD("connection", connection->process);
    EventField peer = TEXT_FIELD("peer", connection->socket->peer);
    EventField user = TEXT_FIELD("user", connection->user);
    EventField code =
        TEXT_FIELD("sqlstate", reason ? reason->sqlstate : SQLSTATE_SUCCESSFUL_COMPLETION);
    EventField text = TEXT_FIELD("reason", reason ? reason->message : "");
    if (was_ready || !reason || error_is(reason, SQLSTATE_CONNECTION_FAILURE))
        EVENT(connection->runtime, "connection-closed", number, peer, user, code, text);
    else
        EVENT(connection->runtime, "connection-refused", number, peer, user, code, text);
}

/* One try, since a client that takes a byte now and then must not keep the connection. */
static void say_farewell(Connection *connection, const Error *reason)
{
    ClientOutput *output = &connection->output;
    if (reason && !error_is(reason, SQLSTATE_CONNECTION_FAILURE))
        message_put_report(&output->buffer, BACKEND_ERROR, "FATAL", reason);
    Bytes rest = client_output_unsent(output);
    (void)socket_write(connection->socket, connection->arena,
                       runtime_now(connection->runtime) + FAREWELL_PATIENCE, &rest);
}

/* The session goes first, so that a client that has heard of the end finds its work undone. */
static void close_connection(Connection *connection, const Error *reason)
{
    ClientService *service = connection->service;
    Session *session = connection->session;
    connection->session = NULL;
    if (session)
        session_disconnect(session);
    move_to_set(connection, NULL);
    say_farewell(connection, reason);

    service->open_count--;
    condition_broadcast(connection->runtime, &service->connection_closed);
    client_input_free(&connection->input);
    client_output_free(&connection->output);
    arena_destroy(connection->arena);
}

static void serve(void *service, Socket *socket)
{
    Runtime *runtime = socket->runtime;
    Connection *connection = open_connection(service, socket);
    FiberGroup watcher = {0};
    fiber_group_spawn(runtime, &watcher, "client-watcher", connection_watch, connection);

    Interruption *outer = fiber_swap_interruption(runtime, &connection->ending);
    bool is_ready = false;
    const Error *reason = start_up(connection, &is_ready);
    if (is_ready)
        converse(connection);
    if (connection->ending.reason)
        reason = connection->ending.reason;
    fiber_swap_interruption(runtime, outer);

    connection->is_finished = true;
    condition_broadcast(runtime, &socket->changed);
    fiber_group_wait(runtime, &watcher, "its watcher");
    announce_end(connection, reason, is_ready);
    close_connection(connection, reason);
}

Error *client_service_check_open(const ClientService *service, Arena *arena)
{
    return service->is_draining ? error_copy(arena, &shutting_down) : NULL;
}

Error *client_service_admit(ClientService *service, Arena *arena, Connection *connection)
{
    TRY(error_copy(arena, connection->ending.reason));
    TRY(client_service_check_open(service, arena));
    if (service->admitted.count >= service->limits.connections)
        return error_copy(arena, &too_many);
    connection->secret =
        (uint32_t)runtime_choose(connection->runtime, "cancel-key", UINT64_C(1) << 32);
    move_to_set(connection, &service->admitted);
    return NULL;
}

/* GUARD-8 */
Error *client_service_check_reserve(const ClientService *service, Arena *arena)
{
    size_t most = service->limits.connections;
    if (service->admitted.count <= most - MIN(RESERVED_CONNECTIONS, most / 4))
        return NULL;
    return error_new(arena, SQLSTATE_TOO_MANY_CONNECTIONS,
                     "remaining connection slots are reserved for superuser connections");
}

static Error *cancel_here(void *context, Arena *arena, const void *message, void *response)
{
    (void)arena;
    (void)response;
    const ClientService *service = context;
    const CancelStatementRequest *request = message;
    const Connection *connection = find_process(&service->admitted, request->process);
    if (connection && connection->secret == request->secret && connection->session)
        session_cancel(connection->session);
    return NULL;
}

/* WIRE-19 */
void client_service_cancel(ClientService *service, Arena *arena, uint32_t process, uint32_t secret)
{
    NodeId node = process_node(process);
    if (node < 1 || node > kv_node_count(service->services->kv))
        return;
    CancelStatementRequest *request = NEW_MESSAGE(arena, cancel_statement_request);
    request->process = process;
    request->secret = secret;
    void *response = NULL;
    (void)rpc_call_interruptibly(service->services->runtime, arena, node, &cancel_method, request,
                                 &response);
}

ClientService *client_service_start(const Services *services, Arena *arena)
{
    ClientService *service = NEW(arena, ClientService);
    *service = (ClientService){.services = services, .limits = default_limits};
    TAILQ_INIT(&service->starting.members);
    TAILQ_INIT(&service->admitted.members);
    rpc_serve(services->runtime, &cancel_method, cancel_here, service);
    socket_serve(services->runtime, serve, service);
    return service;
}

ClientLimits *client_service_limits(ClientService *service)
{
    return &service->limits;
}

static bool waits_on(const ConnectionSet *set, const Socket *socket)
{
    EACH_CONNECTION(connection, *set)
    {
        if (connection->socket == socket)
            return connection->is_waiting && !connection->ending.reason;
    }
    return false;
}

bool client_service_waits_on(const ClientService *service, const Socket *socket)
{
    return waits_on(&service->starting, socket) || waits_on(&service->admitted, socket);
}

bool client_service_is_idle_for(const ClientService *service, const Socket *socket)
{
    EACH_CONNECTION(connection, service->admitted)
    {
        if (connection->socket == socket)
            return connection->is_idle;
    }
    return false;
}

static void await_zero(ClientService *service, const size_t *count, Nanoseconds deadline)
{
    while (*count > 0 && condition_wait_until(service->services->runtime,
                                              &service->connection_closed, "its clients", deadline))
        continue;
}

/* WIRE-25. Until the end, a new connection can still cancel a statement. */
void client_service_drain(ClientService *service, Nanoseconds deadline)
{
    service->is_draining = true;
    EACH_CONNECTION(connection, service->admitted)
    {
        if (connection->is_idle)
            connection_end(connection, &shutdown_reason);
    }
    await_zero(service, &service->admitted.count, deadline);

    EACH_CONNECTION(connection, service->admitted)
    connection_end(connection, &shutdown_reason);
    EACH_CONNECTION(connection, service->starting)
    connection_end(connection, &shutting_down);
    await_zero(service, &service->open_count,
               runtime_now(service->services->runtime) + DRAIN_OVERTIME);
}
