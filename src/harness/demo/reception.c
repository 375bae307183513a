#include "harness/demo/reception.h"

#include "harness/demo/visitor.h"
#include "host/os/secrets.h"

enum {
    LOG_IN_PATIENCE_MS = 30 * 1000,
    MOST_STRANGERS = 250,
    MOST_BACKLOG_BYTES = 1024 * 1024,
};

static const Error too_many = {.sqlstate = SQLSTATE_TOO_MANY_CONNECTIONS,
                               .message = "sorry, too many clients already"};

void visitor_send(Visitor *visitor, const Buffer *bytes)
{
    byte_queue_append(&visitor->connection->output, buffer_bytes(bytes));
}

/* Closes the connection, after a FATAL if there is a reason. */
static void visitor_dismiss(Visitor *visitor, const Error *reason)
{
    if (reason) {
        Buffer farewell = {.arena = visitor->arena};
        message_put_report(&farewell, BACKEND_ERROR, "FATAL", reason);
        visitor_send(visitor, &farewell);
    }
    tcp_close(visitor->connection);
    visitor->connection = NULL;
    visitor->stage = VISIT_OVER;
}

/* From the cluster to the clients. */

/* NULL if it has left. */
static Visitor *find_visitor(Reception *reception, uint64_t number)
{
    if (!reception->last_heard || reception->last_heard->number != number) {
        reception->last_heard = NULL;
        EACH(visitor, reception->visitors) {
            if ((*visitor)->number == number)
                reception->last_heard = *visitor;
        }
    }
    Visitor *visitor = reception->last_heard;
    return visitor && visitor->stage != VISIT_OVER ? visitor : NULL;
}

static void hear_identity(void *reception, uint64_t number, const ScramVerifier *verifier)
{
    Visitor *visitor = find_visitor(reception, number);
    if (visitor)
        visitor_challenge(visitor, verifier);
}

/* DEMO-4: the seed gives the node's own secret away. */
static Bytes replace_key(Visitor *visitor, Message key)
{
    Buffer replaced = {.arena = visitor->arena};
    visitor->process = (uint32_t)message_take_32(&key);
    visitor->secret = (uint32_t)secret_bits();
    message_put_32(&replaced, visitor->process);
    message_put_32(&replaced, visitor->secret);
    return buffer_bytes(&replaced);
}

static void hear_reply(void *reception, uint64_t number, Message reply)
{
    Visitor *visitor = find_visitor(reception, number);
    if (!visitor)
        return;
    Bytes body = reply.kind == BACKEND_KEY_DATA ? replace_key(visitor, reply) : reply.rest;
    uint32_t length = htonl((uint32_t)(LENGTH_BYTES + body.size));
    ByteQueue *output = &visitor->connection->output;
    byte_queue_append(output, (Bytes){&reply.kind, 1});
    byte_queue_append(output, (Bytes){(const uint8_t *)&length, sizeof length});
    byte_queue_append(output, body);
}

static void hear_end(void *reception, uint64_t number, const Error *reason)
{
    Visitor *visitor = find_visitor(reception, number);
    if (visitor)
        visitor_dismiss(visitor, reason ? error_new(visitor->arena, SQLSTATE_CANNOT_CONNECT_NOW,
                                                    "%s", reason->message)
                                        : NULL);
}

static void hear_password(void *reception, const char *password, const char *verifier)
{
    vault_note_verifier(((Reception *)reception)->vault, password, verifier);
}

/* From the clients to the cluster. */

static void add_step(const Visitor *visitor, TrafficAction action, Buffer *lines)
{
    traffic_write_step(lines, (TrafficStep){action, .connection = visitor->number});
}

static Phase phase_of(const Visitor *visitor)
{
    if (visitor->stage == VISIT_NEGOTIATING)
        return PHASE_START_UP;
    return visitor->stage == VISIT_CONNECTED ? PHASE_QUERIES : PHASE_AUTHENTICATION;
}

/* Only whole ones, since no part of a message can be searched for passwords. */
static Error *take_messages(Visitor *visitor, Buffer *lines)
{
    TcpConnection *connection = visitor->connection;
    while (visitor->stage != VISIT_IDENTIFYING && visitor->stage != VISIT_CANCELLING) {
        Bytes input = byte_queue_peek(&connection->input);
        size_t size = 0;
        TRY(client_message_size(visitor->arena, phase_of(visitor), input, &size));
        bool is_whole = input.size >= size;
        Bytes bytes = is_whole ? bytes_copy(lines->arena, (Bytes){input.data, size}) : (Bytes){0};
        connection->input_limit = MAX(is_whole ? 0 : size, TCP_READ_BYTES);
        tcp_consume(connection, bytes.size);
        if (!is_whole)
            break;
        if (visitor->stage == VISIT_CONNECTED)
            visitor_relay(visitor, bytes, lines);
        else
            TRY(visitor_log_in(visitor, bytes, lines));
    }
    return NULL;
}

/* DEMO-9. As on a real node, any reading makes room for one byte (WIRE-20). */
static void pace_output(Visitor *visitor, Buffer *lines)
{
    bool is_behind = tcp_backlog(visitor->connection) > MOST_BACKLOG_BYTES;
    if (is_behind != visitor->has_stopped_reading)
        add_step(visitor, is_behind ? TRAFFIC_STOP_READING : TRAFFIC_START_READING, lines);
    if (is_behind && tcp_has_delivered_more(visitor->connection, &visitor->undelivered))
        add_step(visitor, TRAFFIC_READ_BYTE, lines);
    visitor->has_stopped_reading = is_behind;
}

static void attend_to(Visitor *visitor, const Traffic *traffic, Buffer *lines)
{
    TcpConnection *connection = visitor->connection;
    if (visitor->stage == VISIT_CANCELLING) { /* which the last record has done */
        visitor_dismiss(visitor, NULL);
        return;
    }
    bool must_wait =
        !connection->has_input_ended && traffic_has_unread_input(traffic, visitor->number);
    const Error *error = must_wait ? NULL : take_messages(visitor, lines);
    tcp_flush(connection);

    bool is_connected = visitor->stage == VISIT_CONNECTED;
    if (error || connection->failure || (connection->has_input_ended && !is_connected)) {
        if (is_connected)
            add_step(visitor, TRAFFIC_RESET, lines);
        visitor_dismiss(visitor, error);
    } else if (is_connected) {
        if (connection->has_input_ended && !visitor->has_hung_up)
            add_step(visitor, TRAFFIC_HANG_UP, lines);
        visitor->has_hung_up = connection->has_input_ended;
        pace_output(visitor, lines);
    } else if (visitor->stage == VISIT_CANCELLING && lines->size == 0) {
        visitor_dismiss(visitor, NULL);
    }
}

void reception_gather(Reception *reception, const Traffic *traffic, Buffer *lines)
{
    EACH(visitor, reception->visitors) {
        if ((*visitor)->stage != VISIT_OVER)
            attend_to(*visitor, traffic, lines);
    }
    size_t kept = 0;
    EACH(visitor, reception->visitors) {
        if ((*visitor)->stage != VISIT_OVER)
            reception->visitors.items[kept++] = *visitor;
        else
            arena_destroy((*visitor)->arena);
    }
    reception->visitors.count = kept;
    reception->last_heard = NULL;
}

/* Coming and going. */

/* Whatever happens ends the loop's wait, and reception_gather then looks at every connection. */
static void ignore_change(void *owner, TcpConnection *connection)
{
    (void)owner;
    (void)connection;
}

/* The oldest gives way, so those who never log in cannot keep out one who does. */
static void make_room(const Reception *reception)
{
    size_t stranger_count = 0;
    for (size_t i = reception->visitors.count; i-- > 0;) {
        Visitor *visitor = reception->visitors.items[i];
        if (visitor->stage < VISIT_CONNECTED && ++stranger_count >= MOST_STRANGERS)
            visitor_dismiss(visitor, &too_many);
    }
}

void reception_welcome(Reception *reception, TcpConnection *connection, NodeId gateway)
{
    make_room(reception);
    Arena *arena = arena_create_child(reception->arena);
    Visitor *visitor = NEW(arena, Visitor);
    *visitor = (Visitor){reception, arena, connection, .gateway = gateway};
    APPEND(reception->arena, &reception->visitors, visitor);
    connection->watcher = ignore_change;
    tcp_set_timeout(connection, LOG_IN_PATIENCE_MS);
}

Reception *reception_create(Arena *arena, Vault *vault, const ClientTls *tls)
{
    Reception *reception = NEW(arena, Reception);
    *reception =
        (Reception){arena, vault, tls,
                    .listener = {hear_identity, hear_reply, hear_end, hear_password, reception}};
    return reception;
}

const TrafficListener *reception_listener(Reception *reception)
{
    return &reception->listener;
}

void reception_close(Reception *reception, const Error *reason)
{
    EACH(visitor, reception->visitors) {
        if ((*visitor)->stage != VISIT_OVER)
            visitor_dismiss(*visitor, reason);
    }
}
