/*
 * Schema changes beside writers that never pause. Each row holds 100 in `a` and `b` together, and
 * the writers keep it so, so a lost or half-rewritten row shows as well as a wrong index.
 */
#include "base/base_fixture.h"
#include "base/random.h"
#include "harness/script/retry.h"
#include "server/session/index_check.h"

enum {
    NODES = 3,
    WRITERS = 4,
    KEYS = 12,
    SEEDS = 8,
};

/* Each list is one change, and is tried again whole. Any can be repeated, and the last must fail.
 */
static const char *const changes[][5] = {
    {"CREATE INDEX IF NOT EXISTS by_a ON t (a)"},
    {"CREATE UNIQUE INDEX IF NOT EXISTS by_b ON t (b DESC, k)"},
    {"ALTER TABLE t ADD IF NOT EXISTS note text NOT NULL DEFAULT 'none'"},
    {"ANALYZE t"},
    {"BEGIN", "CREATE INDEX IF NOT EXISTS by_note ON t (note, a)", "COMMIT"},
    {"ALTER TABLE t ALTER k TYPE bigint, ALTER a SET NOT NULL"},
    {"BEGIN", "SELECT 1", "ALTER TABLE t DROP IF EXISTS note", "COMMIT"},
    {"DROP INDEX IF EXISTS by_a"},
    {"CREATE UNIQUE INDEX IF NOT EXISTS doomed ON t (same)"},
};

typedef struct Run {
    Arena *arena;
    Cluster *cluster;
    RandomStream random;
    bool has_faults;
    uint64_t label;
    Client *clients[WRITERS + 1]; /* the last changes the schema */
    bool has_started[WRITERS];
    size_t writes;
    const char *const *change;
} Run;

static const char *next_write(Run *run)
{
    unsigned key = (unsigned)random_below(&run->random, KEYS);
    unsigned other = (unsigned)random_below(&run->random, KEYS);
    switch (random_below(&run->random, 6)) {
    case 0:
        return arena_format(run->arena, "DELETE FROM t WHERE k = %u", key);
    case 1:
        return arena_format(run->arena, "UPDATE t SET k = %u WHERE k = %u", other, key);
    case 2:
    case 3:
        return arena_format(run->arena, "INSERT INTO t (k, a, b) VALUES (%u, %u, 100 - %u)", key,
                            other, other);
    default:
        return arena_format(run->arena, "UPDATE t SET a = a + 1, b = b - 1 WHERE k IN (%u, -1)",
                            key);
    }
}

static void finish_write(Run *run, Outcome outcome)
{
    run->writes += !outcome.error;
    if (outcome.error && !(run->has_faults && error_is_transient(outcome.error)))
        assert_sqlstate(outcome.error, SQLSTATE_UNIQUE_VIOLATION);
}

/* A move ends the session, and with it the memory of the locks that came too late. */
static void leave_dead_gateway(const Run *run, Client *client)
{
    NodeId live = cluster_gateway_from(run->cluster, client_gateway(client), 0);
    if (live != client_gateway(client))
        client_move(client, live);
}

static void keep_writing(Run *run)
{
    for (size_t i = 0; i < WRITERS; i++) {
        Client *writer = run->clients[i];
        if (client_is_busy(writer))
            continue;
        if (run->has_started[i])
            finish_write(run, client_outcome(writer));
        run->has_started[i] = true;
        leave_dead_gateway(run, writer);
        client_start(writer, run->arena, ++run->label, next_write(run));
    }
}

static Error *run_beside_writers(Run *run, const char *sql)
{
    Client *changer = run->clients[WRITERS];
    client_start(changer, run->arena, ++run->label, sql);
    while (client_is_busy(changer)) {
        keep_writing(run);
        Client *busy[WRITERS + 1] = {changer};
        size_t count = 1;
        for (size_t i = 0; i < WRITERS; i++)
            if (client_is_busy(run->clients[i]))
                busy[count++] = run->clients[i];
        assert_ok(clients_await_any(busy, count, run->arena, 1 * SECONDS));
    }
    return client_outcome(changer).error;
}

static Error *check_task(Gateway gateway, Arena *arena, const void *argument, Outcome *outcome)
{
    (void)argument;
    TRY(check_indexes(gateway.session, arena));
    TRY(session_execute(gateway.session, arena,
                        "SELECT k FROM t WHERE a + b IS DISTINCT FROM 100 OR k < 0",
                        &outcome->result));
    assert_int_equal(result_row_count(&outcome->result), 2);
    return NULL;
}

static void check(Run *run)
{
    assert_ok(
        retry_chore(run->cluster, run->arena, (Chore){check_task, .label = ++run->label}).error);
}

static Error *try_change(Run *run)
{
    Client *changer = run->clients[WRITERS];
    Error *error = NULL;
    leave_dead_gateway(run, changer);
    for (size_t i = 0; run->change[i] && !error; i++)
        error = run_beside_writers(run, run->change[i]);
    if (client_status(changer) != TRANSACTION_IDLE)
        run_beside_writers(run, "ROLLBACK");
    return error;
}

/* LOCK-1, LOCK-5: with no fault, only a block that locks too late needs a second try. */
static Error *attempt_change(void *context, Arena *arena, Attempt attempt)
{
    Run *run = context;
    (void)arena;
    (void)attempt;
    Error *error = try_change(run);
    bool locks_late = run->change[3] != NULL;
    return locks_late && error_is(error, SQLSTATE_SERIALIZATION_FAILURE) ? try_change(run) : error;
}

static void make_change(Run *run, size_t index)
{
    run->change = changes[index];
    Error *error = retry(run->cluster, run->arena, ++run->label, NULL, attempt_change, run);
    if (index == COUNT_OF(changes) - 1)
        assert_sqlstate(error, SQLSTATE_UNIQUE_VIOLATION);
    else
        assert_ok(error);
}

static size_t run_seed(Arena *arena, uint64_t seed, FaultLevel faults)
{
    Run run = {arena, .random = {.seed = seed}, .has_faults = faults != FAULTS_NONE};
    SimulatorOptions options = {.seed = seed, .node_count = NODES, .faults = faults};
    assert_ok(cluster_start(arena, &options, SEEDED_EVERYTHING, &run.cluster));
    for (size_t i = 0; i <= WRITERS; i++)
        run.clients[i] = client_open(run.cluster, arena, (Login){.gateway = 1 + i % NODES});
    cluster_suspend_faults(run.cluster);
    client_start(run.clients[WRITERS], arena, 0,
                 "CREATE TABLE t (k int PRIMARY KEY, a int, b int, same int DEFAULT 0);"
                 "INSERT INTO t VALUES (-2, 0, 100), (-1, 0, 100), (3, 1, 99), (7, 1, 99)");
    assert_ok(client_await(run.clients[WRITERS], arena).error);
    cluster_resume_faults(run.cluster);

    for (size_t i = 0; i < COUNT_OF(changes); i++) {
        make_change(&run, i);
        check(&run);
    }
    assert_ok(cluster_heal(run.cluster, arena));
    for (size_t i = 0; i <= WRITERS; i++) {
        if (i < WRITERS)
            finish_write(&run, client_await(run.clients[i], arena));
        client_close(run.clients[i]);
    }
    check(&run);
    assert_ok(cluster_settle(run.cluster, arena));
    cluster_stop(run.cluster);
    return run.writes;
}

static void run_seeds(Arena *arena, FaultLevel faults)
{
    size_t writes = 0;
    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        Arena *scratch = arena_create_child(arena);
        writes += run_seed(scratch, seed, faults);
        arena_destroy(scratch);
    }
    assert_true(writes > SEEDS * COUNT_OF(changes));
}

static void writers_do_not_starve_a_change(void **state)
{
    run_seeds(*state, FAULTS_NONE);
}

/* BUILD-2, BUILD-6, DDL-12 */
static void indexes_match_their_table_under_faults(void **state)
{
    run_seeds(*state, FAULTS_HEAVY);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(writers_do_not_starve_a_change),
        ARENA_TEST(indexes_match_their_table_under_faults),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
