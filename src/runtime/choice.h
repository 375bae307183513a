/*
 * Names for decisions. A decision's key depends on its site, on the label of the fiber that makes
 * it and on how often that fiber has been there, and on nothing that other fibers did. So deleting
 * one statement of a test leaves the decisions of the others alone.
 */
#pragma once

#include "base/common.h"

enum {
    CHOICE_COUNTERS = 64
};

/* Start one with `Chooser chooser = {.label = label}`. */
typedef struct Chooser {
    uint64_t label;

    /* By the hash of the site. Sites that share a counter still get distinct keys. */
    uint32_t occurrences[CHOICE_COUNTERS];
} Chooser;

/* The key of the next decision at `site`. A key also serves as the label of a new fiber. */
uint64_t choice_next_key(Chooser *chooser, const char *site);

/*
 * Turns random bits into a number from `least`, which is positive, to `most`. Each doubling is as
 * likely as any other, so that small and large numbers both occur.
 */
uint64_t choice_spread(uint64_t bits, uint64_t least, uint64_t most);
