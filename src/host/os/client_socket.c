#include "host/os/client_socket.h"

#include "host/os/log.h"

enum {
    MOST_BACKLOG_BYTES = 64 * 1024
};

typedef struct ClientSocket {
    Socket socket;
    TcpConnection *connection;
    const ClientTls *tls;
    size_t undelivered; /* when the backlog was last found full */
} ClientSocket;

static TcpConnection *connection_of(Socket *socket)
{
    return ((ClientSocket *)socket)->connection;
}

static void copy_state(Socket *socket)
{
    const TcpConnection *connection = connection_of(socket);
    if (connection->has_tls_failed && !socket->is_broken)
        log_sparingly("TLS with the client at %s has failed: %s", socket->peer,
                      connection->failure);
    socket->has_input_ended = connection->has_input_ended;
    socket->is_broken = connection->failure != NULL;
}

static size_t receive_bytes(Socket *socket, void *data, size_t size)
{
    TcpConnection *connection = connection_of(socket);
    size = MIN(size, connection->input.size);
    if (size > 0)
        memcpy(data, byte_queue_peek(&connection->input).data, size);
    tcp_consume(connection, size);
    return size;
}

/*
 * WIRE-20: the system asks for more only once a third of its buffer is free, which is over a
 * megabyte. So that a slow reader is not taken for one that has stopped, any reading makes room for
 * one byte.
 */
static size_t room_for_output(ClientSocket *client)
{
    if (tcp_backlog(client->connection) < MOST_BACKLOG_BYTES)
        return MOST_BACKLOG_BYTES;
    return tcp_has_delivered_more(client->connection, &client->undelivered) ? 1 : 0;
}

static size_t send_bytes(Socket *socket, Bytes data)
{
    TcpConnection *connection = connection_of(socket);
    size_t room = room_for_output((ClientSocket *)socket);
    data.size = MIN(data.size, room);
    byte_queue_append(&connection->output, data);
    tcp_flush(connection);
    copy_state(socket);
    return data.size;
}

static void start_tls(Socket *socket)
{
    const ClientTls *tls = ((ClientSocket *)socket)->tls;
    tcp_start_tls(connection_of(socket), client_tls_accept(tls));
    socket->channel_binding = tls->channel_binding;
}

static void close_socket(Socket *socket)
{
    TcpConnection *connection = connection_of(socket);
    tcp_close(connection);
    heap_free(connection->network->heap, socket);
}

static const SocketOperations operations = {receive_bytes, send_bytes, start_tls, close_socket};

static void on_change(void *socket, TcpConnection *connection)
{
    (void)connection;
    copy_state(socket);
    socket_wake(socket);
}

Socket *client_socket_create(TcpConnection *connection, const ClientTls *tls)
{
    ClientSocket *client = heap_allocate(connection->network->heap, sizeof *client);
    *client = (ClientSocket){
        .socket = {&operations, connection->remote, .requires_tls = !connection->is_loopback},
        .connection = connection,
        .tls = tls,
    };
    connection->watcher = on_change;
    connection->owner = client;
    tcp_set_timeout(connection, 0);
    copy_state(&client->socket);
    return &client->socket;
}
