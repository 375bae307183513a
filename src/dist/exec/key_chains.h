/* The rows of a batch, chained by key in their order. With no keys there is a single chain. */
#pragma once

#include "dist/exec/row_table.h"

typedef struct KeyChains {
    RowTable keys;
    uint32_t *first; /* for each key */
    uint32_t *next;  /* for each row; a chain ends in NULL_ROW */
} KeyChains;

KeyChains key_chains_create(Arena *arena, const Batch *rows, IndexList keys);

/* What a budget counts for each row that is chained on these keys, besides the row. */
uint64_t key_chains_row_bytes(IndexList keys);

/* For each row of `keys`, the first of its chain: NULL_ROW if it has none, or has a null. */
uint32_t *key_chains_find(const KeyChains *chains, Arena *arena, const Batch *keys);
