/* Reading versions from the tree's blocks. */
#include "kv/store/store_blocks.h"
#include "kv/store/store_state.h"

enum {
    SINGLE_READS = 4, /* which together cost about as much as a read in bulk */
    BULK_READ_BYTES = 4 * STORE_PAGE_BYTES,
    MOST_BLOCK_VERSIONS = LARGE_BLOCK_BYTES / sizeof(VersionHeader),
};

typedef struct Walk {
    Area area;
    DBC *cursor;    /* NULL until it needs the tree */
    Version start;  /* the first that it could visit, if it went forwards */
    Version sought; /* where the recent blocks left off */
    Bytes end;
    VersionVisitor *visit;
    void *context;
    size_t small_blocks; /* that it has met since the last large one */
    bool is_reverse;
} Walk;

static Walk new_walk(Area area, Version start, Bytes end, VersionVisitor *visit, void *context)
{
    store_write_waiting(area.store);
    return (Walk){area, NULL, start, start, end, visit, .context = context};
}

static bool visit_forwards(const Walk *walk, Version last, Bytes versions)
{
    bool may_end = !is_before_end(last.key, walk->end);
    for (Version version; block_take_version(&versions, &version);) {
        if ((may_end && !is_before_end(version.key, walk->end)) ||
            !walk->visit(walk->context, &version))
            return false;
    }
    return true;
}

static bool visit_in_reverse(const Walk *walk, Bytes block)
{
    Version versions[MOST_BLOCK_VERSIONS];
    size_t count = 0;
    while (block_take_version(&block, &versions[count]) &&
           is_before_end(versions[count].key, walk->end))
        count++;
    while (count-- > 0) {
        if (version_compare(&versions[count], &walk->start) < 0 ||
            !walk->visit(walk->context, &versions[count]))
            return false;
    }
    return true;
}

/* Each of these returns whether to go on. */
static bool visit_recent(const Walk *walk, RecentBlock *block)
{
    return block->versions.size > 0 &&
           visit_forwards(walk, block->until, recent_versions_from(block, &walk->start)) &&
           is_before_end(block->until.key, walk->end);
}

static bool visit_record(Walk *walk, const DBT *key, const DBT *data)
{
    Bytes block = {data->data, data->size};
    if (record_area(key) != walk->area.id)
        return false;
    walk->small_blocks = block.size > LARGE_BLOCK_BYTES / 2 ? 0 : walk->small_blocks + 1;
    return walk->is_reverse ? visit_in_reverse(walk, block)
                            : visit_forwards(walk, record_last_version(key), block);
}

static DBT space_for_data(Store *store, size_t size)
{
    uint8_t *data = store_reserve(store, &store->data, size);
    return (DBT){.data = data, .ulen = (uint32_t)size, .flags = DB_DBT_USERMEM};
}

static bool ends_within(const Walk *walk, const DBT *key)
{
    Version last = record_last_version(key);
    return record_area(key) == walk->area.id && version_compare(&last, &walk->start) >= 0 &&
           is_before_end(last.key, walk->end);
}

/* STORE-4: an oversized block is fetched only once its version is known to be in the span. */
static bool visit_one_record(Walk *walk, DBT sought, uint32_t step)
{
    Store *store = walk->area.store;
    DBT key = sought;
    DBT data = space_for_data(store, LARGE_BLOCK_BYTES);
    int status = walk->cursor->get(walk->cursor, &key, &data, step);
    if (status == DB_BUFFER_SMALL) {
        /* A get that fails leaves the cursor where it was, and promises no key. */
        key = sought;
        DBT nothing = {.flags = DB_DBT_USERMEM | DB_DBT_PARTIAL};
        store_check(store, walk->cursor->get(walk->cursor, &key, &nothing, step));
        if (!ends_within(walk, &key))
            return false;
        data = space_for_data(store, data.size);
        status = walk->cursor->get(walk->cursor, &key, &data, DB_CURRENT);
    }
    bool is_in_area = store_has_found(store, status) && record_area(&key) == walk->area.id;
    if (!is_in_area && step == DB_SET_RANGE)
        recent_add(walk->area, walk->sought, NULL, (Bytes){0});
    if (!is_in_area)
        return false;
    if (step != DB_SET_RANGE || data.size > LARGE_BLOCK_BYTES)
        return visit_record(walk, &key, &data); /* none of it comes before the start */
    Version last = record_last_version(&key);
    return visit_recent(walk,
                        recent_add(walk->area, walk->sought, &last, (Bytes){data.data, data.size}));
}

static bool visit_next_records(Walk *walk)
{
    Store *store = walk->area.store;
    DBT key = {0};
    DBT records = space_for_data(store, BULK_READ_BYTES);
    int status = walk->cursor->get(walk->cursor, &key, &records, DB_NEXT | DB_MULTIPLE_KEY);
    if (status == DB_BUFFER_SMALL)
        return visit_one_record(walk, (DBT){0}, DB_NEXT);
    if (!store_has_found(store, status))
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

/* Only a run of small blocks is read in bulk: most walks want few, and large ones gain nothing. */
void store_walk_from(Area area, Version start, Bytes end, VersionVisitor *visit, void *context)
{
    Walk walk = new_walk(area, start, end, visit, context);
    for (RecentBlock *recent; (recent = recent_find(area, &walk.sought));) {
        if (!visit_recent(&walk, recent))
            return;
        walk.sought = recent->until;
    }
    DBT sought = record_key(area, walk.sought.key, walk.sought.timestamp);
    walk.cursor = store_open_cursor(area.store);
    bool goes_on = visit_one_record(&walk, sought, DB_SET_RANGE);
    while (goes_on)
        goes_on = walk.small_blocks < SINGLE_READS ? visit_one_record(&walk, (DBT){0}, DB_NEXT)
                                                   : visit_next_records(&walk);
    store_check(area.store, walk.cursor->close(walk.cursor));
}

static Version first_in(Span span)
{
    return (Version){span.start, .timestamp = NEWEST_TIMESTAMP};
}

void store_walk(Area area, Span span, VersionVisitor *visit, void *context)
{
    store_walk_from(area, first_in(span), span.end, visit, context);
}

/* The library reads in bulk only forwards. */
void store_walk_in_reverse(Area area, Span span, VersionVisitor *visit, void *context)
{
    ASSERT(span.end.size > 0);
    Store *store = area.store;
    Walk walk = new_walk(area, first_in(span), span.end, visit, context);
    walk.cursor = store_open_cursor(store);
    walk.is_reverse = true;
    DBT key = record_key(area, span.end, NEWEST_TIMESTAMP);
    DBT data = space_for_data(store, LARGE_BLOCK_BYTES + 1);
    data.dlen = data.ulen;
    data.flags |= DB_DBT_PARTIAL;
    bool has_later =
        store_has_found(store, walk.cursor->get(walk.cursor, &key, &data, DB_SET_RANGE));
    bool may_overlap = has_later && record_area(&key) == area.id && data.size <= LARGE_BLOCK_BYTES;
    bool goes_on = !may_overlap || visit_record(&walk, &key, &data);
    for (uint32_t step = has_later ? DB_PREV : DB_LAST; goes_on; step = DB_PREV)
        goes_on = visit_one_record(&walk, (DBT){0}, step);
    store_check(store, walk.cursor->close(walk.cursor));
}

typedef struct Fetch {
    Arena *arena;
    Timestamp timestamp;
    Bytes value;
} Fetch;

static bool fetch_value(void *context, const Version *version)
{
    Fetch *fetch = context;
    if (version->timestamp == fetch->timestamp)
        fetch->value = bytes_copy(fetch->arena, version->value);
    return false;
}

Bytes store_get(Area area, Arena *arena, Bytes key, Timestamp timestamp)
{
    Fetch fetch = {arena, .timestamp = timestamp};
    store_walk_from(area, (Version){key, .timestamp = timestamp}, bytes_successor(arena, key),
                    fetch_value, &fetch);
    return fetch.value;
}
