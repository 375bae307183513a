/* BIND-25 */
#include <string.h>

#include "sql/bind/table_edit.h"

enum {
    MAX_NAME_BYTES = 63
};

Error *name_is_taken(const TableEdit *edit, const char *name, bool *is_taken)
{
    const TableDescriptor *table = edit->table;
    const Object *holder = NULL;
    TRY(lookup_name(edit->draft->lookup, edit->object->parent, name, &holder));
    *is_taken = (holder && holder->id != table->id) || strcmp(table->name, name) == 0 ||
                table_find_index(table, name);
    return NULL;
}

/* At most `size` bytes of the text, ending with a whole character. */
static Bytes clip(const char *text, size_t size)
{
    Bytes clipped = bytes_of_text(text);
    clipped.size = MIN(clipped.size, size);
    while (clipped.size > 0 && (clipped.data[clipped.size] & 0xc0) == 0x80)
        clipped.size--;
    return clipped;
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
    Bytes first = clip(table, table_size);
    Bytes second = clip(columns, columns_size);
    return arena_format(arena, "%.*s%s%.*s_%s", BYTES_ARGUMENTS(first), separator,
                        BYTES_ARGUMENTS(second), label);
}

Error *choose_index_name(const TableEdit *edit, TextList columns, const char *label,
                         const char **name)
{
    Arena *arena = edit->draft->arena;
    const char *joined = join_column_names(arena, columns);
    bool is_taken = true;
    for (unsigned number = 0; is_taken; number++) {
        const char *numbered = number > 0 ? arena_format(arena, "%s%u", label, number) : label;
        *name = compose(arena, edit->table->name, joined, numbered);
        TRY(name_is_taken(edit, *name, &is_taken));
    }
    return NULL;
}
