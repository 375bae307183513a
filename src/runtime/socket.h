/*
 * A client's connection to a node: bytes in both directions, with back-pressure. Calls that return
 * an Error may yield. They fail with 08006 once the connection has ended or the deadline has
 * passed, and with its reason if the fiber is interrupted. One fiber may read while another writes.
 */
#pragma once

#include "base/bytes.h"
#include "runtime/fiber.h"

typedef struct Socket Socket;

/* The host's side. None of these waits. */
typedef struct SocketOperations {
    /* Each gives how many bytes it has moved. After 0, the host calls socket_wake when it can. */
    size_t (*receive)(Socket *socket, void *data, size_t size);
    size_t (*send)(Socket *socket, Bytes data);

    /* What was sent so far leaves in the clear. NULL if the host has no TLS for this client. */
    void (*start_tls)(Socket *socket);

    /* What was sent is still delivered, if the client takes it soon. The host frees the socket. */
    void (*close)(Socket *socket);
} SocketOperations;

/* The host owns it, and embeds it in a struct of its own. Only the host changes its fields. */
struct Socket {
    const SocketOperations *operations;
    const char *peer;      /* the client's address, for people to read */
    bool requires_tls;     /* others could listen in */
    bool is_trusted;       /* the client may be any role, with no password */
    bool has_input_ended;  /* nothing will arrive after what `receive` still has */
    bool is_broken;        /* nor can anything be sent */
    Bytes channel_binding; /* under TLS, RFC 5929's tls-server-end-point */

    Runtime *runtime; /* these two are set by runtime_accept */
    Condition changed;
};

/* Runs in a fiber of its own. The socket is closed when it returns. */
typedef void SocketHandler(void *service, Socket *socket);

/* Makes the handler the node's one server of clients. */
void socket_serve(Runtime *runtime, SocketHandler *handler, void *service);

/* Waits for at least one byte, and takes at most `size`. */
Error *socket_read(Socket *socket, Arena *arena, Nanoseconds deadline, void *data, size_t size,
                   size_t *size_read);

/* Wait until the host has taken some of `*data`, or all. It is left as the part that remains. */
Error *socket_write_some(Socket *socket, Arena *arena, Nanoseconds deadline, Bytes *data);
Error *socket_write(Socket *socket, Arena *arena, Nanoseconds deadline, Bytes *data);

/* What a host calls, never from inside a fiber. */

/*
 * Starts the handler, with `label` as for runtime_spawn. False if the node serves no clients yet,
 * and the socket is then still the host's to close. So are all that are open when a node goes down.
 */
bool runtime_accept(Runtime *runtime, uint64_t label, Socket *socket);

/* There are bytes to receive or there is room to send, or the connection has ended. */
void socket_wake(Socket *socket);
