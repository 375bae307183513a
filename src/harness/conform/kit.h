/* A run of cases on a target: which are chosen, and the verdict on each. See spec/conformance.md.
 */
#pragma once

#include "harness/conform/onlooker.h"
#include "harness/conform/probe.h"

#define FILES_LEVEL "files"

/* Its texts can be printed as they are. */
typedef struct CaseResult {
    const char *id;    /* LEVEL/FILE/NAME */
    const char *name;  /* NULL unless it is a case */
    const char *level; /* or "needs" for a probe, and FILES_LEVEL for a file without cases */
    const char *path;
    size_t line;
    TextList clauses;
    CaseVerdict verdict;
    const char *reason;  /* unless it passed */
    const char *details; /* these two are NULL unless the target answered otherwise */
    const char *example;
    const char *layout;  /* under which it did worst, or NULL */
    const char *anomaly; /* that it saw, or NULL */
    bool is_against;     /* it fails the run, unless it is known */
    bool is_known;
} CaseResult;

typedef LIST(CaseResult) CaseResultList;

typedef struct KitOptions {
    bool claims[LEVEL_COUNT]; /* with none, all levels run and none is claimed */
    TextList names;           /* of the cases that are wanted, or their ids; with none, all */
    bool is_strict;           /* Orrery's own choices are required too */
    Isolation isolation;
    Profile profile; /* with no layout, tables stay as the target makes them */
} KitOptions;

typedef struct Kit {
    Arena *arena;
    KitOptions options;
    Onlooker onlooker;
    Needs needs;
    Site *site; /* these two while it is open */
    Examiner *examiner;
    CaseResultList results;
} Kit;

/* The cases of a script that the options ask for. */
SectionList kit_choose(const Kit *kit, Arena *arena, const Script *script);

const char *case_id(Arena *arena, const Script *script, const Section *section);

/* Probes what the script's chosen cases need and what it defines. An incident becomes a result. */
void kit_probe(Kit *kit, const Script *script);

/* Adds a result for each chosen case, unless a signal comes. An error means that no more can run.
 */
Error *kit_run(Kit *kit, const Script *script);
