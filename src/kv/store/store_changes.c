/*
 * Puts and removals wait in memory until something reads or commits. They are then merged into the
 * blocks in order, so that a block is rewritten once however many of them fall into it.
 */
#include "base/sort.h"
#include "kv/store/store_blocks.h"
#include "kv/store/store_state.h"

enum {
    MOST_WAITING_CHANGES = 8192,
    MOST_WAITING_BYTES = 1 << 20,
    CHANGES_TO_GO_ON = 3,         /* in one block, for a stretch to take in the next */
    CHANGES_FOR_LARGE_BLOCKS = 16 /* in one stretch */
};

typedef LIST(Version) VersionList;

/* A record that a cursor has found. It borrows from the cursor and from the store's scratch. */
typedef struct Block {
    bool exists;
    Version last;
    Bytes versions; /* empty if it is oversized */
} Block;

/* Neighbouring blocks, and what is to take their place. */
typedef struct Stretch {
    Area area;
    Arena *arena;
    VersionList old_ends; /* the last version of each of those blocks */
    VersionList versions;
    DBC *cursor; /* on the last of those blocks, which saves a search; or NULL */
} Stretch;

/* `key` is for DB_SET_RANGE. */
static Block read_block(Area area, DBC *cursor, DBT key, uint32_t step)
{
    Store *store = area.store;
    DBT data = {.data = store_reserve(store, &store->data, LARGE_BLOCK_BYTES + 1),
                .ulen = LARGE_BLOCK_BYTES + 1,
                .dlen = LARGE_BLOCK_BYTES + 1,
                .flags = DB_DBT_USERMEM | DB_DBT_PARTIAL};
    if (!store_has_found(store, cursor->get(cursor, &key, &data, step)) ||
        record_area(&key) != area.id)
        return (Block){0};
    return (Block){true, record_last_version(&key),
                   (Bytes){data.data, data.size > LARGE_BLOCK_BYTES ? 0 : data.size}};
}

static Version first_version(const Block *block)
{
    Bytes versions = block->versions;
    Version first = block->last;
    block_take_version(&versions, &first);
    return first;
}

/* Returns a copy of its versions. */
static Bytes take_in(Stretch *stretch, const Block *block)
{
    APPEND(stretch->arena, &stretch->old_ends,
           {bytes_copy(stretch->arena, block->last.key), .timestamp = block->last.timestamp});
    return bytes_copy(stretch->arena, block->versions);
}

/* Of the changes to one version, the last counts. */
static void merge(Stretch *stretch, Bytes versions, const Change *change, const Change *end)
{
    Version old;
    bool has_old = block_take_version(&versions, &old);
    while (has_old || change < end) {
        int order = !has_old ? 1 : change == end ? -1 : version_compare(&old, &change->version);
        if (order < 0)
            APPEND(stretch->arena, &stretch->versions, old);
        if (order <= 0) {
            has_old = block_take_version(&versions, &old);
            continue;
        }
        bool is_last =
            change + 1 == end || version_compare(&change->version, &change[1].version) != 0;
        if (is_last && !change->is_removal)
            APPEND(stretch->arena, &stretch->versions, change->version);
        change++;
    }
}

static void remove_block(Area area, const Version *last)
{
    Store *store = area.store;
    DBT key = record_key(area, last->key, last->timestamp);
    store_check(store, store->tree->del(store->tree, store_changes(store), &key, 0));
}

static void put_block(const Stretch *stretch, const Version *first, const Version *last,
                      size_t size)
{
    Store *store = stretch->area.store;
    DBC *cursor = stretch->cursor;
    bool is_under_cursor = cursor && version_compare(last, &LAST(stretch->old_ends)) == 0;
    DBT key = record_key(stretch->area, last->key, last->timestamp);
    DBT data = {.data = store_reserve(store, &store->data, size), .size = (uint32_t)size};
    for (uint8_t *place = data.data; first <= last; first++)
        place = block_write_version(place, first);
    store_check(store, is_under_cursor
                           ? cursor->put(cursor, &key, &data, DB_CURRENT)
                           : store->tree->put(store->tree, store_changes(store), &key, &data, 0));
}

/* Small blocks are cut evenly, so that each has room to grow. */
static size_t wanted_block_bytes(VersionList versions, size_t most_bytes)
{
    if (most_bytes > SMALL_BLOCK_BYTES)
        return most_bytes;
    size_t total = 0;
    EACH(version, versions)
        total += block_bytes_for(version);
    return total / (total / (most_bytes + 1) + 1);
}

/* A block that ends as an old one did overwrites it. */
static void write_stretch(const Stretch *stretch, size_t most_bytes)
{
    VersionList versions = stretch->versions;
    VersionList old_ends = stretch->old_ends;
    size_t wanted_bytes = wanted_block_bytes(versions, most_bytes);
    size_t old = 0;
    for (size_t next = 0; next < versions.count;) {
        const Version *first = &versions.items[next++];
        size_t size = block_bytes_for(first);
        while (next < versions.count && size < wanted_bytes &&
               size + block_bytes_for(&versions.items[next]) <= most_bytes)
            size += block_bytes_for(&versions.items[next++]);

        const Version *last = &versions.items[next - 1];
        for (; old < old_ends.count && version_compare(&old_ends.items[old], last) <= 0; old++) {
            if (version_compare(&old_ends.items[old], last) < 0)
                remove_block(stretch->area, &old_ends.items[old]);
        }
        put_block(stretch, first, last, size);
    }
    for (; old < old_ends.count; old++)
        remove_block(stretch->area, &old_ends.items[old]);
}

/* The first that belongs after the block. Without a block, all of the area's belong at its end. */
static const Change *change_after(Area area, const Block *block, const Change *change)
{
    const Change *end = area.store->waiting.items + area.store->waiting.count;
    while (change < end && change->area == area.id &&
           (!block->exists || version_compare(&change->version, &block->last) <= 0))
        change++;
    return change;
}

/* A block that is not small is left alone by changes that all come before it. */
static bool is_touched(const Block *block, const Change *last)
{
    if (!block->exists)
        return false;
    Version first = first_version(block);
    bool is_small = block->versions.size > 0 && block->versions.size <= SMALL_BLOCK_BYTES;
    return is_small || version_compare(&last->version, &first) >= 0;
}

/* Carries out the changes from `first` for as long as they lie close, and returns the next. */
static const Change *rewrite_stretch(Store *store, Arena *arena, const Change *first)
{
    Stretch stretch = {{store, first->area}, .arena = arena};
    recent_forget(stretch.area);
    store_changes(store);
    DBC *cursor = store_open_cursor(store);
    DBT start = record_key(stretch.area, first->version.key, first->version.timestamp);
    Block block = read_block(stretch.area, cursor, start, DB_SET_RANGE);
    const Change *next = first;
    for (const Change *end; (end = change_after(stretch.area, &block, next)) > next;) {
        bool takes_block = is_touched(&block, end - 1);
        bool goes_on = takes_block && end - next >= CHANGES_TO_GO_ON;
        merge(&stretch, takes_block ? take_in(&stretch, &block) : (Bytes){0}, next, end);
        next = end;
        if (!goes_on) {
            stretch.cursor = takes_block ? cursor : NULL;
            break;
        }
        block = read_block(stretch.area, cursor, (DBT){0}, DB_NEXT);
    }
    write_stretch(&stretch,
                  next - first >= CHANGES_FOR_LARGE_BLOCKS ? LARGE_BLOCK_BYTES : SMALL_BLOCK_BYTES);
    store_check(store, cursor->close(cursor));
    return next;
}

static int compare_changes(const void *left, const void *right, void *context)
{
    (void)context;
    const Change *one = left;
    const Change *other = right;
    return one->area != other->area ? THREE_WAY(one->area, other->area)
                                    : version_compare(&one->version, &other->version);
}

void store_write_waiting(Store *store)
{
    if (store->waiting.count == 0)
        return;
    if (store->is_waiting_out_of_order)
        SORT(store->waiting_arena, store->waiting, compare_changes, NULL);
    for (const Change *next = store->waiting.items; next <= &LAST(store->waiting);) {
        next = rewrite_stretch(store, store->stretch_arena, next);
        arena_reset(store->stretch_arena);
    }
    arena_reset(store->waiting_arena);
    store->waiting.count = 0;
    store->is_waiting_out_of_order = false;
}

static void add_change(Area area, Version version, bool is_removal)
{
    ASSERT(version.key.size > 0 && version.key.size <= UINT16_MAX);
    Store *store = area.store;
    version.key = bytes_copy(store->waiting_arena, version.key);
    version.value = bytes_copy(store->waiting_arena, version.value);
    Change change = {area.id, version, is_removal};
    store->is_waiting_out_of_order |=
        store->waiting.count > 0 && compare_changes(&LAST(store->waiting), &change, NULL) > 0;
    APPEND(store->arena, &store->waiting, change);
    if (store->waiting.count == MOST_WAITING_CHANGES ||
        arena_size(store->waiting_arena) >= MOST_WAITING_BYTES)
        store_write_waiting(store);
}

void store_put(Area area, Version version)
{
    add_change(area, version, false);
}

void store_remove(Area area, Bytes key, Timestamp timestamp)
{
    add_change(area, (Version){key, .timestamp = timestamp}, true);
}

/* Only the first block and the last can have versions to keep. */
void store_erase(Area area, Span span)
{
    Store *store = area.store;
    store_write_waiting(store);
    recent_forget(area);
    store_changes(store);
    Stretch kept = {area, .arena = store->stretch_arena};
    DBC *cursor = store_open_cursor(store);
    DBT start = record_key(area, span.start, NEWEST_TIMESTAMP);
    for (Block block = read_block(area, cursor, start, DB_SET_RANGE);
         block.exists && is_before_end(first_version(&block).key, span.end);
         block = read_block(area, cursor, (DBT){0}, DB_NEXT)) {
        for (Version version; block_take_version(&block.versions, &version);) {
            if (bytes_compare(version.key, span.start) >= 0 && is_before_end(version.key, span.end))
                continue;
            version.key = bytes_copy(kept.arena, version.key);
            version.value = bytes_copy(kept.arena, version.value);
            APPEND(kept.arena, &kept.versions, version);
        }
        store_check(store, cursor->del(cursor, 0));
    }
    store_check(store, cursor->close(cursor));
    write_stretch(&kept, SMALL_BLOCK_BYTES);
    arena_reset(kept.arena);
}
