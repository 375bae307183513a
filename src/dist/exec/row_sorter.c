#include "dist/exec/row_sorter.h"

#include "dist/exec/columns.h"
#include "dist/exec/merge.h"
#include "dist/exec/room.h"
#include "runtime/reach.h"
#include "sql/types/batch_assembly.h"

enum {
    SPILLED_SLICE_ROWS = 256,
};

struct RowSorter {
    const Processor *processor;
    SortOptions options;
    Arena *arena;
    Arena *scratch;
    MemoryAccount *account;
    BatchBuilder held; /* in an arena of its own; rows that tie are in their input order */
    bool has_pruned;   /* then the needed rows come first, in order, and candidates follow */
    bool *has_nulls;   /* for each column of those, once they are sorted */
    TapeList runs;     /* in input order */

    bool is_by_number; /* then it holds nothing, and rows go straight to the runs */
    int64_t last_number;

    bool is_giving;
    Selection unsent; /* if there are no runs */
    Merge *merge;     /* if there are */
};

static BatchBuilder hold_nothing(const RowSorter *sorter)
{
    return batch_builder_create(arena_create_child(sorter->arena), sorter->options.types);
}

RowSorter *row_sorter_create(const Processor *processor, Arena *arena, SortOptions options)
{
    RowSorter *sorter = NEW(arena, RowSorter);
    *sorter = (RowSorter){.processor = processor, .options = options, .arena = arena};
    sorter->scratch = arena_create_child(arena);
    sorter->account = processor_open_account(processor, arena);
    sorter->held = hold_nothing(sorter);
    return sorter;
}

RowSorter *row_sorter_by_number(const Processor *processor, Arena *arena, TypeIdList types)
{
    SortOptions options = {.types = types, .needed = ALL_ROWS};
    APPEND(arena, &options.ordering, {.column = (uint32_t)types.count - 1});
    RowSorter *sorter = row_sorter_create(processor, arena, options);
    sorter->is_by_number = true;
    return sorter;
}

/* The needed ones among the held rows. */
static Selection sort_held(RowSorter *sorter)
{
    const Batch *held = &sorter->held.batch;
    sorter->has_nulls = NEW_ARRAY(sorter->held.arena, bool, held->column_count);
    for (size_t i = 0; i < held->column_count; i++)
        sorter->has_nulls[i] = memchr(held->columns[i].nulls, true, held->row_count) != NULL;
    processor_charge(sorter->processor, held->row_count);
    Selection sorted = batch_sort(sorter->held.arena, held, sorter->options.ordering);
    sorted.count = MIN(sorted.count, sorter->options.needed);
    return sorted;
}

static const Batch *take_sorted(RowSorter *sorter, Selection *sorted, size_t most)
{
    Selection rows = {sorted->rows, MIN(sorted->count, most)};
    *sorted = (Selection){rows.rows + rows.count, sorted->count - rows.count};
    arena_reset(sorter->scratch);
    const Batch *held = &sorter->held.batch;
    Batch *taken = batch_of_unset_columns(sorter->scratch, held->column_count, rows.count);
    for (size_t i = 0; i < held->column_count; i++)
        taken->columns[i] = sorter->has_nulls[i]
                                ? vector_gather(sorter->scratch, &held->columns[i], rows)
                                : vector_gather_values(sorter->scratch, &held->columns[i], rows);
    return taken;
}

static void prune(RowSorter *sorter)
{
    PROBE("sort/pruned");
    Selection best = sort_held(sorter);
    BatchBuilder old = sorter->held;
    sorter->held = hold_nothing(sorter);
    batch_builder_append(&sorter->held, batch_gather(old.arena, &old.batch, best));
    arena_destroy(old.arena);
    sorter->has_pruned = true;
}

/* MEMORY-10 */
static Error *spill_run(RowSorter *sorter)
{
    if (sorter->runs.count == 0 && sorter->options.what)
        announce_spill(sorter->processor, sorter->options.what);
    PROBE_IF(sorter->has_pruned, "spill/sort-after-pruning");
    Tape *run = tape_create(sorter->processor, sorter->arena, sorter->options.types);
    APPEND(sorter->arena, &sorter->runs, run);
    for (Selection sorted = sort_held(sorter); sorted.count > 0;)
        TRY(tape_write(run, take_sorted(sorter, &sorted, SPILLED_SLICE_ROWS)));
    arena_destroy(sorter->held.arena);
    sorter->held = hold_nothing(sorter);
    sorter->has_pruned = false;
    account_set(sorter->account, 0);
    return tape_flush(run);
}

static Error *flush_last_run(const RowSorter *sorter)
{
    return sorter->runs.count > 0 ? tape_flush(sorter->runs.items[sorter->runs.count - 1]) : NULL;
}

/* MEMORY-11: a run lasts as long as the numbers do not fall. */
static Error *add_by_number(RowSorter *sorter, const Batch *batch)
{
    if (batch->row_count == 0)
        return NULL;
    TapeList *runs = &sorter->runs;
    const int64_t *numbers = batch->columns[batch->column_count - 1].integers;
    if (runs->count == 0 || numbers[0] < sorter->last_number) {
        TRY(flush_last_run(sorter));
        APPEND(sorter->arena, runs,
               tape_create(sorter->processor, sorter->arena, sorter->options.types));
    }
    sorter->last_number = numbers[batch->row_count - 1];
    return tape_write(runs->items[runs->count - 1], batch);
}

/* EXEC-16: pruning whenever the held rows have doubled keeps the cost of a row logarithmic. */
Error *row_sorter_add(RowSorter *sorter, const Batch *batch)
{
    ASSERT(!sorter->is_giving);
    if (sorter->is_by_number)
        return add_by_number(sorter, batch);
    const Batch *held = &sorter->held.batch;
    uint64_t needed = sorter->options.needed;
    size_t old_count = held->row_count;
    if (sorter->has_pruned) {
        for (size_t row = 0; row < batch->row_count; row++) {
            if (batch_compare_rows(sorter->options.ordering, batch, row, held, needed - 1) < 0)
                batch_builder_append_row(&sorter->held, batch, row);
        }
    } else {
        batch_builder_append(&sorter->held, batch);
    }
    uint64_t bytes = sorter->account->bytes + batch_bytes_from(held, old_count);
    if (held->row_count / 2 >= needed) {
        prune(sorter);
        bytes = batch_bytes(held);
    }
    if (!account_try(sorter->account, bytes))
        return spill_run(sorter);
    if (needed == ALL_ROWS)
        make_room_for_allowance(&sorter->held, sorter->account);
    return NULL;
}

/* Destroys the runs. */
static Error *merge_into_run(const RowSorter *sorter, TapeList runs, Tape **run)
{
    Arena *arena = arena_create_child(sorter->arena);
    Merge *merge = merge_create(arena, runs, sorter->options.ordering);
    *run = tape_create(sorter->processor, sorter->arena, sorter->options.types);
    while ((*run)->row_count < sorter->options.needed) {
        const Batch *batch = NULL;
        TRY(merge_next(merge, &batch));
        if (!batch)
            break;
        TRY(tape_write(*run, batch));
    }
    arena_destroy(arena);
    EACH(old, runs)
        tape_destroy(*old);
    return tape_flush(*run);
}

/* Merges neighbours, which keeps ties in order, and no more of them than the last merge needs. */
static Error *reduce_runs(RowSorter *sorter)
{
    PROBE("spill/sort-many-passes");
    TapeList runs = sorter->runs;
    size_t fan = tape_fan(sorter->processor);
    size_t count = 0;
    for (size_t first = 0; first < runs.count; count++) {
        size_t left = runs.count - first;
        size_t excess = count + left - MIN(count + left, fan);
        TapeList group = {.items = runs.items + first, .count = MIN(MIN(left, fan), excess + 1)};
        Tape *run = group.items[0];
        if (group.count > 1)
            TRY(merge_into_run(sorter, group, &run));
        runs.items[count] = run;
        first += group.count;
    }
    sorter->runs.count = count;
    return NULL;
}

static Error *start_giving(RowSorter *sorter)
{
    sorter->is_giving = true;
    if (sorter->runs.count == 0) {
        sorter->unsent = sort_held(sorter);
        return NULL;
    }
    if (sorter->held.batch.row_count > 0)
        TRY(spill_run(sorter));
    while (sorter->runs.count > tape_fan(sorter->processor))
        TRY(reduce_runs(sorter));
    sorter->merge = merge_create(sorter->arena, sorter->runs, sorter->options.ordering);
    return NULL;
}

Error *row_sorter_next(RowSorter *sorter, const Batch **batch)
{
    if (!sorter->is_giving)
        TRY(start_giving(sorter));
    if (sorter->merge)
        return merge_next(sorter->merge, batch);
    *batch = sorter->unsent.count > 0
                 ? take_sorted(sorter, &sorter->unsent, sorter->processor->batch_rows)
                 : NULL;
    return NULL;
}
