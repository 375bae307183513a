/* The keys that events carry, so that a trace shows how rows were merged and routed. FLOW-26 */
#pragma once

#include "sql/types/batch.h"

enum {
    MOST_SAMPLED_ROWS = 16,
    SAMPLED_KEY_BYTES = 24,
    SAMPLED_DIGEST_BYTES = 8,
};

/* Of rows spread from the first to the last, each key cut or padded to SAMPLED_KEY_BYTES. */
Bytes sample_keys(Arena *arena, const Batch *batch, Ordering ordering);

/* Of the same rows, a digest of each whole key, which owes nothing to the routers' own hash. */
Bytes sample_key_digests(Arena *arena, const Batch *batch, Ordering columns);
