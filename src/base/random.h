/* Reproducible pseudo-random numbers. Engine code asks its host instead: see runtime_choose. */
#pragma once

#include "base/common.h"

/* SplitMix64's output function, a permutation of the 64-bit numbers. */
static inline uint64_t random_scramble(uint64_t bits)
{
    bits += UINT64_C(0x9e3779b97f4a7c15);
    bits = (bits ^ bits >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    bits = (bits ^ bits >> 27) * UINT64_C(0x94d049bb133111eb);
    return bits ^ bits >> 31;
}

/* Folds `value` into `state`, so that every bit of either affects every bit of the result. */
static inline uint64_t random_mix(uint64_t state, uint64_t value)
{
    return random_scramble(random_scramble(state) ^ value);
}

/* Start one with `RandomStream stream = {.seed = seed}`. */
typedef struct RandomStream {
    uint64_t seed;
    uint64_t drawn;
} RandomStream;

uint64_t random_next(RandomStream *stream);

/* From 0 up to but not including `bound`, which is positive. */
uint64_t random_below(RandomStream *stream, uint64_t bound);
