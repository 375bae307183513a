#include "dist/exec/sorted_side.h"

#include <string.h>

#include "dist/exec/columns.h"
#include "dist/exec/key_chains.h"
#include "dist/exec/row_sorter.h"
#include "dist/exec/subquery.h"

enum {
    RUNS_BEFORE_SORTING = 4, /* which cost about as much as the sort */
    SORTED_BLOCK_BYTES = 4096,
    ROWS_WRITTEN_AT_ONCE = 8,
    HASH_BITS = 32, /* the joiner compares keys anyway, and fewer are quicker to sort */
};

/* The hashes of all the keys, and which of those have no null, and so can match. */
static int64_t *hash_keys(Arena *arena, const Batch *keys, Selection *matchable)
{
    IndexList columns = {0};
    for (uint32_t column = 0; column < keys->column_count; column++)
        APPEND(arena, &columns, column);
    uint64_t *hashes = batch_hash_rows(arena, keys, columns);
    IndexList rows = {0};
    for (uint32_t row = 0; row < keys->row_count; row++) {
        hashes[row] >>= 64 - HASH_BITS;
        if (!joiner_key_has_null(keys, row))
            APPEND(arena, &rows, row);
    }
    *matchable = (Selection){rows.items, rows.count};
    return (int64_t *)hashes;
}

static const int64_t *hashes_of(const Batch *sorted_rows)
{
    return sorted_rows->columns[sorted_rows->column_count - 2].integers;
}

static Error *add_input(RowSorter *sorter, Processor *processor, JoinSide side, Arena *scratch)
{
    const JoinPlan *plan = processor->plan;
    for (int64_t number = 0;; arena_reset(scratch)) {
        const Batch *rows = NULL;
        TRY(processor_read(processor, side, &rows));
        if (!rows)
            return NULL;
        Selection matchable = {0};
        int64_t *hashes =
            hash_keys(scratch, batch_project(scratch, rows, plan->keys[side]), &matchable);
        int64_t *numbers = NEW_ARRAY(scratch, int64_t, rows->row_count);
        for (size_t row = 0; row < rows->row_count; row++)
            numbers[row] = number++;
        rows = batch_with_number(scratch, batch_with_number(scratch, rows, hashes), numbers);
        TRY(row_sorter_add(sorter, batch_gather(scratch, rows, matchable)));
    }
}

static Error *write_rows(SortedSide *sorted, Arena *arena, const Batch *rows)
{
    Tape *tape = sorted->tape;
    for (size_t first = 0; first < rows->row_count; first += ROWS_WRITTEN_AT_ONCE) {
        uint32_t some[ROWS_WRITTEN_AT_ONCE];
        size_t count = MIN(rows->row_count - first, ROWS_WRITTEN_AT_ONCE);
        for (size_t i = 0; i < count; i++)
            some[i] = (uint32_t)(first + i);
        sorted->last_hashes.count = tape->block_count; /* the open block's is replaced */
        APPEND(arena, &sorted->last_hashes, (uint32_t)hashes_of(rows)[first + count - 1]);
        TRY(tape_write_some(tape, rows, (Selection){some, count}, SORTED_BLOCK_BYTES));
    }
    return NULL;
}

static Error *sort_input(SortedSide *sorted, Processor *processor, JoinSide side, Arena *arena)
{
    TypeIdList own_types = processor->inputs.items[side].types;
    SortOptions options = {.types = types_with_number(arena, types_with_number(arena, own_types)),
                           .needed = ALL_ROWS};
    APPEND(arena, &options.ordering, {.column = (uint32_t)own_types.count});
    Arena *sorter_arena = arena_create_child(arena);
    RowSorter *sorter = row_sorter_create(processor, sorter_arena, options);
    TRY(add_input(sorter, processor, side, arena_create_child(sorter_arena)));

    sorted->tape = tape_create(processor, arena, options.types);
    for (;;) {
        const Batch *rows = NULL;
        TRY(row_sorter_next(sorter, &rows));
        if (!rows)
            break;
        TRY(write_rows(sorted, arena, rows));
    }
    arena_destroy(sorter_arena);
    return tape_flush(sorted->tape);
}

Error *sorted_side_prepare(SortedSide *sorted, Processor *processor, JoinSide side)
{
    Processor *input = processor->inputs.items[side].processor;
    if (sorted->run_count++ != RUNS_BEFORE_SORTING || !replay_is_steady(input))
        return NULL;
    announce_spill(processor, "sorted-side");
    Arena *arena = arena_create_child(processor->scope.memory);
    Error *error = sort_input(sorted, processor, side, arena);
    if (error && strcmp(error->sqlstate, SQLSTATE_OUT_OF_MEMORY) != 0)
        return error;
    /* A query whose file has no room for the copy may well finish without it. */
    if (error) {
        arena_destroy(arena);
        *sorted = (SortedSide){.run_count = sorted->run_count};
    }
    processor_restart(input, processor->run.outer_values);
    return NULL;
}

/* The first block that could have the hash, or else the count of blocks. */
static size_t block_to_search_from(const SortedSide *sorted, int64_t hash)
{
    size_t low = 0;
    for (size_t high = sorted->last_hashes.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (sorted->last_hashes.items[middle] < hash)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

typedef struct Search {
    TapeReader reader;
    BatchBuilder found;
    MemoryAccount *account;
    bool fits;
    uint64_t read_count;
} Search;

/* Reads on from the reader's place. */
static Error *find_hash(Search *search, int64_t hash)
{
    for (;;) {
        const Batch *block = NULL;
        TRY(tape_read(&search->reader, &block));
        if (!block)
            return NULL;
        search->read_count += block->row_count;
        const int64_t *hashes = hashes_of(block);
        size_t first = 0;
        while (first < block->row_count && hashes[first] < hash)
            first++;
        size_t end = first;
        while (end < block->row_count && hashes[end] == hash)
            end++;
        const Batch *rows = batch_slice(search->reader.arena, block, first, end - first);
        search->fits = account_try(search->account, search->account->bytes + batch_bytes(rows) +
                                                        rows->row_count * KEY_CHAINS_ROW_BYTES);
        if (search->fits)
            batch_builder_append(&search->found, rows);
        if (!search->fits || end < block->row_count)
            return NULL;
    }
}

static Batch *sort_by_number(Arena *arena, const Batch *rows)
{
    Ordering last = {&(SortKey){.column = (uint32_t)rows->column_count - 1}, .count = 1};
    return batch_gather(arena, rows, batch_sort(arena, rows, last));
}

/* Going through the hashes in order reads no block twice. */
Error *sorted_side_fetch(const SortedSide *sorted, Arena *arena, const Batch *keys,
                         Fetched *fetched)
{
    Arena *own = arena_create_child(arena);
    Selection matchable = {0};
    const Batch *hashed = batch_with_number(own, &(Batch){.row_count = keys->row_count},
                                            hash_keys(own, keys, &matchable));
    const int64_t *hashes =
        batch_numbers(sort_by_number(own, batch_gather(own, hashed, matchable)));

    Search search = {.reader = tape_reader(sorted->tape, own),
                     .found = batch_builder_create(own, sorted->tape->types),
                     .account = processor_open_account(sorted->tape->processor, own),
                     .fits = true};
    for (size_t i = 0; i < matchable.count && search.fits; i++) {
        if (i > 0 && hashes[i] == hashes[i - 1])
            continue;
        size_t block = block_to_search_from(sorted, hashes[i]);
        if (block == sorted->last_hashes.count)
            break;
        TRY(tape_seek_block(&search.reader, block));
        TRY(find_hash(&search, hashes[i]));
    }
    *fetched = (Fetched){.read_count = search.read_count};
    if (search.fits) {
        const Batch *rows = sort_by_number(own, &search.found.batch);
        fetched->rows = batch_without_number(own, batch_without_number(own, rows));
    }
    arena_destroy(search.fits ? search.reader.arena : own);
    return NULL;
}
