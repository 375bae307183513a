/*
 * Fibers, streams and arenas come and go by the million, in a few sizes. So a block that is freed
 * waits in a list for the next request of about its size, which is far quicker than malloc.
 */
#include "base/heap.h"

#include <sanitizer/asan_interface.h>
#include <stdlib.h>

enum {
    SMALLEST_CLASS_BITS = 6,
    LARGEST_CLASS_BITS = 17,
    STEP_BITS = 2, /* four classes for each doubling */
    CLASS_COUNT = ((LARGEST_CLASS_BITS - SMALLEST_CLASS_BITS) << STEP_BITS) + 1,
    NO_CLASS = CLASS_COUNT,
    MOST_IDLE_BYTES = 256 << 10, /* in each class */
};

typedef struct Allocation {
    _Alignas(16) struct Allocation *previous;
    struct Allocation *next;
    union {
        size_t size;
        struct Allocation *next_idle;
    };
    size_t size_class;
} Allocation;

typedef struct IdleList {
    Allocation *first;
    size_t bytes;
} IdleList;

struct Heap {
    Allocation ring; /* of idle blocks too */
    IdleList idle[CLASS_COUNT];
    size_t live_bytes;
    uint64_t taken_bytes;
    size_t passing_arenas;
};

/* The sanitizer must see every block come and go. */
#if defined(__SANITIZE_ADDRESS__) || __has_feature(address_sanitizer)
static bool reuses_blocks = false;
#else
static bool reuses_blocks = true;
#endif

void heaps_stop_reusing(void)
{
    reuses_blocks = false;
}

/* The least whose blocks hold so much. */
static size_t class_of(size_t size)
{
    if (!reuses_blocks || size > 1 << LARGEST_CLASS_BITS)
        return NO_CLASS;
    if (size <= 1 << SMALLEST_CLASS_BITS)
        return 0;
    size_t bits = (size_t)(63 - __builtin_clzll(size - 1));
    size_t step = ((size - 1) >> (bits - STEP_BITS)) % (1 << STEP_BITS);
    return ((bits - SMALLEST_CLASS_BITS) << STEP_BITS) + step + 1;
}

static size_t capacity_of(size_t size_class)
{
    size_t steps = (1 << STEP_BITS) + size_class % (1 << STEP_BITS);
    return steps << ((size_class >> STEP_BITS) + SMALLEST_CLASS_BITS - STEP_BITS);
}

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

static Allocation *add_block(Heap *heap, size_t capacity, size_t size_class)
{
    ASSERT(capacity < SIZE_MAX / 2);
    Allocation *allocation = allocate_or_stop(sizeof *allocation + capacity);
    *allocation = (Allocation){&heap->ring, heap->ring.next, .size_class = size_class};
    allocation->next->previous = allocation;
    heap->ring.next = allocation;
    return allocation;
}

static void remove_block(Allocation *allocation)
{
    allocation->previous->next = allocation->next;
    allocation->next->previous = allocation->previous;
    free(allocation);
}

static Allocation *take_block(Heap *heap, size_t size_class)
{
    IdleList *idle = &heap->idle[size_class];
    Allocation *allocation = idle->first;
    if (!allocation)
        return add_block(heap, capacity_of(size_class), size_class);
    idle->first = allocation->next_idle;
    __builtin_prefetch(idle->first); /* or the next request would wait for its link */
    idle->bytes -= capacity_of(size_class);
    return allocation;
}

void *heap_allocate(Heap *heap, size_t size)
{
    size_t size_class = class_of(size);
    Allocation *allocation =
        size_class == NO_CLASS ? add_block(heap, size, NO_CLASS) : take_block(heap, size_class);
    allocation->size = size;
    heap->live_bytes += size;
    heap->taken_bytes += size;
    return allocation + 1;
}

void heap_free(Heap *heap, void *memory)
{
    if (!memory)
        return;
    Allocation *allocation = (Allocation *)memory - 1;
    heap->live_bytes -= allocation->size;
    size_t size_class = allocation->size_class;
    if (size_class != NO_CLASS && heap->idle[size_class].bytes < MOST_IDLE_BYTES) {
        IdleList *idle = &heap->idle[size_class];
        allocation->next_idle = idle->first;
        idle->first = allocation;
        idle->bytes += capacity_of(size_class);
        return;
    }
    remove_block(allocation);
}

void heap_absorb(Heap *heap, Heap *other)
{
    for (size_t size_class = 0; size_class < CLASS_COUNT; size_class++) {
        while (other->idle[size_class].first)
            remove_block(take_block(other, size_class));
    }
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
