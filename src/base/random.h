/* Reproducible pseudo-random numbers. Engine code asks its host instead: see runtime_choose. */
#pragma once

#include "base/common.h"

/* Folds `value` into `state`, so that every bit of either affects every bit of the result. */
uint64_t random_mix(uint64_t state, uint64_t value);

/* Start one with `RandomStream stream = {.seed = seed}`. */
typedef struct RandomStream {
    uint64_t seed;
    uint64_t drawn;
} RandomStream;

uint64_t random_next(RandomStream *stream);

/* From 0 up to but not including `bound`, which is positive. */
uint64_t random_below(RandomStream *stream, uint64_t bound);
