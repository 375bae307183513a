/* Checks the events of a run against the invariants of spec/invariants.md. It sees nothing else. */
#pragma once

#include "runtime/event.h"

typedef struct Invariants Invariants;

/* It lives in `arena`. */
Invariants *invariants_create(Arena *arena, uint32_t node_count);

/* Takes every event of the run, in order. The text of its kind must outlive the checker. */
void invariants_observe(Invariants *invariants, const Event *event);

/* XX000 for the first violation so far, naming the invariant and the event; or NULL. */
const Error *invariants_violation(const Invariants *invariants);

/* Whether that is one of replication, after which the ranges may do anything or nothing. */
bool invariants_forbid_going_on(const Invariants *invariants);

/* The first violation, once every node is up and at rest, when nothing may be left open. */
const Error *invariants_finish(Invariants *invariants);
