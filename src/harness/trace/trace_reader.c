#include "harness/trace/trace_reader.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "harness/trace/json_lines.h"
#include "harness/trace/json_stream.h"

#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyz0123456789-_"

/* Each of these takes something from the front of a line, and is false if it is not there. */

static bool take(const char **rest, const char *expected)
{
    bool is_there = strncmp(*rest, expected, strlen(expected)) == 0;
    *rest += is_there ? strlen(expected) : 0;
    return is_there;
}

static bool take_digits(const char **rest, size_t fewest, size_t most, uint64_t *number)
{
    size_t count = strspn(*rest, "0123456789");
    *number = strtoull(*rest, NULL, 10);
    *rest += count;
    return count >= fewest && count <= most;
}

static bool take_name(Arena *arena, const char **rest, const char **name)
{
    Bytes word = {(const uint8_t *)*rest, strspn(*rest, NAME_CHARACTERS)};
    *name = bytes_to_text(arena, word);
    *rest += word.size;
    return word.size > 0;
}

static bool take_escape(const char **rest, Buffer *value)
{
    const char *next = *rest;
    if (next[0] == 'x' && isxdigit((unsigned char)next[1]) && isxdigit((unsigned char)next[2])) {
        buffer_append_byte(value, (uint8_t)strtoul((char[]){next[1], next[2], 0}, NULL, 16));
        *rest += strlen("xHH");
        return true;
    }
    buffer_append_byte(value, *next == 'n' ? '\n' : (uint8_t)*next);
    return take(rest, "n") || take(rest, "\"") || take(rest, "\\");
}

static bool take_value(Arena *arena, const char **rest, Bytes *value)
{
    if (!take(rest, "\"")) {
        *value = (Bytes){(const uint8_t *)*rest, strcspn(*rest, " ")};
        *rest += value->size;
        return value->size > 0;
    }
    Buffer quoted = {.arena = arena};
    while (**rest && **rest != '"') {
        if (!take(rest, "\\"))
            buffer_append_byte(&quoted, (uint8_t) * (*rest)++);
        else if (!take_escape(rest, &quoted))
            return false;
    }
    *value = buffer_bytes(&quoted);
    return take(rest, "\"");
}

static bool take_heading(Arena *arena, const char **rest, Event *event)
{
    uint64_t seconds = 0;
    uint64_t fraction = 0;
    uint64_t node = 0;
    if (!take(rest, "#") || !take_digits(rest, 1, 18, &event->id) || !take(rest, " ") ||
        !take_digits(rest, 1, 9, &seconds) || !take(rest, ".") ||
        !take_digits(rest, 9, 9, &fraction) || !take(rest, "s n") ||
        !take_digits(rest, 1, 9, &node) || !take(rest, " "))
        return false;
    event->time = (Nanoseconds)seconds * SECONDS + (Nanoseconds)fraction;
    event->node = (NodeId)node;
    return take_name(arena, rest, &event->kind);
}

static Error *text_line_read(Arena *arena, Bytes line, Event *event)
{
    const char *start = bytes_to_text(arena, line);
    const char *rest = start;
    LIST(EventField) fields = {0};
    bool is_sound = take_heading(arena, &rest, event);
    bool has_cause = false;
    while (is_sound && *rest && !(has_cause = take(&rest, " cause=#"))) {
        EventField field = {.kind = EVENT_FIELD_TEXT};
        is_sound = take(&rest, " ") && take_name(arena, &rest, &field.name) && take(&rest, "=") &&
                   take_value(arena, &rest, &field.bytes);
        APPEND(arena, &fields, field);
    }
    event->fields = fields.items;
    event->field_count = fields.count;
    if (has_cause)
        is_sound = take_digits(&rest, 1, 18, &event->cause);
    if (is_sound && rest == start + line.size)
        return NULL;
    return error_new(arena, SQLSTATE_SYNTAX_ERROR,
                     "not an event (at character %td); expected a line such as "
                     "\"#12 0.001250000s n2 flow-started flow=7\", or a JSON object",
                     rest - start + 1);
}

/* JSON shows by itself whether it is whole, but only its line break tells that text is. */
static Error *read_line(Arena *arena, Bytes line, bool has_line_break, Event *event)
{
    if (line.data[0] == '{')
        return json_line_read(arena, line, event);
    if (line.data[0] == '#' && !has_line_break)
        return error_new(arena, SQLSTATE_SYNTAX_ERROR, "the trace is cut short in this line");
    return text_line_read(arena, line, event);
}

Error *trace_read(Arena *arena, const char *name, Bytes text, EventList *events)
{
    LIST(Event) read = {0};
    bool has_heading = false;
    for (size_t at = 0, number = 1; at < text.size; number++) {
        const uint8_t *end = memchr(text.data + at, '\n', text.size - at);
        Bytes line = {text.data + at, end ? (size_t)(end - text.data) - at : text.size - at};
        at += line.size + 1;
        line = json_skip_space(line);
        while (line.size > 0 && isspace(line.data[line.size - 1]))
            line.size--;
        bool is_heading = bytes_start_with(line, bytes_of_text("== "));
        has_heading |= is_heading;
        if (line.size == 0 || is_heading)
            continue;
        APPEND(arena, &read, {0});
        const Error *error = read_line(arena, line, end != NULL, &LAST(read));
        if (error)
            return error_new(arena, error->sqlstate, "%s:%zu: %s", name, number, error->message);
    }
    *events = (EventList){.items = read.items, .count = read.count};
    if (read.count == 0 && !has_heading)
        return error_new(arena, SQLSTATE_SYNTAX_ERROR, "%s: it holds no events", name);
    return NULL;
}
