#include "server/session/prepared.h"

#include "base/map.h"

typedef struct Entry {
    Prepared prepared; /* first, so that it leads back here */
    Arena *arena;
    const Statement *statement; /* NULL until it is needed */
    size_t size;
} Entry;

/* One of the two is NULL. */
typedef struct Edit {
    Entry *added;
    Entry *removed;
} Edit;

struct PreparedSet {
    Arena *arena;
    Map entries; /* by name, in an arena of its own; NULL for one that was removed */
    size_t count;
    size_t size;
    uint64_t version;
    Arena *edit_arena;
    LIST(Edit) edits; /* since it was settled */
};

PreparedSet *prepared_set_create(Arena *arena)
{
    Arena *own = arena_create_child(arena);
    PreparedSet *set = NEW(own, PreparedSet);
    set->arena = own;
    set->entries.arena = arena_create_child(own);
    set->edit_arena = arena_create_child(own);
    return set;
}

void prepared_set_destroy(PreparedSet *set)
{
    arena_destroy(set->arena);
}

uint64_t prepared_set_version(const PreparedSet *set)
{
    return set->version;
}

static Entry *entry_create(const PreparedSet *set, const Prepared *prepared)
{
    Arena *arena = arena_create_child(set->arena);
    Entry *entry = NEW(arena, Entry);
    entry->arena = arena;
    entry->prepared.name = arena_copy_text(arena, prepared->name);
    entry->prepared.text = bytes_copy(arena, prepared->text);
    entry->prepared.parameter_types = LIST_COPY(arena, prepared->parameter_types);
    EACH(column, prepared->columns)
        APPEND(arena, &entry->prepared.columns,
               {.name = arena_copy_text(arena, column->name), .type = column->type});
    entry->size = arena_size(arena);
    return entry;
}

static void apply(PreparedSet *set, Edit edit)
{
    const Entry *entry = edit.added ? edit.added : edit.removed;
    ASSERT(entry);
    map_put(&set->entries, bytes_of_text(entry->prepared.name), edit.added);
    set->count = edit.added ? set->count + 1 : set->count - 1;
    set->size = edit.added ? set->size + entry->size : set->size - entry->size;
    set->version++;
}

static void make_edit(PreparedSet *set, Edit edit)
{
    APPEND(set->edit_arena, &set->edits, edit);
    apply(set, edit);
}

PreparedSet *prepared_set_copy(Arena *arena, const PreparedSet *set)
{
    PreparedSet *copy = prepared_set_create(arena);
    EACH(item, set->entries.entries) {
        if (item->value)
            apply(copy, (Edit){.added = entry_create(copy, item->value)});
    }
    copy->version = set->version;
    return copy;
}

const Prepared *prepared_find(const PreparedSet *set, const char *name)
{
    return map_get(&set->entries, bytes_of_text(name));
}

const Statement *prepared_statement(Runtime *runtime, const Prepared *prepared)
{
    Entry *entry = (Entry *)prepared;
    if (!entry->statement)
        entry->statement = parse_again(runtime, entry->arena, prepared->text);
    return entry->statement;
}

Error *prepared_add(PreparedSet *set, Arena *arena, const Prepared *prepared)
{
    if (prepared_find(set, prepared->name))
        return error_new(arena, SQLSTATE_DUPLICATE_PREPARED_STATEMENT,
                         "prepared statement \"%s\" already exists", prepared->name);
    Entry *entry = entry_create(set, prepared);
    if (set->size + entry->size > MAX_PREPARED_BYTES) {
        arena_destroy(entry->arena);
        return error_new(arena, SQLSTATE_PROGRAM_LIMIT_EXCEEDED,
                         "the session's prepared statements are larger than the limit of %d bytes",
                         MAX_PREPARED_BYTES);
    }
    make_edit(set, (Edit){.added = entry});
    return NULL;
}

void prepared_remove(PreparedSet *set, const char *name)
{
    if (name) {
        ASSERT(prepared_find(set, name));
        make_edit(set, (Edit){.removed = map_get(&set->entries, bytes_of_text(name))});
        return;
    }
    EACH(item, set->entries.entries) {
        if (item->value)
            make_edit(set, (Edit){.removed = item->value});
    }
}

/* A map never forgets a key, and drivers make up new names for as long as they run. */
static void forget_removed_names(PreparedSet *set)
{
    Map old = set->entries;
    set->entries = (Map){.arena = arena_create_child(set->arena)};
    EACH(item, old.entries) {
        if (item->value)
            map_put(&set->entries, item->key, item->value);
    }
    arena_destroy(old.arena);
}

void prepared_set_settle(PreparedSet *set)
{
    EACH(edit, set->edits) {
        if (edit->removed)
            arena_destroy(edit->removed->arena);
    }
    arena_reset(set->edit_arena);
    set->edits = (__typeof__(set->edits)){0};
    if (set->entries.entries.count > 2 * set->count)
        forget_removed_names(set);
}

void prepared_set_rewind(PreparedSet *set)
{
    while (set->edits.count > 0) {
        Edit edit = set->edits.items[--set->edits.count];
        apply(set, (Edit){.added = edit.removed, .removed = edit.added});
        if (edit.added)
            arena_destroy(edit.added->arena);
    }
}
