#include "base/arena.h"

#include <sanitizer/asan_interface.h>
#include <stdio.h>
#include <string.h>

enum {
    ALIGNMENT = 16,
    OWN_BYTES = 944, /* which makes a kibibyte of the arena */
    FIRST_BLOCK_BYTES = 4096,
    LARGEST_BLOCK_BYTES = 256 * 1024,
    SHORT_TEXT_BYTES = 256, /* a longer one is formatted twice, first to measure it */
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
    Block *block;  /* the one being filled, or NULL while that is `own` */
    uint8_t *free; /* its unused end */
    size_t free_bytes;
    size_t requested;
    Arena *first_child;
    Arena *next_sibling;
    Arena **link; /* the pointer that leads here from the parent or a sibling */
    Cleanup *cleanup;
    bool is_passing;
    _Alignas(ALIGNMENT) uint8_t own[]; /* all that most arenas need */
};

static void begin_filling(Arena *arena, uint8_t *space, size_t size)
{
    arena->free = space;
    arena->free_bytes = size;
    ASAN_POISON_MEMORY_REGION(space, size);
}

Arena *arena_create_lasting(Heap *heap)
{
    Arena *arena = heap_allocate(heap, sizeof *arena + OWN_BYTES);
    *arena = (Arena){.heap = heap};
    begin_filling(arena, arena->own, OWN_BYTES);
    return arena;
}

Arena *arena_create(Heap *heap)
{
    Arena *arena = arena_create_lasting(heap);
    arena->is_passing = true;
    ++*heap_passing_arenas(heap);
    return arena;
}

static Arena *link_child(Arena *parent, Arena *child)
{
    child->link = &parent->first_child;
    child->next_sibling = parent->first_child;
    if (child->next_sibling)
        child->next_sibling->link = &child->next_sibling;
    parent->first_child = child;
    return child;
}

Arena *arena_create_child(Arena *parent)
{
    return link_child(parent, arena_create_lasting(parent->heap));
}

Arena *arena_create_apart(void)
{
    return arena_create_lasting(heap_create());
}

static void move_to_heap(Arena *arena, Heap *heap)
{
    arena->heap = heap;
    for (Arena *child = arena->first_child; child; child = child->next_sibling)
        move_to_heap(child, heap);
}

void arena_adopt(Arena *parent, Arena *apart)
{
    heap_absorb(parent->heap, apart->heap);
    move_to_heap(apart, parent->heap);
    link_child(parent, apart);
}

void arena_add_cleanup(Arena *arena, CleanupFunction *function, void *subject)
{
    Cleanup *cleanup = NEW(arena, Cleanup);
    *cleanup = (Cleanup){function, subject, arena->cleanup};
    arena->cleanup = cleanup;
}

static void begin_block(Arena *arena, Block *block)
{
    arena->block = block;
    begin_filling(arena, block->data, block->capacity);
}

void arena_reset(Arena *arena)
{
    while (arena->first_child)
        arena_destroy(arena->first_child);
    for (; arena->cleanup; arena->cleanup = arena->cleanup->older)
        arena->cleanup->function(arena->cleanup->subject);

    arena->requested = 0;
    begin_filling(arena, arena->own, OWN_BYTES);
    Block *kept = arena->block;
    if (!kept)
        return;
    while (kept->older) {
        Block *older = kept->older;
        kept->older = older->older;
        heap_free(arena->heap, older);
    }
    begin_block(arena, kept);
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

static inline void *carve(Arena *arena, size_t size, size_t needed)
{
    void *memory = arena->free;
    arena->free += needed;
    arena->free_bytes -= needed;
    arena->requested += size;
    ASAN_UNPOISON_MEMORY_REGION(memory, size);
    return memory;
}

/* Apart, so that the common case saves no registers. */
__attribute__((noinline)) static void *carve_from_new_block(Arena *arena, size_t size,
                                                            size_t needed)
{
    /* With its header it fills one of the heap's sizes. */
    size_t bytes = arena->block ? 2 * (sizeof(Block) + arena->block->capacity) : FIRST_BLOCK_BYTES;
    size_t capacity = MAX(MIN(bytes, LARGEST_BLOCK_BYTES) - sizeof(Block), needed);

    Block *block = heap_allocate(arena->heap, sizeof *block + capacity);
    block->older = arena->block;
    block->capacity = capacity;
    begin_block(arena, block);
    return carve(arena, size, needed);
}

void *arena_allocate_uninitialized(Arena *arena, size_t size)
{
    ASSERT(size < SIZE_MAX / 4);
    size_t needed = (size + GAP_BYTES + ALIGNMENT - 1) & ~(size_t)(ALIGNMENT - 1);
    return needed <= arena->free_bytes ? carve(arena, size, needed)
                                       : carve_from_new_block(arena, size, needed);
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
    char short_text[SHORT_TEXT_BYTES];
    va_list first_try;
    va_copy(first_try, arguments);
    int length = vsnprintf(short_text, sizeof short_text, format, first_try);
    va_end(first_try);
    ASSERT(length >= 0);
    if (length < SHORT_TEXT_BYTES)
        return arena_copy(arena, short_text, (size_t)length + 1);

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
