#include "server/pgwire/client_fixture.h"
#include "sql/types/scan.h"

#define ENDLESS_ROWS "SELECT repeat('x', 1000) FROM generate_series(1, 2000000000)"

static Scene *start_with_table(Arena *arena, WireClient **client)
{
    Scene *scene = scene_start(arena, 1, FAULTS_NONE);
    *client = scene_log_in(scene, 1);
    assert_holds(scene_ask(scene, *client, "Query \"CREATE TABLE t (k int PRIMARY KEY)\""),
                 "CREATE TABLE");
    return scene;
}

static size_t memory_of(const Scene *scene, NodeId node)
{
    return heap_live_bytes(runtime_heap(simulator_runtime(scene->simulator, node)));
}

/* It waits for the same key, which `holder` writes. */
static WireClient *start_blocked_insert(Scene *scene, WireClient *holder, NodeId node)
{
    assert_holds(scene_ask(scene, holder, "Query \"BEGIN; INSERT INTO t VALUES (1)\""),
                 "ReadyForQuery T");
    WireClient *client = scene_log_in(scene, node);
    scene_say(scene, client, "Query \"INSERT INTO t VALUES (1)\"");
    scene_wait(scene, SECONDS);
    assert_false(wire_client_is_answered(client));
    return client;
}

static void assert_table_is_empty(Scene *scene, NodeId node)
{
    assert_holds(scene_ask(scene, scene_log_in(scene, node), "Query \"SELECT count(*) FROM t\""),
                 "DataRow (0)");
}

static void request_cancel(Scene *scene, NodeId node, uint32_t process, uint32_t secret)
{
    WireClient *canceller = scene_connect(scene, (SocketOptions){.node = node});
    const char *line = arena_format(scene->arena, "CancelRequest %u %u", process, secret);
    assert_string_equal(scene_ask(scene, canceller, line), "Closed\n");
    scene_wait(scene, SECONDS);
}

/* WIRE-19 */
static void any_node_cancels_for_the_right_key_alone(void **state)
{
    WireClient *holder = NULL;
    Scene *scene = start_with_table(*state, &holder);
    for (NodeId node = 1; node <= 3; node++) {
        WireClient *client = start_blocked_insert(scene, holder, 2);
        request_cancel(scene, node, client->process, client->secret ^ 1);
        request_cancel(scene, node, client->process, holder->secret);
        assert_false(wire_client_is_answered(client));
        request_cancel(scene, node, client->process, client->secret);
        assert_holds(scene_ask(scene, client, ""), "ERROR 57014");
        scene_ask(scene, holder, "Query ROLLBACK");
    }
    scene_stop(scene);
}

/* WIRE-19, WIRE-20: the row that was half sent is finished, and the error follows it. */
static void a_statement_that_waits_for_its_client_can_be_cancelled(void **state)
{
    Scene *scene = scene_start(*state, 1, FAULTS_NONE);
    WireClient *client = scene_log_in(scene, 1);
    simulated_socket_set_reading(client->socket, false);
    scene_say(scene, client, "Query \"" ENDLESS_ROWS "\"");
    scene_wait(scene, SECONDS);
    request_cancel(scene, 1, client->process, client->secret);
    simulated_socket_set_reading(client->socket, true);
    const char *replies = scene_ask(scene, client, "Query \"SELECT 7\"");
    assert_holds(replies, "xxx)\nErrorResponse ERROR 57014");
    assert_holds(replies, "DataRow (7)");
    scene_stop(scene);
}

/* WIRE-20 */
static void a_client_that_stops_reading_is_dropped(void **state)
{
    WireClient *client = NULL;
    Scene *scene = start_with_table(*state, &client);
    scene_ask(scene, client, "Query \"BEGIN; INSERT INTO t VALUES (1)\"");
    size_t memory = memory_of(scene, 1);
    simulated_socket_set_reading(client->socket, false);
    scene_say(scene, client, "Query \"" ENDLESS_ROWS "\"");
    scene_wait(scene, 59 * SECONDS);
    assert_in_range(memory_of(scene, 1), 0, memory + 16 * 1024 * 1024);
    assert_holds(scene_ask(scene, scene_log_in(scene, 1), "Query \"SELECT 7\""), "DataRow (7)");
    assert_null(strstr(buffer_text(&scene->log), "connection-closed"));

    scene_wait(scene, 2 * SECONDS);
    assert_holds(buffer_text(&scene->log), "08006 timed out waiting for the client to read");
    assert_table_is_empty(scene, 2);
    scene_stop(scene);
}

/* WIRE-21 */
static void the_statement_of_a_client_that_has_gone_is_cancelled(void **state)
{
    static void (*const departures[])(SimulatedSocket *) = {simulated_socket_shut,
                                                            simulated_socket_reset};
    WireClient *holder = NULL;
    Scene *scene = start_with_table(*state, &holder);
    for (size_t i = 0; i < COUNT_OF(departures); i++) {
        departures[i](start_blocked_insert(scene, holder, 2)->socket);
        scene->log.size = 0;
        scene_wait(scene, 3 * SECONDS);
        assert_holds(buffer_text(&scene->log), "connection-closed simulated orrery 08006");
        scene_ask(scene, holder, "Query ROLLBACK");
        assert_table_is_empty(scene, 2);
    }
    scene_stop(scene);
}

/* WIRE-21: the reset comes at each moment from before the text is parsed until it runs. */
static void no_moment_hides_a_statement_from_the_end_of_its_connection(void **state)
{
    WireClient *holder = NULL;
    Scene *scene = start_with_table(*state, &holder);
    scene_ask(scene, holder, "Query \"BEGIN; INSERT INTO t VALUES (1)\"");
    for (Nanoseconds moment = 0; moment < MILLISECONDS; moment += 5 * MICROSECONDS) {
        WireClient *client = scene_log_in(scene, 2);
        scene->log.size = 0;
        scene_say(scene, client, "Query \"INSERT INTO t VALUES (1)\"");
        scene_wait(scene, moment);
        simulated_socket_reset(client->socket);
        scene_wait(scene, SECONDS);
        assert_holds(buffer_text(&scene->log), "connection-closed");
    }
    scene_stop(scene);
}

/* WIRE-22 */
static void a_length_is_not_believed(void **state)
{
    Scene *scene = scene_start(*state, 1, FAULTS_NONE);
    assert_holds(scene_ask(scene, scene_log_in(scene, 1), "Bytes Q 0x04000001"), "FATAL 54000");
    assert_holds(scene_ask(scene, scene_log_in(scene, 1), "Bytes d 0xffffffff"), "FATAL 54000");
    assert_holds(scene_ask(scene, scene_log_in(scene, 1), "Bytes S 0x00002711"), "FATAL 08P01");
    assert_holds(scene_ask(scene, scene_log_in(scene, 1), "Bytes Q 0x00000003"), "FATAL 08P01");

    WireClient *client = scene_log_in(scene, 1);
    size_t memory = memory_of(scene, 1);
    assert_string_equal(scene_ask(scene, client, "Bytes Q 0x04000000 SELECT"), "");
    assert_in_range(memory_of(scene, 1), 0, memory + 64 * 1024);
    scene_stop(scene);
}

static void send_long_query(Scene *scene, WireClient *client, size_t size)
{
    Buffer query = {.arena = scene->arena};
    size_t start = message_begin(&query, FRONTEND_QUERY);
    memset(buffer_extend(&query, size), ' ', size);
    message_put_text(&query, "SELECT 7");
    message_end(&query, start);
    wire_client_send(client, buffer_bytes(&query));
}

/* WIRE-22 */
static void a_long_message_is_read_and_its_memory_given_back(void **state)
{
    Scene *scene = scene_start(*state, 1, FAULTS_NONE);
    WireClient *client = scene_log_in(scene, 1);
    size_t memory = memory_of(scene, 1);
    send_long_query(scene, client, 3 * 1024 * 1024);
    assert_holds(scene_ask(scene, client, ""), "DataRow (7)");
    send_long_query(scene, client, 16 * 1024 * 1024);
    const char *replies = scene_ask(scene, client, "Query \"SELECT 8\"");
    assert_holds(replies, "ERROR 54000");
    assert_holds(replies, "DataRow (8)");
    assert_in_range(memory_of(scene, 1), 0, memory + 1024 * 1024);
    scene_stop(scene);
}

/* WIRE-10 */
static void a_statement_takes_the_most_parameters_that_a_message_can_count(void **state)
{
    Scene *scene = scene_start(*state, 1, FAULTS_NONE);
    Buffer lines = {.arena = *state};
    buffer_append_text(&lines, "Parse \"SELECT $65535\" types=(");
    for (size_t i = 1; i <= UINT16_MAX; i++)
        buffer_append_text(&lines, " 23");
    buffer_append_text(&lines, ")\nBind values=(");
    for (size_t i = 1; i <= UINT16_MAX; i++)
        buffer_format(&lines, " %zu", i);
    buffer_append_text(&lines, ")\nExecute\nSync");
    assert_holds(scene_ask(scene, scene_log_in(scene, 1), buffer_text(&lines)), "DataRow (65535)");
    assert_holds(scene_ask(scene, scene_log_in(scene, 1), "Parse \"SELECT $65536\""),
                 "ERROR 42P02");
    scene_stop(scene);
}

/* WIRE-23 */
static void connections_are_limited(void **state)
{
    Scene *scene = scene_start(*state, 1, FAULTS_NONE);
    scene_limits(scene, 1)->connections = 2;
    scene_limits(scene, 1)->starting_connections = 3;
    WireClient *silent[5];
    for (size_t i = 0; i < COUNT_OF(silent); i++) {
        silent[i] = scene_connect(scene, (SocketOptions){.node = 1});
        scene_wait(scene, MILLISECONDS);
    }
    WireClient *first = scene_log_in(scene, 1);
    scene_log_in(scene, 1);
    for (size_t i = 0; i < COUNT_OF(silent); i++)
        assert_int_equal(strstr(scene_ask(scene, silent[i], ""), "FATAL 53300") != NULL, i < 3);

    WireClient *third = scene_connect(scene, (SocketOptions){1, .is_trusted = true});
    assert_holds(scene_ask(scene, third, "Startup (user orrery)"), "FATAL 53300");
    assert_string_equal(scene_ask(scene, first, "Terminate"), "Closed\n");
    scene_log_in(scene, 1);
    scene_stop(scene);
}

/* WIRE-24 */
static void start_up_has_one_deadline(void **state)
{
    Scene *scene = scene_start(*state, 1, FAULTS_NONE);
    WireClient *punctual = scene_log_in(scene, 1);
    WireClient *slow = scene_connect(scene, (SocketOptions){.node = 1});
    scene_wait(scene, 29 * SECONDS);
    assert_holds(scene_ask(scene, slow, "Startup (user orrery)"), "Authentication SASL");
    scene_wait(scene, 2 * SECONDS);
    assert_holds(scene_ask(scene, slow, ""), "FATAL 57014");
    assert_holds(scene_ask(scene, punctual, "Query \"SELECT 7\""), "DataRow (7)");
    scene_stop(scene);
}

static Error *drain(Runtime *runtime, void *service)
{
    client_service_drain(service, runtime_now(runtime) + 10 * SECONDS);
    return NULL;
}

/* WIRE-25 */
static void a_drain_lets_transactions_finish_until_its_deadline(void **state)
{
    WireClient *holder = NULL;
    Scene *scene = start_with_table(*state, &holder);
    WireClient *idle = scene_log_in(scene, 2);
    WireClient *prompt = scene_log_in(scene, 2);
    WireClient *pipelined = scene_log_in(scene, 2);
    WireClient *tardy = scene_log_in(scene, 2);
    scene_ask(scene, prompt, "Query BEGIN");
    scene_ask(scene, pipelined, "Parse \"SELECT 7\"\nBind");
    scene_ask(scene, tardy, "Query BEGIN");
    WireClient *blocked = start_blocked_insert(scene, holder, 2);

    Job *job = simulator_start(scene->simulator, 2, 1, drain,
                               node_clients(cluster_node(scene->cluster, 2)));
    scene_wait(scene, SECONDS);
    assert_holds(scene_ask(scene, idle, ""), "FATAL 57P01");
    WireClient *late = scene_connect(scene, (SocketOptions){2, .is_trusted = true});
    assert_holds(scene_ask(scene, late, "Startup (user orrery)"), "FATAL 57P03");
    assert_holds(scene_ask(scene, prompt, "Query COMMIT"),
                 "COMMIT\nReadyForQuery I\nErrorResponse FATAL 57P01");
    assert_holds(scene_ask(scene, pipelined, "Execute\nSync"),
                 "\"SELECT 1\"\nReadyForQuery I\nErrorResponse FATAL 57P01");
    assert_string_equal(scene_ask(scene, tardy, ""), "");
    assert_false(job_has_ended(job));

    scene_wait(scene, 10 * SECONDS);
    assert_true(job_has_ended(job));
    assert_ok(simulator_await(scene->simulator, *state, job));
    assert_holds(scene_ask(scene, tardy, ""), "FATAL 57P01");
    assert_holds(scene_ask(scene, blocked, ""), "FATAL 57P01");
    scene_ask(scene, holder, "Query ROLLBACK");
    assert_table_is_empty(scene, 1);
    scene_stop(scene);
}

enum {
    ROUND_COUNT = 30,
    WRITER_COUNT = 3,
    ROWS_PER_WRITE = 4, /* each long, so that reading a few fills the output */
};

typedef enum Fate {
    FATE_UNKNOWN,
    FATE_COMMITTED,
    FATE_UNDONE,
} Fate;

#define READ_ALL "Parse \"SELECT k, repeat('x', 500) FROM t ORDER BY k\"\nBind\nExecute\nSync"

/* Each write is two statements in one implicit transaction. */
static void start_write_and_read(Scene *scene, WireClient *client, size_t write)
{
    size_t first = write * ROWS_PER_WRITE;
    scene_say(scene, client, "Parse \"INSERT INTO t VALUES ($1), ($1 + 1)\"");
    for (size_t key = first; key < first + ROWS_PER_WRITE; key += 2)
        scene_say(scene, client, arena_format(scene->arena, "Bind values=(%zu)\nExecute", key));
    scene_say(scene, client, "Sync\n" READ_ALL);
}

static Fate fate_told_by(const char *replies)
{
    const char *ready = strstr(replies, "ReadyForQuery");
    const char *error = strstr(replies, "ErrorResponse");
    if (error && (!ready || error < ready))
        return strstr(error, "ErrorResponse ERROR 40001") == error ? FATE_UNDONE : FATE_UNKNOWN;
    return ready ? FATE_COMMITTED : FATE_UNKNOWN;
}

/* Rows must come once each, even after a retry; and all of them, if the query has completed. */
static bool check_rows(const char *replies, const Fate *fates)
{
    size_t counts[ROUND_COUNT * WRITER_COUNT] = {0};
    int64_t last = -1;
    assert_null(strstr(replies, "Malformed"));
    assert_null(strstr(replies, " XX0"));
    for (const char *row = replies; (row = strstr(row, "DataRow (")); row++) {
        Bytes text = {(const uint8_t *)row + strlen("DataRow ("), strlen("12345")};
        int64_t key = (int64_t)digits_value(scan_digits(&text));
        assert_in_range(key, last + 1, COUNT_OF(counts) * ROWS_PER_WRITE - 1);
        counts[key / ROWS_PER_WRITE]++;
        last = key;
    }
    if (!strstr(replies, "CommandComplete \"SELECT"))
        return false;
    for (size_t write = 0; write < COUNT_OF(counts); write++) {
        bool is_there =
            fates[write] == FATE_UNKNOWN ? counts[write] > 0 : fates[write] == FATE_COMMITTED;
        assert_int_equal(counts[write], is_there ? ROWS_PER_WRITE : 0);
    }
    return true;
}

static void connect_if_cut_off(Scene *scene, WireClient **client, NodeId node)
{
    if (*client && !simulated_socket_has_ended((*client)->socket))
        return;
    *client = scene_connect(scene, (SocketOptions){node, .is_trusted = true, .reset_pace = 400});
    scene_ask(scene, *client, "Startup (user orrery distsql always)");
}

static void write_under_faults(Arena *arena, uint64_t seed, size_t *fate_counts)
{
    Scene *scene = scene_start(arena, seed, FAULTS_HEAVY);
    cluster_suspend_faults(scene->cluster);
    scene_ask(scene, scene_log_in(scene, 1), "Query \"CREATE TABLE t (k int PRIMARY KEY)\"");
    cluster_resume_faults(scene->cluster);

    Fate fates[ROUND_COUNT * WRITER_COUNT] = {0};
    WireClient *clients[WRITER_COUNT] = {0};
    for (size_t first = 0; first < COUNT_OF(fates); first += WRITER_COUNT) {
        const char *replies[WRITER_COUNT];
        for (NodeId i = 0; i < WRITER_COUNT; i++)
            connect_if_cut_off(scene, &clients[i], i + 1);
        for (size_t i = 0; i < WRITER_COUNT; i++)
            start_write_and_read(scene, clients[i], first + i);
        for (size_t i = 0; i < WRITER_COUNT; i++) {
            replies[i] = scene_ask(scene, clients[i], "");
            check_rows(replies[i], fates);
        }
        for (size_t i = 0; i < WRITER_COUNT; i++)
            fate_counts[fates[first + i] = fate_told_by(replies[i])]++;
    }
    assert_ok(cluster_heal(scene->cluster, arena));
    assert_true(check_rows(scene_ask(scene, scene_log_in(scene, 1), READ_ALL), fates));
    scene_stop(scene);
}

/* WIRE-20, WIRE-27 */
static void what_clients_are_told_holds_under_faults(void **state)
{
    size_t fate_counts[FATE_UNDONE + 1] = {0};
    for (uint64_t seed = 1; seed <= 8; seed++) {
        Arena *arena = arena_create_child(*state);
        write_under_faults(arena, seed, fate_counts);
        arena_destroy(arena);
    }
    assert_true(fate_counts[FATE_COMMITTED] > 100 && fate_counts[FATE_UNKNOWN] > 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(any_node_cancels_for_the_right_key_alone),
        ARENA_TEST(a_statement_that_waits_for_its_client_can_be_cancelled),
        ARENA_TEST(a_client_that_stops_reading_is_dropped),
        ARENA_TEST(the_statement_of_a_client_that_has_gone_is_cancelled),
        ARENA_TEST(no_moment_hides_a_statement_from_the_end_of_its_connection),
        ARENA_TEST(a_length_is_not_believed),
        ARENA_TEST(a_long_message_is_read_and_its_memory_given_back),
        ARENA_TEST(a_statement_takes_the_most_parameters_that_a_message_can_count),
        ARENA_TEST(connections_are_limited),
        ARENA_TEST(start_up_has_one_deadline),
        ARENA_TEST(a_drain_lets_transactions_finish_until_its_deadline),
        ARENA_TEST(what_clients_are_told_holds_under_faults),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
