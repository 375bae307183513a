/* The lowest of some seeds, which are the same in whatever order or shards they come. */
#pragma once

#include "base/common.h"

enum {
    MOST_SAMPLED_SEEDS = 8,
};

typedef struct SeedSample {
    uint64_t items[MOST_SAMPLED_SEEDS]; /* ascending and distinct */
    size_t count;
} SeedSample;

void seed_sample_add(SeedSample *sample, uint64_t seed);
void seed_sample_add_all(SeedSample *sample, SeedSample more);
