/*
 * One B-tree holds every version. A record's key is the area, the version's key and its timestamp;
 * its data is a byte that marks a tombstone and then the value.
 */
#include <endian.h>
#include <string.h>

#include "kv/store/store_state.h"

enum {
    NUMBER_BYTES = sizeof(uint64_t),
    SINGLE_READS = 6, /* which together cost about as much as the first read in bulk */
    FIRST_READ_BYTES = 2 * STORE_PAGE_BYTES,
    STEADY_READ_BYTES = 64 << 10,
};

/* Loses what the scratch held. */
static uint8_t *reserve(Store *store, Scratch *scratch, size_t size)
{
    ASSERT(size < INT32_MAX);
    if (scratch->capacity < size) {
        Heap *heap = runtime_heap(store->runtime);
        heap_free(heap, scratch->data);
        scratch->capacity = MAX(size, 2 * scratch->capacity);
        scratch->data = heap_allocate(heap, scratch->capacity);
    }
    return scratch->data;
}

static uint8_t *write_bytes(uint8_t *place, Bytes bytes)
{
    if (bytes.size > 0)
        memcpy(place, bytes.data, bytes.size);
    return place + bytes.size;
}

static uint8_t *write_number(uint8_t *place, uint64_t number)
{
    uint64_t stored = htole64(number);
    return write_bytes(place, (Bytes){(const uint8_t *)&stored, sizeof stored});
}

static uint64_t read_number(const uint8_t *place)
{
    uint64_t stored = 0;
    memcpy(&stored, place, sizeof stored);
    return le64toh(stored);
}

static DBT record_key(Area area, Bytes key, Timestamp timestamp)
{
    size_t size = key.size + 2 * NUMBER_BYTES;
    uint8_t *data = reserve(area.store, &area.store->key, size);
    write_number(write_bytes(write_number(data, area.id), key), timestamp);
    return (DBT){.data = data, .size = (uint32_t)size};
}

static DBT record_data(Store *store, const Version *version)
{
    size_t size = 1 + version->value.size;
    uint8_t *data = reserve(store, &store->data, size);
    data[0] = version->is_tombstone;
    write_bytes(data + 1, version->value);
    return (DBT){.data = data, .size = (uint32_t)size};
}

static uint64_t area_of(const DBT *key)
{
    return read_number(key->data);
}

static Bytes key_of(const DBT *key)
{
    return (Bytes){(const uint8_t *)key->data + NUMBER_BYTES, key->size - 2 * NUMBER_BYTES};
}

static Timestamp timestamp_of(const DBT *key)
{
    return read_number((const uint8_t *)key->data + key->size - NUMBER_BYTES);
}

/* STORE-1: with an order of our own, keys need no escaping and scans no decoding. */
int store_compare_records(DB *tree, const DBT *left, const DBT *right)
{
    (void)tree;
    if (area_of(left) != area_of(right))
        return THREE_WAY(area_of(left), area_of(right));
    int order = bytes_compare(key_of(left), key_of(right));
    return order != 0 ? order : THREE_WAY(timestamp_of(right), timestamp_of(left));
}

static bool is_found(Store *store, int status)
{
    store_check(store, status == DB_NOTFOUND ? 0 : status);
    return status == 0;
}

static bool is_before(const DBT *key, Area area, Bytes end)
{
    return area_of(key) == area.id && (end.size == 0 || bytes_compare(key_of(key), end) < 0);
}

static DBC *open_cursor(Store *store, DB_TXN *changes)
{
    DBC *cursor = NULL;
    store_check(store, store->tree->cursor(store->tree, changes, &cursor, 0));
    return cursor;
}

/*
 * A bulk cursor tries the page where it last was before it searches the tree. It serves only for
 * puts, because on the tree's first and last pages its DB_SET finds keys that are not there.
 */
static DBC *putting_cursor(Store *store)
{
    DB *tree = store->tree;
    if (!store->putter)
        store_check(store,
                    tree->cursor(tree, store_changes(store), &store->putter, DB_CURSOR_BULK));
    return store->putter;
}

void store_put(Area area, Version version)
{
    ASSERT(version.key.size > 0);
    Store *store = area.store;
    DBT key = record_key(area, version.key, version.timestamp);
    DBT data = record_data(store, &version);
    DBC *cursor = putting_cursor(store);
    store_check(store, cursor->put(cursor, &key, &data, DB_KEYLAST));
}

void store_remove(Area area, Bytes key, Timestamp timestamp)
{
    Store *store = area.store;
    DBT record = record_key(area, key, timestamp);
    is_found(store, store->tree->del(store->tree, store_changes(store), &record, 0));
}

void store_erase(Area area, Span span)
{
    Store *store = area.store;
    DBC *cursor = open_cursor(store, store_changes(store));
    DBT key = record_key(area, span.start, NEWEST_TIMESTAMP);
    DBT no_data = {.flags = DB_DBT_PARTIAL};
    uint32_t step = DB_SET_RANGE;
    while (is_found(store, cursor->get(cursor, &key, &no_data, step)) &&
           is_before(&key, area, span.end)) {
        store_check(store, cursor->del(cursor, 0));
        step = DB_NEXT;
    }
    store_check(store, cursor->close(cursor));
}

static Bytes value_of(const DBT *data)
{
    return (Bytes){(const uint8_t *)data->data + 1, data->size - 1};
}

Bytes store_get(Area area, Arena *arena, Bytes key, Timestamp timestamp)
{
    Store *store = area.store;
    DBT record = record_key(area, key, timestamp);
    DBT data = {0};
    if (!is_found(store, store->tree->get(store->tree, store->changes, &record, &data, 0)))
        return (Bytes){0};
    return bytes_copy(arena, value_of(&data));
}

typedef struct Walk {
    Area area;
    DBC *cursor;
    Span span;
    VersionVisitor *visit;
    void *context;
    bool is_reverse;
} Walk;

/* Only the bound that the walk is heading for can have been passed. */
static bool is_within(const Walk *walk, const DBT *key)
{
    if (!walk->is_reverse)
        return is_before(key, walk->area, walk->span.end);
    return area_of(key) == walk->area.id && bytes_compare(key_of(key), walk->span.start) >= 0;
}

static DBT space_for_data(Store *store, size_t size)
{
    uint8_t *data = reserve(store, &store->data, size);
    return (DBT){.data = data, .ulen = (uint32_t)size, .flags = DB_DBT_USERMEM};
}

static bool visit_record(const Walk *walk, const DBT *key, const DBT *data)
{
    Version version = {
        .key = key_of(key),
        .timestamp = timestamp_of(key),
        .value = value_of(data),
        .is_tombstone = *(const uint8_t *)data->data,
    };
    return is_within(walk, key) && walk->visit(walk->context, &version);
}

/* A long value is fetched only once its key is known to be in the span. */
static bool visit_one_record(const Walk *walk, DBT sought, uint32_t step)
{
    Store *store = walk->area.store;
    DBT key = sought;
    DBT data = space_for_data(store, STORE_PAGE_BYTES);
    int status = walk->cursor->get(walk->cursor, &key, &data, step);
    if (status == DB_BUFFER_SMALL) {
        store_check(store, 0);
        if (!is_within(walk, &key))
            return false;
        key = sought;
        data = space_for_data(store, data.size);
        status = walk->cursor->get(walk->cursor, &key, &data, step);
    }
    return is_found(store, status) && visit_record(walk, &key, &data);
}

static bool visit_next_records(const Walk *walk, size_t size)
{
    Store *store = walk->area.store;
    DBT key = {0};
    DBT records = space_for_data(store, size);
    int status = walk->cursor->get(walk->cursor, &key, &records, DB_NEXT | DB_MULTIPLE_KEY);
    if (status == DB_BUFFER_SMALL)
        return visit_one_record(walk, (DBT){0}, DB_NEXT);
    if (!is_found(store, status))
        return false;

    void *position = NULL;
    DB_MULTIPLE_INIT(position, &records);
    for (;;) {
        DBT data = {0};
        DB_MULTIPLE_KEY_NEXT(position, &records, key.data, key.size, data.data, data.size);
        if (!position)
            return true;
        if (!visit_record(walk, &key, &data))
            return false;
    }
}

/* Single records first, since most walks want only a few; then in bulk, and more each time. */
void store_walk(Area area, Span span, VersionVisitor *visit, void *context)
{
    Store *store = area.store;
    Walk walk = {
        area, open_cursor(store, store->changes), span, visit, context, .is_reverse = false};
    DBT start = record_key(area, span.start, NEWEST_TIMESTAMP);
    bool goes_on = visit_one_record(&walk, start, DB_SET_RANGE);
    for (size_t i = 1; goes_on && i < SINGLE_READS; i++)
        goes_on = visit_one_record(&walk, (DBT){0}, DB_NEXT);
    for (size_t size = FIRST_READ_BYTES; goes_on; size = MIN(2 * size, STEADY_READ_BYTES))
        goes_on = visit_next_records(&walk, size);
    store_check(store, walk.cursor->close(walk.cursor));
}

/* The library reads in bulk only forwards. */
void store_walk_in_reverse(Area area, Span span, VersionVisitor *visit, void *context)
{
    ASSERT(span.end.size > 0);
    Store *store = area.store;
    Walk walk = {
        area, open_cursor(store, store->changes), span, visit, context, .is_reverse = true};
    DBT end = record_key(area, span.end, NEWEST_TIMESTAMP);
    DBT no_data = {.flags = DB_DBT_PARTIAL};
    bool has_later = is_found(store, walk.cursor->get(walk.cursor, &end, &no_data, DB_SET_RANGE));
    uint32_t step = has_later ? DB_PREV : DB_LAST;
    while (visit_one_record(&walk, (DBT){0}, step))
        step = DB_PREV;
    store_check(store, walk.cursor->close(walk.cursor));
}
