#include "sql/catalog/scram.h"

#include <inttypes.h>
#include <openssl/crypto.h>
#include <openssl/evp.h>
#include <openssl/hmac.h>
#include <resolv.h>
#include <stringprep.h>

#include "sql/types/scan.h"

#define VERIFIER_PREFIX "SCRAM-SHA-256$"

enum {
    /* Unicode's bound on how much normalization lengthens UTF-8. */
    MOST_NORMALIZED_GROWTH = 11
};

static ScramKey sign(const ScramKey *key, Bytes message)
{
    ScramKey signature;
    const uint8_t *result = HMAC(EVP_sha256(), key->bytes, sizeof key->bytes, message.data,
                                 message.size, signature.bytes, NULL);
    ASSERT(result);
    return signature;
}

static ScramKey digest(const ScramKey *key)
{
    ScramKey hash;
    int is_done = EVP_Digest(key->bytes, sizeof key->bytes, hash.bytes, NULL, EVP_sha256(), NULL);
    ASSERT(is_done);
    return hash;
}

static ScramKey masked(ScramKey key, const uint8_t *mask)
{
    for (size_t i = 0; i < sizeof key.bytes; i++)
        key.bytes[i] ^= mask[i];
    return key;
}

/* SASLprep. PostgreSQL's clients take a password that it rejects as it stands. */
static const char *normalized(Arena *arena, const char *password)
{
    size_t size = strlen(password) + 1;
    char *prepared = arena_allocate(arena, size * MOST_NORMALIZED_GROWTH);
    memcpy(prepared, password, size);
    int status = stringprep(prepared, size * MOST_NORMALIZED_GROWTH, STRINGPREP_NO_UNASSIGNED,
                            stringprep_saslprep);
    return status == STRINGPREP_OK && prepared[0] ? prepared : password;
}

ScramVerifier scram_verifier_of(Arena *arena, const char *password, Bytes salt, uint32_t iterations,
                                ScramKey *client_key)
{
    ScramKey salted;
    int is_done =
        PKCS5_PBKDF2_HMAC(normalized(arena, password), -1, salt.data, (int)salt.size,
                          (int)iterations, EVP_sha256(), sizeof salted.bytes, salted.bytes);
    ASSERT(is_done);
    ScramKey client = sign(&salted, bytes_of_text("Client Key"));
    if (client_key)
        *client_key = client;
    return (ScramVerifier){iterations, salt, digest(&client),
                           sign(&salted, bytes_of_text("Server Key"))};
}

ScramVerifier scram_decoy(Arena *arena, const char *user, const ScramKey *secret)
{
    /* A real exchange signs a text that starts with "n=", so this gives none of those away. */
    ScramKey salt = sign(secret, bytes_of_text(arena_format(arena, "decoy %s", user)));
    return (ScramVerifier){.iterations = SCRAM_ITERATIONS,
                           .salt = bytes_copy(arena, (Bytes){salt.bytes, SCRAM_SALT_BYTES})};
}

const char *scram_verifier_text(Arena *arena, const ScramVerifier *verifier)
{
    Buffer text = {.arena = arena};
    buffer_format(&text, VERIFIER_PREFIX "%" PRIu32 ":", verifier->iterations);
    scram_append_base64(&text, verifier->salt);
    buffer_append_byte(&text, '$');
    scram_append_base64(&text, scram_key_bytes(&verifier->stored_key));
    buffer_append_byte(&text, ':');
    scram_append_base64(&text, scram_key_bytes(&verifier->server_key));
    return buffer_text(&text);
}

/* Takes base64, and the character that ends it. */
static bool scan_field(Arena *arena, const char **text, char end, Bytes *field)
{
    const char *stop = strchr(*text, end);
    if (!stop)
        return false;
    Bytes encoded = {(const uint8_t *)*text, (size_t)(stop - *text)};
    *text = stop + 1;
    return scram_parse_base64(arena, encoded, field);
}

static bool scan_key(Arena *arena, const char **text, char end, ScramKey *key)
{
    Bytes field;
    if (!scan_field(arena, text, end, &field) || field.size != sizeof key->bytes)
        return false;
    memcpy(key->bytes, field.data, field.size);
    return true;
}

bool scram_verifier_parse(Arena *arena, const char *text, ScramVerifier *verifier)
{
    if (strncmp(text, VERIFIER_PREFIX, strlen(VERIFIER_PREFIX)) != 0)
        return false;
    Bytes rest = bytes_of_text(text + strlen(VERIFIER_PREFIX));
    uint64_t iterations = digits_value(scan_digits(&rest));
    if (iterations == 0 || iterations > INT32_MAX || !scan_byte(&rest, ':'))
        return false;
    verifier->iterations = (uint32_t)iterations;
    text = (const char *)rest.data;
    return scan_field(arena, &text, '$', &verifier->salt) &&
           scan_key(arena, &text, ':', &verifier->stored_key) &&
           scan_key(arena, &text, '\0', &verifier->server_key);
}

ScramKey scram_client_proof(const ScramVerifier *verifier, const ScramKey *client_key,
                            Bytes exchange)
{
    return masked(sign(&verifier->stored_key, exchange), client_key->bytes);
}

bool scram_accepts_proof(const ScramVerifier *verifier, Bytes exchange, Bytes proof)
{
    if (proof.size != SCRAM_KEY_BYTES)
        return false;
    ScramKey client_key = masked(sign(&verifier->stored_key, exchange), proof.data);
    ScramKey stored_key = digest(&client_key);
    return CRYPTO_memcmp(stored_key.bytes, verifier->stored_key.bytes, SCRAM_KEY_BYTES) == 0;
}

ScramKey scram_server_signature(const ScramVerifier *verifier, Bytes exchange)
{
    return sign(&verifier->server_key, exchange);
}

void scram_append_base64(Buffer *out, Bytes bytes)
{
    size_t size_with_zero = (bytes.size + 2) / 3 * 4 + 1;
    (void)b64_ntop(bytes.data, bytes.size, (char *)buffer_extend(out, size_with_zero),
                   size_with_zero);
    out->size--;
}

bool scram_parse_base64(Arena *arena, Bytes text, Bytes *bytes)
{
    uint8_t *decoded = arena_allocate(arena, text.size + 1);
    int size = b64_pton(bytes_to_text(arena, text), decoded, text.size + 1);
    *bytes = (Bytes){decoded, (size_t)MAX(size, 0)};
    return size > 0;
}
