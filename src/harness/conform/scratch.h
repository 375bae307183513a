/*
 * The place on the target where one file runs: a database and a superuser that stand in for those
 * of a new cluster, and whatever roles and databases the file adds.
 */
#pragma once

#include "harness/conform/venue.h"
#include "harness/script/script.h"

typedef struct Scratch Scratch;

/* Connects as the URL says. `*scratch` lives in `arena`, and on success must be closed. */
Error *scratch_open(Arena *arena, const Target *target, Scratch **scratch);
void scratch_close(Scratch *scratch);

/* Fails if the file could act on a role or a database that the server has of its own. */
Error *scratch_admit(Scratch *scratch, Arena *arena, const Script *script);

/* For a file that was admitted. Whether or not the first succeeds, the second must follow. */
Error *scratch_create(Scratch *scratch, Arena *arena);
Error *scratch_remove(Scratch *scratch, Arena *arena, const Script *script);

/* The word `orrery` stands for the database and the superuser there. */
Venue *scratch_venue(Scratch *scratch);
