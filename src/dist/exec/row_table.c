#include "dist/exec/row_table.h"

#include "dist/flow/budget.h"

enum {
    FIRST_SLOT_COUNT = 16,
    ROWS_AHEAD = 16,
};

RowTable row_table_create(Arena *arena, TypeIdList types)
{
    RowTable table = {.rows = batch_builder_create(arena, types), .slot_count = FIRST_SLOT_COUNT};
    table.slots = NEW_ARRAY(arena, RowSlot, table.slot_count);
    for (uint32_t column = 0; column < types.count; column++) {
        APPEND(arena, &table.columns, column);
        APPEND(arena, &table.ordering, {.column = column});
    }
    return table;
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

/* The slot that holds the row, or the free one where it belongs. */
static inline RowSlot *find_slot(const RowTable *table, uint32_t hash, const Batch *batch,
                                 size_t row)
{
    const Batch *held = &table->rows.batch;
    for (size_t probe = hash;; probe++) {
        RowSlot *slot = &table->slots[probe & (table->slot_count - 1)];
        if (slot->count == 0)
            return slot;
        if (slot->hash == hash &&
            (are_plainly_equal(held, slot->count - 1, batch, row) ||
             batch_compare_rows(table->ordering, held, slot->count - 1, batch, row) == 0))
            return slot;
    }
}

/* A large table's slots are in no cache, so that of a later row is sent for in good time. */
__attribute__((always_inline)) static inline void
prefetch_slot(const RowTable *table, const uint64_t *hashes, size_t row, size_t count)
{
    uint32_t hash = high_half(hashes[MIN(row + ROWS_AHEAD, count - 1)]);
    __builtin_prefetch(&table->slots[hash & (table->slot_count - 1)]);
}

static void grow(RowTable *table)
{
    ASSERT(table->slot_count < UINT32_MAX);
    size_t slot_count = 2 * table->slot_count;
    RowSlot *slots = NEW_ARRAY(table->rows.arena, RowSlot, slot_count);
    for (const RowSlot *old = table->slots; old < table->slots + table->slot_count; old++) {
        if (old->count == 0)
            continue;
        size_t probe = old->hash;
        while (slots[probe & (slot_count - 1)].count > 0)
            probe++;
        slots[probe & (slot_count - 1)] = *old;
    }
    table->slots = slots;
    table->slot_count = slot_count;
}

uint32_t *row_table_add(RowTable *table, Arena *scratch, const Batch *batch)
{
    const uint64_t *hashes = batch_hash_rows(scratch, batch, table->columns);
    uint32_t *numbers = NEW_ARRAY(scratch, uint32_t, batch->row_count);
    size_t old_count = row_table_count(table);
    for (size_t row = 0; row < batch->row_count; row++) {
        if (2 * row_table_count(table) >= table->slot_count)
            grow(table);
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

uint32_t *row_table_find(const RowTable *table, Arena *scratch, const Batch *batch)
{
    const uint64_t *hashes = batch_hash_rows(scratch, batch, table->columns);
    uint32_t *numbers = NEW_ARRAY(scratch, uint32_t, batch->row_count);
    for (size_t row = 0; row < batch->row_count; row++) {
        prefetch_slot(table, hashes, row, batch->row_count);
        uint32_t count = find_slot(table, high_half(hashes[row]), batch, row)->count;
        numbers[row] = count == 0 ? NULL_ROW : count - 1;
    }
    return numbers;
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
