/*
 * Names for decisions. A decision's key depends on its site, on the label of the fiber that makes
 * it and on how often that fiber has been there, and on nothing that other fibers did. So deleting
 * one statement of a test leaves the decisions of the others alone.
 */
#pragma once

#include "base/bytes.h"
#include "base/random.h"

enum {
    CHOICE_COUNTERS = 64
};

/* Start one with `Chooser chooser = {.label = label}`. */
typedef struct Chooser {
    uint64_t label;

    /* By the hash of the site. Sites that share a counter still get distinct keys. */
    uint32_t occurrences[CHOICE_COUNTERS];
} Chooser;

static inline uint64_t choice_site(const char *name)
{
    return bytes_hash(bytes_of_text(name), 0);
}

/* The key of the next decision at `site`. A key also serves as the label of a new fiber. */
static inline uint64_t choice_next_key(Chooser *chooser, uint64_t site)
{
    uint32_t occurrence = chooser->occurrences[site % CHOICE_COUNTERS]++;
    return random_mix(chooser->label, site + occurrence);
}

/*
 * Turns random bits into a number from `least`, which is positive, to `most`. Each doubling is as
 * likely as any other, so that small and large numbers both occur.
 */
static inline uint64_t choice_spread(uint64_t bits, uint64_t least, uint64_t most)
{
    ASSERT(0 < least && least <= most);
    uint32_t doubling_count = 64 - (uint32_t)__builtin_clzll(most / least);
    uint64_t low = least << ((uint16_t)bits % doubling_count);
    uint64_t width = MIN(low, most - low + 1);
    return low + (bits >> 16) % width;
}
