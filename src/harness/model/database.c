#include "harness/model/database.h"
#include "server/session/system_access.h"

#include <string.h>

enum {
    ROWS_WORTH_A_SHELF = 128
};

DatabaseEntry *database_entry(const Database *database, ObjectId id)
{
    EACH(entry, database->entries)
        if (entry->object->id == id)
            return entry;
    return NULL;
}

DatabaseEntry *database_put(Arena *arena, Database *draft, const Object *object)
{
    DatabaseEntry *entry = database_entry(draft, object->id);
    if (!entry) {
        APPEND(arena, &draft->entries, {0});
        for (entry = &LAST(draft->entries);
             entry > draft->entries.items && entry[-1].object->id > object->id; entry--)
            *entry = entry[-1];
        *entry = (DatabaseEntry){0};
    }
    entry->object = object;
    entry->names = object_names(arena, object);
    return entry;
}

void database_remove(Database *draft, ObjectId id)
{
    const DatabaseEntry *entry = database_entry(draft, id);
    if (entry)
        REMOVE_AT(draft->entries, (size_t)(entry - draft->entries.items));
}

const Database *database_create(Arena *arena)
{
    Database *database = NEW(arena, Database);
    database->counters = NEW(arena, Counters);
    database->counters->last_object = LAST_RESERVED_ID;
    ObjectList objects = initial_objects(arena);
    EACH(object, objects)
        database_put(arena, database, *object);
    return database;
}

Database *database_draft(Arena *arena, const Database *database)
{
    Database *draft = arena_copy(arena, database, sizeof *database);
    draft->entries = LIST_COPY(arena, database->entries);
    return draft;
}

/* A cell that is still open is stored as unknown. */
static Cell *keep_cell(Arena *arena, const Cell *cell, uint64_t row)
{
    Cell kept = {.kind = CELL_UNKNOWN, .type = cell->type, .stored_row = row};
    if (cell->kind == CELL_VALUE) {
        kept.kind = CELL_VALUE;
        kept.value = cell->value.is_null ? NULL_VALUE : value_copy(arena, cell->type, cell->value);
    }
    kept.reason = cell->kind == CELL_UNKNOWN ? cell->reason : REASON_TABLE;
    return arena_copy(arena, &kept, sizeof kept);
}

static Row keep_row(Arena *arena, Counters *counters, Row row, size_t width)
{
    if (row.identity)
        return row;
    Row kept = {.cells = NEW_ARRAY(arena, Cell *, width), .identity = ++counters->last_row};
    for (size_t i = 0; i < width; i++)
        kept.cells[i] = keep_cell(arena, row.cells[i], kept.identity);
    return kept;
}

/* So that many small inserts take linear memory, the first version to extend a list shares it. */
static bool can_extend(Rows old, Rows rows)
{
    if (rows.count <= old.count || rows.count > old.capacity || old.items[old.count].identity)
        return false;
    for (size_t i = 0; i < old.count; i++)
        if (old.items[i].identity != rows.items[i].identity)
            return false;
    return true;
}

static Rows new_list(Arena *arena, Counters *counters, size_t capacity, Shelf **shelf)
{
    *shelf = NULL;
    if (capacity >= ROWS_WORTH_A_SHELF) {
        Arena *own = arena_create_child(arena);
        *shelf = arena_copy(arena, &(Shelf){.arena = own}, sizeof(Shelf));
        APPEND(arena, &counters->shelves, *shelf);
        counters->newly_shelved_rows += capacity;
    }
    return (Rows){.items = NEW_ARRAY(*shelf ? (*shelf)->arena : arena, Row, capacity),
                  .capacity = capacity};
}

static Rows keep_rows(Arena *arena, Counters *counters, Rows old, DatabaseEntry *entry)
{
    Rows rows = entry->rows;
    Rows kept = old;
    if (rows.items == old.items && rows.count == old.count)
        return kept;
    if (!can_extend(old, rows)) {
        size_t capacity = rows.count > old.count ? 2 * rows.count : rows.count;
        kept = new_list(arena, counters, capacity, &entry->shelf);
    }
    ASSERT(rows.count == 0 || (kept.items && rows.items));
    for (; kept.count < rows.count; kept.count++)
        kept.items[kept.count] =
            keep_row(arena, counters, rows.items[kept.count], entry->object->table->columns.count);
    return kept;
}

const Database *database_keep(Arena *arena, const Database *base, const Database *draft)
{
    Database *kept = database_draft(arena, draft);
    EACH(entry, kept->entries) {
        const DatabaseEntry *old = database_entry(base, entry->object->id);
        entry->names =
            old && old->object == entry->object ? old->names : object_names(arena, entry->object);
        entry->shelf = old ? old->shelf : NULL;
        entry->rows = keep_rows(arena, kept->counters, old ? old->rows : (Rows){0}, entry);
    }
    return kept;
}

static Map index_by_identity(Arena *arena, Rows rows)
{
    Map map = {.arena = arena};
    EACH(row, rows)
        map_put(&map, identity_bytes(&row->identity), row);
    return map;
}

static Rows merge_rows(Arena *arena, Rows base, Rows own, Rows latest)
{
    Map in_base = index_by_identity(arena, base);
    Map in_own = index_by_identity(arena, own);
    Rows merged = {0};
    EACH(row, latest)
        if (map_get(&in_own, identity_bytes(&row->identity)) ||
            !map_get(&in_base, identity_bytes(&row->identity)))
            APPEND(arena, &merged, *row);
    EACH(row, own)
        if (!map_get(&in_base, identity_bytes(&row->identity)))
            APPEND(arena, &merged, *row);
    return merged;
}

static bool has_same_rows(const DatabaseEntry *left, const DatabaseEntry *right)
{
    return left->rows.items == right->rows.items && left->rows.count == right->rows.count &&
           left->is_open == right->is_open;
}

static bool merge_entry(Arena *arena, const DatabaseEntry *base, const DatabaseEntry *own,
                        DatabaseEntry *latest)
{
    bool is_redefined = own->object != base->object;
    if (!is_redefined && has_same_rows(base, own))
        return true;
    if (!latest || (is_redefined && latest->object != base->object))
        return false;
    if (latest->object == base->object && has_same_rows(base, latest)) {
        *latest = *own;
    } else if (is_redefined || latest->object != base->object) {
        *latest = (DatabaseEntry){.object = is_redefined ? own->object : latest->object,
                                  .names = is_redefined ? own->names : latest->names,
                                  .is_open = true};
    } else {
        latest->rows = merge_rows(arena, base->rows, own->rows, latest->rows);
        latest->is_open |= own->is_open;
    }
    return true;
}

const Database *database_merge(Arena *arena, const Database *base, const Database *own,
                               const Database *latest)
{
    Database *merged = database_draft(arena, latest);
    EACH(old, base->entries)
        if (!database_entry(own, old->object->id))
            database_remove(merged, old->object->id);
    EACH(entry, own->entries) {
        const DatabaseEntry *old = database_entry(base, entry->object->id);
        if (!old)
            *database_put(arena, merged, entry->object) = *entry;
        else if (!merge_entry(arena, old, entry, database_entry(merged, entry->object->id)))
            return NULL;
    }
    return merged;
}

static Error *find(void *context, Arena *arena, ObjectId parent, const char *name, ObjectId *id)
{
    const Database *database = context;
    (void)arena;
    *id = NO_OBJECT;
    EACH(entry, database->entries) {
        EACH(taken, entry->names)
            if (entry->object->parent == parent && strcmp(*taken, name) == 0)
                *id = entry->object->id;
    }
    return NULL;
}

static Error *get(void *context, Arena *arena, ObjectId id, const Object **object)
{
    const DatabaseEntry *entry = database_entry(context, id);
    (void)arena;
    *object = entry ? entry->object : NULL;
    return NULL;
}

static Error *list_dependents(void *context, Arena *arena, ObjectId id, ObjectIdList *ids)
{
    const Database *database = context;
    EACH(entry, database->entries) {
        ObjectIdList references = object_references(arena, entry->object);
        bool depends = false;
        EACH(reference, references)
            depends |= *reference == id;
        if (depends)
            APPEND(arena, ids, entry->object->id);
    }
    return NULL;
}

static Error *take_id(void *context, Arena *arena, ObjectId *id)
{
    const Database *database = context;
    (void)arena;
    *id = ++database->counters->last_object;
    return NULL;
}

Lookup *database_lookup(Arena *arena, const Database *database, const Identity *identity)
{
    Resolver resolver = {find, get, list_dependents, take_id, (void *)database};
    return lookup_create(arena, with_system_schemas(arena, identity, resolver), identity);
}
