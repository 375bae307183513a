#include "server/pgwire/authentication.h"

#include "server/session/password.h"
#include "sql/types/scan.h"

#define PLAIN_MECHANISM "SCRAM-SHA-256"
#define BOUND_MECHANISM "SCRAM-SHA-256-PLUS"

enum {
    NONCE_BYTES = 18
};

typedef struct Exchange {
    Connection *connection;
    Arena *arena;
    ScramVerifier verifier;
    bool offers_binding;
    Buffer binding;    /* what the client must show that it has seen */
    Buffer nonce;      /* the client's part, and then ours */
    Buffer transcript; /* the RFC's AuthMessage */
} Exchange;

static Error *malformed(const Exchange *exchange, const char *what)
{
    return error_new(exchange->arena, SQLSTATE_PROTOCOL_VIOLATION, "malformed SCRAM message: %s",
                     what);
}

static void put_step(const Exchange *exchange, AuthenticationStep step, Bytes data)
{
    Buffer *out = connection_output(exchange->connection);
    size_t start = message_begin(out, BACKEND_AUTHENTICATION);
    message_put_32(out, step);
    buffer_append(out, data);
    message_end(out, start);
}

static Error *ask(const Exchange *exchange, AuthenticationStep step, Bytes data, Message *response)
{
    put_step(exchange, step, data);
    TRY(connection_flush(exchange->connection, exchange->arena));
    return connection_receive(exchange->connection, exchange->arena, PHASE_AUTHENTICATION,
                              response);
}

/* Takes what comes before the next comma or the end, and the comma. */
static Bytes take_part(Bytes *text)
{
    Bytes part = {text->data, 0};
    while (part.size < text->size && text->data[part.size] != ',')
        part.size++;
    *text = (Bytes){text->data + part.size, text->size - part.size};
    scan_byte(text, ',');
    return part;
}

static Error *take_attribute(const Exchange *exchange, Bytes *text, char name, Bytes *value)
{
    *value = take_part(text);
    if (scan_byte(value, name) && scan_byte(value, '='))
        return NULL;
    return malformed(exchange, arena_format(exchange->arena, "expected attribute \"%c\"", name));
}

/* WIRE-6: "y" is a client that could bind and saw no offer, so somebody has removed ours. */
static Error *read_binding_choice(Exchange *exchange, Bytes *text, bool is_bound)
{
    Bytes header = *text;
    Bytes choice = take_part(text);
    bool saw_no_offer = bytes_equal(choice, bytes_of_text("y"));
    if (saw_no_offer && exchange->offers_binding)
        return error_new(exchange->arena, SQLSTATE_INVALID_AUTHORIZATION_SPECIFICATION,
                         "SCRAM channel binding negotiation error");
    if (!saw_no_offer &&
        !bytes_equal(choice, bytes_of_text(is_bound ? "p=tls-server-end-point" : "n")))
        return malformed(exchange, "the channel binding does not suit the mechanism");
    if (take_part(text).size > 0)
        return error_unsupported(exchange->arena, "a SCRAM authorization identity");

    buffer_append(&exchange->binding, (Bytes){header.data, header.size - text->size});
    if (is_bound)
        buffer_append(&exchange->binding, exchange->connection->socket->channel_binding);
    return NULL;
}

/* The user's name in it is ignored, as that of the start-up packet counts. */
static Error *read_first_message(Exchange *exchange, Bytes text, bool is_bound)
{
    TRY(read_binding_choice(exchange, &text, is_bound));
    buffer_append(&exchange->transcript, text);
    Bytes user = {0};
    Bytes nonce = {0};
    TRY(take_attribute(exchange, &text, 'n', &user));
    TRY(take_attribute(exchange, &text, 'r', &nonce));
    for (size_t i = 0; i < nonce.size; i++) {
        if (nonce.data[i] <= ' ' || nonce.data[i] > '~')
            return malformed(exchange, "non-printable characters in the nonce");
    }
    buffer_append(&exchange->nonce, nonce);
    return NULL;
}

static Error *offer_mechanisms(Exchange *exchange)
{
    Buffer offer = {.arena = exchange->arena};
    if (exchange->offers_binding)
        message_put_text(&offer, BOUND_MECHANISM);
    message_put_text(&offer, PLAIN_MECHANISM);
    message_put_text(&offer, "");

    Message response;
    TRY(ask(exchange, AUTHENTICATION_SASL, buffer_bytes(&offer), &response));
    const char *mechanism = message_take_text(&response);
    Bytes first = message_take_value(&response);
    TRY(message_finish(&response, exchange->arena));
    bool is_bound = exchange->offers_binding && strcmp(mechanism, BOUND_MECHANISM) == 0;
    if (!is_bound && strcmp(mechanism, PLAIN_MECHANISM) != 0)
        return error_new(exchange->arena, SQLSTATE_PROTOCOL_VIOLATION,
                         "client selected an invalid SASL authentication mechanism");

    /* SASL lets a client wait to be asked for its first message. */
    if (!first.data) {
        TRY(ask(exchange, AUTHENTICATION_SASL_CONTINUE, (Bytes){0}, &response));
        first = response.rest;
    }
    return read_first_message(exchange, first, is_bound);
}

static Bytes make_challenge(Exchange *exchange)
{
    uint8_t random[NONCE_BYTES];
    for (size_t i = 0; i < sizeof random; i++)
        random[i] = (uint8_t)runtime_choose(exchange->connection->runtime, "nonce", UINT8_MAX + 1);
    scram_append_base64(&exchange->nonce, (Bytes){random, sizeof random});

    Buffer challenge = {.arena = exchange->arena};
    buffer_format(&challenge, "r=%s,s=", buffer_text(&exchange->nonce));
    scram_append_base64(&challenge, exchange->verifier.salt);
    buffer_format(&challenge, ",i=%u", exchange->verifier.iterations);
    buffer_format(&exchange->transcript, ",%s,", buffer_text(&challenge));
    return buffer_bytes(&challenge);
}

static Error *take_base64(const Exchange *exchange, Bytes *text, char name, Bytes *bytes)
{
    Bytes encoded = {0};
    TRY(take_attribute(exchange, text, name, &encoded));
    return scram_parse_base64(exchange->arena, encoded, bytes)
               ? NULL
               : malformed(exchange, "invalid base64");
}

static Error *read_final_message(Exchange *exchange, Bytes message, Bytes *proof)
{
    Bytes text = message;
    Bytes binding = {0};
    Bytes nonce = {0};
    TRY(take_base64(exchange, &text, 'c', &binding));
    if (!bytes_equal(binding, buffer_bytes(&exchange->binding)))
        return error_new(exchange->arena, SQLSTATE_INVALID_AUTHORIZATION_SPECIFICATION,
                         "SCRAM channel binding check failed");
    TRY(take_attribute(exchange, &text, 'r', &nonce));
    if (!bytes_equal(nonce, buffer_bytes(&exchange->nonce)))
        return malformed(exchange, "the nonce does not match");

    while (text.size > 0 && !bytes_start_with(text, bytes_of_text("p=")))
        take_part(&text);
    size_t size_without_proof = message.size - text.size - strlen(",");
    TRY(take_base64(exchange, &text, 'p', proof));
    buffer_append(&exchange->transcript, (Bytes){message.data, size_without_proof});
    return text.size == 0 ? NULL : malformed(exchange, "something follows the proof");
}

/* WIRE-5 */
static Error *demand_proof(Exchange *exchange)
{
    Connection *connection = exchange->connection;
    TRY(offer_mechanisms(exchange));
    TRY(session_find_verifier(connection->session, exchange->arena, connection->user,
                              &exchange->verifier));
    Message response;
    Bytes proof = {0};
    TRY(ask(exchange, AUTHENTICATION_SASL_CONTINUE, make_challenge(exchange), &response));
    TRY(read_final_message(exchange, response.rest, &proof));
    Bytes transcript = buffer_bytes(&exchange->transcript);
    if (!scram_accepts_proof(&exchange->verifier, transcript, proof))
        return error_new(exchange->arena, SQLSTATE_INVALID_PASSWORD,
                         "password authentication failed for user \"%s\"", connection->user);

    ScramKey signature = scram_server_signature(&exchange->verifier, transcript);
    Buffer answer = {.arena = exchange->arena};
    buffer_append_text(&answer, "v=");
    scram_append_base64(&answer, scram_key_bytes(&signature));
    put_step(exchange, AUTHENTICATION_SASL_FINAL, buffer_bytes(&answer));
    return NULL;
}

Error *authenticate(Connection *connection, Arena *arena)
{
    Exchange exchange = {
        .connection = connection,
        .arena = arena,
        .offers_binding = connection->socket->channel_binding.size > 0,
        .binding = {.arena = arena},
        .nonce = {.arena = arena},
        .transcript = {.arena = arena},
    };
    if (!connection->socket->is_trusted)
        TRY(demand_proof(&exchange));
    put_step(&exchange, AUTHENTICATION_OK, (Bytes){0});
    return NULL;
}
