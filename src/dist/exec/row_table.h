/*
 * A hash table that numbers distinct rows from 0, in the order in which it first sees them. Nulls
 * are equal to each other, and so are all rows of no columns.
 */
#pragma once

#include "sql/types/batch.h"

enum {
    ROW_TABLE_ENTRY_BYTES = 16 /* what a budget counts for a row, besides its values */
};

typedef struct RowSlot {
    uint32_t hash;
    uint32_t count; /* the row's number plus one, or 0 if the slot is free */
} RowSlot;

typedef struct RowTable {
    uint64_t bytes;    /* as a budget counts them */
    BatchBuilder rows; /* a copy of the first row with each number */
    RowSlot *slots;
    size_t slot_count;
    Arena *slot_arena; /* NULL while they are in that of the rows */
    uint64_t *filter;  /* NULL unless it is sealed */
    size_t filter_words;
    IndexList columns; /* all of them, as hashing and comparing take them */
    Ordering ordering;
} RowTable;

RowTable row_table_create(Arena *arena, TypeIdList types);

/*
 * A table that is only searched. It borrows the rows, and its numbers are their positions, of the
 * first among equals. Sets each row's `next_equal`, which for the last is NULL_ROW.
 */
RowTable row_table_over(Arena *arena, const Batch *rows, uint32_t *next_equal);

size_t row_table_count(const RowTable *table);

/* Makes room for so many more rows at once, which is quicker than growing. */
void row_table_reserve(RowTable *table, size_t count);

/*
 * Both give the number of each row, in `scratch`. The batch's types are comparable with the
 * table's. A row that is not there is added by the first, and is NULL_ROW to the second.
 */
uint32_t *row_table_add(RowTable *table, Arena *scratch, const Batch *batch);
uint32_t *row_table_find(const RowTable *table, Arena *scratch, const Batch *batch);

/* Until more rows are added, makes it quicker to find that a row is not there. */
void row_table_seal(RowTable *table);

/* Frees what only adding and finding need. The rows stay. */
void row_table_close(RowTable *table);

/* Adds the rows, and selects those that the table did not have. */
Selection row_table_add_new(RowTable *table, Arena *scratch, const Batch *batch);
