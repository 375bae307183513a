/* The arguments and the environment of `orrery start`. */
#pragma once

#include "cli/options.h"
#include "host/os/client_tls.h"
#include "host/os/cluster_key.h"

#define DEFAULT_LISTEN "127.0.0.1:15432"
#define PASSWORD_VARIABLE "ORRERY_PASSWORD"

/* What is not given is NULL or 0. Addresses are well-formed, and files have been read. */
typedef struct StartOptions {
    bool wants_help;
    const char *store;
    const char *listen;
    const char *advertise;
    const char *join; /* with commas between */
    const char *password;
    ClusterKey *cluster_key;
    Bytes cluster_key_text;
    ClientTls client_tls;
    uint64_t most_connections;
    uint64_t memory_limit; /* in bytes, and never 0 */
    Nanoseconds drain_timeout;
} StartOptions;

Error *start_options_parse(Arena *arena, const Invocation *invocation, StartOptions *options);

/* Splits a list such as `join`. */
Error *start_options_read_members(Arena *arena, const char *list, TextList *members);

/* From the environment; NULL if it has none. */
Error *start_options_read_password(Arena *arena, const char **password);

/* From the values of --tls-cert and --tls-key. With neither, it leaves `tls` alone. */
Error *start_options_read_certificate(Arena *arena, const char *certificate_path,
                                      const char *key_path, ClientTls *tls);
