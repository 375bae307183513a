/* Processors under small budgets, against the same processors with all their rows in memory. */
#include <string.h>

#include "base/random.h"
#include "dist/exec/exec_fixture.h"
#include "runtime/disk.h"
#include "sql/expr/aggregate.h"
#include "sql/expr/strings.h"
#include "sql/parse/join_kind.h"
#include "sql/types/encoding.h"

enum {
    KIB = 1024,
    SMALL_BUDGET = 16,
    MIDDLING_BUDGET = 4 * KIB,
};

/* Rows of a key, a small number and a text that is the row's own. Either of the first may be null.
 */
typedef struct Shape {
    size_t row_count;
    uint64_t key_count;
    uint64_t hot_percent; /* of the rows have the key 1 */
    const char *error;    /* comes instead of the end */
} Shape;

static TestInput *input_with(Bench *bench, Shape shape, uint64_t seed)
{
    RandomStream stream = {.seed = seed};
    Buffer text = {.arena = bench->arena};
    for (size_t row = 0; row < shape.row_count; row++) {
        bool is_hot = random_below(&stream, 100) < shape.hot_percent;
        int key = is_hot ? 1 : (int)random_below(&stream, shape.key_count);
        int number = (int)random_below(&stream, 4);
        buffer_append_text(&text, key == 0 ? "null" : arena_format(bench->arena, "%d", key));
        buffer_format(&text, number == 0 ? ",null," : ",%d,", number);
        buffer_format(&text, "r%zu;", row);
    }
    TestInput *input = input_of(bench, "iit", buffer_text(&text));
    if (shape.error)
        input->error = error_new(bench->arena, shape.error, "the input failed");
    return input;
}

static const char *run_under(Bench *bench, MemorySettings memory, const ProcessorSpec *spec,
                             Shape first, const Shape *second)
{
    flow_open_memory(&bench->flow, memory);
    bench->spill_count = 0;
    TestInput *left = input_with(bench, first, 1);
    const char *rows = run(bench, spec, left, second ? input_with(bench, *second, 2) : NULL);
    assert_int_equal(bench->flow.budget->held, 0);
    return rows;
}

/* MEMORY-8 */
static void check_spills(Bench *bench, const ProcessorSpec *spec, Shape first, const Shape *second)
{
    static const uint64_t budgets[] = {SMALL_BUDGET, MIDDLING_BUDGET};
    const char *expected = run_under(bench, (MemorySettings){0}, spec, first, second);
    assert_int_equal(bench->spill_count, 0);
    assert_string_not_equal(expected, REFUSED);
    for (size_t i = 0; i < COUNT_OF(budgets); i++) {
        const char *actual =
            run_under(bench, (MemorySettings){.budget = budgets[i]}, spec, first, second);
        /* Which rows come before an error of the processor's own depends on its batches. */
        bool has_failed = strstr(expected, "21000") && strstr(actual, "21000");
        assert_string_equal(has_failed ? expected : actual, expected);
        assert_true(bench->spill_count > 0 || budgets[i] > SMALL_BUDGET);
    }
}

static ProcessorSpec *sorter(Bench *bench)
{
    SortKey keys[] = {{.column = 0, .descending = true}};
    SorterSpec *spec = NEW_MESSAGE(bench->arena, sorter_spec);
    spec->ordering = ordering_to_spec(bench->arena, (Ordering){.items = keys, .count = 1});
    spec->n_ordering = 1;
    return spec_of(bench, CORE_SPEC__CORE_SORTER, spec);
}

static ProcessorSpec *joiner(Bench *bench, JoinKind kind, bool has_key, bool has_condition)
{
    JoinSpec *spec = NEW_MESSAGE(bench->arena, join_spec);
    spec->kind = kind;
    spec->condition = has_condition ? expression(bench, "(< @2 @5)") : NULL;
    if (has_key) {
        MESSAGE_APPEND(bench->arena, spec, left_keys, 0);
        MESSAGE_APPEND(bench->arena, spec, right_keys, 0);
    }
    return spec_of(bench, CORE_SPEC__CORE_HASH_JOINER, spec);
}

static AggregateSpec *add_aggregate(Bench *bench, AggregatorSpec *spec, AggregateKind kind,
                                    uint32_t argument)
{
    AggregateSpec *aggregate = NEW_MESSAGE(bench->arena, aggregate_spec);
    aggregate->kind = kind;
    MESSAGE_APPEND(bench->arena, aggregate, arguments, argument);
    MESSAGE_APPEND(bench->arena, spec, aggregates, aggregate);
    return aggregate;
}

static ProcessorSpec *aggregator(Bench *bench, bool has_key)
{
    AggregatorSpec *spec = NEW_MESSAGE(bench->arena, aggregator_spec);
    if (has_key)
        MESSAGE_APPEND(bench->arena, spec, keys, 0);
    add_aggregate(bench, spec, AGGREGATE_SUM, 1);
    return spec_of(bench, CORE_SPEC__CORE_AGGREGATOR, spec);
}

static ProcessorSpec *distinct(Bench *bench)
{
    DistinctSpec *spec = NEW_MESSAGE(bench->arena, distinct_spec);
    MESSAGE_APPEND(bench->arena, spec, keys, 0);
    return spec_of(bench, CORE_SPEC__CORE_DISTINCT, spec);
}

/* MEMORY-10: a limit leaves ties to cut, and hundreds of runs need several passes. */
static void sorts_stay_stable(Bench *bench)
{
    Shape shape = {.row_count = 300, .key_count = 20};
    ProcessorSpec *spec = sorter(bench);
    check_spills(bench, spec, shape, NULL);
    set_limit(spec->post, 3, 40);
    check_spills(bench, spec, shape, NULL);
    if (bench->batch_rows == 1024)
        check_spills(bench, sorter(bench), (Shape){.row_count = 40000, .key_count = 99}, NULL);
}

/* MEMORY-11, MEMORY-12: unique keys, a hot key, and several rounds. */
static void joins_of_every_kind_keep_their_order(Bench *bench)
{
    static const Shape shapes[][SIDE_COUNT] = {
        {{.row_count = 60, .key_count = 400}, {.row_count = 90, .key_count = 400}},
        {{.row_count = 30, .key_count = 9}, {.row_count = 120, .key_count = 60, .hot_percent = 20}},
        {{.row_count = 20, .key_count = 4}, {.row_count = 100, .key_count = 6, .hot_percent = 80}},
        {{.row_count = 90, .key_count = 7, .error = "22012"}, {.row_count = 5, .key_count = 9}},
        {{.row_count = 90, .key_count = 7}, {.row_count = 5, .key_count = 9}},
        {{.row_count = 0, .key_count = 1}, {.row_count = 9, .key_count = 9}},
    };
    for (JoinKind kind = 0; kind < JOIN_KIND_COUNT; kind++) {
        for (size_t i = 0; i < COUNT_OF(shapes); i++) {
            for (int form = 0; form < (i < 3 ? 2 : 4); form++)
                check_spills(bench, joiner(bench, kind, form < 2, form % 2), shapes[i][LEFT_SIDE],
                             &shapes[i][RIGHT_SIDE]);
        }
    }
}

/* MEMORY-24: no key is read. The second shape has long chains, and a key that does not fit. */
static void joins_spill_the_columns_that_they_need(Bench *bench)
{
    static const Shape shapes[][SIDE_COUNT] = {
        {{.row_count = 60, .key_count = 99}, {.row_count = 90, .key_count = 99}},
        {{.row_count = 20, .key_count = 4}, {.row_count = 100, .key_count = 6, .hot_percent = 80}},
    };
    for (JoinKind kind = 0; kind < JOIN_KIND_COUNT; kind++) {
        bool shows_both = join_traits[kind].shows[LEFT_SIDE] && join_traits[kind].shows[RIGHT_SIDE];
        for (int form = 0; form < 4; form++) {
            ProcessorSpec *spec = joiner(bench, kind, true, form % 2);
            add_render(bench, spec->post, shows_both ? "@5" : "(+ @2 1)");
            if (form < 2)
                spec->post->filter = expression(bench, "(< @2 3)");
            for (size_t i = 0; i < COUNT_OF(shapes); i++)
                check_spills(bench, spec, shapes[i][LEFT_SIDE], &shapes[i][RIGHT_SIDE]);
        }
    }
}

static uint64_t bytes_written_by(Bench *bench, const ProcessorSpec *spec, Shape first,
                                 const Shape *second)
{
    run_under(bench, (MemorySettings){.budget = 256 * KIB}, spec, first, second);
    return bench->flow.budget->bytes_written;
}

/* MEMORY-11, MEMORY-12, MEMORY-24. Of a row's 12 bytes in a block, 3 are its key's. */
static void a_join_writes_its_right_rows_once(Bench *bench)
{
    if (bench->batch_rows < 1024)
        return;
    Shape right = {.row_count = 9000, .key_count = 8000000};
    ProcessorSpec *spec = joiner(bench, JOIN_INNER, true, false);
    spec->post->has_renders = true;
    Shape left = {.row_count = 1, .key_count = 8000000};
    uint64_t of_right = bytes_written_by(bench, spec, left, &right);
    assert_in_range(of_right, 9 * right.row_count, 13 * right.row_count);

    left.row_count = 12 * right.row_count; /* three rounds, each with a key and a number a row */
    assert_in_range(bytes_written_by(bench, spec, left, &right) - of_right, 5 * left.row_count,
                    6.5 * left.row_count);
}

/* MEMORY-13, MEMORY-24: a text key takes 6 or 7 bytes in a block. */
static void groups_spill_the_columns_that_they_need(Bench *bench)
{
    ProcessorSpec *spec = aggregator(bench, true);
    spec->core->aggregator->keys[0] = 2;
    Shape shape = {.row_count = bench->batch_rows < 1024 ? 300 : 9000, .key_count = 70};
    uint64_t with_keys = bytes_written_by(bench, spec, shape, NULL);
    spec->post->filter = expression(bench, "(is-null @2)");
    add_render(bench, spec->post, "7");
    check_spills(bench, spec, shape, NULL);
    if (bench->batch_rows == 1024)
        assert_in_range(with_keys - bytes_written_by(bench, spec, shape, NULL), 5 * shape.row_count,
                        8 * shape.row_count);
}

/* MEMORY-12 */
static void a_hot_key_does_not_put_its_pairs_on_the_disk(Bench *bench)
{
    Shape hot = {.row_count = 200, .key_count = 1, .hot_percent = 100};
    ProcessorSpec *spec = joiner(bench, JOIN_INNER, true, false);
    spec->post->filter = expression(bench, "(< @1 0)");
    assert_string_equal(run_under(bench, (MemorySettings){.budget = KIB}, spec, hot, &hot), "");
    assert_in_range(bench->flow.budget->bytes_written, 1, hot.row_count * 100);
}

/* MEMORY-13: array_agg shows the order in which each group saw its rows. */
static void groups_and_their_aggregates_keep_their_order(Bench *bench)
{
    for (int has_key = 0; has_key < 2; has_key++) {
        ProcessorSpec *spec = aggregator(bench, has_key);
        AggregatorSpec *core = spec->core->aggregator;
        add_aggregate(bench, core, AGGREGATE_ARRAY_AGG, 2);
        add_aggregate(bench, core, AGGREGATE_ARRAY_AGG, 0)->distinct = true;
        for (int is_distinct = 0; is_distinct < 2; is_distinct++) {
            AggregateSpec *ordered = add_aggregate(bench, core, AGGREGATE_ARRAY_AGG, 2);
            ordered->distinct = is_distinct;
            ordered->ordering = sorter(bench)->core->sorter->ordering;
            ordered->n_ordering = 1;
        }
        check_spills(bench, spec, (Shape){.row_count = 300, .key_count = 70, .hot_percent = 30},
                     NULL);
    }
}

/* MEMORY-14 */
static void sieves_keep_their_order(Bench *bench)
{
    Shape shape = {.row_count = 400, .key_count = 150, .hot_percent = 30};
    check_spills(bench, distinct(bench), shape, NULL);
    shape.error = "22012";
    check_spills(bench, distinct(bench), shape, NULL);
}

/* MEMORY-14: four of these rows for each of the keys that fit would be too many for the file. */
static void wide_rows_wait_for_a_shorter_round(Bench *bench)
{
    Buffer text = {.arena = bench->arena};
    for (int key = 0; key < 1500; key++)
        buffer_format(&text, "%d,1,r%0500d;", key, 0);
    flow_open_memory(&bench->flow, (MemorySettings){.budget = 16 * KIB, .limit = 64 * KIB});
    run(bench, distinct(bench), input_of(bench, "iit", buffer_text(&text)), NULL);
    assert_int_equal(bench->finished_rows, 1500);
    assert_true(bench->flow.budget->bytes_written >
                16 * memory_limit(bench->flow.budget->settings));
}

/* MEMORY-6, MEMORY-11: the file has room for these rows, but not for them and for their result. */
static void parts_give_up_their_blocks_once_used(Bench *bench)
{
    Buffer text = {.arena = bench->arena};
    for (int key = 0; key < 350; key++)
        buffer_format(&text, "%d,1,r%0500d;", key, key);
    ProcessorSpec *spec = aggregator(bench, true);
    spec->core->aggregator->keys[0] = 2;
    spec->core->aggregator->n_aggregates = 0;
    flow_open_memory(&bench->flow, (MemorySettings){.budget = 16 * KIB, .limit = 64 * KIB});
    run(bench, spec, input_of(bench, "iit", buffer_text(&text)), NULL);
    assert_int_equal(bench->finished_rows, 350);
}

/* MEMORY-14: the second input ends between rounds, and the first is shorter, longer or empty. */
static void set_operations_keep_their_order(Bench *bench)
{
    Shape second = {.row_count = 150, .key_count = 30, .hot_percent = 10};
    for (int form = 0; form < 4; form++) {
        SetOperationSpec *core = NEW_MESSAGE(bench->arena, set_operation_spec);
        core->is_except = form % 2;
        core->is_all = form / 2;
        for (size_t row_count = 0; row_count < 1000; row_count = 8 * row_count + 90)
            check_spills(bench, spec_of(bench, CORE_SPEC__CORE_SET_OPERATION, core),
                         (Shape){.row_count = row_count, .key_count = 40}, &second);
    }
}

/* MEMORY-11: under this budget, 16 parts would not fit. */
static void rows_are_dealt_once_to_as_many_parts_as_they_need(Bench *bench)
{
    if (bench->batch_rows < 1024)
        return;
    ProcessorSpec *spec = joiner(bench, JOIN_SEMI, true, false);
    spec->post->filter = expression(bench, "(< @1 0)");
    uint64_t written[2];
    for (size_t i = 0; i < COUNT_OF(written); i++) {
        Shape right = {.row_count = 70000 << i, .key_count = 1000000};
        run_under(bench, (MemorySettings){.budget = 1024 * KIB}, spec,
                  (Shape){.row_count = 999, .key_count = 1000000}, &right);
        written[i] = bench->flow.budget->bytes_written;
    }
    assert_in_range(written[1], 2 * written[0], 2.2 * written[0]);
}

/* MEMORY-23 */
static void a_holder_leaves_few_old_copies_of_its_rows(Bench *bench)
{
    if (bench->batch_rows < 1024)
        return;
    const uint64_t budget = 4096 * KIB;
    flow_open_memory(&bench->flow, (MemorySettings){.budget = budget});
    TestInput *input = input_with(bench, (Shape){.row_count = 1000, .key_count = 1000}, 1);
    input->repeats = 40;
    Source *processor = NULL;
    assert_ok(build(bench, sorter(bench), input, NULL, &processor));
    size_t bytes_before = arena_size(bench->flow.arena);
    const Batch *batch = NULL;
    assert_ok(processor->next(processor, &batch));
    assert_int_equal(bench->flow.budget->bytes_written, 0);
    assert_in_range(arena_size(bench->flow.arena) - bytes_before, budget / 4, budget * 3 / 4);
}

/* MEMORY-8 */
static void a_limit_still_ends_an_endless_input(Bench *bench)
{
    ProcessorSpec *specs[] = {distinct(bench), joiner(bench, JOIN_INNER, true, false)};
    for (size_t i = 0; i < COUNT_OF(specs); i++) {
        Shape shape = {.row_count = 50, .key_count = 1000};
        flow_open_memory(&bench->flow, (MemorySettings){.budget = SMALL_BUDGET});
        TestInput *endless = input_with(bench, shape, 1);
        endless->repeats = SIZE_MAX;
        set_limit(specs[i]->post, 0, 40);
        run(bench, specs[i], endless, i > 0 ? input_with(bench, shape, 1) : NULL);
        assert_int_equal(bench->finished_rows, 40);
        assert_true(bench->flow.budget->bytes_written > 0);
    }
}

/* The sanitizer's arenas leave a gap after every allocation. */
#ifdef __SANITIZE_ADDRESS__
#define HEAP_BYTES_PER_BYTE 6
#else
#define HEAP_BYTES_PER_BYTE 4
#endif

/* MEMORY-3: the inputs are made first, so the heap grows only by what the processor takes. */
static void memory_stays_within_the_budget(Bench *bench)
{
    if (bench->batch_rows < 1024)
        return;
    const uint64_t budget = 256 * KIB;
    Shape shape = {.row_count = 50000, .key_count = 40000};
    ProcessorSpec *specs[] = {joiner(bench, JOIN_FULL, true, false), sorter(bench),
                              aggregator(bench, true), distinct(bench)};
    Heap *heap = runtime_heap(bench->flow.runtime);
    for (size_t i = 0; i < COUNT_OF(specs); i++) {
        flow_open_memory(&bench->flow, (MemorySettings){.budget = budget});
        Source *processor = NULL;
        assert_ok(build(bench, specs[i], input_with(bench, shape, 1),
                        i == 0 ? input_with(bench, shape, 2) : NULL, &processor));
        size_t bytes_before = heap_live_bytes(heap);
        const Batch *batch = NULL;
        do {
            assert_ok(processor->next(processor, &batch));
            assert_in_range(heap_live_bytes(heap), 0, bytes_before + HEAP_BYTES_PER_BYTE * budget);
        } while (batch);
        assert_in_range(bench->flow.budget->peak, budget / 4, budget);
        assert_true(bench->flow.budget->bytes_written > budget);
    }
}

/* MEMORY-18: the arena's bytes are never touched, so this takes no real memory. */
static void the_strings_of_a_batch_have_a_limit(Bench *bench)
{
    const size_t value_bytes = VALUE_MAX_BYTES;
    Arena *arena = arena_create_child(bench->arena);
    for (int row = 0; row < 16; row++) {
        assert_ok(check_result_size(arena, value_bytes));
        arena_allocate_uninitialized(arena, value_bytes);
    }
    assert_sqlstate(check_result_size(arena, value_bytes), SQLSTATE_OUT_OF_MEMORY);
    arena_destroy(arena);
}

/* MEMORY-1 */
static void sizes_are_logical(Bench *bench)
{
    const Batch *rows = batch_from_text(bench->arena, "itn", "1,abc,2.5;null,null,null;");
    assert_int_equal(batch_bytes(rows), 2 * (4 + 9 + 17 + 33) + 3);
    assert_int_equal(batch_bytes_from(rows, 1), 4 + 9 + 17 + 33);
}

/* MEMORY-2, MEMORY-4: each input is far longer than what is written before memory is enough. */
static void a_tiny_knob_grows_until_the_rows_fit(Bench *bench)
{
    if (bench->batch_rows < 1024)
        return;
    simulator_set_knob(bench->simulator, KNOB_MEMORY_BUDGET, SMALL_BUDGET);
    ProcessorSpec *specs[] = {joiner(bench, JOIN_RIGHT_ANTI, true, false), aggregator(bench, true),
                              distinct(bench)};
    for (size_t i = 0; i < COUNT_OF(specs); i++) {
        Shape few = {.row_count = 30, .key_count = 40};
        Shape many = {.row_count = 100000, .key_count = 20};
        const Shape *right = i == 0 ? &few : NULL;
        const char *expected =
            run_under(bench, (MemorySettings){.budget = 1 << 30}, specs[i], many, right);
        assert_string_equal(run_under(bench, (MemorySettings){0}, specs[i], many, right), expected);
        assert_in_range(bench->flow.budget->bytes_written, 1, 3 * many.row_count);
    }
}

/* MEMORY-6: merging writes several times what is in the file at once. */
static void the_file_has_a_limit_on_blocks_in_use(Bench *bench)
{
    Shape shape = {.row_count = 2000, .key_count = 50};
    run_under(bench, (MemorySettings){.budget = SMALL_BUDGET}, sorter(bench), shape, NULL);
    uint64_t written = bench->flow.budget->bytes_written;
    MemorySettings memory = {.budget = SMALL_BUDGET, .limit = written / 4 - 100};
    assert_null(strstr(run_under(bench, memory, sorter(bench), shape, NULL), "53200"));
    memory.limit = written / 16;
    assert_string_equal(run_under(bench, memory, sorter(bench), shape, NULL), "53200");
}

/* MEMORY-5, MEMORY-7 */
static void a_file_has_no_name_and_checks_its_blocks(Bench *bench)
{
    Runtime *runtime = bench->flow.runtime;
    FlowContext flow = {.runtime = runtime, .arena = arena_create_child(bench->arena)};
    flow_open_memory(&flow, (MemorySettings){0});
    TestInput *input = input_of(bench, "it", "1,a;2,b;");
    SpilledBlock block;
    assert_ok(spill_file_write(flow.spill_file, input->rows, &block));
    DiskFile *named = NULL;
    assert_int_equal(disk_open(runtime, SPILL_FILE_NAME, DISK_OPEN_EXISTING, &named),
                     DISK_NOT_FOUND);
    assert_int_equal(simulator_temporary_file_count(bench->simulator, 1), 1);

    /* A block that is well formed, but another's. */
    SpilledBlock other;
    spill_file_release(flow.spill_file, block);
    assert_ok(spill_file_write(flow.spill_file, input_of(bench, "it", "3,c;4,d;")->rows, &other));
    const Batch *rows = NULL;
    assert_sqlstate(spill_file_read(flow.spill_file, flow.arena, block, input->source.types, &rows),
                    SQLSTATE_IO_ERROR);
    assert_ok(spill_file_read(flow.spill_file, flow.arena, other, input->source.types, &rows));
    assert_int_equal(rows->columns[0].integers[1], 4);
    arena_destroy(flow.arena);
    assert_int_equal(simulator_temporary_file_count(bench->simulator, 1), 0);

    assert_int_equal(disk_open(runtime, SPILL_FILE_NAME, DISK_OPEN_OR_CREATE, &named), DISK_OK);
    disk_close(runtime, named);
    spill_file_remove_stray(runtime);
    assert_int_equal(disk_open(runtime, SPILL_FILE_NAME, DISK_OPEN_EXISTING, &named),
                     DISK_NOT_FOUND);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        BENCH_TEST(sorts_stay_stable),
        BENCH_TEST(joins_of_every_kind_keep_their_order),
        BENCH_TEST(joins_spill_the_columns_that_they_need),
        BENCH_TEST(a_join_writes_its_right_rows_once),
        BENCH_TEST(groups_spill_the_columns_that_they_need),
        BENCH_TEST(a_hot_key_does_not_put_its_pairs_on_the_disk),
        BENCH_TEST(groups_and_their_aggregates_keep_their_order),
        BENCH_TEST(sieves_keep_their_order),
        BENCH_TEST(wide_rows_wait_for_a_shorter_round),
        BENCH_TEST(parts_give_up_their_blocks_once_used),
        BENCH_TEST(set_operations_keep_their_order),
        BENCH_TEST(rows_are_dealt_once_to_as_many_parts_as_they_need),
        BENCH_TEST(a_holder_leaves_few_old_copies_of_its_rows),
        BENCH_TEST(a_limit_still_ends_an_endless_input),
        BENCH_TEST(memory_stays_within_the_budget),
        BENCH_TEST(the_strings_of_a_batch_have_a_limit),
        BENCH_TEST(sizes_are_logical),
        BENCH_TEST(a_tiny_knob_grows_until_the_rows_fit),
        BENCH_TEST(the_file_has_a_limit_on_blocks_in_use),
        BENCH_TEST(a_file_has_no_name_and_checks_its_blocks),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
