/* Settles, from the options and from what the store remembers, what the node is to run with. */
#include "cli/start_command.h"

#include <stdio.h>
#include <unistd.h>

#include "cli/real_node.h"
#include "host/os/log.h"
#include "host/os/secrets.h"

#define CLUSTER_KEY_NAME "cluster.key"
#define CERTIFICATE_NAME "tls.crt"
#define CERTIFICATE_KEY_NAME "tls.key"

const char start_command_help[] =
    "Usage: orrery start --store DIR [OPTION...]\n"
    "\n"
    "Runs a real node, which any PostgreSQL client can connect to, and prints its URL. A new "
    "store\n"
    "founds a cluster, or with --join becomes part of one. To start it again, --store is enough.\n"
    "\n"
    "The user and the database are both \"orrery\". The password is " PASSWORD_VARIABLE
    " at the founding,\n"
    "or else is generated and kept in DIR/password.\n"
    "\n"
    "Options:\n"
    "  --store DIR             the folder for the node's data, which is made if need be\n"
    "  --listen HOST:PORT      for clients and peers (default " DEFAULT_LISTEN
    "); port 0 picks one\n"
    "  --advertise HOST:PORT   where peers reach this node, if not where it listens\n"
    "  --join HOST:PORT,...    members of the cluster to join\n"
    "  --cluster-key FILE      that cluster's secret: the file cluster.key in a member's store\n"
    "  --tls-cert FILE         the certificate that clients see (default: a self-signed one)\n"
    "  --tls-key FILE          its key\n"
    "  --max-connections N     clients at a time (default 500)\n"
    "  --max-memory SIZE       for all sessions and queries, as 4GB (default: half the machine's)\n"
    "  --drain-timeout TIME    how long SIGTERM waits for open transactions (default 10s)\n"
    "  -h, --help              show this help\n"
    "\n"
    "Exit status: 0 stopped by a signal, 1 the node failed, 2 it could not start or was refused.\n"
    "\n"
    "Examples:\n"
    "  orrery start --store n1\n"
    "  orrery start --store n2 --listen localhost:0 --join " DEFAULT_LISTEN
    " --cluster-key n1/cluster.key\n";

enum {
    CLUSTER_NAME_BYTES = 8,
    TOKEN_BYTES = 16,
    MOST_RUNS = (1 << 24) - 1,
};

/* A store that has asked to join may have been admitted, and so never founds a cluster. */
static void settle_membership(Arena *arena, const StartOptions *options, NodeIdentity *identity)
{
    if (identity->node != 0)
        return;
    if (options->join || identity->join) {
        identity->join = options->join ? options->join : identity->join;
        identity->token = identity->token ? identity->token : secret_text(arena, TOKEN_BYTES);
    } else {
        identity->node = FOUNDER;
        identity->cluster = secret_text(arena, CLUSTER_NAME_BYTES);
    }
}

static Error *settle_cluster_key(RealNode *real, Arena *arena, const NodeIdentity *identity)
{
    const StartOptions *options = real->options;
    const char *path = store_folder_path(real->folder, arena, CLUSTER_KEY_NAME);
    bool has_key = store_folder_has(real->folder, CLUSTER_KEY_NAME);
    if (options->cluster_key && (!identity->is_set_up || !has_key))
        TRY(store_folder_write(real->folder, arena, CLUSTER_KEY_NAME, options->cluster_key_text));
    else if (!has_key && identity->node == FOUNDER && !identity->is_set_up)
        TRY(store_folder_write(real->folder, arena, CLUSTER_KEY_NAME, cluster_key_generate(arena)));
    else if (!has_key)
        return WRONG_CALL(arena, "this node needs --cluster-key FILE: the file " CLUSTER_KEY_NAME
                                 " in the store of any member of the cluster");

    Bytes text;
    ClusterKey *key = NULL;
    TRY(store_folder_read(real->folder, arena, CLUSTER_KEY_NAME, &text));
    TRY(cluster_key_read(arena, path, text, &key));
    if (options->cluster_key && !cluster_keys_equal(options->cluster_key, key))
        return WRONG_CALL(
            arena, "--cluster-key is not the key of this store's cluster, which is %s", path);
    real->settings.cluster_key = key;
    return NULL;
}

static const char *machine_name(Arena *arena)
{
    char *name = arena_allocate(arena, NI_MAXHOST);
    (void)gethostname(name, NI_MAXHOST - 1);
    return name;
}

/* What was advertised for one address says nothing of another. */
static Error *settle_addresses(RealNode *real, Arena *arena, NodeIdentity *identity,
                               Address *advertised)
{
    const StartOptions *options = real->options;
    const char *remembered = identity->listen ? identity->listen : DEFAULT_LISTEN;
    Address listen;
    TRY(address_parse(arena, options->listen ? options->listen : remembered, &listen));
    TRY(os_host_listen(real->host, arena, &listen));
    identity->listen = address_text(arena, listen);
    if (options->advertise || strcmp(identity->listen, remembered) != 0)
        identity->advertise = options->advertise;

    real->url_address = *advertised = listen;
    if (address_is_wildcard(listen)) {
        real->url_address.host = "localhost";
        advertised->host = machine_name(arena);
    }
    real->settings.address =
        identity->advertise ? identity->advertise : address_text(arena, *advertised);
    return address_parse(arena, real->settings.address, advertised);
}

static Error *settle_certificate(RealNode *real, Arena *arena, const char *host)
{
    real->settings.client_tls = &real->options->client_tls;
    if (real->options->client_tls.context)
        return NULL;
    if (!store_folder_has(real->folder, CERTIFICATE_NAME)) {
        Bytes key;
        Bytes certificate = client_tls_make_self_signed(arena, host, &key);
        TRY(store_folder_write(real->folder, arena, CERTIFICATE_KEY_NAME, key));
        TRY(store_folder_write(real->folder, arena, CERTIFICATE_NAME, certificate));
    }
    ClientTls *tls = NEW(arena, ClientTls);
    real->settings.client_tls = tls;
    return client_tls_load(arena, store_folder_path(real->folder, arena, CERTIFICATE_NAME),
                           store_folder_path(real->folder, arena, CERTIFICATE_KEY_NAME), tls);
}

/* The number of the run is durable before the run begins. */
static Error *prepare(RealNode *real, Arena *arena)
{
    TRY(store_folder_open(arena, real->options->store, &real->folder));
    NodeIdentity *identity = store_folder_identity(real->folder);
    settle_membership(arena, real->options, identity);
    TRY(settle_cluster_key(real, arena, identity));

    real->host = os_host_create(arena);
    Address advertised;
    TRY(settle_addresses(real, arena, identity, &advertised));
    TRY(settle_certificate(real, arena, advertised.host));
    if (identity->run >= MOST_RUNS)
        return WRONG_CALL(arena, "a store can be started only %d times", MOST_RUNS);
    real->settings.run_number = ++identity->run;
    real->settings.memory_limit = real->options->memory_limit;
    real->settings.data_folder = store_folder_data(real->folder);
    TRY(store_folder_save_identity(real->folder, arena));

    log_line("orrery " ORRERY_VERSION " starts run %u of the store %s, and listens on %s",
             identity->run, real->options->store, identity->listen);
    return NULL;
}

ExitStatus start_command_run(Arena *arena, const Invocation *invocation)
{
    StartOptions options;
    const Error *error = start_options_parse(arena, invocation, &options);
    if (error)
        return command_refuse_call("start", error);
    if (options.wants_help) {
        (void)fputs(start_command_help, stdout);
        return STATUS_ALL_HELD;
    }

    RealNode real = {.arena = arena, .options = &options};
    error = prepare(&real, arena);
    if (error)
        return command_refuse(error);
    error = real_node_run(&real);
    if (error_is(error, SQLSTATE_CONNECTION_REJECTED))
        return command_refuse(error);
    if (!error) {
        log_line("stopped");
        return STATUS_ALL_HELD;
    }
    log_line("stopped by error %s: %s", error->sqlstate, error->message);
    return STATUS_SOMETHING_FAILED;
}
