#include "host/os/client_tls.h"

#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/x509v3.h>

#include "host/os/secrets.h"

#define DAY_SECONDS (24L * 60 * 60)
#define VALID_DAYS (20L * 365)

static Error *report_failure(Arena *arena, const char *what, const char *path)
{
    unsigned long code = ERR_peek_error();
    const char *reason =
        ERR_SYSTEM_ERROR(code) ? strerror(ERR_GET_REASON(code)) : ERR_reason_error_string(code);
    ERR_clear_error();
    return error_new(arena, SQLSTATE_INVALID_PARAMETER_VALUE, "cannot use %s as %s: %s", path, what,
                     reason ? reason : "it is not one");
}

static Bytes channel_binding_of(Arena *arena, X509 *certificate)
{
    int hash = NID_undef;
    (void)X509_get_signature_info(certificate, &hash, NULL, NULL, NULL);
    const EVP_MD *digest =
        hash == NID_md5 || hash == NID_sha1 ? EVP_sha256() : EVP_get_digestbynid(hash);
    uint8_t *binding = arena_allocate(arena, EVP_MAX_MD_SIZE);
    unsigned size = 0;
    if (digest)
        (void)X509_digest(certificate, digest, binding, &size);
    return (Bytes){binding, size};
}

static void free_context(void *context)
{
    SSL_CTX_free(context);
}

static SSL_CTX *create_context(Arena *arena)
{
    SSL_CTX *context = SSL_CTX_new(TLS_server_method());
    ASSERT(context);
    arena_add_cleanup(arena, free_context, context);
    (void)SSL_CTX_set_min_proto_version(context, TLS1_2_VERSION);
    (void)SSL_CTX_set_options(context, SSL_OP_NO_RENEGOTIATION | SSL_OP_NO_TICKET);
    (void)SSL_CTX_set_num_tickets(context, 0);
    (void)SSL_CTX_set_session_cache_mode(context, SSL_SESS_CACHE_OFF);
    SSL_CTX_set_default_passwd_cb_userdata(context, ""); /* or it would ask at the terminal */
    return context;
}

Error *client_tls_load(Arena *arena, const char *certificate_path, const char *key_path,
                       ClientTls *tls)
{
    SSL_CTX *context = create_context(arena);
    if (SSL_CTX_use_certificate_chain_file(context, certificate_path) != 1)
        return report_failure(arena, "a PEM certificate", certificate_path);
    if (SSL_CTX_use_PrivateKey_file(context, key_path, SSL_FILETYPE_PEM) != 1 ||
        SSL_CTX_check_private_key(context) != 1)
        return report_failure(arena, "the certificate's key, in PEM without a passphrase",
                              key_path);
    *tls = (ClientTls){context, channel_binding_of(arena, SSL_CTX_get0_certificate(context))};
    return NULL;
}

SSL *client_tls_accept(const ClientTls *tls)
{
    SSL *session = SSL_new(tls->context);
    ASSERT(session);
    SSL_set_accept_state(session);
    return session;
}

static bool add_names(Arena *arena, X509 *certificate, const char *host)
{
    ASN1_OCTET_STRING *number = a2i_IPADDRESS(host);
    const char *names =
        arena_format(arena, "DNS:localhost,IP:127.0.0.1,IP:::1,%s:%s", number ? "IP" : "DNS", host);
    ASN1_OCTET_STRING_free(number);
    X509_EXTENSION *extension = X509V3_EXT_conf_nid(NULL, NULL, NID_subject_alt_name, names);
    bool is_added = extension && X509_add_ext(certificate, extension, -1);
    X509_EXTENSION_free(extension);
    return is_added;
}

/* Each has a subject of its own, so that a client can trust those of many nodes. */
static X509 *make_certificate(Arena *arena, const char *host, EVP_PKEY *key)
{
    X509 *certificate = X509_new();
    ASSERT(certificate);
    X509_NAME *subject = X509_get_subject_name(certificate);
    const char *name = arena_format(arena, "Orrery %s", secret_text(arena, sizeof(uint64_t)));
    bool is_made =
        X509_set_version(certificate, X509_VERSION_3) &&
        ASN1_INTEGER_set_uint64(X509_get_serialNumber(certificate), secret_bits() | 1) &&
        X509_NAME_add_entry_by_txt(subject, "CN", MBSTRING_ASC, (const uint8_t *)name, -1, -1, 0) &&
        X509_set_issuer_name(certificate, subject) &&
        X509_gmtime_adj(X509_getm_notBefore(certificate), -DAY_SECONDS) &&
        X509_gmtime_adj(X509_getm_notAfter(certificate), VALID_DAYS * DAY_SECONDS) &&
        X509_set_pubkey(certificate, key) && add_names(arena, certificate, host) &&
        X509_sign(certificate, key, EVP_sha256());
    ASSERT(is_made);
    return certificate;
}

static Bytes take_text(Arena *arena, BIO *memory)
{
    char *data = NULL;
    size_t size = (size_t)BIO_get_mem_data(memory, &data);
    ASSERT(size > 0);
    Bytes text = bytes_copy(arena, (Bytes){(uint8_t *)data, size});
    (void)BIO_reset(memory);
    return text;
}

Bytes client_tls_make_self_signed(Arena *arena, const char *host, Bytes *key)
{
    EVP_PKEY *pair = EVP_EC_gen("P-256");
    BIO *memory = BIO_new(BIO_s_mem());
    ASSERT(pair && memory);
    X509 *certificate = make_certificate(arena, host, pair);

    (void)PEM_write_bio_PrivateKey(memory, pair, NULL, NULL, 0, NULL, NULL);
    *key = take_text(arena, memory);
    (void)PEM_write_bio_X509(memory, certificate);
    Bytes text = take_text(arena, memory);

    X509_free(certificate);
    BIO_free(memory);
    EVP_PKEY_free(pair);
    return text;
}

ClientTls client_tls_improvise(Arena *arena, const char *host)
{
    EVP_PKEY *pair = EVP_EC_gen("P-256");
    ASSERT(pair);
    X509 *certificate = make_certificate(arena, host, pair);
    ClientTls tls = {create_context(arena), channel_binding_of(arena, certificate)};
    int is_used = SSL_CTX_use_cert_and_key(tls.context, certificate, pair, NULL, true);
    ASSERT(is_used == 1);
    X509_free(certificate);
    EVP_PKEY_free(pair);
    return tls;
}
