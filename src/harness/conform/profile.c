#include "harness/conform/profile.h"

#include <jansson.h>
#include <string.h>

#include "harness/script/arguments.h"
#include "harness/script/files.h"
#include "harness/script/words.h"

static bool read_statements(Arena *arena, const json_t *array, TextList *statements)
{
    for (size_t i = 0; i < json_array_size(array); i++) {
        const char *sql = json_string_value(json_array_get(array, i));
        if (!sql)
            return false;
        APPEND(arena, statements, arena_copy_text(arena, sql));
    }
    return !array || json_is_array(array);
}

static Error *read_layout(Arena *arena, json_t *object, TargetLayout *layout)
{
    json_error_t complaint;
    const char *name = NULL;
    const char *note = NULL;
    json_t *session = NULL;
    json_t *table = NULL;
    if (json_unpack_ex(object, &complaint, JSON_STRICT, "{s:s, s?s, s?o, s?o}", "name", &name,
                       "note", &note, "session", &session, "table", &table) != 0)
        return MALFORMED(arena, "in a layout: %s", complaint.text);
    layout->name = arena_copy_text(arena, name);
    if (!read_statements(arena, session, &layout->session_sql) ||
        !read_statements(arena, table, &layout->table_sql))
        return MALFORMED(arena, "in \"%s\", \"session\" and \"table\" are lists of statements",
                         name);
    return NULL;
}

static Error *read_document(Arena *arena, json_t *document, Profile *profile)
{
    json_error_t complaint;
    const char *note = NULL;
    int is_untried = false;
    json_t *layouts = NULL;
    if (json_unpack_ex(document, &complaint, JSON_STRICT, "{s?s, s?b, s:o}", "note", &note,
                       "untried", &is_untried, "layouts", &layouts) != 0)
        return MALFORMED(arena, "%s", complaint.text);
    if (json_array_size(layouts) == 0)
        return MALFORMED(arena, "\"layouts\" must list at least one");
    profile->is_untried = is_untried;
    for (size_t i = 0; i < json_array_size(layouts); i++) {
        APPEND(arena, &profile->layouts, {0});
        TRY(read_layout(arena, json_array_get(layouts, i), &LAST(profile->layouts)));
    }
    return NULL;
}

/* KIT-11 */
Error *profile_read(Arena *arena, const char *path, Profile *profile)
{
    Bytes text = {0};
    json_error_t complaint;
    TRY(file_read_text(arena, path, &text));
    json_t *document = json_loadb(text.size > 0 ? (const char *)text.data : "", text.size,
                                  JSON_REJECT_DUPLICATES, &complaint);
    if (!document)
        return MALFORMED(arena, "%s:%d: %s", path, complaint.line, complaint.text);
    const Error *error = read_document(arena, document, profile);
    json_decref(document);
    return error ? MALFORMED(arena, "%s: %s", path, error->message) : NULL;
}

const char *layout_fill(Arena *arena, const char *sql, const char *table)
{
    static const char as_name[] = "{table}";
    static const char as_string[] = "{'table'}";
    Buffer filled = {.arena = arena};
    while (*sql) {
        if (strncmp(sql, as_name, strlen(as_name)) == 0) {
            buffer_append_text(&filled, table);
            sql += strlen(as_name);
        } else if (strncmp(sql, as_string, strlen(as_string)) == 0) {
            buffer_append_quoted(&filled, bytes_of_text(table), '\'');
            sql += strlen(as_string);
        } else {
            buffer_append_byte(&filled, (uint8_t)*sql++);
        }
    }
    return buffer_text(&filled);
}
