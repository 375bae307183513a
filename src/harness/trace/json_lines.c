#include "harness/trace/json_lines.h"

#include <inttypes.h>
#include <string.h>

#include "harness/trace/display.h"
#include "harness/trace/json_stream.h"

#define GREATEST_EXACT_INTEGER ((INT64_C(1) << 53) - 1)
#define NOT_AN_EVENT(arena, ...) error_new(arena, SQLSTATE_SYNTAX_ERROR, __VA_ARGS__)

json_t *json_exact_integer(int64_t number)
{
    bool is_exact = number >= -GREATEST_EXACT_INTEGER && number <= GREATEST_EXACT_INTEGER;
    return is_exact ? json_integer(number) : json_sprintf("%" PRId64, number);
}

/* REPLAY-12 */
static json_t *json_of_field(Arena *arena, const EventField *field)
{
    if (field->kind == EVENT_FIELD_NUMBER)
        return json_exact_integer(field->number);
    Bytes bytes = field->bytes;
    json_t *text = field->kind == EVENT_FIELD_TEXT
                       ? json_stringn(bytes.size ? (const char *)bytes.data : "", bytes.size)
                       : NULL;
    return text ? text : json_pack("{ss}", "hex", display_hex(arena, bytes));
}

static json_t *json_of_entry(Arena *arena, const Entry *entry)
{
    const Event *event = entry->event;
    json_t *fields = json_object();
    for (size_t i = 0; i < event->field_count; i++)
        json_object_set_new(fields, event->fields[i].name, json_of_field(arena, &event->fields[i]));
    size_t line = entry->task ? entry->task->line : 0;
    return json_pack(
        "{sI so si ss so so* so* so* ss* ss*}", "id", (json_int_t)event->id, "time_ns",
        json_exact_integer(event->time), "node", (int)event->node, "kind", event->kind, "fields",
        fields, "cause", event->cause ? json_integer((json_int_t)event->cause) : NULL, "line",
        line ? json_integer((json_int_t)line) : NULL, "flow",
        entry->flow ? json_exact_integer(entry->flow) : NULL, "fiber", entry->site->fiber_name,
        "says", entry->says && *entry->says ? entry->says : NULL);
}

void json_lines_write(Arena *arena, FILE *file, EntryList entries)
{
    Arena *scratch = arena_create_child(arena);
    EACH(entry, entries) {
        json_t *line = json_of_entry(scratch, *entry);
        ASSERT(line);
        (void)json_dumpf(line, file, JSON_COMPACT | JSON_ENSURE_ASCII);
        (void)fputc('\n', file);
        json_decref(line);
        arena_reset(scratch);
    }
    arena_destroy(scratch);
}

static bool read_value(Arena *arena, const json_t *value, Bytes *bytes)
{
    const char *hex = json_string_value(json_object_get(value, "hex"));
    if (json_is_integer(value))
        *bytes = bytes_of_text(arena_format(arena, "%lld", json_integer_value(value)));
    else if (json_is_string(value))
        *bytes = bytes_copy(
            arena, (Bytes){(const uint8_t *)json_string_value(value), json_string_length(value)});
    else
        return hex && json_hex_read(arena, hex, bytes);
    return true;
}

static Error *read_event(Arena *arena, json_t *object, Event *event)
{
    json_int_t id = 0;
    json_int_t time = 0;
    json_int_t node = 0;
    json_int_t cause = 0;
    const char *kind = NULL;
    json_t *members = NULL;
    json_error_t problem;
    if (json_unpack_ex(object, &problem, 0, "{sI sI sI ss so s?I}", "id", &id, "time_ns", &time,
                       "node", &node, "kind", &kind, "fields", &members, "cause", &cause) != 0)
        return NOT_AN_EVENT(arena, "not an event: %s", problem.text);
    if (id < 0 || time < 0 || cause < 0 || node < 0 || node > UINT32_MAX ||
        !json_is_object(members))
        return NOT_AN_EVENT(arena,
                            "not an event: a number is out of range, or fields is no object");

    EventField *fields = NEW_ARRAY(arena, EventField, json_object_size(members));
    *event = (Event){.id = (uint64_t)id,
                     .cause = (uint64_t)cause,
                     .time = time,
                     .node = (NodeId)node,
                     .kind = display_text(arena, bytes_of_text(kind)),
                     .fields = fields};
    const char *name = NULL;
    json_t *value = NULL;
    json_object_foreach(members, name, value) {
        EventField *field = &fields[event->field_count++];
        *field = (EventField){display_text(arena, bytes_of_text(name)), .kind = EVENT_FIELD_TEXT};
        if (!read_value(arena, value, &field->bytes))
            return NOT_AN_EVENT(arena, "the field %s is no integer, string or {\"hex\": ...}",
                                field->name);
    }
    return NULL;
}

Error *json_line_read(Arena *arena, Bytes line, Event *event)
{
    json_error_t problem;
    json_t *object = json_loadb((const char *)line.data, line.size, JSON_ALLOW_NUL, &problem);
    if (!object)
        return NOT_AN_EVENT(arena, "not JSON, or cut short: %s",
                            display_text(arena, bytes_of_text(problem.text)));
    Error *error = read_event(arena, object, event);
    json_decref(object);
    return error;
}
