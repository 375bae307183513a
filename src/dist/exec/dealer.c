#include "dist/exec/dealer.h"

#include "base/random.h"
#include "dist/exec/columns.h"

enum {
    MOST_DEALT_ROWS = 1024 /* at a time, so that they stay in the cache */
};

SeenHashes seen_hashes_join(SeenHashes one, SeenHashes other)
{
    if (one.variety == NO_HASH)
        return other;
    if (other.variety == MANY_HASHES || (other.variety == ONE_HASH && other.first != one.first))
        one.variety = MANY_HASHES;
    return one;
}

Dealer *dealer_create(const Processor *processor, Arena *arena, DealerOptions options)
{
    ASSERT(options.part_count <= WIDEST_FAN);
    Arena *own = arena_create_child(arena);
    Dealer *dealer = NEW(own, Dealer);
    *dealer = (Dealer){.options = options, .processor = processor, .arena = own};
    dealer->part_types =
        options.adds_numbers ? types_with_number(own, options.types) : options.types;
    dealer->scratch = arena_create_child(own);
    dealer->hashes = NEW_ARRAY(own, SeenHashes, options.part_count);
    for (size_t i = 0; i < options.part_count; i++)
        APPEND(own, &dealer->parts, tape_create(processor, own, dealer->part_types));
    return dealer;
}

void dealer_destroy(Dealer *dealer)
{
    arena_destroy(dealer->arena);
}

/*
 * The rows part after part, and where each part's end. Each depth mixes the hash in its own way,
 * unlike the others, a hash router and a hash table.
 */
static const uint32_t *order_by_part(const Dealer *dealer, const uint64_t *hashes, size_t count,
                                     uint32_t *ends)
{
    size_t part_count = dealer->parts.count;
    uint64_t factor = random_mix(0, dealer->options.depth) | 1;
    uint8_t parts[MOST_DEALT_ROWS];
    for (size_t row = 0; row < count; row++) {
        parts[row] = (uint8_t)((hashes[row] * factor >> 32) * part_count >> 32);
        ends[parts[row]]++;
    }
    for (uint32_t part = 0, start = 0; part < part_count; part++) {
        uint32_t share = ends[part];
        ends[part] = start;
        start += share;
    }
    uint32_t *rows = arena_allocate_uninitialized(dealer->scratch, count * sizeof *rows);
    for (uint32_t row = 0; row < count; row++)
        rows[ends[parts[row]]++] = row;
    return rows;
}

static const Batch *number_rows(const Dealer *dealer, const Batch *rows)
{
    size_t count = rows->row_count;
    int64_t first = (int64_t)dealer->row_count;
    int64_t *numbers = arena_allocate_uninitialized(dealer->scratch, count * sizeof *numbers);
    for (size_t row = 0; row < count; row++)
        numbers[row] = first + (int64_t)row;
    return batch_with_number(dealer->scratch, rows, numbers);
}

/* MEMORY-11: together, the blocks of the parts take no more than one holder may. */
static uint64_t part_block_bytes(const Dealer *dealer)
{
    uint64_t share = account_allowance(dealer->parts.items[0]->account) / dealer->parts.count;
    return MIN(MAX(share, SMALLEST_BLOCK_BYTES), tape_block_bytes(dealer->processor));
}

static Error *deal(Dealer *dealer, const Batch *batch)
{
    const uint64_t *hashes = batch_hash_rows(dealer->scratch, batch, dealer->options.keys);
    uint32_t ends[WIDEST_FAN] = {0};
    const uint32_t *order = order_by_part(dealer, hashes, batch->row_count, ends);
    const Batch *rows = dealer->options.adds_numbers ? number_rows(dealer, batch) : batch;
    dealer->row_count += rows->row_count;
    uint64_t block_bytes = part_block_bytes(dealer);
    for (size_t part = 0, start = 0; part < dealer->parts.count; start = ends[part++]) {
        Selection share = {order + start, ends[part] - start};
        SeenHashes *seen = &dealer->hashes[part];
        for (size_t i = 0; i < share.count && seen->variety != MANY_HASHES; i++)
            *seen = seen_hashes_join(*seen, (SeenHashes){ONE_HASH, hashes[share.rows[i]]});
        if (share.count > 0)
            TRY(tape_write_some(dealer->parts.items[part], rows, share, block_bytes));
    }
    return NULL;
}

/* Even if all the rows of a slice go to one part, its block does not grow much too large. */
Error *dealer_add(Dealer *dealer, const Batch *batch)
{
    if (batch->row_count == 0)
        return NULL;
    uint64_t row_bytes = batch_bytes(batch) / batch->row_count;
    size_t most = MIN(tape_block_bytes(dealer->processor) / row_bytes + 1, MOST_DEALT_ROWS);
    for (size_t row = 0; row < batch->row_count; row += most) {
        arena_reset(dealer->scratch);
        TRY(deal(dealer,
                 batch_slice(dealer->scratch, batch, row, MIN(batch->row_count - row, most))));
    }
    return NULL;
}

uint64_t dealer_bytes(const Dealer *dealer)
{
    uint64_t bytes = 0;
    EACH(part, dealer->parts)
        bytes += (*part)->bytes;
    return bytes;
}

Error *dealer_flush(Dealer *dealer)
{
    EACH(part, dealer->parts)
        TRY(tape_flush(*part));
    return NULL;
}

Merge *dealer_merge(const Dealer *dealer, Arena *arena)
{
    ASSERT(dealer->options.adds_numbers);
    Ordering by_number = {0};
    APPEND(arena, &by_number, {.column = (uint32_t)dealer->options.types.count});
    return merge_create(arena, dealer->parts, by_number);
}

static Error *visit_in_order(Dealer *dealer, RowsVisitor *visit, void *context)
{
    Arena *arena = arena_create_child(dealer->arena);
    Arena *scratch = arena_create_child(arena);
    for (Merge *merge = dealer_merge(dealer, arena);; arena_reset(scratch)) {
        const Batch *rows = NULL;
        TRY(merge_next(merge, &rows));
        if (!rows)
            break;
        TRY(visit(context, scratch, batch_without_number(scratch, rows)));
    }
    arena_destroy(arena);
    return NULL;
}

Error *dealer_visit(Dealer *dealer, RowsVisitor *visit, void *context)
{
    TRY(dealer_flush(dealer));
    if (dealer->options.adds_numbers)
        return visit_in_order(dealer, visit, context);
    EACH(part, dealer->parts)
        TRY(tape_visit(*part, visit, context));
    return NULL;
}
