#include "kv/range/ranges.h"

#include "kv/range/balance.h"
#include "kv/range/chores.h"
#include "kv/range/membership.h"
#include "kv/range/records.h"
#include "kv/range/rest.h"
#include "kv/range/service.h"
#include "kv/range/solo.h"
#include "kv/range/transport.h"
#include "kv/range/worker.h"
#include "kv/store/mvcc_write.h"

enum {
    INTENTS_WORTH_A_WAIT = 2048,
    MOST_WAITS = 16,
};

static void tell_groups_shared_with(Ranges *ranges, NodeId peer, void (*tell)(Raft *, RaftId))
{
    EACH_REPLICA(replica, ranges) {
        RaftId member = range_member_on(replica_range(replica), peer);
        if (member && member != replica->id) {
            tell(replica_raft(replica), member);
            replica_schedule(replica);
        }
    }
}

/* The peer may have restarted, or missed what was sent to it. */
static void note_loss(void *context, NodeId peer)
{
    tell_groups_shared_with(context, peer, raft_note_loss);
}

/* A range's home does not wait for a time-out to stand, once it may have a quorum. */
static void note_peer(void *context, NodeId peer)
{
    Ranges *ranges = context;
    bool is_live = liveness_is_live(ranges->liveness, peer);
    uint64_t round = liveness_round(ranges->liveness);
    tell_groups_shared_with(ranges, peer, is_live ? raft_note_return : raft_note_loss);
    EACH_REPLICA(replica, ranges) {
        replica_refresh_reach(replica);
        if (is_live && !raft_leader(replica->raft) && round >= replica->chores.campaign_round &&
            replica_range(replica)->home == runtime_node(ranges->runtime) &&
            range_member_on(replica_range(replica), peer)) {
            replica->chores.campaign_round = round + 1;
            raft_campaign(replica_raft(replica));
        }
        replica_schedule(replica);
    }
}

static void end_round(void *context)
{
    Ranges *ranges = context;
    ranges->merges_this_round = 0;
    balance_end_round(ranges);
    membership_end_round(ranges);
    EACH_REPLICA(replica, ranges) {
        replica->chores.seeded_nodes = 0;
        if (worker_should_drop_log(replica))
            replica_schedule(replica);
        chores_consider(replica);
    }
    condition_broadcast(ranges->runtime, &ranges->round_ended);
}

static void note_roster(void *context)
{
    Ranges *ranges = context;
    ranges->roster_changes++;
    rest_stir_all(ranges);
    condition_broadcast(ranges->runtime, &ranges->has_work);
}

static RangeDescriptor *founding_range(Arena *arena, uint64_t id, const NodeOrigin *origin)
{
    RangeDescriptor *range = range_at_founding(arena, id, origin->node_count);
    range->is_adrift = origin->balances;
    return range;
}

/* RANGE-1: each founding range but the last holds the address of the next. */
static void found_range(Ranges *ranges, Arena *arena, uint64_t id, const NodeOrigin *origin)
{
    RangeDescriptor *range = founding_range(arena, id, origin);
    RaftId member = range_member_on(range, runtime_node(ranges->runtime));
    router_remember(ranges->router, range);
    if (!member)
        return;
    RangeState state = RANGE_STATE__INIT;
    state.range = range;
    state.usage = NEW_MESSAGE(arena, usage);
    Area area = {ranges->records.store, ranges->next_area++};
    if (range->next_id) {
        const RangeDescriptor *next = founding_range(arena, range->next_id, origin);
        mvcc_overwrite((Writer){area, state.usage, arena}, range_address_key(arena, next),
                       message_pack(arena, &next->base));
    }
    Replica *replica = replica_create(ranges, arena, member, area, &state, (RaftPosition){1, 1});
    replica->chores.published_generation = range->generation;
}

static void load_replicas(Ranges *ranges, Arena *arena)
{
    ReplicaRecordList records = records_replicas(ranges->records, arena);
    EACH(record, records) {
        replica_load(ranges, arena, *record);
        ranges->next_area = MAX(ranges->next_area, (*record)->area + 1);
    }
}

/* RANGE-2. If this fails, the addresses are read when they are first needed. */
static void load_root(void *argument)
{
    Ranges *ranges = argument;
    Arena *arena = arena_create(runtime_heap(ranges->runtime));
    router_load_root(ranges->router, arena);
    arena_destroy(arena);
    ranges->running_chores--;
}

/* ROSTER-2. A roster with no address says nothing that the next origin will not. */
static void load_roster(Ranges *ranges, Arena *arena, const NodeOrigin *origin)
{
    Roster *roster = ranges->roster;
    roster_include(roster, origin->node_count);
    roster_merge(roster, records_roster(ranges->records, arena));
    if (origin->roster.size > 0) {
        const RosterImage *given = message_unpack(arena, &roster_image__descriptor, origin->roster);
        if (!given || given->n_nodes < runtime_node(ranges->runtime) ||
            given->n_nodes > MOST_CLUSTER_NODES)
            runtime_stop(ranges->runtime, error_new(arena, SQLSTATE_PROTOCOL_VIOLATION,
                                                    "the roster given to this node is malformed"));
        roster_merge(roster, given);
    }
    if (origin->address)
        roster_claim_address(roster, origin->address);
    if (roster_stamp(roster) != 0)
        records_put_roster(ranges->records, arena, roster_image_of(roster, arena));
}

Ranges *ranges_start(Runtime *runtime, Arena *arena, const NodeOrigin *origin)
{
    Ranges *ranges = NEW(arena, Ranges);
    *ranges = (Ranges){
        .runtime = runtime,
        .arena = arena,
        .roster = roster_create(runtime, arena),
        .records = {store_open(runtime, arena), RECORDS_AREA},
        .next_area = RECORDS_AREA + 1,
        .by_id = {.arena = arena},
        .by_key = {.heap = runtime_heap(runtime)},
    };
    Arena *scratch = arena_create_child(arena);
    bool is_new = !records_store_id(ranges->records, scratch, &ranges->store_id);
    bool is_founding = is_new && origin->is_founding;
    if (is_new) {
        ranges->store_id = is_founding ? FOUNDING_STORE : runtime_run_number(runtime);
        records_put_store_id(ranges->records, scratch, ranges->store_id);
    }
    load_roster(ranges, scratch, origin);
    ranges->liveness = liveness_create(runtime, arena, ranges->roster, ranges->store_id,
                                       (LivenessHooks){ranges, note_peer, end_round, note_roster});
    ranges->router =
        router_create(runtime, arena, ranges->liveness, service_handle_own_batch, ranges);
    load_replicas(ranges, scratch);
    for (uint64_t id = 1; is_founding && id <= FOUNDING_RANGE_COUNT; id++)
        found_range(ranges, scratch, id, origin);
    arena_destroy(scratch);
    balance_start(ranges);
    store_sync(ranges->records.store);

    rpc_serve(runtime, &range_batch_method, service_handle_batch, ranges);
    rpc_watch_losses(runtime, note_loss, ranges);
    transport_start(ranges);
    liveness_start(ranges->liveness);
    worker_start(ranges);
    if (!is_founding) {
        ranges->running_chores++;
        fiber_spawn_daemon(runtime, "load-root", load_root, ranges);
    }
    return ranges;
}

Router *ranges_router(const Ranges *ranges)
{
    return ranges->router;
}

Liveness *ranges_liveness(const Ranges *ranges)
{
    return ranges->liveness;
}

const Roster *ranges_roster(const Ranges *ranges)
{
    return ranges->roster;
}

void ranges_await_round(Ranges *ranges)
{
    condition_wait(ranges->runtime, &ranges->round_ended, "the next round");
}

/* SOLO-4: a solo range takes no further entry without a sync of this store. */
void ranges_secure_writes(Ranges *ranges, Bytes next_key)
{
    const Replica *replica = next_key.data ? replica_holding(ranges, next_key) : NULL;
    if (!replica || !replica_is_solo(replica) || replica_range(replica)->is_frozen)
        solo_secure_writes(ranges);
}

bool ranges_leads_root(const Ranges *ranges)
{
    const Replica *root = replica_with_id(ranges, ROOT_RANGE_ID);
    return root && replica_is_serving(root);
}

bool ranges_have_lease_to_give(const Ranges *ranges)
{
    EACH_REPLICA(replica, ranges) {
        if (raft_is_leader(replica->raft) && membership_stand_in(replica))
            return true;
    }
    return false;
}

/* BULK-7: a look reads them all, and those of a long load are idle for as long as it lasts. */
static uint64_t patience_for_intents(const Replica *replica)
{
    return MIN(1 + replica->state->usage->intents / INTENTS_WORTH_A_WAIT, MOST_WAITS);
}

SpanList ranges_with_idle_intents(const Ranges *ranges, Arena *arena, uint64_t rounds)
{
    SpanList spans = {0};
    EACH_REPLICA(replica, ranges) {
        uint64_t idle = liveness_round(ranges->liveness) - replica->chores.applied_round;
        if (replica->state->usage->intents > 0 && idle > 0 &&
            idle % (rounds * patience_for_intents(replica)) == 0 && replica_is_serving(replica))
            APPEND(arena, &spans, range_span(range_copy(arena, replica_range(replica))));
    }
    return spans;
}

bool ranges_are_at_rest(Ranges *ranges)
{
    if (ranges->scheduled.count > 0 || ranges->ticking.count > 0 || ranges->held.count > 0 ||
        ranges->running_chores > 0 || !liveness_is_introduced(ranges->liveness))
        return false;
    return rest_holds_for_replicas(ranges) && balance_is_reached(ranges);
}
