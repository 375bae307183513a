#include "base/base_fixture.h"

#include <string.h>

#include "harness/script/cluster_fixture.h"
#include "server/session/placement.h"

static struct {
    Arena *arena;
    Cluster *cluster;
    uint64_t label;
} world;

static int start_cluster(void **state)
{
    arena_set_up(state);
    world.arena = *state;
    world.cluster = test_cluster_start(world.arena, 1, 3);
    return 0;
}

static int stop_cluster(void **state)
{
    test_cluster_stop(world.cluster, world.arena);
    return arena_tear_down(state);
}

#define CLUSTER_TEST(test) cmocka_unit_test_setup_teardown(test, start_cluster, stop_cluster)

static void describe_results(Buffer *out, const StatementResult *result)
{
    if (!result || !result->command)
        return;
    describe_results(out, result->previous);
    buffer_format(out, "%s", result->command);
    if (result->rows)
        buffer_format(out, " %zu", result->rows->row_count);
    if (result->warning)
        buffer_format(out, " (%s)", result->warning->sqlstate);
    buffer_append_text(out, "; ");
}

static Error *describe_text(Gateway gateway, Arena *arena, void *argument)
{
    static const char *const statuses[] = {"idle", "open", "failed"};
    const char **text = argument;
    StatementResult result;
    Buffer out = {.arena = arena};
    const Error *error = session_execute(gateway.session, arena, *text, &result);
    describe_results(&out, error ? result.previous : &result);
    if (error)
        buffer_format(&out, "%s; ", error->sqlstate);
    buffer_append_text(&out, statuses[session_status(gateway.session)]);
    if (result.retries > 0)
        buffer_format(&out, " after %u retries", result.retries);
    *text = buffer_text(&out);
    return NULL;
}

/* Each statement's tag, count of rows and warning, or its error; then the session's status. */
static const char *outcome_on(NodeId node, const char *text)
{
    assert_ok(cluster_run(world.cluster, world.arena, node, ++world.label, describe_text, &text));
    return text;
}

#define EXPECT(sql, expected) assert_string_equal(outcome_on(1, sql), expected)

/* SESSION-6 */
static void the_status_follows_begin_and_its_ends(void **state)
{
    (void)state;
    EXPECT("", "idle");
    EXPECT("commit", "COMMIT (25P01); idle");
    EXPECT("abort", "ROLLBACK (25P01); idle");
    EXPECT("commit and chain", "25P01; idle");
    EXPECT("start transaction", "START TRANSACTION; open");
    EXPECT("begin", "BEGIN (25001); open");
    EXPECT("", "open");
    EXPECT("end and chain", "COMMIT; open");
    EXPECT("rollback", "ROLLBACK; idle");
}

/* SESSION-7 */
static void a_failed_transaction_waits_for_its_end(void **state)
{
    (void)state;
    EXPECT("create table t (k int)", "CREATE TABLE; idle");
    EXPECT("begin; insert into t values (1); select 1 / 0; commit", "BEGIN; INSERT; 22012; failed");
    EXPECT("select 1", "25P02; failed");
    EXPECT("set distsql = on", "25P02; failed");
    EXPECT("begin", "25P02; failed");
    EXPECT("commit; select * from t", "ROLLBACK; SELECT 0; idle");
    EXPECT("begin", "BEGIN; open");
    EXPECT("selec", "42601; failed");
    EXPECT("rollback and chain", "ROLLBACK; open");
    EXPECT("release s", "3B001; failed");
}

/* SAVEPOINT-1, SAVEPOINT-3 */
static void a_savepoint_opens_a_failed_transaction_again(void **state)
{
    (void)state;
    EXPECT("begin; savepoint s; select 1 / 0", "BEGIN; SAVEPOINT; 22012; failed");
    EXPECT("rollback to s; release s", "ROLLBACK; RELEASE; open");

    Buffer thousand = {.arena = world.arena};
    for (int i = 0; i < 1000; i++)
        buffer_append_text(&thousand, "savepoint s;");
    for (int i = 0; i < 100; i++)
        assert_non_null(strstr(outcome_on(1, buffer_text(&thousand)), "open"));
    EXPECT("savepoint s", "54000; failed");
    EXPECT("rollback to s; commit", "ROLLBACK; COMMIT; idle");
}

/* SESSION-1, SESSION-2 */
static void a_text_is_one_transaction_until_it_says_otherwise(void **state)
{
    (void)state;
    EXPECT("create table t (k int)", "CREATE TABLE; idle");
    EXPECT("insert into t values (1); select 1 / 0; select 1", "INSERT; 22012; idle");
    EXPECT("insert into t values (1); begin", "INSERT; BEGIN; open");
    EXPECT("rollback; table t", "ROLLBACK; SELECT 0; idle");
    EXPECT("insert into t values (1); commit; insert into t values (2); select 1 / 0",
           "INSERT; COMMIT (25P01); INSERT; 22012; idle");
    EXPECT("insert into t values (3); rollback; table t",
           "INSERT; ROLLBACK (25P01); SELECT 1; idle");
}

/* SESSION-9, SESSION-10 */
static void modes_are_kept_and_enforced(void **state)
{
    (void)state;
    EXPECT("create table t (k int)", "CREATE TABLE; idle");
    EXPECT("begin read only; insert into t values (1)", "BEGIN; 25006; failed");
    EXPECT("rollback and chain; drop table missing", "ROLLBACK; 25006; failed");
    EXPECT("rollback and chain; insert into missing values (1)", "ROLLBACK; 42P01; failed");
    EXPECT("rollback and chain; table t; set transaction read write",
           "ROLLBACK; SELECT 0; 25001; failed");
    EXPECT("rollback and chain; set transaction read write; insert into t values (1); end",
           "ROLLBACK; SET; INSERT; COMMIT; idle");
    EXPECT("select; set transaction isolation level read committed, read only",
           "SELECT 1; SET; idle");
    EXPECT("select; set transaction isolation level serializable", "SELECT 1; 25001; idle");
    EXPECT("select; begin deferrable", "SELECT 1; 25001; idle");
    EXPECT("set transaction read only", "SET (25P01); idle");
    EXPECT("set session characteristics as transaction read only; insert into t values (2)",
           "SET; INSERT; idle");
    EXPECT("insert into t values (3)", "25006; idle");
    EXPECT("begin read write; insert into t values (3); end", "BEGIN; INSERT; COMMIT; idle");
}

static bool distributes(void)
{
    StatementResult result;
    assert_ok(cluster_execute(world.cluster, world.arena, 1, ++world.label, "table t", &result));
    return result.was_distributed;
}

static Error *move_table(Gateway gateway, Arena *arena, void *argument)
{
    Layout layout = {.name = "t", .nodes = {argument, .count = 1}};
    return placement_apply(gateway.session, arena, &layout);
}

/* SESSION-11 */
static void settings_end_with_their_transaction(void **state)
{
    (void)state;
    EXPECT("create table t (k int)", "CREATE TABLE; idle");
    assert_ok(cluster_run(world.cluster, world.arena, 1, 0, move_table, &(uint32_t){2}));
    cluster_forget_locations(world.cluster);
    EXPECT("begin; set distsql = off", "BEGIN; SET; open");
    assert_false(distributes());
    EXPECT("rollback; set distsql = off; select 1 / 0", "ROLLBACK; SET; 22012; idle");
    assert_true(distributes());
    EXPECT("begin; set distsql = off; set local distsql = on", "BEGIN; SET; SET; open");
    assert_true(distributes());
    EXPECT("commit", "COMMIT; idle");
    EXPECT("set local distsql = on", "SET (25P01); idle");
    assert_false(distributes());
    EXPECT("reset distsql", "RESET; idle");
    assert_true(distributes());
}

static void note_commit(void *out, TransactionId id, const StatementResult *result)
{
    (void)id;
    buffer_format(out, "%s %d; ", result->command, (int)result->rows_written);
}

static Error *observe(Gateway gateway, Arena *arena, void *out)
{
    (void)arena;
    session_observe_commits(gateway.session, note_commit, out);
    return NULL;
}

/* SESSION-18 */
static void the_observer_hears_of_commits_that_change_something(void **state)
{
    Buffer heard = {.arena = *state};
    EXPECT("create table t (k int)", "CREATE TABLE; idle");
    assert_ok(cluster_run(world.cluster, world.arena, 1, 0, observe, &heard));
    EXPECT("insert into t values (1), (2)", "INSERT; idle");
    EXPECT("table t", "SELECT 2; idle");
    EXPECT("begin; insert into t values (3); rollback", "BEGIN; INSERT; ROLLBACK; idle");
    EXPECT("begin; insert into t values (3); commit", "BEGIN; INSERT; COMMIT; idle");
    assert_string_equal(buffer_text(&heard), "INSERT 2; COMMIT 0; ");
}

/* Its rows are on n2, so a query on n1 has a remote flow. */
static void create_remote_table(void)
{
    EXPECT("create table t (k int); set distsql = on", "CREATE TABLE; SET; idle");
    EXPECT("insert into t values (1), (2)", "INSERT; idle");
    assert_ok(cluster_run(world.cluster, world.arena, 1, 0, move_table, &(uint32_t){2}));
    cluster_forget_locations(world.cluster);
}

static void lose_next_flows(uint64_t count)
{
    Fault reset = {FAULT_RESET, .nodes = ONLY_NODE(1), .peers = ONLY_NODE(2)};
    for (uint64_t i = 1; i <= count; i++)
        simulator_inject_when(cluster_simulator(world.cluster), &reset,
                              &(EventPattern){"flow-set-up", .node = 2, .occurrence = i});
}

/* SESSION-13, SESSION-15 */
static void a_transaction_that_began_in_the_text_is_restarted(void **state)
{
    (void)state;
    create_remote_table();
    lose_next_flows(1);
    EXPECT("insert into t values (3); table t", "INSERT; SELECT 3; idle after 1 retries");
    EXPECT("begin", "BEGIN; open");
    lose_next_flows(1);
    EXPECT("delete from t where k = 1", "DELETE; open after 1 retries");
    lose_next_flows(1);
    EXPECT("commit; begin; table t; commit",
           "COMMIT; BEGIN; SELECT 2; COMMIT; idle after 1 retries");
}

/* SESSION-14, SESSION-17 */
static void later_only_a_query_is_run_again(void **state)
{
    (void)state;
    create_remote_table();
    EXPECT("begin; select", "BEGIN; SELECT 1; open");
    assert_string_equal(outcome_on(3, "insert into t values (3)"), "INSERT; idle");
    lose_next_flows(1);
    EXPECT("table t", "SELECT 2; open after 1 retries");
    lose_next_flows(1);
    EXPECT("delete from t", "40001; failed");
}

/* SESSION-16 */
static void a_gateway_that_keeps_losing_flows_works_alone(void **state)
{
    (void)state;
    create_remote_table();
    lose_next_flows(10);
    EXPECT("table t", "SELECT 2; idle after 2 retries");
}

/* PLAN-19: the gateway's cache still names n2, and a flow there would cost a retry. */
static void no_flow_is_planned_on_a_dead_node(void **state)
{
    Simulator *simulator = cluster_simulator(world.cluster);
    create_remote_table();
    assert_true(distributes());
    simulator_inject(simulator,
                     &(Fault){FAULT_CRASH, .nodes = ONLY_NODE(2), .duration = 8 * SECONDS});
    assert_ok(simulator_run_for(simulator, *state, 5 * SECONDS));
    EXPECT("table t", "SELECT 2; idle");
    assert_ok(cluster_heal(world.cluster, world.arena));
}

/* SESSION-8, SESSION-15, SESSION-17 */
static void without_a_quorum_the_client_hears_in_time(void **state)
{
    (void)state;
    Simulator *simulator = cluster_simulator(world.cluster);
    create_remote_table();
    simulator_inject(simulator, &(Fault){FAULT_CRASH, .nodes = ONLY_NODE(2) | ONLY_NODE(3)});
    EXPECT("", "idle");
    EXPECT("begin; set distsql = on; commit", "BEGIN; SET; COMMIT; idle");

    Nanoseconds start = simulator_now(simulator);
    StatementResult result;
    const Error *error = cluster_execute(world.cluster, world.arena, 1, 0, "table t", &result);
    assert_sqlstate(error, SQLSTATE_SERIALIZATION_FAILURE);
    assert_non_null(strstr(error->message, "out of reach"));
    assert_in_range(simulator_now(simulator) - start, 15 * SECONDS, 31 * SECONDS);
    simulator_heal(simulator);
    assert_ok(cluster_heal(world.cluster, world.arena));
    assert_non_null(strstr(outcome_on(1, "table t"), "SELECT 2; idle"));
}

static Error *write_and_close(Gateway gateway, Arena *arena, void *argument)
{
    (void)argument;
    StatementResult result;
    Session *session =
        node_open_session(cluster_node(world.cluster, runtime_node(gateway.runtime)));
    Error *error = session_execute(session, arena, "begin; insert into t values (1)", &result);
    session_close(session);
    return error;
}

/* SESSION-12: the second writer would otherwise wait for ever. */
static void closing_a_session_rolls_back(void **state)
{
    (void)state;
    EXPECT("create table t (k int primary key)", "CREATE TABLE; idle");
    assert_ok(cluster_run(world.cluster, world.arena, 2, 0, write_and_close, NULL));
    EXPECT("insert into t values (1)", "INSERT; idle");
}

/* PREPARE-4, SETTING-6, SETTING-8, SETTING-12 */
static void statements_about_the_session_have_their_tags(void **state)
{
    (void)state;
    EXPECT("create table t (k int); prepare p as insert into t values (1); execute p",
           "CREATE TABLE; PREPARE; INSERT; idle");
    EXPECT("deallocate p; deallocate all; discard plans; reset all; set jit = default; show jit",
           "DEALLOCATE; DEALLOCATE ALL; DISCARD PLANS; RESET; SET; SHOW 1; idle");
    EXPECT("set client_min_messages = error; commit; reset all; commit",
           "SET; COMMIT; RESET; COMMIT (25P01); idle");
    EXPECT("begin; show is_superuser; set transaction isolation level serializable; commit",
           "BEGIN; SHOW 1; SET; COMMIT; idle");
    EXPECT(arena_format(world.arena, "set a.b = '%04000d'; set a.c = '%0100d'", 0, 0),
           "SET; 54000; idle");
}

static Error *check_all_settings(Gateway gateway, Arena *arena, void *argument)
{
    (void)argument;
    StatementResult all;
    StatementResult one;
    TRY(session_execute(gateway.session, arena, "show all", &all));
    assert_true(all.rows->row_count > 80);
    for (size_t row = 0; row < all.rows->row_count; row++) {
        const char *name = bytes_to_text(arena, all.rows->columns[0].strings[row]);
        Bytes value = all.rows->columns[1].strings[row];
        const char *sql = arena_format(arena, "set %s from current; show %s", name, name);
        Error *error = session_execute(gateway.session, arena, sql, &one);
        if (error_is(error, SQLSTATE_CANT_CHANGE_RUNTIME_PARAM))
            continue;
        TRY(error);
        assert_true(bytes_equal(one.rows->columns[0].strings[0], value));
    }
    return NULL;
}

/* SETTING-3, SETTING-8 */
static void every_setting_takes_the_value_that_it_shows(void **state)
{
    (void)state;
    assert_ok(cluster_run(world.cluster, world.arena, 1, 0, check_all_settings, NULL));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CLUSTER_TEST(the_status_follows_begin_and_its_ends),
        CLUSTER_TEST(a_failed_transaction_waits_for_its_end),
        CLUSTER_TEST(a_savepoint_opens_a_failed_transaction_again),
        CLUSTER_TEST(a_text_is_one_transaction_until_it_says_otherwise),
        CLUSTER_TEST(modes_are_kept_and_enforced),
        CLUSTER_TEST(settings_end_with_their_transaction),
        CLUSTER_TEST(the_observer_hears_of_commits_that_change_something),
        CLUSTER_TEST(a_transaction_that_began_in_the_text_is_restarted),
        CLUSTER_TEST(later_only_a_query_is_run_again),
        CLUSTER_TEST(a_gateway_that_keeps_losing_flows_works_alone),
        CLUSTER_TEST(no_flow_is_planned_on_a_dead_node),
        CLUSTER_TEST(without_a_quorum_the_client_hears_in_time),
        CLUSTER_TEST(closing_a_session_rolls_back),
        CLUSTER_TEST(statements_about_the_session_have_their_tags),
        CLUSTER_TEST(every_setting_takes_the_value_that_it_shows),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
