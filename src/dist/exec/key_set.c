#include "dist/exec/key_set.h"

enum {
    FIRST_SLOT_COUNT = 16,
    SIZE_BYTES = sizeof(uint16_t),
};

static Bytes key_at(const KeySet *set, size_t offset)
{
    uint16_t size = 0;
    memcpy(&size, set->keys.data + offset - SIZE_BYTES, SIZE_BYTES);
    return (Bytes){set->keys.data + offset, size};
}

static size_t packed_size(Bytes key)
{
    return SIZE_BYTES + key.size + key.size % 2;
}

/* The slot that holds the key, or the free one where it belongs. */
static uint32_t *find_slot(const KeySet *set, Bytes key)
{
    for (uint64_t probe = bytes_hash(key, 0);; probe++) {
        uint32_t *slot = &set->slots[probe & (set->slot_count - 1)];
        if (*slot == 0 || bytes_equal(key_at(set, 2 * (size_t)*slot), key))
            return slot;
    }
}

/* Moves to a new arena, with room for as many keys again, so that no old copy stays behind. */
static void grow(KeySet *set)
{
    Arena *arena = arena_create_child(set->arena);
    size_t capacity = 2 * set->keys.size + set->keys.size / 8; /* they may be a little longer */
    Buffer keys = {arena, arena_allocate_uninitialized(arena, capacity), .capacity = capacity};
    buffer_append(&keys, buffer_bytes(&set->keys));
    if (set->own_arena)
        arena_destroy(set->own_arena);
    set->own_arena = arena;
    set->keys = keys;
    set->slot_count = MAX(FIRST_SLOT_COUNT, 2 * set->slot_count);
    set->slots = NEW_ARRAY(arena, uint32_t, set->slot_count);
    for (size_t i = 0, offset = SIZE_BYTES; i < set->count; i++) {
        Bytes key = key_at(set, offset);
        *find_slot(set, key) = (uint32_t)(offset / 2);
        offset += packed_size(key);
    }
}

bool key_set_has(const KeySet *set, Bytes key)
{
    return set->count > 0 && *find_slot(set, key) != 0;
}

void key_set_add(KeySet *set, Bytes key)
{
    if (2 * set->count >= set->slot_count)
        grow(set);
    uint32_t *slot = find_slot(set, key);
    if (*slot != 0)
        return;
    size_t offset = set->keys.size + SIZE_BYTES;
    ASSERT(key.size <= UINT16_MAX && offset / 2 <= UINT32_MAX);
    uint8_t *packed = buffer_extend(&set->keys, packed_size(key));
    memcpy(packed, &(uint16_t){(uint16_t)key.size}, SIZE_BYTES);
    memcpy(packed + SIZE_BYTES, key.data, key.size);
    *slot = (uint32_t)(offset / 2);
    set->count++;
}
