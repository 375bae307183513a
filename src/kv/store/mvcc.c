#include "kv/store/mvcc.h"

#include "base/buffer.h"

typedef struct Lookup {
    Arena *arena;
    Bytes *value;
} Lookup;

static bool take_first(void *context, const Version *version)
{
    const Lookup *lookup = context;
    if (!version->is_tombstone)
        *lookup->value = bytes_copy(lookup->arena, version->value);
    return false;
}

/* STORE-2 */
Error *mvcc_get(Store *store, Arena *arena, Bytes key, Timestamp timestamp, Bytes *value)
{
    *value = (Bytes){0};
    Span span = {key, bytes_successor(arena, key)};
    return store_walk(store, arena, span, timestamp, take_first, &(Lookup){arena, value});
}

typedef struct PageReader {
    Arena *arena;
    Timestamp timestamp;
    Page *page;
    Bytes decided_key; /* whose older versions are hidden; NULL data at first */
    Buffer deleted_key;
} PageReader;

static bool add_row(PageReader *reader, const Version *version)
{
    Page *page = reader->page;
    Bytes key = bytes_copy(reader->arena, version->key);
    if (page->rows.count == page->max_rows || page->bytes >= page->max_bytes) {
        page->resume_key = key;
        return false;
    }
    APPEND(reader->arena, &page->rows, {key, bytes_copy(reader->arena, version->value)});
    page->bytes += key.size + version->value.size;
    reader->decided_key = key;
    return true;
}

/* STORE-2 */
static bool take_if_visible(void *context, const Version *version)
{
    PageReader *reader = context;
    bool is_hidden = reader->decided_key.data && bytes_equal(version->key, reader->decided_key);
    if (is_hidden || version->timestamp > reader->timestamp)
        return true;
    if (!version->is_tombstone)
        return add_row(reader, version);

    reader->deleted_key.size = 0;
    buffer_append(&reader->deleted_key, version->key);
    reader->decided_key = buffer_bytes(&reader->deleted_key);
    return true;
}

Error *mvcc_scan(Store *store, Arena *arena, Span span, Timestamp timestamp, Page *page)
{
    ASSERT(page->max_rows > 0 && page->max_bytes > 0 && !page->resume_key.data);
    PageReader reader = {arena, timestamp, page, .deleted_key = {.arena = arena}};
    return store_walk(store, arena, span, timestamp, take_if_visible, &reader);
}
