#include "kv/range/administer.h"

#include "kv/range/changes.h"
#include "kv/range/chores.h"
#include "runtime/event.h"

#define SETTLING_PATIENCE (1 * SECONDS)

static bool await(Replica *replica, bool (*holds)(const Replica *), const char *what)
{
    Nanoseconds deadline = runtime_now(replica->ranges->runtime) + SETTLING_PATIENCE;
    while (raft_leader(replica->raft) == replica->id && !holds(replica) &&
           replica_await_turn(replica, what, deadline))
        continue;
    return replica_is_serving(replica) && holds(replica);
}

static bool can_change(const Replica *replica)
{
    return replica_is_serving(replica) && !change_is_pending(replica);
}

static bool is_settled(const Replica *replica)
{
    return replica_is_serving(replica) && chores_are_done(replica);
}

static bool await_settled(Replica *replica)
{
    return await(replica, is_settled, "a range to settle");
}

/* RANGE-9 */
static bool split(Replica *replica, Arena *arena, RangeDescriptor *next, Bytes key)
{
    if (!bytes_equal(key, bytes_of_field(next->start))) {
        if (change_split(replica, arena, key, true))
            await_settled(replica);
        return false;
    }
    bool was_pinned = next->is_pinned;
    next->is_pinned = true;
    return (was_pinned || change_commit(replica, arena, next)) && await_settled(replica);
}

static bool merge(Replica *replica, Arena *arena, uint64_t range_id)
{
    if (replica->range_id != range_id || !range_can_merge(replica_range(replica)))
        return await_settled(replica);
    if (change_freeze(replica, arena))
        await_settled(replica);
    return false;
}

/* RANGE-13 */
static bool move(Replica *replica, Arena *arena, RangeDescriptor *next, NodeId to)
{
    if (next->home != to || next->is_adrift) {
        next->home = to;
        next->is_adrift = false; /* BALANCE-3 */
        if (!change_commit(replica, arena, next))
            return false;
        EVENT(replica->ranges->runtime, "range-moved", NUMBER_FIELD("range", next->id),
              NUMBER_FIELD("to", to));
    }
    return await_settled(replica);
}

bool administer(Replica *replica, Arena *arena, const RangeRequest *request)
{
    Bytes key = request_first_key(request);
    if (!await(replica, can_change, "another change of a range"))
        return false;
    RangeDescriptor *next = change_begin(replica, arena);
    if (!next || !span_contains(range_span(next), key))
        return false;
    switch (request->operation) {
    case RANGE_OPERATION__RANGE_SPLIT:
        return split(replica, arena, next, key);
    case RANGE_OPERATION__RANGE_MERGE:
        return merge(replica, arena, request->amount);
    case RANGE_OPERATION__RANGE_ABSORB:
        return next->next_id != request->image->state->range->id ||
               change_absorb(replica, arena, request->image);
    default:
        return move(replica, arena, next, (NodeId)request->amount);
    }
}
