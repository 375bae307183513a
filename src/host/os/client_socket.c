#include "host/os/client_socket.h"

#include "host/os/log.h"

enum {
    MOST_BACKLOG_BYTES = 64 * 1024
};

typedef struct ClientSocket {
    Socket socket;
    TcpConnection *connection;
    const ClientTls *tls;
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

static size_t send_bytes(Socket *socket, Bytes data)
{
    TcpConnection *connection = connection_of(socket);
    size_t backlog = tcp_backlog(connection);
    data.size = backlog < MOST_BACKLOG_BYTES ? MIN(data.size, MOST_BACKLOG_BYTES) : 0;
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
