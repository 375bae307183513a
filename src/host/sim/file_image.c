#include "host/sim/file_image.h"

#include <string.h>

enum {
    PAGE_BYTES = 4096
};

/* The two are one block unless the page changed since the last sync. NULL stands for zeros. */
typedef struct Page {
    uint8_t *current;
    uint8_t *synced;
} Page;

struct FileImage {
    Heap *heap;
    Arena *arena;
    LIST(Page) pages;
    LIST(size_t) changed_pages; /* may name a page twice */
    uint64_t size;              /* every current byte past it is zero */
    uint64_t synced_size;
};

FileImage *file_image_create(Heap *heap)
{
    Arena *arena = arena_create(heap);
    FileImage *image = NEW(arena, FileImage);
    image->heap = heap;
    image->arena = arena;
    return image;
}

void file_image_destroy(FileImage *image)
{
    file_image_sync(image);
    EACH(page, image->pages)
        heap_free(image->heap, page->current);
    arena_destroy(image->arena);
}

uint64_t file_image_size(const FileImage *image)
{
    return image->size;
}

static const uint8_t *page_to_read(const FileImage *image, size_t number)
{
    static const uint8_t zeros[PAGE_BYTES];
    const uint8_t *block = number < image->pages.count ? image->pages.items[number].current : NULL;
    return block ? block : zeros;
}

static void replace_page(FileImage *image, size_t number, uint8_t *block)
{
    Page *page = &image->pages.items[number];
    if (page->current == page->synced)
        APPEND(image->arena, &image->changed_pages, number);
    else
        heap_free(image->heap, page->current);
    page->current = block;
}

static uint8_t *page_to_write(FileImage *image, size_t number)
{
    while (image->pages.count <= number)
        APPEND(image->arena, &image->pages, (Page){0});

    const Page *page = &image->pages.items[number];
    if (page->current && page->current != page->synced)
        return page->current;
    uint8_t *copy = heap_allocate(image->heap, PAGE_BYTES);
    memcpy(copy, page_to_read(image, number), PAGE_BYTES);
    replace_page(image, number, copy);
    return copy;
}

size_t file_image_read(const FileImage *image, uint64_t offset, uint8_t *data, size_t size)
{
    size_t total = offset < image->size ? MIN(size, image->size - offset) : 0;
    for (size_t done = 0; done < total;) {
        size_t within = (offset + done) % PAGE_BYTES;
        size_t part = MIN(total - done, PAGE_BYTES - within);
        memcpy(data + done, page_to_read(image, (offset + done) / PAGE_BYTES) + within, part);
        done += part;
    }
    return total;
}

void file_image_write(FileImage *image, uint64_t offset, Bytes data)
{
    for (size_t done = 0; done < data.size;) {
        size_t within = (offset + done) % PAGE_BYTES;
        size_t part = MIN(data.size - done, PAGE_BYTES - within);
        memcpy(page_to_write(image, (offset + done) / PAGE_BYTES) + within, data.data + done, part);
        done += part;
        image->size = MAX(image->size, offset + done);
    }
}

void file_image_truncate(FileImage *image, uint64_t size)
{
    for (size_t number = size / PAGE_BYTES; number < image->pages.count; number++) {
        if (!image->pages.items[number].current)
            continue;
        size_t kept = number == size / PAGE_BYTES ? size % PAGE_BYTES : 0;
        if (kept > 0)
            memset(page_to_write(image, number) + kept, 0, PAGE_BYTES - kept);
        else
            replace_page(image, number, NULL);
    }
    image->size = size;
}

static void keep_one_version(Heap *heap, uint8_t *kept, uint8_t **dropped)
{
    if (*dropped != kept)
        heap_free(heap, *dropped);
    *dropped = kept;
}

void file_image_sync(FileImage *image)
{
    EACH(number, image->changed_pages) {
        Page *page = &image->pages.items[*number];
        keep_one_version(image->heap, page->current, &page->synced);
    }
    image->changed_pages.count = 0;
    image->synced_size = image->size;
}

void file_image_revert(FileImage *image)
{
    EACH(number, image->changed_pages) {
        Page *page = &image->pages.items[*number];
        keep_one_version(image->heap, page->synced, &page->current);
    }
    image->changed_pages.count = 0;
    image->size = image->synced_size;
}
