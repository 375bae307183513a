/* Checks the events of a run against the invariants of spec/invariants.md. It sees nothing else. */
#pragma once

#include "harness/oracle/invariant_parts.h"
#include "runtime/event.h"

enum {
    MOST_VOTERS = 8 /* of a range */
};

typedef struct Invariants Invariants;

/* It lives in `arena`. */
Invariants *invariants_create(Arena *arena, uint32_t node_count);

/* How one invariant has fared. */
typedef struct InvariantTally {
    uint64_t event_count; /* of those that could have broken it */
    uint64_t last_event;
    const char *violation;    /* the first, or NULL */
    uint64_t violating_event; /* its id, or 0 if it was found at rest */
    NodeId violating_node;
} InvariantTally;

/*
 * For a trace that may lack events. Before the first, has the checker pass over the parts that are
 * excused, and go on after a violation. The tallies, by invariant, live as long as it does.
 */
const InvariantTally *invariants_survey(Invariants *invariants, const bool is_excused[PART_COUNT]);

/* Takes every event of the run, in order. The text of its kind must outlive the checker. */
void invariants_observe(Invariants *invariants, const Event *event);

/* XX000 for the first violation so far, naming the invariant and the event; or NULL. */
const Error *invariants_violation(const Invariants *invariants);

/* Whether that is one of replication, after which the ranges may do anything or nothing. */
bool invariants_forbid_going_on(const Invariants *invariants);

/* Whether a post that must arrive is on its way. A cluster can be at rest all the same. */
bool invariants_expect_post(const Invariants *invariants);

/* The first violation, once every node is up and at rest, when nothing may be left open. */
const Error *invariants_finish(Invariants *invariants);
