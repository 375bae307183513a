#include "dist/exec/sieve.h"

#include "dist/exec/columns.h"
#include "dist/exec/partition.h"
#include "dist/exec/room.h"
#include "dist/exec/row_sorter.h"
#include "dist/exec/row_table.h"

enum {
    WAITING_ROWS_FOR_EACH_KEY = 4,
    MOST_COUNTERS = 4,
};

/* What a sieve has once its keys have spilled, in the order in which a round goes over them. */
typedef enum SievePile {
    KNOWN,     /* keys, then their counters */
    UNCOUNTED, /* rows of an input that has ended, which wait for the round of a later one */
    WAITING,   /* rows of the current input */
    PILE_COUNT,
} SievePile;

/* Keys in memory, each with its counters. */
typedef struct Ledger {
    Arena *arena;
    RowTable table;
    LIST(int64_t) counters;
} Ledger;

struct Sieve {
    Processor *processor;
    SieveOptions options;
    SieveRule rule;
    Arena *arena;
    TypeIdList key_types;
    MemoryAccount *account;
    Ledger ledger; /* all the keys, or once they have spilled, those of a partition */

    TypeIdList known_types;
    IndexList known_keys;
    Dealer *piles[PILE_COUNT]; /* NULL unless the keys have spilled */
    SieveRule uncounted_rule;
    Arena *round_arena;
    RowSorter *through; /* from when a round is settled until its rows are taken */
    bool has_all_rows;  /* so that no later round needs the keys */

    size_t input;
    bool has_input_ended;
    Error *input_error;
};

static void start_ledger(Sieve *sieve)
{
    Arena *arena = sieve->ledger.arena;
    arena_reset(arena);
    sieve->ledger = (Ledger){.arena = arena, .table = row_table_create(arena, sieve->key_types)};
}

Sieve *sieve_create(Processor *processor, Arena *arena, SieveOptions options)
{
    ASSERT(options.counter_count <= MOST_COUNTERS);
    Sieve *sieve = NEW(arena, Sieve);
    *sieve = (Sieve){.processor = processor, .options = options, .arena = arena};
    sieve->key_types = types_project(arena, options.types, options.keys);
    sieve->account = processor_open_account(processor, arena);
    sieve->ledger.arena = arena_create_child(arena);
    start_ledger(sieve);
    return sieve;
}

static const uint32_t *enter_keys(Sieve *sieve, Arena *scratch, const Batch *keys)
{
    Ledger *ledger = &sieve->ledger;
    const uint32_t *numbers = row_table_add(&ledger->table, scratch, keys);
    size_t counter_count = row_table_count(&ledger->table) * sieve->options.counter_count;
    while (ledger->counters.count < counter_count)
        APPEND(ledger->arena, &ledger->counters, 0);
    return numbers;
}

static int64_t *counters_of(const Sieve *sieve, size_t key)
{
    return sieve->ledger.counters.items + key * sieve->options.counter_count;
}

static const Batch *sift(Sieve *sieve, SieveRule rule, Arena *scratch, const Batch *batch)
{
    const Batch *keys = batch_project(scratch, batch, sieve->options.keys);
    if (!rule.test)
        return batch_gather(scratch, batch, row_table_add_new(&sieve->ledger.table, scratch, keys));

    const uint32_t *numbers = rule.ignores_new_keys
                                  ? row_table_find(&sieve->ledger.table, scratch, keys)
                                  : enter_keys(sieve, scratch, keys);
    IndexList through = {0};
    for (uint32_t row = 0; row < batch->row_count; row++) {
        int64_t zeros[MOST_COUNTERS] = {0};
        int64_t *counters = numbers[row] == NULL_ROW ? zeros : counters_of(sieve, numbers[row]);
        if (rule.test(counters, rule.argument) && !rule.only_counts)
            APPEND(scratch, &through, row);
    }
    return batch_gather(scratch, batch, (Selection){through.items, through.count});
}

/* Moves the ledger's keys to the end of the known ones. */
static Error *store_ledger(Sieve *sieve)
{
    const Ledger *ledger = &sieve->ledger;
    const Batch *keys = &ledger->table.rows.batch;
    Batch *counters =
        batch_of_unset_columns(ledger->arena, sieve->options.counter_count, keys->row_count);
    for (size_t i = 0; i < counters->column_count; i++) {
        counters->columns[i] = vector_create(ledger->arena, TYPE_BIGINT, keys->row_count);
        for (size_t key = 0; key < keys->row_count; key++)
            counters->columns[i].integers[key] = counters_of(sieve, key)[i];
    }
    TRY(dealer_add(sieve->piles[KNOWN], batch_side_by_side(ledger->arena, keys, counters)));
    start_ledger(sieve);
    return NULL;
}

static Error *load_keys(void *context, Arena *scratch, const Batch *rows)
{
    Sieve *sieve = context;
    Batch keys = {rows->row_count, sieve->key_types.count, rows->columns};
    const uint32_t *numbers = enter_keys(sieve, scratch, &keys);
    for (size_t i = 0; i < sieve->options.counter_count; i++) {
        for (size_t row = 0; row < rows->row_count; row++)
            counters_of(sieve, numbers[row])[i] =
                rows->columns[keys.column_count + i].integers[row];
    }
    return NULL;
}

static Dealer *create_pile(const Sieve *sieve, SievePile pile, size_t part_count)
{
    DealerOptions options = {.types = pile == KNOWN ? sieve->known_types : sieve->options.types,
                             .keys = pile == KNOWN ? sieve->known_keys : sieve->options.keys,
                             .adds_numbers = pile == WAITING && !sieve->rule.only_counts,
                             .part_count = part_count};
    return dealer_create(sieve->processor, sieve->arena, options);
}

static void create_piles(Sieve *sieve)
{
    for (SievePile pile = 0; pile < PILE_COUNT; pile++)
        sieve->piles[pile] = create_pile(sieve, pile, tape_fan(sieve->processor));
}

static void destroy_piles(Dealer **piles)
{
    for (SievePile pile = 0; pile < PILE_COUNT; pile++) {
        dealer_destroy(piles[pile]);
        piles[pile] = NULL;
    }
}

static Error *spill(Sieve *sieve)
{
    if (!sieve->round_arena) {
        announce_spill(sieve->processor, sieve->options.what);
        sieve->round_arena = arena_create_child(sieve->arena);
        sieve->known_keys = LIST_COPY(sieve->arena, sieve->ledger.table.columns);
        sieve->known_types = sieve->key_types;
        for (size_t i = 0; i < sieve->options.counter_count; i++)
            sieve->known_types = types_with_number(sieve->arena, sieve->known_types);
    }
    create_piles(sieve);
    TRY(store_ledger(sieve));
    account_set(sieve->account, 0);
    return dealer_flush(sieve->piles[KNOWN]);
}

static Error *sift_uncounted(void *context, Arena *scratch, const Batch *rows)
{
    Sieve *sieve = context;
    sift(sieve, sieve->uncounted_rule, scratch, rows);
    return NULL;
}

static Error *sift_waiting(void *context, Arena *scratch, const Batch *rows)
{
    Sieve *sieve = context;
    return row_sorter_add(sieve->through, sift(sieve, sieve->rule, scratch, rows));
}

/* One that does not fit has a single key, or a few. */
static Error *sift_partition(void *context, const Partition *partition)
{
    Sieve *sieve = context;
    Tape *const *tapes = partition->tapes;
    if (partition->fits)
        row_table_reserve(&sieve->ledger.table,
                          tapes[KNOWN]->row_count + tapes[UNCOUNTED]->row_count +
                              (sieve->rule.ignores_new_keys ? 0 : tapes[WAITING]->row_count));
    TRY(tape_visit(tapes[KNOWN], load_keys, sieve));
    TRY(tape_visit(tapes[UNCOUNTED], sift_uncounted, sieve));
    TRY(tape_visit(tapes[WAITING], sift_waiting, sieve));
    if (!sieve->has_all_rows)
        return store_ledger(sieve);
    start_ledger(sieve);
    return NULL;
}

static uint64_t key_overhead(const Sieve *sieve)
{
    return ROW_TABLE_ENTRY_BYTES + sieve->options.counter_count * sizeof(int64_t);
}

static uint64_t ledger_bytes(const Sieve *sieve)
{
    return sieve->ledger.table.bytes + sieve->ledger.counters.count * sizeof(int64_t);
}

/* Goes back to memory if the keys have room to double there. */
static Error *recall(Sieve *sieve)
{
    Dealer *known = sieve->piles[KNOWN];
    uint64_t bytes = dealer_bytes(known) + known->row_count * key_overhead(sieve);
    if (2 * bytes > account_allowance(sieve->account))
        return dealer_flush(known);
    TRY(dealer_visit(known, load_keys, sieve));
    account_set(sieve->account, ledger_bytes(sieve));
    destroy_piles(sieve->piles);
    return NULL;
}

static bool has_rows_in(const Sieve *sieve, SievePile pile)
{
    return sieve->piles[pile] && sieve->piles[pile]->row_count > 0;
}

static Error *settle_round(Sieve *sieve)
{
    if (!has_rows_in(sieve, WAITING))
        return NULL;
    ASSERT(!sieve->through);
    Arena *arena = sieve->round_arena;
    Partitioning round = {.processor = sieve->processor,
                          .arena = arena,
                          .dealer_count = PILE_COUNT,
                          .counted_dealers = PILE_COUNT,
                          .row_overhead = key_overhead(sieve),
                          .visit = sift_partition,
                          .context = sieve};
    memcpy(round.dealers, sieve->piles, sizeof sieve->piles);
    sieve->through = row_sorter_by_number(sieve->processor, arena,
                                          types_with_number(arena, sieve->options.types));
    create_piles(sieve);
    TRY(visit_partitions(&round));
    destroy_piles(round.dealers);
    return recall(sieve);
}

/* MEMORY-14: no row of such an input goes through, so it needs no round of its own. */
static Error *end_counted_input(Sieve *sieve)
{
    if (!has_rows_in(sieve, WAITING) || has_rows_in(sieve, UNCOUNTED))
        return settle_round(sieve);
    Dealer *empty = sieve->piles[UNCOUNTED];
    sieve->piles[UNCOUNTED] = sieve->piles[WAITING];
    sieve->piles[WAITING] = empty;
    sieve->uncounted_rule = sieve->rule;
    return dealer_flush(sieve->piles[UNCOUNTED]);
}

Error *sieve_settle(Sieve *sieve)
{
    sieve->has_all_rows = true;
    return settle_round(sieve);
}

/* A round goes over all the known keys, so it waits for enough rows to be worth that. */
static bool is_round_due(const Sieve *sieve)
{
    Dealer *const *piles = sieve->piles;
    uint64_t most_keys = piles[KNOWN]->row_count + piles[UNCOUNTED]->row_count;
    uint64_t limit = memory_limit(sieve->processor->scope.flow->budget->settings);
    return piles[WAITING]->row_count >= WAITING_ROWS_FOR_EACH_KEY * most_keys ||
           dealer_bytes(piles[WAITING]) >=
               MAX(limit, dealer_bytes(piles[KNOWN]) + dealer_bytes(piles[UNCOUNTED]));
}

Error *sieve_add(Sieve *sieve, Arena *scratch, const Batch *batch, const Batch **through)
{
    ASSERT(!sieve->has_all_rows);
    Dealer *waiting = sieve->piles[WAITING];
    if (waiting) {
        *through = batch_slice(scratch, batch, 0, 0);
        TRY(dealer_add(waiting, batch));
        return is_round_due(sieve) ? settle_round(sieve) : NULL;
    }
    *through = sift(sieve, sieve->rule, scratch, batch);
    if (!account_try(sieve->account, ledger_bytes(sieve)))
        return spill(sieve);
    make_room_for_allowance(&sieve->ledger.table.rows, sieve->account);
    return NULL;
}

Error *sieve_take(Sieve *sieve, Arena *scratch, const Batch **through)
{
    *through = NULL;
    if (!sieve->through)
        return NULL;
    const Batch *numbered = NULL;
    TRY(row_sorter_next(sieve->through, &numbered));
    if (numbered) {
        *through = batch_without_number(scratch, numbered);
    } else {
        sieve->through = NULL;
        arena_reset(sieve->round_arena);
    }
    return NULL;
}

void sieve_set_input(Sieve *sieve, size_t input, SieveRule rule)
{
    sieve->input = input;
    sieve->rule = rule;
    sieve->has_input_ended = false;
    Dealer *old = sieve->piles[WAITING];
    if (old) { /* whether its rows need numbers depends on the rule */
        ASSERT(old->row_count == 0);
        sieve->piles[WAITING] = create_pile(sieve, WAITING, old->options.part_count);
        dealer_destroy(old);
    }
}

/* MEMORY-8: a data error waits behind the rows that came before it. */
Error *sieve_next(Sieve *sieve, const Batch **batch)
{
    Arena *scratch = sieve->processor->batch_arena;
    TRY(sieve_take(sieve, scratch, batch));
    if (*batch)
        return NULL;
    if (sieve->has_input_ended)
        return sieve->input_error;

    const Batch *rows = NULL;
    sieve->input_error = processor_read(sieve->processor, sieve->input, &rows);
    if (!sieve->input_error && rows)
        return sieve_add(sieve, scratch, rows, batch);
    if (sieve->input_error && !error_is_about_data(sieve->input_error))
        return sieve->input_error;
    sieve->has_input_ended = true;
    TRY(sieve->rule.only_counts ? end_counted_input(sieve) : sieve_settle(sieve));
    return sieve_next(sieve, batch);
}
