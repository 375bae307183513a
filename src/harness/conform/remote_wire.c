#include "harness/conform/remote_wire.h"

#include <errno.h>
#include <openssl/err.h>
#include <openssl/ssl.h>
#include <poll.h>
#include <sys/socket.h>

#include "harness/conform/interrupt.h"
#include "harness/script/words.h"

enum {
    POLL_MILLISECONDS = 10,
    READ_BYTES = 64 * 1024,
    TLS_WRITE_BYTES = 4 * 1024, /* fits in a socket that has reported room */
};

struct RemoteWire {
    Venue *venue;
    PGconn *connection; /* NULL unless it has logged in */
    Error *refusal;
    int most_idle_polls;
    Buffer input;
    size_t taken_size;
    bool has_ended;
};

RemoteWire *remote_wire_open(Arena *arena, Venue *venue, const NamedConnection *connection,
                             unsigned timeout_seconds)
{
    RemoteWire *wire = NEW(arena, RemoteWire);
    *wire =
        (RemoteWire){venue, .most_idle_polls = (int)timeout_seconds * (1000 / POLL_MILLISECONDS),
                     .input = {.arena = arena}};
    buffer_extend(&wire->input, 0);
    if (!connection->starts_itself)
        wire->refusal =
            venue->log_in(venue, arena, connection->user, connection->database, &wire->connection);
    return wire;
}

void remote_wire_close(RemoteWire *wire)
{
    PQfinish(wire->connection);
}

const char *remote_wire_obstacle(const RemoteWire *wire)
{
    if (wire->refusal)
        return NULL;
    if (!wire->connection)
        return "skipped, since only libpq can log in to the target";
    if (PQgssEncInUse(wire->connection))
        return "skipped, since \"wire\" needs a connection without GSSAPI's encryption";
    return NULL;
}

/*
 * A write that has found no room must be repeated before TLS is used for anything else
 * (SSL_get_error(3ssl)). So if no room comes, the connection is of no more use.
 */
static void send_encrypted(RemoteWire *wire, SSL *tls, Bytes *unsent)
{
    struct pollfd socket = {PQsocket(wire->connection), .events = POLLOUT};
    for (int polls = 0; polls < wire->most_idle_polls && !interrupt_is_pending(); polls++) {
        size_t size = 0;
        ERR_clear_error();
        int status = SSL_write_ex(tls, unsent->data, MIN(unsent->size, TLS_WRITE_BYTES), &size);
        *unsent = bytes_after(*unsent, status ? size : 0);
        if (SSL_get_error(tls, status) != SSL_ERROR_WANT_WRITE)
            return;
        (void)poll(&socket, 1, POLL_MILLISECONDS);
    }
    wire->has_ended = true;
}

/* libpq's socket does not block. A read takes a whole record, so TLS holds nothing back. */
static void receive_encrypted(RemoteWire *wire, SSL *tls)
{
    size_t size = 0;
    ERR_clear_error();
    int status = SSL_read_ex(tls, buffer_extend(&wire->input, READ_BYTES), READ_BYTES, &size);
    wire->input.size -= READ_BYTES - (status ? size : 0);
    int problem = SSL_get_error(tls, status);
    wire->has_ended = !status && problem != SSL_ERROR_WANT_READ && problem != SSL_ERROR_WANT_WRITE;
}

/* Waits a moment to send some of `*unsent` or to receive. False if neither came about. */
static bool transfer(RemoteWire *wire, Bytes *unsent)
{
    struct pollfd socket = {PQsocket(wire->connection),
                            .events = POLLIN | (unsent->size > 0 ? POLLOUT : 0)};
    if (poll(&socket, 1, POLL_MILLISECONDS) <= 0)
        return false;
    SSL *tls = PQsslStruct(wire->connection, "OpenSSL");
    if (tls) {
        if (socket.revents & POLLOUT)
            send_encrypted(wire, tls, unsent);
        if (!wire->has_ended)
            receive_encrypted(wire, tls);
        return true;
    }
    if (socket.revents & POLLOUT) {
        ssize_t sent = send(socket.fd, unsent->data, unsent->size, MSG_NOSIGNAL | MSG_DONTWAIT);
        *unsent = bytes_after(*unsent, (size_t)MAX(sent, 0));
    }
    ssize_t size =
        recv(socket.fd, buffer_extend(&wire->input, READ_BYTES), READ_BYTES, MSG_DONTWAIT);
    wire->input.size -= READ_BYTES - (size_t)MAX(size, 0);
    wire->has_ended = size == 0 || (size < 0 && errno != EAGAIN && errno != EINTR);
    return true;
}

typedef const char *Renaming(const Venue *venue, Arena *arena, const char *text);

/* The stand-ins' name is as long as the one that it stands for, so every length holds. */
static Bytes rename_in(const RemoteWire *wire, Arena *arena, Renaming *renaming, Bytes bytes)
{
    char *copy = bytes_to_text(arena, bytes);
    for (char *text = copy; text < copy + bytes.size; text += strlen(text) + 1)
        memcpy(text, renaming(wire->venue, arena, text), strlen(text));
    return (Bytes){(const uint8_t *)copy, bytes.size};
}

static void send_message(RemoteWire *wire, Arena *arena, Bytes message)
{
    Bytes header = {message.data, MIN(message.size, HEADER_BYTES)};
    Bytes unsent = bytes_join(
        arena, header, rename_in(wire, arena, venue_disguise, bytes_after(message, header.size)));
    for (int idle_polls = 0; unsent.size > 0 && !wire->has_ended && !interrupt_is_pending() &&
                             idle_polls < wire->most_idle_polls;)
        idle_polls += !transfer(wire, &unsent);
}

static void take_step(RemoteWire *wire, Arena *arena, WireStep step)
{
    if (step.action == WIRE_SEND)
        send_message(wire, arena, step.bytes);
    if (step.action == WIRE_CANCEL)
        target_cancel(wire->connection);
    if (step.action == WIRE_HANG_UP || step.action == WIRE_RESET)
        shutdown(PQsocket(wire->connection), step.action == WIRE_RESET ? SHUT_RDWR : SHUT_WR);
}

static Bytes without_message(Bytes line)
{
    const char *key = " message=";
    bool is_report = bytes_start_with(line, bytes_of_text("ErrorResponse ")) ||
                     bytes_start_with(line, bytes_of_text("NoticeResponse "));
    const uint8_t *found = is_report ? memmem(line.data, line.size, key, strlen(key)) : NULL;
    return found ? (Bytes){line.data, (size_t)(found - line.data)} : line;
}

/* False if no more comes. */
static bool append_reply(RemoteWire *wire, Buffer *out)
{
    Message reply;
    Bytes input = bytes_after(buffer_bytes(&wire->input), wire->taken_size);
    for (int idle_polls = 0; !take_reply(&input, &reply);) {
        if (wire->has_ended)
            buffer_append_text(out, "Closed\n");
        if (wire->has_ended || idle_polls == wire->most_idle_polls || interrupt_is_pending())
            return false;
        idle_polls += !transfer(wire, &(Bytes){0});
        input = bytes_after(buffer_bytes(&wire->input), wire->taken_size);
    }
    wire->taken_size = wire->input.size - input.size;

    Buffer line = {.arena = out->arena};
    reply.rest = rename_in(wire, out->arena, venue_reveal, reply.rest);
    notation_write_reply(&line, reply);
    buffer_append(out, without_message(buffer_bytes(&line)));
    buffer_append_byte(out, '\n');
    return true;
}

/* WIRE-30 */
Outcome remote_wire_exchange(RemoteWire *wire, Arena *arena, Record *record)
{
    if (wire->refusal)
        return (Outcome){.error = wire->refusal};
    const WireExchange *exchange = record->details;
    EACH(step, exchange->steps)
        take_step(wire, arena, *step);
    (void)poll(NULL, 0, (int)MIN(exchange->wait / MILLISECONDS, 1000));

    BytesList *lines = &record->expectation.lines;
    *lines = LIST_COPY(arena, *lines);
    EACH(line, *lines)
        *line = without_message(*line);
    Buffer output = {.arena = arena};
    for (size_t left = lines->count; left > 0 && append_reply(wire, &output);)
        left--;
    return (Outcome){.output = buffer_bytes(&output)};
}
