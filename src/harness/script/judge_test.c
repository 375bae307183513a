#include "harness/script/script_fixture.h"

#include <string.h>

#include "harness/script/diff.h"
#include "harness/script/words.h"

/* `block` is what stands under `----`, or NULL for no `----`. */
static Judgement judge(Arena *arena, const char *header, const char *block, Outcome outcome)
{
    Script script = script_of(arena, arena_format(arena, "%s\nSQL\n%s%s", header,
                                                  block ? "----\n" : "", block ? block : ""));
    Map labels = {.arena = arena};
    return judge_outcome(arena, &labels, &script.records.items[0], &outcome);
}

/* TEST-5 */
static void judges_statements(void **state)
{
    Outcome wrote_two = {.result.rows_written = 2};
    Outcome failed = outcome_of_error(*state, "22012", "division by zero");
    assert_int_equal(judge(*state, "statement ok", NULL, wrote_two).grade, GRADE_PASSED);
    assert_int_equal(judge(*state, "statement ok", NULL, failed).grade, GRADE_FAILED);
    assert_int_equal(judge(*state, "statement count 2", NULL, wrote_two).grade, GRADE_PASSED);
    assert_int_equal(judge(*state, "statement count 3", NULL, wrote_two).grade, GRADE_FAILED);
    assert_int_equal(judge(*state, "statement count 0", NULL, failed).grade, GRADE_FAILED);
    assert_int_equal(judge(*state, "statement error", NULL, wrote_two).grade, GRADE_FAILED);
    assert_int_equal(judge(*state, "query I", "", failed).grade, GRADE_FAILED);
}

/* TEST-6, TEST-7, TEST-16 */
static void judges_errors(void **state)
{
    static const struct {
        const char *header;
        const char *block;
        const char *sqlstate;
        Grade grade;
    } cases[] = {
        {"statement error", NULL, "42883", GRADE_PASSED},
        {"statement error 42883", NULL, "42883", GRADE_PASSED},
        {"query error (42883)", NULL, "42883", GRADE_PASSED},
        {"query error pgcode 42883 pq: function", NULL, "42883", GRADE_PASSED},
        {"statement error f(integer) does", NULL, "42883", GRADE_PASSED},
        {"statement error ^function .*\\) does not (exist|matter)$", NULL, "42883", GRADE_PASSED},
        {"statement error", "does not exist", "42883", GRADE_PASSED},
        {"statement error", "is ambiguous", "42883", GRADE_FAILED},
        {"statement error 42703", NULL, "42883", GRADE_FAILED},
        {"statement error 42883 ^f\\(", NULL, "42883", GRADE_FAILED},
        {"statement error 42883 at=8", NULL, "42883", GRADE_FAILED},
        {"statement error (?i)FUNCTION \\w\\(\\D+?\\)", NULL, "42883", GRADE_PASSED},
        {"statement error ^pq: function", NULL, "42883", GRADE_PASSED},
        {"statement error ^pq: does", NULL, "42883", GRADE_FAILED},
        {"statement error", "db error: ERROR: function f(integer)", "42883", GRADE_PASSED},
        {"statement error ERROR", NULL, "42883", GRADE_FAILED},
        {"query error retry 3 backoff 5s", "does not", "42883", GRADE_PASSED},
        {"statement error g(", NULL, "42883", GRADE_FAILED},
        {"statement error", NULL, "0A000", GRADE_SKIPPED},
        {"statement error 0A000", NULL, "0A000", GRADE_PASSED},
        {"statement error", NULL, "XX000", GRADE_FAILED},
        {"statement error XX001", NULL, "XX001", GRADE_FAILED},
        {"bind", "error 42883: function f(integer) does not exist", "42883", GRADE_PASSED},
        {"bind", "error XX000: function f(integer) does not exist", "XX000", GRADE_FAILED},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Outcome outcome =
            outcome_of_error(*state, cases[i].sqlstate, "function f(integer) does not exist");
        if (judge(*state, cases[i].header, cases[i].block, outcome).grade != cases[i].grade)
            fail_msg("%s, given %s", cases[i].header, cases[i].sqlstate);
    }
}

typedef struct RowsCase {
    const char *options;
    const char *rows;
    const char *block;
    TypeId type;
    Grade grade;
} RowsCase;

static void assert_grades(Arena *arena, const RowsCase *cases, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const char *header = arena_format(arena, "query %s", cases[i].options);
        size_t column_count = strcspn(cases[i].options, " ");
        Outcome outcome = outcome_of_rows(arena, cases[i].type, column_count, cases[i].rows);
        if (judge(arena, header, cases[i].block, outcome).grade != cases[i].grade)
            fail_msg("%s, given %s", header, cases[i].rows);
    }
}

/* TEST-9, TEST-10, TEST-11, TEST-12, TEST-93, TEST-96 */
static void judges_rows(void **state)
{
    static const RowsCase cases[] = {
        {"I", "-0.9;2.9;123456789012345678901.5", "0\n2\n123456789012345678901", TYPE_NUMERIC,
         GRADE_PASSED},
        {"IR", "-0.9,2.5;1e15,~", "0\n2.500\n1000000000000000\nNULL", TYPE_DOUBLE, GRADE_PASSED},
        {"IRT", "t,t,f", "1\n1.000\nf", TYPE_BOOLEAN, GRADE_PASSED},
        {"IRT", "abc,0x1,", "abc\n0x1\n(empty)", TYPE_TEXT, GRADE_PASSED},
        {"I", "abc", "0", TYPE_TEXT, GRADE_FAILED},
        {"I", "", "", TYPE_INTEGER, GRADE_PASSED},
        {"I", "", "1", TYPE_INTEGER, GRADE_FAILED},
        {"I", "1", NULL, TYPE_INTEGER, GRADE_FAILED},
        {"II", "2,1;10,3", "2\n1\n10\n3", TYPE_INTEGER, GRADE_PASSED},
        {"II", "2,1;10,3", "2 1\n10\t 3", TYPE_INTEGER, GRADE_PASSED},
        {"II", "2,1;10,3", "10 3\n2 1", TYPE_INTEGER, GRADE_FAILED},
        {"II", "2,1;10,3", "2 1 10\n3", TYPE_INTEGER, GRADE_FAILED},
        {"II rowsort", "2,1;10,3", "10\n3\n2\n1", TYPE_INTEGER, GRADE_PASSED},
        {"II rowsort", "10,3;2,1", "2 1\n10 3", TYPE_INTEGER, GRADE_PASSED},
        {"II rowsort", "2,1;10,3", "10\n1\n2\n3", TYPE_INTEGER, GRADE_FAILED},
        {"I rowsort", "1;1;2", "1\n2\n2", TYPE_INTEGER, GRADE_FAILED},
        {"II valuesort", "2,1;10,3", "1\n10\n2\n3", TYPE_INTEGER, GRADE_PASSED},
        {"II valuesort", "2,1;10,3", "3 10\n2 1", TYPE_INTEGER, GRADE_PASSED},
        {"II valuesort", "2,1;10,3", "3 10\n2 2", TYPE_INTEGER, GRADE_FAILED},
        {"II partialsort(1)", "2,1;2,3;1,4", "2 3\n2 1\n1 4", TYPE_INTEGER, GRADE_PASSED},
        {"II partialsort(1)", "2,1;2,3;1,4", "1 4\n2 1\n2 3", TYPE_INTEGER, GRADE_FAILED},
        {"II partialsort(1,2),retry", "2,1;2,3", "2 3\n2 1", TYPE_INTEGER, GRADE_FAILED},
        {"II partialsort(1)", "2,1", "2\n1\n3\n4\n5", TYPE_INTEGER, GRADE_FAILED},
        {"I rowsort retry 3 backoff 5s", "2;1", "1\n2", TYPE_INTEGER, GRADE_PASSED},
        {"I label-1", "2;1", "1\n2", TYPE_INTEGER, GRADE_FAILED},
        {"BB", "t,f", "true false", TYPE_BOOLEAN, GRADE_PASSED},
        {"BB", "t,f", "t f", TYPE_BOOLEAN, GRADE_PASSED},
        {"BB", "t,f", "true true", TYPE_BOOLEAN, GRADE_FAILED},
        {"R", "2.5", "2.5", TYPE_NUMERIC, GRADE_PASSED},
        {"R", "2.5001", "2.5", TYPE_NUMERIC, GRADE_FAILED},
        {"RR", "2.5,2.5", "2.5 2.500", TYPE_NUMERIC, GRADE_FAILED},
        {"FF", "0.30000000000000004,1e6", "0.3 1e+06", TYPE_DOUBLE, GRADE_PASSED},
        {"F", "0.30000000000004", "0.3", TYPE_DOUBLE, GRADE_FAILED},
        {"T?", "a,", "a ·", TYPE_TEXT, GRADE_PASSED},
        {"T", "~", "·", TYPE_TEXT, GRADE_FAILED},
        {"TT", "a b,c", "a b  c", TYPE_TEXT, GRADE_PASSED},
        {"T", "a  b", "a b", TYPE_TEXT, GRADE_FAILED},
        {"T", " a", "a", TYPE_TEXT, GRADE_FAILED},
        {"T", "ab   ;     ;x\ny", "ab\n(empty)\nx\\ny", TYPE_CHAR, GRADE_PASSED},
        {"T", "ab   ", "ab   ", TYPE_CHAR, GRADE_PASSED},
        {"T", "ab  c", "ab   ", TYPE_CHAR, GRADE_FAILED},
        /* printf '10\n2\n' | md5sum, and printf 'a \n' | md5sum */
        {"I rowsort", "2;10", "2 values hashing to 17fe8000e24ee6a32c6b488462abebf0", TYPE_INTEGER,
         GRADE_PASSED},
        {"I nosort", "2;10", "2 values hashing to 17fe8000e24ee6a32c6b488462abebf0", TYPE_INTEGER,
         GRADE_FAILED},
        {"I rowsort", "2;10", "3 values hashing to 17fe8000e24ee6a32c6b488462abebf0", TYPE_INTEGER,
         GRADE_FAILED},
        {"T", "a ", "1 values hashing to 0a87ab766c9cfef25681203919c6d8d8", TYPE_CHAR,
         GRADE_PASSED},
        {"T", "a", "1 values hashing to 0a87ab766c9cfef25681203919c6d8d8", TYPE_CHAR, GRADE_FAILED},
    };
    assert_grades(*state, cases, COUNT_OF(cases));
}

/* TEST-101 */
static void judges_rows_around_wildcards(void **state)
{
    static const RowsCase cases[] = {
        {"TT", "took 5 ms,b;c,d", "took <slt:ignore> ms  b\nc d", TYPE_TEXT, GRADE_PASSED},
        {"TT", "a,b;c,d", "a\n<slt:ignore>\nd", TYPE_TEXT, GRADE_PASSED},
        {"T rowsort", "b1;a2", "a<slt:ignore>\nb<slt:ignore>", TYPE_TEXT, GRADE_PASSED},
        {"T", "xab", "a<slt:ignore>b", TYPE_TEXT, GRADE_FAILED},
        {"T", "abx", "a<slt:ignore>b", TYPE_TEXT, GRADE_FAILED},
        {"T", "aba", "ab<slt:ignore>ba", TYPE_TEXT, GRADE_FAILED},
        {"T", "acb", "<slt:ignore>b<slt:ignore>c<slt:ignore>", TYPE_TEXT, GRADE_FAILED},
    };
    assert_grades(*state, cases, COUNT_OF(cases));
}

/* TEST-93 */
static void judges_column_names(void **state)
{
    Arena *arena = *state;
    const char *header = "query II colnames,rowsort";
    Outcome rows = outcome_of_rows(arena, TYPE_INTEGER, 2, "3,4;1,2");
    APPEND(arena, &rows.result.column_names, "key");
    APPEND(arena, &rows.result.column_names, "v");
    assert_int_equal(judge(arena, header, "key v\n1 2\n3 4", rows).grade, GRADE_PASSED);
    assert_int_equal(judge(arena, header, "1 2\nkey v\n3 4", rows).grade, GRADE_FAILED);
    assert_int_equal(judge(arena, header, "1 2\n3 4", rows).grade, GRADE_FAILED);
    assert_bytes(judge(arena, header, "key w\n1 2\n3 4", rows).replacement,
                 "key  v\n1    2\n3    4");
}

/* TEST-13 */
static void compares_queries_without_results(void **state)
{
    Arena *arena = *state;
    Script script = script_of(arena, "query I x\nA\n\nquery I x\nB\n\nquery I x\nC\n\n"
                                     "query I alone\nD\n");
    static const char *const values[] = {"1", "1", "2", "1"};
    static const Grade grades[] = {GRADE_PASSED, GRADE_PASSED, GRADE_FAILED, GRADE_FAILED};
    Map labels = {.arena = arena};
    for (size_t i = 0; i < COUNT_OF(values); i++) {
        Outcome outcome = outcome_of_rows(arena, TYPE_INTEGER, 1, values[i]);
        assert_int_equal(judge_outcome(arena, &labels, &script.records.items[i], &outcome).grade,
                         grades[i]);
    }
}

/* TEST-92 */
static void hints_at_the_encoding(void **state)
{
    Outcome rows = outcome_of_rows(*state, TYPE_TEXT, 1, "é");
    assert_contains(bytes_to_text(*state, judge(*state, "query T", "\xe9", rows).details),
                    "hint: this record is not in UTF-8");
}

/* TEST-8 */
static void counts_columns(void **state)
{
    Arena *arena = *state;
    Outcome pair = outcome_of_rows(arena, TYPE_INTEGER, 2, "1,2");
    Outcome no_rows = outcome_of_rows(arena, TYPE_INTEGER, 2, "");
    assert_bytes(judge(arena, "query I", "1\n2", pair).summary, "wrong number of columns");
    assert_bytes(judge(arena, "query III", "", no_rows).summary, "wrong number of columns");
    assert_bytes(judge(arena, "query I", "", (Outcome){0}).summary, "not a query");
}

/* TEST-13 */
static void holds_labelled_queries_to_one_result(void **state)
{
    Arena *arena = *state;
    Script script = script_of(arena, "query I nosort x\nA\n----\n1\n\n"
                                     "query I nosort y\nB\n----\n2\n\n"
                                     "query I nosort x\nC\n----\n1\n\n"
                                     "query I nosort x\nD\n----\n2\n");
    static const char *const values[] = {"1", "2", "1", "2"};
    static const char *const summaries[] = {
        "", "", "", "the result differs from that of line 1, also labelled x"};
    Map labels = {.arena = arena};
    for (size_t i = 0; i < COUNT_OF(values); i++) {
        Outcome outcome = outcome_of_rows(arena, TYPE_INTEGER, 1, values[i]);
        Judgement judgement = judge_outcome(arena, &labels, &script.records.items[i], &outcome);
        assert_bytes(judgement.summary, summaries[i]);
    }
}

/* CLI-5 */
static void shows_rows_aligned(void **state)
{
    Arena *arena = *state;
    Outcome outcome = outcome_of_rows(arena, TYPE_TEXT, 2, "é,1;bb,2;c,3");
    static const char diff[] = "  --- expected\n"
                               "  +++ actual\n"
                               "    é     1\n"
                               "  - long  2\n"
                               "  + bb    2\n"
                               "    c     3\n";
    assert_bytes(judge(arena, "query TT", "é\n1\nlong\n2\nc\n3", outcome).details, diff);
    assert_bytes(judge(arena, "query TT", "é 1\nlong 2\nc 3", outcome).details, diff);

    Bytes hashed = judge(arena, "query TT", "6 values hashing to 0", outcome).details;
    assert_non_null(strstr(bytes_to_text(arena, hashed), "rows:\n    é   1\n    bb  2\n"));
}

static BytesList numbers(Arena *arena, size_t first, size_t end)
{
    BytesList lines = {0};
    for (size_t number = first; number < end; number++)
        APPEND(arena, &lines, bytes_of_text(arena_format(arena, "%zu", number)));
    return lines;
}

/* CLI-5 */
static void keeps_a_diff_short(void **state)
{
    Arena *arena = *state;
    BytesList actual = numbers(arena, 1, 20000);
    actual.items[499] = bytes_of_text("x");
    Buffer out = {.arena = arena};
    diff_format(&out, numbers(arena, 0, 20000), actual);
    assert_string_equal(buffer_text(&out), "  --- expected\n  +++ actual\n"
                                           "  - 0\n    1\n    2\n    3\n    ...\n"
                                           "    497\n    498\n    499\n  - 500\n  + x\n"
                                           "    501\n    502\n    503\n    ...\n");

    out.size = 0;
    diff_format(&out, numbers(arena, 0, 20000), numbers(arena, 20000, 40000));
    BytesList lines = split_lines(arena, buffer_bytes(&out));
    assert_int_equal(lines.count, 43);
    assert_bytes(lines.items[22], "  + 20000");
    assert_bytes(LAST(lines), "    ... and more differences");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(judges_statements),
        ARENA_TEST(judges_errors),
        ARENA_TEST(judges_rows),
        ARENA_TEST(judges_rows_around_wildcards),
        ARENA_TEST(judges_column_names),
        ARENA_TEST(compares_queries_without_results),
        ARENA_TEST(hints_at_the_encoding),
        ARENA_TEST(counts_columns),
        ARENA_TEST(holds_labelled_queries_to_one_result),
        ARENA_TEST(shows_rows_aligned),
        ARENA_TEST(keeps_a_diff_short),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
