#include "dist/exec/partition.h"

#include "base/random.h"
#include "dist/exec/columns.h"
#include "runtime/reach.h"

enum {
    CACHED_BYTES = 4 << 20 /* as a budget counts them: a part whose table stays in the cache */
};

typedef struct Part {
    Partition partition;
    uint64_t counted_rows;
    bool has_many_hashes;
} Part;

typedef struct Split {
    const Partitioning *plan;
    size_t depth;
    LIST(Part) parts;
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
static const Selection *shares_of_parts(const Split *split, Arena *arena, const uint64_t *hashes,
                                        size_t row_count)
{
    size_t depth = split->depth;
    size_t part_count = split->parts.count;
    uint32_t *parts = arena_allocate_uninitialized(arena, row_count * sizeof *parts);
    Selection *shares = NEW_ARRAY(arena, Selection, part_count);
    for (size_t row = 0; row < row_count; row++) {
        parts[row] = (uint32_t)((random_mix(depth, hashes[row]) >> 32) * part_count >> 32);
        shares[parts[row]].count++;
    }
    uint32_t *ends[WIDEST_FAN];
    for (size_t i = 0; i < part_count; i++)
        shares[i].rows = ends[i] =
            arena_allocate_uninitialized(arena, shares[i].count * sizeof(uint32_t));
    for (uint32_t row = 0; row < row_count; row++)
        *ends[parts[row]]++ = row;
    return shares;
}

static bool adds_numbers(const Split *split)
{
    return split->depth == 0 && split->plan->is_numbered[split->tape];
}

static Error *deal_rows(void *context, Arena *scratch, const Batch *rows)
{
    Split *split = context;
    if (adds_numbers(split))
        rows = batch_numbered(scratch, rows, split->next_row);
    split->next_row += (int64_t)rows->row_count;

    const uint64_t *hashes = batch_hash_rows(scratch, rows, split->plan->keys[split->tape]);
    const Selection *shares = shares_of_parts(split, scratch, hashes, rows->row_count);
    bool is_counted = split->tape < split->plan->counted_tapes;
    for (size_t i = 0; i < split->parts.count; i++) {
        Part *part = &split->parts.items[i];
        Selection share = shares[i];
        if (is_counted)
            count_rows(part, hashes, share);
        if (share.count > 0 && part->counted_rows > 0)
            TRY(tape_write(part->partition.tapes[split->tape], batch_gather(scratch, rows, share)));
    }
    return NULL;
}

static Error *deal_tape(Split *split, Arena *arena, Tape *tape)
{
    TypeIdList types = adds_numbers(split) ? types_with_number(arena, tape->types) : tape->types;
    EACH(part, split->parts)
        part->partition.tapes[split->tape] =
            tape_create(split->plan->processor, part->partition.arena, types);
    split->next_row = 0;
    TRY(tape_visit(tape, deal_rows, split));
    EACH(part, split->parts)
        TRY(tape_flush(part->partition.tapes[split->tape]));
    if (split->depth > 0)
        tape_destroy(tape);
    return NULL;
}

static uint64_t counted_bytes(const Partitioning *plan, Tape *const *tapes)
{
    uint64_t bytes = 0;
    for (size_t i = 0; i < plan->counted_tapes; i++)
        bytes += tapes[i]->bytes + tapes[i]->row_count * plan->row_overhead;
    return bytes;
}

/* No more than are of use, since each has a smaller share of the rows that are dealt at once. */
static size_t count_parts(const Partitioning *plan, Tape *const *tapes)
{
    uint64_t part_bytes = MIN(budget_size(plan->processor->scope.flow->budget) / 8, CACHED_BYTES);
    uint64_t wanted = counted_bytes(plan, tapes) / (part_bytes + 1);
    return MIN(MAX(wanted, NARROWEST_FAN), tape_fan(plan->processor));
}

/* MEMORY-11. Two hashes part at each depth with odds of at least 15 to 1, so this does not go deep.
 */
static Error *split_and_visit(const Partitioning *plan, Arena *arena, Tape *const *tapes,
                              size_t depth)
{
    PROBE_IF(depth > 0, "spill/partitioned-again");
    Split *split = NEW(arena, Split);
    *split = (Split){.plan = plan, .depth = depth};
    for (size_t i = count_parts(plan, tapes); i > 0; i--)
        APPEND(arena, &split->parts, {.partition.arena = arena_create_child(arena)});
    for (; split->tape < plan->tape_count; split->tape++)
        TRY(deal_tape(split, arena, tapes[split->tape]));

    EACH(part, split->parts) {
        Partition *partition = &part->partition;
        partition->fits = account_try(processor_open_account(plan->processor, partition->arena),
                                      counted_bytes(plan, partition->tapes));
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
