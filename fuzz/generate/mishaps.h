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

Mishaps *mishaps_draw(Draft *draft, bool changes_schema);

/* Faults, cancellations and changes of ranges. A draft that is to have no faults gets none of them.
 */
void mishaps_write(Draft *draft, const Mishaps *mishaps, const Round *round);
