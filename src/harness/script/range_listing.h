/* What the `ranges` directive prints. */
#pragma once

#include "harness/oracle/replicas.h"
#include "server/session/placement.h"

/* What it can say of a range, besides its bounds. */
extern const TextList range_fact_names;

/* A line for each range that holds part of the index. `facts` are positions among the names. */
Bytes range_listing(Arena *arena, ClusterReport report, const IndexKeys *index, IndexList facts);
