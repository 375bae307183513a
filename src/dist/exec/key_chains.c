#include "dist/exec/key_chains.h"

#include "dist/exec/columns.h"

KeyChains key_chains_create(Arena *arena, const Batch *rows, IndexList keys)
{
    uint32_t *next = arena_allocate_uninitialized(arena, rows->row_count * sizeof *next);
    return (KeyChains){row_table_over(arena, batch_project(arena, rows, keys), next), next};
}

uint32_t *key_chains_find(const KeyChains *chains, Arena *arena, const Batch *keys)
{
    uint32_t *firsts = row_table_find(&chains->keys, arena, keys);
    for (size_t i = 0; i < keys->column_count; i++) {
        for (size_t row = 0; row < keys->row_count; row++) {
            if (keys->columns[i].nulls[row])
                firsts[row] = NULL_ROW;
        }
    }
    return firsts;
}
