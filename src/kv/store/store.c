/*
 * One B-tree holds every version. A record's key is the version's key and then its timestamp;
 * its data is a byte that marks a tombstone and then the value.
 */
#include "kv/store/store.h"

#include <db.h>
#include <endian.h>
#include <string.h>

#include "kv/store/sandbox.h"
#include "runtime/event.h"

enum {
    PAGE_BYTES = 4096,
    CACHE_BYTES = 8 << 20,
    LOG_FILE_BYTES = 256 << 10,
    CHECKPOINT_INTERVAL_BYTES = 4 << 20,
    FIRST_READ_BYTES = 2 * PAGE_BYTES,
    STEADY_READ_BYTES = 64 << 10,
};

/* Memory that is used again and again, and only grows. */
typedef struct Scratch {
    uint8_t *data;
    size_t capacity;
} Scratch;

struct Store {
    Runtime *runtime;
    Arena *arena;
    Sandbox *sandbox;
    DB_ENV *environment;
    DB *tree;
    DB_TXN *changes; /* since the last commit; NULL if there are none */
    Scratch key;
    Scratch data;
    uint64_t written_at_checkpoint;
    Error *failure;
};

/* STORE-6 */
static Error *failure_for(Store *store, int status)
{
    NodeId node = runtime_node(store->runtime);
    if (sandbox_has_disk_failed(store->sandbox))
        return error_new(store->arena, SQLSTATE_IO_ERROR, "the disk of node %u has failed", node);
    return error_new(store->arena, SQLSTATE_DATA_CORRUPTED, "the store of node %u is damaged: %s",
                     node, db_strerror(status));
}

/* Every status from the library passes through here. The first failure stops the store. */
static bool succeeds(Store *store, int status)
{
    if (!store->failure && (status != 0 || sandbox_has_disk_failed(store->sandbox))) {
        store->failure = failure_for(store, status);
        EVENT(store->runtime, "store-failed", TEXT_FIELD("sqlstate", store->failure->sqlstate));
    }
    return !store->failure;
}

/* Loses what the scratch held. */
static uint8_t *reserve(Store *store, Scratch *scratch, size_t size)
{
    if (scratch->capacity < size) {
        Heap *heap = runtime_heap(store->runtime);
        heap_free(heap, scratch->data);
        scratch->capacity = MAX(size, 2 * scratch->capacity);
        scratch->data = heap_allocate(heap, scratch->capacity);
    }
    return scratch->data;
}

static DBT join_in(Store *store, Scratch *scratch, Bytes first, Bytes second)
{
    size_t size = first.size + second.size;
    ASSERT(size < INT32_MAX);
    uint8_t *data = reserve(store, scratch, size);
    if (first.size > 0)
        memcpy(data, first.data, first.size);
    if (second.size > 0)
        memcpy(data + first.size, second.data, second.size);
    return (DBT){.data = data, .size = (uint32_t)size};
}

static DBT record_key(Store *store, Bytes key, Timestamp timestamp)
{
    uint64_t suffix = htobe64(timestamp);
    return join_in(store, &store->key, key, (Bytes){(const uint8_t *)&suffix, sizeof suffix});
}

static Bytes key_of(const DBT *key)
{
    return (Bytes){key->data, key->size - sizeof(Timestamp)};
}

static Timestamp timestamp_of(const DBT *key)
{
    uint64_t suffix = 0;
    memcpy(&suffix, (const uint8_t *)key->data + key->size - sizeof suffix, sizeof suffix);
    return be64toh(suffix);
}

/* STORE-1: with an order of our own, keys need no escaping and scans no decoding. */
static int compare_records(DB *tree, const DBT *left, const DBT *right)
{
    (void)tree;
    int order = bytes_compare(key_of(left), key_of(right));
    return order != 0 ? order : THREE_WAY(timestamp_of(right), timestamp_of(left));
}

/* Or else the library writes to standard error. */
static void ignore_complaint(const DB_ENV *environment, const char *prefix, const char *message)
{
    (void)environment;
    (void)prefix;
    (void)message;
}

static bool open_environment(Store *store)
{
    if (!succeeds(store, db_env_create(&store->environment, 0)))
        return false;
    DB_ENV *environment = store->environment;
    uint32_t flags =
        DB_PRIVATE | DB_CREATE | DB_INIT_MPOOL | DB_INIT_LOG | DB_INIT_TXN | DB_RECOVER;
    environment->set_errcall(environment, ignore_complaint);
    return succeeds(store, environment->set_cachesize(environment, 0, CACHE_BYTES, 1)) &&
           succeeds(store, environment->set_lg_max(environment, LOG_FILE_BYTES)) &&
           succeeds(store, environment->set_tmp_dir(environment, ".")) &&
           succeeds(store, environment->set_flags(environment, DB_NOMMAP | DB_TXN_NOSYNC, 1)) &&
           succeeds(store, environment->open(environment, NULL, flags, 0));
}

static bool open_tree(Store *store)
{
    if (!succeeds(store, db_create(&store->tree, store->environment, 0)))
        return false;
    DB *tree = store->tree;
    uint32_t flags = DB_CREATE | DB_AUTO_COMMIT;
    return succeeds(store, tree->set_pagesize(tree, PAGE_BYTES)) &&
           succeeds(store, tree->set_flags(tree, DB_CHKSUM)) &&
           succeeds(store, tree->set_bt_compare(tree, compare_records)) &&
           succeeds(store, tree->open(tree, NULL, "versions.db", NULL, DB_BTREE, flags, 0));
}

/* STORE-5 */
static bool remove_old_logs(Store *store)
{
    DB_ENV *environment = store->environment;
    return succeeds(store, environment->log_archive(environment, NULL, DB_ARCH_REMOVE));
}

Error *store_open(Runtime *runtime, Arena *arena, Store **store)
{
    Store *opened = NEW(arena, Store);
    *opened = (Store){.runtime = runtime, .arena = arena};
    opened->sandbox = sandbox_create(runtime, arena);
    if (!open_environment(opened) || !open_tree(opened) || !remove_old_logs(opened))
        return opened->failure;
    *store = opened;
    return NULL;
}

static bool begin_changes(Store *store)
{
    if (store->failure || store->changes)
        return !store->failure;
    DB_ENV *environment = store->environment;
    return succeeds(store, environment->txn_begin(environment, NULL, &store->changes, 0));
}

void store_put(Store *store, Version version)
{
    if (!begin_changes(store))
        return;
    uint8_t mark = version.is_tombstone;
    DBT key = record_key(store, version.key, version.timestamp);
    DBT data = join_in(store, &store->data, (Bytes){&mark, 1}, version.value);
    succeeds(store, store->tree->put(store->tree, store->changes, &key, &data, 0));
}

/* False at the end of the tree, and after a failure. */
static bool is_found(Store *store, int status)
{
    return succeeds(store, status == DB_NOTFOUND ? 0 : status) && status == 0;
}

static DBC *open_cursor(Store *store)
{
    DBC *cursor = NULL;
    if (!store->failure)
        succeeds(store, store->tree->cursor(store->tree, store->changes, &cursor, 0));
    return store->failure ? NULL : cursor;
}

static void close_cursor(Store *store, DBC *cursor)
{
    if (!store->failure)
        succeeds(store, cursor->close(cursor));
}

void store_erase(Store *store, Span span)
{
    DBC *cursor = begin_changes(store) ? open_cursor(store) : NULL;
    if (!cursor)
        return;
    DBT key = record_key(store, span.start, NEWEST_TIMESTAMP);
    DBT no_data = {.flags = DB_DBT_PARTIAL};
    uint32_t step = DB_SET_RANGE;
    while (is_found(store, cursor->get(cursor, &key, &no_data, step)) &&
           bytes_compare(key_of(&key), span.end) < 0 && succeeds(store, cursor->del(cursor, 0)))
        step = DB_NEXT;
    close_cursor(store, cursor);
}

/* STORE-5 */
static void checkpoint_if_due(Store *store)
{
    DB_ENV *environment = store->environment;
    if (store->sandbox->bytes_written - store->written_at_checkpoint < CHECKPOINT_INTERVAL_BYTES)
        return;
    if (succeeds(store, environment->txn_checkpoint(environment, 0, 0, 0)) &&
        remove_old_logs(store))
        EVENT(store->runtime, "store-checkpointed",
              NUMBER_FIELD("written", store->sandbox->bytes_written));
    store->written_at_checkpoint = store->sandbox->bytes_written;
}

/* STORE-3: a commit that syncs by itself can report success after its sync has failed. */
Error *store_commit(Store *store, Arena *arena)
{
    DB_TXN *changes = store->changes;
    store->changes = NULL;
    if (changes && !store->failure && succeeds(store, changes->commit(changes, DB_TXN_NOSYNC)) &&
        succeeds(store, store->environment->log_flush(store->environment, NULL)))
        checkpoint_if_due(store);
    return error_copy(arena, store->failure);
}

typedef struct Walk {
    Store *store;
    DBC *cursor;
    Bytes end;
    VersionVisitor *visit;
    void *context;
} Walk;

/* Reads `size` bytes at most, unless a single record needs more. */
static bool read_records(const Walk *walk, DBT *key, DBT *data, uint32_t step, size_t size)
{
    int status = DB_BUFFER_SMALL;
    while (status == DB_BUFFER_SMALL) {
        *data = (DBT){.data = reserve(walk->store, &walk->store->data, size),
                      .ulen = (uint32_t)size,
                      .flags = DB_DBT_USERMEM};
        DBT found = *key;
        status = walk->cursor->get(walk->cursor, &found, data, step);
        if (status == 0)
            *key = found;
        size = (MAX(size, data->size) / PAGE_BYTES + 1) * PAGE_BYTES;
    }
    return is_found(walk->store, status);
}

static bool visit_record(const Walk *walk, const DBT *key, const DBT *data)
{
    const uint8_t *mark = data->data;
    Version version = {
        .key = key_of(key),
        .timestamp = timestamp_of(key),
        .value = {mark + 1, data->size - 1},
        .is_tombstone = *mark,
    };
    return bytes_compare(version.key, walk->end) < 0 && walk->visit(walk->context, &version);
}

static bool visit_next_records(const Walk *walk, size_t size)
{
    DBT key = {0};
    DBT records;
    if (!read_records(walk, &key, &records, DB_NEXT | DB_MULTIPLE_KEY, size))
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

/* One record first, since a look-up wants no more; then in bulk, and more each time. */
Error *store_walk(Store *store, Arena *arena, Span span, Timestamp newest, VersionVisitor *visit,
                  void *context)
{
    Walk walk = {store, open_cursor(store), span.end, visit, context};
    if (!walk.cursor)
        return error_copy(arena, store->failure);

    DBT key = record_key(store, span.start, newest);
    DBT data;
    size_t size = FIRST_READ_BYTES;
    if (read_records(&walk, &key, &data, DB_SET_RANGE, size) && visit_record(&walk, &key, &data))
        while (visit_next_records(&walk, size))
            size = MIN(2 * size, STEADY_READ_BYTES);
    close_cursor(store, walk.cursor);
    return error_copy(arena, store->failure);
}
