#include "harness/conform/example.h"

#include <string.h>

#include "harness/conform/venue.h"
#include "harness/script/words.h"
#include "sql/types/text.h"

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

/* One that names no object, such as a SET, may bear on anything. */
static bool bears_on(const Record *record, const Section *group, const char *text)
{
    bool names_any = false;
    EACH(object, group->objects) {
        bool is_named = text_has_word(record->sql, object->name);
        if (is_named && text_has_word(text, object->name))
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

/* KIT-8 */
const char *example_of(Arena *arena, const Section *section, const Record *last)
{
    RecordList set_up = section->group ? section->group->records : (RecordList){0};
    bool is_in_set_up = last && last < section->heading;
    Buffer own = {.arena = arena};
    if (is_in_set_up)
        append_record(&own, last);
    EACH(record, section->records) {
        if (!last || record <= last)
            append_record(&own, record);
    }
    set_up.count = is_in_set_up ? (size_t)(last - set_up.items) : set_up.count;

    Buffer used = {.arena = arena};
    buffer_append(&used, buffer_bytes(&own));
    bool *is_kept = NEW_ARRAY(arena, bool, set_up.count);
    bool keeps_all = reads_catalog(buffer_text(&own));
    for (size_t size = 0; size != used.size;) {
        size = used.size;
        for (size_t i = 0; i < set_up.count; i++) {
            if (is_kept[i])
                continue;
            is_kept[i] =
                keeps_all || bears_on(&set_up.items[i], section->group, buffer_text(&used));
            buffer_format(&used, "%s",
                          is_kept[i] ? arena_format(arena, "%s\n", set_up.items[i].sql) : "");
        }
    }
    Buffer example = {.arena = arena};
    for (size_t i = 0; i < set_up.count; i++) {
        if (is_kept[i])
            append_record(&example, &set_up.items[i]);
    }
    buffer_format(&example, "%s%s", example.size > 0 ? "\n" : "", buffer_text(&own));
    return buffer_text(&example);
}

/* 0 if the first character is a control character, or no character. */
static size_t printable_size(Arena *arena, Bytes text)
{
    uint8_t first = text.data[0];
    if (first < 0x80)
        return (first >= ' ' && first != 0x7f) || first == '\n';
    size_t size = 2 + (first >= 0xe0) + (first >= 0xf0);
    if (size > text.size || text_validate(arena, (Bytes){text.data, size}))
        return 0;
    return first == 0xc2 && text.data[1] < 0xa0 ? 0 : size;
}

/* KIT-10 */
const char *text_for_report(Arena *arena, const char *text)
{
    if (!text)
        return NULL;
    Buffer out = {.arena = arena};
    for (Bytes rest = bytes_of_text(text); rest.size > 0;) {
        size_t size = printable_size(arena, rest);
        if (size > 0)
            buffer_append(&out, (Bytes){rest.data, size});
        else
            buffer_format(&out, "\\x%02x", rest.data[0]);
        rest = bytes_after(rest, MAX(size, 1));
    }
    return buffer_text(&out);
}
