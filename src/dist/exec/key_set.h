/*
 * A set of index keys, packed for a statement that has millions. Each fills its own bytes and 10 to
 * 19 more. Start one with `KeySet set = {.arena = arena}`.
 */
#pragma once

#include "base/buffer.h"

typedef struct KeySet {
    Arena *arena;
    Arena *own_arena; /* below that, for the rest; growing replaces it */
    size_t count;
    Buffer keys;     /* each after its size in two bytes, and padded to an even size */
    uint32_t *slots; /* half the offset of a key's bytes, or 0 if free */
    size_t slot_count;
} KeySet;

bool key_set_has(const KeySet *set, Bytes key);

/* Copies the key, of under 64 KiB, if it is new. The keys must stay under 8 GiB together. */
void key_set_add(KeySet *set, Bytes key);
