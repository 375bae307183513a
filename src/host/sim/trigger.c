#include "host/sim/trigger.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "host/sim/event_stream.h"

#define NO_EVENT UINT64_MAX

struct Trigger {
    Simulator *simulator;
    EventPattern pattern;
    EventObserver *action;
    void *context;

    uint64_t first_event; /* that counts */
    uint64_t match_count;
    bool has_fired;
    bool is_cancelled;
};

bool event_has(const Event *event, const char *name, const char *value)
{
    const EventField *field = event_field(event, name);
    if (!field || field->kind != EVENT_FIELD_NUMBER)
        return field && bytes_equal(field->bytes, bytes_of_text(value));
    char decimal[sizeof "-9223372036854775808"];
    (void)snprintf(decimal, sizeof decimal, "%" PRId64, field->number);
    return strcmp(decimal, value) == 0;
}

bool event_matches(const Event *event, const EventPattern *pattern)
{
    if ((pattern->node && pattern->node != event->node) || !names_equal(pattern->kind, event->kind))
        return false;
    for (size_t i = 0; i < pattern->field_count; i++)
        if (!event_has(event, pattern->fields[i].name, pattern->fields[i].value))
            return false;
    return true;
}

static EventPattern copy_pattern(Arena *arena, const EventPattern *pattern)
{
    FieldPattern *fields = NEW_ARRAY(arena, FieldPattern, pattern->field_count);
    for (size_t i = 0; i < pattern->field_count; i++) {
        fields[i].name = arena_copy_text(arena, pattern->fields[i].name);
        fields[i].value = arena_copy_text(arena, pattern->fields[i].value);
    }
    EventPattern copy = *pattern;
    copy.kind = arena_copy_text(arena, pattern->kind);
    copy.fields = fields;
    return copy;
}

Trigger *simulator_when(Simulator *simulator, const EventPattern *pattern, EventObserver *action,
                        void *context)
{
    Trigger *trigger = NEW(simulator->arena, Trigger);
    *trigger =
        (Trigger){simulator, copy_pattern(simulator->arena, pattern), action, .context = context};
    trigger_set_asleep(trigger, false);
    known_kind(simulator, pattern->kind)->is_awaited = true;
    APPEND(simulator->arena, &simulator->triggers, trigger);
    return trigger;
}

void trigger_set_asleep(Trigger *trigger, bool is_asleep)
{
    trigger->first_event = is_asleep ? NO_EVENT : trigger->simulator->event_count + 1;
}

static bool is_spent(const Trigger *trigger)
{
    return trigger->has_fired || trigger->is_cancelled;
}

static void offer(Trigger *trigger, const Event *event)
{
    if (is_spent(trigger) || event->id < trigger->first_event ||
        !event_matches(event, &trigger->pattern))
        return;
    if (++trigger->match_count < trigger->pattern.occurrence)
        return;
    trigger->has_fired = true;
    if (trigger->action)
        trigger->action(trigger->context, event);
}

static void forget_spent_triggers(Simulator *simulator)
{
    size_t kept = 0;
    EACH(trigger, simulator->triggers)
        if (!is_spent(*trigger))
            simulator->triggers.items[kept++] = *trigger;
    simulator->triggers.count = kept;
}

/* An action may add triggers and emit events, so only the outermost call shortens the list. */
void triggers_offer(Simulator *simulator, const Event *event)
{
    for (size_t i = 0; i < simulator->triggers.count; i++)
        offer(simulator->triggers.items[i], event);
    if (simulator->interventions == 1)
        forget_spent_triggers(simulator);
}

bool trigger_has_fired(const Trigger *trigger)
{
    return trigger->has_fired;
}

uint64_t trigger_match_count(const Trigger *trigger)
{
    return trigger->match_count;
}

void trigger_cancel(Trigger *trigger)
{
    trigger->is_cancelled = true;
}
