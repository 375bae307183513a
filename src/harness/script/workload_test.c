/* From statements and made-up results to verdicts, with no cluster. */
#include "harness/script/script_fixture.h"

#include "harness/script/workload.h"

#define READ "SELECT id, items FROM lists"
#define APPEND_7 "UPDATE lists SET items = items || ' 7', size = size + 1"
#define RETURNING " RETURNING id, items"
#define GUARDED_7                                                                                  \
    "INSERT INTO lists SELECT 2, 2, 1, '7' WHERE NOT EXISTS (SELECT 1 FROM lists WHERE id = 2)"

static StatementResult pairs(Arena *arena, const char *rows)
{
    return outcome_of_rows(arena, TYPE_TEXT, 2, rows).result;
}

static Exchange returned(Arena *arena, const char *sql, const char *rows)
{
    return (Exchange){5, sql, true, pairs(arena, rows)};
}

static Exchange wrote(const char *sql, uint64_t count)
{
    return (Exchange){5, sql, true, {.rows_written = count}};
}

/* Of one statement, which commits if it has a result. */
static const char *verdict(Arena *arena, const Workload *workload, ClientLog log, Exchange exchange)
{
    assert_ok(workload->vet(arena, exchange.sql));
    LoggedTransaction transaction = {
        .episode = {5, 1, 2, .ending = exchange.has_result ? ENDED_COMMITTED : ENDED_ABORTED}};
    APPEND(arena, &transaction.exchanges, exchange);
    APPEND(arena, &log.transactions, transaction);
    const Anomaly *anomaly = workload->judge(arena, &log);
    return anomaly ? anomaly->name : "valid";
}

#define OPENING "1,0;3,0 4"
#define assert_lists(exchange, final_rows, expected)                                               \
    assert_string_equal(                                                                           \
        verdict(arena, &append_workload,                                                           \
                (ClientLog){9, pairs(arena, OPENING), .closing = pairs(arena, final_rows)},        \
                exchange),                                                                         \
        expected)

/* CLIENT-9 */
static void conditions_become_predicates(void **state)
{
    Arena *arena = *state;
    assert_lists(returned(arena, READ " ORDER BY id", OPENING), OPENING, "valid");
    assert_lists(returned(arena, READ, ""), OPENING, "stale read");
    assert_lists(returned(arena, READ " where TWIN = 3", "3,0 4"), OPENING, "valid");
    assert_lists(returned(arena, READ " WHERE id = 1", "3,0 4"), OPENING, "wrong row");
    assert_lists(returned(arena, READ " WHERE twin BETWEEN -1 AND 2", "1,0"), OPENING, "valid");
    assert_lists(returned(arena, READ " WHERE id BETWEEN 1 AND 3", "1,0"), OPENING, "phantom (G2)");
    assert_lists(returned(arena, READ " WHERE id BETWEEN 3 AND 1", ""), OPENING, "valid");
    assert_lists(returned(arena, READ " WHERE id = 1 AND size >= 2", ""), OPENING, "valid");
    assert_lists(returned(arena, READ " WHERE size >= 2", ""), OPENING, "stale read");
    assert_lists(returned(arena, READ " WHERE id = 1", "1,0 x"), OPENING, "unreadable value");
    assert_lists(returned(arena, READ " WHERE id = 1", "1,~"), OPENING, "unreadable value");
}

/* CLIENT-9 */
static void writes_are_appends_and_reads(void **state)
{
    Arena *arena = *state;
    assert_lists(wrote(APPEND_7 " WHERE id = 1", 1), "1,0 7;3,0 4", "valid");
    assert_lists(wrote(APPEND_7 " WHERE id = 1", 1), OPENING, "lost element");
    assert_lists(wrote(APPEND_7 " WHERE id = 1", 0), OPENING, "stale read");
    assert_lists(wrote(APPEND_7 " WHERE id = 1", 2), OPENING, "wrong row");
    assert_lists(wrote(APPEND_7 " WHERE id = 2", 0), OPENING, "valid");
    assert_lists(returned(arena, APPEND_7 RETURNING, "1,0 7;3,0 4 7"), "1,0 7;3,0 4 7", "valid");
    assert_lists(returned(arena, APPEND_7 RETURNING, "1,0 7"), "1,0 7;3,0 4", "phantom (G2)");
    assert_lists(returned(arena, APPEND_7 RETURNING, "1,0 7;1,0 7"), "1,0 7", "wrong row");
    assert_lists(wrote(GUARDED_7, 1), OPENING ";2,7", "valid");
    assert_lists(wrote(GUARDED_7, 0), OPENING ";2,7", "never-written element");
    assert_lists(wrote("INSERT INTO lists VALUES (1, 1, 1, '7')", 1), "1,0 7;3,0 4",
                 "lost update (G-single)");
    assert_lists((Exchange){.sql = GUARDED_7}, OPENING ";2,7", "aborted read (G1a)");
    assert_lists((Exchange){.sql = APPEND_7 RETURNING}, "1,0;3,0 4 7", "aborted read (G1a)");
}

/* CLIENT-9, CLIENT-10 */
static void what_cannot_be_judged_is_refused(void **state)
{
    static const char *const statements[] = {
        READ " LIMIT 1",
        READ " WHERE id = 1 OR id = 2",
        READ " WHERE size >= 0",
        READ " WHERE id = 99999999999999999999",
        READ " WHERE id = :a",
        APPEND_7,
        "INSERT INTO lists VALUES (1, 2, 1, '7')",
        "DELETE FROM lists",
    };
    for (size_t i = 0; i < COUNT_OF(statements); i++)
        assert_non_null(append_workload.vet(*state, statements[i]));
    assert_ok(append_workload.vet(*state, "create index on lists (size)"));
    assert_non_null(bank_workload.vet(*state, "INSERT INTO ledger SELECT 1, 1, 2, 5"));
}

static StatementResult books(Arena *arena, const char *accounts, const char *ledger)
{
    StatementResult *first = NEW(arena, StatementResult);
    *first = pairs(arena, accounts);
    StatementResult census = outcome_of_rows(arena, TYPE_TEXT, 4, ledger).result;
    census.previous = first;
    return census;
}

static Exchange named(Arena *arena, const char *first, const char *second, const char *rows)
{
    Exchange exchange = returned(arena, "SELECT", rows);
    exchange.result.column_names = (TextList){0};
    APPEND(arena, &exchange.result.column_names, first);
    APPEND(arena, &exchange.result.column_names, second);
    return exchange;
}

#define assert_bank(exchange, accounts, ledger, expected)                                          \
    assert_string_equal(verdict(arena, &bank_workload,                                             \
                                (ClientLog){9, books(arena, "1,6;2,4", ""),                        \
                                            .closing = books(arena, accounts, ledger)},            \
                                exchange),                                                         \
                        expected)

/* CLIENT-10 */
static void transfers_and_audits_are_found(void **state)
{
    Arena *arena = *state;
    Exchange transfer = wrote("INSERT INTO ledger VALUES (8, 1, 2, 5)", 1);
    assert_bank(transfer, "1,1;2,9", "8,1,2,5", "valid");
    assert_bank(transfer, "1,6;2,4", "", "lost transfer");
    assert_bank(wrote("INSERT INTO ledger VALUES (8, 1, 2, 2 + 3)", 1), "1,1;2,9", "8,1,2,5",
                "unreadable value");
    assert_bank(named(arena, "lowest", "total", "0,7;3,3"), "1,6;2,4", "", "valid");
    assert_bank(named(arena, "lowest", "total", "0,7"), "1,6;2,4", "", "wrong total");
    assert_bank(named(arena, "lowest", "total", "0,11;-1,-1"), "1,6;2,4", "", "overdraft");
    assert_bank(named(arena, "id", "balance", "1,6"), "1,6;2,4", "", "valid");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(conditions_become_predicates),
        ARENA_TEST(writes_are_appends_and_reads),
        ARENA_TEST(what_cannot_be_judged_is_refused),
        ARENA_TEST(transfers_and_audits_are_found),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
