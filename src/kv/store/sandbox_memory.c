/*
 * STORE-8: the library's heap. Its cache hashes addresses, so the order of its I/O depends on where
 * malloc puts things. Here that depends only on the library's own calls since the node started.
 */
#include <errno.h>
#include <sanitizer/asan_interface.h>
#include <string.h>

#include "kv/store/sandbox.h"
#include "runtime/region.h"

enum {
    STEP_BYTES = 64,
    STEP_CLASSES = 128, /* these grow by a step, to fit cached pages closely; later ones double */
};

/* Comes before every block, in use or free. */
struct FreeBlock {
    _Alignas(16) size_t size_class;
    FreeBlock *next;
};

static size_t class_bytes(size_t size_class)
{
    if (size_class <= STEP_CLASSES)
        return size_class * STEP_BYTES;
    return (size_t)STEP_CLASSES * STEP_BYTES << (size_class - STEP_CLASSES);
}

static size_t class_for(size_t size)
{
    size_t size_class = MIN((size + STEP_BYTES - 1) / STEP_BYTES, STEP_CLASSES);
    while (class_bytes(size_class) < size)
        size_class++;
    return size_class;
}

static FreeBlock *take_block(Sandbox *sandbox, size_t size_class)
{
    FreeBlock *block = sandbox->free_blocks[size_class];
    if (block) {
        sandbox->free_blocks[size_class] = block->next;
        return block;
    }
    block = region_extend(sandbox->runtime, sizeof *block + class_bytes(size_class));
    if (block)
        block->size_class = size_class;
    return block;
}

/* Zeroed, since the library writes parts of pages that it never filled. */
void *sandbox_malloc(size_t size)
{
    FreeBlock *block = size < REGION_BYTES ? take_block(sandbox_current(), class_for(size)) : NULL;
    if (!block) {
        errno = ENOMEM;
        return NULL;
    }
    ASAN_UNPOISON_MEMORY_REGION(block + 1, class_bytes(block->size_class));
    return memset(block + 1, 0, class_bytes(block->size_class));
}

void sandbox_free(void *memory)
{
    if (!memory)
        return;
    FreeBlock *block = (FreeBlock *)memory - 1;
    FreeBlock **list = &sandbox_current()->free_blocks[block->size_class];
    block->next = *list;
    *list = block;
    ASAN_POISON_MEMORY_REGION(memory, class_bytes(block->size_class));
}

void *sandbox_realloc(void *memory, size_t size)
{
    if (!memory)
        return sandbox_malloc(size);
    size_t capacity = class_bytes(((FreeBlock *)memory - 1)->size_class);
    if (size <= capacity)
        return memory;

    void *larger = sandbox_malloc(size);
    if (larger) {
        memcpy(larger, memory, capacity);
        sandbox_free(memory);
    }
    return larger;
}
