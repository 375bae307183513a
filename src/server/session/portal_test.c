#include "server/session/portal.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/base_fixture.h"
#include "harness/script/cluster_fixture.h"
#include "runtime/fiber.h"
#include "server/session/placement.h"
#include "server/session/portal_set.h"

/* Writes what it is given as "k:integer 1 2 SELECT 2; ", with only the first value of each row. */
typedef struct Transcriber {
    Recipient recipient;
    Buffer text;
    size_t seen; /* of the text, by the client */
    bool sends_at_once;
    bool only_counts;
    bool is_gone;
    Nanoseconds pause; /* before it takes the first rows of a call */
    uint64_t row_count;
} Transcriber;

static struct {
    Arena *arena;
    Cluster *cluster;
    uint64_t label;
    Transcriber client;
} world;

static Error *start_rows(Recipient *recipient, Arena *arena, ColumnInfoList columns,
                         const Conventions *conventions)
{
    (void)recipient, (void)arena, (void)conventions;
    EACH(column, columns)
        buffer_format(&world.client.text, "%s: ", column->name);
    return NULL;
}

static Error *take_rows(Recipient *recipient, Arena *arena, const Batch *rows)
{
    Transcriber *client = (Transcriber *)recipient;
    if (client->is_gone)
        return error_new(arena, SQLSTATE_CONNECTION_FAILURE, "the client has gone");
    if (client->pause > 0 && client->row_count == 0) {
        fiber_sleep_interruptibly(runtime_current(), client->pause);
        TRY(fiber_check_interruption(runtime_current(), arena));
    }
    client->row_count += rows->row_count;
    for (size_t row = 0; row < rows->row_count && !client->only_counts; row++) {
        Value value = vector_get(&rows->columns[0], row);
        value_format_literal(&client->text, rows->columns[0].type, &value);
        buffer_append_byte(&client->text, ' ');
    }
    if (client->sends_at_once)
        client->seen = client->text.size;
    return NULL;
}

static Error *complete(Recipient *recipient, Arena *arena, const char *tag)
{
    (void)recipient, (void)arena;
    buffer_format(&world.client.text, "%s; ", tag ? tag : "empty");
    return NULL;
}

static void notify(Recipient *recipient, const char *severity, const Error *notice)
{
    (void)recipient;
    buffer_format(&world.client.text, "[%s %s %s] ", severity, notice->sqlstate, notice->message);
}

static uint64_t mark(Recipient *recipient)
{
    return ((Transcriber *)recipient)->text.size;
}

static bool retract(Recipient *recipient, uint64_t position)
{
    Transcriber *client = (Transcriber *)recipient;
    if (client->seen > position)
        return false;
    client->text.size = position;
    return true;
}

static const RecipientOperations transcribing = {start_rows, take_rows, complete,
                                                 notify,     mark,      .retract = retract};

static void start_world(Arena *arena, uint64_t seed)
{
    world.arena = arena;
    world.cluster = test_cluster_start(arena, seed, 3);
    world.client = (Transcriber){.recipient = {&transcribing}};
}

static int start_cluster(void **state)
{
    arena_set_up(state);
    start_world(*state, 1);
    return 0;
}

static int stop_cluster(void **state)
{
    test_cluster_stop(world.cluster, world.arena);
    return arena_tear_down(state);
}

#define CLUSTER_TEST(test) cmocka_unit_test_setup_teardown(test, start_cluster, stop_cluster)

static Error *bind_integers(Session *session, Arena *arena, char **words)
{
    Value values[4] = {0};
    for (size_t i = 0; words[2 + i]; i++)
        values[i].integer = strtoll(words[2 + i], NULL, 10);
    return session_bind(session, arena, words[0], words[1], values, (Bytes){0});
}

static Error *fetch(Session *session, Arena *arena, char **words, bool is_before_sync)
{
    bool is_suspended = false;
    Fetch request = {words[0], words[1] ? strtoull(words[1], NULL, 10) : 0, is_before_sync};
    TRY(session_fetch(session, arena, request, &world.client.recipient, &is_suspended));
    buffer_append_text(&world.client.text, is_suspended ? "...; " : "");
    return NULL;
}

static Error *describe(Session *session, Arena *arena, const char *name)
{
    Buffer *out = &world.client.text;
    Description description;
    TRY(session_describe_statement(session, arena, name, &description));
    EACH(type, description.parameter_types)
        buffer_format(out, "%s, ", type_name(*type));
    buffer_append_text(out, description.gives_rows ? "gives" : "no rows");
    EACH(column, description.columns) {
        buffer_format(out, " %s ", column->name);
        type_format(out, column->type);
    }
    buffer_append_text(out, "; ");
    return NULL;
}

/* The first words of a message. "-" stands for the empty name. */
static char **split_words(Arena *arena, const char *text)
{
    enum {
        MOST_WORDS = 6
    };
    char **words = NEW_ARRAY(arena, char *, MOST_WORDS + 1);
    char *rest = arena_copy_text(arena, text);
    for (size_t i = 0; i < MOST_WORDS && rest; i++) {
        words[i] = strsep(&rest, " ");
        if (strcmp(words[i], "-") == 0)
            words[i][0] = '\0';
    }
    return words;
}

/* P name SQL, D name, B portal name values, E portal rows, C portal, X name, or else a query. */
static Error *send_message(Session *session, Arena *arena, const char *message, bool is_last)
{
    if (!*message || message[1] != ' ')
        return session_query(session, arena, message, &world.client.recipient);
    char **words = split_words(arena, message + 2);
    const char *sql = strchr(message + 2, ' ');
    switch (message[0]) {
    case 'P':
        return session_parse(session, arena, words[0], sql ? sql : "", (TypeIdList){0});
    case 'D':
        return describe(session, arena, words[0]);
    case 'B':
        return bind_integers(session, arena, words);
    case 'E':
        return fetch(session, arena, words, is_last);
    case 'C':
        session_close_portal(session, words[0]);
        return NULL;
    default:
        session_close_statement(session, words[0]);
        return NULL;
    }
}

static Error *send_and_sync(Gateway gateway, Arena *arena, void *script)
{
    static const char *const statuses[] = {"idle", "open", "failed"};
    const Error *error = NULL;
    for (char *rest = script; rest && !error;) {
        const char *message = strsep(&rest, "|");
        error = send_message(gateway.session, arena, message, !rest);
    }
    const Error *late = session_sync(gateway.session, arena);
    if (error || late)
        buffer_format(&world.client.text, "%s; ", (error ? error : late)->sqlstate);
    buffer_append_text(&world.client.text, statuses[session_status(gateway.session)]);
    return NULL;
}

/* Messages with bars between them, up to the first error, and then a Sync. */
static const char *outcome_on(NodeId node, const char *script)
{
    world.client.text = (Buffer){.arena = world.arena};
    world.client.seen = world.client.row_count = 0;
    assert_ok(cluster_run(world.cluster, world.arena, node, ++world.label, send_and_sync,
                          arena_copy_text(world.arena, script)));
    return buffer_text(&world.client.text);
}

#define EXPECT(script, expected) assert_string_equal(outcome_on(1, script), expected)
#define EXPECT_ON_N3(script, expected) assert_string_equal(outcome_on(3, script), expected)

static Error *move_table(Gateway gateway, Arena *arena, void *node)
{
    return placement_apply(gateway.session, arena,
                           &(Layout){.name = "t", .nodes = {node, .count = 1}});
}

/* Its rows are on n2, so a query on n1 has a remote flow. */
static void create_remote_table(unsigned row_count)
{
    outcome_on(1, arena_format(world.arena,
                               "create table t (k int primary key, v int); set distsql = always;"
                               "insert into t select generate_series(1, %u), 0",
                               row_count));
    assert_ok(cluster_run(world.cluster, world.arena, 1, 0, move_table, &(uint32_t){2}));
    cluster_forget_locations(world.cluster);
}

static const Fault reset = {FAULT_RESET, .nodes = ONLY_NODE(1), .peers = ONLY_NODE(2)};

static void reset_connection_at(const char *event, NodeId node, uint64_t occurrence)
{
    simulator_inject_when(cluster_simulator(world.cluster), &reset,
                          &(EventPattern){event, .node = node, .occurrence = occurrence});
}

static size_t remote_flow_count(void)
{
    assert_ok(simulator_run_for(cluster_simulator(world.cluster), world.arena, 2 * SECONDS));
    return node_open_flow_count(cluster_node(world.cluster, 2));
}

/* PORTAL-4 */
static void tags_are_postgresqls(void **state)
{
    (void)state;
    EXPECT("", "empty; idle");
    EXPECT(
        "create table t (k int); insert into t values (1), (2); update t set k = k + 1;"
        "table t order by k; delete from t where k = 2 returning k; show jit",
        "CREATE TABLE; INSERT 0 2; UPDATE 2; k: 2 3 SELECT 2; k: 2 DELETE 1; jit: 'on' SHOW; idle");
    EXPECT("create table u as table t; create table w as table t with no data; truncate u",
           "SELECT 1; CREATE TABLE AS; TRUNCATE TABLE; idle");
    EXPECT("with gone as (delete from t returning k) select k from gone; table t",
           "k: 3 SELECT 1; k: SELECT 0; idle");
}

/* PORTAL-1, SESSION-20 */
static void a_slow_client_holds_back_a_result_of_any_size(void **state)
{
    (void)state;
    create_remote_table(300);
    world.client.only_counts = true;
    world.client.pause = 300 * SECONDS;
    EXPECT("set memory_limit = '64kB'; select repeat('x', k + 1000) as x from t",
           "SET; x: SELECT 300; idle");
    assert_int_equal(world.client.row_count, 300);
    EXPECT("update t set v = 1 returning repeat('x', k + 1000)", "53200; idle");
    EXPECT("set statement_timeout = '5s'|P - select k from t|B - -|E -", "SET; k: 57014; idle");
    EXPECT("P - select k from t|B - -|E - 5", "k: 57014; idle");
    world.client.is_gone = true;
    EXPECT("select k from t", "k: 08006; idle");
    assert_int_equal(remote_flow_count(), 0);
}

/* PORTAL-2 */
static void a_statement_is_retried_until_the_client_has_seen_a_row(void **state)
{
    (void)state;
    create_remote_table(3);
    reset_connection_at("report-sent", 2, 1);
    EXPECT("insert into t values (4); select k from t order by k",
           "INSERT 0 1; k: 1 2 3 4 SELECT 4; idle");
    world.client.sends_at_once = true;
    EXPECT("insert into t select generate_series(5, 5000)", "INSERT 0 4996; idle");
    world.client.only_counts = true;
    reset_connection_at("batch-received", 1, 3);
    EXPECT("select k from t", "k: 40001; idle");
    reset_connection_at("flow-set-up", 2, 1);
    EXPECT("select 1 as one; select k from t", "one: SELECT 1; k: SELECT 5000; idle");
}

/* PORTAL-3 */
static void a_write_is_silent_until_it_has_committed(void **state)
{
    (void)state;
    world.client.sends_at_once = true;
    outcome_on(1, "create table p (k int primary key);"
                  "create table c (k int references p deferrable initially deferred)");
    EXPECT("insert into c values (1) returning k", "23503; idle");
    EXPECT("with x as (insert into c values (1) returning k) table x", "23503; idle");
    EXPECT("P - insert into c values (1), (2) returning k|B - -|E -", "23503; idle");
    EXPECT("B - -|E - 1", "23503; idle");
    EXPECT("B - -|E -|C -", "k: 1 2 INSERT 0 2; 23503; idle");
    EXPECT("table c", "k: SELECT 0; idle");
}

/* PORTAL-5, PREPARE-6 */
static void statements_are_shared_with_sql(void **state)
{
    (void)state;
    EXPECT("P a select $1::int as n|execute a (4); prepare b as select 5 as n|B - b|E -",
           "n: 4 SELECT 1; PREPARE; n: 5 SELECT 1; idle");
    EXPECT("P b select 1", "42P05; idle");
    EXPECT("P - select 1; select 2", "42601; idle");
    EXPECT("B - -", "26000; idle");
    EXPECT("P -|D -|B - -|E -", "no rows; empty; idle");
    EXPECT("P - deallocate all|B - -|E -|B - -|E -|B - a",
           "DEALLOCATE ALL; DEALLOCATE ALL; 26000; idle");
    EXPECT("|B - -", "empty; 26000; idle");
    EXPECT("P c begin|execute c", "0A000; idle");
    EXPECT("P a select 6 as n|B p a|X a|P a select 7|E p", "n: 6 SELECT 1; idle");
    EXPECT("create table t (k int)|P t table t|alter table t add v int|B - t|E -",
           "CREATE TABLE; ALTER TABLE; 0A000; idle");
    EXPECT("B - t|E - 1", "0A000; idle");
}

/* PORTAL-6 */
static void a_statement_is_described_without_running(void **state)
{
    (void)state;
    outcome_on(1, "create table t (k bigint, s varchar(5))");
    EXPECT("P - select s from t where k = any($1) and s like $2 limit $3|D -",
           "bigint[], text, bigint, gives s character varying(5); idle");
    EXPECT("P - insert into t values ($1, $2)|D -", "bigint, character varying, no rows; idle");
    EXPECT("P - select $1 as a|D -|P - select|D -", "text, gives a text; gives; idle");
    EXPECT("P - show timezone|D -|P - explain delete from t where k = $1|D -",
           "gives TimeZone text; bigint, gives QUERY PLAN text; idle");
    EXPECT("P - create table u as select $1::int as n|D -|B - - 7|E -|table u",
           "integer, no rows; SELECT 1; n: 7 SELECT 1; idle");
    EXPECT("P - create table w (k int default $1)|B - -|E -", "42P02; idle");
    EXPECT("P - select $2::int", "42P18; idle");
}

/* PORTAL-7 */
static void parsing_takes_no_snapshot(void **state)
{
    (void)state;
    create_remote_table(1);
    EXPECT("begin|P a select k from t order by k", "BEGIN; open");
    EXPECT_ON_N3("insert into t values (2)", "INSERT 0 1; idle");
    reset_connection_at("flow-set-up", 2, 1);
    EXPECT("B p a|E p 5", "k: 1 2 SELECT 2; open");
}

/* PORTAL-8, SESSION-7 */
static void a_pipeline_is_one_transaction(void **state)
{
    (void)state;
    outcome_on(1, "create table t (k int primary key)|P i insert into t values ($1)|P b begin|"
                  "P c commit|P r rollback|P t table t order by k|P d create database d");
    EXPECT("B - i 1|E -|B - i 1|E -", "INSERT 0 1; 23505; idle");
    EXPECT("B - i 1|E -|B - b|E -|B - i 2|E -", "INSERT 0 1; BEGIN; INSERT 0 1; open");
    EXPECT("E nothing", "34000; failed");
    EXPECT("P - select 1", "25P02; failed");
    EXPECT("B - t", "25P02; failed");
    EXPECT("D i|D t", "integer, no rows; 25P02; failed");
    EXPECT("B - c|E -|B - t|E -", "ROLLBACK; k: SELECT 0; idle");
    EXPECT("B - t|E -|B - i 3|E -|C -", "k: SELECT 0; INSERT 0 1; idle");
    EXPECT("B - i 4|E -|B - c|E -|B - i 5|E -|B - x",
           "INSERT 0 1; [WARNING 25P01 there is no transaction in progress] COMMIT; INSERT 0 1; "
           "26000; idle");
    EXPECT_ON_N3("table t order by k", "k: 3 4 SELECT 2; idle");
    EXPECT("B - t|E -|B - d|E -", "k: 3 4 SELECT 2; 25001; idle");
    EXPECT("B - d|E -|B - x", "CREATE DATABASE; 26000; idle");
    EXPECT("drop database d", "DROP DATABASE; idle");
}

/* PORTAL-9 */
static void portals_end_with_their_transaction(void **state)
{
    (void)state;
    create_remote_table(5000);
    EXPECT("P a select k from t order by k|B p a|E p 1", "k: 1 ...; idle");
    EXPECT("E p", "34000; idle");
    EXPECT("B p a|B p a", "42P03; idle");
    EXPECT("B p a", "idle");
    EXPECT("begin|B p a|E p 1|B - a|E - 1|B - a|E - 2",
           "BEGIN; k: 1 ...; k: 1 ...; k: 1 2 ...; open");
    EXPECT("select 1 / 0 as n", "n: 22012; failed");
    assert_int_equal(remote_flow_count(), 0);
    EXPECT("E p", "25P02; failed");
    EXPECT("rollback|E p", "ROLLBACK; 34000; idle");
}

/* PORTAL-10 */
static void a_portal_computes_rows_as_they_are_fetched(void **state)
{
    (void)state;
    EXPECT("P - select generate_series(1, 4000000000000) as n|B - -|E - 2|E - 1",
           "n: 1 2 ...; n: 3 ...; idle");
    EXPECT("P - select generate_series(1, $1) as n|B - - 4|E - 3|E - 1|E - 1|E -",
           "n: 1 2 3 ...; n: 4 ...; n: SELECT 0; n: SELECT 0; idle");
    EXPECT("B - - 3|E - 1|E -|B - - 1|E -|E -",
           "n: 1 ...; n: 2 3 SELECT 2; n: 1 SELECT 1; n: SELECT 0; idle");
    EXPECT("P - set jit = off|B - -|E - 1|E -", "SET; 55000; idle");
    EXPECT("P - select 1 as n|B p -|E p|fetch p; move p",
           "n: 1 SELECT 1; n: FETCH 0; MOVE 0; idle");
    EXPECT("P - set jit = off|B p -|E p|fetch p", "SET; 55000; idle");
}

/* PORTAL-11 */
static void a_portal_sees_no_later_write(void **state)
{
    (void)state;
    create_remote_table(3000);
    EXPECT("begin; update t set v = 1|P a select v from t order by k|B p a|B q a|E p 1",
           "BEGIN; UPDATE 3000; v: 1 ...; open");
    EXPECT("update t set v = 2; update t set v = 3; delete from t; move 2998 from p|E p|E q 1",
           "UPDATE 3000; UPDATE 3000; DELETE 3000; MOVE 2998; v: 1 SELECT 1; v: 1 ...; open");
    EXPECT("commit; table t", "COMMIT; k: v: SELECT 0; idle");
}

/* PORTAL-12 */
static void other_statements_run_whole_at_their_first_fetch(void **state)
{
    (void)state;
    outcome_on(1, "create table t (k int); create sequence s");
    EXPECT("P - insert into t values (1), (2), (3) returning k|B - -|E - 2|E - 2|B - -|E - 1",
           "k: 1 2 ...; k: 3 INSERT 0 1; k: 1 ...; idle");
    EXPECT("P - select nextval('s') as n from t|B p -|E p 1|select currval('s') as n",
           "n: 1 ...; n: 6 SELECT 1; idle");
    EXPECT("P - show jit|B - -|E - 1|E - 1", "jit: 'on' ...; jit: SHOW; idle");
}

/* PORTAL-13 */
static void only_a_first_fetch_is_retried(void **state)
{
    (void)state;
    create_remote_table(5000);
    EXPECT("begin; declare c cursor for select k from t order by k", "BEGIN; DECLARE CURSOR; open");
    reset_connection_at("flow-set-up", 2, 1);
    EXPECT("fetch 2 from c", "k: 1 2 FETCH 2; open");
    assert_true(remote_flow_count() > 0);
    simulator_inject(cluster_simulator(world.cluster), &reset);
    EXPECT("move all from c", "40001; failed");
}

/* PORTAL-14: n3 reads what n1 writes, and the reverse, so both must not commit. */
static void what_a_portal_has_read_is_validated(void **state)
{
    (void)state;
    static const char *const endings[] = {"commit", "close c|commit"};
    create_remote_table(5000);
    outcome_on(1, "create table u (k int)");
    const char *start = "begin; declare c cursor for select k from t order by k; fetch c;"
                        "insert into u values (1)";
    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        outcome_on(1, start);
        assert_non_null(strstr(outcome_on(1, endings[i]), "COMMIT; idle"));
        outcome_on(1, start);
        outcome_on(3, "select count(*) from u; update t set v = v + 1 where k = 1");
        assert_non_null(strstr(outcome_on(1, endings[i]), "40001; idle"));
    }
    outcome_on(1, start);
    simulator_inject(cluster_simulator(world.cluster), &reset);
    assert_int_equal(remote_flow_count(), 0);
    EXPECT("close c; commit", "CLOSE CURSOR; 40001; idle");
}

/* PORTAL-14, SAVEPOINT-9 */
static void a_cursor_that_fails_need_not_doom_its_transaction(void **state)
{
    (void)state;
    create_remote_table(5000);
    outcome_on(1, "create table u (k int)");
    const char *start = "begin; declare c cursor for select 1 / (k - 4000) from t order by k;"
                        "fetch c; savepoint s; move all c";
    assert_non_null(strstr(outcome_on(1, start), "22012; failed"));
    EXPECT("rollback to s; move c", "ROLLBACK; 55000; failed");
    EXPECT("rollback to s; insert into u values (1); commit", "ROLLBACK; INSERT 0 1; COMMIT; idle");
    outcome_on(1, start);
    outcome_on(3, "select count(*) from u; delete from t where k = 4000");
    EXPECT("rollback to s; insert into u values (1); commit", "ROLLBACK; INSERT 0 1; 40001; idle");
}

/* PORTAL-15 */
static void portals_are_bounded(void **state)
{
    (void)state;
    EXPECT("begin|P a select 1 as n", "BEGIN; open");
    for (int i = 0; i < MAX_PORTALS; i++)
        EXPECT(arena_format(world.arena, "B p%d a", i), "open");
    EXPECT("B - a|E -|C p0|B p0 a|B last a", "n: 1 SELECT 1; 54000; failed");
    EXPECT("rollback; create sequence s; set memory_limit = '1MB'",
           "ROLLBACK; CREATE SEQUENCE; SET; idle");
    EXPECT("P b select 1 as n, repeat('x', 400000 + nextval('s')::int)|"
           "B p b|E p 1|B q b|E q 1|B r b|E r 1",
           "n: repeat: 1 ...; n: repeat: 1 ...; 53200; idle");
}

/* PORTAL-16, PORTAL-17 */
static void a_cursor_is_a_portal(void **state)
{
    (void)state;
    EXPECT("begin|P - declare c cursor for select generate_series(1, $1) as n|D -|B - - 6|E -",
           "BEGIN; integer, no rows; DECLARE CURSOR; open");
    EXPECT("P - fetch 3 from c|D -|B - -|E - 2|E -|E c 1|move c; fetch all c; close c; close all",
           "gives n integer; n: 1 2 ...; n: 3 FETCH 1; n: 4 ...; MOVE 1; n: 6 FETCH 1; "
           "CLOSE CURSOR; CLOSE CURSOR ALL; open");
}

/* PORTAL-18, SETTING-6. The texts are PostgreSQL 15's. */
static void what_is_skipped_or_cascades_gives_a_notice(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"drop table if exists x", "00000 table \"x\" does not exist, skipping"},
        {"drop index if exists x.y", "00000 schema \"x\" does not exist, skipping"},
        {"drop role if exists x", "00000 role \"x\" does not exist, skipping"},
        {"alter table if exists x add k int", "00000 relation \"x\" does not exist, skipping"},
        {"create table if not exists p ()", "42P07 relation \"p\" already exists, skipping"},
        {"create index if not exists c on p (k)", "42P07 relation \"c\" already exists, skipping"},
        {"create schema if not exists s", "42P06 schema \"s\" already exists, skipping"},
        {"alter table p add if not exists k int",
         "42701 column \"k\" of relation \"p\" already exists, skipping"},
        {"alter table p drop if exists x",
         "00000 column \"x\" of relation \"p\" does not exist, skipping"},
        {"alter table p drop constraint if exists x",
         "00000 constraint \"x\" of relation \"p\" does not exist, skipping"},
        {"truncate p cascade", "00000 truncate cascades to table \"c\""},
        {"drop table p cascade", "00000 drop cascades to constraint c_k_fkey on table c"},
        {"alter table c drop k cascade", "00000 drop cascades to view v"},
        {"drop schema s cascade", "00000 drop cascades to 2 other objects"},
    };
    outcome_on(1, "create table p (k int primary key); create table c (k int references p);"
                  "create view v as table c; create schema s; create table s.a (k serial);"
                  "create table s.b ()");
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char *heard = arena_copy_text(world.arena, outcome_on(1, cases[i][0]));
        assert_string_equal(strsep(&heard, "]"),
                            arena_format(world.arena, "[NOTICE %s", cases[i][1]));
        assert_null(strchr(heard, '['));
    }
    EXPECT("set client_min_messages = warning; drop table if exists x", "SET; DROP TABLE; idle");
}

static Error *configure(Gateway gateway, Arena *arena, void *unused)
{
    (void)unused;
    assert_sqlstate(session_configure(gateway.session, arena, "nonsense", "1"),
                    SQLSTATE_UNDEFINED_OBJECT);
    TRY(session_configure(gateway.session, arena, "datestyle", "ISO")); /* as JDBC does */
    TRY(session_configure(gateway.session, arena, "timezone", "3"));
    TRY(session_configure(gateway.session, arena, "App.Tenant", "one"));
    TRY(session_configure(gateway.session, arena, "work_mem", "1024"));
    TRY(session_configure(gateway.session, arena, "search_path", "a, b"));
    return session_configure(gateway.session, arena, "application_name", "first");
}

/* SETTING-13, SYSTEM-7 */
static void reset_goes_back_to_the_starting_values(void **state)
{
    (void)state;
    static const char *const resets[] = {"reset all", "discard all",
                                         "reset search_path; set datestyle = default;"
                                         "reset app.tenant; reset timezone"};
    assert_ok(cluster_run(world.cluster, world.arena, 1, 0, configure, NULL));
    for (size_t i = 0; i < COUNT_OF(resets); i++) {
        outcome_on(1, "set search_path = c; set datestyle = 'ISO, YMD'; set app.tenant = two;"
                      "set timezone = utc");
        outcome_on(1, resets[i]);
        EXPECT("show search_path; show datestyle",
               "search_path: 'a, b' SHOW; DateStyle: 'ISO, MDY' SHOW; idle");
        EXPECT("show app.tenant; show timezone",
               "app.tenant: 'one' SHOW; TimeZone: '<+03>-03' SHOW; idle");
    }
    EXPECT("set application_name = second; select concat_ws(' ', boot_val, reset_val, source) as s "
           "from pg_settings where name in ('application_name', 'jit', 'work_mem') order by name",
           "SET; s: ' first session' 'on on default' '4096 1024 client' SELECT 3; idle");
}

static Error *list_changes(Gateway gateway, Arena *arena, void *out)
{
    ReportedSettingList changed = session_changed_settings(gateway.session, arena);
    EACH(setting, changed)
        buffer_format(out, "%s=%s; ", setting->name, setting->value);
    return NULL;
}

static const char *changes_after(const char *sql)
{
    Buffer changes = {.arena = world.arena};
    outcome_on(1, sql);
    assert_ok(cluster_run(world.cluster, world.arena, 1, 0, list_changes, &changes));
    return buffer_text(&changes);
}

/* SETTING-14 */
static void changes_of_some_settings_are_reported(void **state)
{
    (void)state;
    assert_string_equal(
        changes_after("create role ann"),
        "application_name=; client_encoding=UTF8; DateStyle=ISO, MDY; "
        "default_transaction_read_only=off; in_hot_standby=off; integer_datetimes=on; "
        "IntervalStyle=postgres; is_superuser=on; server_encoding=UTF8; "
        "server_version=15.0 (Orrery); session_authorization=orrery; "
        "standard_conforming_strings=on; TimeZone=UTC; ");
    assert_string_equal(changes_after("set jit = off"), "");
    assert_string_equal(changes_after("begin; set application_name = a"), "application_name=a; ");
    assert_string_equal(changes_after("rollback"), "application_name=; ");
    assert_string_equal(changes_after("set session authorization ann"),
                        "is_superuser=off; session_authorization=ann; ");
}

static Error *connect_briefly(Gateway gateway, Arena *arena, void *sql)
{
    Session *session =
        node_open_session(cluster_node(world.cluster, runtime_node(gateway.runtime)));
    Error *error = session_drop_leftovers(session, arena);
    if (!error)
        error = session_query(session, arena, sql, &world.client.recipient);
    session_disconnect(session);
    return error;
}

static void visit(NodeId node, const char *sql)
{
    assert_ok(cluster_run(world.cluster, world.arena, node, 0, connect_briefly, (void *)sql));
}

/* TEMP-5, TEMP-6: a role cannot be dropped while it owns a table. */
static void temporary_tables_do_not_outlast_their_session(void **state)
{
    (void)state;
    EXPECT("create role a; create role b", "CREATE ROLE; CREATE ROLE; idle");
    visit(1, "set role a; create temp table x (k serial); commit; set default_transaction_read_only"
             "= on; commit; begin; declare c cursor for select generate_series(1, 5000); fetch c");
    EXPECT("drop role a", "DROP ROLE; idle");

    outcome_on(3, "set role b; create temp table x (k serial)");
    visit(3, "");
    EXPECT("drop role b", "2BP01; idle");
    simulator_inject(cluster_simulator(world.cluster),
                     &(Fault){FAULT_CRASH, .nodes = ONLY_NODE(3), .duration = SECONDS});
    assert_ok(cluster_heal(world.cluster, world.arena));
    visit(3, "");
    EXPECT("drop role b", "DROP ROLE; idle");
}

/* PORTAL-2, PORTAL-13: wherever a connection breaks, the client has a prefix of the right rows. */
static void no_fault_repeats_or_skips_a_row(void **state)
{
    static const char *const events[] = {"flow-set-up", "stream-opened", "batch-sent",
                                         "stream-sent"};
    const char *whole = "k: 1 2 3 ...; k: 4 5 6 7 8 9 ...; INSERT 0 1; k: 10 11 12 SELECT 3; idle";
    size_t failure_count = 0;
    for (uint64_t seed = 0; seed < 16; seed++) {
        start_world(*state, seed);
        create_remote_table(12);
        world.client.sends_at_once = seed >= 8;
        outcome_on(1, "P a select k from t order by k|P i insert into t values (13)");
        reset_connection_at(events[seed % COUNT_OF(events)], 2, 1);
        const char *heard = outcome_on(1, "B p a|E p 3|E p 6|B - i|E -|E p");
        const char *failure = strstr(heard, "40001; idle");
        failure_count += failure != NULL;
        assert_memory_equal(heard, whole, failure ? (size_t)(failure - heard) : strlen(whole));
        EXPECT("select max(k) from t",
               failure ? "max: 12 SELECT 1; idle" : "max: 13 SELECT 1; idle");
        test_cluster_stop(world.cluster, world.arena);
    }
    assert_in_range(failure_count, 1, 15);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CLUSTER_TEST(tags_are_postgresqls),
        CLUSTER_TEST(a_slow_client_holds_back_a_result_of_any_size),
        CLUSTER_TEST(a_statement_is_retried_until_the_client_has_seen_a_row),
        CLUSTER_TEST(a_write_is_silent_until_it_has_committed),
        CLUSTER_TEST(statements_are_shared_with_sql),
        CLUSTER_TEST(a_statement_is_described_without_running),
        CLUSTER_TEST(parsing_takes_no_snapshot),
        CLUSTER_TEST(a_pipeline_is_one_transaction),
        CLUSTER_TEST(portals_end_with_their_transaction),
        CLUSTER_TEST(a_portal_computes_rows_as_they_are_fetched),
        CLUSTER_TEST(a_portal_sees_no_later_write),
        CLUSTER_TEST(other_statements_run_whole_at_their_first_fetch),
        CLUSTER_TEST(only_a_first_fetch_is_retried),
        CLUSTER_TEST(what_a_portal_has_read_is_validated),
        CLUSTER_TEST(a_cursor_that_fails_need_not_doom_its_transaction),
        CLUSTER_TEST(portals_are_bounded),
        CLUSTER_TEST(a_cursor_is_a_portal),
        CLUSTER_TEST(what_is_skipped_or_cascades_gives_a_notice),
        CLUSTER_TEST(reset_goes_back_to_the_starting_values),
        CLUSTER_TEST(changes_of_some_settings_are_reported),
        CLUSTER_TEST(temporary_tables_do_not_outlast_their_session),
        ARENA_TEST(no_fault_repeats_or_skips_a_row),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
