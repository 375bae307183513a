#include "dist/exec/exec_fixture.h"

#include <string.h>

#include "sql/expr/expr_fixture.h"

static void count_finished(void *context, const Event *event)
{
    Bench *bench = context;
    bench->spill_count += strcmp(event->kind, "spill-started") == 0;
    if (strcmp(event->kind, "processor-finished") != 0)
        return;
    bench->finished_count++;
    bench->finished_rows = event->fields[2].number;
    bench->finished_limit = event->fields[3].number;
}

typedef struct BenchRun {
    Bench bench;
    const BenchCase *bench_case;
} BenchRun;

static Error *run_in_fiber(Runtime *runtime, void *argument)
{
    BenchRun *bench_run = argument;
    Bench *bench = &bench_run->bench;
    bench->arena = arena_create(runtime_heap(runtime));
    bench->flow = (FlowContext){
        .runtime = runtime, .arena = bench->arena, .evaluation = &default_context, .flow_id = 1};
    flow_open_memory(&bench->flow, (MemorySettings){0});
    bench_run->bench_case->test(bench);
    return NULL;
}

void run_bench_case(void **state)
{
    static const size_t batch_sizes[] = {1, 2, 7, 1024};
    for (size_t i = 0; i < COUNT_OF(batch_sizes); i++) {
        BenchRun bench_run = {{.batch_rows = batch_sizes[i]}, *state};
        Simulator *simulator = simulator_create(&(SimulatorOptions){
            .seed = i + 1,
            .node_count = 1,
            .observer = count_finished,
            .observer_context = &bench_run.bench,
        });
        bench_run.bench.simulator = simulator;
        simulator_set_knob(simulator, KNOB_BATCH_ROWS, batch_sizes[i]);
        simulator_set_knob(simulator, KNOB_MEMORY_BUDGET,
                           knob_definition(KNOB_MEMORY_BUDGET)->default_value);
        assert_runs(simulator, 1, run_in_fiber, &bench_run);
        simulator_destroy(simulator);
    }
}

static TypeIdList types_from_text(Arena *arena, const char *letters)
{
    static const TypeId by_letter[] = {
        ['b'] = TYPE_BIGINT, ['i'] = TYPE_INTEGER, ['n'] = TYPE_NUMERIC, ['t'] = TYPE_TEXT};
    TypeIdList types = {0};
    for (; *letters; letters++)
        APPEND(arena, &types, by_letter[(size_t)*letters]);
    return types;
}

Batch *batch_from_text(Arena *arena, const char *types, const char *rows)
{
    size_t row_count = 0;
    for (const char *at = rows; *at; at++)
        row_count += *at == ';';
    Batch *batch = batch_create(arena, types_from_text(arena, types), row_count);
    for (size_t cell = 0; cell < row_count * batch->column_count; cell++) {
        Vector *column = &batch->columns[cell % batch->column_count];
        Bytes text = {(const uint8_t *)rows, strcspn(rows, ",;")};
        Value value = NULL_VALUE;
        if (!bytes_equal(text, bytes_of_text("null")))
            assert_ok(value_parse(arena, type_of(column->type), text, &value));
        vector_set(column, cell / batch->column_count, value);
        rows += text.size + 1;
    }
    return batch;
}

static Error *next_input(Source *source, const Batch **batch)
{
    TestInput *input = (TestInput *)source;
    assert_false(input->has_ended || input->is_closed);
    arena_reset(input->batch_arena);
    if (input->next_row == input->rows->row_count && input->repeats > 0) {
        input->repeats--;
        input->next_row = 0;
    }
    input->read_count++;
    size_t count = MIN(input->read_count, input->rows->row_count - input->next_row);
    const Batch *slice = batch_slice(input->batch_arena, input->rows, input->next_row, count);
    input->next_row += count;
    input->has_ended = count == 0;
    *batch = input->has_ended ? NULL : batch_copy(input->batch_arena, slice);
    return input->has_ended ? input->error : NULL;
}

static void close_input(Source *source)
{
    TestInput *input = (TestInput *)source;
    assert_false(input->is_closed);
    input->is_closed = true;
    arena_destroy(input->batch_arena);
}

TestInput *input_of(Bench *bench, const char *types, const char *rows)
{
    TestInput *input = NEW(bench->arena, TestInput);
    input->source =
        (Source){types_from_text(bench->arena, types), .next = next_input, .close = close_input};
    input->rows = batch_from_text(bench->arena, types, rows);
    input->batch_arena = arena_create_child(bench->arena);
    return input;
}

ProcessorSpec *spec_of(Bench *bench, CoreSpec__CoreCase core, void *message)
{
    ProcessorSpec *spec = NEW_MESSAGE(bench->arena, processor_spec);
    spec->id = 1;
    spec->core = NEW_MESSAGE(bench->arena, core_spec);
    spec->core->core_case = core;
    spec->core->noop = message; /* the members of a oneof share their place */
    spec->post = NEW_MESSAGE(bench->arena, post_process_spec);
    return spec;
}

ProcessorSpec *noop(Bench *bench)
{
    return spec_of(bench, CORE_SPEC__CORE_NOOP, NEW_MESSAGE(bench->arena, noop_spec));
}

ExprSpec *expression(Bench *bench, const char *notation)
{
    return expr_to_spec(bench->arena, tree(bench->arena, notation));
}

void add_render(Bench *bench, PostProcessSpec *post, const char *notation)
{
    post->has_renders = true;
    MESSAGE_APPEND(bench->arena, post, renders, expression(bench, notation));
}

void set_limit(PostProcessSpec *post, uint64_t offset, uint64_t limit)
{
    post->offset = offset;
    post->has_limit = true;
    post->limit = limit;
}

Error *build(Bench *bench, const ProcessorSpec *spec, TestInput *first, TestInput *second,
             Source **processor)
{
    SourceList inputs = {0};
    if (first)
        APPEND(bench->arena, &inputs, &first->source);
    if (second)
        APPEND(bench->arena, &inputs, &second->source);
    return processor_build(&bench->flow, spec, inputs, processor);
}

static void format_row(Buffer *text, TypeIdList types, const Batch *batch, size_t row)
{
    for (size_t i = 0; i < types.count; i++) {
        Value value = vector_get(&batch->columns[i], row);
        buffer_append_text(text, i > 0 ? "," : "");
        if (value.is_null)
            buffer_append_text(text, "null");
        else
            value_format(text, types.items[i], &value);
    }
    buffer_append_byte(text, ';');
}

const char *drain(Bench *bench, Source *processor)
{
    Buffer text = {.arena = bench->arena};
    const Batch *batch = NULL;
    const Error *error = processor->next(processor, &batch);
    for (; !error && batch; error = processor->next(processor, &batch)) {
        assert_in_range(batch->row_count, 1, bench->batch_rows); /* EXEC-2 */
        assert_int_equal(batch->column_count, processor->types.count);
        for (size_t row = 0; row < batch->row_count; row++)
            format_row(&text, processor->types, batch, row);
    }
    processor->close(processor);
    buffer_append_text(&text, error ? error->sqlstate : "");
    return buffer_text(&text);
}

const char *run(Bench *bench, const ProcessorSpec *spec, TestInput *first, TestInput *second)
{
    Source *processor = NULL;
    const Error *error = build(bench, spec, first, second, &processor);
    if (error)
        return arena_format(bench->arena, "refused %s", error->sqlstate);
    const char *rows = drain(bench, processor);
    assert_true((!first || first->is_closed) && (!second || second->is_closed));
    return rows;
}
