#include "base/arena.h"

#include <sanitizer/asan_interface.h>
#include <stdio.h>
#include <string.h>

enum {
    ALIGNMENT = 16,
    FIRST_BLOCK_BYTES = 2048,
    LARGEST_BLOCK_BYTES = 256 * 1024,
#if defined(__SANITIZE_ADDRESS__) || __has_feature(address_sanitizer)
    GAP_BYTES = ALIGNMENT, /* stays poisoned, so that an overrun does not land in a neighbour */
#else
    GAP_BYTES = 0,
#endif
};

typedef struct Block {
    struct Block *older;
    size_t capacity;
    _Alignas(ALIGNMENT) uint8_t data[];
} Block;

typedef struct Cleanup {
    CleanupFunction *function;
    void *subject;
    struct Cleanup *older;
} Cleanup;

struct Arena {
    Heap *heap;
    Block *block; /* the one being filled; NULL until the first allocation */
    size_t used;
    size_t requested;
    Arena *first_child;
    Arena *next_sibling;
    Arena **link; /* the pointer that leads here from the parent or a sibling */
    Cleanup *cleanup;
    bool is_passing;
};

Arena *arena_create_lasting(Heap *heap)
{
    Arena *arena = heap_allocate(heap, sizeof *arena);
    *arena = (Arena){.heap = heap};
    return arena;
}

Arena *arena_create(Heap *heap)
{
    Arena *arena = arena_create_lasting(heap);
    arena->is_passing = true;
    ++*heap_passing_arenas(heap);
    return arena;
}

Arena *arena_create_child(Arena *parent)
{
    Arena *child = arena_create_lasting(parent->heap);
    child->link = &parent->first_child;
    child->next_sibling = parent->first_child;
    if (child->next_sibling)
        child->next_sibling->link = &child->next_sibling;
    parent->first_child = child;
    return child;
}

void arena_add_cleanup(Arena *arena, CleanupFunction *function, void *subject)
{
    Cleanup *cleanup = NEW(arena, Cleanup);
    *cleanup = (Cleanup){function, subject, arena->cleanup};
    arena->cleanup = cleanup;
}

void arena_reset(Arena *arena)
{
    while (arena->first_child)
        arena_destroy(arena->first_child);
    for (; arena->cleanup; arena->cleanup = arena->cleanup->older)
        arena->cleanup->function(arena->cleanup->subject);

    Block *kept = arena->block;
    if (!kept)
        return;
    while (kept->older) {
        Block *older = kept->older;
        kept->older = older->older;
        heap_free(arena->heap, older);
    }
    arena->used = 0;
    arena->requested = 0;
    ASAN_POISON_MEMORY_REGION(kept->data, kept->capacity);
}

void arena_destroy(Arena *arena)
{
    arena_reset(arena);
    if (arena->link) {
        *arena->link = arena->next_sibling;
        if (arena->next_sibling)
            arena->next_sibling->link = arena->link;
    }
    *heap_passing_arenas(arena->heap) -= arena->is_passing;
    heap_free(arena->heap, arena->block);
    heap_free(arena->heap, arena);
}

size_t arena_size(const Arena *arena)
{
    size_t size = arena->requested;
    for (const Arena *child = arena->first_child; child; child = child->next_sibling)
        size += arena_size(child);
    return size;
}

static void add_block(Arena *arena, size_t needed)
{
    size_t capacity = arena->block ? 2 * arena->block->capacity : FIRST_BLOCK_BYTES;
    capacity = MAX(MIN(capacity, LARGEST_BLOCK_BYTES), needed);

    Block *block = heap_allocate(arena->heap, sizeof *block + capacity);
    block->older = arena->block;
    block->capacity = capacity;
    ASAN_POISON_MEMORY_REGION(block->data, capacity);
    arena->block = block;
    arena->used = 0;
}

void *arena_allocate_uninitialized(Arena *arena, size_t size)
{
    ASSERT(size < SIZE_MAX / 4);
    size_t needed = (size + GAP_BYTES + ALIGNMENT - 1) & ~(size_t)(ALIGNMENT - 1);
    if (!arena->block || arena->block->capacity - arena->used < needed)
        add_block(arena, needed);

    void *memory = arena->block->data + arena->used;
    arena->used += needed;
    arena->requested += size;
    ASAN_UNPOISON_MEMORY_REGION(memory, size);
    return memory;
}

void *arena_allocate(Arena *arena, size_t size)
{
    return memset(arena_allocate_uninitialized(arena, size), 0, size);
}

void *arena_allocate_array(Arena *arena, size_t count, size_t item_size)
{
    size_t size = 0;
    bool overflowed = __builtin_mul_overflow(count, item_size, &size);
    ASSERT(!overflowed);
    return arena_allocate(arena, size);
}

void *arena_copy(Arena *arena, const void *source, size_t size)
{
    void *copy = arena_allocate_uninitialized(arena, size);
    return size > 0 ? memcpy(copy, source, size) : copy;
}

char *arena_copy_text(Arena *arena, const char *text)
{
    return arena_copy(arena, text, strlen(text) + 1);
}

char *arena_format_list(Arena *arena, const char *format, va_list arguments)
{
    ASSERT(format);
    va_list measured;
    va_copy(measured, arguments);
    int length = vsnprintf(NULL, 0, format, measured);
    va_end(measured);
    ASSERT(length >= 0);

    char *text = arena_allocate_uninitialized(arena, (size_t)length + 1);
    (void)vsnprintf(text, (size_t)length + 1, format, arguments);
    return text;
}

char *arena_format(Arena *arena, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = arena_format_list(arena, format, arguments);
    va_end(arguments);
    return text;
}
