#include "server/session/prepared.h"

#include "base/map.h"
#include "sql/parse/ast.h"

typedef struct Entry {
    Prepared prepared; /* first, so that it leads back here */
    Arena *arena;
    const Statement *statement; /* NULL until it is needed */
    size_t size;
    size_t holder_count; /* the set is one */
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

Arena *prepared_set_lend_arena(PreparedSet *set)
{
    return arena_create_child(set->arena);
}

static Entry *entry_create(Arena *arena, const Prepared *prepared)
{
    Entry *entry = NEW(arena, Entry);
    entry->arena = arena;
    entry->holder_count = 1;
    entry->prepared.name = arena_copy_text(arena, prepared->name);
    entry->prepared.text = bytes_copy(arena, prepared->text);
    entry->prepared.is_from_sql = prepared->is_from_sql;
    entry->prepared.parameter_types = LIST_COPY(arena, prepared->parameter_types);
    entry->prepared.columns = result_columns_copy(arena, prepared->columns);
    entry->size = arena_size(arena);
    return entry;
}

void prepared_hold(const Prepared *prepared)
{
    ((Entry *)prepared)->holder_count++;
}

void prepared_release(const Prepared *prepared)
{
    Entry *entry = (Entry *)prepared;
    if (--entry->holder_count == 0)
        arena_destroy(entry->arena);
}

size_t prepared_size(const Prepared *prepared)
{
    return ((const Entry *)prepared)->size;
}

static bool is_named(const Entry *entry)
{
    return entry->prepared.name[0] != '\0';
}

static void apply(PreparedSet *set, Edit edit)
{
    const Entry *entry = edit.added ? edit.added : edit.removed;
    ASSERT(entry);
    map_put(&set->entries, bytes_of_text(entry->prepared.name), edit.added);
    if (!is_named(entry))
        return;
    set->count = edit.added ? set->count + 1 : set->count - 1;
    set->size = edit.added ? set->size + entry->size : set->size - entry->size;
}

static void make_edit(PreparedSet *set, Edit edit)
{
    APPEND(set->edit_arena, &set->edits, edit);
    apply(set, edit);
}

const Prepared *prepared_find(const PreparedSet *set, const char *name)
{
    return map_get(&set->entries, bytes_of_text(name));
}

PreparedList prepared_list(const PreparedSet *set, Arena *arena)
{
    PreparedList list = {0};
    EACH(entry, set->entries.entries) {
        if (entry->value && entry->key.size > 0)
            APPEND(arena, &list, entry->value);
    }
    return list;
}

Error *prepared_require(const PreparedSet *set, Arena *arena, const char *name,
                        const Prepared **prepared)
{
    *prepared = prepared_find(set, name);
    if (*prepared)
        return NULL;
    if (!*name)
        return error_new(arena, SQLSTATE_INVALID_SQL_STATEMENT_NAME,
                         "unnamed prepared statement does not exist");
    return error_new(arena, SQLSTATE_INVALID_SQL_STATEMENT_NAME,
                     "prepared statement \"%s\" does not exist", name);
}

const Statement *prepared_statement(Runtime *runtime, const Prepared *prepared)
{
    Entry *entry = (Entry *)prepared;
    if (!entry->statement && prepared->text.size > 0)
        entry->statement = parse_again(runtime, entry->arena, prepared->text);
    return entry->statement;
}

/* PREPARE-10 */
static Error *check_room(const PreparedSet *set, Arena *arena, const Entry *entry)
{
    if (prepared_find(set, entry->prepared.name))
        return error_new(arena, SQLSTATE_DUPLICATE_PREPARED_STATEMENT,
                         "prepared statement \"%s\" already exists", entry->prepared.name);
    if (is_named(entry) && set->size + entry->size > MAX_PREPARED_BYTES)
        return error_new(arena, SQLSTATE_PROGRAM_LIMIT_EXCEEDED,
                         "the session's prepared statements are larger than the limit of %d bytes",
                         MAX_PREPARED_BYTES);
    if (is_named(entry) && set->count == MAX_PREPARED_COUNT)
        return error_new(arena, SQLSTATE_PROGRAM_LIMIT_EXCEEDED,
                         "the session has more prepared statements than the limit of %d",
                         MAX_PREPARED_COUNT);
    return NULL;
}

Error *prepared_add_parsed(PreparedSet *set, Arena *arena, const Prepared *prepared, Arena *lent,
                           const Statement *statement)
{
    Entry *entry = entry_create(lent, prepared);
    entry->statement = statement;
    if (statement)
        entry->prepared.text = statement->text;
    Error *error = check_room(set, arena, entry);
    if (error)
        arena_destroy(lent);
    else
        make_edit(set, (Edit){.added = entry});
    return error;
}

Error *prepared_add(PreparedSet *set, Arena *arena, const Prepared *prepared)
{
    return prepared_add_parsed(set, arena, prepared, prepared_set_lend_arena(set), NULL);
}

/* A map never forgets a key, and drivers make up new names for as long as they run. */
static void forget_removed_names(PreparedSet *set)
{
    if (set->entries.entries.count <= 2 * set->count + 1)
        return;
    Map old = set->entries;
    set->entries = (Map){.arena = arena_create_child(set->arena)};
    EACH(item, old.entries) {
        if (item->value)
            map_put(&set->entries, item->key, item->value);
    }
    arena_destroy(old.arena);
}

void prepared_remove(PreparedSet *set, const char *name)
{
    if (name) {
        ASSERT(prepared_find(set, name));
        make_edit(set, (Edit){.removed = map_get(&set->entries, bytes_of_text(name))});
        return;
    }
    EACH(item, set->entries.entries) {
        if (item->value && is_named(item->value))
            make_edit(set, (Edit){.removed = item->value});
    }
    forget_removed_names(set); /* or a text that does this often would visit them each time */
}

size_t prepared_set_name_count(const PreparedSet *set)
{
    return set->entries.entries.count;
}

void prepared_set_settle(PreparedSet *set)
{
    EACH(edit, set->edits) {
        if (edit->removed)
            prepared_release(&edit->removed->prepared);
    }
    arena_reset(set->edit_arena);
    set->edits = (__typeof__(set->edits)){0};
    forget_removed_names(set);
}

size_t prepared_set_now(const PreparedSet *set)
{
    return set->edits.count;
}

void prepared_set_rewind(PreparedSet *set, size_t moment)
{
    while (set->edits.count > moment) {
        Edit edit = set->edits.items[--set->edits.count];
        apply(set, (Edit){.added = edit.removed, .removed = edit.added});
        if (edit.added)
            prepared_release(&edit.added->prepared);
    }
}
