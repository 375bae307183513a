#include "cli/start_options.h"

#include <stdlib.h>
#include <strings.h>

#include "host/os/address.h"
#include "host/os/files.h"
#include "host/os/machine_memory.h"

#define DEFAULT_DRAIN_TIMEOUT (10 * SECONDS)

enum {
    MOST_CONNECTIONS = 10000,
    LEAST_MEGABYTES = 64,
    MOST_MEGABYTES = 1 << 30,
};

static Error *check_address(Arena *arena, const char *option, const char *text,
                            bool is_to_be_called)
{
    Address address;
    const Error *error = address_parse(arena, text, &address);
    if (error)
        return WRONG_CALL(arena, "%s: %s", option, error->message);
    if (is_to_be_called && (address.port == 0 || address_is_wildcard(address)))
        return WRONG_CALL(arena, "%s: nobody can connect to %s", option, text);
    return NULL;
}

Error *start_options_read_members(Arena *arena, const char *list, TextList *members)
{
    char *rest = arena_copy_text(arena, list);
    for (const char *member; (member = strtok_r(rest, ", ", &rest));) {
        TRY(check_address(arena, "--join", member, true));
        APPEND(arena, members, member);
    }
    return members->count > 0 ? NULL : WRONG_CALL(arena, "--join needs HOST:PORT");
}

static Error *read_addresses(Arena *arena, TextList joins, StartOptions *options)
{
    if (options->listen)
        TRY(check_address(arena, "--listen", options->listen, false));
    if (options->advertise)
        TRY(check_address(arena, "--advertise", options->advertise, true));
    EACH(join, joins) {
        TRY(start_options_read_members(arena, *join, &(TextList){0}));
        options->join = options->join ? arena_format(arena, "%s,%s", options->join, *join) : *join;
    }
    return NULL;
}

Error *start_options_read_password(Arena *arena, const char **password)
{
    *password = getenv(PASSWORD_VARIABLE);
    if (*password && **password == '\0')
        return WRONG_CALL(arena, PASSWORD_VARIABLE " is empty; unset it to have one generated");
    return NULL;
}

Error *start_options_read_certificate(Arena *arena, const char *certificate_path,
                                      const char *key_path, ClientTls *tls)
{
    if (!certificate_path != !key_path)
        return WRONG_CALL(arena, "--tls-cert and --tls-key go together");
    return certificate_path ? client_tls_load(arena, certificate_path, key_path, tls) : NULL;
}

static Error *read_memory_limit(Arena *arena, const char *text, uint64_t *limit)
{
    char *unit = NULL;
    double megabytes = strtod(text, &unit);
    unit += strspn(unit, " ");
    if (strcasecmp(unit, "GB") == 0 || strcasecmp(unit, "GiB") == 0 || strcasecmp(unit, "G") == 0)
        megabytes *= 1024;
    else if (strcasecmp(unit, "MB") != 0 && strcasecmp(unit, "MiB") != 0 &&
             strcasecmp(unit, "M") != 0)
        megabytes = 0;
    if (!(megabytes >= LEAST_MEGABYTES && megabytes <= MOST_MEGABYTES))
        return WRONG_CALL(arena,
                          "--max-memory needs a size of at least %dMB, such as 4GB, not \"%s\"",
                          LEAST_MEGABYTES, text);
    *limit = (uint64_t)megabytes << 20;
    return NULL;
}

typedef struct SecretPaths {
    const char *cluster_key;
    const char *certificate;
    const char *certificate_key;
} SecretPaths;

static Error *read_secrets(Arena *arena, SecretPaths paths, StartOptions *options)
{
    TRY(start_options_read_password(arena, &options->password));
    if (paths.cluster_key) {
        TRY(files_read_small(arena, paths.cluster_key, &options->cluster_key_text));
        TRY(cluster_key_read(arena, paths.cluster_key, options->cluster_key_text,
                             &options->cluster_key));
    }
    return start_options_read_certificate(arena, paths.certificate, paths.certificate_key,
                                          &options->client_tls);
}

Error *start_options_parse(Arena *arena, const Invocation *invocation, StartOptions *options)
{
    *options = (StartOptions){.memory_limit = machine_memory(arena) / 2,
                              .drain_timeout = DEFAULT_DRAIN_TIMEOUT};
    TextList joins = {0};
    SecretPaths paths = {0};
    const char *drain_timeout = NULL;
    const char *memory_limit = NULL;
    const Option table[] = {
        {"--store", .text = &options->store},
        {"--listen", .text = &options->listen},
        {"--advertise", .text = &options->advertise},
        {"--join", .texts = &joins},
        {"--cluster-key", .text = &paths.cluster_key},
        {"--tls-cert", .text = &paths.certificate},
        {"--tls-key", .text = &paths.certificate_key},
        {"--max-connections", .number = &options->most_connections, 1, MOST_CONNECTIONS},
        {"--max-memory", .text = &memory_limit},
        {"--drain-timeout", .text = &drain_timeout},
        {"--help", 'h', .is_given = &options->wants_help},
    };
    TextList operands = {0};
    TRY(options_parse(arena, invocation, table, COUNT_OF(table), &operands));
    if (options->wants_help)
        return NULL;
    if (operands.count > 0)
        return WRONG_CALL(arena, "start takes only options, not \"%s\"", operands.items[0]);
    if (!options->store || options->store[0] == '\0')
        return WRONG_CALL(arena, "start needs --store DIR, the folder for the node's data");
    if (drain_timeout)
        TRY(option_read_duration(arena, "--drain-timeout", drain_timeout, &options->drain_timeout));
    if (memory_limit)
        TRY(read_memory_limit(arena, memory_limit, &options->memory_limit));
    TRY(read_addresses(arena, joins, options));
    return read_secrets(arena, paths, options);
}
