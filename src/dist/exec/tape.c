#include "dist/exec/tape.h"

#include "sql/types/batch_assembly.h"

enum {
    BLOCKS_IN_A_BUDGET = 256,
    LARGEST_BLOCK_BYTES = 128 * 1024,
    FANS_IN_A_BUDGET = 8,
    MOST_ENCODED_ROWS = 512, /* at a time */
};

static void release_blocks(void *subject)
{
    const Tape *tape = subject;
    const FlowContext *flow = tape->processor->scope.flow;
    for (size_t i = 0; i < tape->block_count; i++)
        spill_file_release(flow->spill_file, tape->blocks[i].place);
    heap_free(runtime_heap(flow->runtime), tape->blocks);
}

Tape *tape_create(const Processor *processor, Arena *arena, TypeIdList types)
{
    Arena *own = arena_create_child(arena);
    Tape *tape = NEW(own, Tape);
    *tape = (Tape){.types = types, .processor = processor, .arena = own};
    tape->account = processor_open_account(processor, own);
    arena_add_cleanup(own, release_blocks, tape);
    return tape;
}

void tape_destroy(Tape *tape)
{
    arena_destroy(tape->arena);
}

uint64_t tape_block_bytes(const Processor *processor)
{
    uint64_t share = budget_size(processor->scope.flow->budget) / BLOCKS_IN_A_BUDGET;
    return MIN(MAX(share, SMALLEST_BLOCK_BYTES), LARGEST_BLOCK_BYTES);
}

size_t tape_fan(const Processor *processor)
{
    uint64_t share = budget_size(processor->scope.flow->budget) / FANS_IN_A_BUDGET;
    return MIN(MAX(share / tape_block_bytes(processor), NARROWEST_FAN), WIDEST_FAN);
}

void announce_spill(const Processor *processor, const char *what)
{
    spill_file_announce(processor->scope.flow->spill_file, processor->scope.processor_id, what);
}

/* The list is on the heap, where unlike in an arena its growing leaves no copies behind. */
static void list_block(Tape *tape, TapeBlock block)
{
    if (tape->block_count == tape->block_capacity) {
        Heap *heap = runtime_heap(tape->processor->scope.flow->runtime);
        TapeBlock *old = tape->blocks;
        tape->block_capacity = 2 * tape->block_capacity + 2;
        tape->blocks = heap_allocate(heap, tape->block_capacity * sizeof block);
        if (old)
            memcpy(tape->blocks, old, tape->block_count * sizeof block);
        heap_free(heap, old);
    }
    tape->blocks[tape->block_count++] = block;
}

static Error *write_block(Tape *tape)
{
    TapeBlock block = {.first_row = tape->written_count};
    TRY(spill_file_write_built(tape->processor->scope.flow->spill_file, tape->unwritten,
                               &block.place));
    list_block(tape, block);
    tape->written_count = tape->row_count;
    account_set(tape->account, 0);
    return NULL;
}

Error *tape_flush(Tape *tape)
{
    if (tape->written_count < tape->row_count)
        TRY(write_block(tape));
    if (tape->unwritten_arena)
        arena_destroy(tape->unwritten_arena);
    tape->unwritten_arena = NULL;
    return NULL;
}

Error *tape_write_some(Tape *tape, const Batch *batch, Selection rows, uint64_t block_bytes)
{
    if (!tape->unwritten_arena) {
        tape->unwritten_arena = arena_create_child(tape->arena);
        tape->unwritten = block_builder_create(tape->unwritten_arena, tape->types);
    }
    block_builder_add(tape->unwritten, batch, rows);
    uint64_t bytes = batch_bytes_of(batch, rows);
    tape->row_count += rows.count;
    tape->bytes += bytes;
    account_set(tape->account, tape->account->bytes + bytes);
    if (tape->account->bytes < block_bytes)
        return NULL;
    /* The builder serves for the next block too, unless large values have swollen it. */
    return arena_size(tape->unwritten_arena) > 2 * block_bytes ? tape_flush(tape)
                                                               : write_block(tape);
}

Error *tape_write(Tape *tape, const Batch *batch)
{
    if (batch->row_count == 0)
        return NULL;
    uint64_t block_bytes = tape_block_bytes(tape->processor);
    uint64_t row_bytes = batch_bytes(batch) / batch->row_count;
    for (size_t first = 0, count = 0; first < batch->row_count; first += count) {
        uint64_t room = block_bytes - MIN(block_bytes, tape->account->bytes);
        count = MIN(MIN(batch->row_count - first, room / row_bytes + 1), MOST_ENCODED_ROWS);
        uint32_t rows[MOST_ENCODED_ROWS];
        for (size_t i = 0; i < count; i++)
            rows[i] = (uint32_t)(first + i);
        TRY(tape_write_some(tape, batch, (Selection){rows, count}, block_bytes));
    }
    return NULL;
}

TapeReader tape_reader(Tape *tape, Arena *arena)
{
    return (TapeReader){.tape = tape, .arena = arena_create_child(arena)};
}

static const TapeBlock *block_with_row(const Tape *tape, uint64_t row)
{
    size_t low = 0;
    for (size_t high = tape->block_count; high - low > 1;) {
        size_t middle = low + (high - low) / 2;
        *(tape->blocks[middle].first_row <= row ? &low : &high) = middle;
    }
    return &tape->blocks[low];
}

static Error *load_block(TapeReader *reader, const TapeBlock *block)
{
    Tape *tape = reader->tape;
    const FlowContext *flow = tape->processor->scope.flow;
    TRY(flow->cancellation);
    arena_reset(reader->arena);
    reader->first_row = block->first_row;
    TRY(spill_file_read(flow->spill_file, reader->arena, block->place, tape->types,
                        &reader->block));
    account_set(processor_open_account(tape->processor, reader->arena), batch_bytes(reader->block));
    processor_charge(tape->processor, reader->block->row_count);
    return NULL;
}

Error *tape_seek_block(TapeReader *reader, size_t number)
{
    const TapeBlock *block = &reader->tape->blocks[number];
    reader->row = block->first_row;
    return reader->block && reader->first_row == reader->row ? NULL : load_block(reader, block);
}

Error *tape_read(TapeReader *reader, const Batch **batch)
{
    *batch = NULL;
    if (reader->row == reader->tape->row_count) {
        arena_reset(reader->arena);
        reader->block = NULL;
        return NULL;
    }
    /* Each slice of the block takes a little of its arena, so one block does not serve forever. */
    if (!reader->block || reader->row < reader->first_row ||
        reader->row - reader->first_row >= reader->block->row_count ||
        arena_size(reader->arena) > 4 * (size_t)LARGEST_BLOCK_BYTES) {
        TRY(tape_flush(reader->tape));
        TRY(load_block(reader, block_with_row(reader->tape, reader->row)));
    }
    size_t first = reader->row - reader->first_row;
    *batch = batch_slice(reader->arena, reader->block, first, reader->block->row_count - first);
    reader->row += (*batch)->row_count;
    return NULL;
}

Error *tape_visit(Tape *tape, RowsVisitor *visit, void *context)
{
    Arena *arena = arena_create_child(tape->arena);
    Arena *scratch = arena_create_child(arena);
    TapeReader reader = tape_reader(tape, arena);
    for (;; arena_reset(scratch)) {
        const Batch *rows = NULL;
        TRY(tape_read(&reader, &rows));
        if (!rows)
            break;
        TRY(visit(context, scratch, rows));
    }
    arena_destroy(arena);
    return NULL;
}

Error *tape_copy_rows(void *tape, Arena *scratch, const Batch *rows)
{
    (void)scratch;
    return tape_write(tape, rows);
}

Error *append_visited_rows(void *builder, Arena *scratch, const Batch *rows)
{
    (void)scratch;
    batch_builder_append(builder, rows);
    return NULL;
}

Error *tape_load(Tape *tape, Arena *arena, const Batch **rows)
{
    BatchBuilder *builder = NEW(arena, BatchBuilder);
    *builder = batch_builder_create(arena, tape->types);
    batch_builder_reserve(builder, tape->row_count);
    *rows = &builder->batch;
    return tape_visit(tape, append_visited_rows, builder);
}
