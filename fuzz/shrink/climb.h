/* Applies the passes that raise the share of seeds under which the current file fails. */
#pragma once

#include "fuzz/shrink/search.h"

typedef enum Reach {
    CLIMB_BY_SETTINGS = 1 << 0,   /* which hold whatever becomes of the records */
    CLIMB_BY_DIRECTIVES = 1 << 1, /* and turns, which fit only the records as they are */
    CLIMB_BY_POINTS = 1 << 2,     /* the few directives that count no events */
    CLIMB_BY_REPEATING = 1 << 3,
} Reach;

/* Writes into the file what its failing seed decided. */
void search_state_decisions(Search *search);

/* The same for when each client spoke, which helps only to keep that seed failing. */
bool search_state_times(Search *search);

/* Puts a list of the faults that struck in the place of a level. */
void search_list_faults(Search *search);

/* Tries to do without the transactions of clients that had no part in the failure. */
void search_keep_culprits(Search *search);

/* Tries each pass of those reaches, until the file is robust. Returns whether any gained. */
bool search_climb(Search *search, unsigned reaches);

/* Has later climbs try again what gained nothing, and take more pains over it. */
void search_persist(Search *search);

/*
 * Scripts what the seed still decides of faults and of the order of clients. That may lower the
 * share, which later passes can then raise further, but leaves a robust file so.
 */
bool search_leap(Search *search);
