#include "harness/script/script_fixture.h"

#include <string.h>

#include "harness/script/runner.h"
#include "harness/trace/event_text.h"

enum {
    SEEDS = 8,
};

/* Nine lines. */
#define BANK                                                                                       \
    "statement ok\nCREATE TABLE accounts (id int PRIMARY KEY, balance int)\n\n"                    \
    "statement ok\nCREATE TABLE ledger (id int, source int, target int, amount int)\n\n"           \
    "statement ok\nINSERT INTO accounts VALUES (1, 50), (2, 50)\n\n"

#define TRANSFER(id)                                                                               \
    "BEGIN\n"                                                                                      \
    "  SELECT balance AS a FROM accounts WHERE id = 1 AND balance >= 20 -- or roll back\n"         \
    "  UPDATE accounts SET balance = :a - 20 WHERE id = 1\n"                                       \
    "  UPDATE accounts SET balance = balance + 20::int WHERE id = 2;\n"                            \
    "  INSERT INTO ledger VALUES (" #id ", 1, 2, 20)\n"                                            \
    "COMMIT\n"

#define AUDIT "SELECT sum(balance) AS total FROM accounts\n"
#define CHECK "\ncheck bank\n"

typedef struct Run {
    Tally tally;
    Buffer findings;
    Buffer statements; /* as the trace has them */
} Run;

static void note_statement(void *context, const Event *event)
{
    Run *run = context;
    if (strcmp(event->kind, "record-started") == 0) {
        event_format_untimed(&run->statements, event);
        buffer_append_byte(&run->statements, '\n');
    }
}

static void note_finding(void *context, const Finding *finding)
{
    Run *run = context;
    buffer_format(&run->findings, "%zu: %.*s\n%.*s", finding->record ? finding->record->line : 0,
                  BYTES_ARGUMENTS(finding->judgement.summary),
                  BYTES_ARGUMENTS(finding->judgement.details));
}

static Run run_text(Arena *arena, const char *text, uint64_t seed)
{
    Script script = script_of(arena, text);
    Run run = {.findings.arena = arena, .statements.arena = arena};
    RunOptions options = {
        .driver = {.seed = seed, .observer = note_statement, .observer_context = &run},
        .sink = note_finding,
        .sink_context = &run,
    };
    script_run(arena, &script, &options, &run.tally);
    return run;
}

static Run run_passing(Arena *arena, const char *text, uint64_t seed)
{
    Run run = run_text(arena, text, seed);
    assert_string_equal(buffer_text(&run.findings), "");
    return run;
}

static void assert_fails(Arena *arena, const char *text, const char *finding)
{
    Run run = run_text(arena, text, 1);
    assert_contains(buffer_text(&run.findings), finding);
    assert_int_equal(run.tally.failed, 1);
}

/* CLIENT-1, CLIENT-2, CLIENT-3 */
static void malformed_clients_are_refused_with_their_line(void **state)
{
    static const char *const cases[][2] = {
        {"client\nSELECT 1\n", "a.test:1: no \"check\" follows"},
        {"client\nSELECT 1\n" CHECK CHECK, "a.test:6: \"check\" needs a \"client\""},
        {"client\nSELECT 1\n\ncheck banks\n", "a.test:4: \"check\" takes the name of a workload"},
        {"client\n# why\nSELECT 1\n\ncheck append\n", "a.test:3: \"check append\" cannot judge"},
        {"client gateway=4\nSELECT 1\n" CHECK, "a.test:1: there is no node \"4\""},
        {"client\nSELECT 1\n----\n1\n" CHECK, "a.test:1: \"client\" takes no ----"},
        {"client\nSELECT 1\nBEGIN\nSELECT 1\n" CHECK, "a.test:3: this BEGIN has no COMMIT"},
        {"client\nBEGIN\nBEGIN\n" CHECK, "a.test:3: the BEGIN of line 2 has not ended"},
        {"client\nCOMMIT\n" CHECK, "a.test:2: no BEGIN comes before this COMMIT"},
        {"client\nBEGIN\nCOMMIT AND CHAIN\n" CHECK, "a.test:3: a client's transaction runs from"},
        {"client\nBEGIN; COMMIT\n" CHECK, "a.test:2: a client has one statement on each line"},
        {"client\nSELECT 1 -- or rollback\n" CHECK, "a.test:2: a client's statement may end in"},
        {"client\nSELECT 1 -- or roll back\n" CHECK, "a.test:2: variables and"},
        {"client\nSELECT :a\n" CHECK, "a.test:2: variables and"},
        {"cluster faults=some\n\nclient\nSELECT 1\n" CHECK, "none, light or heavy"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Script script;
        const Error *error = script_parse(*state, "a.test", bytes_of_text(cases[i][0]), 3, &script);
        assert_contains(error ? error->message : "no error", cases[i][1]);
    }
    (void)script_of(*state, "client\nSELECT ':a; --', 1::int - 1\n" CHECK);
}

/* CLIENT-3, CLIENT-11 */
static void client_fills_in_variables_and_rolls_back(void **state)
{
    Run run = run_passing(
        *state, BANK "client gateway=2\n" TRANSFER(1) TRANSFER(2) TRANSFER(3) AUDIT CHECK, 1);
    assert_contains(
        buffer_text(&run.statements),
        "n2 record-started record=client subject=\"UPDATE accounts SET balance = 30 - 20");
    assert_contains(buffer_text(&run.statements), "subject=ROLLBACK");
    assert_int_equal(run.tally.clients.commits, 3);
    assert_int_equal(run.tally.clients.writes, 2);
    assert_int_equal(run.tally.clients.rollbacks, 1);
    assert_int_equal(run.tally.clients.statements, 10);

    assert_fails(*state, BANK "client\nBEGIN\nSELECT 1 AS a\nSELECT :b\nCOMMIT\n" CHECK,
                 "16: unset variable\n  Line 13 uses :b");
    run_passing(*state,
                BANK "client\nSELECT /* a:b */ $$c:d;--$$, E'\\':e', 1::int\n\ncheck model\n", 1);
}

/* CLIENT-2, CLIENT-4, CLIENT-11 */
static void clients_collide_and_go_on(void **state)
{
    ClientCounts total = {0};
    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        Run run = run_passing(
            *state,
            BANK "client\n" TRANSFER(1) AUDIT "\nclient gateway=3\n" TRANSFER(2) AUDIT CHECK, seed);
        assert_int_equal(run.tally.clients.commits + run.tally.clients.aborts, 4);
        client_counts_add(&total, run.tally.clients);
    }
    assert_in_range(total.aborts, 1, SEEDS);
    assert_in_range(total.distributed, 1, total.statements - 1);
}

/* CLIENT-4, CLIENT-7: before its record is written, and after. */
static void client_outlives_its_gateway(void **state)
{
    static const char *const events[] = {"transaction-validated", "transaction-committed"};
    for (size_t i = 0; i < COUNT_OF(events); i++) {
        const char *text = arena_format(
            *state,
            BANK "crash n2 at=%s@n2\n\nclient gateway=2\nSET distsql = off\n" TRANSFER(1)
                TRANSFER(2) CHECK "\nquery I\nSELECT count(*) FROM ledger\n----\n%zu\n",
            events[i], i + 1);
        Run run = run_passing(*state, text, 1);
        assert_int_equal(run.tally.clients.unknown, 1);
        assert_int_equal(run.tally.retries.outcomes_asked, 1);
    }
}

/* CLIENT-7: the gateway crashes while it repeats a statement whose first commit has failed. */
static void result_outlives_the_attempt_that_made_it(void **state)
{
    const char *text =
        "statement ok\nCREATE TABLE lists (id int PRIMARY KEY, twin int, size int, items text)\n\n"
        "statement ok\nINSERT INTO lists VALUES (1, 1, 1, '1'), (2, 2, 2, '2 3')\n\n"
        "crash n2 at=(transaction-began@n2, nth=2)\n\n"
        "client gateway=1\n"
        "UPDATE lists SET items = items || ' 4', size = size + 1 WHERE id = 1\n\n"
        "client gateway=2\n"
        "UPDATE lists SET items = items || ' 5', size = size + 1 WHERE size >= 2 RETURNING id, "
        "items\n"
        "SELECT id, items FROM lists\n\n"
        "check append\n";
    uint64_t unknown = 0;
    for (uint64_t seed = 1; seed <= 2 * SEEDS; seed++)
        unknown += run_passing(*state, text, seed).tally.clients.unknown;
    assert_int_not_equal(unknown, 0);
}

/* CLIENT-7 */
static void old_commit_may_be_forgotten(void **state)
{
    Run run = run_passing(
        *state,
        BANK "crash n2 at=transaction-committed@n2 restart-after=1s\n\nclient gateway=2\n" TRANSFER(
            1) "\nclient pause=1h\n" AUDIT AUDIT AUDIT AUDIT AUDIT AUDIT AUDIT AUDIT CHECK,
        1);
    assert_int_equal(run.tally.clients.unknown, 1);
    assert_int_not_equal(run.tally.retries.by_runner, 0);
}

/* CLIENT-5 */
static void other_errors_fail_the_check(void **state)
{
    assert_fails(
        *state,
        BANK
        "client gateway=3\nBEGIN\nINSERT INTO accounts VALUES (1, 0)\nCOMMIT\n\nclient\n" TRANSFER(
            1) CHECK,
        "23: a client got 23505\n  Line 12, on n3: INSERT INTO accounts VALUES (1, 0)\n");
}

/* CLIENT-6: it waits for a transaction that nothing will end. */
static void client_that_cannot_end_fails_the_check(void **state)
{
    assert_fails(*state,
                 BANK "session a\n\non a\nstatement ok\nBEGIN\n\non a\nstatement ok\nUPDATE "
                      "accounts SET balance = 0\n\n"
                      "client\nUPDATE accounts SET balance = balance\n" CHECK,
                 "23: internal error\n");
}

/* CLIENT-7, CLIENT-8 */
static void anomaly_fails_the_check(void **state)
{
    assert_fails(*state, BANK "client\nUPDATE accounts SET balance = 51 WHERE id = 2\n" CHECK,
                 "13: wrong balance\n  Account 2 ends with 51, but by the ledger it holds 50.\n");
    assert_fails(*state,
                 "statement ok\nCREATE TABLE lists (id int, twin int, size int, items text)\n\n"
                 "statement ok\nINSERT INTO lists VALUES (1, 2, 1, '5')\n\n"
                 "client\nSELECT id, items FROM lists WHERE twin = 1\n\ncheck append\n",
                 "10: stale read\n  No order fits these 2 transactions.\n"
                 "  Line 8 comes before line 10: it read key 1 as [], without line 10's 5.\n");
}

/* CLIENT-12, CLIENT-13 */
static void trace_ignores_lines_and_comments(void **state)
{
#define HEAVY "cluster faults=heavy\n\n"
    Run plain = run_passing(*state, HEAVY BANK "client pause=1s\n" TRANSFER(1) AUDIT CHECK, 3);
    Run shifted = run_passing(
        *state, HEAVY BANK "\n\nclient pause=1s\n# why\n" TRANSFER(1) "# how\n" AUDIT CHECK, 3);
    assert_int_equal(plain.tally.trace_hash, shifted.tally.trace_hash);
    assert_int_not_equal(plain.tally.faults, 0);
}

/* CLIENT-22 */
static void a_check_keeps_little_of_each_statement(void **state)
{
    enum {
        STATEMENTS = 200,
        MOST_BYTES_FOR_EACH = 8 * 1024
    };
    Buffer text = {.arena = *state};
    buffer_append_text(&text, BANK "client\n");
    for (int i = 0; i < STATEMENTS; i++)
        buffer_append_text(&text, AUDIT);
    buffer_append_text(&text, CHECK);
    Script script = script_of(*state, buffer_text(&text));
    Driver *driver = NULL;
    assert_ok(driver_start(*state, &script, &(DriverOptions){.seed = 1}, &driver));
    Arena *arena = arena_create_child(*state);
    EACH(record, script.records) {
        arena_reset(arena);
        assert_ok(driver_perform(driver, arena, record).error);
    }
    assert_in_range(arena_size(arena), STATEMENTS, STATEMENTS * MOST_BYTES_FOR_EACH);
    cluster_stop(driver->cluster);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(malformed_clients_are_refused_with_their_line),
        ARENA_TEST(client_fills_in_variables_and_rolls_back),
        ARENA_TEST(clients_collide_and_go_on),
        ARENA_TEST(client_outlives_its_gateway),
        ARENA_TEST(result_outlives_the_attempt_that_made_it),
        ARENA_TEST(old_commit_may_be_forgotten),
        ARENA_TEST(other_errors_fail_the_check),
        ARENA_TEST(client_that_cannot_end_fails_the_check),
        ARENA_TEST(anomaly_fails_the_check),
        ARENA_TEST(trace_ignores_lines_and_comments),
        ARENA_TEST(a_check_keeps_little_of_each_statement),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
