#include "base/heap.h"

#include <stdlib.h>

typedef struct Allocation {
    _Alignas(16) struct Allocation *previous;
    struct Allocation *next;
    size_t size;
} Allocation;

struct Heap {
    Allocation ring;
    size_t live_bytes;
    uint64_t taken_bytes;
    size_t passing_arenas;
};

static void *allocate_or_stop(size_t size)
{
    void *memory = malloc(size);
    if (!memory)
        ASSERTION_FAIL("the machine has enough memory");
    return memory;
}

Heap *heap_create(void)
{
    Heap *heap = allocate_or_stop(sizeof *heap);
    *heap = (Heap){.ring = {.previous = &heap->ring, .next = &heap->ring}};
    return heap;
}

void heap_destroy(Heap *heap)
{
    Allocation *allocation = heap->ring.next;
    while (allocation != &heap->ring) {
        Allocation *next = allocation->next;
        free(allocation);
        allocation = next;
    }
    free(heap);
}

void *heap_allocate(Heap *heap, size_t size)
{
    ASSERT(size < SIZE_MAX / 2);
    Allocation *allocation = allocate_or_stop(sizeof *allocation + size);
    *allocation = (Allocation){.previous = &heap->ring, .next = heap->ring.next, .size = size};
    allocation->next->previous = allocation;
    heap->ring.next = allocation;
    heap->live_bytes += size;
    heap->taken_bytes += size;
    return allocation + 1;
}

void heap_free(Heap *heap, void *memory)
{
    if (!memory)
        return;
    Allocation *allocation = (Allocation *)memory - 1;
    allocation->previous->next = allocation->next;
    allocation->next->previous = allocation->previous;
    heap->live_bytes -= allocation->size;
    free(allocation);
}

void heap_absorb(Heap *heap, Heap *other)
{
    Allocation *first = other->ring.next;
    Allocation *last = other->ring.previous;
    if (first != &other->ring) {
        last->next = heap->ring.next;
        last->next->previous = last;
        first->previous = &heap->ring;
        heap->ring.next = first;
    }
    heap->live_bytes += other->live_bytes;
    heap->taken_bytes += other->taken_bytes;
    heap->passing_arenas += other->passing_arenas;
    free(other);
}

uint64_t heap_taken_bytes(const Heap *heap)
{
    return heap->taken_bytes;
}

size_t heap_live_bytes(const Heap *heap)
{
    return heap->live_bytes;
}

size_t *heap_passing_arenas(Heap *heap)
{
    return &heap->passing_arenas;
}
