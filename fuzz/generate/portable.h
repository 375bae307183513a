/* Scenarios for another engine, which keep within what that has. See spec/fuzzing-engines.md. */
#pragma once

#include "fuzz/generate/scenario.h"
#include "fuzz/generate/sql_draft.h"

typedef struct Repertoire {
    TextList lacking; /* the names of needs */
    SqlLimits limits;
    TextList barred_phrases;
} Repertoire;

/* The needs of the conformance suite that bear on what is generated. */
TextList repertoire_needs(Arena *arena);

/* With every function. Borrows the list. */
Repertoire repertoire_without(Arena *arena, TextList lacking);

/* NULL if the workload of that name can run, and else the reason. */
const char *repertoire_obstacle(Arena *arena, const Repertoire *repertoire, const char *workload);

/* Its text is a group with no set-up, and one case. Only the options' workload counts. */
Scenario portable_scenario(Arena *arena, const Repertoire *repertoire,
                           const ScenarioOptions *options, uint64_t seed);
