#include "dist/exec/row_table.h"

#include "dist/flow/budget.h"
#include "sql/types/batch_assembly.h"

enum {
    FIRST_SLOT_COUNT = 16,
    MOST_SHARED_SLOTS = 1024, /* more have an arena of their own, which growing frees */
    MOST_SPARE_SLOTS =
        32768, /* in a sparse table, a key that is absent meets a free slot at once */
    FEWEST_LARGE_SLOTS = 1 << 20,
    ROWS_AHEAD = 32,
    SLOTS_AHEAD = 5, /* a search often goes so far, perhaps into the next line of the cache */
    HASHED_ROWS = 1024,
    ROWS_FOR_EACH_FILTER_WORD = 8,
};

static RowTable table_of(Arena *arena, BatchBuilder rows, size_t slot_count)
{
    RowTable table = {.rows = rows, .slot_count = slot_count};
    table.slots = NEW_ARRAY(arena, RowSlot, slot_count);
    for (uint32_t column = 0; column < rows.batch.column_count; column++) {
        APPEND(arena, &table.columns, column);
        APPEND(arena, &table.ordering, {.column = column});
    }
    return table;
}

RowTable row_table_create(Arena *arena, TypeIdList types)
{
    return table_of(arena, batch_builder_create(arena, types), FIRST_SLOT_COUNT);
}

size_t row_table_count(const RowTable *table)
{
    return table->rows.batch.row_count;
}

/* The rows that a hash router sends to one processor may all agree in their low bits. */
static uint32_t high_half(uint64_t hash)
{
    return (uint32_t)(hash >> 32);
}

/* A quick test, which nearly all equal rows pass and no others. */
static inline bool are_plainly_equal(const Batch *left, size_t left_row, const Batch *right,
                                     size_t right_row)
{
    for (size_t i = 0; i < left->column_count; i++) {
        const Vector *one = &left->columns[i];
        const Vector *other = &right->columns[i];
        Representation representation = type_representation(one->type);
        if (one->nulls[left_row] || other->nulls[right_row])
            return false;
        if (representation == AS_INTEGER
                ? one->integers[left_row] != other->integers[right_row]
                : representation != AS_BYTES ||
                      !bytes_equal(one->strings[left_row], other->strings[right_row]))
            return false;
    }
    return true;
}

static inline uint32_t number_in(const RowSlot *slot)
{
    return slot->count == 0 ? NULL_ROW : slot->count - 1;
}

static inline RowSlot *home_slot(const RowTable *table, uint32_t hash)
{
    return &table->slots[(uint64_t)hash * table->slot_count >> 32];
}

static inline RowSlot *slot_after(const RowTable *table, RowSlot *slot)
{
    return slot + 1 < table->slots + table->slot_count ? slot + 1 : table->slots;
}

/* The first from `slot` on that is free or has the hash. */
static inline RowSlot *skip_other_hashes(const RowTable *table, RowSlot *slot, uint32_t hash)
{
    while (slot->count > 0 && slot->hash != hash)
        slot = slot_after(table, slot);
    return slot;
}

/* The slot that holds the row, or the free one where it belongs. */
__attribute__((always_inline)) static inline RowSlot *
find_slot(const RowTable *table, uint32_t hash, const Batch *batch, size_t row)
{
    const Batch *held = &table->rows.batch;
    for (RowSlot *slot = home_slot(table, hash);; slot = slot_after(table, slot)) {
        slot = skip_other_hashes(table, slot, hash);
        if (slot->count == 0 || are_plainly_equal(held, slot->count - 1, batch, row) ||
            batch_compare_rows(table->ordering, held, slot->count - 1, batch, row) == 0)
            return slot;
    }
}

/* A large table's slots are in no cache, so that of a later row is sent for in good time. */
__attribute__((always_inline)) static inline void
prefetch_slot(const RowTable *table, const uint64_t *hashes, size_t row, size_t count)
{
    const RowSlot *slot = home_slot(table, high_half(hashes[MIN(row + ROWS_AHEAD, count - 1)]));
    __builtin_prefetch(slot);
    if (table->slot_count >= FEWEST_LARGE_SLOTS)
        __builtin_prefetch(slot + MIN(SLOTS_AHEAD, table->slots + table->slot_count - slot));
}

/* The slots are in the order of their hashes, so this reads and writes in one sweep. */
static void grow(RowTable *table, size_t slot_count)
{
    ASSERT(slot_count < UINT32_MAX);
    RowTable old = *table;
    table->filter = NULL;
    table->slot_count = slot_count;
    table->slot_arena =
        table->slot_count > MOST_SHARED_SLOTS ? arena_create_child(table->rows.arena) : NULL;
    table->slots = NEW_ARRAY(table->slot_arena ? table->slot_arena : table->rows.arena, RowSlot,
                             table->slot_count);
    for (const RowSlot *from = old.slots; from < old.slots + old.slot_count; from++) {
        if (from->count == 0)
            continue;
        RowSlot *to = home_slot(table, from->hash);
        while (to->count > 0)
            to = slot_after(table, to);
        *to = *from;
    }
    if (old.slot_arena)
        arena_destroy(old.slot_arena);
}

void row_table_reserve(RowTable *table, size_t count)
{
    size_t slot_count = 2 * (row_table_count(table) + count);
    if (slot_count > table->slot_count)
        grow(table, slot_count);
    batch_builder_reserve(&table->rows, count);
}

/* Goes from the last row to the first, so that each becomes the head of its chain. */
RowTable row_table_over(Arena *arena, const Batch *rows, uint32_t *next_equal)
{
    size_t slot_count = 2 * rows->row_count + MIN(6 * rows->row_count, MOST_SPARE_SLOTS) + 1;
    ASSERT(slot_count < UINT32_MAX);
    RowTable table = table_of(arena, (BatchBuilder){.batch = *rows}, slot_count);
    Arena *scratch = arena_create_child(arena);
    for (size_t end = rows->row_count; end > 0; arena_reset(scratch)) {
        size_t first = end - MIN(end, HASHED_ROWS);
        const uint64_t *hashes =
            batch_hash_rows(scratch, batch_slice(scratch, rows, first, end - first), table.columns);
        for (; end > first; end--) {
            size_t place = end - 1 - first;
            __builtin_prefetch(
                home_slot(&table, high_half(hashes[place - MIN(place, ROWS_AHEAD)])));
            RowSlot *slot = find_slot(&table, high_half(hashes[place]), rows, end - 1);
            next_equal[end - 1] = number_in(slot);
            *slot = (RowSlot){high_half(hashes[place]), (uint32_t)end};
        }
    }
    arena_destroy(scratch);
    return table;
}

/* A large one fills further, which keeps it near the ROW_TABLE_ENTRY_BYTES that a row counts. */
static size_t most_rows(size_t slot_count)
{
    return slot_count < FEWEST_LARGE_SLOTS ? slot_count / 2 : slot_count / 3 * 2;
}

uint32_t *row_table_add(RowTable *table, Arena *scratch, const Batch *batch)
{
    const uint64_t *hashes = batch_hash_rows(scratch, batch, table->columns);
    uint32_t *numbers = NEW_ARRAY(scratch, uint32_t, batch->row_count);
    size_t old_count = row_table_count(table);
    table->filter = NULL;
    size_t full_count = most_rows(table->slot_count);
    for (size_t row = 0; row < batch->row_count; row++) {
        if (row_table_count(table) >= full_count) {
            grow(table, 2 * table->slot_count);
            full_count = most_rows(table->slot_count);
        }
        prefetch_slot(table, hashes, row, batch->row_count);
        RowSlot *slot = find_slot(table, high_half(hashes[row]), batch, row);
        if (slot->count == 0) {
            batch_builder_append_row(&table->rows, batch, row);
            *slot = (RowSlot){high_half(hashes[row]), (uint32_t)row_table_count(table)};
        }
        numbers[row] = slot->count - 1;
    }
    table->bytes += batch_bytes_from(&table->rows.batch, old_count) +
                    (row_table_count(table) - old_count) * ROW_TABLE_ENTRY_BYTES;
    return numbers;
}

static inline uint64_t *filter_word(const RowTable *table, uint32_t hash)
{
    return &table->filter[(uint64_t)hash * table->filter_words >> 32];
}

static inline uint64_t filter_bits(uint32_t hash)
{
    return UINT64_C(1) << hash % 64 | UINT64_C(1) << hash / 64 % 64;
}

/* A Bloom filter: with a byte for each row, it stays in a cache that the slots have outgrown. */
void row_table_seal(RowTable *table)
{
    table->filter_words = row_table_count(table) / ROWS_FOR_EACH_FILTER_WORD + 1;
    table->filter = NEW_ARRAY(table->slot_arena ? table->slot_arena : table->rows.arena, uint64_t,
                              table->filter_words);
    for (const RowSlot *slot = table->slots; slot < table->slots + table->slot_count; slot++)
        *filter_word(table, slot->hash) |= filter_bits(slot->hash);
}

static void find_hashes(const RowTable *table, const uint64_t *hashes, size_t count,
                        uint32_t *numbers)
{
    for (size_t row = 0; row < count; row++) {
        prefetch_slot(table, hashes, row, count);
        uint32_t hash = high_half(hashes[row]);
        numbers[row] = number_in(skip_other_hashes(table, home_slot(table, hash), hash));
    }
}

static void find_filtered_hashes(const RowTable *table, Arena *scratch, const uint64_t *hashes,
                                 size_t count, uint32_t *numbers)
{
    uint32_t *rows = arena_allocate_uninitialized(scratch, count * sizeof *rows);
    uint64_t *passed = arena_allocate_uninitialized(scratch, count * sizeof *passed);
    size_t passed_count = 0;
    for (size_t row = 0; row < count; row++) {
        __builtin_prefetch(filter_word(table, high_half(hashes[MIN(row + ROWS_AHEAD, count - 1)])));
        uint32_t hash = high_half(hashes[row]);
        numbers[row] = (filter_bits(hash) & ~*filter_word(table, hash)) == 0 ? 0 : NULL_ROW;
    }
    for (uint32_t row = 0; row < count; row++) {
        rows[passed_count] = row;
        passed[passed_count] = hashes[row];
        passed_count += numbers[row] != NULL_ROW;
    }
    uint32_t *found = arena_allocate_uninitialized(scratch, passed_count * sizeof *found);
    find_hashes(table, passed, passed_count, found);
    for (size_t i = 0; i < passed_count; i++)
        numbers[rows[i]] = found[i];
}

/* First by hash alone and then by value, so that in each loop the misses of the cache overlap. */
uint32_t *row_table_find(const RowTable *table, Arena *scratch, const Batch *batch)
{
    const uint64_t *hashes = batch_hash_rows(scratch, batch, table->columns);
    uint32_t *numbers = NEW_ARRAY(scratch, uint32_t, batch->row_count);
    if (table->filter)
        find_filtered_hashes(table, scratch, hashes, batch->row_count, numbers);
    else
        find_hashes(table, hashes, batch->row_count, numbers);
    for (size_t row = 0; row < batch->row_count; row++) {
        if (numbers[row] != NULL_ROW &&
            !are_plainly_equal(&table->rows.batch, numbers[row], batch, row))
            numbers[row] = number_in(find_slot(table, high_half(hashes[row]), batch, row));
    }
    return numbers;
}

void row_table_close(RowTable *table)
{
    if (table->slot_arena)
        arena_destroy(table->slot_arena);
    table->slot_arena = NULL;
    table->slots = NULL;
    table->filter = NULL;
}

Selection row_table_add_new(RowTable *table, Arena *scratch, const Batch *batch)
{
    size_t next_number = row_table_count(table);
    const uint32_t *numbers = row_table_add(table, scratch, batch);
    IndexList added = {0};
    for (uint32_t row = 0; row < batch->row_count; row++) {
        if (numbers[row] == next_number) {
            APPEND(scratch, &added, row);
            next_number++;
        }
    }
    return (Selection){added.items, added.count};
}
