/*
 * What a role keeps in place of its password, and the arithmetic of SCRAM-SHA-256 (RFC 5802 and
 * 7677) by which a client proves that it knows the password. Nothing here yields.
 */
#pragma once

#include "base/buffer.h"

enum {
    SCRAM_KEY_BYTES = 32,
    SCRAM_SALT_BYTES = 16,
    SCRAM_ITERATIONS = 4096,
};

typedef struct ScramKey {
    uint8_t bytes[SCRAM_KEY_BYTES];
} ScramKey;

typedef struct ScramVerifier {
    uint32_t iterations;
    Bytes salt; /* borrowed */
    ScramKey stored_key;
    ScramKey server_key;
} ScramVerifier;

/* If `client_key` is not NULL it gets what only the client is to know. */
ScramVerifier scram_verifier_of(Arena *arena, const char *password, Bytes salt, uint32_t iterations,
                                ScramKey *client_key);

/*
 * One that no password satisfies, for a user who has none or does not exist. Its salt is the same
 * each time, and looks like a real one to whoever lacks the secret.
 */
ScramVerifier scram_decoy(Arena *arena, const char *user, const ScramKey *secret);

/* PostgreSQL's form, which its clients also send: SCRAM-SHA-256$ITERATIONS:SALT$STORED:SERVER */
const char *scram_verifier_text(Arena *arena, const ScramVerifier *verifier);
bool scram_verifier_parse(Arena *arena, const char *text, ScramVerifier *verifier);

/* `exchange` is the RFC's AuthMessage. */
ScramKey scram_client_proof(const ScramVerifier *verifier, const ScramKey *client_key,
                            Bytes exchange);
bool scram_accepts_proof(const ScramVerifier *verifier, Bytes exchange, Bytes proof);
ScramKey scram_server_signature(const ScramVerifier *verifier, Bytes exchange);

static inline Bytes scram_key_bytes(const ScramKey *key)
{
    return (Bytes){key->bytes, sizeof key->bytes};
}

/* Base64 on one line. */
void scram_append_base64(Buffer *out, Bytes bytes);
bool scram_parse_base64(Arena *arena, Bytes text, Bytes *bytes);
