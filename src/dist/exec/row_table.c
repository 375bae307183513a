#include "dist/exec/row_table.h"

#include "dist/flow/budget.h"

enum {
    FIRST_SLOT_COUNT = 16
};

RowTable row_table_create(Arena *arena, TypeIdList types)
{
    RowTable table = {.rows = batch_builder_create(arena, types), .slot_count = FIRST_SLOT_COUNT};
    table.slots = NEW_ARRAY(arena, uint32_t, table.slot_count);
    for (uint32_t column = 0; column < types.count; column++) {
        APPEND(arena, &table.columns, column);
        APPEND(arena, &table.ordering, {.column = column});
    }
    return table;
}

size_t row_table_count(const RowTable *table)
{
    return table->hashes.count;
}

/* The rows that a hash router sends to one processor may all agree in their low bits. */
static uint32_t high_half(uint64_t hash)
{
    return (uint32_t)(hash >> 32);
}

/* The slot that holds the row, or the free one where it belongs. */
static uint32_t *find_slot(const RowTable *table, uint32_t hash, const Batch *batch, size_t row)
{
    for (size_t probe = hash;; probe++) {
        uint32_t *slot = &table->slots[probe & (table->slot_count - 1)];
        if (*slot == 0)
            return slot;
        if (table->hashes.items[*slot - 1] == hash &&
            batch_compare_rows(table->ordering, &table->rows.batch, *slot - 1, batch, row) == 0)
            return slot;
    }
}

static void grow(RowTable *table)
{
    ASSERT(table->slot_count < UINT32_MAX);
    table->slot_count *= 2;
    table->slots = NEW_ARRAY(table->rows.arena, uint32_t, table->slot_count);
    for (uint32_t row = 0; row < row_table_count(table); row++)
        *find_slot(table, table->hashes.items[row], &table->rows.batch, row) = row + 1;
}

uint32_t *row_table_add(RowTable *table, Arena *scratch, const Batch *batch)
{
    const uint64_t *hashes = batch_hash_rows(scratch, batch, table->columns);
    uint32_t *numbers = NEW_ARRAY(scratch, uint32_t, batch->row_count);
    size_t old_count = row_table_count(table);
    for (size_t row = 0; row < batch->row_count; row++) {
        if (2 * row_table_count(table) >= table->slot_count)
            grow(table);
        uint32_t *slot = find_slot(table, high_half(hashes[row]), batch, row);
        if (*slot == 0) {
            batch_builder_append_row(&table->rows, batch, row);
            APPEND(table->rows.arena, &table->hashes, high_half(hashes[row]));
            *slot = (uint32_t)row_table_count(table);
        }
        numbers[row] = *slot - 1;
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
        uint32_t slot = *find_slot(table, high_half(hashes[row]), batch, row);
        numbers[row] = slot == 0 ? NULL_ROW : slot - 1;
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
