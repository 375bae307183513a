/*
 * The pages hold the file as it reads now, and each change that is not durable keeps what it
 * replaced. A crash undoes them all, and then makes again the parts that survive.
 */
#include "host/sim/file_image.h"

#include <string.h>
#include <sys/queue.h>

/* Bytes of one page that a change replaced. Holes need none. */
typedef struct Remnant {
    struct Remnant *next;
    uint64_t offset;
    size_t size;
    uint8_t data[];
} Remnant;

typedef struct Change {
    TAILQ_ENTRY(Change) queue;
    uint64_t number; /* from 1 */
    Extent extent;   /* of a truncation, one byte at the new size */
    bool is_truncation;
    uint64_t old_size;
    Remnant *remnants;
    uint8_t *written; /* only during a crash */
} Change;

struct FileImage {
    Heap *heap;
    Arena *arena;
    LIST(uint8_t *) pages; /* NULL stands for zeros */
    uint64_t size;         /* every byte past it is zero */

    TAILQ_HEAD(Changes, Change) unsynced;
    uint64_t change_count;
};

FileImage *file_image_create(Heap *heap)
{
    Arena *arena = arena_create(heap);
    FileImage *image = NEW(arena, FileImage);
    image->heap = heap;
    image->arena = arena;
    TAILQ_INIT(&image->unsynced);
    return image;
}

void file_image_destroy(FileImage *image)
{
    file_image_sync(image, image->change_count);
    EACH(page, image->pages)
        heap_free(image->heap, *page);
    arena_destroy(image->arena);
}

uint64_t file_image_size(const FileImage *image)
{
    return image->size;
}

/* Pages. */

/* How much of the extent lies in its first page. */
static size_t first_part(Extent extent)
{
    return MIN(extent.end - extent.start, FILE_PAGE_BYTES - extent.start % FILE_PAGE_BYTES);
}

/* NULL in a hole. */
static uint8_t *find_byte(const FileImage *image, uint64_t offset)
{
    size_t number = offset / FILE_PAGE_BYTES;
    uint8_t *page = number < image->pages.count ? image->pages.items[number] : NULL;
    return page ? page + offset % FILE_PAGE_BYTES : NULL;
}

static uint8_t *make_byte(FileImage *image, uint64_t offset)
{
    size_t number = offset / FILE_PAGE_BYTES;
    while (image->pages.count <= number)
        APPEND(image->arena, &image->pages, NULL);
    uint8_t **page = &image->pages.items[number];
    if (!*page)
        *page = memset(heap_allocate(image->heap, FILE_PAGE_BYTES), 0, FILE_PAGE_BYTES);
    return *page + offset % FILE_PAGE_BYTES;
}

/* The part of the extent that can hold anything but zeros. */
static Extent occupied(const FileImage *image, Extent extent)
{
    uint64_t end = MIN(image->size, (uint64_t)image->pages.count * FILE_PAGE_BYTES);
    return (Extent){extent.start, MIN(extent.end, end)};
}

size_t file_image_read(const FileImage *image, uint64_t offset, uint8_t *data, size_t size)
{
    size_t total = offset < image->size ? MIN(size, image->size - offset) : 0;
    for (Extent rest = {offset, offset + total}; rest.start < rest.end;) {
        size_t part = first_part(rest);
        const uint8_t *source = find_byte(image, rest.start);
        if (source)
            memcpy(data + (rest.start - offset), source, part);
        else
            memset(data + (rest.start - offset), 0, part);
        rest.start += part;
    }
    return total;
}

static void put(FileImage *image, uint64_t offset, Bytes data)
{
    for (Extent rest = {offset, offset + data.size}; rest.start < rest.end;) {
        size_t part = first_part(rest);
        memcpy(make_byte(image, rest.start), data.data + (rest.start - offset), part);
        rest.start += part;
        image->size = MAX(image->size, rest.start);
    }
}

static void erase(FileImage *image, Extent extent)
{
    for (Extent rest = occupied(image, extent); rest.start < rest.end;) {
        size_t part = first_part(rest);
        uint8_t *erased = find_byte(image, rest.start);
        if (erased)
            memset(erased, 0, part);
        rest.start += part;
    }
}

static void resize(FileImage *image, uint64_t size)
{
    erase(image, (Extent){size, UINT64_MAX});
    while (image->pages.count > (size + FILE_PAGE_BYTES - 1) / FILE_PAGE_BYTES)
        heap_free(image->heap, image->pages.items[--image->pages.count]);
    image->size = size;
}

/* Changes. */

static Change *note_change(FileImage *image, Extent replaced)
{
    Change *change = heap_allocate(image->heap, sizeof *change);
    *change =
        (Change){.number = ++image->change_count, .extent = replaced, .old_size = image->size};
    TAILQ_INSERT_TAIL(&image->unsynced, change, queue);

    for (Extent rest = occupied(image, replaced); rest.start < rest.end;) {
        size_t part = first_part(rest);
        const uint8_t *source = find_byte(image, rest.start);
        if (source) {
            Remnant *remnant = heap_allocate(image->heap, sizeof *remnant + part);
            *remnant = (Remnant){change->remnants, rest.start, part};
            memcpy(remnant->data, source, part);
            change->remnants = remnant;
        }
        rest.start += part;
    }
    return change;
}

void file_image_write(FileImage *image, uint64_t offset, Bytes data)
{
    if (data.size == 0)
        return;
    note_change(image, (Extent){offset, offset + data.size});
    put(image, offset, data);
}

void file_image_truncate(FileImage *image, uint64_t size)
{
    Change *change = note_change(image, (Extent){size, UINT64_MAX});
    change->is_truncation = true;
    change->extent.end = size + 1;
    resize(image, size);
}

uint64_t file_image_change_count(const FileImage *image)
{
    return image->change_count;
}

bool file_image_has_unsynced_writes(const FileImage *image)
{
    const Change *change = TAILQ_FIRST(&image->unsynced);
    while (change && change->is_truncation)
        change = TAILQ_NEXT(change, queue);
    return change != NULL;
}

static void forget_change(FileImage *image, Change *change)
{
    TAILQ_REMOVE(&image->unsynced, change, queue);
    while (change->remnants) {
        Remnant *remnant = change->remnants;
        change->remnants = remnant->next;
        heap_free(image->heap, remnant);
    }
    heap_free(image->heap, change->written);
    heap_free(image->heap, change);
}

void file_image_sync(FileImage *image, uint64_t change_count)
{
    for (Change *oldest;
         (oldest = TAILQ_FIRST(&image->unsynced)) && oldest->number <= change_count;)
        forget_change(image, oldest);
}

static void undo(FileImage *image, Change *change)
{
    if (!change->is_truncation) {
        size_t size = change->extent.end - change->extent.start;
        change->written = heap_allocate(image->heap, size);
        file_image_read(image, change->extent.start, change->written, size);
        erase(image, change->extent);
    }
    resize(image, change->old_size);
    for (const Remnant *remnant = change->remnants; remnant; remnant = remnant->next)
        put(image, remnant->offset, (Bytes){remnant->data, remnant->size});
}

static void redo(FileImage *image, const Change *change, Extent part)
{
    if (part.start == part.end)
        return;
    if (change->is_truncation)
        resize(image, part.start);
    else
        put(image, part.start,
            (Bytes){change->written + (part.start - change->extent.start), part.end - part.start});
}

void file_image_crash(FileImage *image, Survivor *survivor, void *context)
{
    Change *change = TAILQ_LAST(&image->unsynced, Changes);
    for (; change; change = TAILQ_PREV(change, Changes, queue))
        undo(image, change);
    for (change = TAILQ_FIRST(&image->unsynced); change; change = TAILQ_NEXT(change, queue))
        redo(image, change, survivor(context, change->extent));
    file_image_sync(image, image->change_count);
}

void file_image_flip(FileImage *image, uint64_t offset)
{
    ASSERT(offset < image->size);
    *make_byte(image, offset) ^= UINT8_MAX;
    for (Change *change = TAILQ_FIRST(&image->unsynced); change; change = TAILQ_NEXT(change, queue))
        for (Remnant *remnant = change->remnants; remnant; remnant = remnant->next)
            if (offset >= remnant->offset && offset < remnant->offset + remnant->size)
                remnant->data[offset - remnant->offset] ^= UINT8_MAX;
}
