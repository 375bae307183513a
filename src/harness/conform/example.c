#include "harness/conform/example.h"

#include <string.h>

#include "harness/script/words.h"

static void append_record(Buffer *out, const Record *record)
{
    const RecordSource *source = &record->source;
    const uint8_t *end = source->block.data + source->block.size;
    BytesList lines =
        split_lines(out->arena, (Bytes){source->header.data, (size_t)(end - source->header.data)});
    buffer_append_text(out, out->size > 0 ? "\n" : "");
    if (record->session && !record_is_directive(record))
        buffer_format(out, "%s %s\n", record->is_awaited ? "await" : "on", record->session->name);
    EACH(line, lines)
        buffer_format(out, "%.*s\n", BYTES_ARGUMENTS(*line));
}

/* One that names no object, such as a SET, may bear on anything. Part of a name counts: a serial
 * column's sequence begins with its table's. */
static bool bears_on(const Record *record, const Section *group, const char *text)
{
    bool names_any = false;
    EACH(object, group->objects) {
        bool is_named = strcasestr(record->sql, object->name);
        if (is_named && strcasestr(text, object->name))
            return true;
        names_any |= is_named;
    }
    return !names_any;
}

/* A catalog can show an object without its whole name. */
static bool reads_catalog(const char *text)
{
    return strcasestr(text, "pg_") || strcasestr(text, "information_schema");
}

/* The lines of the set-up that the text uses, and in turn of what those use. */
static IndexList find_used_lines(Arena *arena, const Section *group, const char *text)
{
    IndexList lines = {0};
    bool uses_all = reads_catalog(text);
    for (size_t count = SIZE_MAX; count != lines.count;) {
        count = lines.count;
        EACH(record, group->records) {
            if (list_has_index(lines, (uint32_t)record->line) ||
                !(uses_all || bears_on(record, group, text)))
                continue;
            APPEND(arena, &lines, (uint32_t)record->line);
            text = arena_format(arena, "%s\n%s", text, record->sql);
        }
    }
    return lines;
}

/* KIT-8 */
const char *example_of(Arena *arena, const Section *section, const Record *last)
{
    size_t last_line = last ? last->line : SIZE_MAX;
    Buffer own = {.arena = arena};
    EACH(record, section->records) {
        if (record->line <= last_line)
            append_record(&own, record);
    }
    const Section *group = section->group;
    if (!group)
        return buffer_text(&own);

    Buffer example = {.arena = arena};
    IndexList used =
        find_used_lines(arena, group, own.size > 0 || !last ? buffer_text(&own) : last->sql);
    EACH(record, group->records) {
        if (record->line <= last_line && list_has_index(used, (uint32_t)record->line))
            append_record(&example, record);
    }
    buffer_format(&example, "%s%s", example.size > 0 && own.size > 0 ? "\n" : "",
                  buffer_text(&own));
    return buffer_text(&example);
}
