/*
 * The cache holds stored values as bytes, and each reader decodes its own copy before it next
 * yields. So the cache can be emptied at any moment, whatever statements are running.
 */
#include "server/catalog/catalog.h"

#include "kv/txn/kv.h"
#include "runtime/event.h"
#include "runtime/fault.h"
#include "runtime/rpc.h"
#include "server/catalog/stored.h"
#include "sql/catalog/keys.h"
#include "sql/catalog/system.h"

enum {
    BYTES_PER_ENTRY = 128 /* beside its key and its value */
};

static const RpcMethod changed_method = {"catalog-changed", &catalog_changed__descriptor, NULL};

struct Catalog {
    Runtime *runtime;
    const Kv *kv;
    Map initial;
    uint64_t version; /* of everything in the cache */
    Map cache;        /* of Bytes, with NULL data for a key that is absent */
    size_t cached_bytes;
    uint64_t announced; /* the latest version that a change of this node has outdated */
};

typedef struct Reader {
    Catalog *catalog;
    Transaction *transaction;
} Reader;

static void empty_cache(Catalog *catalog)
{
    arena_reset(catalog->cache.arena);
    catalog->cache = (Map){.arena = catalog->cache.arena};
    catalog->cached_bytes = 0;
}

/* CATALOG-8 */
static void hear_of_change(void *service, Arena *arena, NodeId from, const void *message)
{
    Catalog *catalog = service;
    const CatalogChanged *changed = message;
    (void)arena;
    if (changed->outdated_version < catalog->version)
        return;
    EVENT(catalog->runtime, "catalog-invalidated", NUMBER_FIELD("from", from),
          NUMBER_FIELD("entries", catalog->cache.entries.count));
    empty_cache(catalog);
}

Catalog *catalog_start(Runtime *runtime, Arena *arena, const Kv *kv)
{
    Catalog *catalog = NEW(arena, Catalog);
    *catalog = (Catalog){runtime, kv, initial_entries(arena),
                         .cache = {.arena = arena_create_child(arena)}};
    rpc_listen(runtime, &changed_method, hear_of_change, catalog);
    return catalog;
}

void catalog_announce(Catalog *catalog, uint64_t outdated_version)
{
    catalog->announced = MAX(catalog->announced, outdated_version);
    if (fault_fires(catalog->runtime, "catalog/lose-invalidation"))
        return;
    CatalogChanged changed = CATALOG_CHANGED__INIT;
    changed.outdated_version = outdated_version;
    for (NodeId node = 1; node <= kv_node_count(catalog->kv); node++)
        rpc_post(catalog->runtime, node, &changed_method, &changed);
}

bool catalog_has_announced_since(const Catalog *catalog, uint64_t version)
{
    return catalog->announced >= version;
}

size_t catalog_cached_bytes(const Catalog *catalog)
{
    return catalog->cached_bytes;
}

/* CATALOG-5, CATALOG-6. Ask again after every yield. */
static bool shares_cache(const Reader *reader)
{
    Catalog *catalog = reader->catalog;
    uint64_t version = transaction_catalog_version(reader->transaction);
    if (version > catalog->version) {
        empty_cache(catalog);
        catalog->version = version;
    }
    return version == catalog->version && !transaction_changes_catalog(reader->transaction);
}

/* CATALOG-7 */
static void remember(Catalog *catalog, Bytes key, Bytes value)
{
    size_t size = key.size + value.size + BYTES_PER_ENTRY;
    if (size > CATALOG_CACHE_BYTES || map_get(&catalog->cache, key))
        return;
    if (catalog->cached_bytes + size > CATALOG_CACHE_BYTES)
        empty_cache(catalog);
    Bytes *copy = NEW(catalog->cache.arena, Bytes);
    if (value.data)
        *copy = bytes_copy(catalog->cache.arena, value);
    map_put(&catalog->cache, key, copy);
    catalog->cached_bytes += size;
}

/* The value is valid until the next yield. */
static Error *read_key(const Reader *reader, Arena *arena, Bytes key, Bytes *value)
{
    Catalog *catalog = reader->catalog;
    const Bytes *cached = shares_cache(reader) ? map_get(&catalog->cache, key) : NULL;
    if (cached) {
        transaction_rely_on_catalog(reader->transaction, key);
        *value = *cached;
        return NULL;
    }
    EVENT(catalog->runtime, "catalog-read", BYTES_FIELD("key", key),
          NUMBER_FIELD("version", transaction_catalog_version(reader->transaction)));
    TRY(stored_get(&catalog->initial, reader->transaction, arena, key, value));
    if (shares_cache(reader))
        remember(catalog, key, *value);
    return NULL;
}

static Error *find(void *context, Arena *arena, ObjectId parent, const char *name, ObjectId *id)
{
    Bytes value = {0};
    Bytes key = name_key(arena, parent, name);
    *id = NO_OBJECT;
    if (key.size <= KV_MAX_KEY_BYTES)
        TRY(read_key(context, arena, key, &value));
    return value.data ? decode_id(arena, value, id) : NULL;
}

static Error *get(void *context, Arena *arena, ObjectId id, const Object **object)
{
    Bytes value = {0};
    *object = NULL;
    TRY(read_key(context, arena, key_for_id(arena, KEY_SPACE_OBJECTS, id), &value));
    return value.data ? object_decode(arena, value, object) : NULL;
}

static Error *list_dependents(void *context, Arena *arena, ObjectId id, ObjectIdList *ids)
{
    const Reader *reader = context;
    Bytes prefix = key_for_id(arena, KEY_SPACE_DEPENDENTS, id);
    KeyValueList entries = {0};
    TRY(stored_scan(&reader->catalog->initial, reader->transaction, arena,
                    (Span){prefix, bytes_prefix_end(arena, prefix)}, &entries));
    EACH(entry, entries) {
        APPEND(arena, ids, NO_OBJECT);
        TRY(decode_id(arena, entry->value, &LAST(*ids)));
    }
    return NULL;
}

/* CATALOG-3 */
static Error *take_id(void *context, Arena *arena, ObjectId *id)
{
    const Reader *reader = context;
    uint64_t number = 0;
    Bytes counter = key_for_id(arena, KEY_SPACE_COUNTERS, NO_OBJECT);
    TRY(transaction_take_numbers(reader->transaction, arena, counter, 1, &number));
    if (number > LAST_OBJECT_ID - LAST_RESERVED_ID)
        return error_new(arena, SQLSTATE_PROGRAM_LIMIT_EXCEEDED, "no object id is left");
    *id = (ObjectId)number + LAST_RESERVED_ID;
    return NULL;
}

Resolver catalog_resolver(Catalog *catalog, Transaction *transaction, Arena *arena)
{
    if (fault_fires(catalog->runtime, "catalog/forget"))
        empty_cache(catalog);
    Reader *reader = arena_copy(arena, &(Reader){catalog, transaction}, sizeof *reader);
    return (Resolver){find, get, list_dependents, take_id, reader};
}

Error *catalog_object_version(Catalog *catalog, Transaction *transaction, Arena *arena, ObjectId id,
                              uint64_t *version)
{
    const Object *object = NULL;
    TRY(get(&(Reader){catalog, transaction}, arena, id, &object));
    *version = object ? object->version : 0;
    return NULL;
}

/* STATS-4: a leaf reads, so that new statistics are never a conflict for the transaction. */
static Error *find_statistics(void *context, Arena *arena, uint32_t table,
                              const TableStatistics **statistics)
{
    const Reader *reader = context;
    Catalog *catalog = reader->catalog;
    Bytes key = key_for_id(arena, KEY_SPACE_STATISTICS, table);
    const Bytes *cached = shares_cache(reader) ? map_get(&catalog->cache, key) : NULL;
    Bytes value = cached ? *cached : (Bytes){0};
    if (!cached) {
        TRY(transaction_get(transaction_untracked(reader->transaction, arena), arena, &key, 1,
                            &value));
        if (shares_cache(reader))
            remember(catalog, key, value);
    }
    *statistics = NULL;
    return value.data ? statistics_decode(arena, value, statistics) : NULL;
}

StatisticsSource catalog_statistics(Catalog *catalog, Transaction *transaction, Arena *arena)
{
    Reader *reader = arena_copy(arena, &(Reader){catalog, transaction}, sizeof *reader);
    return (StatisticsSource){find_statistics, reader};
}

Error *catalog_store_statistics(Transaction *transaction, Arena *arena, uint32_t table,
                                const TableStatistics *statistics)
{
    Bytes key = key_for_id(arena, KEY_SPACE_STATISTICS, table);
    KeyValue entry = {key, statistics_encode(arena, statistics)};
    transaction_change_catalog(transaction);
    return transaction_put(transaction, arena, (KeyValueList){.items = &entry, .count = 1});
}

Error *catalog_list(Catalog *catalog, Transaction *transaction, Arena *arena, ObjectList *objects)
{
    KeyValueList entries = {0};
    TRY(stored_scan(&catalog->initial, transaction, arena, key_space_span(arena, KEY_SPACE_OBJECTS),
                    &entries));
    *objects = (ObjectList){0};
    EACH(entry, entries) {
        APPEND(arena, objects, NULL);
        TRY(object_decode(arena, entry->value, &LAST(*objects)));
    }
    return NULL;
}

Error *catalog_store(Catalog *catalog, Transaction *transaction, Arena *arena,
                     CatalogChangeList changes)
{
    return stored_write(&catalog->initial, transaction, arena, changes);
}
