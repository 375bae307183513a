#include "server/catalog/catalog.h"

#include "base/map.h"
#include "runtime/event.h"
#include "runtime/fault.h"
#include "runtime/message.h"
#include "sql/catalog/keys.h"

enum {
    LISTED_TABLES_PER_PAGE = 256
};

struct Catalog {
    Runtime *runtime;
    uint64_t version; /* of everything in the cache */
    Map cache;        /* a name to its TableDescriptor */
};

Catalog *catalog_create(Runtime *runtime, Arena *arena)
{
    Catalog *catalog = NEW(arena, Catalog);
    *catalog = (Catalog){.runtime = runtime, .cache = {.arena = arena_create_child(arena)}};
    return catalog;
}

static Bytes name_key(Arena *arena, const char *name)
{
    Buffer key = {.arena = arena};
    buffer_append_byte(&key, KEY_SPACE_NAMES);
    buffer_append_text(&key, name);
    return buffer_bytes(&key);
}

static Error *decode_table(Arena *arena, Bytes stored, const TableDescriptor **table)
{
    const TableSpec *spec = message_unpack(arena, &table_spec__descriptor, stored);
    if (!stored.data || !spec)
        return error_new(arena, SQLSTATE_DATA_CORRUPTED, "a table's descriptor is damaged");
    TableDescriptor *decoded = NULL;
    TRY(table_from_spec(arena, spec, &decoded));
    *table = decoded;
    return NULL;
}

/* A name's value is the key of its table's descriptor. */
static Error *read_table(Transaction *transaction, Arena *arena, const char *name,
                         const TableDescriptor **table)
{
    Bytes key = name_key(arena, name);
    Bytes table_key = {0};
    Bytes stored = {0};
    *table = NULL;
    TRY(transaction_get(transaction, arena, &key, 1, &table_key));
    if (!table_key.data)
        return NULL;
    TRY(transaction_get(transaction, arena, &table_key, 1, &stored));
    return decode_table(arena, stored, table);
}

static void restart_cache(Catalog *catalog, uint64_t version)
{
    arena_reset(catalog->cache.arena);
    catalog->cache = (Map){.arena = catalog->cache.arena};
    catalog->version = version;
}

/* CATALOG-1 */
Error *catalog_find(Catalog *catalog, Transaction *transaction, Arena *arena, const char *name,
                    const TableDescriptor **table)
{
    if (transaction_changes_catalog(transaction))
        return read_table(transaction, arena, name, table); /* it sees what others must not */

    uint64_t version = transaction_catalog_version(transaction);
    if (version > catalog->version || fault_fires(catalog->runtime, "catalog/forget"))
        restart_cache(catalog, version);

    const TableDescriptor *cached = map_get(&catalog->cache, bytes_of_text(name));
    if (cached && version == catalog->version) {
        *table = table_copy(arena, cached);
        return NULL;
    }

    EVENT(catalog->runtime, "catalog-read", TEXT_FIELD("name", name),
          NUMBER_FIELD("version", version));
    TRY(read_table(transaction, arena, name, table));
    if (*table && version == catalog->version)
        map_put(&catalog->cache, bytes_of_text(name), table_copy(catalog->cache.arena, *table));
    return NULL;
}

Error *catalog_list(Transaction *transaction, Arena *arena, TableList *tables)
{
    Span all = {key_for_id(arena, KEY_SPACE_TABLES, 0),
                key_for_id(arena, KEY_SPACE_TABLES, UINT32_MAX)};
    Scan *scan = transaction_scan(transaction, arena, (SpanList){.items = &all, .count = 1});
    KeyValueList page = {0};
    *tables = (TableList){0};
    do {
        TRY(scan_next_page(scan, arena, LISTED_TABLES_PER_PAGE, &page));
        EACH(row, page) {
            const TableDescriptor *table = NULL;
            TRY(decode_table(arena, row->value, &table));
            APPEND(arena, tables, table);
        }
    } while (page.count > 0);
    return NULL;
}

Error *catalog_new_table_id(Transaction *transaction, Arena *arena, uint32_t *id)
{
    uint64_t number = 0;
    Bytes counter = key_for_id(arena, KEY_SPACE_COUNTERS, 0);
    TRY(transaction_take_numbers(transaction, arena, counter, 1, &number));
    if (number >= UINT32_MAX)
        return error_new(arena, SQLSTATE_PROGRAM_LIMIT_EXCEEDED, "no table id is left");
    *id = (uint32_t)number;
    return NULL;
}

static KeyValueList entries_of(Arena *arena, const TableDescriptor *table)
{
    Bytes table_key = key_for_id(arena, KEY_SPACE_TABLES, table->id);
    KeyValueList entries = {0};
    APPEND(arena, &entries, {table_key, message_pack(arena, &table_to_spec(arena, table)->base)});
    APPEND(arena, &entries, {name_key(arena, table->name), table_key});
    EACH(index, table->indexes) {
        if (index->name[0] != '\0')
            APPEND(arena, &entries, {name_key(arena, index->name), table_key});
    }
    return entries;
}

Error *catalog_put(Transaction *transaction, Arena *arena, const TableDescriptor *table)
{
    transaction_change_catalog(transaction);
    return transaction_put(transaction, arena, entries_of(arena, table));
}

Error *catalog_remove(Transaction *transaction, Arena *arena, const TableDescriptor *table)
{
    transaction_change_catalog(transaction);
    KeyValueList entries = entries_of(arena, table);
    EACH(entry, entries) {
        Span only_it = {entry->key, bytes_successor(arena, entry->key)};
        TRY(transaction_delete_span(transaction, arena, only_it));
    }
    return NULL;
}
