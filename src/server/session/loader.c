#include "server/session/loader.h"

#include "dist/exec/insertion.h"
#include "dist/exec/row_check.h"
#include "runtime/sharing.h"
#include "server/session/foreign_keys.h"
#include "sql/expr/evaluate.h"

/* COPY-13 */
enum {
    ROWS_PER_WRITE = 4096,
    BYTES_PER_WRITE = 1 << 20,
};

typedef struct Loader {
    const Execution *execution;
    const RowFeed *feed;
    TypeIdList types;  /* of the visible columns */
    ExprList defaults; /* for each of those; NULL if it is a target */
    WriteLog log;
    Insertion *insertion;
    bool has_ended;

    Arena *scratch; /* holds the rest, and an error */
    Batch *batch;
    RowOrigin *origins;
} Loader;

/* After a failure, the batch has the rows before the one at fault. */
static Error *read_batch(Loader *loader)
{
    const RowFeed *feed = loader->feed;
    Arena *arena = loader->scratch;
    arena_reset(arena);
    Batch *batch = loader->batch = batch_create(arena, loader->types, ROWS_PER_WRITE);
    Value *values = NEW_ARRAY(arena, Value, feed->targets.count);
    loader->origins = NEW_ARRAY(arena, RowOrigin, ROWS_PER_WRITE);
    batch->row_count = 0;
    for (size_t bytes = 0; batch->row_count < ROWS_PER_WRITE && bytes < BYTES_PER_WRITE;) {
        RowOrigin *origin = &loader->origins[batch->row_count];
        TRY(feed->read(feed->context, arena, values, origin));
        loader->has_ended = origin->line == 0;
        if (loader->has_ended)
            break;
        for (size_t i = 0; i < feed->targets.count; i++)
            vector_set(&batch->columns[feed->targets.items[i]], batch->row_count, values[i]);
        batch->row_count++;
        bytes += origin->size;
    }
    return NULL;
}

static Error *complete_batch(Loader *loader)
{
    Evaluator evaluator = {.arena = loader->scratch, .context = &loader->execution->evaluation};
    Batch *batch = loader->batch;
    for (size_t i = 0; i < loader->defaults.count; i++) {
        if (loader->defaults.items[i])
            TRY(evaluate(&evaluator, loader->defaults.items[i], batch, &batch->columns[i]));
    }
    if (loader->feed->filter) {
        Selection passed;
        TRY(evaluate_filter(&evaluator, loader->feed->filter, batch, &passed));
        loader->batch = batch_gather(loader->scratch, batch, passed);
        for (size_t i = 0; i < passed.count; i++)
            loader->origins[i] = loader->origins[passed.rows[i]];
    }
    return rows_generate(loader->scratch, loader->feed->table, loader->batch);
}

/* Of an error of the insertion, whose labels are lines. */
static Error *locate(const Loader *loader, Error *error)
{
    RowOrigin origin = {.line = insertion_bad_label(loader->insertion)};
    if (origin.line == 0)
        return error;
    for (size_t row = 0; row < loader->batch->row_count; row++) {
        if (loader->origins[row].line == origin.line)
            origin = loader->origins[row];
    }
    return loader->feed->locate(loader->feed->context, loader->scratch, error, &origin);
}

static Error *write_batch(Loader *loader)
{
    const Execution *execution = loader->execution;
    if (loader->batch->row_count == 0)
        return NULL;
    TRY(fiber_check_interruption(execution->services->runtime, loader->scratch));
    TRY(fiber_check_memory(loader->scratch, 0));
    TRY(complete_batch(loader));
    uint64_t *lines = NEW_ARRAY(loader->scratch, uint64_t, loader->batch->row_count);
    for (size_t row = 0; row < loader->batch->row_count; row++)
        lines[row] = loader->origins[row].line;
    Error *error = insertion_add_rows(loader->insertion, loader->scratch, loader->batch, lines);
    if (error)
        return locate(loader, error);
    execution->result->rows_written += loader->batch->row_count;
    return NULL;
}

/* COPY-11: a faulty row, unless it is a duplicate, comes before a later one that cannot be read. */
static Error *load_batch(Loader *loader)
{
    Error *unreadable = read_batch(loader);
    if (unreadable && !error_is_about_data(unreadable))
        return unreadable;
    Error *refused = write_batch(loader);
    return unreadable && (!refused || error_is(refused, SQLSTATE_UNIQUE_VIOLATION)) ? unreadable
                                                                                    : refused;
}

static Error *load_all(Execution *execution, Arena *arena, const RowFeed *feed)
{
    Runtime *runtime = execution->services->runtime;
    MemorySettings memory = execution->session->block.settings.memory;
    Arena *held = arena_create_child(arena);
    Loader loader = {execution, feed, .log = {runtime, arena, .memory = memory},
                     .scratch = arena_create_child(arena)};
    WriteContext context = {execution->transaction, &execution->evaluation, &loader.log};
    loader.insertion = insertion_start(context, runtime, held, memory, feed->table);
    for (uint32_t i = 0; i < table_visible_column_count(feed->table); i++) {
        const ColumnDescriptor *column = &feed->table->columns.items[i];
        APPEND(arena, &loader.types, column->type.id);
        APPEND(arena, &loader.defaults,
               list_has_index(feed->targets, i) ? NULL : column_default(arena, column));
    }
    execution->is_unrepeatable = true;
    execution->result->written_table_id = feed->table->id;
    while (!loader.has_ended)
        TRY(load_batch(&loader));
    Error *error = insertion_finish(loader.insertion, loader.scratch);
    if (error)
        return locate(&loader, error);
    arena_destroy(held);
    arena_destroy(loader.scratch);
    return foreign_keys_enforce(execution, &loader.log);
}

Error *loader_run(Execution *execution, const RowFeed *feed)
{
    Arena *files = execution_open_files(execution);
    return execution_close_files(execution, files, load_all(execution, files, feed));
}
