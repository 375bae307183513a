/* What all processors share: the life cycle, the post-process and the checks on specs. */
#include <fiu-control.h>

#include "dist/exec/exec_fixture.h"
#include "host/sim/fault_points.h"

static TestInput *ten_rows(Bench *bench)
{
    return input_of(bench, "it", "0,a;1,b;2,c;3,d;4,e;5,f;6,g;7,h;8,i;9,j;");
}

/* EXEC-2 */
static void batches_are_cut_to_size(Bench *bench)
{
    assert_string_equal(run(bench, noop(bench), ten_rows(bench), NULL),
                        "0,a;1,b;2,c;3,d;4,e;5,f;6,g;7,h;8,i;9,j;");
    assert_string_equal(run(bench, noop(bench), input_of(bench, "", ";;;;"), NULL), ";;;;");
    assert_string_equal(run(bench, noop(bench), input_of(bench, "i", ""), NULL), "");
}

static void check_window(Bench *bench, bool filters, uint64_t offset, uint64_t limit)
{
    ProcessorSpec *spec = noop(bench);
    spec->post->filter = filters ? expression(bench, "(<> (% @1 3) 1)") : NULL;
    set_limit(spec->post, offset, limit);

    Buffer expected = {.arena = bench->arena};
    uint64_t passed = 0;
    for (int row = 0; row < 10; row++) {
        if (filters && row % 3 == 1)
            continue;
        if (passed >= offset && passed - offset < limit)
            buffer_format(&expected, "%d,%c;", row, 'a' + row);
        passed++;
    }
    assert_string_equal(run(bench, spec, ten_rows(bench), NULL), buffer_text(&expected));
}

/* EXEC-3 */
static void offset_and_limit_count_filtered_rows(Bench *bench)
{
    static const uint64_t counts[] = {0, 1, 2, 3, 6, 10, 11, INT64_MAX, UINT64_MAX};
    for (size_t offset = 0; offset < COUNT_OF(counts); offset++) {
        for (size_t limit = 0; limit < COUNT_OF(counts); limit++) {
            check_window(bench, false, counts[offset], counts[limit]);
            check_window(bench, true, counts[offset], counts[limit]);
        }
    }
}

/* EXEC-4 */
static void renders_see_only_surviving_rows(Bench *bench)
{
    ProcessorSpec *spec = noop(bench);
    spec->post->filter = expression(bench, "(<> @1 3)");
    add_render(bench, spec->post, "(/ 12 @2)");
    add_render(bench, spec->post, "@2");
    set_limit(spec->post, 1, 3);
    const char *rows = "1,0;2,1;3,0;4,2;5,3;6,0;";
    assert_string_equal(run(bench, spec, input_of(bench, "ii", rows), NULL), "12,1;6,2;4,3;");

    set_limit(spec->post, 4, 1);
    assert_string_equal(run(bench, spec, input_of(bench, "ii", rows), NULL), "22012");

    spec->post->n_renders = 0;
    assert_string_equal(run(bench, spec, input_of(bench, "ii", rows), NULL), ";");
}

/* EXEC-5 */
static void a_satisfied_limit_closes_the_input(Bench *bench)
{
    ProcessorSpec *spec = noop(bench);
    set_limit(spec->post, 1, 1);
    TestInput *input = ten_rows(bench);
    Source *processor = NULL;
    const Batch *batch = NULL;
    assert_ok(build(bench, spec, input, NULL, &processor));
    assert_ok(processor->next(processor, &batch));
    assert_true(input->is_closed);
    assert_true(bytes_equal(batch->columns[1].strings[0], bytes_of_text("b")));
    assert_string_equal(drain(bench, processor), "");

    set_limit(spec->post, 5, 0);
    input = ten_rows(bench);
    assert_string_equal(run(bench, spec, input, NULL), "");
    assert_int_equal(input->read_count, 0);
    assert_int_equal(bench->finished_limit, 0);
}

/* EXEC-5, EXEC-6 */
static void every_ending_is_reported_once(Bench *bench)
{
    run(bench, noop(bench), ten_rows(bench), NULL);
    assert_int_equal(bench->finished_count, 1);
    assert_int_equal(bench->finished_rows, 10);

    TestInput *input = input_of(bench, "i", "1;2;");
    input->error = error_new(bench->arena, SQLSTATE_CONNECTION_FAILURE, "lost");
    assert_string_equal(run(bench, noop(bench), input, NULL), "1;2;08006");
    assert_int_equal(bench->finished_count, 2);
    assert_int_equal(bench->finished_rows, 2);

    Source *unread = NULL;
    input = ten_rows(bench);
    assert_ok(build(bench, noop(bench), input, NULL, &unread));
    unread->close(unread);
    assert_true(input->is_closed);
    assert_int_equal(bench->finished_count, 3);
    assert_int_equal(bench->finished_rows, 0);
}

/* EXEC-7, EXEC-22 */
static void streaming_takes_time_but_no_more_memory(Bench *bench)
{
    Runtime *runtime = bench->flow.runtime;
    ProcessorSpec *spec = noop(bench);
    spec->post->filter = expression(bench, "(> @1 0)");
    add_render(bench, spec->post, "(::text @1)");
    TestInput *input = ten_rows(bench);
    input->repeats = SIZE_MAX;
    Source *processor = NULL;
    assert_ok(build(bench, spec, input, NULL, &processor));

    Nanoseconds start = runtime_now(runtime);
    size_t bytes_before = heap_live_bytes(runtime_heap(runtime));
    const Batch *batch = NULL;
    for (size_t rows = 0; rows < 20000; rows += batch->row_count)
        assert_ok(processor->next(processor, &batch));
    assert_true(heap_live_bytes(runtime_heap(runtime)) < bytes_before + 32768);
    assert_true(runtime_now(runtime) > start + MILLISECONDS);
    processor->close(processor);
}

/* EXEC-8 */
static void faults_leave_the_rows_unchanged(Bench *bench)
{
    const char *expected = run(bench, noop(bench), ten_rows(bench), NULL);
    fault_points_always_ask();
    fiu_enable("processor/slow-start", 1, NULL, 0);
    fiu_enable("processor/small-batches", 1, NULL, 0);
    bench->batch_rows = (bench->batch_rows + 2) / 3;
    const char *actual = run(bench, noop(bench), ten_rows(bench), NULL);
    fiu_disable("processor/slow-start");
    fiu_disable("processor/small-batches");
    assert_string_equal(actual, expected);
    assert_int_equal(simulator_fault_count(bench->simulator), 2);
}

/* EXEC-1 */
static void bad_cores_are_refused(Bench *bench)
{
    assert_string_equal(run(bench, noop(bench), NULL, NULL), REFUSED);
    assert_string_equal(run(bench, noop(bench), ten_rows(bench), ten_rows(bench)), REFUSED);

    ProcessorSpec *spec = spec_of(bench, CORE_SPEC__CORE__NOT_SET, NULL);
    assert_string_equal(run(bench, spec, NULL, NULL), REFUSED);
    spec->core = NULL;
    assert_string_equal(run(bench, spec, NULL, NULL), REFUSED);
    spec = spec_of(bench, CORE_SPEC__CORE_REPLAY, NEW_MESSAGE(bench->arena, replay_spec));
    assert_string_equal(run(bench, spec, NULL, NULL), REFUSED);
}

/* EXEC-1 */
static void bad_post_processes_are_refused(Bench *bench)
{
    static const char *const filters[] = {
        "(= @3 0)", "(= @2 0)", "@1", "(= $1 0)", "(exists)", "(exists @1)",
    };
    for (size_t i = 0; i < COUNT_OF(filters); i++) {
        ProcessorSpec *spec = noop(bench);
        spec->post->filter = expression(bench, filters[i]);
        assert_string_equal(run(bench, spec, ten_rows(bench), NULL), REFUSED);
    }

    ProcessorSpec *spec = noop(bench);
    spec->post->limit = 1;
    assert_string_equal(run(bench, spec, ten_rows(bench), NULL), REFUSED);

    spec = noop(bench);
    add_render(bench, spec->post, "@3");
    Source *processor = NULL;
    const Error *error = build(bench, spec, ten_rows(bench), NULL, &processor);
    assert_string_equal(error->message, "invalid no-op: there is no column 2 among 2");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        BENCH_TEST(batches_are_cut_to_size),
        BENCH_TEST(offset_and_limit_count_filtered_rows),
        BENCH_TEST(renders_see_only_surviving_rows),
        BENCH_TEST(a_satisfied_limit_closes_the_input),
        BENCH_TEST(every_ending_is_reported_once),
        BENCH_TEST(streaming_takes_time_but_no_more_memory),
        BENCH_TEST(faults_leave_the_rows_unchanged),
        BENCH_TEST(bad_cores_are_refused),
        BENCH_TEST(bad_post_processes_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
