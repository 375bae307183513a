/*
 * A distributed join and aggregation meets each fault at each of its events in turn. Every case is
 * a fork of one cluster, so up to its fault it repeats the undisturbed run exactly.
 */
#include "harness/script/script_fixture.h"

#include <string.h>
#include <unistd.h>

#include "harness/script/workers.h"

enum {
    GATEWAY = 2, /* so that it can outlive n1, which leads the system's ranges */
};

#define JOIN                                                                                       \
    "on a\nquery II rowsort\n"                                                                     \
    "SELECT v, sum(t.k) FROM t JOIN u USING (v) GROUP BY v\n"                                      \
    "----\n0 9\n1 5\n2 7\n\n"

/* The first join fills the caches, and `heal` brings the cluster to rest. */
static const char script_text[] =
    "statement ok\nCREATE TABLE t (k int PRIMARY KEY, v int)\n\n"
    "statement ok\nINSERT INTO t SELECT k, k % 3 FROM generate_series(1, 6) AS k\n\n"
    "statement ok\nCREATE TABLE u AS SELECT generate_series(0, 2) AS v\n\n"
    "layout t split=4 nodes=(1, 3)\n\n"
    "layout u nodes=3\n\n"
    "session a gateway=2\n\n"
    "on a\nstatement ok\nSET distsql_exchange = hash\n\n"
    "on a\nstatement ok\nSET distsql = always\n\n" JOIN "heal\n\n" JOIN;

/* A node that crashes stays down. */
static const Fault faults[] = {
    {FAULT_CRASH, .nodes = ONLY_NODE(1)},
    {FAULT_CRASH, .nodes = ONLY_NODE(2)},
    {FAULT_CRASH, .nodes = ONLY_NODE(3)},
    {FAULT_RESET, .nodes = ONLY_NODE(1), .peers = ONLY_NODE(2)},
    {FAULT_RESET, .nodes = ONLY_NODE(1), .peers = ONLY_NODE(3)},
    {FAULT_RESET, .nodes = ONLY_NODE(2), .peers = ONLY_NODE(3)},
};

/* What a case leaves in the memory that it shares with the sweep. */
typedef struct Account {
    bool has_ended;
    bool has_fault_begun;
    bool was_retried;
    size_t flows_started;
    size_t event_count;
    char failure[1024];
} Account;

typedef struct Sweep {
    Arena *arena;
    Driver *driver;
    const Record *query;

    /* In a case. */
    const Fault *fault; /* NULL for the undisturbed run */
    size_t events_to_pass;
    Account *account;

    /* In the sweep. */
    Account undisturbed;
    size_t retried_count;
    size_t failure_count;
} Sweep;

static void observe(void *context, const Event *event)
{
    Sweep *sweep = context;
    Account *account = sweep->account;
    if (!account)
        return;
    account->flows_started += strcmp(event->kind, "flow-started") == 0;
    if (account->event_count++ != sweep->events_to_pass || !sweep->fault)
        return;
    account->has_fault_begun = true;
    simulator_inject(sweep->driver->simulator, sweep->fault);
}

static Error *failure(Arena *arena, const char *what)
{
    return error_new(arena, SQLSTATE_INTERNAL_ERROR, "%s", what);
}

static Error *check_outcome(const Sweep *sweep, const Outcome *outcome)
{
    if (!cluster_node(sweep->driver->cluster, GATEWAY) &&
        error_is(outcome->error, SQLSTATE_CONNECTION_FAILURE))
        return NULL;
    TRY(outcome->error);
    Map labels = {.arena = sweep->arena};
    if (judge_outcome(sweep->arena, &labels, sweep->query, outcome).grade != GRADE_PASSED)
        return failure(sweep->arena, "the rows are wrong");
    return NULL;
}

/* The nodes that are up must let go of everything without waiting for the one that is down. */
static Error *check_survivors(const Sweep *sweep)
{
    Cluster *cluster = sweep->driver->cluster;
    TRY(cluster_await_flows(cluster, sweep->arena));
    for (NodeId node = 1; node <= cluster_node_count(cluster); node++) {
        if (cluster_node(cluster, node) && node_open_flow_count(cluster_node(cluster, node)) > 0)
            return failure(sweep->arena, "a flow, a stream or a slot is left");
    }
    return NULL;
}

static Error *run_query(Sweep *sweep, Account *account)
{
    sweep->account = account;
    Outcome outcome = named_session_run(sweep->driver, sweep->arena, sweep->query);
    account->was_retried = outcome.result.retries > 0;
    TRY(check_outcome(sweep, &outcome));
    TRY(check_survivors(sweep));
    sweep->account = NULL;
    client_close(unnamed_session_client(sweep->driver->unnamed));
    client_close(sweep->driver->named.items[0].client);
    TRY(cluster_settle(sweep->driver->cluster, sweep->arena));
    return audit_memory(sweep->driver->cluster, sweep->arena);
}

static void run_case(void *context, const Worker *worker)
{
    Sweep *sweep = context;
    Account *account = worker->shared;
    if (sweep->undisturbed.has_ended) {
        sweep->fault = &faults[worker->job % COUNT_OF(faults)];
        sweep->events_to_pass = worker->job / COUNT_OF(faults);
    }
    const Error *error = run_query(sweep, account);
    if (error)
        (void)snprintf(account->failure, sizeof account->failure, "%s: %s", error->sqlstate,
                       error->message);
    account->has_ended = true;
    _exit(0); /* the oracles have looked for leaks, and the sanitizer would take far longer */
}

static void collect_undisturbed(void *context, const Worker *worker)
{
    ((Sweep *)context)->undisturbed = *(const Account *)worker->shared;
}

static void collect_case(void *context, const Worker *worker)
{
    Sweep *sweep = context;
    const Account *account = worker->shared;
    sweep->retried_count += account->was_retried;
    if (account->has_ended && account->has_fault_begun && !*account->failure)
        return;
    sweep->failure_count++;
    print_error("fault %zu at event %zu: %s\n", (size_t)worker->job % COUNT_OF(faults),
                (size_t)worker->job / COUNT_OF(faults),
                *account->failure ? account->failure : "the case crashed, or met no fault");
}

static void run_cases(Sweep *sweep, size_t count, WorkerFunction *collect)
{
    WorkerPlan plan = {.job_count = count,
                       .parallelism = 1,
                       .shared_bytes = sizeof(Account),
                       .work = run_case,
                       .collect = collect,
                       .context = sweep};
    assert_ok(workers_run(sweep->arena, &plan));
}

/* FLOW-3, FLOW-6, FLOW-15, FLOW-16, SESSION-13 */
static void a_fault_at_any_event_leaves_the_right_rows(void **state)
{
    Script script = script_of(*state, script_text);
    Sweep sweep = {.arena = *state, .query = &LAST(script.records)};
    DriverOptions options = {.seed = 1, .observer = observe, .observer_context = &sweep};
    assert_ok(driver_start(*state, &script, &options, &sweep.driver));
    simulator_set_plain(sweep.driver->simulator, true);
    for (const Record *record = script.records.items; record < sweep.query; record++)
        assert_ok(driver_perform(sweep.driver, *state, record).error);

    run_cases(&sweep, 1, collect_undisturbed);
    assert_true(sweep.undisturbed.has_ended);
    assert_string_equal(sweep.undisturbed.failure, "");
    assert_int_equal(sweep.undisturbed.flows_started, 3);

    size_t case_count = sweep.undisturbed.event_count * COUNT_OF(faults);
    run_cases(&sweep, case_count, collect_case);
    print_message("%zu cases at %zu events, %zu of them retried\n", case_count,
                  sweep.undisturbed.event_count, sweep.retried_count);
    assert_int_equal(sweep.failure_count, 0);
    assert_true(sweep.retried_count > case_count / 4);
    cluster_stop(sweep.driver->cluster);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(a_fault_at_any_event_leaves_the_right_rows),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
