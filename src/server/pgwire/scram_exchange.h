/*
 * A server's side of SCRAM-SHA-256, in PostgreSQL's messages. Call the functions in their order
 * here. None waits: each reads what the client has sent, or appends what it is to get to `out`.
 */
#pragma once

#include "server/pgwire/message.h"
#include "sql/catalog/scram.h"

enum {
    SCRAM_NONCE_BYTES = 18
};

typedef struct ScramExchange {
    Arena *arena;
    Bytes channel_binding; /* borrowed; empty without TLS */
    bool is_bound;
    ScramVerifier verifier;
    Buffer binding;    /* what the client must show that it has seen */
    Buffer nonce;      /* the client's part, and then ours */
    Buffer transcript; /* the RFC's AuthMessage */
} ScramExchange;

ScramExchange scram_exchange_create(Arena *arena, Bytes channel_binding);

void scram_exchange_offer(const ScramExchange *exchange, Buffer *out);

/* If the data of `*first` is NULL, the client waits to be asked for it with an empty step. */
Error *scram_exchange_read_choice(ScramExchange *exchange, Message response, Bytes *first);
Error *scram_exchange_read_first(ScramExchange *exchange, Bytes text);

/* `random` is SCRAM_NONCE_BYTES that nobody can guess. */
void scram_exchange_challenge(ScramExchange *exchange, ScramVerifier verifier, Bytes random,
                              Buffer *out);

/* 28P01 for a wrong proof. AuthenticationOk is left to the caller. */
Error *scram_exchange_finish(ScramExchange *exchange, const char *user, Bytes final, Buffer *out);

/* An Authentication message. */
void scram_put_step(Buffer *out, AuthenticationStep step, Bytes data);
