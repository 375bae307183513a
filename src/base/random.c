#include "base/random.h"

/* SplitMix64's output function, a permutation of the 64-bit numbers. */
static uint64_t scramble(uint64_t bits)
{
    bits += UINT64_C(0x9e3779b97f4a7c15);
    bits = (bits ^ bits >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    bits = (bits ^ bits >> 27) * UINT64_C(0x94d049bb133111eb);
    return bits ^ bits >> 31;
}

uint64_t random_mix(uint64_t state, uint64_t value)
{
    return scramble(scramble(state) ^ value);
}

uint64_t random_next(RandomStream *stream)
{
    return random_mix(stream->seed, stream->drawn++);
}

uint64_t random_below(RandomStream *stream, uint64_t bound)
{
    ASSERT(bound > 0);
    return random_next(stream) % bound;
}
