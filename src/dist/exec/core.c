#include "dist/exec/core.h"

#include "dist/exec/spec_check.h"
#include "dist/exec/subquery.h"
#include "runtime/event.h"
#include "runtime/fiber.h"
#include "runtime/knob.h"
#include "runtime/progress.h"
#include "runtime/sharing.h"

enum {
    ROW_COST_NANOSECONDS = 50
};

static const Core *const cores[] = {
    [CORE_SPEC__CORE_NOOP] = &noop_core,
    [CORE_SPEC__CORE_TABLE_READER] = &table_reader_core,
    [CORE_SPEC__CORE_INDEX_JOINER] = &index_joiner_core,
    [CORE_SPEC__CORE_VALUES] = &values_core,
    [CORE_SPEC__CORE_HASH_JOINER] = &hash_joiner_core,
    [CORE_SPEC__CORE_AGGREGATOR] = &aggregator_core,
    [CORE_SPEC__CORE_SORTER] = &sorter_core,
    [CORE_SPEC__CORE_APPLY] = &apply_core,
    [CORE_SPEC__CORE_REPLAY] = &replay_core,
    [CORE_SPEC__CORE_TABLE_WRITER] = &table_writer_core,
    [CORE_SPEC__CORE_WINDOWER] = &windower_core,
    [CORE_SPEC__CORE_MERGE_JOINER] = &merge_joiner_core,
    [CORE_SPEC__CORE_LOOKUP_JOINER] = &lookup_joiner_core,
    [CORE_SPEC__CORE_UNION_ALL] = &union_all_core,
    [CORE_SPEC__CORE_SET_OPERATION] = &set_operation_core,
    [CORE_SPEC__CORE_DISTINCT] = &distinct_core,
    [CORE_SPEC__CORE_LIMITER] = &limiter_core,
    [CORE_SPEC__CORE_PROJECT_SET] = &project_set_core,
    [CORE_SPEC__CORE_LATERAL_JOINER] = &lateral_joiner_core,
    [CORE_SPEC__CORE_RECURSION] = &recursion_core,
    [CORE_SPEC__CORE_WORK_TABLE] = &work_table_core,
};

static Error *check_position(const Processor *processor)
{
    const Core *core = processor->core;
    bool is_in_flow = processor->scope.depth == 0;
    if (core->place == (is_in_flow ? ONLY_IN_SUBPLANS : ONLY_IN_FLOWS))
        return bad_spec(processor, "it cannot run %s a subplan", is_in_flow ? "outside" : "in");

    size_t count = processor->inputs.count;
    bool may_have_more = core->takes_more_inputs || (core->keeps_inputs && is_in_flow);
    if (count < core->input_count || (count > core->input_count && !may_have_more))
        return bad_spec(processor, "it has %zu inputs instead of %zu", count, core->input_count);
    return NULL;
}

static Processor *allocate_processor(Scope scope, const Core *core, InputList inputs)
{
    Arena *arena = scope.flow->arena;
    Processor *processor = NEW(arena, Processor);
    processor->core = core;
    processor->scope = scope;
    processor->inputs = inputs;
    processor->plan = arena_allocate(arena, core->plan_size);
    processor->subqueries = (Map){.arena = arena};
    processor->batch_rows = knob_value(scope.flow->runtime, KNOB_BATCH_ROWS);
    processor->plan_arena = arena;
    processor->run_arena = arena_create_child(scope.memory);
    processor->batch_arena = arena_create_child(scope.memory);
    processor->output_arena = arena_create_child(scope.memory);
    return processor;
}

/* EXEC-1 */
Error *processor_create(Scope scope, const CoreSpec *core, const PostProcessSpec *post,
                        InputList inputs, Processor **processor)
{
    if (!core || (size_t)core->core_case >= COUNT_OF(cores) || !cores[core->core_case])
        return error_new(scope.flow->arena, SQLSTATE_PROTOCOL_VIOLATION,
                         "a processor has no known core");

    *processor = allocate_processor(scope, cores[core->core_case], inputs);
    TRY(check_position(*processor));
    TRY((*processor)->core->prepare(*processor, core));
    return post_process_prepare(*processor, post);
}

static Error *start(Processor *processor)
{
    const Core *core = processor->core;
    Run *run = &processor->run;
    if (!run->has_started)
        run->chunk_arena = processor->presorted.count > 0 ? arena_create_child(processor->run_arena)
                                                          : processor->run_arena;
    run->has_started = true;
    run->state = arena_allocate(run->chunk_arena, core->state_size);
    return core->start ? core->start(processor) : NULL;
}

/* EXEC-43 */
static Error *start_next_chunk(Processor *processor)
{
    Run *run = &processor->run;
    Chunk ended = run->chunk;
    arena_reset(run->chunk_arena);
    run->chunk = (Chunk){0};
    run->carried =
        batch_slice(run->chunk_arena, ended.last, ended.end, ended.last->row_count - ended.end);
    return start(processor);
}

/* Leaves nothing pending only at the end. */
static Error *refill(Processor *processor)
{
    Run *run = &processor->run;
    if (!run->has_started)
        TRY(start(processor));
    run->pending_row = 0;
    for (;;) {
        TRY(processor->scope.flow->cancellation); /* FLOW-14 */
        arena_reset(processor->batch_arena);
        run->pending = NULL;
        TRY(processor->core->next(processor, &run->pending));
        if (!run->pending && run->chunk.last)
            TRY(start_next_chunk(processor));
        else if (!run->pending || run->pending->row_count > 0)
            return NULL;
    }
}

/* EXEC-2: cutting batches to size here spares every core from doing so. */
static const Batch *take_pending(Processor *processor)
{
    Run *run = &processor->run;
    const Batch *batch = run->pending;
    size_t first = run->pending_row;
    size_t count = MIN(batch->row_count - first, processor->batch_rows);
    run->pending_row += count;
    if (run->pending_row == batch->row_count)
        run->pending = NULL;
    if (count == batch->row_count)
        return batch;
    return batch_slice(processor->output_arena, batch, first, count);
}

Error *processor_next(Processor *processor, const Batch **batch)
{
    *batch = processor->run.given_back;
    processor->run.given_back = NULL;
    while (!*batch && !post_process_is_satisfied(processor)) {
        arena_reset(processor->output_arena);
        if (!processor->run.pending)
            TRY(refill(processor));
        if (!processor->run.pending)
            break;
        const Batch *rows = take_pending(processor);
        processor_charge(processor, rows->row_count);
        TRY(fiber_check_memory(processor->scope.flow->arena, 0));
        TRY(post_process_apply(processor, rows, batch));
    }
    return NULL;
}

void processor_restart(Processor *processor, const Value *outer_values)
{
    arena_reset(processor->run_arena);
    processor->run = (Run){.outer_values = outer_values};
    EACH(input, processor->inputs)
        processor_restart(input->processor, outer_values);
}

static Error *read_input(Processor *processor, size_t input, const Batch **batch)
{
    const Input *from = &processor->inputs.items[input];
    if (from->processor)
        return processor_next(from->processor, batch);

    const FlowContext *flow = processor->scope.flow;
    TRY(flow->cancellation);
    TRY(fiber_check_memory(flow->arena, 0));
    Error *error = from->source->next(from->source, batch);
    processor->run.ended_input_count += !error && !*batch;
    if (!error && *batch)
        processor_charge(processor, (*batch)->row_count);
    else
        EVENT(flow->runtime, "input-finished", NUMBER_FIELD("flow", flow->flow_id),
              NUMBER_FIELD("processor", processor->scope.processor_id),
              NUMBER_FIELD("input", input + 1), TEXT_FIELD("sqlstate", sqlstate_of(error)));
    return error;
}

Error *processor_read(Processor *processor, size_t input, const Batch **batch)
{
    Run *run = &processor->run;
    if (processor->presorted.count == 0)
        return read_input(processor, input, batch);
    *batch = run->carried;
    run->carried = NULL;
    if (!*batch && !run->chunk.last)
        TRY(read_input(processor, input, batch));
    if (*batch)
        *batch = chunk_take(&run->chunk, run->chunk_arena, processor->presorted, *batch);
    return NULL;
}

void processor_unread(Processor *processor, size_t input, const Batch *batch)
{
    processor->inputs.items[input].processor->run.given_back = batch;
}

Error *processor_consume(Processor *processor, size_t input, BatchConsumer *consume)
{
    for (;;) {
        const Batch *batch = NULL;
        TRY(processor_read(processor, input, &batch));
        if (!batch)
            return NULL;
        arena_reset(processor->batch_arena);
        TRY(consume(processor, batch));
    }
}

MemoryAccount *processor_open_account(const Processor *processor, Arena *arena)
{
    return account_open(processor->scope.flow->budget, arena);
}

Error *processor_pass_on(Processor *processor, const Batch **batch)
{
    return processor_read(processor, 0, batch);
}

/* EXEC-7 */
void processor_charge(const Processor *processor, size_t row_count)
{
    if (row_count > 0)
        runtime_note_progress(processor->scope.flow->runtime);
    fiber_work(processor->scope.flow->runtime, (Nanoseconds)row_count * ROW_COST_NANOSECONDS);
}

Evaluator processor_evaluator(Processor *processor, Arena *arena)
{
    return (Evaluator){
        .arena = arena,
        .context = processor->scope.flow->evaluation,
        .outer_values = processor->run.outer_values,
        .run_subquery = subquery_run,
        .subquery_context = processor,
    };
}
