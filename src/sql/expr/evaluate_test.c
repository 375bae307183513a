/* What SQL cannot show. The functions' values are checked in testdata/expr. */
#include "sql/expr/expr_fixture.h"

#include <string.h>

#include "sql/expr/evaluate.h"

/* The columns of every batch, unless a test makes its own. */
#define FIRST_COLUMN "6,6,null,null,0"
#define SECOND_COLUMN "3,0,0,null,5"

/* Stands in for the processors. A correlated subquery gives those `rows` below its outer value. */
typedef struct Subquery {
    const char *rows;
    size_t run_count;
} Subquery;

static Batch *batch_of(Arena *arena, const char *first_column, const char *second_column)
{
    Batch *batch = NEW(arena, Batch);
    batch->column_count = 2;
    batch->columns = NEW_ARRAY(arena, Vector, 2);
    batch->columns[0] = vector_from_text(arena, TYPE_INTEGER, first_column, &batch->row_count);
    batch->columns[1] = vector_from_text(arena, TYPE_INTEGER, second_column, &batch->row_count);
    return batch;
}

static Error *run_subquery(void *context, Arena *arena, uint32_t number, const Value *outer_values,
                           size_t max_rows, const Batch **rows)
{
    Subquery *subquery = context;
    assert_int_equal(number, 0);
    subquery->run_count++;

    const Batch *all = batch_of(arena, subquery->rows, subquery->rows);
    Selection chosen = selection_of_range(arena, 0, all->row_count);
    if (outer_values) {
        Evaluator evaluator = {.arena = arena, .outer_values = outer_values};
        TRY(evaluate_filter(&evaluator, tree(arena, "(< @1 $1)"), all, &chosen));
    }
    chosen.count = MIN(chosen.count, max_rows);
    *rows = batch_gather(arena, all, chosen);
    return NULL;
}

/* The value for each row, or the SQLSTATE. */
static const char *outcome_with(Arena *arena, const char *notation, Subquery *subquery)
{
    Evaluator evaluator = {.arena = arena,
                           .outer_values = &(Value){.integer = 100},
                           .run_subquery = run_subquery,
                           .subquery_context = subquery};
    const Batch *batch = batch_of(arena, FIRST_COLUMN, SECOND_COLUMN);
    Vector result = {0};
    Error *error = evaluate(&evaluator, tree(arena, notation), batch, &result);
    return error ? error->sqlstate : vector_to_text(arena, &result, batch->row_count);
}

#define assert_gives(notation, expected)                                                           \
    assert_string_equal(outcome_with(*state, notation, NULL), expected)

#define assert_gives_over(subquery_rows, notation, expected)                                       \
    assert_string_equal(outcome_with(*state, notation, &(Subquery){.rows = (subquery_rows)}),      \
                        expected)

/* EXPR-7 */
static void calls_nothing_for_a_null(void **state)
{
    assert_gives("(+ @1 @2)", "9,6,null,null,5");
    assert_gives("(/ @1 @2)", SQLSTATE_DIVISION_BY_ZERO);
    assert_gives("(/ @1 (+ @1 @2))", "0,1,null,null,0");
    assert_gives("(/ null 0)", "null,null,null,null,null");
    assert_gives("(::text @1)", "6,6,null,null,0");
}

static void mixes_constants_and_columns(void **state)
{
    assert_gives("(- (+ $1 1) @1)", "95,95,null,null,101");
    assert_gives("(+ $1 1)", "101,101,101,101,101");
    assert_gives("(upper 'a')", "A,A,A,A,A");
}

static void computes_nothing_for_an_empty_batch(void **state)
{
    Evaluator evaluator = {.arena = *state};
    const Expr *failing = tree(*state, "(= (/ 1 0) 1)");
    Vector result = {0};
    Selection passed = {.count = 1};
    assert_ok(evaluate(&evaluator, failing, batch_of(*state, "", ""), &result));
    assert_ok(evaluate_filter(&evaluator, failing, batch_of(*state, "", ""), &passed));
    assert_int_equal(result.type, TYPE_BOOLEAN);
    assert_int_equal(passed.count, 0);
}

/* EXPR-8 */
static void compares_with_nulls(void **state)
{
    assert_gives("(> @1 @2)", "t,t,null,null,f");
    assert_gives("(<= (::text @2) '3')", "t,t,t,null,f");
    assert_gives("(distinct @1 @2)", "t,t,t,f,t");
    assert_gives("(not-distinct @1 6)", "t,t,f,f,f");
    assert_gives("(is-null @1)", "f,f,t,t,f");
}

static void negates_and_commutes_comparisons(void **state)
{
    Evaluator evaluator = {.arena = *state};
    const Batch *batch = batch_of(*state, "1,2,3,null,null", "2,2,2,2,null");
    const Expr *left = tree(*state, "@1");
    const Expr *right = tree(*state, "@2");
    for (Comparison comparison = 0; comparison <= COMPARE_NOT_DISTINCT; comparison++) {
        const Expr *negated = expr_compare(*state, comparison_negated(comparison), left, right);
        const Expr *commuted = expr_compare(*state, comparison_commuted(comparison), right, left);
        const Expr *agree =
            expr_compare(*state, COMPARE_NOT_DISTINCT, expr_not(*state, negated), commuted);
        Selection passed = {0};
        assert_ok(evaluate_filter(&evaluator, agree, batch, &passed));
        assert_int_equal(passed.count, batch->row_count);
    }
}

/* EXPR-9 */
static void uses_three_valued_logic(void **state)
{
    assert_gives("(not (= @1 6))", "f,f,null,null,t");
    assert_gives("(and (= @1 6) unknown)", "null,null,null,null,f");
    assert_gives("(and unknown (= @1 6))", "null,null,null,null,f");
    assert_gives("(and true (= @1 6) (= @2 3))", "t,f,f,null,f");
    assert_gives("(or (= @1 6) unknown)", "t,t,null,null,null");
    assert_gives("(or false (= @1 0) (= @2 0))", "f,t,t,null,t");
}

/* EXPR-9, EXPR-10 */
static void guards_hold(void **state)
{
    assert_gives("(and (<> @2 0) (= (/ 6 @2) 2))", "t,f,f,null,f");
    assert_gives("(or (= @2 0) (= (/ 6 @2) 2))", "t,t,t,null,f");
    assert_gives("(case (= @2 0) -1 (= (/ 6 @2) 2) @1 (/ 10 @2))", "6,-1,-1,null,2");
    assert_gives("(case (> @2 9) (/ 1 0) 7)", "7,7,7,7,7");
    assert_gives("(case (> @2 4) (/ 1 0) 7)", SQLSTATE_DIVISION_BY_ZERO);
    assert_gives("(coalesce @1 (/ 9 (- @2 3)) 1 (/ 1 0))", "6,6,-3,1,0");
}

/* EXPR-11 */
static void short_and_long_lists_agree(void **state)
{
    const char *paddings[] = {"", " 29 11 28 12 27 13 26 14 25 15 24 16 23 17 22 18 -1"};
    for (size_t i = 0; i < COUNT_OF(paddings); i++) {
        assert_gives(arena_format(*state, "(in @2 5%s 3)", paddings[i]), "t,f,f,null,t");
        assert_gives(arena_format(*state, "(in @2 null%s 0)", paddings[i]), "null,t,t,null,null");
        assert_gives(arena_format(*state, "(in @2 (- @1 3)%s)", paddings[i]), "t,f,null,null,f");
    }
}

/* EXPR-12 */
static void filters_by_conjunct(void **state)
{
    const Expr *condition = tree(*state, "(and (>= @1 0) (> (/ 6 @2) 1))");
    const Batch *batch = batch_of(*state, "1,null,-1,1,1", "2,0,0,6,3");
    Selection passed = {0};
    assert_ok(evaluate_filter(&(Evaluator){.arena = *state}, condition, batch, &passed));
    assert_int_equal(passed.count, 2);
    assert_memory_equal(passed.rows, ((uint32_t[]){0, 4}), 2 * sizeof(uint32_t));
}

/* CASE WHEN @1 = -5000 THEN @1::text ... WHEN @1 = 499 THEN @1::text ELSE 'none' END */
static const Expr *long_case(Arena *arena)
{
    Buffer notation = {.arena = arena};
    buffer_append_text(&notation, "(case");
    for (int i = -5000; i < 500; i++)
        buffer_format(&notation, " (= @1 %d) (::text @1)", i);
    buffer_append_text(&notation, " 'none')");
    return tree(arena, buffer_text(&notation));
}

/* EXPR-13 */
static void takes_a_large_tree_in_slices(void **state)
{
    Buffer numbers = {.arena = *state};
    for (int i = 0; i <= 500; i++)
        buffer_format(&numbers, "%d,", i);
    const Batch *batch = batch_of(*state, buffer_text(&numbers), buffer_text(&numbers));
    const Expr *expr = long_case(*state);
    Heap *heap = heap_create();
    Evaluator evaluator = {.arena = arena_create(heap)};

    Vector result = {0};
    assert_ok(evaluate(&evaluator, expr, batch, &result));
    numbers.size -= strlen("500,");
    buffer_append_text(&numbers, "none");
    assert_string_equal(vector_to_text(*state, &result, batch->row_count), buffer_text(&numbers));

    Selection passed = {0};
    const Expr *condition = expr_compare(*state, COMPARE_EQUAL, expr, tree(*state, "'321'"));
    assert_ok(evaluate_filter(&evaluator, condition, batch, &passed));
    assert_int_equal(passed.count, 1);
    assert_int_equal(passed.rows[0], 321);
    assert_in_range(heap_live_bytes(heap), 1, 1 << 20);
    heap_destroy(heap);
}

/* EXPR-14 */
static void takes_one_value_from_a_subquery(void **state)
{
    assert_gives_over("4", "(+ @2 (scalar))", "7,4,4,null,9");
    assert_gives_over("", "(scalar)", "null,null,null,null,null");
    assert_gives_over("4,4", "(scalar)", SQLSTATE_CARDINALITY_VIOLATION);
    assert_gives_over("2,5", "(scalar @2)", "2,null,null,null,2");
    assert_gives_over("2,5", "(scalar @1)", SQLSTATE_CARDINALITY_VIOLATION);
    assert_gives_over("null", "(exists)", "t,t,t,t,t");
    assert_gives_over("4", "(exists @2)", "f,f,f,f,t");
}

/* EXPR-15 */
static void any_is_three_valued(void **state)
{
    assert_gives_over("", "(any= @2)", "f,f,f,f,f");
    assert_gives_over("null", "(any<> @2)", "null,null,null,null,null");
    assert_gives_over("-1,1,3,3,4", "(any= @2)", "t,f,f,null,f");
    assert_gives_over("0,5,null,null", "(any= @2)", "null,t,t,null,t");
    assert_gives_over("3,3", "(any<> @2)", "f,t,t,null,t");
    assert_gives_over("3,5", "(any<> @2)", "t,t,t,null,t");
    assert_gives_over("0,3,null", "(any< @2)", "null,t,t,null,null");
    assert_gives_over("3,9", "(any>= @2)", "t,f,f,null,t");
    assert_gives_over("4,3", "(any= @2 @1)", "t,f,f,f,f");
    assert_gives_over("4,3", "(any> @1 $1)", "t,t,null,null,f");
}

static size_t count_runs(Arena *arena, const char *notation)
{
    Subquery subquery = {.rows = "1"};
    outcome_with(arena, notation, &subquery);
    return subquery.run_count;
}

/* EXPR-16 */
static void runs_a_subquery_only_when_needed(void **state)
{
    assert_int_equal(count_runs(*state, "(any= @1)"), 1);
    assert_int_equal(count_runs(*state, "(exists @1)"), 5);
    assert_int_equal(count_runs(*state, "(coalesce @1 (scalar @2))"), 2);
    assert_int_equal(count_runs(*state, "(coalesce @1 0 (scalar))"), 0);
}

static const Expr *repeated_letter(Arena *arena, size_t size)
{
    Bytes text = {memset(arena_allocate_uninitialized(arena, size), 'a', size), size};
    return expr_constant(arena, type_of(TYPE_TEXT), (Value){.bytes = text});
}

static Error *apply_to_texts(Arena *arena, const char *name, const Expr *left, const Expr *right,
                             Value *result)
{
    const Function *function = function_find(name, (TypeId[]){TYPE_TEXT, TYPE_TEXT}, 2);
    ExprList arguments = {.items = (const Expr *[]){left, right}, .count = 2};
    return evaluate_scalar(&(Evaluator){.arena = arena}, expr_call(arena, function, arguments),
                           result);
}

/* FUNC-20: trying every way to divide the text among the wildcards would never end. */
static void like_is_not_exponential(void **state)
{
    const Expr *pattern = tree(*state, "'%a%a%a%a%a%a%a%a%a%a%a%a%a%a%a%a%b'");
    Value matches = {.integer = true};
    assert_ok(apply_to_texts(*state, "~~", repeated_letter(*state, 100000), pattern, &matches));
    assert_false(matches.integer);
}

/* FUNC-2 */
static void limits_concatenation(void **state)
{
    const Expr *over_half = repeated_letter(*state, (32 << 20) + 1);
    Value joined = {0};
    assert_sqlstate(apply_to_texts(*state, "||", over_half, over_half, &joined),
                    SQLSTATE_PROGRAM_LIMIT_EXCEEDED);
}

/* MEMORY-18: the gibibyte is never touched, so it takes no real memory. */
static void limits_the_casts_and_arrays_of_a_batch(void **state)
{
    const Expr *long_text = repeated_letter(*state, 20000);
    const Expr *exprs[] = {
        expr_cast(*state, tree(*state, "1"), (Type){TYPE_CHAR, 20000, 0}, true),
        expr_call(*state, function_find(FUNCTION_ARRAY, &(TypeId){TYPE_ANYNONARRAY}, 1),
                  (ExprList){.items = &long_text, .count = 1}),
    };
    Evaluator evaluator = {.arena = arena_create_child(*state)};
    Value value = {0};
    for (size_t i = 0; i < COUNT_OF(exprs); i++)
        assert_ok(evaluate_scalar(&evaluator, exprs[i], &value));
    for (int row = 0; row < 16; row++)
        arena_allocate_uninitialized(evaluator.arena, VALUE_MAX_BYTES);
    for (size_t i = 0; i < COUNT_OF(exprs); i++)
        assert_sqlstate(evaluate_scalar(&evaluator, exprs[i], &value), SQLSTATE_OUT_OF_MEMORY);
    arena_destroy(evaluator.arena);
}

/* FUNC-2 */
static void limits_the_cast_of_an_array(void **state)
{
    Buffer literal = {.arena = *state};
    for (int i = 0; i < 200; i++) /* two gibibytes, once padded */
        buffer_append_text(&literal, i == 0 ? "{a" : ",a");
    buffer_append_byte(&literal, '}');
    const Expr *text =
        expr_constant(*state, type_of(TYPE_TEXT), (Value){.bytes = buffer_bytes(&literal)});
    const Expr *cast =
        expr_cast(*state, text, (Type){TYPE_CHAR_ARRAY, TEXT_MAX_DECLARED_LENGTH, 0}, true);
    assert_sqlstate(evaluate_scalar(&(Evaluator){.arena = *state}, cast, &(Value){0}),
                    SQLSTATE_PROGRAM_LIMIT_EXCEEDED);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(calls_nothing_for_a_null),
        ARENA_TEST(mixes_constants_and_columns),
        ARENA_TEST(computes_nothing_for_an_empty_batch),
        ARENA_TEST(compares_with_nulls),
        ARENA_TEST(negates_and_commutes_comparisons),
        ARENA_TEST(uses_three_valued_logic),
        ARENA_TEST(guards_hold),
        ARENA_TEST(short_and_long_lists_agree),
        ARENA_TEST(filters_by_conjunct),
        ARENA_TEST(takes_a_large_tree_in_slices),
        ARENA_TEST(takes_one_value_from_a_subquery),
        ARENA_TEST(any_is_three_valued),
        ARENA_TEST(runs_a_subquery_only_when_needed),
        ARENA_TEST(like_is_not_exponential),
        ARENA_TEST(limits_concatenation),
        ARENA_TEST(limits_the_cast_of_an_array),
        ARENA_TEST(limits_the_casts_and_arrays_of_a_batch),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
