/* What a node tells its peers of the work that it takes. Zeroed, it takes no flow. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct NodeTraits {
    uint32_t oldest_flow_version;
    uint32_t flow_version; /* the newest, and that of its own plans */
    bool is_draining;      /* of flows */
    bool is_leaving;       /* it gives its leases away, and takes no replica */
} NodeTraits;
