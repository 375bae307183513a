#include "runtime/socket.h"

#include "runtime/state.h"

void socket_serve(Runtime *runtime, SocketHandler *handler, void *service)
{
    runtime->client_handler = handler;
    runtime->client_service = service;
}

static void serve_client(void *argument)
{
    Socket *socket = argument;
    socket->runtime->client_handler(socket->runtime->client_service, socket);
    socket->operations->close(socket);
}

bool runtime_accept(Runtime *runtime, uint64_t label, Socket *socket)
{
    if (!runtime->client_handler)
        return false;
    socket->runtime = runtime;
    runtime_spawn(runtime, label, "client", serve_client, socket);
    return true;
}

void socket_wake(Socket *socket)
{
    condition_broadcast(socket->runtime, &socket->changed);
}

static Error *report_end(Arena *arena)
{
    return error_new(arena, SQLSTATE_CONNECTION_FAILURE, "the connection to the client is lost");
}

static Error *await_change(Socket *socket, Arena *arena, const char *what, Nanoseconds deadline)
{
    if (condition_wait_interruptibly(socket->runtime, &socket->changed, what, deadline))
        return NULL;
    TRY(fiber_check_interruption(socket->runtime, arena));
    return error_new(arena, SQLSTATE_CONNECTION_FAILURE, "timed out waiting for %s", what);
}

Error *socket_read(Socket *socket, Arena *arena, Nanoseconds deadline, void *data, size_t size,
                   size_t *size_read)
{
    while ((*size_read = socket->operations->receive(socket, data, size)) == 0) {
        if (socket->has_input_ended || socket->is_broken)
            return report_end(arena);
        TRY(await_change(socket, arena, "the client to send", deadline));
    }
    return NULL;
}

Error *socket_write_some(Socket *socket, Arena *arena, Nanoseconds deadline, Bytes *data)
{
    for (;;) {
        size_t sent = socket->is_broken ? 0 : socket->operations->send(socket, *data);
        if (socket->is_broken)
            return report_end(arena);
        *data = (Bytes){data->data + sent, data->size - sent};
        if (sent > 0)
            return NULL;
        TRY(await_change(socket, arena, "the client to read", deadline));
    }
}

Error *socket_write(Socket *socket, Arena *arena, Nanoseconds deadline, Bytes *data)
{
    while (data->size > 0)
        TRY(socket_write_some(socket, arena, deadline, data));
    return NULL;
}
