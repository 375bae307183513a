/* All that a physical plan depends on besides the query and the cluster. */
#pragma once

#include "dist/plan/recommend.h"

/* The ways in which rows that belong together can meet, in the order of `distsql_exchange`. */
typedef enum Exchange {
    EXCHANGE_AUTO,
    EXCHANGE_IN_PLACE,
    EXCHANGE_GATHER,
    EXCHANGE_HASH,
    EXCHANGE_BROADCAST,
    EXCHANGE_SKEW,
} Exchange;

/* Where an index join or a lookup join runs, in the order of `distsql_index_join`. */
typedef enum LookupPlace {
    LOOKUP_AUTO,
    LOOKUP_AT_INDEX,
    LOOKUP_AT_GATEWAY,
    LOOKUP_AT_OWNER,
} LookupPlace;

typedef struct PlannerOptions {
    DistributionMode mode;
    bool is_classic;
    Exchange exchange;
    LookupPlace lookup_place;
    uint64_t whim; /* unless 0, it makes the choices that are otherwise made by cost */
} PlannerOptions;
