#include "dist/exec/partition.h"

#include "runtime/reach.h"

enum {
    CACHED_BYTES = 4 << 20 /* as a budget counts them: a part whose table stays in the cache */
};

static uint64_t counted_bytes(const Partitioning *plan, const Partition *partition)
{
    uint64_t bytes = 0;
    for (size_t i = 0; i < plan->counted_dealers; i++)
        bytes += partition->tapes[i]->bytes + partition->tapes[i]->row_count * plan->row_overhead;
    return bytes;
}

/* No more than are of use, since each has a smaller share of the rows that are dealt at once. */
static size_t count_parts(const Partitioning *plan, const Partition *partition)
{
    uint64_t part_bytes = MIN(budget_size(plan->processor->scope.flow->budget) / 8, CACHED_BYTES);
    uint64_t wanted = counted_bytes(plan, partition) / (part_bytes + 1);
    return MIN(MAX(wanted, NARROWEST_FAN), tape_fan(plan->processor));
}

static Error *deal_rows(void *dealer, Arena *scratch, const Batch *rows)
{
    (void)scratch;
    return dealer_add(dealer, rows);
}

/* MEMORY-11: what is made of a part's rows can then have their place in the file. */
static void use_up(const Partitioning *plan, const Partition *partition, size_t dealer,
                   size_t depth)
{
    if (depth > 0 || dealer >= plan->kept_dealers)
        tape_destroy(partition->tapes[dealer]);
}

static Error *visit_parts(const Partitioning *plan, Dealer *const *dealers);

/* Two hashes part at each depth with odds of at least 7 to 1, so this does not go deep. */
static Error *deal_again(const Partitioning *plan, const Partition *partition, size_t depth)
{
    PROBE("spill/partitioned-again");
    DealerOptions options = {.part_count = count_parts(plan, partition), .depth = depth + 1};
    Dealer *dealers[MOST_PARTITIONED_DEALERS] = {0};
    for (size_t i = 0; i < plan->dealer_count; i++) {
        options.types = partition->tapes[i]->types;
        options.keys = plan->dealers[i]->options.keys;
        dealers[i] = dealer_create(plan->processor, partition->arena, options);
        TRY(tape_visit(partition->tapes[i], deal_rows, dealers[i]));
        TRY(dealer_flush(dealers[i]));
        use_up(plan, partition, i, depth);
    }
    return visit_parts(plan, dealers);
}

static Error *visit_part(const Partitioning *plan, Dealer *const *dealers, size_t part)
{
    ASSERT(plan->counted_dealers <= plan->dealer_count);
    Partition partition = {0};
    for (size_t i = 0; i < plan->dealer_count; i++)
        partition.tapes[i] = dealers[i]->parts.items[part];
    uint64_t bytes = counted_bytes(plan, &partition);
    if (bytes == 0)
        return NULL;

    SeenHashes hashes = {0};
    for (size_t i = 0; i < plan->counted_dealers; i++)
        hashes = seen_hashes_join(hashes, dealers[i]->hashes[part]);
    partition.hash = hashes.first;
    partition.arena = arena_create_child(plan->arena);
    partition.fits = account_try(processor_open_account(plan->processor, partition.arena), bytes);
    size_t depth = dealers[0]->options.depth;
    if (!partition.fits && hashes.variety == MANY_HASHES) {
        TRY(deal_again(plan, &partition, depth));
    } else {
        PROBE_IF(!partition.fits, "spill/one-key-too-large");
        TRY(plan->visit(plan->context, &partition));
        for (size_t i = 0; i < plan->dealer_count; i++)
            use_up(plan, &partition, i, depth);
    }
    arena_destroy(partition.arena);
    return NULL;
}

static Error *visit_parts(const Partitioning *plan, Dealer *const *dealers)
{
    ASSERT(dealers[0]);
    for (size_t part = 0; part < dealers[0]->options.part_count; part++)
        TRY(visit_part(plan, dealers, part));
    return NULL;
}

/* MEMORY-11 */
Error *visit_partitions(const Partitioning *partitioning)
{
    for (size_t i = 0; i < partitioning->dealer_count; i++) {
        Dealer *dealer = partitioning->dealers[i];
        ASSERT(dealer->options.part_count == partitioning->dealers[0]->options.part_count);
        TRY(dealer_flush(dealer));
    }
    return visit_parts(partitioning, partitioning->dealers);
}
