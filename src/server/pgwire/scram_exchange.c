#include "server/pgwire/scram_exchange.h"

#include "sql/types/scan.h"

#define PLAIN_MECHANISM "SCRAM-SHA-256"
#define BOUND_MECHANISM "SCRAM-SHA-256-PLUS"

static bool offers_binding(const ScramExchange *exchange)
{
    return exchange->channel_binding.size > 0;
}

ScramExchange scram_exchange_create(Arena *arena, Bytes channel_binding)
{
    return (ScramExchange){arena, channel_binding, .binding = {.arena = arena},
                           .nonce = {.arena = arena}, .transcript = {.arena = arena}};
}

void scram_put_step(Buffer *out, AuthenticationStep step, Bytes data)
{
    size_t start = message_begin(out, BACKEND_AUTHENTICATION);
    message_put_32(out, step);
    buffer_append(out, data);
    message_end(out, start);
}

static Error *malformed(const ScramExchange *exchange, const char *what)
{
    return error_new(exchange->arena, SQLSTATE_PROTOCOL_VIOLATION, "malformed SCRAM message: %s",
                     what);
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

static Error *take_attribute(const ScramExchange *exchange, Bytes *text, char name, Bytes *value)
{
    *value = take_part(text);
    if (scan_byte(value, name) && scan_byte(value, '='))
        return NULL;
    return malformed(exchange, arena_format(exchange->arena, "expected attribute \"%c\"", name));
}

/* WIRE-6: "y" is a client that could bind and saw no offer, so somebody has removed ours. */
static Error *read_binding_choice(ScramExchange *exchange, Bytes *text)
{
    Bytes header = *text;
    Bytes choice = take_part(text);
    bool saw_no_offer = bytes_equal(choice, bytes_of_text("y"));
    if (saw_no_offer && offers_binding(exchange))
        return error_new(exchange->arena, SQLSTATE_INVALID_AUTHORIZATION_SPECIFICATION,
                         "SCRAM channel binding negotiation error");
    if (!saw_no_offer &&
        !bytes_equal(choice, bytes_of_text(exchange->is_bound ? "p=tls-server-end-point" : "n")))
        return malformed(exchange, "the channel binding does not suit the mechanism");
    if (take_part(text).size > 0)
        return error_unsupported(exchange->arena, "a SCRAM authorization identity");

    buffer_append(&exchange->binding, (Bytes){header.data, header.size - text->size});
    if (exchange->is_bound)
        buffer_append(&exchange->binding, exchange->channel_binding);
    return NULL;
}

/* The user's name in it is ignored, as that of the start-up packet counts. */
Error *scram_exchange_read_first(ScramExchange *exchange, Bytes text)
{
    TRY(read_binding_choice(exchange, &text));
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

void scram_exchange_offer(const ScramExchange *exchange, Buffer *out)
{
    Buffer offer = {.arena = exchange->arena};
    if (offers_binding(exchange))
        message_put_text(&offer, BOUND_MECHANISM);
    message_put_text(&offer, PLAIN_MECHANISM);
    message_put_text(&offer, "");
    scram_put_step(out, AUTHENTICATION_SASL, buffer_bytes(&offer));
}

Error *scram_exchange_read_choice(ScramExchange *exchange, Message response, Bytes *first)
{
    const char *mechanism = message_take_text(&response);
    *first = message_take_value(&response);
    TRY(message_finish(&response, exchange->arena));
    exchange->is_bound = offers_binding(exchange) && strcmp(mechanism, BOUND_MECHANISM) == 0;
    if (exchange->is_bound || strcmp(mechanism, PLAIN_MECHANISM) == 0)
        return NULL;
    return error_new(exchange->arena, SQLSTATE_PROTOCOL_VIOLATION,
                     "client selected an invalid SASL authentication mechanism");
}

void scram_exchange_challenge(ScramExchange *exchange, ScramVerifier verifier, Bytes random,
                              Buffer *out)
{
    exchange->verifier = verifier;
    scram_append_base64(&exchange->nonce, random);

    Buffer challenge = {.arena = exchange->arena};
    buffer_format(&challenge, "r=%s,s=", buffer_text(&exchange->nonce));
    scram_append_base64(&challenge, exchange->verifier.salt);
    buffer_format(&challenge, ",i=%u", exchange->verifier.iterations);
    buffer_format(&exchange->transcript, ",%s,", buffer_text(&challenge));
    scram_put_step(out, AUTHENTICATION_SASL_CONTINUE, buffer_bytes(&challenge));
}

static Error *take_base64(const ScramExchange *exchange, Bytes *text, char name, Bytes *bytes)
{
    Bytes encoded = {0};
    TRY(take_attribute(exchange, text, name, &encoded));
    return scram_parse_base64(exchange->arena, encoded, bytes)
               ? NULL
               : malformed(exchange, "invalid base64");
}

static Error *read_final_message(ScramExchange *exchange, Bytes message, Bytes *proof)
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
Error *scram_exchange_finish(ScramExchange *exchange, const char *user, Bytes final, Buffer *out)
{
    Bytes proof = {0};
    TRY(read_final_message(exchange, final, &proof));
    Bytes transcript = buffer_bytes(&exchange->transcript);
    if (!scram_accepts_proof(&exchange->verifier, transcript, proof))
        return error_new(exchange->arena, SQLSTATE_INVALID_PASSWORD,
                         "password authentication failed for user \"%s\"", user);

    ScramKey signature = scram_server_signature(&exchange->verifier, transcript);
    Buffer answer = {.arena = exchange->arena};
    buffer_append_text(&answer, "v=");
    scram_append_base64(&answer, scram_key_bytes(&signature));
    scram_put_step(out, AUTHENTICATION_SASL_FINAL, buffer_bytes(&answer));
    return NULL;
}
