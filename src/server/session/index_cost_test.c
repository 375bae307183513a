/* What an index costs the disk, whose blocks entries out of order would rewrite again and again. */
#include <string.h>

#include "base/base_fixture.h"
#include "harness/script/client.h"

enum {
    ROWS = 20000,
    SHUFFLING_STRIDE = 7919,
};

typedef struct Run {
    Arena *arena;
    Cluster *cluster;
    Client *client;
    uint64_t label;
    uint64_t written_bytes;
    size_t spills;
} Run;

static void count_work(void *context, const Event *event)
{
    Run *run = context;
    if (strcmp(event->kind, "disk-write") == 0)
        run->written_bytes += (uint64_t)event_field(event, "bytes")->number;
    run->spills += strcmp(event->kind, "spill-started") == 0;
}

static void execute(Run *run, const char *sql)
{
    client_start(run->client, run->arena, ++run->label, sql);
    assert_ok(client_await(run->client, run->arena).error);
    assert_ok(cluster_settle(run->cluster, run->arena));
}

/* What a statement writes, with the values of t, in the order of its keys, `stride` apart. */
static uint64_t bytes_written_by(Arena *arena, const char *sql, int stride)
{
    Run run = {.arena = arena};
    SimulatorOptions options = {
        .seed = 1, .node_count = 1, .observer = count_work, .observer_context = &run};
    assert_ok(cluster_start(arena, &options, SEEDED_NOTHING, &run.cluster));
    simulator_set_plain(cluster_simulator(run.cluster), true);
    run.client = client_open(run.cluster, arena, (Login){.gateway = 1});
    execute(&run, "CREATE TABLE t (k int PRIMARY KEY, v int); SET memory_budget = '256kB'; SET "
                  "memory_limit = '256kB';"
                  "CREATE TABLE copy (v int PRIMARY KEY, same int UNIQUE, again int);"
                  "CREATE INDEX ON copy (again)");
    execute(&run, arena_format(arena,
                               "INSERT INTO t SELECT k, k * %d %% %d FROM generate_series(1, %d) k",
                               stride, ROWS, ROWS));
    if (strstr(sql, "indexed"))
        execute(&run, "ALTER TABLE t RENAME TO indexed; CREATE UNIQUE INDEX ON indexed (v)");
    run.written_bytes = 0;
    run.spills = 0;
    execute(&run, sql);
    Run counted = run;
    client_close(run.client);
    cluster_stop(run.cluster);
    assert_true(counted.spills == 1 || stride == 1);
    return counted.written_bytes;
}

/* MEMORY-22. The margin is for the temporary file. Unsorted entries cost over three times as much.
 */
static void expect_order_not_to_matter(Arena *arena, const char *sql)
{
    uint64_t in_order = bytes_written_by(arena, sql, 1);
    assert_in_range(bytes_written_by(arena, sql, SHUFFLING_STRIDE), in_order / 2, in_order * 3 / 2);
}

/* BUILD-2 */
static void a_build_writes_each_block_once(void **state)
{
    expect_order_not_to_matter(*state, "CREATE UNIQUE INDEX ON t (v)");
}

/* BUILD-7 */
static void so_does_one_in_a_block(void **state)
{
    expect_order_not_to_matter(*state, "BEGIN; CREATE INDEX ON t (v); COMMIT");
}

/* EXEC-93 */
static void and_so_does_an_insert(void **state)
{
    expect_order_not_to_matter(*state, "INSERT INTO copy SELECT v, v, v FROM t");
}

/* EXEC-94. Each moves every entry of an index, under a limit that they far exceed. */
static void and_so_do_updates(void **state)
{
    expect_order_not_to_matter(*state, "UPDATE t SET k = -1 - v");
    expect_order_not_to_matter(*state, "UPDATE indexed SET v = -1 - v");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(a_build_writes_each_block_once),
        ARENA_TEST(so_does_one_in_a_block),
        ARENA_TEST(and_so_does_an_insert),
        ARENA_TEST(and_so_do_updates),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
