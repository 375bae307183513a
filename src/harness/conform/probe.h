/* What a target has, of the types, features and protocol modes that cases can need. */
#pragma once

#include "harness/conform/examiner.h"

typedef struct Need {
    const char *name;
    const Script *script;   /* NULL for one that the program itself probes */
    const Section *section; /* likewise */
    bool is_probed;
    Examination finding; /* then: a pass if the target has it, and a failure only for an incident */
} Need;

typedef LIST(Need *) NeedList;

typedef struct Needs {
    Arena *arena;
    NeedList all; /* in the order of their definitions */
    Map by_name;
} Needs;

/* The program's own and the installed suite's. They live in `arena`. */
Error *needs_read(Arena *arena, Needs *needs);

/* Adds those that a script defines, in place of any of their names. The script is borrowed. */
void needs_add(Needs *needs, const Script *script);

/* Fails, with path and line, if a heading of the script names one that is not defined. */
Error *needs_check(const Needs *needs, Arena *arena, const Script *script);

/* Probes those of the names that are not probed yet. Gives the first that is lacking, or NULL. */
const Need *needs_probe(Needs *needs, Site *site, Examiner *examiner, TextList names);

/* False unless it was probed and found. */
bool needs_are_met(const Needs *needs, const char *name);
