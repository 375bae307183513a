/* A visitor's way from its first packet to a simulated connection. */
#include "harness/demo/visitor.h"
#include "sql/types/catalog_types.h"
#include "sql/types/value.h"

static Error *answer_encryption_request(Visitor *visitor, Bytes packet, bool is_for_tls)
{
    TcpConnection *connection = visitor->connection;
    bool *has_asked = is_for_tls ? &visitor->has_asked_for_tls : &visitor->has_asked_for_gssapi;
    if (*has_asked || connection->tls)
        return error_new(visitor->arena, SQLSTATE_PROTOCOL_VIOLATION,
                         "encryption was already negotiated");
    *has_asked = true;
    if (connection->input.size > 0 || packet.size > (size_t)2 * LENGTH_BYTES)
        return error_new(visitor->arena, SQLSTATE_PROTOCOL_VIOLATION,
                         "received unencrypted data after encryption request");
    byte_queue_append(&connection->output, bytes_of_text(is_for_tls ? "S" : "N"));
    if (is_for_tls)
        tcp_start_tls(connection, client_tls_accept(visitor->reception->tls));
    return NULL;
}

/* DEMO-4 */
static void pass_on_cancel_request(Visitor *visitor, Message packet, Buffer *lines)
{
    uint32_t process = (uint32_t)message_take_32(&packet);
    uint32_t secret = (uint32_t)message_take_32(&packet);
    visitor->stage = VISIT_CANCELLING;
    EACH(entry, visitor->reception->visitors) {
        const Visitor *target = *entry;
        if (target->stage == VISIT_CONNECTED && target->process != 0 &&
            target->process == process && target->secret == secret)
            traffic_write_step(lines, (TrafficStep){TRAFFIC_CANCEL, .connection = target->number});
    }
}

/* The node reads the packet again, and like this takes the last user and cuts its name. */
static Error *read_user(Visitor *visitor, Message packet)
{
    visitor->user = "";
    for (const char *name; *(name = message_take_text(&packet));) {
        const char *value = message_take_text(&packet);
        if (strcmp(name, "user") == 0)
            visitor->user = arena_copy_text(visitor->arena, value);
    }
    TRY(message_finish(&packet, visitor->arena));
    if (!*visitor->user)
        return error_new(visitor->arena, SQLSTATE_INVALID_AUTHORIZATION_SPECIFICATION,
                         "no user name specified in startup packet");
    Bytes user = bytes_of_text(visitor->user);
    TRY(text_validate(visitor->arena, user));
    visitor->user = bytes_to_text(visitor->arena, text_clip(user, NAME_MAX_SIZE));
    return NULL;
}

/* DEMO-2 */
static Error *negotiate(Visitor *visitor, Bytes bytes, Buffer *lines)
{
    const TcpConnection *connection = visitor->connection;
    Message packet = client_message_of(PHASE_START_UP, bytes);
    uint32_t code = (uint32_t)message_take_32(&packet);
    if (code == SSL_REQUEST || code == GSSENC_REQUEST)
        return answer_encryption_request(visitor, bytes, code == SSL_REQUEST);
    if (code == CANCEL_REQUEST) {
        pass_on_cancel_request(visitor, packet, lines);
        return NULL;
    }
    if (code >> 16 != PROTOCOL_3_0 >> 16)
        return error_unsupported(visitor->arena, "frontend protocol %u.%u", code >> 16,
                                 code & UINT16_MAX);
    if (!connection->is_loopback && !connection->tls)
        return error_new(visitor->arena, SQLSTATE_INVALID_AUTHORIZATION_SPECIFICATION,
                         "connections from this address must use TLS");
    TRY(read_user(visitor, packet));
    visitor->start_up = bytes_copy(visitor->arena, bytes);

    Buffer offer = {.arena = lines->arena};
    visitor->exchange = scram_exchange_create(
        visitor->arena, connection->tls ? visitor->reception->tls->channel_binding : (Bytes){0});
    scram_exchange_offer(&visitor->exchange, &offer);
    visitor_send(visitor, &offer);
    visitor->stage = VISIT_CHOOSING;
    return NULL;
}

static Error *open_exchange(Visitor *visitor, Bytes first, Buffer *lines)
{
    TRY(scram_exchange_read_first(&visitor->exchange, first));
    visitor->number = ++visitor->reception->last_number;
    visitor->stage = VISIT_IDENTIFYING;
    traffic_write_step(lines, (TrafficStep){TRAFFIC_IDENTIFY, visitor->number, visitor->gateway,
                                            .bytes = bytes_of_text(visitor->user)});
    return NULL;
}

static Error *choose_mechanism(Visitor *visitor, Message response, Buffer *lines)
{
    Bytes first = {0};
    TRY(scram_exchange_read_choice(&visitor->exchange, response, &first));
    if (first.data)
        return open_exchange(visitor, first, lines);
    Buffer prompt = {.arena = lines->arena};
    scram_put_step(&prompt, AUTHENTICATION_SASL_CONTINUE, (Bytes){0});
    visitor_send(visitor, &prompt);
    visitor->stage = VISIT_OPENING;
    return NULL;
}

void visitor_challenge(Visitor *visitor, const ScramVerifier *simulated)
{
    Arena *arena = visitor->arena;
    Buffer challenge = {.arena = arena};
    scram_exchange_challenge(&visitor->exchange,
                             vault_find(visitor->reception->vault, arena, visitor->user, simulated),
                             secret_bytes(arena, SCRAM_NONCE_BYTES), &challenge);
    visitor_send(visitor, &challenge);
    visitor->stage = VISIT_PROVING;
}

/* The node trusts its socket, and so answers the start-up packet with AuthenticationOk. */
static Error *check_proof(Visitor *visitor, Bytes final, Buffer *lines)
{
    Buffer signature = {.arena = lines->arena};
    TRY(scram_exchange_finish(&visitor->exchange, visitor->user, final, &signature));
    visitor_send(visitor, &signature);
    visitor->stage = VISIT_CONNECTED;
    tcp_set_timeout(visitor->connection, 0);
    traffic_write_step(
        lines, (TrafficStep){TRAFFIC_CONNECT, visitor->number, .gateway = visitor->gateway});
    traffic_write_step(lines, (TrafficStep){TRAFFIC_SEND, visitor->number,
                                            .bytes = visitor->start_up, .is_start_up = true});
    return NULL;
}

Error *visitor_log_in(Visitor *visitor, Bytes bytes, Buffer *lines)
{
    if (visitor->stage == VISIT_NEGOTIATING)
        return negotiate(visitor, bytes, lines);
    Message response = client_message_of(PHASE_AUTHENTICATION, bytes);
    if (visitor->stage == VISIT_CHOOSING)
        return choose_mechanism(visitor, response, lines);
    if (visitor->stage == VISIT_OPENING)
        return open_exchange(visitor, response.rest, lines);
    return check_proof(visitor, response.rest, lines);
}
