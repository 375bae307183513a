/* One aggregate of an aggregator: its FILTER, DISTINCT and ORDER BY, and then its accumulator. */
#pragma once

#include "dist/exec/core.h"
#include "sql/expr/aggregate.h"

typedef struct RunningAggregate RunningAggregate;

/* Decodes all but whether the arguments' types suit the call. 08P01 for a bad spec. */
Error *check_aggregate(const Processor *processor, const AggregateSpec *spec, TypeIdList types,
                       Aggregate *aggregate);

/* For the processor's input. Borrows the aggregate. Its state and its errors live in `arena`. */
RunningAggregate *running_aggregate_create(Processor *processor, Arena *arena,
                                           const Aggregate *aggregate);

const Accumulator *running_aggregate_accumulator(const RunningAggregate *running);

/* Adds each row to `groups[row]`, which is below `group_count`. */
Error *running_aggregate_add(RunningAggregate *running, Arena *scratch, const Batch *batch,
                             const uint32_t *groups, size_t group_count);

/* A value for each group. Call it once. */
Error *running_aggregate_finish(RunningAggregate *running, size_t group_count, Vector *result);
