/* The results of `orrery conform` by level and by clause, from which every report is made. */
#pragma once

#include "cli/conform_options.h"
#include "harness/conform/clauses.h"

/* Some results. Each is counted under its verdict, and may be known or new as well. */
typedef struct Pile {
    const char *name;
    LIST(const CaseResult *) results;
    size_t counts[VERDICT_COUNT];
    size_t known_count;
    size_t new_count;           /* of those that fail the run */
    const CaseResult *smallest; /* of the worst of them, the one with the shortest example */
} Pile;

typedef LIST(Pile) PileList;

typedef struct ConformSummary {
    const ConformOptions *options;
    const char *target; /* a line about it */
    const Needs *needs;
    Pile all;
    PileList levels;  /* in their usual order */
    PileList clauses; /* by family and number; results that cite none come last, by level */
    TextList anomalies;
    TextList mended; /* the ids of known differences that have passed */
    TextList notes;  /* lines */
} ConformSummary;

void pile_add(Pile *pile, Arena *arena, const CaseResult *result);

/* Fills in the piles, the anomalies and what is mended. Borrows the results. */
void summary_count(ConformSummary *summary, Arena *arena, CaseResultList results);

/* As in "met", for a level that the options claim. Otherwise NULL. */
const char *summary_claim(const ConformSummary *summary, const Pile *level);

/* "required", "Orrery's own choice", or NULL for a pile that is no clause's. */
const char *pile_mark(const Pile *pile);

/* "PATH:LINE: REASON", and the layout. */
const char *result_heading(Arena *arena, const CaseResult *result);

/* The command that repeats it. */
const char *result_repeat(Arena *arena, const ConformSummary *summary, const CaseResult *result);

/* Whether it is the isolation level, and some of its cases ran. */
bool level_saw_transactions(const Pile *level);
