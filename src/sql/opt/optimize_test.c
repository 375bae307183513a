/* What plan texts cannot show: limits, invariants and spans. The plans are in testdata/opt. */
#include "base/base_fixture.h"

#include <math.h>

#include "sql/bind/bind_fixture.h"
#include "sql/catalog/keys.h"
#include "sql/expr/evaluate.h"
#include "sql/opt/build.h"
#include "sql/opt/columns.h"
#include "sql/opt/optimize.h"
#include "sql/opt/rule.h"
#include "sql/types/encoding.h"

static const char schema[] =
    "CREATE TABLE t (k int PRIMARY KEY, a int, b int, c int); CREATE INDEX ON t (a, b);"
    "CREATE TABLE u (k int PRIMARY KEY, x int, y int)";

static Error *find_same(void *context, Arena *arena, uint32_t table, const TableStatistics **found)
{
    (void)arena;
    (void)table;
    *found = context;
    return NULL;
}

/* Every table has these statistics. */
static OptimizerOptions with_statistics(TableStatistics *statistics)
{
    return (OptimizerOptions){.statistics = {find_same, statistics}};
}

static Error *optimize_with(Arena *arena, TestCatalog *catalog, const char *sql,
                            OptimizerOptions options, QueryPlan *plan)
{
    BoundStatement bound = {0};
    assert_ok(test_catalog_bind(catalog, sql, &bound));
    return optimize_query(arena, &bound.query, &options, plan);
}

static Error *optimize_in(Arena *arena, TestCatalog *catalog, const char *sql, QueryPlan *plan)
{
    return optimize_with(arena, catalog, sql, (OptimizerOptions){0}, plan);
}

static QueryPlan plan_of(Arena *arena, const char *sql)
{
    QueryPlan plan = {0};
    assert_ok(optimize_in(arena, test_catalog_create(arena, schema), sql, &plan));
    return plan;
}

static const PlanNode *find_node(const PlanNode *node, PlanKind kind)
{
    while (node->kind != kind) {
        node = node->input;
        assert_non_null(node);
    }
    return node;
}

static void check_expr(Arena *arena, const PlanNode *node, const Expr *expr, Bitset available)
{
    assert_true(bitset_is_subset(expr_columns(arena, expr), available));
    assert_true(node->is_correlated || !expr_contains(expr, EXPR_OUTER));
    assert_true(node->kind == PLAN_FILTER || node->kind == PLAN_RENDER ||
                node->kind == PLAN_HASH_JOIN || node->kind == PLAN_LATERAL ||
                !expr_contains_correlated_subquery(expr));
}

/* Checks what plan_node.h promises, and gives the node's columns. */
static Bitset check_contract(Arena *arena, const PlanNode *node)
{
    if (!node)
        return (Bitset){0};
    Bitset columns = columns_of_list(arena, node->columns);
    assert_int_equal(bitset_count(columns), node->columns.count);
    assert_true(bitset_equal(columns_with_ordering(arena, columns, node->ordering), columns));
    assert_true(node->estimated_rows >= 0 && node->estimated_rows <= 1e18 && isfinite(node->cost));
    if (node->kind == PLAN_SCAN || node->kind == PLAN_INDEX_JOIN)
        assert_false(node->is_correlated);
    assert_true(node->is_correlated || !node->input || !node->input->is_correlated);
    assert_true(node->is_correlated || !node->right || !node->right->is_correlated);

    Bitset left = check_contract(arena, node->input);
    Bitset right = check_contract(arena, node->right);
    Bitset available = columns_with_list(arena, bitset_union(arena, left, right), node->fetched);
    if (node->kind == PLAN_LATERAL)
        available = columns;
    assert_true(bitset_is_subset(columns_of_list(arena, node->keys), left));
    assert_true(bitset_is_subset(columns_of_list(arena, node->right_keys), right));
    if (node->condition)
        check_expr(arena, node, node->condition, available);
    EACH(expr, node->expressions)
        check_expr(arena, node, *expr, available);
    EACH(row, node->rows) {
        EACH(cell, *row)
            check_expr(arena, node, *cell, available);
    }
    return columns;
}

static const char *const queries[] = {
    "SELECT a + NULL, 1 + 1, CASE WHEN true THEN a END, coalesce(NULL, b) FROM t",
    "SELECT c FROM t WHERE NOT (a <> 1 OR false) AND (b = 1 OR b = 1 AND c = 2) ORDER BY b",
    "SELECT 1 FROM (SELECT max(a) FROM t) s, (SELECT * FROM u LIMIT 0) e",
    "SELECT * FROM (SELECT a + 1 AS s FROM t WHERE b = 1 GROUP BY a) g WHERE s = 1.0",
    "SELECT 1 FROM t, u, u w WHERE a + 1 = u.x AND u.y = w.y AND w.x = 1 ORDER BY c LIMIT 1",
    "SELECT 1 FROM t LEFT JOIN u ON x = (SELECT a) WHERE b = 1 AND EXISTS (SELECT y)",
    "SELECT (SELECT 1 FROM (SELECT * FROM u WHERE x = a) s JOIN u ON s.y = (SELECT b)) FROM t",
    "SELECT (SELECT max(p) FROM (VALUES (a), ((SELECT b))) v (p)) FROM t",
    "SELECT * FROM (SELECT a FROM t EXCEPT SELECT x FROM u) q WHERE a = 1",
    "SELECT 1 FROM (SELECT a, generate_series(1, b) FROM t) q WHERE a = 1",
    "SELECT r FROM (SELECT a, rank() OVER (PARTITION BY a) r FROM t) q WHERE a = 1",
    "SELECT DISTINCT t.k, (SELECT y FROM u WHERE u.k = a) FROM t WHERE k IS NOT NULL",
    "SELECT a FROM t LEFT JOIN u ON a = x LEFT JOIN u w ON w.k = b WHERE u.y > 0 AND a = 1",
    "SELECT * FROM (SELECT k, a + 1 FROM t ORDER BY b) s WHERE k > 0 LIMIT 1",
    "SELECT * FROM t LEFT JOIN u ON a = x ORDER BY a LIMIT 2",
    "SELECT * FROM t WHERE k = 1 LIMIT 2",
    "SELECT k FROM t WHERE k IN (SELECT x FROM u) AND c < (SELECT count(*) FROM u WHERE y = b)",
    "SELECT a, count(*), (SELECT min(a) FROM t) FROM t GROUP BY a",
    "SELECT (SELECT max(p) FROM (VALUES ((SELECT a + x FROM u))) v (p)) FROM t",
    "SELECT 1 FROM t JOIN u ON a < (SELECT sum(w.y) FROM u w WHERE w.x < u.x)",
    "SELECT y FROM t LEFT JOIN LATERAL (SELECT y FROM u WHERE x = a ORDER BY y LIMIT 2) s ON y > b",
    "SELECT 1 FROM t JOIN u ON c = u.k WHERE a = 1 AND x = 2 OR a = 3 AND x = 4",
    "SELECT s FROM u JOIN (SELECT a, sum(c) s FROM t GROUP BY a) g ON a = x WHERE u.k = 1",
};

static void check_plan(Arena *arena, const QueryPlan *plan)
{
    check_contract(arena, plan->root);
    EACH(subquery, plan->subqueries)
        check_contract(arena, subquery->root);
}

static void test_every_rule_fires_and_keeps_the_contract(void **state)
{
    Arena *arena = *state;
    Map fired = {.arena = arena};
    for (size_t i = 0; i < COUNT_OF(queries); i++) {
        QueryPlan plan = plan_of(arena, queries[i]);
        check_plan(arena, &plan);
        EACH(name, plan.fired_rules)
            map_put(&fired, bytes_of_text(*name), arena);
    }
    RuleInfoList rules = rule_list(arena);
    EACH(rule, rules) {
        if (!map_get(&fired, bytes_of_text(rule->name)))
            fail_msg("%s never fired", rule->name);
    }
}

/* OPT-80 */
static void test_a_rule_that_is_off_never_fires(void **state)
{
    Arena *arena = *state;
    TestCatalog *catalog = test_catalog_create(arena, schema);
    RuleInfoList rules = rule_list(arena);
    EACH(rule, rules) {
        OptimizerOptions options = {0};
        Error *error = rule_set_of_names(arena, (TextList){.items = &rule->name, .count = 1},
                                         &options.disabled);
        assert_true((error != NULL) == (rule->switched == SWITCHED_BY_NOBODY));
        for (size_t i = 0; !error && i < COUNT_OF(queries); i++) {
            QueryPlan plan = {0};
            assert_ok(optimize_with(arena, catalog, queries[i], options, &plan));
            check_plan(arena, &plan);
            EACH(name, plan.fired_rules)
                assert_string_not_equal(*name, rule->name);
        }
    }
}

/* How many different plans 200 whims give. None may cost much more than the best. */
static size_t count_varied_plans(Arena *arena, const char *sql, bool may_be_dear)
{
    BoundStatement bound = {0};
    assert_ok(test_catalog_bind(test_catalog_create(arena, schema), sql, &bound));
    OptimizerOptions options = {0};
    QueryPlan best = {0};
    assert_ok(optimize_query(arena, &bound.query, &options, &best));
    Map seen = {.arena = arena};
    for (uint64_t whim = 1; whim <= 200; whim++) {
        QueryPlan plan = best;
        assert_ok(optimize_by_whim(arena, &bound.query, &options,
                                   (PlanWhim){.bits = whim, .may_be_dear = may_be_dear}, &plan));
        check_plan(arena, &plan);
        assert_true(plan.root->cost <= 2 * best.root->cost + (may_be_dear ? 2e6 : 0));
        Buffer text = {.arena = arena};
        query_plan_format(&text, &plan, (PlanDetails){0});
        map_entry(&seen, buffer_bytes(&text));
    }
    return seen.entries.count;
}

/* OPT-81, OPT-82 */
static void test_whims_vary_plans_within_a_bound(void **state)
{
    const char *join = "SELECT a, count(*) FROM t, u, u w WHERE b = u.k AND u.x = w.k";
    const char *safe = arena_format(*state, "%s GROUP BY a", join);
    assert_true(count_varied_plans(*state, safe, true) > 30);
    assert_in_range(count_varied_plans(*state, safe, false), 2,
                    count_varied_plans(*state, safe, true) - 1);
    assert_int_equal(
        count_varied_plans(*state, arena_format(*state, "%s AND 1 / c = 1 GROUP BY a", join), true),
        1);
}

/* OPT-1 */
static void test_equal_operators_are_one_group(void **state)
{
    Memo *memo = memo_create(*state, (ColumnInfoList){0});
    Operator values = {.kind = PLAN_VALUES};
    APPEND(memo->arena, &values.columns, memo_add_column(memo, "a", type_of(TYPE_INTEGER)));
    Operator limit = {.kind = PLAN_LIMIT, .input = memo_intern(memo, &values), .limit = 1};
    assert_ptr_equal(memo_intern(memo, &values), limit.input);

    Group *group = memo_intern(memo, &limit);
    memo_add_member(memo, group, &limit);
    assert_int_equal(group->members.count, 1);
    limit.offset = 1;
    assert_ptr_not_equal(memo_intern(memo, &limit), group);
}

/* A query of `count` tables, each joined to the next if `is_chained`, but not listed so. */
static const char *many_tables(Arena *arena, int count, bool is_chained)
{
    Buffer sql = {.arena = arena};
    buffer_append_text(&sql, "SELECT 1 FROM u u0");
    for (int i = 1; i < count; i++)
        buffer_format(&sql, ", u u%d", i * 7 % count);
    buffer_append_text(&sql, " WHERE u0.y = 1");
    for (int i = 1; is_chained && i < count; i++)
        buffer_format(&sql, " AND u%d.x = u%d.k", i - 1, i);
    return buffer_text(&sql);
}

static size_t count_keyed_joins(const PlanNode *node)
{
    if (!node)
        return 0;
    return (node->keys.count > 0) + count_keyed_joins(node->input) + count_keyed_joins(node->right);
}

/* OPT-35 */
static void test_many_tables_join_without_a_cross_product(void **state)
{
    for (int count = 64; count <= 128; count += 64) {
        QueryPlan plan = plan_of(*state, many_tables(*state, count, true));
        assert_int_equal(count_keyed_joins(plan.root), count - 1);
        check_contract(*state, plan.root);
    }
}

/* OPT-3 */
static void test_estimates_stay_finite(void **state)
{
    TestCatalog *catalog = test_catalog_create(*state, schema);
    for (int is_huge = 0; is_huge <= 1; is_huge++) {
        TableStatistics statistics = {.row_count = is_huge ? UINT64_MAX : 0};
        QueryPlan plan = {0};
        assert_ok(optimize_with(*state, catalog, many_tables(*state, 64, false),
                                with_statistics(&statistics), &plan));
        check_contract(*state, plan.root);
        assert_true(plan.root->estimated_rows == (is_huge ? 1e18 : 1));
    }
}

/* OPT-5 */
static void test_too_many_relations_are_refused(void **state)
{
    TestCatalog *catalog = test_catalog_create(*state, schema);
    QueryPlan plan = {0};
    int most = MAX_RELATIONS / 2 - 1;
    assert_ok(optimize_in(*state, catalog, many_tables(*state, most, true), &plan));
    assert_sqlstate(optimize_in(*state, catalog, many_tables(*state, most + 1, true), &plan),
                    SQLSTATE_STATEMENT_TOO_COMPLEX);
}

/* OPT-23 */
static void test_inlining_does_not_double_without_end(void **state)
{
    const char *sql = "SELECT a FROM t";
    for (int i = 0; i < 40; i++)
        sql = arena_format(*state, "SELECT a + a AS a FROM (%s) s", sql);
    QueryPlan plan = plan_of(*state, arena_format(*state, "%s WHERE a = 1", sql));
    assert_in_range(find_node(plan.root, PLAN_FILTER)->condition->size, 64, 128);
}

/* OPT-44 */
static void test_subqueries_after_simplification(void **state)
{
    QueryPlan plan = plan_of(*state, "SELECT (SELECT 1) FROM (SELECT a, (SELECT b) FROM t) s");
    assert_null(plan.subqueries.items[0].root);
    assert_non_null(plan.subqueries.items[1].root);

    plan = plan_of(
        *state,
        "SELECT (SELECT x FROM u WHERE y = a + NULL OR x = 1) FROM (SELECT a FROM t ORDER BY b) s");
    assert_true(plan.subqueries.items[0].is_correlated);
    assert_true(expr_is_correlated_subquery(plan.root->expressions.items[0]));
}

static const char *even_numbers(Arena *arena, int count)
{
    Buffer list = {.arena = arena};
    for (int i = 0; i < count; i++)
        buffer_format(&list, "%s%d", i > 0 ? ", " : "", 2 * i);
    return buffer_text(&list);
}

static size_t span_count(Arena *arena, int a_count, int b_count)
{
    const char *a_list = even_numbers(arena, a_count);
    const char *b_list = even_numbers(arena, b_count);
    TestCatalog *catalog = test_catalog_create(arena, schema);
    TableStatistics statistics = {.row_count = 1000000};
    for (uint32_t id = 0; id <= 4; id++)
        APPEND(arena, &statistics.columns, {.id = id, .distinct_count = 1000000});
    QueryPlan plan = {0};
    const char *sql =
        arena_format(arena, "SELECT k FROM t WHERE a IN (%s) AND b IN (%s)", a_list, b_list);
    assert_ok(optimize_with(arena, catalog, sql, with_statistics(&statistics), &plan));
    const PlanNode *scan = find_node(plan.root, PLAN_SCAN);
    assert_true(scan->is_constrained);
    return scan->spans.count;
}

/* OPT-39 */
static void test_spans_are_bounded(void **state)
{
    assert_int_equal(span_count(*state, 32, 32), 1024);
    assert_int_equal(span_count(*state, 32, 33), 32);
    assert_int_equal(span_count(*state, 1024, 2), 1024);
    assert_int_equal(span_count(*state, 1025, 2), 1);
}

static const Expr *substitute_value(void *constant, const Expr *expr)
{
    return expr->kind == EXPR_COLUMN ? constant : expr;
}

/* Whether the condition, which reads one column, holds for that value. */
static bool passes(Arena *arena, const Expr *condition, Value value)
{
    const Expr *constant = expr_constant(arena, type_of(TYPE_INTEGER), value);
    const Expr *closed = expr_rewrite(arena, condition, substitute_value, (void *)constant);
    Value truth = {0};
    assert_ok(evaluate_scalar(&(Evaluator){.arena = arena}, closed, &truth));
    return !truth.is_null && truth.integer;
}

static bool is_scanned(Arena *arena, const PlanNode *scan, Value value)
{
    SortKey first = scan->index->keys.items[0];
    Buffer key = {.arena = arena};
    buffer_append(&key, index_span(arena, scan->table, scan->index).start);
    key_encode(&key, TYPE_INTEGER, &value, first.descending, first.nulls_first);
    key_encode(&key, TYPE_BIGINT, &(Value){.integer = 1}, false, false);
    EACH(span, scan->spans) {
        if (span_contains(*span, buffer_bytes(&key)))
            return true;
    }
    return false;
}

static void check_spans_are_exact(Arena *arena, TestCatalog *catalog, const char *condition)
{
    QueryPlan plan = {0};
    const char *sql = arena_format(arena, "SELECT a FROM s WHERE %s", condition);
    assert_ok(optimize_in(arena, catalog, sql, &plan));
    const PlanNode *scan = plan.root;
    assert_int_equal(scan->kind, PLAN_SCAN);

    sql = arena_format(arena, "SELECT %s FROM s", condition);
    assert_ok(optimize_in(arena, catalog, sql, &plan));
    const Expr *test = find_node(plan.root, PLAN_RENDER)->expressions.items[0];
    for (size_t i = 1; i < scan->spans.count; i++)
        assert_true(bytes_compare(scan->spans.items[i - 1].end, scan->spans.items[i].start) <= 0);
    for (int64_t number = -3; number <= 9; number++) {
        Value value = {.is_null = number == 9, .integer = number};
        if (is_scanned(arena, scan, value) != passes(arena, test, value))
            fail_msg("the spans of %s are wrong about %d", condition, (int)number);
    }
}

/* OPT-31 */
static void test_spans_hold_the_rows_that_pass(void **state)
{
    static const char *const directions[] = {"", "DESC", "NULLS FIRST", "DESC NULLS LAST"};
    static const char *const conditions[] = {
        "a = 0",
        "a < 2",
        "a <= -1",
        "2 < a",
        "a >= 2 AND a < 5000000000",
        "a IS NULL OR a = 3",
        "a IS NOT NULL",
        "a IS NOT DISTINCT FROM NULL",
        "a IN (5, 1, NULL, 1, 2)",
        "a < 0 OR a > 6",
        "(a < 1 OR a > 4) AND a IN (-2, 0, 1, 4, 5) AND a > -2",
        "a BETWEEN 1 AND 3 OR a BETWEEN 2 AND 4 OR a > 4 AND a < 6",
    };
    for (size_t i = 0; i < COUNT_OF(directions); i++) {
        const char *create =
            arena_format(*state, "CREATE TABLE s (a int); CREATE INDEX ON s (a %s)", directions[i]);
        TestCatalog *catalog = test_catalog_create(*state, create);
        for (size_t j = 0; j < COUNT_OF(conditions); j++)
            check_spans_are_exact(*state, catalog, conditions[j]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(test_every_rule_fires_and_keeps_the_contract),
        ARENA_TEST(test_a_rule_that_is_off_never_fires),
        ARENA_TEST(test_whims_vary_plans_within_a_bound),
        ARENA_TEST(test_equal_operators_are_one_group),
        ARENA_TEST(test_many_tables_join_without_a_cross_product),
        ARENA_TEST(test_estimates_stay_finite),
        ARENA_TEST(test_too_many_relations_are_refused),
        ARENA_TEST(test_inlining_does_not_double_without_end),
        ARENA_TEST(test_subqueries_after_simplification),
        ARENA_TEST(test_spans_are_bounded),
        ARENA_TEST(test_spans_hold_the_rows_that_pass),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
