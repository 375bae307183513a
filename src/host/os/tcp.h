/*
 * A TCP connection on a libuv loop, with TLS once it is started. It knows nothing of nodes or
 * fibers. No call waits, and none calls the watcher: only the loop does.
 */
#pragma once

/* Before libuv, whose <sys/param.h> defines MIN and MAX too. */
#include "base/common.h"

#include <openssl/ssl.h>
#include <sys/queue.h>
#include <uv.h>

#include "host/os/address.h"
#include "host/os/byte_queue.h"

enum {
    TCP_READ_BYTES = 64 * 1024
};

typedef struct TcpConnection TcpConnection;

/* What the connections of a loop share. Start one with its loop and heap, and the rest zeroed. */
typedef struct TcpNetwork {
    uv_loop_t *loop;
    Heap *heap;
    LIST_HEAD(, TcpConnection) connections;
    size_t connection_count;
    char read_space[TCP_READ_BYTES];
} TcpNetwork;

/*
 * There is input, or the backlog has shrunk, or the connection has ended. It is also called every
 * second while the system takes no more output.
 */
typedef void TcpWatcher(void *owner, TcpConnection *connection);

struct TcpConnection {
    /* The owner sets these. */
    TcpWatcher *watcher;
    void *owner;
    size_t input_limit; /* reading pauses while this much waits */
    ByteQueue output;   /* append, and then call tcp_flush */

    /* The owner reads these. */
    ByteQueue input; /* see tcp_consume */
    char remote[ADDRESS_TEXT_BYTES];
    bool is_loopback;
    bool has_input_ended;
    const char *failure;   /* NULL unless it is broken, and then a literal */
    bool has_tls_failed;   /* the failure is that the ends do not agree */
    bool has_heard_no_tls; /* and that, because the other end speaks something else */

    TcpNetwork *network;
    LIST_ENTRY(TcpConnection) siblings;
    uv_tcp_t tcp;
    uv_timer_t timer;
    uv_timer_t reminder; /* runs while it is writing */
    uv_getaddrinfo_t look_up;
    uv_connect_t connect;
    uv_write_t write;
    uv_shutdown_t shutdown;
    uint16_t dialled_port;
    unsigned references; /* that libuv holds */
    SSL *tls;
    ByteQueue leaving; /* as it goes on the wire */
    bool is_looking_up;
    bool is_connected;
    bool is_reading;
    bool is_writing;
    bool is_closing;
    bool is_shut_down;
};

/* NULL if the client has already gone. Each lasts until it is closed or aborted. */
TcpConnection *tcp_accept(TcpNetwork *network, uv_stream_t *listener);
TcpConnection *tcp_dial(TcpNetwork *network, Address address);

/* Breaks the connection after so long, unless it is called again. 0 is never. */
void tcp_set_timeout(TcpConnection *connection, uint64_t timeout_ms);

/*
 * Takes `tls`, which is set to connect or to accept. Output so far leaves in the clear. Input that
 * is not yet consumed is taken for the start of the handshake, never for something that TLS covers.
 */
void tcp_start_tls(TcpConnection *connection, SSL *tls);

/* Whether a TLS handshake is complete. */
bool tcp_is_secure(const TcpConnection *connection);

/* Drops the first `size` bytes of the input. */
void tcp_consume(TcpConnection *connection, size_t size);

/* Starts the output on its way. The rest follows without another call. */
void tcp_flush(TcpConnection *connection);

/* Bytes that the system has not yet taken. */
size_t tcp_backlog(const TcpConnection *connection);

/*
 * Whether fewer bytes are undelivered, here and in the system, than `*undelivered`, which it then
 * updates. This shows a slow reader long before the backlog shrinks. It takes a system call.
 */
bool tcp_has_delivered_more(const TcpConnection *connection, size_t *undelivered);

/*
 * After either, the watcher is not called again, and the memory lasts only until the loop goes on.
 * Closing still delivers the output, if the other end takes it within seconds.
 */
void tcp_close(TcpConnection *connection);
void tcp_abort(TcpConnection *connection);

/* Aborts the oldest connection that is closed but lingers. False if there is none. */
bool tcp_abort_lingering(TcpNetwork *network);

void tcp_abort_all(TcpNetwork *network);
