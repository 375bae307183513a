#include "runtime/choice.h"

#include "base/bytes.h"
#include "base/random.h"

uint64_t choice_next_key(Chooser *chooser, const char *site)
{
    uint64_t site_hash = bytes_hash(bytes_of_text(site), 0);
    uint32_t occurrence = chooser->occurrences[site_hash % CHOICE_COUNTERS]++;
    return random_mix(chooser->label, site_hash + occurrence);
}

uint64_t choice_spread(uint64_t bits, uint64_t least, uint64_t most)
{
    ASSERT(0 < least && least <= most);
    uint32_t doubling_count = 64 - (uint32_t)__builtin_clzll(most / least);
    uint64_t low = least << ((uint16_t)bits % doubling_count);
    uint64_t width = MIN(low, most - low + 1);
    return low + (bits >> 16) % width;
}
