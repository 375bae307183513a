#include "server/session/row_stream.h"

#include "runtime/event.h"
#include "server/session/compile.h"
#include "server/session/delivery.h"
#include "server/session/phases.h"
#include "server/session/query.h"

/* One execution of the plan, by the stream's fiber. */
typedef struct Run {
    Arena *arena; /* NULL until it starts */
    StepList steps;
    Interruption interruption;
    bool is_wanted; /* somebody waits for another batch */
    bool has_enough;
    bool has_ended;
    QueryOutcome outcome;
    const Error *error;
} Run;

struct RowStream {
    Runtime *runtime;
    Arena *arena;
    ColumnInfoList columns;
    size_t size;
    const Batch *batch; /* being taken, from `offset` on; or NULL */
    size_t offset;
    uint64_t position; /* how many rows have been taken in all */

    /* The rest is only for rows that are still to be computed. */
    const Compiled *compiled;
    Transaction *leaf;
    FlowService *flows;
    EvaluationContext evaluation;
    MemorySettings memory;
    Run run;
    Condition changed;
    bool is_orphan;
};

static RowStream *create(Runtime *runtime)
{
    Arena *arena = arena_create(runtime_heap(runtime));
    RowStream *stream = NEW(arena, RowStream);
    *stream = (RowStream){.runtime = runtime, .arena = arena};
    return stream;
}

RowStream *row_stream_of(Runtime *runtime, ColumnInfoList columns, const Batch *rows)
{
    RowStream *stream = create(runtime);
    stream->columns = result_columns_copy(stream->arena, columns);
    stream->batch = batch_copy(stream->arena, rows);
    stream->size = arena_size(stream->arena);
    return stream;
}

/* PORTAL-12 */
static Error *fill(RowStream *stream, const Execution *execution, const Invocation *invocation)
{
    Arena *arena = stream->arena;
    const Compiled *compiled = NULL;
    TRY(compile_apart(execution, invocation, arena, &compiled));
    TRY(query_check_lock(execution, &compiled->bound));
    stream->columns = query_columns(arena, &compiled->bound.query);
    if (plan_needs_session(&compiled->plan)) {
        const Batch *rows = NULL;
        TRY(execution_run_plan(execution, &compiled->plan, &rows));
        stream->batch = batch_copy(arena, rows);
        return NULL;
    }
    stream->compiled = compiled;
    stream->leaf = transaction_join(execution->services->kv, arena,
                                    transaction_export(execution->transaction, arena));
    stream->flows = execution->services->flows;
    stream->evaluation = execution->evaluation;
    stream->evaluation.session = NULL;
    stream->memory = execution->session->block.settings.memory;
    return NULL;
}

Error *row_stream_open(const Execution *execution, const Invocation *invocation, RowStream **stream)
{
    RowStream *opened = create(execution->services->runtime);
    Error *error = fill(opened, execution, invocation);
    if (error) {
        row_stream_destroy(opened);
        return error;
    }
    opened->size = arena_size(opened->arena);
    *stream = opened;
    return NULL;
}

ColumnInfoList row_stream_columns(const RowStream *stream)
{
    return stream->columns;
}

size_t row_stream_size(const RowStream *stream)
{
    return stream->size;
}

bool row_stream_is_at_start(const RowStream *stream)
{
    return stream->position == 0;
}

/* The batch is only borrowed, so the flow stands still until a later one is wanted. */
static Error *offer(void *context, const Batch *batch)
{
    RowStream *stream = context;
    Run *run = &stream->run;
    stream->batch = batch;
    stream->offset = 0;
    run->is_wanted = false;
    condition_broadcast(stream->runtime, &stream->changed);
    while (!run->is_wanted && !run->has_enough)
        condition_wait(stream->runtime, &stream->changed, "a portal's next fetch");
    stream->batch = NULL;
    return NULL;
}

static void produce(void *argument)
{
    RowStream *stream = argument;
    Run *run = &stream->run;
    Interruption *outer = fiber_swap_interruption(stream->runtime, &run->interruption);
    run->error =
        run_steps(stream->flows, stream->leaf, &stream->evaluation, stream->memory, run->arena,
                  run->steps, &(ResultSink){offer, stream, &run->has_enough}, NULL, &run->outcome);
    fiber_swap_interruption(stream->runtime, outer);
    run->has_ended = true;
    condition_broadcast(stream->runtime, &stream->changed);
    if (stream->is_orphan)
        arena_destroy(stream->arena);
}

static bool is_running(const RowStream *stream)
{
    return stream->run.arena && !stream->run.has_ended;
}

static void ask_to_end(RowStream *stream, const Error *reason)
{
    stream->run.has_enough = true;
    if (reason)
        interruption_raise(stream->runtime, &stream->run.interruption, reason);
    condition_broadcast(stream->runtime, &stream->changed);
}

static void await_end(RowStream *stream)
{
    while (is_running(stream))
        condition_wait(stream->runtime, &stream->changed, "a portal's flows to end");
}

static void forget_run(RowStream *stream)
{
    if (stream->run.arena)
        arena_destroy(stream->run.arena);
    stream->run = (Run){0};
}

static Error *start_run(RowStream *stream, Execution planning)
{
    Arena *outer = planning.arena;
    Run *run = &stream->run;
    planning.arena = run->arena = arena_create_child(stream->arena);
    Error *error = execution_plan(&planning, &stream->compiled->plan, &run->steps);
    if (error) {
        run->has_ended = true;
        return error_copy(outer, error);
    }
    execution_start_phase(&planning, "execute");
    fiber_spawn(stream->runtime, "portal", produce, stream);
    return NULL;
}

static bool has_row(const RowStream *stream)
{
    return stream->batch && stream->offset < stream->batch->row_count;
}

static Error *await_row(RowStream *stream, const Execution *execution)
{
    Run *run = &stream->run;
    run->is_wanted = true;
    condition_broadcast(stream->runtime, &stream->changed);
    while (!has_row(stream) && !run->has_ended) {
        TRY(fiber_check_interruption(stream->runtime, execution->arena));
        condition_wait_interruptibly(stream->runtime, &stream->changed, "a portal's rows",
                                     NO_DEADLINE);
    }
    execution->result->was_distributed |= run->outcome.was_distributed;
    return error_copy(execution->arena, run->error);
}

/* Leaves the stream with no row only at its end. */
static Error *advance(RowStream *stream, const Execution *execution)
{
    if (has_row(stream) || !stream->compiled)
        return NULL;
    if (stream->run.arena)
        return await_row(stream, execution);
    TRY(start_run(stream, *execution));
    Error *error = await_row(stream, execution);
    if (!error_is(error, SQLSTATE_CONNECTION_REJECTED))
        return error;

    EVENT(stream->runtime, "plan-abandoned", TEXT_FIELD("sqlstate", error->sqlstate));
    Execution local = *execution; /* SESSION-21 */
    local.plans_locally = true;
    forget_run(stream);
    TRY(start_run(stream, local));
    return await_row(stream, execution);
}

static Error *take_rows(RowStream *stream, const Execution *execution, Taking *taking)
{
    Arena *scratch = arena_create_child(execution->arena);
    while (taking->row_count < taking->most_rows) {
        TRY(advance(stream, execution));
        if (!has_row(stream))
            break;
        size_t count =
            MIN(stream->batch->row_count - stream->offset, taking->most_rows - taking->row_count);
        if (!taking->skips)
            TRY(delivery_take(execution,
                              batch_slice(scratch, stream->batch, stream->offset, count)));
        stream->offset += count;
        stream->position += count;
        taking->row_count += count;
        arena_reset(scratch);
    }
    return NULL;
}

/* PORTAL-10, PORTAL-13 */
Error *row_stream_take(RowStream *stream, const Execution *execution, Taking *taking)
{
    bool was_at_start = row_stream_is_at_start(stream);
    Error *error = take_rows(stream, execution, taking);
    if (!error)
        return NULL;
    if (is_running(stream))
        ask_to_end(stream, error);
    await_end(stream);
    if (was_at_start) {
        forget_run(stream);
        stream->position = stream->offset = 0;
    }
    return error;
}

/* PORTAL-14 */
void row_stream_keep_view(const RowStream *stream, Transaction *transaction)
{
    if (stream->leaf)
        transaction_keep_view_of(transaction, stream->leaf);
}

bool row_stream_stop(RowStream *stream, Transaction *transaction)
{
    if (!stream->leaf || !transaction_tracks_reads(stream->leaf))
        return true;
    ask_to_end(stream, NULL);
    await_end(stream);
    transaction_import_reads(transaction, transaction_export_reads(stream->leaf, stream->arena));
    const Run *run = &stream->run;
    return !run->error || !run->outcome.was_distributed ||
           (error_is_about_data(run->error) && !run->interruption.reason); /* FLOW-17 */
}

void row_stream_destroy(RowStream *stream)
{
    static const Error closed = {.sqlstate = SQLSTATE_QUERY_CANCELED,
                                 .message = "the portal was closed"};
    stream->is_orphan = true;
    if (is_running(stream))
        ask_to_end(stream, &closed);
    else
        arena_destroy(stream->arena);
}
