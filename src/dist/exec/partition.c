#include "dist/exec/partition.h"

#include "base/random.h"
#include "dist/exec/columns.h"
#include "runtime/reach.h"

enum {
    PART_COUNT = 16
};

typedef struct Part {
    Partition partition;
    uint64_t counted_rows;
    bool has_many_hashes;
} Part;

typedef struct Split {
    const Partitioning *plan;
    size_t depth;
    Part parts[PART_COUNT];
    size_t tape;      /* that is being read, */
    int64_t next_row; /* and where */
} Split;

TypeIdList types_with_number(Arena *arena, TypeIdList types)
{
    TypeIdList numbered = LIST_COPY(arena, types);
    APPEND(arena, &numbered, TYPE_BIGINT);
    return numbered;
}

Batch *batch_numbered(Arena *arena, const Batch *batch, int64_t first)
{
    Vector numbers = vector_create(arena, TYPE_BIGINT, batch->row_count);
    for (size_t row = 0; row < batch->row_count; row++)
        numbers.integers[row] = first + (int64_t)row;
    return batch_side_by_side(arena, batch, &(Batch){batch->row_count, 1, &numbers});
}

Batch *batch_without_number(Arena *arena, const Batch *batch)
{
    Batch *view = arena_copy(arena, batch, sizeof *batch);
    view->column_count--;
    return view;
}

const int64_t *batch_numbers(const Batch *batch)
{
    return batch->columns[batch->column_count - 1].integers;
}

static void count_rows(Part *part, const uint64_t *hashes, Selection share)
{
    if (part->counted_rows == 0 && share.count > 0)
        part->partition.hash = hashes[share.rows[0]];
    part->counted_rows += share.count;
    for (size_t i = 0; i < share.count && !part->has_many_hashes; i++)
        part->has_many_hashes = hashes[share.rows[i]] != part->partition.hash;
}

/* Each depth mixes the hash in its own way, unlike the others and unlike a hash router. */
static Error *deal_rows(void *context, Arena *scratch, const Batch *rows)
{
    Split *split = context;
    if (split->depth == 0)
        rows = batch_numbered(scratch, rows, split->next_row);
    split->next_row += (int64_t)rows->row_count;

    const uint64_t *hashes = batch_hash_rows(scratch, rows, split->plan->keys[split->tape]);
    uint32_t *shares =
        arena_allocate_uninitialized(scratch, PART_COUNT * rows->row_count * sizeof *shares);
    size_t counts[PART_COUNT] = {0};
    bool is_counted = split->tape < split->plan->counted_tapes;
    size_t depth = split->depth;
    for (uint32_t row = 0; row < rows->row_count; row++) {
        size_t part = random_mix(depth, hashes[row]) % PART_COUNT;
        shares[part * rows->row_count + counts[part]++] = row;
    }
    for (size_t i = 0; i < PART_COUNT; i++) {
        Part *part = &split->parts[i];
        Selection share = {shares + i * rows->row_count, counts[i]};
        if (is_counted)
            count_rows(part, hashes, share);
        if (share.count > 0 && part->counted_rows > 0)
            TRY(tape_write(part->partition.tapes[split->tape], batch_gather(scratch, rows, share)));
    }
    return NULL;
}

static Error *deal_tape(Split *split, Arena *arena, Tape *tape)
{
    TypeIdList types = split->depth == 0 ? types_with_number(arena, tape->types) : tape->types;
    for (Part *part = split->parts; part < split->parts + PART_COUNT; part++)
        part->partition.tapes[split->tape] =
            tape_create(split->plan->processor, part->partition.arena, types);
    split->next_row = 0;
    TRY(tape_visit(tape, deal_rows, split));
    for (Part *part = split->parts; part < split->parts + PART_COUNT; part++)
        TRY(tape_flush(part->partition.tapes[split->tape]));
    if (split->depth > 0)
        tape_destroy(tape);
    return NULL;
}

static bool reserve_memory(const Partitioning *plan, const Part *part)
{
    uint64_t bytes = part->counted_rows * plan->row_overhead;
    for (size_t i = 0; i < plan->counted_tapes; i++)
        bytes += part->partition.tapes[i]->bytes;
    return account_try(processor_open_account(plan->processor, part->partition.arena), bytes);
}

/* MEMORY-11. Two hashes part at each depth with odds of 15 to 1, so this does not go deep. */
static Error *split_and_visit(const Partitioning *plan, Arena *arena, Tape *const *tapes,
                              size_t depth)
{
    PROBE_IF(depth > 0, "spill/partitioned-again");
    Split *split = NEW(arena, Split);
    *split = (Split){.plan = plan, .depth = depth};
    for (Part *part = split->parts; part < split->parts + PART_COUNT; part++)
        part->partition.arena = arena_create_child(arena);
    for (; split->tape < plan->tape_count; split->tape++)
        TRY(deal_tape(split, arena, tapes[split->tape]));

    for (Part *part = split->parts; part < split->parts + PART_COUNT; part++) {
        Partition *partition = &part->partition;
        partition->fits = reserve_memory(plan, part);
        PROBE_IF(!partition->fits && !part->has_many_hashes && part->counted_rows > 0,
                 "spill/one-key-too-large");
        if (!partition->fits && part->has_many_hashes)
            TRY(split_and_visit(plan, partition->arena, partition->tapes, depth + 1));
        else if (part->counted_rows > 0)
            TRY(plan->visit(plan->context, partition));
        arena_destroy(partition->arena);
    }
    return NULL;
}

Error *partition_tapes(const Partitioning *partitioning)
{
    Arena *arena = arena_create_child(partitioning->arena);
    TRY(split_and_visit(partitioning, arena, partitioning->tapes, 0));
    arena_destroy(arena);
    return NULL;
}
