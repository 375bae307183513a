/* What directives wait for: the events of `at=` and `until=`, and a fault's first effect. */
#pragma once

#include "harness/script/arguments.h"
#include "harness/script/glossary.h"
#include "host/sim/faults.h"

/* `KIND[@NODE]`, then any `FIELD=VALUE` and `nth=N`. Leaves `*pattern` alone if it is not given. */
Error *argument_event(const Arguments *arguments, const char *key, const EventPattern **pattern);

/* `KIND[@NODE]` alone. `*event` gets the kind's entry in the glossary. */
Error *word_read_event(const Arguments *arguments, Bytes word, EventPattern *pattern,
                       const Term **event);

TextList event_field_names(Arena *arena, const Term *event);

/* A directive's progress in one run. Any part may be absent. */
typedef struct Cue {
    const Record *record;
    const EventPattern *at;
    Trigger *start; /* of `at`, unless it has an injection */
    Injection *injection;
    EventPattern effect; /* the events that are nearest to what the injection acts on */
    const EventPattern *until;
    Trigger *end;
    bool ends_in_time; /* its injection has a duration */
} Cue;

typedef struct Cues Cues;

Cues *cues_create(Arena *arena);
void cues_add(Cues *cues, Cue cue);
void cues_observe(Cues *cues, const Event *event);

/* Optional ones do not count. */
bool cues_are_waiting(Cues *cues);

/* Whether any optional one has yet to lapse. */
bool cues_have_optional(const Cues *cues);
void cues_lapse(Cues *cues);

bool cues_have_fault_in_force(const Cues *cues);

typedef struct MissedCue {
    const Record *record;
    Bytes explanation; /* lines */
} MissedCue;

typedef LIST(MissedCue) MissedCueList;

/* Gives up on those that still wait, and says what happened instead. */
MissedCueList cues_abandon(Cues *cues, Arena *arena);
