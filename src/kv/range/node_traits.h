/* What a node tells its peers of the flows that it takes. Zeroed, it takes none. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct NodeTraits {
    uint32_t oldest_flow_version;
    uint32_t flow_version; /* the newest, and that of its own plans */
    bool is_draining;
} NodeTraits;
