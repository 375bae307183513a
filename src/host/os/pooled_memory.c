#include "host/os/pooled_memory.h"

#include <sys/mman.h>

#include "runtime/region.h"

#define POOLED_STACK_BYTES ((size_t)8 << 20)

/* Wider than a page, so that a large frame cannot step over it. */
#define GUARD_BYTES ((size_t)256 << 10)

/*
 * Linux allows a process 65,530 mappings, and a guard takes two. Stacks without one merge into a
 * single mapping, so a shuffle among a hundred nodes can have a fiber at each end of each stream.
 */
#define MOST_GUARDED_STACKS 16384

/* What opening a store touches of its region. One call is cheaper than a fault for each page. */
#define EMPTY_STORE_BYTES ((size_t)160 << 10)

/* Only a real node's cache gets past this. Its pages are found faster through huge ones. */
#define SMALL_REGION_BYTES ((size_t)16 << 20)

typedef LIST(Mapping) Pool;

static Arena *pool_arena;
static Pool idle_stacks;
static Pool idle_regions;
static size_t pooled_stack_count; /* idle or not */

static void put_back(Pool *pool, Mapping mapping)
{
    if (!pool_arena)
        pool_arena = arena_create(heap_create());
    APPEND(pool_arena, pool, mapping);
}

/* The one used last, whose memory is likeliest to be in the cache. */
static Mapping take(Pool *pool)
{
    return pool->items[--pool->count];
}

static uint8_t *map_lazily(size_t size)
{
    int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;
    uint8_t *start = mmap(NULL, size, PROT_READ | PROT_WRITE, flags, -1, 0);
    if (start == MAP_FAILED)
        ASSERTION_FAIL("the machine has enough address space");
    (void)madvise(start, size, MADV_NOHUGEPAGE); /* or the first touch would zero 2 MB */
    return start;
}

static size_t round_up(size_t size, size_t unit)
{
    return (size + unit - 1) / unit * unit;
}

static Mapping acquire_stack(size_t size)
{
    if (size <= POOLED_STACK_BYTES && idle_stacks.count > 0)
        return take(&idle_stacks);

    size = round_up(MAX(size, POOLED_STACK_BYTES), GUARD_BYTES);
    uint8_t *guard = map_lazily(GUARD_BYTES + size);
    if (size > POOLED_STACK_BYTES || ++pooled_stack_count <= MOST_GUARDED_STACKS) {
        bool is_guarded = mprotect(guard, GUARD_BYTES, PROT_NONE) == 0;
        ASSERT(is_guarded);
    }
    return (Mapping){guard + GUARD_BYTES, size};
}

static void release_stack(Mapping stack)
{
    if (stack.size == POOLED_STACK_BYTES)
        put_back(&idle_stacks, stack);
    else
        (void)munmap(stack.start - GUARD_BYTES, GUARD_BYTES + stack.size);
}

static Mapping acquire_region(void)
{
    if (idle_regions.count > 0)
        return take(&idle_regions);

    uint8_t *start = map_lazily(REGION_BYTES + REGION_ALIGNMENT);
    size_t skipped = round_up((uintptr_t)start, REGION_ALIGNMENT) - (uintptr_t)start;
    (void)madvise(start + skipped, EMPTY_STORE_BYTES, MADV_POPULATE_WRITE);
    (void)madvise(start + skipped + SMALL_REGION_BYTES, REGION_BYTES - SMALL_REGION_BYTES,
                  MADV_HUGEPAGE);
    return (Mapping){start + skipped, REGION_BYTES};
}

static void release_region(Mapping region)
{
    put_back(&idle_regions, region);
}

const HostMemory pooled_memory = {
    .acquire_stack = acquire_stack,
    .release_stack = release_stack,
    .acquire_region = acquire_region,
    .release_region = release_region,
};
