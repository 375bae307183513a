/*
 * Memory by lifetime: a node, a session, a statement, a batch. A function that takes an arena
 * puts its results and its error there, and the caller frees nothing.
 */
#pragma once

#include <stdarg.h>
#include <string.h>

#include "base/heap.h"

typedef struct Arena Arena;

Arena *arena_create(Heap *heap);

/* An arena that may remain when its node is at rest. Any other without a parent is then a leak. */
Arena *arena_create_lasting(Heap *heap);

/* An arena that ends with its parent's next reset, unless it is destroyed before. */
Arena *arena_create_child(Arena *parent);

/* An arena that shares nothing with others, so that another thread may fill it, until adopted. */
Arena *arena_create_apart(void);

/* Makes such an arena a child of `parent`. */
void arena_adopt(Arena *parent, Arena *apart);

void arena_destroy(Arena *arena);

/* Frees everything allocated so far, children too, and keeps one block for reuse. */
void arena_reset(Arena *arena);

/*
 * For the few things that hold more than memory, such as a file. The function is called once, at
 * the next reset: after the children have gone, newest first. It must not yield, nor allocate here.
 */
typedef void CleanupFunction(void *subject);
void arena_add_cleanup(Arena *arena, CleanupFunction *function, void *subject);

/* The bytes asked of it and its children since their resets, which every build counts alike. */
size_t arena_size(const Arena *arena);

/* Aligned to 16 bytes. Never NULL, even for a size of 0. */
void *arena_allocate_uninitialized(Arena *arena, size_t size);

/* The same, but zeroed. Inline, so that the compiler can drop zeros that are then overwritten. */
static inline void *arena_allocate(Arena *arena, size_t size)
{
    return memset(arena_allocate_uninitialized(arena, size), 0, size);
}

void *arena_allocate_array(Arena *arena, size_t count, size_t item_size);

#define NEW(arena, Type) ((Type *)arena_allocate(arena, sizeof(Type)))
#define NEW_ARRAY(arena, Type, count) ((Type *)arena_allocate_array(arena, count, sizeof(Type)))

void *arena_copy(Arena *arena, const void *source, size_t size);
char *arena_copy_text(Arena *arena, const char *text);
char *arena_format(Arena *arena, const char *format, ...) PRINTF_LIKE(2);
char *arena_format_list(Arena *arena, const char *format, va_list arguments);
