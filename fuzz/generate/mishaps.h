/* Optional directives that strike a round of clients at named events. See spec/workloads.md. */
#pragma once

#include "fuzz/generate/draft.h"

/* The kinds of moment and of fault that one scenario favours. */
typedef struct Mishaps Mishaps;

/* What the directives can count on in the next `check`. */
typedef struct Round {
    LIST(int) gateways; /* of its clients, each of which runs about `length` transactions */
    int length;
    bool changes_schema;
    const char *table; /* whose keys are from 1 to `last_key` */
    int last_key;
} Round;

Mishaps *mishaps_draw(Draft *draft);

/* Changes of ranges and, unless the draft is to have none, faults. */
void mishaps_write(Draft *draft, const Mishaps *mishaps, const Round *round);

/* An EVENT for `at=` that is likely to come in the round. */
const char *mishaps_draw_event(Draft *draft, const Mishaps *mishaps, const Round *round);
