#include "fuzz/shrink/pinnings.h"

void pin_knob(Arena *arena, Sketch *sketch, const char *name, const char *value)
{
    const char *settings = texts_join(arena, phrase_items(arena, sketch->cluster, "knobs"), " ");
    settings = phrase_with(arena, settings, name, value);
    sketch->cluster =
        phrase_with_items(arena, sketch->cluster, "knobs", phrase_words(arena, settings));
}

void state_knobs(Proposals *proposals, const Testimony *testimony)
{
    Arena *arena = proposals->arena;
    const Story *story = &testimony->failing.items[0];
    Sketch *sketch = propose(proposals, 1);
    for (size_t i = 0; sketch && i < story->events.count; i++) {
        const Event *event = &story->events.items[i];
        if (event_is(event, "record-started"))
            break;
        if (event_is(event, "knob-set"))
            pin_knob(arena, sketch, event_value(arena, event, "knob"),
                     event_value(arena, event, "value"));
    }
}

static void propose_knob(Proposals *proposals, const KnobDefinition *knob, size_t value)
{
    Arena *arena = proposals->arena;
    Sketch *sketch = propose(proposals, 1);
    if (sketch)
        pin_knob(arena, sketch, knob->name, arena_format(arena, "%zu", value));
}

/* At its least a knob sends every row down the rare path, and at its default none. */
void vary_knobs(Proposals *proposals, const Testimony *testimony)
{
    (void)testimony;
    for (Knob knob = 0; knob < KNOB_COUNT; knob++) {
        const KnobDefinition *definition = knob_definition(knob);
        propose_knob(proposals, definition, definition->default_value);
        propose_knob(proposals, definition, definition->least);
    }
}
