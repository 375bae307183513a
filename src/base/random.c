#include "base/random.h"

uint64_t random_next(RandomStream *stream)
{
    return random_mix(stream->seed, stream->drawn++);
}

uint64_t random_below(RandomStream *stream, uint64_t bound)
{
    ASSERT(bound > 0);
    return random_next(stream) % bound;
}
