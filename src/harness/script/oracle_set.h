/* The oracles that a run may ask for. See spec/oracles.md. */
#pragma once

#include "base/bytes.h"
#include "base/error.h"

typedef enum Oracle {
    ORACLE_MODEL = 1 << 0,
    ORACLE_PLACEMENT = 1 << 1,
    ORACLE_PLANS = 1 << 2,
    ORACLE_PARTITIONS = 1 << 3,
    ORACLE_FRESH = 1 << 4,
    EVERY_ORACLE = (1 << 5) - 1,
} Oracle;

typedef uint32_t OracleSet;

/* Adds the oracle with that name, or every one for "all". */
Error *oracles_add(Arena *arena, Bytes name, OracleSet *oracles);

/* Their names, with commas between them. */
const char *oracles_text(Arena *arena, OracleSet oracles);
