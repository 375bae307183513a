/*
 * A heap owns its allocations, so that all of a node's memory can be dropped at once when it
 * crashes. Most code allocates from an arena on top of one.
 */
#pragma once

#include "base/common.h"

typedef struct Heap Heap;

Heap *heap_create(void);

/* Frees the heap and everything still allocated from it. */
void heap_destroy(Heap *heap);

/* Uninitialized memory, aligned to 16 bytes. Never returns NULL. */
void *heap_allocate(Heap *heap, size_t size);

/* Accepts NULL. */
void heap_free(Heap *heap, void *memory);

/* Takes over all that is allocated from `other`, and frees that heap. */
void heap_absorb(Heap *heap, Heap *other);

/* From now on every block of the process comes fresh from malloc, and goes straight back. */
void heaps_stop_reusing(void);

size_t heap_live_bytes(const Heap *heap);

/* All that was ever allocated, whether or not it has been freed. */
uint64_t heap_taken_bytes(const Heap *heap);

/* Where arena.c counts the heap's arenas that are neither lasting nor children. */
size_t *heap_passing_arenas(Heap *heap);
