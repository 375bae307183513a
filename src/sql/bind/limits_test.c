/* Statements at the limits, beyond them, and merely long. */
#include "base/base_fixture.h"

#include "host/sim/simulator_fixture.h"
#include "sql/bind/bind_fixture.h"

/* A statement made of a head, a repeated item, and a tail. Each # in the item is its number. */
typedef struct Pattern {
    const char *head;
    const char *item;
    const char *tail;
} Pattern;

static const char *expand(Arena *arena, Pattern pattern, size_t count)
{
    Buffer sql = {.arena = arena};
    buffer_append_text(&sql, pattern.head);
    for (size_t number = 1; number <= count; number++) {
        for (const char *next = pattern.item; *next; next++) {
            if (*next == '#')
                integer_format(&sql, (int64_t)number);
            else
                buffer_append_byte(&sql, (uint8_t)*next);
        }
    }
    buffer_append_text(&sql, pattern.tail);
    return buffer_text(&sql);
}

static Error *bind_sql(Runtime *runtime, Arena *arena, const char *sql)
{
    TestCatalog *catalog = test_catalog_create(arena, "CREATE TABLE t (a int PRIMARY KEY)");
    test_catalog_use_runtime(catalog, runtime);
    BoundStatement bound = {0};
    return test_catalog_bind(catalog, sql, &bound);
}

static Error *check_limits(Runtime *runtime, void *arena)
{
    static const struct {
        Pattern pattern;
        size_t most;
        const char *sqlstate;
    } limits[] = {
        {{"SELECT FROM t", ", t t#", ""}, MAX_FROM_ITEMS - 1, "54000"},
        {{"SELECT true", " OR EXISTS (SELECT)", ""}, MAX_SUBQUERIES, "54000"},
        {{"SELECT HAVING 0 IN (0", ", max(#)", ")"}, MAX_STATEMENT_COLUMNS / 2, "54000"},
        {{"SELECT 0", ", #", ""}, MAX_SELECT_LIST_ITEMS - 1, "54011"},
        {{"SELECT a FROM t ORDER BY a", ", a + #", ""}, MAX_SELECT_LIST_ITEMS - 1, "54011"},
        {{"CREATE TABLE x (a int", ", c# int", ")"}, MAX_TABLE_COLUMNS - 1, "54011"},
        {{"CREATE TABLE x (a int", ", c# int UNIQUE", ")"}, MAX_TABLE_INDEXES - 1, "54000"},
        {{"CREATE INDEX ON t (a", ", a", ")"}, MAX_INDEX_COLUMNS - 1, "54011"},
    };
    for (size_t i = 0; i < COUNT_OF(limits); i++) {
        Pattern pattern = limits[i].pattern;
        assert_ok(bind_sql(runtime, arena, expand(arena, pattern, limits[i].most)));
        assert_sqlstate(bind_sql(runtime, arena, expand(arena, pattern, limits[i].most + 1)),
                        limits[i].sqlstate);
        arena_reset(arena);
    }
    return NULL;
}

/* BIND-30 */
static void each_limit_is_exact(void **state)
{
    assert_runs_under_seeds(1, 1, check_limits, *state);
}

static const char *nest(Arena *arena, const char *opening, const char *closing, size_t depth)
{
    const char *head = expand(arena, (Pattern){"", opening, "true"}, depth);
    return expand(arena, (Pattern){head, closing, ""}, depth);
}

static Error *check_expansion(Runtime *runtime, void *arena)
{
    static const char *const doublings[][2] = {
        {"(", " BETWEEN false AND true)"},
        {"(", " IN (a = 1, a = 2))"},
        {"NULLIF(", ", false)"},
        {"CASE ", " WHEN true THEN false WHEN false THEN true END"},
    };
    for (size_t i = 0; i < COUNT_OF(doublings); i++) {
        const char *large = nest(arena, doublings[i][0], doublings[i][1], 15);
        const char *vast = nest(arena, doublings[i][0], doublings[i][1], 100);
        Pattern conditions = {"SELECT ", arena_format(arena, "%s, ", large), "1 FROM t"};
        assert_ok(bind_sql(runtime, arena, expand(arena, conditions, 1)));
        assert_sqlstate(bind_sql(runtime, arena, expand(arena, conditions, 50)), "54001");
        assert_sqlstate(bind_sql(runtime, arena, arena_format(arena, "SELECT %s FROM t", vast)),
                        "54001");
    }
    return NULL;
}

/* BIND-31 */
static void shared_operands_count_each_time(void **state)
{
    assert_runs_under_seeds(1, 1, check_expansion, *state);
}

static Error *check_deepest(Runtime *runtime, void *arena)
{
    const char *subqueries = nest(arena, "(SELECT a = 1 AND ", ")", MAX_SYNTAX_DEPTH / 3 - 1);
    const char *tests = nest(arena, "(", " IS NOT TRUE)", MAX_SYNTAX_DEPTH - 2);
    assert_ok(bind_sql(runtime, arena, arena_format(arena, "SELECT %s FROM t", subqueries)));
    assert_ok(bind_sql(runtime, arena, arena_format(arena, "SELECT %s GROUP BY 1", tests)));
    return NULL;
}

/* PARSE-7 */
static void the_deepest_statements_fit_a_fiber(void **state)
{
    assert_runs_under_seeds(1, 1, check_deepest, *state);
}

static size_t bytes_to_bind(Runtime *runtime, Pattern pattern, size_t count)
{
    Heap *heap = heap_create();
    Arena *arena = arena_create(heap);
    assert_ok(bind_sql(runtime, arena, expand(arena, pattern, count)));
    size_t bytes = heap_live_bytes(heap);
    heap_destroy(heap);
    return bytes;
}

/* Memory is measured. Quadratic time at this length would outlast the limit on a test. */
static Error *check_long_lists(Runtime *runtime, void *unused)
{
    (void)unused;
    static const Pattern lists[] = {
        {"SELECT a FROM t GROUP BY a HAVING false", " OR a = #", ""},
        {"SELECT a FROM t WHERE a IN (0", ", #", ")"},
        {"SELECT a FROM t WHERE 0 IN (a", ", a + #", ")"},
        {"VALUES (0.5)", ", (#)", ""},
        {"SELECT", " UNION SELECT WHERE # > 0", ""},
        {"INSERT INTO t VALUES (0)", ", ('#')", ""},
    };
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        size_t for_a_tenth = bytes_to_bind(runtime, lists[i], 10000);
        assert_in_range(bytes_to_bind(runtime, lists[i], 100000), for_a_tenth, 15 * for_a_tenth);
    }
    return NULL;
}

/* BIND-32 */
static void long_lists_are_linear(void **state)
{
    assert_runs_under_seeds(1, 1, check_long_lists, *state);
}

/* Each view reads the one before it, once or twice. */
static Error *bind_view_chain(Runtime *runtime, Arena *arena, size_t count, bool doubles)
{
    Buffer sql = {.arena = arena};
    buffer_append_text(&sql, "CREATE VIEW v0 AS TABLE t;");
    for (size_t i = 0; i < count; i++) {
        buffer_format(&sql, "CREATE VIEW v%zu AS SELECT x.a FROM v%zu x", i + 1, i);
        if (doubles)
            buffer_format(&sql, ", v%zu y", i);
        buffer_append_byte(&sql, ';');
    }
    buffer_format(&sql, "TABLE v%zu", count);
    return bind_sql(runtime, arena, buffer_text(&sql));
}

static Error *check_view_chains(Runtime *runtime, void *arena)
{
    assert_ok(bind_view_chain(runtime, arena, MAX_SYNTAX_DEPTH / 2 - 2, false));
    assert_sqlstate(bind_view_chain(runtime, arena, MAX_SYNTAX_DEPTH / 2, false), "54001");
    assert_sqlstate(bind_view_chain(runtime, arena, 60, true), "54000");
    return NULL;
}

/* VIEW-6 */
static void views_count_against_the_limits(void **state)
{
    assert_runs_under_seeds(1, 1, check_view_chains, *state);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(each_limit_is_exact),
        ARENA_TEST(shared_operands_count_each_time),
        ARENA_TEST(the_deepest_statements_fit_a_fiber),
        ARENA_TEST(long_lists_are_linear),
        ARENA_TEST(views_count_against_the_limits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
