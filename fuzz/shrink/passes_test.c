#include <string.h>

#include "fuzz/shrink/orphans.h"
#include "fuzz/shrink/reductions.h"
#include "fuzz/shrink/soundness.h"
#include "harness/script/script_fixture.h"

static Sketch *sketch_of(Arena *arena, const char *text)
{
    Script script = script_of(arena, text);
    Sketch sketch = sketch_of_script(arena, &script);
    return sketch_copy(arena, &sketch);
}

static const char *text_of(Arena *arena, const Sketch *sketch)
{
    return bytes_to_text(arena, sketch_text(arena, sketch));
}

/* The texts of all its proposals, one after another. */
static const char *proposals_of(Arena *arena, Reduction *pass, const char *text)
{
    const Sketch *base = sketch_of(arena, text);
    Proposals proposals = {arena, base, base->blocks.count, .fewest_nodes = 1, .most = SIZE_MAX};
    pass(&proposals);
    Buffer all = {.arena = arena};
    EACH(sketch, proposals.made)
        buffer_append(&all, sketch_text(arena, *sketch));
    return buffer_text(&all);
}

static void a_sketch_keeps_all_but_comments(void **state)
{
    const char *kept = "cluster nodes=4 faults=light\n\n"
                       "session a gateway=2\n\n"
                       "start a\nSELECT 1\n\n"
                       "await a\nquery I\n----\n1\n\n"
                       "client\nBEGIN\n  2: SELECT 'a: b'\nCOMMIT\n\n"
                       "check model\n";
    assert_string_equal(text_of(*state, sketch_of(*state, kept)), kept);
    assert_string_equal(text_of(*state, sketch_of(*state, "# a\ncluster seed=7 # b\n\n"
                                                          "onlyif mysql\nstatement ok\nUSE x\n\n"
                                                          "sleep 1s spec=TEST-56\nsettle\n")),
                        "cluster nodes=3\n\nsleep 1s\nsettle\n");
}

static void syntax_is_dropped_hoisted_and_made_constant(void **state)
{
    static const char *const cases[][2] = {
        {"SELECT a, b FROM t WHERE c ORDER BY a", "SELECT b FROM t WHERE c ORDER BY a"},
        {"SELECT a, b FROM t WHERE c ORDER BY a", "SELECT a, b FROM t ORDER BY a"},
        {"SELECT a FROM t WHERE a BETWEEN 1 AND 2 AND b", "SELECT a FROM t WHERE b"},
        {"SELECT a FROM t LEFT JOIN u ON a = b", "SELECT a FROM t"},
        {"SELECT a FROM t LEFT JOIN u ON a = b", "SELECT a FROM u"},
        {"SELECT a FROM t LEFT JOIN u ON a = b", "SELECT a FROM t JOIN u ON a = b"},
        {"SELECT 1 FROM (SELECT b FROM u) s", "SELECT b FROM u"},
        {"SELECT 1 FROM (SELECT b FROM u) s", "SELECT 1 FROM u s"},
        {"SELECT 2 * coalesce(t.a, b + 1)", "SELECT 2 * b + 1"},
        {"SELECT CASE WHEN a THEN 'x, y' ELSE 'it''s' END", "SELECT 'it''s'"},
        {"SELECT a FROM t WHERE lower(b) IS DISTINCT FROM c", "SELECT a FROM t WHERE true"},
        {"SELECT $x$(, 1$x$, a+-- (\nb /* /* ( */ */", "SELECT $x$(, 1$x$"},
        {"SELECT 1 UNION ALL SELECT 2", "SELECT 2"},
        {"CREATE TABLE t (a int NOT NULL CHECK (a > 0))", "CREATE TABLE t (a int NOT NULL)"},
    };
    Arena *arena = *state;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *all =
            proposals_of(arena, drop_syntax, arena_format(arena, "query model\n%s\n", cases[i][0]));
        assert_contains(all, arena_format(arena, "model\n%s\n", cases[i][1]));
        assert_null(strstr(all, "SELECT FROM"));
    }
}

static void a_column_goes_with_its_values(void **state)
{
    assert_contains(proposals_of(*state, drop_columns,
                                 "statement ok\nCREATE TABLE t (a int, b text)\n\n"
                                 "statement ok\nINSERT INTO t VALUES (1, 'x'), (-2, 'y')\n\n"
                                 "statement ok\nINSERT INTO t (b, a) VALUES ('z', abs(3))\n"),
                    "CREATE TABLE t (b text)\n\nstatement ok\nINSERT INTO t VALUES ('x'), ('y')\n\n"
                    "statement ok\nINSERT INTO t (b) VALUES ('z')\n");
}

static void nodes_are_renumbered(void **state)
{
    assert_contains(proposals_of(*state, drop_nodes,
                                 "cluster nodes=4 gateway=4\nlayout t split=(3) nodes=(2, 3)\n"
                                 "pause n4 at=(message-sent@n3, to=4, nth=4) for=4s\n"),
                    "cluster nodes=3 gateway=3\n\nlayout t split=(3) nodes=(1, 2)\n"
                    "pause n3 at=(message-sent@n2, to=3, nth=4) for=4s\n");
}

static void a_node_that_joins_becomes_a_founder(void **state)
{
    assert_contains(
        proposals_of(*state, drop_growth, "cluster nodes=1\nadd-node\nadd-node via=n2\nsleep 1s\n"),
        "cluster nodes=2\n\nadd-node via=n2\n");
}

/* DIALOGUE-5 */
static void a_dialogue_that_loses_a_line_claims_less(void **state)
{
    assert_contains(proposals_of(*state, drop_messages, "dialogue\nSame\nFlush\nSame\nSync\n"),
                    "dialogue errors=(any, 57)\nSync\n");
}

static void a_dropped_statement_leaves_its_turn_to_the_next(void **state)
{
    assert_contains(proposals_of(*state, drop_statements,
                                 "client\nBEGIN\n3: SELECT 1\nSELECT 2\nCOMMIT\n\ncheck model\n"),
                    "client\nBEGIN\n  3: SELECT 2\nCOMMIT\n");
}

static bool may_block(Arena *arena, const char *before, const char *after)
{
    return edit_may_block(arena, sketch_of(arena, before), sketch_of(arena, after));
}

#define READ "query model\nSELECT * FROM t\n\n"
#define WRITE_IN_A "session a\n\non a\nstatement ok\nBEGIN\n\non a\nstatement ok\nDELETE FROM t\n\n"

/* SHRINK-9 */
static void nothing_is_left_to_wait_for_ever(void **state)
{
    Arena *arena = *state;
    assert_true(may_block(arena, "pause n1\nheal\n" READ, "pause n1\n" READ));
    assert_false(may_block(arena, "pause n1\nheal\n" READ, READ));
    assert_true(may_block(arena, "pause n1 for=1s\n" READ, "pause n1\n" READ));
    assert_true(may_block(arena, "pause n2\n" READ, "cluster nodes=2\npause n2\n" READ));
    assert_false(
        may_block(arena, "pause n2 for=1s\n" READ, "cluster nodes=2\npause n2 for=1s\n" READ));
    assert_true(
        may_block(arena, WRITE_IN_A "on a\nstatement ok\nCOMMIT\n\n" READ, WRITE_IN_A READ));
    assert_true(may_block(arena, WRITE_IN_A "on a\nstatement ok\n-- and so to bed\nEND\n\n" READ,
                          WRITE_IN_A READ));
    assert_true(may_block(arena, WRITE_IN_A "on a\nstatement ok\nCOMMIT AND NO CHAIN\n\n" READ,
                          WRITE_IN_A "on a\nstatement ok\nROLLBACK\nTO x\n\n" READ));
}

#define CREATE "statement ok\nCREATE TABLE t (k int)\n\n"

/* SHRINK-18 */
static void a_table_stays_while_it_is_used(void **state)
{
    Arena *arena = *state;
    const Sketch *before = sketch_of(arena, CREATE READ "query model\nSELECT 1 AS t\n");
    assert_true(edit_orphans_statement(arena, before, sketch_of(arena, READ)));
    assert_false(edit_orphans_statement(arena, before, sketch_of(arena, CREATE READ)));
    assert_false(
        edit_orphans_statement(arena, before, sketch_of(arena, "query model\nSELECT 1 AS t\n")));
}

/* SHRINK-10 */
static void a_checker_limits_the_edits(void **state)
{
    Arena *arena = *state;
    const Sketch *bank = sketch_of(arena, "cluster faults=heavy\npause n1 for=1s\n"
                                          "client gateway=2 pause=1s\nSELECT 1\n\n"
                                          "client\n5ms: SELECT 2\n\ncheck bank\n");
    assert_int_equal(sketch_freedom(arena, bank), FREE_TO_DROP_WHOLE);
    assert_int_equal(sketch_freedom(arena, sketch_of(arena, READ)), FREE_TO_EDIT);
    assert_string_equal(text_of(arena, sketch_becalmed(arena, bank)),
                        "cluster nodes=1 distsql=off\n\nclient\n1: SELECT 1\n\n"
                        "client\n2: SELECT 2\n\ncheck bank\n");
}

static void durations_are_round(void **state)
{
    assert_string_equal(duration_phrase(*state, 1), "1us");
    assert_string_equal(duration_phrase(*state, 1234567), "1300us");
    assert_string_equal(duration_phrase(*state, 1999 * MILLISECONDS), "2s");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(a_sketch_keeps_all_but_comments),
        ARENA_TEST(syntax_is_dropped_hoisted_and_made_constant),
        ARENA_TEST(a_column_goes_with_its_values),
        ARENA_TEST(nodes_are_renumbered),
        ARENA_TEST(a_node_that_joins_becomes_a_founder),
        ARENA_TEST(a_dialogue_that_loses_a_line_claims_less),
        ARENA_TEST(a_dropped_statement_leaves_its_turn_to_the_next),
        ARENA_TEST(nothing_is_left_to_wait_for_ever),
        ARENA_TEST(a_table_stays_while_it_is_used),
        ARENA_TEST(a_checker_limits_the_edits),
        ARENA_TEST(durations_are_round),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
