#include "dist/exec/row_sorter.h"

#include "dist/exec/tape.h"
#include "runtime/reach.h"

enum {
    MOST_MERGED_RUNS = 16,
    SPILLED_SLICE_ROWS = 256,
};

typedef LIST(Tape *) TapeList;

/* The first row of a run that has not been merged yet. */
typedef struct Head {
    TapeReader reader;
    const Batch *rows;
    size_t row;
} Head;

typedef struct Merge {
    Head heads[MOST_MERGED_RUNS];  /* in the order of the runs */
    Head *queue[MOST_MERGED_RUNS]; /* those that have rows; the least is last */
    size_t count;
    size_t batch_rows;
} Merge;

struct RowSorter {
    const Processor *processor;
    SortOptions options;
    Arena *arena;
    Arena *scratch;
    MemoryAccount *account;
    BatchBuilder held; /* in an arena of its own; rows that tie are in their input order */
    bool has_pruned;   /* then the needed rows come first, in order, and candidates follow */
    TapeList runs;     /* in input order */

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
    return row_sorter_create(processor, arena, options);
}

/* The needed ones among the held rows. */
static Selection sort_held(const RowSorter *sorter)
{
    processor_charge(sorter->processor, sorter->held.batch.row_count);
    Selection sorted =
        batch_sort(sorter->held.arena, &sorter->held.batch, sorter->options.ordering);
    sorted.count = MIN(sorted.count, sorter->options.needed);
    return sorted;
}

static const Batch *take_sorted(RowSorter *sorter, Selection *sorted, size_t most)
{
    Selection rows = {sorted->rows, MIN(sorted->count, most)};
    *sorted = (Selection){rows.rows + rows.count, sorted->count - rows.count};
    arena_reset(sorter->scratch);
    return batch_gather(sorter->scratch, &sorter->held.batch, rows);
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

/* EXEC-16: pruning whenever the held rows have doubled keeps the cost of a row logarithmic. */
Error *row_sorter_add(RowSorter *sorter, const Batch *batch)
{
    ASSERT(!sorter->is_giving);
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
    return account_try(sorter->account, bytes) ? NULL : spill_run(sorter);
}

/* Of rows that tie, that of the earlier run comes first. */
static bool comes_before(const RowSorter *sorter, const Head *left, const Head *right)
{
    int order = batch_compare_rows(sorter->options.ordering, left->rows, left->row, right->rows,
                                   right->row);
    return order != 0 ? order < 0 : left < right;
}

/* Puts a head in its place in the queue, unless its run has ended. */
static Error *enqueue(const RowSorter *sorter, Merge *merge, Head *head)
{
    if (!head->rows || head->row == head->rows->row_count) {
        head->row = 0;
        TRY(tape_read(&head->reader, &head->rows));
        if (!head->rows)
            return NULL;
    }
    size_t place = merge->count++;
    for (; place > 0 && comes_before(sorter, merge->queue[place - 1], head); place--)
        merge->queue[place] = merge->queue[place - 1];
    merge->queue[place] = head;
    return NULL;
}

static Error *start_merge(const RowSorter *sorter, Arena *arena, TapeList runs, Merge **merge)
{
    *merge = NEW(arena, Merge);
    uint64_t widest_row = 1;
    for (size_t i = 0; i < runs.count; i++) {
        widest_row = MAX(widest_row, runs.items[i]->bytes / runs.items[i]->row_count);
        (*merge)->heads[i].reader = tape_reader(runs.items[i], arena);
        TRY(enqueue(sorter, *merge, &(*merge)->heads[i]));
    }
    (*merge)->batch_rows = tape_block_bytes(sorter->processor) / widest_row + 1;
    return NULL;
}

static Error *next_merged(const RowSorter *sorter, Merge *merge, const Batch **batch)
{
    arena_reset(sorter->scratch);
    BatchBuilder *merged = NEW(sorter->scratch, BatchBuilder);
    *merged = batch_builder_create(sorter->scratch, sorter->options.types);
    *batch = merge->count > 0 ? &merged->batch : NULL;
    while (merge->count > 0 && merged->batch.row_count < merge->batch_rows) {
        Head *least = merge->queue[--merge->count];
        batch_builder_append_row(merged, least->rows, least->row++);
        TRY(enqueue(sorter, merge, least));
    }
    return NULL;
}

/* Destroys the runs. */
static Error *merge_into_run(const RowSorter *sorter, TapeList runs, Tape **run)
{
    Arena *arena = arena_create_child(sorter->arena);
    Merge *merge = NULL;
    TRY(start_merge(sorter, arena, runs, &merge));
    *run = tape_create(sorter->processor, sorter->arena, sorter->options.types);
    while (merge->count > 0 && (*run)->row_count < sorter->options.needed) {
        const Batch *batch = NULL;
        TRY(next_merged(sorter, merge, &batch));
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
    size_t count = 0;
    for (size_t first = 0; first < runs.count; count++) {
        size_t left = runs.count - first;
        size_t excess = count + left - MIN(count + left, MOST_MERGED_RUNS);
        TapeList group = {.items = runs.items + first,
                          .count = MIN(MIN(left, MOST_MERGED_RUNS), excess + 1)};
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
    while (sorter->runs.count > MOST_MERGED_RUNS)
        TRY(reduce_runs(sorter));
    return start_merge(sorter, sorter->arena, sorter->runs, &sorter->merge);
}

Error *row_sorter_next(RowSorter *sorter, const Batch **batch)
{
    if (!sorter->is_giving)
        TRY(start_giving(sorter));
    if (sorter->merge)
        return next_merged(sorter, sorter->merge, batch);
    *batch = sorter->unsent.count > 0
                 ? take_sorted(sorter, &sorter->unsent, sorter->processor->batch_rows)
                 : NULL;
    return NULL;
}
