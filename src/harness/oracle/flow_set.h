/* Flows by id, in the order in which they were added. Each step takes constant time on average. */
#pragma once

#include "base/arena.h"

typedef struct FlowMember {
    int64_t flow;
    void *value;
    struct FlowMember *older;
    struct FlowMember *newer;
    struct FlowMember *next_in_bucket;
} FlowMember;

/* Zeroed, it is empty. Its memory goes by the most members that it has had at once. */
typedef struct FlowSet {
    size_t count;
    FlowMember *oldest;
    FlowMember *newest;
    FlowMember *unused;
    FlowMember **buckets;
    size_t bucket_count;
} FlowSet;

/* NULL if the flow is not in the set. */
FlowMember *flow_set_find(const FlowSet *set, int64_t flow);

/* The flow's member, with a NULL value if it is new. `arena` is the same in every call. */
FlowMember *flow_set_add(FlowSet *set, Arena *arena, int64_t flow);

/* Whether it was there. */
bool flow_set_remove(FlowSet *set, int64_t flow);

void flow_set_clear(FlowSet *set);
