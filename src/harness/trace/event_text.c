#include "harness/trace/event_text.h"

#include <inttypes.h>
#include <string.h>

static bool is_printable(uint8_t byte)
{
    return byte >= ' ' && byte <= '~';
}

/* Whether the text reads as one value without quotes. */
static bool is_word(Bytes text)
{
    for (size_t i = 0; i < text.size; i++)
        if (!is_printable(text.data[i]) || strchr(" \"\\=", text.data[i]))
            return false;
    return text.size > 0;
}

static void append_escaped(Buffer *line, Bytes bytes)
{
    buffer_append_byte(line, '"');
    for (size_t i = 0; i < bytes.size; i++) {
        uint8_t byte = bytes.data[i];
        if (byte == '"' || byte == '\\')
            buffer_format(line, "\\%c", byte);
        else if (byte == '\n')
            buffer_append_text(line, "\\n");
        else if (is_printable(byte))
            buffer_append_byte(line, byte);
        else
            buffer_format(line, "\\x%02x", byte);
    }
    buffer_append_byte(line, '"');
}

static void append_field(Buffer *line, const EventField *field)
{
    buffer_format(line, " %s=", field->name);
    if (field->kind == EVENT_FIELD_NUMBER)
        buffer_format(line, "%" PRId64, field->number);
    else if (field->kind == EVENT_FIELD_TEXT && is_word(field->bytes))
        buffer_append(line, field->bytes);
    else
        append_escaped(line, field->bytes);
}

void event_format_untimed(Buffer *line, const Event *event)
{
    buffer_format(line, "n%" PRIu32 " %s", event->node, event->kind);
    for (size_t i = 0; i < event->field_count; i++)
        append_field(line, &event->fields[i]);
}

void event_format(Buffer *line, const Event *event)
{
    buffer_format(line, "#%" PRIu64 " %" PRId64 ".%09" PRId64 "s ", event->id,
                  event->time / SECONDS, event->time % SECONDS);
    event_format_untimed(line, event);
    if (event->cause != 0)
        buffer_format(line, " cause=#%" PRIu64, event->cause);
}
