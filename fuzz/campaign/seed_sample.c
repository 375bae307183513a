#include "fuzz/campaign/seed_sample.h"

/* FUZZ-28 */
void seed_sample_add(SeedSample *sample, uint64_t seed)
{
    for (size_t i = 0; i < sample->count; i++) {
        uint64_t held = sample->items[i];
        if (held == seed)
            return;
        sample->items[i] = MIN(held, seed);
        seed = MAX(held, seed);
    }
    if (sample->count < MOST_SAMPLED_SEEDS)
        sample->items[sample->count++] = seed;
}

void seed_sample_add_all(SeedSample *sample, SeedSample more)
{
    for (size_t i = 0; i < more.count; i++)
        seed_sample_add(sample, more.items[i]);
}
