#include "harness/oracle/flow_set.h"

#include "base/random.h"

/* What points at the flow's member, or else the end of its bucket. */
static FlowMember **link_to(const FlowSet *set, int64_t flow)
{
    FlowMember **link = &set->buckets[random_scramble((uint64_t)flow) & (set->bucket_count - 1)];
    while (*link && (*link)->flow != flow)
        link = &(*link)->next_in_bucket;
    return link;
}

static void grow(FlowSet *set, Arena *arena)
{
    set->bucket_count = MAX(8, 2 * set->bucket_count);
    set->buckets = NEW_ARRAY(arena, FlowMember *, set->bucket_count);
    for (FlowMember *member = set->oldest; member; member = member->newer) {
        member->next_in_bucket = NULL;
        *link_to(set, member->flow) = member;
    }
}

FlowMember *flow_set_find(const FlowSet *set, int64_t flow)
{
    return set->count > 0 ? *link_to(set, flow) : NULL;
}

FlowMember *flow_set_add(FlowSet *set, Arena *arena, int64_t flow)
{
    if (set->count == set->bucket_count)
        grow(set, arena);
    FlowMember **link = link_to(set, flow);
    if (*link)
        return *link;

    FlowMember *member = set->unused ? set->unused : NEW(arena, FlowMember);
    set->unused = member->next_in_bucket;
    *member = (FlowMember){.flow = flow, .older = set->newest};
    *(set->newest ? &set->newest->newer : &set->oldest) = member;
    set->newest = *link = member;
    set->count++;
    return member;
}

bool flow_set_remove(FlowSet *set, int64_t flow)
{
    FlowMember *member = flow_set_find(set, flow);
    if (!member)
        return false;
    *link_to(set, flow) = member->next_in_bucket;
    *(member->older ? &member->older->newer : &set->oldest) = member->newer;
    *(member->newer ? &member->newer->older : &set->newest) = member->older;
    member->next_in_bucket = set->unused;
    set->unused = member;
    set->count--;
    return true;
}

void flow_set_clear(FlowSet *set)
{
    while (set->oldest)
        flow_set_remove(set, set->oldest->flow);
}
