/* The names that a table's indexes, constraints and sequences get by default (BIND-25). */
#include <string.h>

#include "sql/bind/table_edit.h"

static bool is_being_created(const TableEdit *edit, const char *name)
{
    EACH(entry, edit->draft->changes.entries) {
        const CatalogChange *change = entry->value;
        if (!change->before && change->after && strcmp(change->after->name, name) == 0)
            return true;
    }
    return false;
}

Error *name_is_taken(const TableEdit *edit, const char *name, bool *is_taken)
{
    const TableDescriptor *table = edit->table;
    const Object *holder = NULL;
    TRY(lookup_name(edit->draft->lookup, edit->object->parent, name, &holder));
    *is_taken = (holder && holder->id != table->id && !draft_has_dropped(edit->draft, holder)) ||
                strcmp(table->name, name) == 0 || table_find_index(table, name) ||
                is_being_created(edit, name);
    return NULL;
}

bool has_constraint_named(const TableDescriptor *table, const char *name)
{
    const IndexDescriptor *index = table_find_index(table, name);
    return (index && index->is_constraint) || table_find_constraint(table, name);
}

/* Joins the names with underscores. One that repeats gets a number: a, a1, a2. */
static const char *join_column_names(Arena *arena, TextList columns)
{
    Buffer joined = {.arena = arena};
    Map used = {.arena = arena};
    EACH(column, columns) {
        const char *name = *column;
        for (unsigned number = 1; map_get(&used, bytes_of_text(name)); number++)
            name = arena_format(arena, "%s%u", *column, number);
        map_put(&used, bytes_of_text(name), (void *)name);
        buffer_format(&joined, "%s%s", joined.size > 0 ? "_" : "", name);
    }
    return buffer_text(&joined);
}

/* Shortens the longer of the first two parts until the whole fits. */
static const char *compose(Arena *arena, const char *table, const char *columns, const char *label)
{
    const char *separator = *columns ? "_" : "";
    size_t room = MAX_NAME_BYTES - strlen(separator) - strlen("_") - strlen(label);
    size_t table_size = strlen(table);
    size_t columns_size = strlen(columns);
    while (table_size + columns_size > room) {
        if (table_size > columns_size)
            table_size--;
        else
            columns_size--;
    }
    const char *first = clip_name(arena, table, table_size);
    const char *second = clip_name(arena, columns, columns_size);
    return arena_format(arena, "%s%s%s_%s", first, separator, second, label);
}

Error *choose_name(const TableEdit *edit, TextList columns, const char *label, const char **name)
{
    Arena *arena = edit->draft->arena;
    const char *joined = join_column_names(arena, columns);
    bool names_relation = !is_among_words(label, "check fkey");
    bool names_constraint = !is_among_words(label, "idx seq");
    bool is_taken = true;
    for (unsigned number = 0; is_taken; number++) {
        const char *numbered = number > 0 ? arena_format(arena, "%s%u", label, number) : label;
        *name = compose(arena, edit->table->name, joined, numbered);
        is_taken = names_constraint && has_constraint_named(edit->table, *name);
        if (!is_taken && names_relation)
            TRY(name_is_taken(edit, *name, &is_taken));
    }
    return NULL;
}
