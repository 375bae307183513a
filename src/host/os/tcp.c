/* TLS runs on memory: the loop feeds it what arrives, and carries away what it makes. */
#include "host/os/tcp.h"

#include <linux/sockios.h>
#include <netinet/tcp.h>
#include <openssl/err.h>
#include <sys/ioctl.h>

enum {
    TLS_RECORD_BYTES = 16 * 1024,
    MOST_WRITE_BYTES = 64 * 1024,
    LINGER_MS = 5000,
    REMINDER_MS = 1000,
    KEEP_ALIVE_IDLE_SECONDS = 60,
    KEEP_ALIVE_INTERVAL_SECONDS = 10,
};

static bool is_aborted(const TcpConnection *connection)
{
    return uv_is_closing((const uv_handle_t *)&connection->tcp);
}

static void release(TcpConnection *connection)
{
    if (--connection->references > 0)
        return;
    SSL_free(connection->tls);
    byte_queue_clear(&connection->input);
    byte_queue_clear(&connection->output);
    byte_queue_clear(&connection->leaving);
    heap_free(connection->network->heap, connection);
}

static void on_handle_closed(uv_handle_t *handle)
{
    release(handle->data);
}

void tcp_abort(TcpConnection *connection)
{
    if (is_aborted(connection))
        return;
    LIST_REMOVE(connection, siblings);
    connection->network->connection_count--;
    uv_close((uv_handle_t *)&connection->tcp, on_handle_closed);
    uv_close((uv_handle_t *)&connection->timer, on_handle_closed);
    uv_close((uv_handle_t *)&connection->reminder, on_handle_closed);
    if (connection->is_looking_up) /* or they would pile up while no name server answers */
        (void)uv_cancel((uv_req_t *)&connection->look_up);
}

bool tcp_abort_lingering(TcpNetwork *network)
{
    TcpConnection *oldest = NULL;
    TcpConnection *connection = LIST_FIRST(&network->connections);
    for (; connection; connection = LIST_NEXT(connection, siblings))
        oldest = connection->is_closing ? connection : oldest;
    if (oldest)
        tcp_abort(oldest);
    return oldest != NULL;
}

void tcp_abort_all(TcpNetwork *network)
{
    while (!LIST_EMPTY(&network->connections))
        tcp_abort(LIST_FIRST(&network->connections));
}

/* Every call from the loop ends with this. */
static void report(TcpConnection *connection)
{
    if (is_aborted(connection))
        return;
    if (!connection->is_closing) {
        connection->watcher(connection->owner, connection);
        return;
    }
    tcp_consume(connection, connection->input.size);
    if (connection->failure || (connection->has_input_ended && connection->is_shut_down))
        tcp_abort(connection);
}

static void on_timer(uv_timer_t *timer)
{
    TcpConnection *connection = timer->data;
    connection->failure = connection->failure ? connection->failure : "timed out";
    report(connection);
}

/* The timer tells the watcher, since the owner may be in the middle of a call. */
static void fail(TcpConnection *connection, const char *failure)
{
    if (connection->failure || is_aborted(connection))
        return;
    connection->failure = failure;
    (void)uv_read_stop((uv_stream_t *)&connection->tcp);
    (void)uv_timer_start(&connection->timer, on_timer, 0, 0);
}

/* Of a libuv call. */
static bool succeeds(TcpConnection *connection, ssize_t status)
{
    if (status < 0)
        fail(connection, uv_strerror((int)status));
    return status >= 0;
}

void tcp_set_timeout(TcpConnection *connection, uint64_t timeout_ms)
{
    if (connection->failure)
        return;
    uv_update_time(connection->network->loop);
    if (timeout_ms > 0)
        (void)uv_timer_start(&connection->timer, on_timer, timeout_ms, 0);
    else
        (void)uv_timer_stop(&connection->timer);
}

/* Output. */

bool tcp_is_secure(const TcpConnection *connection)
{
    return connection->tls && SSL_is_init_finished(connection->tls);
}

static void note_tls_failure(TcpConnection *connection)
{
    unsigned long code = ERR_peek_error();
    const char *reason = ERR_reason_error_string(code);
    ERR_clear_error();
    connection->has_tls_failed = true;
    connection->has_heard_no_tls = ERR_GET_REASON(code) == SSL_R_WRONG_VERSION_NUMBER;
    fail(connection, reason ? reason : "TLS has failed");
}

static void collect_from_tls(TcpConnection *connection)
{
    BIO *made = SSL_get_wbio(connection->tls);
    char *data = NULL;
    size_t size = (size_t)BIO_get_mem_data(made, &data);
    byte_queue_append(&connection->leaving, (Bytes){(uint8_t *)data, size});
    (void)BIO_reset(made);
}

/* Fills `leaving` with the next part of the output. False if there is none that may leave. */
static bool prepare_write(TcpConnection *connection)
{
    Bytes part = byte_queue_peek(&connection->output);
    part.size = MIN(part.size, MOST_WRITE_BYTES);
    if (!connection->tls) {
        byte_queue_append(&connection->leaving, part);
        byte_queue_drop(&connection->output, part.size);
        return part.size > 0;
    }
    if (tcp_is_secure(connection) && part.size > 0) {
        if (SSL_write(connection->tls, part.data, (int)part.size) <= 0)
            note_tls_failure(connection);
        byte_queue_drop(&connection->output, part.size);
    } else if (tcp_is_secure(connection) && connection->is_closing) {
        (void)SSL_shutdown(connection->tls);
        ERR_clear_error();
    }
    collect_from_tls(connection);
    return connection->leaving.size > 0;
}

static uv_buf_t leaving_bytes(const TcpConnection *connection)
{
    Bytes bytes = byte_queue_peek(&connection->leaving);
    return (uv_buf_t){.base = (char *)bytes.data, .len = bytes.size};
}

static void on_written(uv_write_t *request, int status)
{
    TcpConnection *connection = request->handle->data;
    connection->is_writing = false;
    (void)uv_timer_stop(&connection->reminder);
    byte_queue_drop(&connection->leaving, connection->leaving.size);
    if (succeeds(connection, status))
        tcp_flush(connection);
    report(connection);
}

static void on_reminder(uv_timer_t *timer)
{
    report(timer->data);
}

static void write_leaving(TcpConnection *connection)
{
    uv_stream_t *stream = (uv_stream_t *)&connection->tcp;
    uv_buf_t bytes = leaving_bytes(connection);
    int written = uv_try_write(stream, &bytes, 1);
    if (written != UV_EAGAIN && !succeeds(connection, written))
        return;
    byte_queue_drop(&connection->leaving, (size_t)MAX(written, 0));
    bytes = leaving_bytes(connection);
    if (bytes.len > 0)
        connection->is_writing =
            succeeds(connection, uv_write(&connection->write, stream, &bytes, 1, on_written));
    if (connection->is_writing)
        (void)uv_timer_start(&connection->reminder, on_reminder, REMINDER_MS, REMINDER_MS);
}

static bool can_write(const TcpConnection *connection)
{
    return connection->is_connected && !connection->is_writing && !connection->failure &&
           !connection->is_shut_down && !is_aborted(connection);
}

static void on_shut_down(uv_shutdown_t *request, int status)
{
    TcpConnection *connection = request->handle->data;
    (void)succeeds(connection, status);
    report(connection);
}

void tcp_flush(TcpConnection *connection)
{
    while (can_write(connection) && prepare_write(connection))
        write_leaving(connection);
    if (connection->is_closing && can_write(connection))
        connection->is_shut_down =
            succeeds(connection, uv_shutdown(&connection->shutdown, (uv_stream_t *)&connection->tcp,
                                             on_shut_down));
}

size_t tcp_backlog(const TcpConnection *connection)
{
    return connection->output.size + connection->leaving.size;
}

static uv_os_fd_t descriptor_of(const TcpConnection *connection)
{
    uv_os_fd_t descriptor = -1;
    (void)uv_fileno((const uv_handle_t *)&connection->tcp, &descriptor);
    return descriptor;
}

bool tcp_has_delivered_more(const TcpConnection *connection, size_t *undelivered)
{
    int held = 0;
    (void)ioctl(descriptor_of(connection), SIOCOUTQ, &held);
    size_t before = *undelivered;
    *undelivered = tcp_backlog(connection) + (size_t)held;
    return *undelivered < before;
}

/* Input. */

static void decrypt(TcpConnection *connection)
{
    uint8_t record[TLS_RECORD_BYTES];
    int size = 0;
    ERR_clear_error(); /* SSL_get_error would blame this connection for anybody's error */
    while ((size = SSL_read(connection->tls, record, sizeof record)) > 0) {
        byte_queue_append(&connection->input, (Bytes){record, (size_t)size});
        if (!SSL_has_pending(connection->tls) && BIO_pending(SSL_get_rbio(connection->tls)) == 0)
            break;
    }

    int outcome = SSL_get_error(connection->tls, size);
    connection->has_input_ended |= outcome == SSL_ERROR_ZERO_RETURN;
    if (size > 0 || outcome == SSL_ERROR_WANT_READ || outcome == SSL_ERROR_ZERO_RETURN) {
        tcp_flush(connection);
        return;
    }
    if (can_write(connection)) { /* the alert, which tells the other end why */
        collect_from_tls(connection);
        write_leaving(connection);
    }
    note_tls_failure(connection);
}

static void lend_read_space(uv_handle_t *handle, size_t suggested_size, uv_buf_t *space)
{
    (void)suggested_size;
    TcpNetwork *network = ((TcpConnection *)handle->data)->network;
    *space = uv_buf_init(network->read_space, sizeof network->read_space);
}

static void pace_reading(TcpConnection *connection);

static void on_read(uv_stream_t *stream, ssize_t size, const uv_buf_t *space)
{
    TcpConnection *connection = stream->data;
    if (size == UV_EOF) {
        connection->has_input_ended = true;
    } else if (!succeeds(connection, size) || size == 0 || connection->is_closing) {
        return;
    } else if (connection->tls) {
        (void)BIO_write(SSL_get_rbio(connection->tls), space->base, (int)size);
        decrypt(connection);
    } else {
        byte_queue_append(&connection->input, (Bytes){(uint8_t *)space->base, (size_t)size});
    }
    report(connection);
    pace_reading(connection);
}

static void pace_reading(TcpConnection *connection)
{
    if (!connection->is_connected || connection->failure || is_aborted(connection))
        return;
    bool wants_more =
        !connection->has_input_ended && connection->input.size < connection->input_limit;
    if (wants_more == connection->is_reading)
        return;
    connection->is_reading = wants_more;
    uv_stream_t *stream = (uv_stream_t *)&connection->tcp;
    (void)succeeds(connection, wants_more ? uv_read_start(stream, lend_read_space, on_read)
                                          : uv_read_stop(stream));
}

void tcp_consume(TcpConnection *connection, size_t size)
{
    byte_queue_drop(&connection->input, size);
    pace_reading(connection);
}

static BIO *move_to_tls(ByteQueue *queue)
{
    BIO *memory = BIO_new(BIO_s_mem());
    ASSERT(memory);
    (void)BIO_write(memory, byte_queue_peek(queue).data, (int)queue->size);
    byte_queue_clear(queue);
    return memory;
}

void tcp_start_tls(TcpConnection *connection, SSL *tls)
{
    ASSERT(tls && !connection->tls);
    connection->tls = tls;
    SSL_set_bio(tls, move_to_tls(&connection->input), move_to_tls(&connection->output));
    decrypt(connection);
    pace_reading(connection);
}

/* Beginning and end. */

static TcpConnection *create(TcpNetwork *network)
{
    TcpConnection *connection = heap_allocate(network->heap, sizeof *connection);
    *connection = (TcpConnection){
        .input_limit = TCP_READ_BYTES,
        .output.heap = network->heap,
        .input.heap = network->heap,
        .leaving.heap = network->heap,
        .network = network,
        .references = 3,
    };
    (void)uv_tcp_init(network->loop, &connection->tcp);
    (void)uv_timer_init(network->loop, &connection->timer);
    (void)uv_timer_init(network->loop, &connection->reminder);
    connection->tcp.data = connection->look_up.data = connection;
    connection->timer.data = connection->reminder.data = connection;
    LIST_INSERT_HEAD(&network->connections, connection, siblings);
    network->connection_count++;
    return connection;
}

/* Probes end the connection of a machine that has vanished, and with it its locks. */
static void keep_alive(TcpConnection *connection)
{
    int interval = KEEP_ALIVE_INTERVAL_SECONDS;
    (void)uv_tcp_keepalive(&connection->tcp, true, KEEP_ALIVE_IDLE_SECONDS);
    (void)setsockopt(descriptor_of(connection), IPPROTO_TCP, TCP_KEEPINTVL, &interval,
                     sizeof interval);
}

static bool begin(TcpConnection *connection)
{
    struct sockaddr_storage remote;
    int size = sizeof remote;
    if (!succeeds(connection,
                  uv_tcp_getpeername(&connection->tcp, (struct sockaddr *)&remote, &size)))
        return false;
    socket_address_format(&remote, connection->remote);
    connection->is_loopback = socket_address_is_loopback(&remote);
    connection->is_connected = true;
    (void)uv_tcp_nodelay(&connection->tcp, true);
    keep_alive(connection);
    pace_reading(connection);
    return true;
}

TcpConnection *tcp_accept(TcpNetwork *network, uv_stream_t *listener)
{
    TcpConnection *connection = create(network);
    if (uv_accept(listener, (uv_stream_t *)&connection->tcp) == 0 && begin(connection))
        return connection;
    tcp_abort(connection);
    return NULL;
}

static void on_connected(uv_connect_t *request, int status)
{
    TcpConnection *connection = request->handle->data;
    if (succeeds(connection, status) && begin(connection))
        tcp_flush(connection);
}

static void on_looked_up(uv_getaddrinfo_t *request, int status, struct addrinfo *answers)
{
    TcpConnection *connection = request->data;
    connection->is_looking_up = false;
    if (!is_aborted(connection) && succeeds(connection, status)) {
        struct sockaddr_storage endpoint = address_choose(answers, connection->dialled_port);
        (void)succeeds(connection, uv_tcp_connect(&connection->connect, &connection->tcp,
                                                  (struct sockaddr *)&endpoint, on_connected));
    }
    uv_freeaddrinfo(answers);
    release(connection);
}

TcpConnection *tcp_dial(TcpNetwork *network, Address address)
{
    TcpConnection *connection = create(network);
    connection->dialled_port = address.port;
    connection->is_looking_up =
        succeeds(connection, uv_getaddrinfo(network->loop, &connection->look_up, on_looked_up,
                                            address.host, NULL, &address_hints));
    connection->references += connection->is_looking_up;
    return connection;
}

/* It reads on to the end: closing with input unread would reset what the other end has not read. */
void tcp_close(TcpConnection *connection)
{
    if (connection->failure || !connection->is_connected || is_aborted(connection)) {
        tcp_abort(connection);
        return;
    }
    connection->is_closing = true;
    tcp_set_timeout(connection, LINGER_MS);
    tcp_consume(connection, connection->input.size);
    tcp_flush(connection);
}
