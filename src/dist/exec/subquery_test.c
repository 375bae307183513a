/* Subqueries, correlated and not. Every expression here calls subquery 0 of its own processor. */
#include "dist/exec/exec_fixture.h"
#include "sql/expr/aggregate.h"
#include "sql/parse/join_kind.h"
#include "sql/types/encoding.h"

static SubqueryResult *give_result(Bench *bench, const char *rows)
{
    SubqueryResult *result = NEW_MESSAGE(bench->arena, subquery_result);
    MESSAGE_APPEND(bench->arena, result, types, TYPE_INTEGER);
    const Batch *batch = batch_from_text(bench->arena, "i", rows);
    result->rows = bytes_to_field(batch_encode(bench->arena, batch));
    bench->flow.subqueries = (SubqueryResultList){0};
    APPEND(bench->arena, &bench->flow.subqueries, result);
    return result;
}

static const char *render_over(Bench *bench, const char *render, const char *rows)
{
    ProcessorSpec *spec = noop(bench);
    add_render(bench, spec->post, render);
    return run(bench, spec, input_of(bench, "i", rows), NULL);
}

/* EXEC-17 */
static void uncorrelated_subqueries_are_looked_up(Bench *bench)
{
    give_result(bench, "2;4;null;");
    assert_string_equal(render_over(bench, "(any= @1)", "1;2;4;"), "null;t;t;");
    give_result(bench, "7;");
    assert_string_equal(render_over(bench, "(+ @1 (scalar))", "1;2;4;"), "8;9;11;");
    assert_string_equal(render_over(bench, "(scalar @1)", "1;"), REFUSED);
    give_result(bench, "7;")->types[0] = TYPE_TEXT;
    assert_string_equal(render_over(bench, "(scalar)", "1;"), REFUSED);
}

/* EXEC-17 */
static void a_failed_subquery_matters_only_when_needed(Bench *bench)
{
    const char *guarded = "(case (> @1 2) (scalar) 0)";
    SubqueryResult *result = give_result(bench, "");
    result->n_types = 0;
    result->error =
        error_to_message(bench->arena, error_new(bench->arena, SQLSTATE_DIVISION_BY_ZERO, "zero"));
    assert_string_equal(render_over(bench, guarded, "1;2;"), "0;0;");
    assert_string_equal(render_over(bench, guarded, "1;3;"), "0;22012");
}

static SubplanNodeSpec *node_of(Bench *bench, const ProcessorSpec *spec, SubplanNodeSpec *input)
{
    SubplanNodeSpec *node = NEW_MESSAGE(bench->arena, subplan_node_spec);
    node->core = spec->core;
    node->post = spec->post;
    if (input)
        MESSAGE_APPEND(bench->arena, node, inputs, input);
    return node;
}

static SubplanNodeSpec *replay_where(Bench *bench, const char *filter)
{
    ReplaySpec *replay = NEW_MESSAGE(bench->arena, replay_spec);
    replay->input = 1;
    ProcessorSpec *spec = spec_of(bench, CORE_SPEC__CORE_REPLAY, replay);
    spec->post->filter = expression(bench, filter);
    return node_of(bench, spec, NULL);
}

static SubplanNodeSpec *count_of(Bench *bench, SubplanNodeSpec *input)
{
    AggregatorSpec *aggregator = NEW_MESSAGE(bench->arena, aggregator_spec);
    AggregateSpec *count = NEW_MESSAGE(bench->arena, aggregate_spec);
    count->kind = AGGREGATE_COUNT_ROWS;
    MESSAGE_APPEND(bench->arena, aggregator, aggregates, count);
    return node_of(bench, spec_of(bench, CORE_SPEC__CORE_AGGREGATOR, aggregator), input);
}

static ProcessorSpec *apply_of(Bench *bench, const char *render, SubplanNodeSpec *root)
{
    SubplanSpec *subplan = NEW_MESSAGE(bench->arena, subplan_spec);
    subplan->root = root;
    ApplySpec *apply = NEW_MESSAGE(bench->arena, apply_spec);
    MESSAGE_APPEND(bench->arena, apply, subplans, subplan);
    ProcessorSpec *spec = spec_of(bench, CORE_SPEC__CORE_APPLY, apply);
    add_render(bench, spec->post, render);
    return spec;
}

static TestInput *kept_rows(Bench *bench)
{
    return input_of(bench, "i", "3;1;2;3;");
}

/* Over the outer rows 0 to 4. */
static const char *apply(Bench *bench, const char *render, SubplanNodeSpec *root, TestInput *kept)
{
    ProcessorSpec *spec = apply_of(bench, render, root);
    return run(bench, spec, input_of(bench, "i", "0;1;2;3;4;"), kept);
}

/* EXEC-18 */
static void subplans_run_for_each_row(Bench *bench)
{
    SubplanNodeSpec *equal = replay_where(bench, "(= @1 $1)");
    SubplanNodeSpec *less = replay_where(bench, "(< @1 $1)");
    assert_string_equal(apply(bench, "(exists @1)", equal, kept_rows(bench)), "f;t;t;t;f;");
    assert_string_equal(apply(bench, "(any= 2 @1)", less, kept_rows(bench)), "f;f;f;t;t;");
    assert_string_equal(apply(bench, "(scalar (% @1 3))", equal, kept_rows(bench)),
                        "null;1;2;null;1;");
    assert_string_equal(apply(bench, "(scalar 3)", equal, kept_rows(bench)), "21000");
    assert_string_equal(apply(bench, "(scalar @1)", count_of(bench, less), kept_rows(bench)),
                        "0;0;1;2;4;");
    assert_int_equal(bench->finished_count, 5); /* EXEC-6 */
}

/* EXEC-17: a second run would free the first one's value, which an expression may still hold. */
static void an_uncorrelated_subplan_runs_once(Bench *bench)
{
    EvaluationContext *with_chance =
        arena_copy(bench->arena, &default_context, sizeof *with_chance);
    with_chance->runtime = bench->flow.runtime;
    bench->flow.evaluation = with_chance;
    SubplanNodeSpec *draw = replay_where(bench, "(= @1 1)");
    add_render(bench, draw->post, "(strpos (::text (random)) '7')");
    assert_string_equal(apply(bench, "(= (scalar) (scalar))", draw, kept_rows(bench)),
                        "t;t;t;t;t;");
}

/* EXEC-18 */
static void a_run_forgets_the_last(Bench *bench)
{
    SorterSpec *sorter = NEW_MESSAGE(bench->arena, sorter_spec);
    MESSAGE_APPEND(bench->arena, sorter, ordering, NEW_MESSAGE(bench->arena, sort_key_spec));
    SubplanNodeSpec *second = node_of(bench, spec_of(bench, CORE_SPEC__CORE_SORTER, sorter),
                                      replay_where(bench, "(> @1 $1)"));
    set_limit(second->post, 1, 1);
    assert_string_equal(apply(bench, "(scalar @1)", second, kept_rows(bench)), "2;3;3;null;null;");

    JoinSpec *joiner = NEW_MESSAGE(bench->arena, join_spec);
    joiner->condition = expression(bench, "(= (+ @1 @2) $1)");
    SubplanNodeSpec *join = node_of(bench, spec_of(bench, CORE_SPEC__CORE_HASH_JOINER, joiner),
                                    replay_where(bench, "true"));
    MESSAGE_APPEND(bench->arena, join, inputs, replay_where(bench, "true"));
    assert_string_equal(apply(bench, "(exists @1)", join, kept_rows(bench)), "f;f;t;t;t;");
    assert_string_equal(apply(bench, "(scalar @1)", count_of(bench, join), kept_rows(bench)),
                        "0;0;1;2;5;");
}

/* EXEC-18 */
static void applies_nest(Bench *bench)
{
    SubplanNodeSpec *inner = count_of(bench, replay_where(bench, "(<= (+ @1 $1) $2)"));
    SubplanNodeSpec *middle =
        node_of(bench, apply_of(bench, "(scalar @1 $1)", inner), replay_where(bench, "(= @1 1)"));
    assert_string_equal(apply(bench, "(scalar @1)", middle, kept_rows(bench)), "0;0;1;2;4;");
}

/* Follows the links of a kept input from each node to the next, with that input on one side. */
static ProcessorSpec *walk_of_links(Bench *bench, JoinSide kept_side)
{
    Arena *arena = bench->arena;
    SubplanNodeSpec *links = replay_where(bench, "true");
    links->post->filter = NULL;
    SubplanNodeSpec *reached = node_of(
        bench, spec_of(bench, CORE_SPEC__CORE_WORK_TABLE, NEW_MESSAGE(arena, work_table_spec)),
        NULL);
    JoinSpec *joiner = NEW_MESSAGE(arena, join_spec);
    MESSAGE_APPEND(arena, joiner, left_keys, 0);
    MESSAGE_APPEND(arena, joiner, right_keys, 0);
    SubplanSpec *step = NEW_MESSAGE(arena, subplan_spec);
    step->root = node_of(bench, spec_of(bench, CORE_SPEC__CORE_HASH_JOINER, joiner), NULL);
    for (JoinSide side = 0; side < SIDE_COUNT; side++)
        MESSAGE_APPEND(arena, step->root, inputs, side == kept_side ? links : reached);
    add_render(bench, step->root->post, kept_side == LEFT_SIDE ? "@2" : "@3");

    RecursionSpec *recursion = NEW_MESSAGE(arena, recursion_spec);
    recursion->is_all = true;
    recursion->call = NEW_MESSAGE(arena, rows_call_spec);
    MESSAGE_APPEND(arena, recursion->call, outer_values, expression(bench, "1"));
    MESSAGE_APPEND(arena, recursion, subplans, step);
    return spec_of(bench, CORE_SPEC__CORE_RECURSION, recursion);
}

/* The simulated clock counts the rows that processors handle. */
static Nanoseconds work_to_walk(Bench *bench, JoinSide kept_side, int length)
{
    Buffer links = {.arena = bench->arena};
    for (int node = 0; node < length; node++)
        buffer_format(&links, "%d,%d;", node, node + 1);
    Nanoseconds before = runtime_now(bench->flow.runtime);
    run(bench, walk_of_links(bench, kept_side), input_of(bench, "i", "0;"),
        input_of(bench, "ii", buffer_text(&links)));
    assert_int_equal(bench->finished_rows, length + 1);
    return runtime_now(bench->flow.runtime) - before;
}

/* EXEC-47 */
static void a_round_does_not_go_over_all_of_a_kept_input(Bench *bench)
{
    for (JoinSide side = 0; side < SIDE_COUNT; side++) {
        Nanoseconds short_walk = work_to_walk(bench, side, 100);
        assert_in_range(work_to_walk(bench, side, 1000), short_walk + 1, 12 * short_walk);
    }
}

/* EXEC-47: under the small budget nothing is chained for later runs. */
static void chaining_a_kept_input_keeps_the_order(Bench *bench)
{
    static const char *const expected[] = {"0;1;3;2;2;4;4;5;6;6;", "0;1;3;2;2;5;4;4;6;6;"};
    for (uint64_t budget = 16; budget < 1 << 21; budget <<= 16) {
        for (JoinSide side = 0; side < SIDE_COUNT; side++) {
            flow_open_memory(&bench->flow, (MemorySettings){.budget = budget});
            TestInput *links = input_of(bench, "ii", "4,6;2,4;1,3;null,9;3,5;0,1;1,2;8,8;1,2;");
            const char *rows =
                run(bench, walk_of_links(bench, side), input_of(bench, "i", "0;"), links);
            assert_string_equal(rows, expected[side]);
        }
    }
}

static TestInput *failing_rows(Bench *bench, const char *sqlstate)
{
    TestInput *input = kept_rows(bench);
    input->error = error_new(bench->arena, sqlstate, "failed");
    return input;
}

/* EXEC-19, EXEC-20 */
static void kept_inputs_are_read_when_first_needed(Bench *bench)
{
    SubplanNodeSpec *equal = replay_where(bench, "(= @1 $1)");
    TestInput *unneeded = failing_rows(bench, SQLSTATE_DIVISION_BY_ZERO);
    assert_string_equal(apply(bench, "(or (< @1 9) (exists @1))", equal, unneeded), "t;t;t;t;t;");
    assert_int_equal(unneeded->read_count, 0);

    assert_string_equal(apply(bench, "(exists 2)", equal, failing_rows(bench, "22012")),
                        "t;t;t;t;t;");
    assert_string_equal(apply(bench, "(exists 9)", equal, failing_rows(bench, "22012")), "22012");
    assert_string_equal(apply(bench, "(exists 2)", equal, failing_rows(bench, "08006")), "08006");
}

/* EXEC-22 */
static void memory_does_not_grow_with_the_outer_rows(Bench *bench)
{
    SubplanNodeSpec *root = count_of(bench, replay_where(bench, "(< @1 $1)"));
    ProcessorSpec *spec = apply_of(bench, "(scalar @1)", root);
    TestInput *outer = input_of(bench, "i", "0;1;2;3;4;");
    outer->repeats = SIZE_MAX;
    Source *processor = NULL;
    assert_ok(build(bench, spec, outer, kept_rows(bench), &processor));

    const Heap *heap = runtime_heap(bench->flow.runtime);
    size_t bytes_before = heap_live_bytes(heap);
    const Batch *batch = NULL;
    for (size_t rows = 0; rows < 10000; rows += batch->row_count)
        assert_ok(processor->next(processor, &batch));
    assert_true(heap_live_bytes(heap) < bytes_before + 65536);
    processor->close(processor);
}

/* EXEC-1 */
static void bad_subplans_are_refused(Bench *bench)
{
    static const char *const calls[] = {"(exists)", "(exists 'a')", "(any= 'a' @1)"};
    SubplanNodeSpec *equal = replay_where(bench, "(= @1 $1)");
    for (size_t i = 0; i < COUNT_OF(calls); i++)
        assert_string_equal(apply(bench, calls[i], equal, kept_rows(bench)), REFUSED);
    assert_string_equal(apply(bench, "(exists @1)", equal, NULL), REFUSED);
    assert_string_equal(apply(bench, "(exists @1)", NULL, NULL), REFUSED);
    assert_string_equal(apply(bench, "(scalar @1)", equal, input_of(bench, "ii", "")), REFUSED);

    SubplanNodeSpec *second_value = replay_where(bench, "(= @1 $2)");
    assert_string_equal(apply(bench, "(exists @1)", second_value, kept_rows(bench)), REFUSED);

    TableReaderSpec *reader = NEW_MESSAGE(bench->arena, table_reader_spec);
    reader->fetch = NEW_MESSAGE(bench->arena, fetch_spec);
    SubplanNodeSpec *scan =
        node_of(bench, spec_of(bench, CORE_SPEC__CORE_TABLE_READER, reader), NULL);
    assert_string_equal(apply(bench, "(exists @1)", scan, NULL), REFUSED);
}

/* EXEC-21 */
static void subplan_depth_is_bounded(Bench *bench)
{
    SubplanNodeSpec *root = replay_where(bench, "(= @1 $1)");
    for (int depth = 1; depth < 1000; depth++)
        root = node_of(bench, noop(bench), root);
    assert_string_equal(apply(bench, "(exists @1)", root, kept_rows(bench)), "f;t;t;t;f;");
    root = node_of(bench, noop(bench), root);
    assert_string_equal(apply(bench, "(exists @1)", root, kept_rows(bench)), "refused 54001");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        BENCH_TEST(uncorrelated_subqueries_are_looked_up),
        BENCH_TEST(a_failed_subquery_matters_only_when_needed),
        BENCH_TEST(subplans_run_for_each_row),
        BENCH_TEST(an_uncorrelated_subplan_runs_once),
        BENCH_TEST(a_run_forgets_the_last),
        BENCH_TEST(applies_nest),
        BENCH_TEST(a_round_does_not_go_over_all_of_a_kept_input),
        BENCH_TEST(chaining_a_kept_input_keeps_the_order),
        BENCH_TEST(kept_inputs_are_read_when_first_needed),
        BENCH_TEST(memory_does_not_grow_with_the_outer_rows),
        BENCH_TEST(bad_subplans_are_refused),
        BENCH_TEST(subplan_depth_is_bounded),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
