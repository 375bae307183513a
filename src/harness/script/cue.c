#include "harness/script/cue.h"

#include "harness/script/nearby_events.h"
#include "harness/script/words.h"

typedef struct WaitingCue {
    Cue cue;
    const EventPattern *awaited; /* NULL once it waits no more */
    NearbyEvents *nearby;        /* since it began to wait for that */
} WaitingCue;

struct Cues {
    Arena *arena;
    LIST(WaitingCue *) waiting;
    LIST(Cue) optional;
    LIST(Injection *) injections; /* but for some that have ended */
};

TextList event_field_names(Arena *arena, const Term *event)
{
    TextList names = {0};
    for (Bytes rest = bytes_of_text(event->fields); rest.size > 0;)
        APPEND(arena, &names, bytes_to_text(arena, without_leading_blanks(take_until(&rest, ','))));
    return names;
}

static Error *check_field(Arena *arena, const Term *event, Bytes name)
{
    TextList names = event_field_names(arena, event);
    APPEND(arena, &names, "nth");
    if (word_position(name, names) < names.count)
        return NULL;
    return MALFORMED(arena, "%s takes %s, not \"%.*s\"", event->name, names_as_choice(arena, names),
                     BYTES_ARGUMENTS(name));
}

static Error *read_fields(Arena *arena, const Term *event, BytesList words, EventPattern *pattern)
{
    LIST(FieldPattern) fields = {0};
    for (size_t i = 1; i < words.count; i++) {
        Bytes value = words.items[i];
        Bytes name = take_until(&value, '=');
        TRY(check_field(arena, event, name));
        if (value.size == 0)
            return MALFORMED(arena, "%.*s= needs a value", BYTES_ARGUMENTS(name));
        if (!bytes_are_text(name, "nth"))
            APPEND(arena, &fields, {bytes_to_text(arena, name), bytes_to_text(arena, value)});
        else if (!word_to_number(value, &pattern->occurrence) || pattern->occurrence == 0)
            return MALFORMED(arena, "nth= takes a whole number from 1");
    }
    pattern->fields = fields.items;
    pattern->field_count = fields.count;
    return NULL;
}

Error *word_read_event(const Arguments *arguments, Bytes word, EventPattern *pattern,
                       const Term **event)
{
    Bytes node = word;
    Bytes kind = take_until(&node, '@');
    TRY(glossary_find(arguments->arena, TOPIC_EVENTS, kind, event));
    pattern->kind = (*event)->name;
    return kind.size < word.size ? word_read_node(arguments, node, &pattern->node) : NULL;
}

/* TEST-51 */
Error *argument_event(const Arguments *arguments, const char *key, const EventPattern **pattern)
{
    Arena *arena = arguments->arena;
    BytesList words = argument_values(arguments, key);
    if (!argument_is_given(arguments, key))
        return NULL;
    if (words.count == 0)
        return MALFORMED(arena, "%s= needs an event, such as flow-started@n2", key);

    const Term *event = NULL;
    EventPattern *read = NEW(arena, EventPattern);
    *pattern = read;
    TRY(word_read_event(arguments, words.items[0], read, &event));
    return read_fields(arena, event, words, read);
}

Cues *cues_create(Arena *arena)
{
    Cues *cues = NEW(arena, Cues);
    cues->arena = arena;
    return cues;
}

static const EventPattern *awaited_by(const Cue *cue)
{
    if (cue->at &&
        !(cue->injection ? injection_has_begun(cue->injection) : trigger_has_fired(cue->start)))
        return cue->at;
    if (cue->injection && !injection_has_struck(cue->injection))
        return &cue->effect;
    return cue->until && !trigger_has_fired(cue->end) ? cue->until : NULL;
}

static void catch_up(Cues *cues)
{
    size_t kept = 0;
    EACH(entry, cues->waiting) {
        WaitingCue *waiting = *entry;
        const EventPattern *awaited = awaited_by(&waiting->cue);
        if (awaited && awaited != waiting->awaited)
            waiting->nearby = nearby_events_create(cues->arena, awaited);
        waiting->awaited = awaited;
        if (awaited)
            cues->waiting.items[kept++] = waiting;
    }
    cues->waiting.count = kept;
}

void cues_add(Cues *cues, Cue cue)
{
    if (cue.record->is_optional) {
        APPEND(cues->arena, &cues->optional, cue);
    } else {
        WaitingCue *waiting = NEW(cues->arena, WaitingCue);
        waiting->cue = cue;
        APPEND(cues->arena, &cues->waiting, waiting);
    }

    while (cues->injections.count > 0 && injection_has_ended(LAST(cues->injections)))
        cues->injections.count--;
    if (cue.injection)
        APPEND(cues->arena, &cues->injections, cue.injection);
}

void cues_observe(Cues *cues, const Event *event)
{
    catch_up(cues);
    EACH(waiting, cues->waiting)
        nearby_events_observe((*waiting)->nearby, event);
}

bool cues_are_waiting(Cues *cues)
{
    catch_up(cues);
    return cues->waiting.count > 0;
}

bool cues_have_optional(const Cues *cues)
{
    return cues->optional.count > 0;
}

/* TEST-71 */
void cues_lapse(Cues *cues)
{
    EACH(cue, cues->optional) {
        if (cue->start)
            trigger_cancel(cue->start);
        if (cue->end)
            trigger_cancel(cue->end);
        if (cue->injection && !(cue->ends_in_time && injection_has_begun(cue->injection)))
            injection_end(cue->injection);
    }
    cues->optional.count = 0;
}

bool cues_have_fault_in_force(const Cues *cues)
{
    EACH(injection, cues->injections) {
        if (!injection_has_ended(*injection))
            return true;
    }
    return false;
}

/* TEST-52 */
static Bytes explain(Arena *arena, const WaitingCue *waiting)
{
    Buffer text = {.arena = arena};
    if (waiting->awaited == &waiting->cue.effect) {
        buffer_append_text(&text, "it found nothing to act on");
    } else {
        buffer_format(&text, "the event of %s= never came",
                      waiting->awaited == waiting->cue.at ? "at" : "until");
    }
    nearby_events_format(&text, waiting->nearby);
    return buffer_bytes(&text);
}

MissedCueList cues_abandon(Cues *cues, Arena *arena)
{
    MissedCueList missed = {0};
    cues_lapse(cues);
    catch_up(cues);
    EACH(entry, cues->waiting) {
        const WaitingCue *waiting = *entry;
        APPEND(arena, &missed, {waiting->cue.record, explain(arena, waiting)});
        if (waiting->cue.start)
            trigger_cancel(waiting->cue.start);
        if (waiting->cue.injection && !injection_has_begun(waiting->cue.injection))
            injection_end(waiting->cue.injection);
    }
    cues->waiting.count = 0;
    return missed;
}
