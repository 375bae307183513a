#include "base/base_fixture.h"

#include <stdlib.h>
#include <string.h>

#include "harness/oracle/history.h"

/*
 * A history is written a transaction to a line, and last the rows of the final read:
 *
 *   0-5 ok 1+7 2=3,4 3= 1..9>=2{2=3,4;5=6,8}
 *
 * That one ran from time 0 to 5 and committed (else `no`, `?`, or with the cluster's answer `?ok`
 * and `?no`). It appended 7 to key 1, read keys 2 and 3, and read keys 1 to 9 with two or more
 * elements.
 */
static bool take(const char **text, const char *expected)
{
    bool is_next = strncmp(*text, expected, strlen(expected)) == 0;
    *text += is_next ? strlen(expected) : 0;
    return is_next;
}

static int64_t take_number(const char **text)
{
    char *end = NULL;
    int64_t number = strtoll(*text, &end, 10);
    assert_ptr_not_equal(end, *text);
    *text = end;
    return number;
}

static bool is_at_number(const char *text)
{
    return *text >= '0' && *text <= '9';
}

static ListRowList take_rows(Arena *arena, const char **text)
{
    ListRowList rows = {0};
    for (; is_at_number(*text); (void)take(text, ";")) {
        ListRow row = {.key = take_number(text)};
        assert_true(take(text, "="));
        for (; is_at_number(*text); (void)take(text, ","))
            APPEND(arena, &row.elements, take_number(text));
        if (row.elements.count > 0)
            APPEND(arena, &rows, row);
    }
    return rows;
}

static ListOperation take_operation(Arena *arena, const char **text)
{
    const char *start = *text;
    int64_t key = take_number(text);
    if (take(text, "+"))
        return (ListOperation){.is_append = true, .key = key, .element = take_number(text)};

    ListOperation read = {.predicate = {key, key, 1}};
    if (take(text, "..")) {
        read.predicate.last_key = take_number(text);
        if (take(text, ">="))
            read.predicate.least_length = (size_t)take_number(text);
        assert_true(take(text, "{"));
    } else {
        *text = start;
    }
    read.rows = take_rows(arena, text);
    (void)take(text, "}");
    return read;
}

static Ending take_ending(const char **text)
{
    if (take(text, "ok"))
        return ENDED_COMMITTED;
    return take(text, "no") ? ENDED_ABORTED : ENDED_UNKNOWN;
}

static void add_final_read(Arena *arena, History *history, ListRowList rows)
{
    ListTransaction final = {
        .episode = {history->count + 1, UINT64_MAX, UINT64_MAX, .ending = ENDED_COMMITTED}};
    APPEND(arena, &final.operations, {.predicate = EVERY_LIST, .rows = rows});
    APPEND(arena, history, final);
}

static History history_of(Arena *arena, const char *text)
{
    History history = {0};
    while (strchr(text, '\n')) {
        ListTransaction transaction = {.episode.line = history.count + 1};
        transaction.episode.started = (uint64_t)take_number(&text);
        assert_true(take(&text, "-"));
        transaction.episode.ended = (uint64_t)take_number(&text);
        assert_true(take(&text, " "));
        Ending *ending =
            take(&text, "?") ? &transaction.episode.answer : &transaction.episode.ending;
        *ending = take_ending(&text);
        while (take(&text, " "))
            APPEND(arena, &transaction.operations, take_operation(arena, &text));
        assert_true(take(&text, "\n"));
        APPEND(arena, &history, transaction);
    }
    add_final_read(arena, &history, take_rows(arena, &text));
    assert_string_equal(text, "");
    return history;
}

static const Anomaly *check(Arena *arena, const char *text)
{
    return history_check(arena, history_of(arena, text), PROMISE_SERIAL_ORDER);
}

static const char *verdict(Arena *arena, const char *text)
{
    const Anomaly *anomaly = check(arena, text);
    return anomaly ? arena_format(arena, "%s: %s", anomaly->name, anomaly->explanation) : "valid";
}

static const char *name(Arena *arena, const char *text)
{
    const Anomaly *anomaly = check(arena, text);
    return anomaly ? anomaly->name : "valid";
}

#define assert_verdict(text, expected) assert_string_equal(verdict(*state, text), expected)
#define assert_named(text, expected) assert_string_equal(name(*state, text), expected)
#define assert_valid(text) assert_verdict(text, "valid")

/* HISTORY-1, HISTORY-2 */
static void tricky_valid_histories_pass(void **state)
{
    assert_valid("");
    /* The serial order is the reverse of the order of starts, and of ends. */
    assert_valid("0-7 ok 1=2,3\n1-8 ok 1=2 1+3\n2-9 ok 1= 1+2\n1=2,3");
    /* A read may miss a commit that ended in the tick in which it began. */
    assert_valid("0-5 ok 1+1\n5-6 ok 1=\n1=1");
    /* Two missed appends in a row are no cycle. */
    assert_valid("0-9 ok 1= 3+3\n0-9 ok 2= 1+1\n0-9 ok 2+2\n1=1;2=2;3=3");
    /* Nor is inserting into a range that one has found empty. */
    assert_valid("0-1 ok 1..9{} 5+1 1..9{5=1} 6+2\n2-3 ok 1..9>=2{} 5+3 1..9>=2{5=1,3}\n5=1,3;6=2");
    /* Inserts just outside a range, and rows too short for a condition, are no phantoms. */
    assert_valid("0-9 ok 2..4{} 5+1\n0-9 ok 5= 1+2\n1=2;5=1");
    assert_valid("0-1 ok 3+1\n2-3 ok 1..9>=2{}\n3=1");
    /* Keys may share elements, and rows come in any order. */
    assert_valid("0-1 ok 1+7 2+7\n2-3 ok 1..2{2=7;1=7}\n2=7;1=7");
    assert_named("0-1 no 1+7\n2-3 ok 1+7\n1=7", "reused element");
}

/* HISTORY-3 */
static void unknown_commit_happens_late_or_never(void **state)
{
    assert_valid("0-1 ? 1+1\n2-3 ok 1=\n");
    assert_valid("0-1 ? 1+1\n2-3 ok 1=\n4-5 ok 1+2\n1=2,1");
    assert_valid("0-1 ?ok 1+1\n2-3 ok 1=\n1=1");
    assert_valid("0-1 ?no 1+1\n");
    assert_named("0-1 ? 1+1\n2-3 ok 1=1\n4-5 ok 1=\n1=1", "stale read");
    assert_named("0-1 ok 1=1\n2-3 ? 1+1\n1=1", "real-time violation");
    assert_verdict("0-1 ? 1+1 2+2\n1=1",
                   "lost element: The final read saw key 2 as [], without the 2 of line 1, which "
                   "must have committed: its 1 was seen in key 1.");
    assert_named("0-1 ? 1+1\n2-3 no 1=1\n", "lost element");
    assert_verdict("0-1 ?ok 1+1\n",
                   "lost element: The final read saw key 1 as [], without the 1 of line 1, which "
                   "ended unknown and later was said to have committed.");
    assert_named("0-1 ?no 1+1\n1=1", "aborted read (G1a)");
}

/* HISTORY-4 */
static void aborted_transaction_reads_a_snapshot(void **state)
{
    assert_valid("0-9 no 1= 1+1 1=1\n0-9 ok 1= 1+2\n1=2");
    assert_valid("0-9 no 1= 2+1\n0-9 ok 2= 1+2\n1=2");
    assert_verdict("0-9 no 1= 2=2\n0-9 ok 1+1 2+2\n1=1;2=2",
                   "read skew (G-single): No order fits these 2 transactions.\n"
                   "Line 1 comes before line 2: it read key 1 as [], without line 2's 1.\n"
                   "Line 2 comes before line 1: it appended 2 to key 2, which line 1 read as [2].\n"
                   "Line 1 aborted.");
}

/* HISTORY-5 */
static void element_comes_from_one_commit(void **state)
{
    assert_verdict("0-1 ok 1+1 2+9\n2-3 ok 1=1,9\n1=1;2=9",
                   "never-written element: Line 2 read key 1 as [1, 9], but nobody appended 9 to "
                   "that key.");
    assert_verdict("0-1 ok 1+1\n1=1,1", "duplicated element: The final read saw key 1 as [1, 1], "
                                        "but line 1 appended 1 only once.");
    assert_verdict("0-9 no 1+1\n0-9 ok 1=1\n", "aborted read (G1a): Line 2 read key 1 as [1], but "
                                               "1 was appended by line 1, which aborted.");
}

/* HISTORY-6 */
static void transaction_sees_its_own_writes(void **state)
{
    assert_verdict("0-1 ok 1+1\n2-3 ok 1+2 1=1\n1=1,2",
                   "own write misread: Line 2 read key 1 as [1], without its own 2 in its place at "
                   "the end.");
    assert_verdict("0-1 ok 4+1 1..9{}\n4=1", "own write misread: Line 1 appended 1 to key 4, and "
                                             "then read keys 1 to 9 without finding that key.");
    assert_verdict("0-1 ok 1=1 1+1\n1=1",
                   "own write misread: Line 1 read key 1 as [1], where its own 1 cannot be.");
    assert_named("0-1 no 1+1 1=\n", "own write misread");
    assert_named("0-1 ok 1+1 1+2 1=2,1\n1=1,2", "own write misread");
}

/* HISTORY-7 */
static void rows_match_their_predicate(void **state)
{
    assert_verdict("0-1 ok 1+1\n2-3 ok 1..2{1=1;1=1}\n1=1",
                   "wrong row: Line 2 read key 1 as [1], and got that key twice.");
    assert_verdict("0-1 ok 1+1\n2-3 ok 1..2>=2{1=1}\n1=1",
                   "wrong row: Line 2 read key 1 as [1], when it had asked for keys 1 to 2 with 2 "
                   "or more elements.");
    assert_named("0-1 ok 1+1\n2-3 ok 2..3{1=1}\n1=1", "wrong row");
}

/* HISTORY-8, HISTORY-9, HISTORY-10 */
static void reads_are_versions_of_the_final_list(void **state)
{
    assert_verdict("0-1 ok 1+1\n2-3 ok 1+2\n1=2",
                   "lost element: The final read saw key 1 as [2], without the 1 of line 1, which "
                   "committed.");
    assert_verdict("0-9 ok 1+1\n0-9 ok 1+2\n0-9 ok 1=2,1\n1=1,2",
                   "incompatible order: Line 3 read key 1 as [2, 1].\n"
                   "The final read saw key 1 as [1, 2].\n"
                   "Element 2 is number 1 in the one, and number 2 in the other.");
    assert_named("0-1 ok 1+1 1+2\n1=2,1", "incompatible order");
    assert_verdict("0-9 ok 1+1 1+2\n0-9 ok 1=1\n1=1,2",
                   "intermediate read (G1b): Line 2 read key 1 as [1], but after 1 line 1 went on "
                   "to append 2.");
}

/* HISTORY-11, HISTORY-12 */
static void writes_and_reads_form_no_cycle(void **state)
{
    assert_verdict("0-9 ok 1+1 2+2\n0-9 ok 1+3 2+4\n1=1,3;2=4,2",
                   "write cycle (G0): No order fits these 2 transactions.\n"
                   "Line 1 comes before line 2: in key 1, its 1 is followed by line 2's 3.\n"
                   "Line 2 comes before line 1: in key 2, its 4 is followed by line 1's 2.");
    assert_named("0-9 ok 1+1 1+2\n0-9 ok 1+3\n1=1,3,2", "write cycle (G0)");
    assert_named("0-9 ok 1+1 2=2\n0-9 ok 2+2 1=1\n1=1;2=2", "circular information flow (G1c)");
    assert_named("0-9 ok 1+1 2=2\n0-9 ok 2+2 1+3\n1=1,3;2=2", "circular information flow (G1c)");
}

/* HISTORY-13, HISTORY-14, HISTORY-15 */
static void missed_appends_form_no_cycle(void **state)
{
    assert_named("0-9 ok 1= 1+1\n0-9 ok 1= 1+2\n1=1,2", "lost update (G-single)");
    assert_named("0-9 ok 1+1 2+2\n0-9 ok 1=1 2=\n1=1;2=2", "read skew (G-single)");
    assert_named("0-9 ok 1+1\n0-9 ok 1= 1=1\n1=1", "read skew (G-single)");
    assert_verdict("0-1 ok 1+1 2+2\n2-9 ok 1=1 2+3\n2-9 ok 2=2 1+4\n1=1,4;2=2,3",
                   "write skew (G2-item): No order fits these 2 transactions.\n"
                   "Line 2 comes before line 3: it read key 1 as [1], without line 3's 4.\n"
                   "Line 3 comes before line 2: it read key 2 as [2], without line 2's 3.");
    /* A long fork, and the anomaly that only a read-only transaction shows. */
    assert_named("0-9 ok 1+1\n0-9 ok 2+2\n0-9 ok 1=1 2=\n0-9 ok 1= 2=2\n1=1;2=2",
                 "write skew (G2-item)");
    assert_named("0-9 ok 1= 2= 1+1\n0-9 ok 2+2\n0-9 ok 1= 2=2\n1=1;2=2", "write skew (G2-item)");
}

/* HISTORY-16 */
static void phantoms_show(void **state)
{
    assert_verdict("0-9 ok 1..9{} 3+1\n0-9 ok 1..9{} 7+2\n3=1;7=2",
                   "phantom (G2): No order fits these 2 transactions.\n"
                   "Line 1 comes before line 2: it read keys 1 to 9 and did not find key 7, which "
                   "matches since line 2's 2.\n"
                   "Line 2 comes before line 1: it read keys 1 to 9 and did not find key 3, which "
                   "matches since line 1's 1.");
    assert_named("0-9 ok 1..9{} 1..9{3=1}\n0-9 ok 3+1\n3=1", "phantom (G2)");
    /* By updates that bring rows under a condition. */
    assert_named("0-1 ok 1+1 2+2\n2-9 ok 1..2>=2{} 1+3\n2-9 ok 1..2>=2{} 2+4\n1=1,3;2=2,4",
                 "phantom (G2)");
}

/* HISTORY-17 */
static void real_time_is_kept(void **state)
{
    assert_verdict("0-1 ok 1+1\n2-3 ok 2+2\n4-5 ok 1=\n1=1;2=2",
                   "stale read: No order fits these 2 transactions.\n"
                   "Line 1 comes before line 3: it ended before line 3 began.\n"
                   "Line 3 comes before line 1: it read key 1 as [], without line 1's 1.");
    assert_named("0-1 ok 4+1\n2-3 ok 1..9{}\n4=1", "stale read");
    /* The reader overlaps both writers, but sees only the later. */
    assert_named("0-9 ok 1= 2=2\n1-2 ok 1+1\n3-4 ok 2+2\n1=1;2=2", "stale read");
    assert_named("0-1 ok 1+1\n2-3 ok 1+2\n1=2,1", "real-time violation");
    assert_named("0-1 ok 1=1\n2-3 ok 1+1\n1=1", "real-time violation");
}

/* HISTORY-18 */
static void shortest_cycle_is_shown(void **state)
{
    assert_verdict("0-9 ok 1= 4+4\n0-9 ok 1+1 2=\n0-9 ok 2+2 3= 5+5\n0-9 ok 3+3 4= 5=\n"
                   "1=1;2=2;3=3;4=4;5=5",
                   "write skew (G2-item): No order fits these 2 transactions.\n"
                   "Line 3 comes before line 4: it read key 3 as [], without line 4's 3.\n"
                   "Line 4 comes before line 3: it read key 5 as [], without line 3's 5.");
}

static ListOperation append_to(int64_t key)
{
    return (ListOperation){.is_append = true, .key = key, .element = 1};
}

/* HISTORY-19: half read a wide range, and end before the other half begin to fill it. */
static void large_history_takes_few_edges(void **state)
{
    enum {
        HALF = 30000
    };
    Arena *arena = *state;
    History history = {0};
    ListRowList rows = {0};
    ElementList list = {.items = (int64_t[]){1}, .count = 1};
    for (int64_t i = 0; i < 2 * HALF; i++) {
        uint64_t time = i < HALF ? 2 : 4;
        ListTransaction transaction = {
            .episode = {(size_t)i, time, time, .ending = ENDED_COMMITTED}};
        APPEND(arena, &transaction.operations,
               i < HALF ? (ListOperation){.predicate = {i, i + HALF, 1}} : append_to(i));
        APPEND(arena, &history, transaction);
        if (i >= HALF)
            APPEND(arena, &rows, {i, list});
    }
    add_final_read(arena, &history, rows);

    /* An edge for each pair would take gigabytes. The lower bound shows that edges are counted. */
    Heap *heap = heap_create();
    assert_null(history_check(arena_create(heap), history, PROMISE_SERIAL_ORDER));
    assert_in_range(heap_taken_bytes(heap) / history.count, 64, 8 * 1024);
    heap_destroy(heap);
    history.items[HALF + 7].episode = (Episode){.ending = ENDED_COMMITTED};
    assert_string_equal(history_check(arena, history, PROMISE_SERIAL_ORDER)->name, "stale read");
}

static const char *name_under(Arena *arena, Promise promise, const char *text)
{
    const Anomaly *anomaly = history_check(arena, history_of(arena, text), promise);
    return anomaly ? anomaly->name : "none";
}

/* HISTORY-25 */
static void weaker_levels_permit_just_their_own_cycles(void **state)
{
#define WRITE_SKEW "0-9 ok 1= 2+1\n0-9 ok 2= 1+2\n"
    static const struct {
        const char *history;
        const char *with_snapshots;
        const char *with_committed_reads;
    } cases[] = {
        {WRITE_SKEW "1=2;2=1", "none", "none"},
        {"0-9 ok 1..2{} 2+1\n0-9 ok 1..2{} 1+2\n1=2;2=1", "none", "none"},
        {"0-9 ok 1= 1+1\n0-9 ok 1+2\n1=2,1", "lost update (G-single)", "none"},
        {"0-9 ok 1..2{} 1=2\n0-9 ok 1+2\n1=2", "phantom (G2)", "none"},
        /* A shorter cycle that is permitted hides nothing. */
        {WRITE_SKEW "0-9 ok 3= 5=5\n0-9 ok 3+3 4+4\n0-9 ok 4=4 5+5\n1=2;2=1;3=3;4=4;5=5",
         "read skew (G-single)", "none"},
        /* Two readers see two writers in opposite orders. */
        {"0-9 ok 1+1\n0-9 ok 2+2\n0-9 ok 1=1 2=\n0-9 ok 2=2 1=\n1=1;2=2", "write skew (G2-item)",
         "none"},
        {"0-9 ok 1+1 2=2\n0-9 ok 2+2 1=1\n1=1;2=2", "circular information flow (G1c)",
         "circular information flow (G1c)"},
        {"0-9 no 1+1\n0-9 ok 1=1\n", "aborted read (G1a)", "aborted read (G1a)"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_non_null(check(*state, cases[i].history));
        assert_string_equal(name_under(*state, PROMISE_SNAPSHOTS, cases[i].history),
                            cases[i].with_snapshots);
        assert_string_equal(name_under(*state, PROMISE_COMMITTED_READS, cases[i].history),
                            cases[i].with_committed_reads);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(tricky_valid_histories_pass),
        ARENA_TEST(unknown_commit_happens_late_or_never),
        ARENA_TEST(aborted_transaction_reads_a_snapshot),
        ARENA_TEST(element_comes_from_one_commit),
        ARENA_TEST(transaction_sees_its_own_writes),
        ARENA_TEST(rows_match_their_predicate),
        ARENA_TEST(reads_are_versions_of_the_final_list),
        ARENA_TEST(writes_and_reads_form_no_cycle),
        ARENA_TEST(missed_appends_form_no_cycle),
        ARENA_TEST(phantoms_show),
        ARENA_TEST(real_time_is_kept),
        ARENA_TEST(weaker_levels_permit_just_their_own_cycles),
        ARENA_TEST(shortest_cycle_is_shown),
        ARENA_TEST(large_history_takes_few_edges),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
