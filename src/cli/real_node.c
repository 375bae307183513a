#include "cli/real_node.h"

#include <malloc.h>
#include <stdio.h>

#include "host/os/log.h"
#include "host/os/secrets.h"
#include "kv/txn/survey.h"
#include "server/session/password.h"

#define PASSWORD_NAME "password"
#define ROSTER_NAME "roster"
#define DRAIN_POLL (10 * MILLISECONDS)
#define REPLICATION_POLL (100 * MILLISECONDS)
#define REPLICATION_PATIENCE (10 * SECONDS)

/* For leases, which may have waited for the last client. */
#define HANDOVER_GRACE (2 * SECONDS)

enum {
    PASSWORD_BYTES = 16,
    FIRST_REDUNDANT_NODE = 3,
    LARGEST_REUSED_BLOCK_BYTES = 32 << 20,
    MOST_IDLE_HEAP_BYTES = 64 << 20,
};

static const Error signalled = {.sqlstate = SQLSTATE_ADMIN_SHUTDOWN, .message = "signalled"};

static Runtime *runtime_of(const RealNode *real)
{
    return os_host_runtime(real->host);
}

/* The first start. Until it is recorded as complete, the next start repeats it. */

static Error *join(RealNode *real, Arena *arena, NodeIdentity *identity)
{
    TextList members = {0};
    Welcome welcome;
    TRY(start_options_read_members(arena, identity->join, &members));
    TRY(os_host_join(real->host, arena, members, identity->token, &welcome));
    TRY(store_folder_write(real->folder, arena, ROSTER_NAME, welcome.roster));
    identity->cluster = welcome.cluster;
    identity->node = welcome.node;
    log_line("joined cluster %s as n%u", identity->cluster, identity->node);
    return store_folder_save_identity(real->folder, arena);
}

static Error *set_first_password(RealNode *real, Arena *arena)
{
    const char *password = real->options->password;
    if (password) {
        TRY(store_folder_remove(real->folder, arena, PASSWORD_NAME));
    } else {
        password = secret_text(arena, PASSWORD_BYTES);
        TRY(store_folder_write(real->folder, arena, PASSWORD_NAME,
                               bytes_of_text(arena_format(arena, "%s\n", password))));
    }
    Session *session = node_open_session(real->node);
    Error *error = session_set_password(session, arena, password);
    session_close(session);
    return error;
}

static Error *start_engine(RealNode *real, Arena *arena)
{
    NodeIdentity *identity = store_folder_identity(real->folder);
    if (identity->node == 0)
        TRY(join(real, arena, identity));
    os_host_set_identity(real->host, identity->cluster, identity->node);

    NodeOrigin origin = {.address = real->settings.address};
    if (!identity->is_set_up && identity->node == FOUNDER)
        origin =
            (NodeOrigin){origin.address, .node_count = 1, .is_founding = true, .balances = true};
    else if (!identity->is_set_up)
        TRY(store_folder_read(real->folder, arena, ROSTER_NAME, &origin.roster));
    real->node = node_start(runtime_of(real), &origin);

    if (origin.is_founding) {
        TRY(set_first_password(real, arena));
        log_line("founded cluster %s", identity->cluster);
    }
    if (identity->is_set_up)
        return NULL;
    identity->is_set_up = true;
    identity->join = identity->token = NULL;
    TRY(store_folder_save_identity(real->folder, arena));
    return store_folder_remove(real->folder, arena, ROSTER_NAME);
}

/* Serving. */

static Error *admit(void *node, Arena *arena, const char *token, const char *address,
                    Welcome *welcome)
{
    Admission admission;
    TRY(node_admit(node, arena, bytes_of_text(token), address, &admission));
    *welcome = (Welcome){.node = admission.node, .roster = admission.roster};
    return NULL;
}

/* The engine's limits come first, since it can tell a client why it is refused. */
static void limit_connections(const RealNode *real)
{
    ClientLimits *limits = client_service_limits(node_clients(real->node));
    if (real->options->most_connections > 0)
        limits->connections = real->options->most_connections;
    size_t capacity = os_host_client_capacity(real->host);
    limits->starting_connections = MIN(limits->starting_connections, capacity / 4 + 1);
    size_t room = capacity - MIN(capacity, limits->starting_connections + 1);
    if (room < limits->connections) {
        log_line("there are file descriptors for only %zu clients (see ulimit -n)", room);
        limits->connections = room;
    }
}

static bool is_fully_replicated(const RealNode *real)
{
    Arena *arena = arena_create_child(real->arena);
    RangeSurveyList ranges = {0};
    bool is_full = !kv_survey_ranges(node_kv(real->node), arena, &ranges);
    EACH(range, ranges)
        is_full &= range->is_fully_replicated;
    arena_destroy(arena);
    return is_full;
}

/* Whoever has seen three nodes say "ready" expects that one may be lost. */
static void await_replication(const RealNode *real)
{
    Runtime *runtime = runtime_of(real);
    Nanoseconds deadline = runtime_now(runtime) + REPLICATION_PATIENCE;
    while (!is_fully_replicated(real)) {
        if (runtime_now(runtime) > deadline) {
            log_line("some ranges still have fewer than three live replicas");
            return;
        }
        fiber_sleep(runtime, REPLICATION_POLL);
    }
    log_line("every range has three replicas");
}

static void announce_readiness(const RealNode *real, Arena *arena, bool has_founded)
{
    if (real->options->password && !has_founded)
        log_line(PASSWORD_VARIABLE " is ignored: it counts only when a cluster is founded");
    if (store_folder_has(real->folder, PASSWORD_NAME))
        log_line("the first password of the user orrery is in %s",
                 store_folder_path(real->folder, arena, PASSWORD_NAME));
    log_line("n%u is ready, and its peers know it as %s", runtime_node(runtime_of(real)),
             real->settings.address);
    (void)printf("ready: postgresql://orrery@%s/orrery\n", address_text(arena, real->url_address));
    (void)fflush(stdout);
}

typedef struct Introduction {
    RealNode *real;
    const char *address;
} Introduction;

static void introduce(void *argument)
{
    const Introduction *introduction = argument;
    RealNode *real = introduction->real;
    const Error *error = os_host_introduce(real->host, real->arena, introduction->address);
    if (error)
        runtime_stop(runtime_of(real), error);
}

static Error *start_introductions(RealNode *real, Arena *arena)
{
    TextList members = {0};
    TRY(start_options_read_members(arena, real->options->join, &members));
    EACH(member, members)
        fiber_spawn_daemon(runtime_of(real), "introduce", introduce,
                           arena_copy(arena, &(Introduction){real, *member}, sizeof(Introduction)));
    return NULL;
}

static Error *serve(RealNode *real, Arena *arena)
{
    const NodeIdentity before = *store_folder_identity(real->folder);
    TRY(start_engine(real, arena));
    if (before.node != 0 && real->options->join)
        TRY(start_introductions(real, arena));
    limit_connections(real);
    os_host_open(real->host, admit, real->node);
    real->is_ready = true;
    if (!before.is_set_up && runtime_node(runtime_of(real)) >= FIRST_REDUNDANT_NODE)
        await_replication(real);
    announce_readiness(real, arena, before.node == FOUNDER && !before.is_set_up);
    return NULL;
}

static void boot(void *argument)
{
    RealNode *real = argument;
    const Error *error = serve(real, real->arena);
    if (error)
        runtime_stop(runtime_of(real), error);
}

/* Stopping. */

static void end_flows(void *argument)
{
    RealNode *real = argument;
    node_drain(real->node);
    real->has_ended_flows = true;
}

static void drain(RealNode *real)
{
    Runtime *runtime = runtime_of(real);
    Nanoseconds deadline = runtime_now(runtime) + real->options->drain_timeout;
    fiber_spawn(runtime, "drain", end_flows, real);
    client_service_drain(node_clients(real->node), deadline);

    deadline = MAX(deadline, runtime_now(runtime) + HANDOVER_GRACE);
    while (!real->has_ended_flows || !node_is_drained(real->node)) {
        if (runtime_now(runtime) > deadline) {
            log_line("gave up waiting for its %s", real->has_ended_flows ? "leases" : "flows");
            return;
        }
        fiber_sleep(runtime, DRAIN_POLL);
    }
}

static void live(void *argument)
{
    RealNode *real = argument;
    fiber_spawn(runtime_of(real), "boot", boot, real);
    const char *signal_name = os_host_await_signal(real->host);
    log_line("draining after %s; a second signal stops at once", signal_name);
    if (real->is_ready)
        drain(real);
    runtime_stop(runtime_of(real), &signalled);
}

/* Or else each query of some megabytes gives its pages back, and the next one faults them in. */
static void keep_freed_memory(void)
{
    (void)mallopt(M_MMAP_THRESHOLD, LARGEST_REUSED_BLOCK_BYTES);
    (void)mallopt(M_TRIM_THRESHOLD, MOST_IDLE_HEAP_BYTES);
}

const Error *real_node_run(RealNode *real)
{
    keep_freed_memory();
    const Error *reason = os_host_run(real->host, &real->settings, live, real);
    return error_is(reason, signalled.sqlstate) ? NULL : reason;
}
