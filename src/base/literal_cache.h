/*
 * Remembers what a look-up gave for a string literal, such as the kind of an event, so that the
 * next one need not read the text. It goes by address, and so decides nothing but the time taken.
 */
#pragma once

#include "base/common.h"

enum {
    LITERAL_CACHE_SLOTS = 509, /* a prime, since the compiler aligns literals */
};

typedef struct LiteralSlot {
    const char *literal;
    void *value;
} LiteralSlot;

/* Zeroed, it is empty. */
typedef struct LiteralCache {
    LiteralSlot slots[LITERAL_CACHE_SLOTS];
} LiteralCache;

/* The caller fills the slot, unless it holds this literal. Any text that outlives the cache will
 * do. */
static inline LiteralSlot *literal_slot(LiteralCache *cache, const char *literal)
{
    return &cache->slots[(uintptr_t)literal % LITERAL_CACHE_SLOTS];
}
