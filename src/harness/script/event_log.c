#include "harness/script/event_log.h"

#include <inttypes.h>
#include <string.h>

#include "base/sort.h"
#include "harness/script/flow_log.h"
#include "harness/script/words.h"
#include "harness/trace/event_text.h"

typedef struct LoggedEvent {
    NodeId node;
    Nanoseconds time;
    const char *text;
} LoggedEvent;

struct EventLog {
    Arena *arena;
    const EventChoice *choice;
    Map plans; /* by flow id, in the order of their first events */
    LIST(LoggedEvent) events;
};

EventLog *event_log_create(Arena *arena, const EventChoice *choice)
{
    Arena *own = arena_create_child(arena);
    EventLog *log = NEW(own, EventLog);
    *log = (EventLog){own, choice, .plans = {.arena = own}};
    return log;
}

void event_log_destroy(EventLog *log)
{
    arena_destroy(log->arena);
}

static bool is_chosen(const EventChoice *choice, const Event *event)
{
    EACH(pattern, choice->patterns) {
        if (event_matches(event, pattern))
            return true;
    }
    return false;
}

void event_log_observe(EventLog *log, const Event *event)
{
    if (!is_chosen(log->choice, event))
        return;
    LIST(EventField) fields = {0};
    for (size_t i = 0; i < event->field_count; i++) {
        EventField field = event->fields[i];
        if (word_position(bytes_of_text(field.name), log->choice->shown) ==
            log->choice->shown.count)
            continue;
        if (strcmp(field.name, "flow") == 0)
            field.number = (int64_t)plan_number(&log->plans, field.number);
        APPEND(log->arena, &fields, field);
    }

    Event shown = {.node = event->node,
                   .kind = event->kind,
                   .fields = fields.items,
                   .field_count = fields.count};
    Buffer text = {.arena = log->arena};
    event_format_untimed(&text, &shown);
    APPEND(log->arena, &log->events, {event->node, event->time, buffer_text(&text)});
}

/* Events that compare equal keep the order in which they came. */
static int compare_events(const void *left_event, const void *right_event, void *context)
{
    const LoggedEvent *left = left_event;
    const LoggedEvent *right = right_event;
    EventForm form = *(const EventForm *)context;
    if (form == EVENTS_BY_TIME)
        return 0;
    if (form == EVENTS_BY_NODE || left->node != right->node)
        return THREE_WAY(left->node, right->node);
    return strcmp(left->text, right->text);
}

static void format_gap(Buffer *out, Nanoseconds gap, Nanoseconds grain)
{
    Nanoseconds rounded = (gap + grain / 2) / grain * grain;
    if (rounded == 0)
        return;
    if (rounded % SECONDS == 0)
        buffer_format(out, " (%" PRId64 "s later)", rounded / SECONDS);
    else if (rounded % MILLISECONDS == 0)
        buffer_format(out, " (%" PRId64 "ms later)", rounded / MILLISECONDS);
    else
        buffer_format(out, " (%" PRId64 "us later)", rounded / MICROSECONDS);
}

/* TEST-61 */
void event_log_format(Buffer *out, EventLog *log, EventForm form, Nanoseconds grain)
{
    SORT(log->arena, log->events, compare_events, &form);
    size_t count = 0;
    EACH(event, log->events) {
        count++;
        if (form >= EVENTS_BY_COUNT && event != &LAST(log->events) &&
            compare_events(event, event + 1, &form) == 0)
            continue;
        buffer_append_text(out, event->text);
        if (form == EVENTS_BY_COUNT && count > 1)
            buffer_format(out, " (%zu times)", count);
        if (grain > 0 && event != log->events.items && compare_events(event - 1, event, &form) == 0)
            format_gap(out, event->time - event[-1].time, grain);
        buffer_append_byte(out, '\n');
        count = 0;
    }
}
