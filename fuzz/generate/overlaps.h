/*
 * Rounds whose clients keep to a timetable, so that one's work falls inside another's transaction.
 * Free-running clients seldom line up in that way. See spec/workloads.md.
 */
#pragma once

#include "fuzz/generate/generator.h"

/*
 * Writers on other gateways than `changer`, each stalled at some step of its first transaction.
 * Gives the time in milliseconds at which a client on `changer` should start to change the schema.
 */
int overlaps_write_stalled_writers(Draft *draft, const Generator *generator, void *state,
                                   int changer);

/* Writers that change old rows while a build of an index, on `builder`, stalls at some step. */
void overlaps_write_overtakers(Draft *draft, const Generator *generator, void *state, int builder);

/* Transactions that idle between their read and their write, beside open and committing writers. */
void overlaps_write_idlers(Draft *draft, const Generator *generator, void *state);
