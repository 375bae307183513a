#include "sql/expr/expr_fixture.h"
#include "sql/expr/function_table.h"

#include "runtime/message.h"
#include "sql/expr/evaluate.h"

static const struct {
    const char *notation;
    const char *text;
} samples[] = {
    {"(- (- @1 @2) 3)", "@1 - @2 - 3"},
    {"(- @1 (- @2 3))", "@1 - (@2 - 3)"},
    {"(+ (* @1 2) (% @2 -3))", "@1 * 2 + @2 % -3"},
    {"(* (+ @1 2) (abs (- $1)))", "(@1 + 2) * abs(-outer 1)"},
    {"(- (- @1))", "-(-@1)"},
    {"(- -1)", "-(-1)"},
    {"(round 1.50 1)", "round(1.50, 1)"},
    {"(round 1.5 1)", "round(1.5, 1)"},
    {"(|| (::text -1) (::text (+ @1 1)))", "(-1)::text || (@1 + 1)::text"},
    {"(!~~ (|| 'a' 'b') 'it's%')", "'a' || 'b' NOT LIKE 'it''s%'"},
    {"(= (< @1 1) (distinct @2 null))", "(@1 < 1) = (@2 IS DISTINCT FROM NULL)"},
    {"(or (and true (not (> @1 1))) false)", "true AND NOT @1 > 1 OR false"},
    {"(and (or true false) (not (and true true)))", "(true OR false) AND NOT (true AND true)"},
    {"(is-null (+ @1 1))", "@1 + 1 IS NULL"},
    {"(not (is-null @1))", "@1 IS NOT NULL"},
    {"(not (in @1 1 (+ @2 1)))", "@1 NOT IN (1, @2 + 1)"},
    {"(case (= @1 1) 2 null)", "CASE WHEN @1 = 1 THEN 2 END"},
    {"(case false 1 true 2 (coalesce @1 3))",
     "CASE WHEN false THEN 1 WHEN true THEN 2 ELSE COALESCE(@1, 3) END"},
    {"(+ (scalar) (scalar @1 $2))", "subquery 1 + subquery 1(@1, outer 2)"},
    {"(not (exists @1))", "NOT EXISTS subquery 1(@1)"},
    {"(any= @1)", "@1 = ANY subquery 1"},
    {"(any< @1)", "@1 < ANY subquery 1"},
    {"(any< (+ @1 1) @2)", "@1 + 1 < ANY subquery 1(@2)"},
};

static const char *text_of(Arena *arena, const Expr *expr)
{
    Buffer text = {.arena = arena};
    expr_format(&text, expr, NULL, NULL);
    return buffer_text(&text);
}

/* EXPR-1 */
static void counts_a_shared_subtree_each_time(void **state)
{
    const Expr *expr = expr_boolean(*state, true);
    for (int i = 0; i < 3; i++)
        expr = expr_compare(*state, COMPARE_EQUAL, expr, expr);
    assert_int_equal(expr->depth, 4);
    assert_int_equal(expr->size, 15);
    for (int i = 0; i < 40; i++)
        expr = expr_compare(*state, COMPARE_EQUAL, expr, expr);
    assert_int_equal(expr->size, UINT32_MAX);
}

/* EXPR-1 */
static void connects_few_operands_without_a_node(void **state)
{
    const Expr *only = tree(*state, "(= @1 1)");
    assert_string_equal(text_of(*state, expr_and(*state, (ExprList){0})), "true");
    assert_string_equal(text_of(*state, expr_or(*state, (ExprList){0})), "false");
    assert_ptr_equal(expr_or(*state, (ExprList){.items = &only, .count = 1}), only);
}

/* EXPR-2 */
static void tells_different_trees_apart(void **state)
{
    for (size_t i = 0; i < COUNT_OF(samples); i++) {
        for (size_t j = 0; j < COUNT_OF(samples); j++) {
            const Expr *left = tree(*state, samples[i].notation);
            const Expr *right = tree(*state, samples[j].notation);
            assert_int_equal(expr_equal(left, right), i == j);
            assert_int_equal(expr_hash(left) == expr_hash(right), i == j);
        }
    }
}

static void finds_columns_and_correlation(void **state)
{
    const Expr *expr = tree(*state, "(and (any= @1) (= (scalar @3) $2))");
    assert_int_equal(expr_columns(*state, expr).low, 0x5);
    assert_true(expr_contains(expr, EXPR_OUTER));
    assert_false(expr_contains(expr, EXPR_EXISTS));
    assert_true(expr_contains_correlated_subquery(expr));
    assert_false(expr_contains_correlated_subquery(expr->arguments.items[0]));
}

static const Expr *replace_first_column(void *arena, const Expr *expr)
{
    return expr->kind == EXPR_COLUMN && expr->index == 0 ? tree(arena, "(abs @3)") : expr;
}

/* EXPR-3 */
static void rewrites_into_a_copy_that_shares_the_rest(void **state)
{
    const Expr *before = tree(*state, "(+ (- @1) (* @2 2))");
    const Expr *after = expr_rewrite(*state, before, replace_first_column, *state);
    assert_string_equal(text_of(*state, before), "-@1 + @2 * 2");
    assert_string_equal(text_of(*state, after), "-abs(@3) + @2 * 2");
    assert_int_equal(after->depth, 4);
    assert_ptr_equal(after->arguments.items[1], before->arguments.items[1]);
}

/* EXPR-4 */
static void formats_with_only_the_needed_parentheses(void **state)
{
    for (size_t i = 0; i < COUNT_OF(samples); i++)
        assert_string_equal(text_of(*state, tree(*state, samples[i].notation)), samples[i].text);
}

static void assert_survives_the_wire(Arena *arena, const Expr *sent)
{
    Bytes packed = message_pack(arena, &expr_to_spec(arena, sent)->base);
    const Expr *received = NULL;
    assert_ok(
        expr_from_spec(arena, message_unpack(arena, &expr_spec__descriptor, packed), &received));
    assert_true(expr_equal(sent, received));
}

/* EXPR-5 */
static void decodes_what_it_encodes(void **state)
{
    for (size_t i = 0; i < COUNT_OF(samples); i++)
        assert_survives_the_wire(*state, tree(*state, samples[i].notation));
    Type hundreds = {.id = TYPE_NUMERIC, .length = 5, .scale = -2};
    assert_survives_the_wire(*state, expr_cast(*state, tree(*state, "@1"), hundreds, false));
}

/* EXPR-5 */
static void encodes_the_documented_example(void **state)
{
    const int32_t words[] = {1, 3, 0, 1, 3, 1, 3, 3, 2, 0, 3, 3};
    const ExprSpec *spec = expr_to_spec(*state, tree(*state, "(+ @1 @2)"));
    assert_int_equal(spec->n_words, COUNT_OF(words));
    assert_memory_equal(spec->words, words, sizeof words);
    assert_true(bytes_equal(bytes_of_field(spec->data), (Bytes){(const uint8_t *)"+", 2}));
}

static void assert_refused(Arena *arena, const ExprSpec *spec)
{
    const Expr *expr = NULL;
    assert_sqlstate(expr_from_spec(arena, spec, &expr), SQLSTATE_PROTOCOL_VIOLATION);
}

/* EXPR-6 */
static void refuses_wrong_arguments(void **state)
{
    const char *notations[] = {
        "(and true)", "(or true 1)",     "(not 1)",       "(= 1 'a')",         "(in 1)",
        "(in 1 2.5)", "(case true 1)",   "(case 1 2 3)",  "(case true 'a' 1)", "(coalesce 'a' 1)",
        "(any=)",     "(anydistinct 1)", "(is-null 1 2)",
    };
    for (size_t i = 0; i < COUNT_OF(notations); i++)
        assert_refused(*state, expr_to_spec(*state, tree(*state, notations[i])));

    const Expr *cast = expr_cast(*state, tree(*state, "true"), type_of(TYPE_DATE), true);
    assert_refused(*state, expr_to_spec(*state, cast));
    assert_refused(*state, NULL);
}

/* EXPR-6 */
static void refuses_a_damaged_spec(void **state)
{
    const ExprSpec *whole =
        expr_to_spec(*state, tree(*state, "(in (abs @1) 1 (scalar (::text 2)))"));
    for (size_t i = 0; i < whole->n_words; i++) {
        ExprSpec damaged = *whole;
        damaged.n_words = i;
        assert_refused(*state, &damaged);

        damaged = *whole;
        damaged.words = arena_copy(*state, whole->words, whole->n_words * sizeof(int32_t));
        damaged.words[i] = -1;
        assert_refused(*state, &damaged);
    }
    for (size_t size = 0; size < whole->data.len; size++) {
        ExprSpec damaged = *whole;
        damaged.data.len = size;
        assert_refused(*state, &damaged);
    }
    whole->data.data[0] = 'x';
    assert_refused(*state, whole);
}

/* EXPR-6 */
static void handles_the_deepest_tree_and_no_deeper(void **state)
{
    const Expr *expr = tree(*state, "(- 7)");
    while (expr->depth < EXPR_MAX_DEPTH) {
        ExprList arguments = {0};
        APPEND(*state, &arguments, expr);
        expr = expr_call(*state, expr->function, arguments);
    }
    assert_survives_the_wire(*state, expr);
    assert_memory_equal(text_of(*state, expr), "-(-(-(", 6);
    Value value = {0};
    assert_ok(evaluate_scalar(&(Evaluator){.arena = *state}, expr, &value));
    assert_int_equal(value.integer, -7);

    assert_refused(*state, expr_to_spec(*state, expr_is_null(*state, expr)));
}

static void assert_is_found(const Function *function)
{
    assert_ptr_equal(function_find(function->name, function->parameters, function->parameter_count),
                     function);
}

/* EXPR-19: a row that is out of order, or that repeats another, is not found. */
static void finds_every_overload(void **state)
{
    for (const FunctionFamily *const *family = function_families; *family; family++) {
        for (size_t i = 0; i < (*family)->count; i++)
            assert_is_found(&(*family)->functions[i]);
    }
    assert_int_equal(function_overloads(*state, "%").count, 4);
    assert_int_equal(function_overloads(*state, "").count, 0);
    assert_int_equal(function_overloads(*state, "~~~").count, 0);
    assert_null(function_find("abs", (TypeId[]){TYPE_TEXT}, 1));
}

/* EXPR-30 */
static void allows_the_casts_of_postgresql(void **state)
{
    (void)state;
    /* A letter for each target, by its number: implicit, assignment, explicit, never. */
    const char *contexts[] = {
        [TYPE_UNKNOWN] = "iiiiiiiiiiiiiiiiii",   [TYPE_BOOLEAN] = ".i.e....aaa.......",
        [TYPE_SMALLINT] = "..iiiiiiaaa.......",  [TYPE_INTEGER] = ".eaiiiiiaaa.......",
        [TYPE_BIGINT] = "..aaiiiiaaa.......",    [TYPE_NUMERIC] = "..aaaiiiaaa.......",
        [TYPE_REAL] = "..aaaaiiaaa.......",      [TYPE_DOUBLE] = "..aaaaaiaaa.......",
        [TYPE_TEXT] = ".eeeeeeeiiieeeeeee",      [TYPE_VARCHAR] = ".eeeeeeeiiieeeeeee",
        [TYPE_CHAR] = ".eeeeeeeiiieeeeeee",      [TYPE_DATE] = "........aaaii..i..",
        [TYPE_TIMESTAMP] = "........aaaai.ai..", [TYPE_INTERVAL] = "........aaa..ia...",
        [TYPE_TIME] = "........aaa..ii...",      [TYPE_TIMESTAMPTZ] = "........aaaaa.ai..",
        [TYPE_BYTEA] = "........aaa.....i.",     [TYPE_UUID] = "........aaa......i",
    };
    for (TypeId from = 0; from < COUNT_OF(contexts); from++) {
        char row[COUNT_OF(contexts) + 1] = {0};
        for (TypeId to = 0; to < COUNT_OF(contexts); to++) {
            row[to] = "iae."[cast_context(from, to)];
            assert_int_equal(cast_context(type_array(from), type_array(to)),
                             cast_context(from, to));
        }
        assert_string_equal(row, contexts[from]);
    }
}

/* EXPR-18 */
static void a_tree_is_as_volatile_as_its_nodes(void **state)
{
    const Expr *text = tree(*state, "'2000-01-01'");
    assert_int_equal(expr_cast(*state, text, type_of(TYPE_UUID), false)->volatility, IMMUTABLE);
    const Expr *date = expr_cast(*state, text, type_of(TYPE_DATE), false);
    assert_int_equal(expr_is_null(*state, date)->volatility, STABLE);
    assert_int_equal(cast_volatility(TYPE_DATE, TYPE_TIMESTAMP), IMMUTABLE);
    assert_int_equal(cast_volatility(TYPE_DATE_ARRAY, TYPE_TIMESTAMPTZ_ARRAY), STABLE);
    assert_int_equal(cast_volatility(TYPE_REAL, TYPE_TEXT), STABLE);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(counts_a_shared_subtree_each_time),
        ARENA_TEST(connects_few_operands_without_a_node),
        ARENA_TEST(tells_different_trees_apart),
        ARENA_TEST(finds_columns_and_correlation),
        ARENA_TEST(rewrites_into_a_copy_that_shares_the_rest),
        ARENA_TEST(formats_with_only_the_needed_parentheses),
        ARENA_TEST(decodes_what_it_encodes),
        ARENA_TEST(encodes_the_documented_example),
        ARENA_TEST(refuses_wrong_arguments),
        ARENA_TEST(refuses_a_damaged_spec),
        ARENA_TEST(handles_the_deepest_tree_and_no_deeper),
        ARENA_TEST(finds_every_overload),
        ARENA_TEST(a_tree_is_as_volatile_as_its_nodes),
        ARENA_TEST(allows_the_casts_of_postgresql),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
