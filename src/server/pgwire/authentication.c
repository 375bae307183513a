#include "server/pgwire/authentication.h"

#include "server/pgwire/scram_exchange.h"
#include "server/session/password.h"

static Error *await_response(Connection *connection, Arena *arena, Message *response)
{
    TRY(connection_flush(connection, arena));
    return connection_receive(connection, arena, PHASE_AUTHENTICATION, response);
}

static Error *receive_first_message(Connection *connection, ScramExchange *exchange)
{
    Message response;
    Bytes first = {0};
    scram_exchange_offer(exchange, connection_output(connection));
    TRY(await_response(connection, exchange->arena, &response));
    TRY(scram_exchange_read_choice(exchange, response, &first));
    if (!first.data) {
        scram_put_step(connection_output(connection), AUTHENTICATION_SASL_CONTINUE, (Bytes){0});
        TRY(await_response(connection, exchange->arena, &response));
        first = response.rest;
    }
    return scram_exchange_read_first(exchange, first);
}

static Error *demand_proof(Connection *connection, Arena *arena)
{
    ScramExchange exchange = scram_exchange_create(arena, connection->socket->channel_binding);
    ScramVerifier verifier;
    TRY(receive_first_message(connection, &exchange));
    TRY(session_find_verifier(connection->session, arena, connection->user, &verifier));

    uint8_t random[SCRAM_NONCE_BYTES];
    for (size_t i = 0; i < sizeof random; i++)
        random[i] = (uint8_t)runtime_choose(connection->runtime, "nonce", UINT8_MAX + 1);
    scram_exchange_challenge(&exchange, verifier, (Bytes){random, sizeof random},
                             connection_output(connection));
    Message response;
    TRY(await_response(connection, arena, &response));
    return scram_exchange_finish(&exchange, connection->user, response.rest,
                                 connection_output(connection));
}

Error *authenticate(Connection *connection, Arena *arena)
{
    if (!connection->socket->is_trusted)
        TRY(demand_proof(connection, arena));
    scram_put_step(connection_output(connection), AUTHENTICATION_OK, (Bytes){0});
    return NULL;
}
