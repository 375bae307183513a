/* The rows of a batch, chained by key in their order. With no keys there is a single chain. */
#pragma once

#include "dist/exec/row_table.h"

enum {
    KEY_CHAINS_ROW_BYTES = ROW_TABLE_ENTRY_BYTES + 8 /* what a budget counts, besides the row */
};

typedef struct KeyChains {
    RowTable keys;
    uint32_t *next; /* for each row; a chain ends in NULL_ROW */
} KeyChains;

/* Borrows the rows. */
KeyChains key_chains_create(Arena *arena, const Batch *rows, IndexList keys);

/* For each row of `keys`, the first of its chain: NULL_ROW if it has none, or has a null. */
uint32_t *key_chains_find(const KeyChains *chains, Arena *arena, const Batch *keys);
