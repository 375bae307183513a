#include "harness/trace/difference.h"

#include <string.h>

#include "harness/trace/event_text.h"

enum {
    EVENTS_BEFORE = 4,
    EVENTS_AFTER = 3,
};

static bool fields_equal(const EventField *left, const EventField *right)
{
    return strcmp(left->name, right->name) == 0 && left->number == right->number &&
           (left->kind == EVENT_FIELD_NUMBER) == (right->kind == EVENT_FIELD_NUMBER) &&
           bytes_equal(left->bytes, right->bytes);
}

static bool events_equal(const Event *left, const Event *right)
{
    if (left->id != right->id || left->cause != right->cause || left->time != right->time ||
        left->node != right->node || left->field_count != right->field_count ||
        strcmp(left->kind, right->kind) != 0)
        return false;
    for (size_t i = 0; i < left->field_count; i++)
        if (!fields_equal(&left->fields[i], &right->fields[i]))
            return false;
    return true;
}

static void append_events(Buffer *text, char mark, EventList events, size_t from, size_t to)
{
    for (size_t i = from; i < to && i < events.count; i++) {
        buffer_format(text, "%c ", mark);
        event_format(text, &events.items[i]);
        buffer_append_byte(text, '\n');
    }
    if (mark != ' ' && to > events.count)
        buffer_format(text, "%c (no more events)\n", mark);
}

const char *trace_difference(Arena *arena, NamedTrace left, NamedTrace right)
{
    size_t shared = 0;
    while (shared < left.events.count && shared < right.events.count &&
           events_equal(&left.events.items[shared], &right.events.items[shared]))
        shared++;
    if (shared == left.events.count && shared == right.events.count)
        return NULL;

    Buffer text = {.arena = arena};
    buffer_format(&text, "the traces part at event %zu\n--- %s\n+++ %s\n", shared + 1, left.name,
                  right.name);
    append_events(&text, ' ', left.events, shared - MIN(shared, EVENTS_BEFORE), shared);
    append_events(&text, '-', left.events, shared, shared + EVENTS_AFTER);
    append_events(&text, '+', right.events, shared, shared + EVENTS_AFTER);
    return buffer_text(&text);
}
