/* TLS 1.3 with an external pre-shared key and an ephemeral key exchange. Nobody has a certificate.
 */
#include "host/os/cluster_key.h"

#include <ctype.h>
#include <openssl/sha.h>

#include "host/os/secrets.h"

#define IDENTITY "orrery"
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

enum {
    GENERATED_BYTES = 32,
    LEAST_CHARACTERS = 32,
};

struct ClusterKey {
    uint8_t secret[SHA256_DIGEST_LENGTH];
    SSL_CTX *context;
};

Bytes cluster_key_generate(Arena *arena)
{
    return bytes_of_text(arena_format(arena, "%s\n", secret_text(arena, GENERATED_BYTES)));
}

static unsigned lend_secret(SSL *session, uint8_t *secret, unsigned capacity)
{
    const ClusterKey *key = SSL_CTX_get_app_data(SSL_get_SSL_CTX(session));
    ASSERT(capacity >= sizeof key->secret);
    memcpy(secret, key->secret, sizeof key->secret);
    return sizeof key->secret;
}

static unsigned offer_secret(SSL *session, const char *hint, char *identity,
                             unsigned identity_capacity, uint8_t *secret, unsigned capacity)
{
    (void)hint;
    (void)snprintf(identity, identity_capacity, IDENTITY);
    return lend_secret(session, secret, capacity);
}

static unsigned find_secret(SSL *session, const char *identity, uint8_t *secret, unsigned capacity)
{
    return strcmp(identity, IDENTITY) == 0 ? lend_secret(session, secret, capacity) : 0;
}

static void free_context(void *context)
{
    SSL_CTX_free(context);
}

static SSL_CTX *make_context(ClusterKey *key)
{
    SSL_CTX *context = SSL_CTX_new(TLS_method());
    bool is_made = context && SSL_CTX_set_app_data(context, key) &&
                   SSL_CTX_set_min_proto_version(context, TLS1_3_VERSION) &&
                   SSL_CTX_set_ciphersuites(context, "TLS_AES_128_GCM_SHA256") &&
                   SSL_CTX_set_num_tickets(context, 0);
    ASSERT(is_made);
    (void)SSL_CTX_clear_options(context, SSL_OP_ALLOW_NO_DHE_KEX);
    SSL_CTX_set_psk_client_callback(context, offer_secret);
    SSL_CTX_set_psk_server_callback(context, find_secret);
    return context;
}

static Bytes trim(Bytes text)
{
    if (bytes_start_with(text, bytes_of_text(BYTE_ORDER_MARK)))
        text = (Bytes){text.data + strlen(BYTE_ORDER_MARK), text.size - strlen(BYTE_ORDER_MARK)};
    while (text.size > 0 && isspace(text.data[0]))
        text = (Bytes){text.data + 1, text.size - 1};
    while (text.size > 0 && isspace(text.data[text.size - 1]))
        text.size--;
    return text;
}

Error *cluster_key_read(Arena *arena, const char *path, Bytes contents, ClusterKey **key)
{
    Bytes text = trim(contents);
    if (text.size < LEAST_CHARACTERS)
        return error_new(arena, SQLSTATE_INVALID_PARAMETER_VALUE,
                         "%s is too short for a cluster key, which has at least %d characters",
                         path, LEAST_CHARACTERS);
    *key = NEW(arena, ClusterKey);
    (void)SHA256(text.data, text.size, (*key)->secret);
    (*key)->context = make_context(*key);
    arena_add_cleanup(arena, free_context, (*key)->context);
    return NULL;
}

bool cluster_keys_equal(const ClusterKey *left, const ClusterKey *right)
{
    return memcmp(left->secret, right->secret, sizeof left->secret) == 0;
}

/* A server could pass over the key and show a certificate instead, so none is trusted. */
SSL *cluster_key_connect(const ClusterKey *key)
{
    SSL *session = SSL_new(key->context);
    ASSERT(session);
    SSL_set_verify(session, SSL_VERIFY_PEER, NULL);
    SSL_set_connect_state(session);
    return session;
}

SSL *cluster_key_accept(const ClusterKey *key)
{
    SSL *session = SSL_new(key->context);
    ASSERT(session);
    SSL_set_accept_state(session);
    return session;
}
