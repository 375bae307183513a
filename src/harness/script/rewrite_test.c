#include "harness/script/script_fixture.h"

#include <sys/stat.h>
#include <unistd.h>

#include "harness/script/files.h"
#include "harness/script/rewrite.h"

/* Every record has the same outcome. */
static FindingList findings_of(Arena *arena, const Script *script, Outcome outcome)
{
    FindingList findings = {0};
    Map labels = {.arena = arena};
    EACH(record, script->records)
        APPEND(arena, &findings,
               {record, .judgement = judge_outcome(arena, &labels, record, &outcome)});
    return findings;
}

/* The new text or the refusal, given what happened under two seeds. The new text must pass. */
static const char *rewritten(Arena *arena, const char *original, Outcome first, Outcome second)
{
    Script script = script_of(arena, original);
    FindingList runs[] = {findings_of(arena, &script, first), findings_of(arena, &script, second)};
    Bytes text = {0};
    const Error *error = rewrite_text(arena, &script, runs, COUNT_OF(runs), &text);
    if (error)
        return error->message;

    Script result = script_of(arena, bytes_to_text(arena, text));
    FindingList findings = findings_of(arena, &result, first);
    EACH(finding, findings)
        assert_int_equal(finding->judgement.grade, GRADE_PASSED);
    return bytes_to_text(arena, text);
}

#define assert_rewrite(outcome, original, expected)                                                \
    assert_string_equal(rewritten(*state, original, outcome, outcome), expected)

/* TEST-33, TEST-12 */
static void keeps_the_form_of_a_result(void **state)
{
    Outcome rows = outcome_of_rows(*state, TYPE_INTEGER, 2, "1,2;30,4");
    assert_rewrite(rows, "query II\nQ\n----\n9\n9\n", "query II\nQ\n----\n1\n2\n30\n4\n");
    assert_rewrite(rows, "query II\nQ\n----\n? ?\n", "query II\nQ\n----\n1   2\n30  4\n");
    assert_rewrite(rows, "query II\nQ\n", "query II\nQ\n----\n1\n2\n30\n4\n");
    /* printf '1\n2\n30\n4\n' | md5sum */
    assert_rewrite(rows, "query II\nQ\n----\n1 values hashing to 0\n",
                   "query II\nQ\n----\n4 values hashing to a5b62fccc2c84ac704bbd428790f8cf7\n");
    assert_rewrite(rows, "hash-threshold 3\nquery II\nQ\n----\n",
                   "hash-threshold 3\nquery II\nQ\n----\n4 values hashing to "
                   "a5b62fccc2c84ac704bbd428790f8cf7\n");
    assert_rewrite(outcome_of_rows(*state, TYPE_INTEGER, 1, ""), "query I\nQ\n----\n1\n\n# end\n",
                   "query I\nQ\n----\n\n# end\n");
}

/* TEST-33 */
static void keeps_every_other_byte(void **state)
{
    Outcome rows = outcome_of_rows(*state, TYPE_INTEGER, 1, "1;2");
    assert_rewrite(rows,
                   "\xef\xbb\xbf# é \r\nquery I  \r\nA \r\n---- \r\n7\r\n \r\n"
                   "query I rowsort\nB\n----\n2 \n1\t\n\n\nquery I\r\nC\r\n----",
                   "\xef\xbb\xbf# é \r\nquery I  \r\nA \r\n---- \r\n1\r\n2\r\n \r\n"
                   "query I rowsort\nB\n----\n2 \n1\t\n\n\nquery I\r\nC\r\n----\r\n1\r\n2");
}

/* TEST-33, TEST-16, TEST-17 */
static void rewrites_counts_errors_and_output(void **state)
{
    Outcome error = outcome_of_error(*state, "42883", "no f(x)");
    assert_rewrite((Outcome){.result.rows_written = 3}, "statement count 10 # of 12\nS\n",
                   "statement count 3 # of 12\nS\n");
    assert_rewrite(error, "statement error 22012\nS\n", "statement error 42883\nS\n");
    assert_rewrite(error, "query error\nS\n----\nother\n\n", "query error\nS\n----\nno f(x)\n\n");
    assert_rewrite(error, "query error pq: other\nS\n", "query error pq: no f(x)\nS\n");
    assert_rewrite(error, "query error 22012 retry 2 backoff 1s # why\nSELECT 1;\n",
                   "query error 42883 retry 2 backoff 1s # why\nSELECT 1;\n");
    assert_rewrite(error, "query error 22012 spec=A-1 no\nS\n",
                   "query error 42883 spec=A-1 no\nS\n");
    assert_rewrite(error, "query error spec=A-1 (22012)\nS\n", "query error (42883) spec=A-1\nS\n");
    assert_rewrite((Outcome){.result.rows_written = 3}, "statement spec=A-1 count 10\nS\n",
                   "statement spec=A-1 count 3\nS\n");
    assert_rewrite(error, "query error (22012)\nS\n", "query error (42883)\nS\n");
    assert_rewrite(error, "query error pgcode 22012 no .*\nS\n",
                   "query error pgcode 42883 no .*\nS\n");
    assert_rewrite(outcome_of_rows(*state, TYPE_NUMERIC, 1, "1.5;2.5"),
                   "query R\nQ\n----\n1.5\n9\n", "query R\nQ\n----\n1.5\n2.5\n");
    assert_rewrite(error, "bind\nS\n----\nx\n", "bind\nS\n----\nerror 42883: no f(x)\n");
    assert_rewrite(outcome_of_output("a \n\nb\n"), "plan\nS\n----\nx\n",
                   "plan\nS\n----\n----\na\n\nb\n----\n----\n");
    assert_rewrite(outcome_of_output("a\n"), "plan\nS\n----\n----\nx\n\ny\n----\n----\n",
                   "plan\nS\n----\na\n");
}

#define NOT_MENDED "a.test:1: not rewritten: a rewrite does not mend this failure "

/* TEST-34 */
static void refuses_what_is_no_expectation(void **state)
{
    assert_rewrite(outcome_of_error(*state, "XX000", "stalled"), "plan\nS\n----\n",
                   NOT_MENDED "(internal error)");
    assert_rewrite(outcome_of_error(*state, "0A000", "no"), "statement ok\nS\n",
                   NOT_MENDED "(unexpected error)");
    assert_rewrite(outcome_of_rows(*state, TYPE_INTEGER, 1, "1"),
                   "query I\nQ\n----\n1\nstatement count 1\nS\n", NOT_MENDED "(wrong result)");
    assert_rewrite((Outcome){0}, "statement error\nS\n", NOT_MENDED "(unexpected success)");
    assert_rewrite(outcome_of_rows(*state, TYPE_INTEGER, 2, "1,2"), "query I\nQ\n",
                   NOT_MENDED "(wrong number of columns)");
}

/* TEST-34 */
static void refuses_to_lose_a_wildcard_or_to_keep_repeated_effects(void **state)
{
    Outcome rows = outcome_of_rows(*state, TYPE_INTEGER, 2, "1,2");
    assert_rewrite(rows, "query II\nQ\n----\n<slt:ignore> 3\n", NOT_MENDED "(wrong result)");
    assert_rewrite(rows, "query II retry\nINSERT INTO t VALUES (1, 2) RETURNING *\n",
                   NOT_MENDED "(wrong result)");
    assert_rewrite(rows, "query II retry\nSELECT 1, NextVal('s')\n", NOT_MENDED "(wrong result)");
    assert_rewrite(rows, "query II retry\nSELECT 1; DELETE FROM t RETURNING *\n",
                   NOT_MENDED "(wrong result)");
}

/* TEST-35 */
static void refuses_what_varies_with_the_seed(void **state)
{
    Outcome up = outcome_of_rows(*state, TYPE_INTEGER, 1, "1;2");
    Outcome down = outcome_of_rows(*state, TYPE_INTEGER, 1, "2;1");
    static const char refusal[] =
        "a.test:1: not rewritten: the result varies with the seed; add ORDER BY or rowsort";
    assert_string_equal(rewritten(*state, "query I\nQ\n", up, down), refusal);
    assert_string_equal(rewritten(*state, "query I\nQ\n----\n1\n2\n", up, down), refusal);
    assert_string_equal(rewritten(*state, "query I\nQ\n----\n1\n2\n", down, up), refusal);
    assert_string_equal(rewritten(*state, "query I rowsort\nQ\n", down, up),
                        "query I rowsort\nQ\n----\n1\n2\n");
}

/* TEST-33, TEST-34 */
static void replaces_the_file(void **state)
{
    Arena *arena = *state;
    const char *path = scratch_file(arena, "real.test", "halt\n");
    const char *link = arena_format(arena, "%s.link", path);
    struct stat before;
    assert_int_equal(chmod(path, 0640) | symlink(path, link) | stat(path, &before), 0);

    Script script;
    assert_ok(script_read(arena, link, 3, &script));
    assert_ok(rewrite_file(arena, &script, bytes_of_text("new\n")));
    assert_sqlstate(rewrite_file(arena, &script, bytes_of_text("newer\n")), "22023");

    Bytes contents = {0};
    struct stat after;
    assert_ok(file_read(arena, path, &contents));
    assert_bytes(contents, "new\n");
    assert_int_equal(stat(path, &after), 0);
    assert_int_equal(after.st_mode, before.st_mode);
    assert_int_not_equal(after.st_ino, before.st_ino);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(keeps_the_form_of_a_result),
        ARENA_TEST(keeps_every_other_byte),
        ARENA_TEST(rewrites_counts_errors_and_output),
        ARENA_TEST(refuses_what_is_no_expectation),
        ARENA_TEST(refuses_what_varies_with_the_seed),
        ARENA_TEST(replaces_the_file),
        ARENA_TEST(refuses_to_lose_a_wildcard_or_to_keep_repeated_effects),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
