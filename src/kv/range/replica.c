#include "kv/range/replica.h"

#include "kv/range/records.h"
#include "kv/range/rest.h"
#include "kv/range/testimony.h"
#include "runtime/bug.h"
#include "runtime/event.h"
#include "runtime/lineage.h"

static Bytes id_key(const uint64_t *range_id)
{
    return (Bytes){(const uint8_t *)range_id, sizeof *range_id};
}

Replica *replica_with_id(const Ranges *ranges, uint64_t range_id)
{
    return map_get(&ranges->by_id, id_key(&range_id));
}

Replica *replica_holding(Ranges *ranges, Bytes key)
{
    const RangeItem *item = range_map_find(&ranges->by_key, key);
    return item ? item->replica : NULL;
}

Raft *replica_raft(Replica *replica)
{
    rest_stir(replica);
    return (Raft *)replica->raft;
}

static void set_at_home(Replica *replica, bool is_at_home)
{
    replica->ranges->home_count += (uint32_t)is_at_home - (uint32_t)replica->is_at_home;
    replica->is_at_home = is_at_home;
}

static void unlist(Replica *replica)
{
    Span span = range_span(replica_range(replica));
    if (replica_holding(replica->ranges, span.start) == replica)
        range_map_remove(&replica->ranges->by_key, span);
}

void replica_set_state(Replica *replica, const RangeState *state)
{
    Ranges *ranges = replica->ranges;
    Arena *arena = arena_create_lasting(runtime_heap(ranges->runtime));
    RangeState *copy =
        message_unpack(arena, &range_state__descriptor, message_pack(arena, &state->base));
    bool is_new = !replica->state || replica_range(replica)->generation != copy->range->generation;
    if (replica->state) {
        unlist(replica);
        arena_destroy(replica->state_arena);
    }
    replica->state_arena = arena;
    replica->state = copy;
    set_at_home(replica, copy->range->is_adrift && !copy->range->is_frozen &&
                             copy->range->home == member_node(replica->id));
    RangeItem *item = range_map_offer(&ranges->by_key, copy->range);
    if (item)
        item->replica = replica;
    if (!is_new)
        return;
    replica->chores.changed_round = liveness_round(ranges->liveness);

    /* ROSTER-3 */
    liveness_learn_node(ranges->liveness, MAX(copy->range->home, copy->range->detour));
    for (size_t i = 0; i < range_member_count(copy->range); i++)
        liveness_learn_node(ranges->liveness, member_node(range_member(copy->range, i)));
}

void replica_refresh_reach(Replica *replica)
{
    const RangeDescriptor *range = replica_range(replica);
    for (size_t i = 0; i < range_member_count(range); i++) {
        RaftId member = range_member(range, i);
        if (member != replica->id)
            raft_set_reachable(replica_raft(replica), member,
                               liveness_can_reach(replica->ranges->liveness, member));
    }
}

static Replica *start_replica(Ranges *ranges, const ReplicaRecord *record, RaftVote vote,
                              RaftEntryList entries)
{
    Heap *heap = runtime_heap(ranges->runtime);
    uint64_t round = liveness_round(ranges->liveness);
    Replica *replica = heap_allocate(heap, sizeof *replica);
    *replica = (Replica){
        .ranges = ranges,
        .range_id = record->state->range->id,
        .id = record->id,
        .area = {ranges->records.store, record->area},
        .applied_index = record->applied_index,
        .base = {record->base_index, record->base_term},
        .chores = {.applied_round = round, .collected_round = round, .led_round = round},
        .pins = 1,
    };
    replica_set_state(replica, record->state);
    map_put(&ranges->by_id, id_key(&replica->range_id), replica);

    RaftSetup setup = {
        .id = replica->id,
        .seed = runtime_choose(ranges->runtime, "election-seed", UINT64_MAX),
        .vote = vote,
        .base = replica->base,
        .entries = entries,
        .applied = replica->applied_index,
        .members = replica_range(replica)->members,
        .bugs = {.acknowledges_whole_log = bug_is_on(ranges->runtime, "R01"),
                 .commits_whole_log = bug_is_on(ranges->runtime, "R02"),
                 .counts_older_terms = bug_is_on(ranges->runtime, "R03")},
    };
    if (setup.vote.term < setup.base.term)
        setup.vote = (RaftVote){.term = setup.base.term};
    replica->stored_index = setup.base.index + setup.entries.count;
    EACH(entry, setup.entries)
        replica->log_bytes += (*entry)->index <= setup.applied ? (*entry)->data.len : 0;
    replica->raft = raft_create(heap, &setup);
    testify_loaded(replica, &setup);
    replica_refresh_reach(replica);
    if (range_member_count(replica_range(replica)) == 1)
        raft_campaign(replica_raft(replica));
    replica_schedule(replica);
    return replica;
}

Replica *replica_load(Ranges *ranges, Arena *arena, const ReplicaRecord *record)
{
    uint64_t range_id = record->state->range->id;
    RaftVote vote = records_vote(ranges->records, arena, range_id);
    return start_replica(ranges, record, vote, records_log(ranges->records, arena, range_id));
}

/* The vote and the log of any earlier replica of the range were buried with it. */
Replica *replica_create(Ranges *ranges, Arena *arena, RaftId id, Area area, RangeState *state,
                        RaftPosition position)
{
    ReplicaRecord record = REPLICA_RECORD__INIT;
    record.id = id;
    record.area = area.id;
    record.applied_index = record.base_index = position.index;
    record.base_term = position.term;
    record.state = state;
    records_put_replica(ranges->records, arena, &record);
    return start_replica(ranges, &record, (RaftVote){0}, (RaftEntryList){0});
}

void replica_save(const Replica *replica, Arena *arena)
{
    ReplicaRecord record = REPLICA_RECORD__INIT;
    record.id = replica->id;
    record.area = replica->area.id;
    record.applied_index = replica->applied_index;
    record.base_index = replica->base.index;
    record.base_term = replica->base.term;
    record.state = replica->state;
    records_put_replica(replica->ranges->records, arena, &record);
}

void replica_schedule(Replica *replica)
{
    Ranges *ranges = replica->ranges;
    replica->cause = MAX(replica->cause, lineage_cause(ranges->runtime));
    if (replica->is_scheduled || replica->is_destroyed)
        return;
    replica->is_scheduled = true;
    APPEND(ranges->arena, &ranges->scheduled, replica_pin(replica));
    condition_broadcast(ranges->runtime, &ranges->has_work);
}

void replica_doom(Replica *replica, RaftId tombstone)
{
    replica->tombstone = MAX(replica->tombstone, tombstone);
    replica_schedule(replica);
}

void replica_destroy(Replica *replica, Arena *arena)
{
    Ranges *ranges = replica->ranges;
    ASSERT(replica->tombstone >= replica->id && !replica->is_destroyed);
    EVENT(ranges->runtime, "replica-removed", NUMBER_FIELD("range", replica->range_id));
    store_erase(replica->area, range_span(replica_range(replica)));
    records_bury(ranges->records, arena, replica->range_id, replica->tombstone);
    unlist(replica);
    map_put(&ranges->by_id, id_key(&replica->range_id), NULL);
    set_at_home(replica, false);
    rest_forget(replica);
    replica->is_destroyed = true;
    condition_broadcast(ranges->runtime, &replica->changed);
    replica_unpin(replica);
}

Replica *replica_pin(Replica *replica)
{
    rest_stir(replica);
    replica->pins++;
    return replica;
}

void replica_unpin(Replica *replica)
{
    if (--replica->pins > 0)
        return;
    raft_destroy(replica_raft(replica));
    arena_destroy(replica->state_arena);
    heap_free(runtime_heap(replica->ranges->runtime), replica);
}

bool replica_is_serving(const Replica *replica)
{
    return !replica->tombstone && raft_is_serving(replica->raft);
}

bool replica_await_turn(Replica *replica, const char *what, Nanoseconds deadline)
{
    return !replica->is_destroyed &&
           condition_wait_until(replica->ranges->runtime, &replica->changed, what, deadline) &&
           !replica->is_destroyed;
}
