/* Sizes that the seed varies, so that a few rows reach the paths that otherwise need millions. */
#pragma once

#include "runtime/runtime.h"

typedef enum Knob {
    KNOB_BATCH_ROWS,        /* most rows in a batch that a processor makes */
    KNOB_CHANNEL_DEPTH,     /* batches that a stream holds before its producer waits */
    KNOB_SCAN_PAGE_ROWS,    /* most rows that one request of a scan returns */
    KNOB_RANGE_BYTES,       /* the size at which a range splits */
    KNOB_LOG_ENTRIES,       /* applied entries that a Raft log keeps before it is truncated */
    KNOB_LOG_WINDOW_BYTES,  /* of entries in flight from a leader to one member */
    KNOB_STORE_CACHE_BYTES, /* the size of a store's cache, from when it opens */
    KNOB_BEST_PLAN_PERCENT, /* of statements; a whim varies the plans of the rest */
    KNOB_FLOW_SLOTS,        /* flows that a node runs at once for other gateways */
    KNOB_FLOW_QUEUE,        /* flows that may wait for a slot */
    KNOB_MEMORY_BUDGET,     /* bytes that a flow holds before it spills */
    KNOB_COUNT,
} Knob;

typedef struct KnobDefinition {
    const char *name;
    size_t default_value;

    /* The seed chooses between these. */
    size_t least;
    size_t most;

    /* `least` rises to one for each so many bytes of data, so that big files stay quick. */
    size_t data_bytes_per_unit;
} KnobDefinition;

const KnobDefinition *knob_definition(Knob knob);

/* False if no knob has that name. */
bool knob_find(const char *name, Knob *knob);

/* May change between statements, never within one. */
size_t knob_value(const Runtime *runtime, Knob knob);
