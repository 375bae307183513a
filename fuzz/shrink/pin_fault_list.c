#include <string.h>

#include "fuzz/shrink/pinnings.h"
#include "fuzz/shrink/seeded_faults.h"
#include "harness/script/glossary.h"

static void propose_list(Proposals *proposals, TextList names, const char *pace)
{
    Sketch *sketch = propose(proposals, 1);
    if (!sketch)
        return;
    sketch_set(proposals->arena, sketch, "pace", pace);
    faults_list(proposals->arena, sketch, names);
}

static TextList values_met(Arena *arena, const Story *story, const char *kind, const char *field)
{
    TextList values = {0};
    EACH(event, story->events) {
        const char *value = event_is(event, kind) ? event_value(arena, event, field) : NULL;
        if (value && !texts_include(values, value) && !phrase_is(value, "point suspend"))
            APPEND(arena, &values, value);
    }
    return values;
}

/* The more there are, the slower the pace, or else no work would get done. */
void state_fault_list(Proposals *proposals, const Testimony *testimony)
{
    Arena *arena = proposals->arena;
    if (!faults_are_seeded(arena, proposals->base) || faults_listed(arena, proposals->base).count)
        return;
    const Story *story = &testimony->failing.items[0];
    TextList kinds = values_met(arena, story, "fault-struck", "fault");
    TextList points = values_met(arena, story, "fault-fired", "point");
    propose_list(proposals, (TextList){0}, NULL);
    propose_list(proposals, kinds, "3");
    propose_list(proposals, points, "4");
    EACH(point, points)
        APPEND(arena, &kinds, *point);
    propose_list(proposals, kinds, "5");
}

/* One more point may widen the window that the failure needs. */
void vary_fault_list(Proposals *proposals, const Testimony *testimony)
{
    (void)testimony;
    Arena *arena = proposals->arena;
    TextList names = faults_listed(arena, proposals->base);
    if (names.count == 0)
        return;
    propose_list(proposals, names, NULL);
    propose_list(proposals, names, "4");
    TermList points = glossary_list(arena, TOPIC_FAULT_POINTS);
    EACH(point, points) {
        TextList longer = LIST_COPY(arena, names);
        APPEND(arena, &longer, (*point)->name);
        if (!texts_include(names, (*point)->name) && strstr((*point)->name, "/slow-"))
            propose_list(proposals, longer, phrase_value(arena, proposals->base->cluster, "pace"));
    }
}
