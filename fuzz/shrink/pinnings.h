/* The passes that take a failure out of the seed's hands. Each is in a file of its own. */
#pragma once

#include "fuzz/shrink/proposals.h"
#include "fuzz/shrink/story.h"

/* Runs of the sketch that is to be pinned. */
typedef struct Testimony {
    StoryList failing; /* at least one, and the first is that of `failing_block` */
    StoryList passing;
} Testimony;

/* The likeliest proposals come first, and all have the size 1. */
typedef void Pinning(Proposals *proposals, const Testimony *testimony);

/* These say what the first failing seed decided. */
Pinning state_knobs;
Pinning state_routing; /* the gateway and `distsql` */
Pinning state_layouts;
Pinning state_times; /* at which clients spoke */
Pinning state_fault_list;

/* These try what might make the failure likelier. */
Pinning vary_knobs;
Pinning vary_routing;
Pinning vary_layouts;
Pinning vary_plans;
Pinning vary_rows;
Pinning vary_fault_list;
Pinning direct_faults; /* in place of seeded ones, at the events where those struck */
Pinning direct_points; /* likewise */
Pinning direct_range_changes;
Pinning strike_at_landmarks; /* with one outage or reset, in place of the nemesis */
Pinning stall_at_landmarks;  /* shortly before the failure, to widen its window */
Pinning add_points;
Pinning loosen_directives; /* by dropping their conditions */
Pinning vary_cues;         /* of the directives that are there */
Pinning order_clients;     /* by turns */
Pinning preempt_clients;
Pinning keep_culprits; /* with turns and without */
Pinning order_events;  /* as in the failing runs, where passing ones differ */
Pinning repeat_race;

void pin_knob(Arena *arena, Sketch *sketch, const char *name, const char *value);

/* Proposes one more argument of the cluster line, or another value for it. */
void propose_setting(Proposals *proposals, const char *key, const char *value);

/* Proposes one more directive, before the block. */
void propose_directive(Proposals *proposals, size_t block, const char *directive);
