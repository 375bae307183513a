#include "dist/exec/key_chains.h"

#include "dist/exec/columns.h"
#include "dist/exec/joiner.h"

enum {
    LINK_BYTES = 8,
    KEY_COLUMN_BYTES = 16,
};

KeyChains key_chains_create(Arena *arena, const Batch *rows, IndexList keys)
{
    TypeIdList types = {0};
    EACH(key, keys)
        APPEND(arena, &types, rows->columns[*key].type);
    KeyChains chains = {.keys = row_table_create(arena, types)};
    Arena *scratch = arena_create_child(arena);
    const uint32_t *numbers =
        row_table_add(&chains.keys, scratch, batch_project(scratch, rows, keys));

    chains.first = joiner_empty_chains(arena, row_table_count(&chains.keys));
    chains.next = NEW_ARRAY(arena, uint32_t, rows->row_count);
    for (size_t row = rows->row_count; row-- > 0;) {
        chains.next[row] = chains.first[numbers[row]];
        chains.first[numbers[row]] = (uint32_t)row;
    }
    arena_destroy(scratch);
    return chains;
}

uint64_t key_chains_row_bytes(IndexList keys)
{
    return LINK_BYTES + ROW_TABLE_ENTRY_BYTES + keys.count * KEY_COLUMN_BYTES;
}

uint32_t *key_chains_find(const KeyChains *chains, Arena *arena, const Batch *keys)
{
    uint32_t *firsts = row_table_find(&chains->keys, arena, keys);
    for (size_t row = 0; row < keys->row_count; row++) {
        bool is_found = firsts[row] != NULL_ROW && !joiner_key_has_null(keys, row);
        firsts[row] = is_found ? chains->first[firsts[row]] : NULL_ROW;
    }
    return firsts;
}
