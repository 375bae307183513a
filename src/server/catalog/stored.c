#include "server/catalog/stored.h"

#include "sql/catalog/keys.h"

enum {
    ID_BYTES = 4,
    SCAN_PAGE_ROWS = 256,
};

/* Stored in place of an initial entry that has been removed. No real value is one byte long. */
static const Bytes removed = {(const uint8_t *)"-", 1};

static Bytes join(Arena *arena, Bytes first, Bytes second)
{
    Buffer joined = {.arena = arena};
    buffer_append(&joined, first);
    buffer_append(&joined, second);
    return buffer_bytes(&joined);
}

Bytes name_key(Arena *arena, ObjectId parent, const char *name)
{
    return join(arena, key_for_id(arena, KEY_SPACE_NAMES, parent), bytes_of_text(name));
}

Error *decode_id(Arena *arena, Bytes bytes, ObjectId *id)
{
    if (bytes.size != ID_BYTES)
        return error_new(arena, SQLSTATE_DATA_CORRUPTED, "an id in the catalog is malformed");
    *id = (ObjectId)big_endian_read(bytes.data, ID_BYTES);
    return NULL;
}

static void add_entry(Map *entries, Bytes key, Bytes value)
{
    map_put(entries, key, arena_copy(entries->arena, &(KeyValue){key, value}, sizeof(KeyValue)));
}

/* CATALOG-2 */
static void add_entries(Map *entries, const Object *object)
{
    Arena *arena = entries->arena;
    Buffer id = {.arena = arena};
    buffer_append_big_endian(&id, object->id, ID_BYTES);
    add_entry(entries, key_for_id(arena, KEY_SPACE_OBJECTS, object->id),
              object_encode(arena, object));
    TextList names = object_names(arena, object);
    EACH(name, names)
        add_entry(entries, name_key(arena, object->parent, *name), buffer_bytes(&id));
    ObjectIdList references = object_references(arena, object);
    EACH(reference, references) {
        Bytes prefix = key_for_id(arena, KEY_SPACE_DEPENDENTS, *reference);
        add_entry(entries, join(arena, prefix, buffer_bytes(&id)), buffer_bytes(&id));
    }
}

/* CATALOG-1 */
Map initial_entries(Arena *arena)
{
    Map entries = {.arena = arena};
    ObjectList objects = initial_objects(arena);
    EACH(object, objects)
        add_entries(&entries, *object);
    return entries;
}

Error *stored_get(const Map *initial, Transaction *transaction, Arena *arena, Bytes key,
                  Bytes *value)
{
    TRY(transaction_get(transaction, arena, &key, 1, value));
    const KeyValue *original = map_get(initial, key);
    if (original && !value->data)
        *value = original->value;
    else if (bytes_equal(*value, removed))
        *value = (Bytes){0};
    return NULL;
}

Error *stored_scan(const Map *initial, Transaction *transaction, Arena *arena, Span span,
                   KeyValueList *entries)
{
    Map found = {.arena = arena};
    EACH(entry, initial->entries)
        if (span_contains(span, entry->key))
            map_put(&found, entry->key, entry->value);

    SpanList spans = {0};
    APPEND(arena, &spans, span);
    Scan *scan = transaction_scan(transaction, arena, spans);
    KeyValueList page = {0};
    do {
        TRY(scan_next_page(scan, arena, SCAN_PAGE_ROWS, &page));
        EACH(row, page)
            map_put(&found, row->key, row);
    } while (page.count > 0);

    *entries = (KeyValueList){0};
    EACH(entry, found.entries) {
        const KeyValue *row = entry->value;
        if (!bytes_equal(row->value, removed))
            APPEND(arena, entries, *row);
    }
    return NULL;
}

Error *stored_write(const Map *initial, Transaction *transaction, Arena *arena,
                    CatalogChangeList changes)
{
    Map before = {.arena = arena};
    Map after = {.arena = arena};
    EACH(change, changes) {
        if (change->before)
            add_entries(&before, change->before);
        if (change->after)
            add_entries(&after, change->after);
    }
    KeyValueList puts = {0};
    BytesList deletions = {0};
    EACH(change, changes) {
        if (!change->after && change->before && change->before->kind == OBJECT_TABLE)
            APPEND(arena, &deletions, key_for_id(arena, KEY_SPACE_STATISTICS, change->before->id));
    }
    EACH(entry, after.entries) {
        const KeyValue *new = entry->value;
        const KeyValue *old = map_get(&before, entry->key);
        if (!old || !bytes_equal(old->value, new->value))
            APPEND(arena, &puts, *new);
    }
    EACH(entry, before.entries) {
        if (map_get(&after, entry->key))
            continue;
        if (map_get(initial, entry->key))
            APPEND(arena, &puts, {entry->key, removed});
        else
            APPEND(arena, &deletions, entry->key);
    }
    if (puts.count + deletions.count > 0)
        transaction_change_catalog(transaction);
    if (puts.count > 0)
        TRY(transaction_put(transaction, arena, puts));
    return deletions.count > 0 ? transaction_delete(transaction, arena, deletions) : NULL;
}
