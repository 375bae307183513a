#include "kv/range/rest.h"

#include "kv/range/chores.h"
#include "runtime/knob.h"

void rest_stir(Replica *replica)
{
    Ranges *ranges = replica->ranges;
    if (replica->stirred_place > 0 || replica->is_destroyed)
        return;
    APPEND(ranges->arena, &ranges->stirred, replica);
    replica->stirred_place = ranges->stirred.count;
}

void rest_stir_all(Ranges *ranges)
{
    EACH_REPLICA(replica, ranges)
        rest_stir(replica);
}

void rest_forget(Replica *replica)
{
    ReplicaList *stirred = &replica->ranges->stirred;
    if (replica->stirred_place == 0)
        return;
    Replica *last = stirred->items[--stirred->count];
    stirred->items[replica->stirred_place - 1] = last;
    last->stirred_place = replica->stirred_place;
    replica->stirred_place = 0;
}

static bool is_at_rest(const Replica *replica)
{
    return raft_is_quiet(replica->raft) && !raft_has_work(replica->raft) &&
           replica->state->usage->intents == 0 && chores_are_done(replica);
}

bool rest_holds_for_replicas(Ranges *ranges)
{
    uint64_t range_bytes = knob_value(ranges->runtime, KNOB_RANGE_BYTES);
    if (range_bytes != ranges->rest_range_bytes)
        rest_stir_all(ranges);
    ranges->rest_range_bytes = range_bytes;
    for (size_t i = ranges->stirred.count; i-- > 0;) {
        Replica *replica = ranges->stirred.items[i];
        ranges->rest_test_count++;
        if (!is_at_rest(replica))
            return false;
        if (replica->pins == 1) /* its node's own: no fiber is in the middle of changing it */
            rest_forget(replica);
    }
    return true;
}
