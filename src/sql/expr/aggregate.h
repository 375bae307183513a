/* Aggregate functions, and their running state for many groups at once. */
#pragma once

#include "sql/types/batch.h"

/* The numbers are sent between nodes. */
typedef enum AggregateKind {
    AGGREGATE_COUNT_ROWS = 0, /* count(*), the only one with no argument */
    AGGREGATE_COUNT = 1,
    AGGREGATE_SUM = 2,
    AGGREGATE_AVG = 3,
    AGGREGATE_MIN = 4,
    AGGREGATE_MAX = 5,
    AGGREGATE_SUM_BIGINT = 6, /* merges partial counts and integer sums; not callable from SQL */
    AGGREGATE_KIND_COUNT,
} AggregateKind;

const char *aggregate_name(AggregateKind kind);

/* The aggregate of one argument that SQL calls `name`, if there is one. */
bool aggregate_named(const char *name, AggregateKind *kind);

/* TYPE_UNKNOWN if the aggregate does not take such an argument. */
TypeId aggregate_result_type(AggregateKind kind, TypeId argument);

typedef struct Accumulator Accumulator;

/* The state, and any error, live in `arena`. It grows with the groups, not with the rows. */
Accumulator *accumulator_create(Arena *arena, AggregateKind kind, TypeId argument);

/* Adds each selected row of `input` (NULL for count(*)) to `groups[row]`, below `group_count`. */
Error *accumulator_add(Accumulator *accumulator, const Vector *input, Selection selection,
                       const uint32_t *groups, size_t group_count);

/* A value for each group. One that got no rows has the aggregate of nothing. */
Error *accumulator_finish(Accumulator *accumulator, size_t group_count, Vector *result);
