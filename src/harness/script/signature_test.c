#include "harness/script/signature.h"

#include <signal.h>

#include "harness/script/script_fixture.h"
#include "harness/script/words.h"

/* Of the first failure. */
static const char *signature_of_run(Arena *arena, const char *text)
{
    Finding failure = script_first_failure(arena, text, (DriverOptions){.seed = 1});
    return signature_text(arena, signature_of(arena, &failure));
}

/* SIGNATURE-1 */
static void a_missed_expectation_is_named(void **state)
{
    static const char *const cases[][2] = {
        {"query I\nSELECT 1\n----\n2\n", "wrong-result"},
        {"statement count 2\nSELECT 1 LIMIT 1\n", "wrong-result.limit"},
        {"statement ok\nSELECT 1 / 0 LIMIT 1\n", "unexpected-error-22012"},
        {"statement error 42501\nSELECT * FROM absent\n", "unexpected-error-42p01"},
        {"statement error\nSELECT 1\n", "missing-error"},
        {"parse\nSELECT 1\n----\nSELECT 2\n", "wrong-output"},
        {"statement ok\nCREATE VIEW v AS SELECT 1 OFFSET 1\n\nquery I\nTABLE v\n----\n1\n",
         "wrong-result.offset"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(signature_of_run(*state, cases[i][0]), cases[i][1]);
}

/* SIGNATURE-2 */
static void an_internal_error_is_named_without_its_particulars(void **state)
{
    static const char *const cases[][3] = {
        {"XX000", "INVARIANT-12 is broken at event 77, rows-merged on n2: x", "invariant-12"},
        {"XX002", "index \"i\" has 3 entries, but table \"t\" has 4 rows", "index-mismatch"},
        {"XX000", "range 7 has replicas that disagree\n  n1 [", "replicas-differ"},
        {"XX000", "the cluster does not come to rest: n3 still holds a flow or a", "leak-flow"},
        {"XX000",
         "the cluster stalled: nothing can run\n  n1 task waits for a batch from a stream\n"
         "  n2 router waits for room in a router's output",
         "stall-router"},
        {"XX000", "the cluster stalled: it used up its budget of steps", "hang"},
        {"XX000",
         "the cluster stalled: its fibers spin and make no progress\n  n1 task waits for "
         "range-batch",
         "hang"},
        {"XX001", "the state of sequence \"my s\" is malformed at 12",
         "internal-error-the-state-of-sequence-is-malformed"},
        {"XX000", "while scattering tables, 53200: out of memory", "unexpected-error-53200"},
        {"XX001", "while running SELECT 1: a stored row is malformed",
         "internal-error-a-stored-row-is-malformed"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Symptom symptom = symptom_of_error(error_new(*state, cases[i][0], "%s", cases[i][1]));
        assert_string_equal(symptom.name, cases[i][2]);
    }
}

/* SIGNATURE-3 */
static void anomalies_of_lists_and_banks_share_their_classes(void **state)
{
    static const char *const cases[][2] = {
        {"duplicated element", "applied-twice"},
        {"duplicated transfer", "applied-twice"},
        {"aborted read (G1a)", "commit-misreported"},
        {"lost transfer", "commit-misreported"},
        {"lost update (G-single)", "not-serializable"},
        {"overdraft", "not-serializable"},
        {"stale read", "stale-read"},
        {"wrong row", "wrong-result"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Symptom symptom = symptom_of_anomaly(anomaly_new(*state, cases[i][0], "why"));
        assert_string_equal(symptom.name, cases[i][1]);
    }
}

/* SIGNATURE-4 */
static void a_crash_is_named_by_its_function_or_signal(void **state)
{
    (void)state;
    Symptom symptoms[] = {
        symptom_of_crash(SIGABRT, "src/a.c:12: flow_attach: assertion failed: count > 0\n"),
        symptom_of_crash(SIGSEGV, ""),
        symptom_of_crash(SIGPROF, ""),
    };
    assert_string_equal(symptoms[0].name, "assertion-flow-attach");
    assert_string_equal(symptoms[1].name, "crash-segv");
    assert_string_equal(symptoms[2].name, "hang");
}

static Finding wrong_result_of(Arena *arena, const char *sql)
{
    const char *earlier = "PREPARE p AS SELECT 1 FROM a, b";
    return (Finding){.judgement = {.symptom = symptom_named(WRONG_RESULT),
                                   .constructs = constructs_of(
                                       arena, sql, (TextList){.items = &earlier, .count = 1})}};
}

/* SIGNATURE-5 */
static void the_most_telling_construct_is_shown(void **state)
{
    static const char *const cases[][2] = {
        {"SELECT a FROM t WHERE a NOT IN (1, 2) ORDER BY a", ""},
        {"SELECT count(*) FROM t", "aggregate"},
        {"UPDATE t SET a = 1", "write"},
        {"SELECT * FROM (SELECT a FROM t LIMIT 2) s OFFSET 1", "offset"},
        {"SELECT DISTINCT a FROM t LIMIT 1", "grouping"},
        {"SELECT count(DISTINCT a) FROM t GROUP BY b", "distinct-aggregate"},
        {"EXECUTE p", "join"},
        {"SELECT 1 FROM t JOIN u ON a IN (SELECT 1)", "subquery"},
        {"DELETE FROM t WHERE a NOT IN (SELECT b FROM u)", "anti-join"},
        {"SELECT 1 UNION SELECT 2", "set-operation"},
        {"SELECT sum(a) OVER () FROM t UNION SELECT 2", "window"},
        {"WITH RECURSIVE r AS (SELECT 1) TABLE r", "recursion"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Finding failure = wrong_result_of(*state, cases[i][0]);
        assert_string_equal(signature_of(*state, &failure).construct, cases[i][1]);
    }
}

/* SIGNATURE-6: the second attempt meets the row of the first, and never reaches its commit. */
static void a_commit_that_is_run_again_in_vain_is_still_blamed(void **state)
{
    const char *bug = "K14";
    const char *text = "cluster nodes=3 gateway=2\n\n"
                       "statement ok\nCREATE TABLE t (k int PRIMARY KEY)\n\n"
                       "layout t split=(10) nodes=(2, 2)\n\n"
                       "lost-reply message=range-batch to=n2 at=transaction-validated@n2\n\n"
                       "statement model\nINSERT INTO t VALUES (1)\n";
    DriverOptions options = {.seed = 1, .bugs = {.items = &bug, .count = 1}};
    Finding failure = script_first_failure(*state, text, options);
    assert_string_equal(signature_of(*state, &failure).symptom, APPLIED_TWICE);
}

static const char *signature_with_bug(Arena *arena, const char *bug, const char *text)
{
    DriverOptions options = {.seed = 1, .bugs = {.items = &bug, .count = 1}};
    Finding failure = script_first_failure(arena, text, options);
    return signature_text(arena, signature_of(arena, &failure));
}

/* SIGNATURE-6: a function whose name ends like a sequence's does not stand in the way. */
static void a_query_that_is_right_when_repeated_is_a_race(void **state)
{
    const char *text = "cluster nodes=3 gateway=2 distsql=off\n\n"
                       "statement ok\nCREATE TABLE t (k int PRIMARY KEY)\n\n"
                       "statement ok\nINSERT INTO t VALUES (1), (2), (11)\n\n"
                       "layout t nodes=(3)\n"
                       "hold message=range-batch from=n2 to=n3 until=range-split@n3\n"
                       "split t key=10 at=fault-struck\n\n"
                       "query model\nSELECT count(*), make_interval(1) FROM t\n";
    assert_string_equal(signature_with_bug(*state, "K12", text), "wrong-result.race");
}

/* INVARIANT-13 */
static void routers_with_hot_keys_are_held_to_one_hash_too(void **state)
{
    const char *text =
        "cluster nodes=3 gateway=1 distsql=always\n\n"
        "statement ok\nCREATE TABLE t (k int PRIMARY KEY, narrow int, wide bigint)\n\n"
        "statement ok\nINSERT INTO t SELECT k, k, k FROM generate_series(1, 9) k\n\n"
        "layout t split=(4, 7) nodes=(1, 2, 3)\n\n"
        "statement ok\nSET distsql_exchange = skew\n\n"
        "query model\nSELECT 1 FROM t a JOIN t b ON a.narrow = b.wide\n";
    assert_string_equal(signature_with_bug(*state, "K09", text), "invariant-13");
}

/* SIGNATURE-7 */
static void a_file_gives_its_signature(void **state)
{
    static const char *const cases[][3] = {
        {"out/wrong-result.offset.2.test", "", "wrong-result.offset"},
        {"wrong-result.991.test", "", "wrong-result"},
        {"a-b/K07-invariant-12.test", "", "invariant-12"},
        {"any.test", "# old\n# signature: wrong-result.join, trace=0\n", "wrong-result.join"},
        {"hang.test", "cluster nodes=3\n# signature: stall\n", "hang"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Signature signature = signature_from_file(*state, cases[i][0], bytes_of_text(cases[i][1]));
        assert_string_equal(signature_text(*state, signature), cases[i][2]);
    }
}

/* SIGNATURE-8 */
static void a_known_construct_covers_statements_that_have_it(void **state)
{
    Arena *arena = *state;
    Finding failure = wrong_result_of(arena, "SELECT 1 FROM t, u OFFSET 1");
    Finding plain = wrong_result_of(arena, "SELECT 1 FROM t");
    assert_string_equal(names_as_choice(arena, signatures_covering(arena, &failure)),
                        "wrong-result.join or wrong-result.offset");
    assert_string_equal(names_as_choice(arena, signatures_covering(arena, &plain)),
                        "wrong-result.race or wrong-result");
    failure.judgement.constructs |= ONLY_CONSTRUCT(CONSTRUCT_RACE);
    assert_true(texts_include(signatures_covering(arena, &failure), WRONG_RESULT));
    Finding hang = {.judgement.symptom = symptom_named("hang")};
    assert_string_equal(names_as_choice(arena, signatures_covering(arena, &hang)), "hang");
}

/* SIGNATURE-9 */
static void traits_tell_apart_what_a_construct_does_not(void **state)
{
    static const char *const cases[][2] = {
        {"SELECT DISTINCT k FROM t WHERE k = 1 GROUP BY ROLLUP (k)",
         "wrong-result.grouping+distinct+grouping-sets"},
        {"SELECT k FROM t GROUP BY k HAVING k < 2", "wrong-result.grouping+compare+having"},
        {"SELECT width_bucket(1e-20, '6'::numeric, 0, k::int)",
         "wrong-result+to-int4+width-bucket"},
        {"SELECT \"../X y\"(1), \"../X y\"(2)", "wrong-result+---x-y"},
        {"UPDATE t SET k = k / 2", "wrong-result.write+divide+update"},
        {"SELECT 1 FROM t RIGHT JOIN u ON a = b LIMIT 1", "wrong-result.join+limit+outer-join"},
        {"SELECT 1 EXCEPT SELECT 2", "wrong-result.set-operation+except"},
        {"SELECT k FROM t", "wrong-result"},
    };
    Arena *arena = *state;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *sql = cases[i][0];
        Finding failure = wrong_result_of(arena, sql);
        TextList traits = trait_names_of(arena, (TextList){.items = &sql, .count = 1});
        Signature signature = signature_with_traits(arena, signature_of(arena, &failure), traits);
        assert_string_equal(signature_text(arena, signature), cases[i][1]);
        signature = signature_from_name(arena, arena_format(arena, "%s.2.test", cases[i][1]));
        assert_string_equal(signature_text(arena, signature), cases[i][1]);
    }
}

/* SIGNATURE-10 */
static void a_signature_with_traits_covers_only_what_has_them_all(void **state)
{
    TextList words = signature_words(*state, "wrong-result.grouping+distinct+grouping-sets+md5");
    TextList none = {0};
    assert_true(signature_covers("wrong-result.grouping+distinct+grouping-sets", none, words));
    assert_true(signature_covers("wrong-result+md5", none, words));
    assert_false(signature_covers("wrong-result.grouping+distinct+having", none, words));
    assert_false(signature_covers("wrong-result.join+md5", none, words));
    assert_false(signature_covers("missing-error+md5", none, words));
    assert_false(signature_covers("wrong-result", none, words));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(a_missed_expectation_is_named),
        ARENA_TEST(an_internal_error_is_named_without_its_particulars),
        ARENA_TEST(anomalies_of_lists_and_banks_share_their_classes),
        ARENA_TEST(a_crash_is_named_by_its_function_or_signal),
        ARENA_TEST(the_most_telling_construct_is_shown),
        ARENA_TEST(a_commit_that_is_run_again_in_vain_is_still_blamed),
        ARENA_TEST(a_query_that_is_right_when_repeated_is_a_race),
        ARENA_TEST(routers_with_hot_keys_are_held_to_one_hash_too),
        ARENA_TEST(a_file_gives_its_signature),
        ARENA_TEST(a_known_construct_covers_statements_that_have_it),
        ARENA_TEST(traits_tell_apart_what_a_construct_does_not),
        ARENA_TEST(a_signature_with_traits_covers_only_what_has_them_all),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
