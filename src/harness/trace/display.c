#include "harness/trace/display.h"

#include <inttypes.h>
#include <string.h>

#include "sql/types/text.h"

enum {
    ID_BYTES = 4,
    MOST_HEX_BYTES_OF_KEY = 10,
};

/* Of the first character; 0 if it is not one to show. */
static size_t printable_size(Arena *arena, Bytes text)
{
    uint8_t first = text.data[0];
    if (first < 0x80)
        return (first >= ' ' && first <= '~') || first == '\n' || first == '\t';
    Bytes character = {text.data, first >= 0xf0 ? 4 : first >= 0xe0 ? 3 : 2};
    if (character.size > text.size || text_validate(arena, character))
        return 0;
    bool is_control = first == 0xc2 && text.data[1] < 0xa0;
    return is_control ? 0 : character.size;
}

static const char *display(Arena *arena, Bytes rest, bool is_one_line, size_t width)
{
    Buffer text = {.arena = arena};
    for (size_t shown = 0; rest.size > 0 && shown < width; shown++) {
        size_t size = printable_size(arena, rest);
        if (size == 0)
            buffer_format(&text, "\\x%02x", rest.data[size++]);
        else if (!is_one_line || rest.data[0] > ' ')
            buffer_append(&text, (Bytes){rest.data, size});
        else if (text.size > 0 && text.data[text.size - 1] != ' ')
            buffer_append_byte(&text, ' ');
        rest = (Bytes){rest.data + size, rest.size - size};
    }
    buffer_append_text(&text, rest.size > 0 ? "..." : "");
    return buffer_text(&text);
}

const char *display_text(Arena *arena, Bytes bytes)
{
    return display(arena, bytes, false, SIZE_MAX);
}

/* KIT-10 */
const char *text_for_report(Arena *arena, const char *text)
{
    return text ? display_text(arena, bytes_of_text(text)) : NULL;
}

const char *display_line(Arena *arena, Bytes bytes, size_t width)
{
    return display(arena, bytes, true, width);
}

const char *display_hex(Arena *arena, Bytes bytes)
{
    static const char digits[] = "0123456789abcdef";
    char *text = arena_allocate(arena, 2 * bytes.size + 1);
    for (size_t i = 0; i < bytes.size; i++) {
        text[2 * i] = digits[bytes.data[i] >> 4];
        text[2 * i + 1] = digits[bytes.data[i] & 0xf];
    }
    return text;
}

/* As spec/ranges.md and spec/catalog.md lay it out. */
static const struct {
    uint8_t first_byte;
    const char *name;
    size_t id_count;
} key_spaces[] = {
    {0x01, "address1", 0},   {0x02, "counter", 0},    {0x03, "address2", 0}, {0x04, "record", 0},
    {0x10, "name", 1},       {0x11, "descriptor", 1}, {0x12, "register", 1}, {0x13, "dependent", 2},
    {0x1f, "statistics", 1}, {0x20, "table", 2},
};

const char *display_key(Arena *arena, Bytes key)
{
    Buffer text = {.arena = arena};
    size_t used = 0;
    for (size_t i = 0; i < COUNT_OF(key_spaces) && key.size > 0; i++) {
        if (key_spaces[i].first_byte != key.data[0])
            continue;
        buffer_append_text(&text, key_spaces[i].name);
        used = 1;
        for (size_t id = 0; id < key_spaces[i].id_count && used + ID_BYTES <= key.size; id++) {
            buffer_format(&text, "%s%" PRIu64, id > 0 ? "/" : "",
                          big_endian_read(key.data + used, ID_BYTES));
            used += ID_BYTES;
        }
    }
    size_t left = key.size - used;
    if (left > 0 || used == 0)
        buffer_format(&text, "/%s%s",
                      display_hex(arena, (Bytes){left ? key.data + used : NULL,
                                                 MIN(left, MOST_HEX_BYTES_OF_KEY)}),
                      left > MOST_HEX_BYTES_OF_KEY ? "..." : "");
    return buffer_text(&text);
}

const char *display_field(Arena *arena, const EventField *field)
{
    if (field->kind == EVENT_FIELD_NUMBER)
        return arena_format(arena, "%" PRId64, field->number);
    if (field->kind == EVENT_FIELD_TEXT)
        return display_text(arena, field->bytes);
    bool is_key =
        !strcmp(field->name, "key") || !strcmp(field->name, "start") || !strcmp(field->name, "end");
    return is_key ? display_key(arena, field->bytes) : display_hex(arena, field->bytes);
}

const char *display_duration(Arena *arena, Nanoseconds duration)
{
    double amount = (double)duration;
    if (duration >= 999 * SECONDS)
        return arena_format(arena, "%.0fs", amount / SECONDS);
    if (duration >= 999 * MILLISECONDS)
        return arena_format(arena, "%.3gs", amount / SECONDS);
    if (duration >= 999 * MICROSECONDS)
        return arena_format(arena, "%.3gms", amount / MILLISECONDS);
    return arena_format(arena, "%.3gus", amount / MICROSECONDS);
}
