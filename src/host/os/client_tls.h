/* The certificate that a server shows its clients. */
#pragma once

#include <openssl/ssl.h>

#include "base/bytes.h"
#include "base/error.h"

typedef struct ClientTls {
    SSL_CTX *context;
    Bytes channel_binding; /* RFC 5929's tls-server-end-point; empty if the certificate has none */
} ClientTls;

/* From PEM files, the first of which may hold a chain. It lasts as long as the arena. */
Error *client_tls_load(Arena *arena, const char *certificate_path, const char *key_path,
                       ClientTls *tls);

/* A new key and then a certificate that it signs, as PEM, for `host` and the names of loopback. */
Bytes client_tls_make_self_signed(Arena *arena, const char *host, Bytes *key);

/* With such a certificate, which is kept nowhere else. It lasts as long as the arena. */
ClientTls client_tls_improvise(Arena *arena, const char *host);

/* For tcp_start_tls. */
SSL *client_tls_accept(const ClientTls *tls);
