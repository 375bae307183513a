#include "kv/range/chores.h"

#include "base/random.h"
#include "kv/range/changes.h"
#include "kv/range/membership.h"
#include "kv/range/proposal.h"
#include "kv/range/rest.h"
#include "kv/store/mvcc_write.h"
#include "runtime/event.h"
#include "runtime/fault.h"
#include "runtime/knob.h"

enum {
    DOUBT_ROUNDS = 4,
    COLLECTION_ROUNDS = 10,       /* between collections, if there is much to collect */
    SLOW_COLLECTION_ROUNDS = 600, /* otherwise */
    BYTES_WORTH_ONE_GARBAGE = 1024,
    LONG_COLLECTION_BYTES = 1 << 20,
    PROMPT_MERGES = 16, /* of a node in a round */
    FIRST_WHIM_GAP = 8, /* requests; it grows, so that whims never outweigh the work */
};

/* False if it failed. */
typedef bool Chore(Replica *replica, Arena *arena);

static uint64_t rounds_since(const Replica *replica, uint64_t round)
{
    return liveness_round(replica->ranges->liveness) - round;
}

static uint64_t range_bytes(const Replica *replica)
{
    return replica->state->usage->bytes;
}

/* REPLICA-7 */
static bool doubt(Replica *replica, Arena *arena)
{
    replica->chores.led_round = liveness_round(replica->ranges->liveness);
    raft_wake(replica_raft(replica));
    replica_schedule(replica);
    Bytes start = bytes_copy(arena, bytes_of_field(replica_range(replica)->start));
    const RangeDescriptor *newest = router_poll(replica->ranges->router, arena, start);
    if (!newest || newest->generation <= replica_range(replica)->generation)
        return true;
    if (newest->id != replica->range_id)
        replica_doom(replica, EVERY_MEMBER);
    else if (range_member_on(newest, member_node(replica->id)) != replica->id)
        replica_doom(replica, replica->id);
    return true;
}

static bool change_members(Replica *replica, Arena *arena)
{
    return membership_take_step(replica, arena, membership_next_step(replica));
}

static bool set_detour(Replica *replica, Arena *arena, NodeId node)
{
    RangeDescriptor *range = change_begin(replica, arena);
    if (range)
        range->detour = node;
    return range && change_commit(replica, arena, range);
}

static bool end_detour(Replica *replica, Arena *arena)
{
    return set_detour(replica, arena, 0);
}

/* BALANCE-1, BALANCE-5. 0 if the range is to keep its home. */
static NodeId better_home(const Replica *replica)
{
    const RangeDescriptor *range = replica_range(replica);
    if (!range->is_adrift)
        return 0;
    if (liveness_is_dead(replica->ranges->liveness, range->home))
        return member_node(replica->id);
    return replica->chores.next_home;
}

static bool change_home(Replica *replica, Arena *arena)
{
    NodeId home = better_home(replica);
    replica->chores.next_home = 0;
    RangeDescriptor *range = change_begin(replica, arena);
    if (!range)
        return false;
    range->home = home;
    if (!change_commit(replica, arena, range))
        return false;
    EVENT(replica->ranges->runtime, "range-balanced", NUMBER_FIELD("range", range->id),
          NUMBER_FIELD("to", home));
    return true;
}

static bool split_after(Replica *replica, Arena *arena, uint64_t bytes)
{
    Bytes key = mvcc_key_after(replica->area, arena, range_span(replica_range(replica)), bytes);
    if (key.data)
        return change_split(replica, arena, key, false);
    replica->chores.unsplittable_bytes = range_bytes(replica);
    return true;
}

/* RANGE-11 */
static bool split_in_half(Replica *replica, Arena *arena)
{
    return split_after(replica, arena, range_bytes(replica) / 2);
}

static bool is_too_big(const Replica *replica)
{
    return replica->range_id != ROOT_RANGE_ID &&
           range_bytes(replica) > knob_value(replica->ranges->runtime, KNOB_RANGE_BYTES) &&
           range_bytes(replica) > replica->chores.unsplittable_bytes * 3 / 2;
}

static bool may_merge(const Replica *replica)
{
    return range_can_merge(replica_range(replica)) && !replica_range(replica)->is_pinned;
}

/* RANGE-11 */
static bool merge_if_small(Replica *replica, Arena *arena)
{
    bool is_small =
        range_bytes(replica) < knob_value(replica->ranges->runtime, KNOB_RANGE_BYTES) / 4;
    if (is_small && may_merge(replica)) {
        replica->ranges->merges_this_round++;
        return change_freeze(replica, arena);
    }
    replica->chores.has_shrunk = false;
    replica->chores.unsplittable_bytes = 0;
    return true;
}

/*
 * Frozen neighbours merge one after another, and the last serves nothing until then. So when many
 * shrink at once, a different half sits out each round, which keeps such rows short.
 */
static bool has_turn_to_merge(const Replica *replica)
{
    const Ranges *ranges = replica->ranges;
    return ranges->merges_this_round < PROMPT_MERGES ||
           random_mix(replica->range_id, liveness_round(ranges->liveness)) % 2 == 0;
}

static bool can_collect(const Replica *replica)
{
    const RangeState *state = replica->state;
    return (state->usage->garbage > 0 || state->n_fenced > 0) &&
           liveness_horizon(replica->ranges->liveness) > state->swept;
}

/* A collection reads the whole range, so it waits until that is worth while. */
static bool should_collect(const Replica *replica)
{
    bool is_much = replica->state->usage->garbage * BYTES_WORTH_ONE_GARBAGE >= range_bytes(replica);
    return can_collect(replica) && rounds_since(replica, replica->chores.collected_round) >=
                                       (is_much ? COLLECTION_ROUNDS : SLOW_COLLECTION_ROUNDS);
}

static bool collect(Replica *replica, Arena *arena)
{
    replica->chores.collected_round = liveness_round(replica->ranges->liveness);
    RangeRequest *request = request_for_key(arena, RANGE_OPERATION__RANGE_COLLECT,
                                            bytes_of_field(replica_range(replica)->start));
    request->timestamp = liveness_horizon(replica->ranges->liveness);
    return propose_write(replica, arena, request) != NULL;
}

/* BULK-9: proposed together, they would be applied together, with nothing else in between. */
static bool collect_in_turn(Replica *replica, Arena *arena)
{
    Ranges *ranges = replica->ranges;
    while (ranges->is_collecting_much)
        condition_wait(ranges->runtime, &ranges->collection_ended, "another range's collection");
    ranges->is_collecting_much = true;
    bool is_done = collect(replica, arena);
    ranges->is_collecting_much = false;
    condition_broadcast(ranges->runtime, &ranges->collection_ended);
    return is_done;
}

static bool follow_whim(Replica *replica, Arena *arena)
{
    Runtime *runtime = replica->ranges->runtime;
    Whim whim = replica->chores.whim;
    replica->chores.whim = WHIM_NONE;
    if (whim == WHIM_SPLIT)
        split_after(replica, arena, runtime_choose(runtime, "split-at", range_bytes(replica) + 1));
    else if (whim == WHIM_MERGE && may_merge(replica))
        change_freeze(replica, arena);
    else if (whim == WHIM_DETOUR)
        set_detour(
            replica, arena,
            1 + runtime_choose(runtime, "detour", roster_node_count(replica->ranges->roster)));
    else if (whim == WHIM_COLLECT)
        collect(replica, arena);
    return true;
}

/* Stands for a chore that cannot be done yet. */
static bool keep_waiting(Replica *replica, Arena *arena)
{
    (void)replica;
    (void)arena;
    UNREACHABLE();
}

static Chore *next_leader_chore(const Replica *replica)
{
    const RangeDescriptor *range = replica_range(replica);
    const ChoreNotes *notes = &replica->chores;
    if (range->is_frozen)
        return change_hand_over;
    bool is_published =
        range->id == ROOT_RANGE_ID || notes->published_generation == range->generation;
    MemberStepKind step = membership_next_step(replica).kind;
    if (step == MEMBER_STEP_WAIT)
        return is_published || rounds_since(replica, notes->changed_round) == 0 ? keep_waiting
                                                                                : change_publish;
    if (step == MEMBER_STEP_ADD && range->is_adrift && is_too_big(replica))
        return split_in_half; /* BALANCE-7 */
    if (step != MEMBER_STEP_NONE)
        return change_members;
    if (range->detour)
        return end_detour;
    if (!is_published)
        return change_publish;
    if (better_home(replica))
        return change_home;
    if (notes->whim != WHIM_NONE)
        return follow_whim;
    if (is_too_big(replica))
        return split_in_half;
    if (should_collect(replica))
        return range_bytes(replica) < LONG_COLLECTION_BYTES ? collect : collect_in_turn;
    if (!notes->has_shrunk)
        return NULL;
    return has_turn_to_merge(replica) ? merge_if_small : keep_waiting;
}

static Chore *next_chore(const Replica *replica)
{
    if (replica_is_serving(replica))
        return next_leader_chore(replica);
    if (replica->tombstone || raft_is_leader(replica->raft))
        return keep_waiting;
    if (raft_leader(replica->raft))
        return NULL;
    return rounds_since(replica, replica->chores.led_round) >= DOUBT_ROUNDS ? doubt : keep_waiting;
}

static Chore *chore_to_start(const Replica *replica)
{
    if (liveness_round(replica->ranges->liveness) < replica->chores.rest_round)
        return NULL;
    Chore *chore = next_chore(replica);
    return chore == keep_waiting ? NULL : chore;
}

/* A chore that fails for a change of somebody else's can be tried again as soon as that is applied.
 */
static void do_chores(void *argument)
{
    Replica *replica = argument;
    Ranges *ranges = replica->ranges;
    for (Chore *chore = NULL; (chore = chore_to_start(replica));) {
        Arena *arena = arena_create(runtime_heap(ranges->runtime));
        uint64_t generation = replica_range(replica)->generation;
        bool is_done = chore(replica, arena);
        arena_destroy(arena);
        if (!is_done && change_is_pending(replica))
            break;
        if (!is_done && generation == replica_range(replica)->generation)
            replica->chores.rest_round = liveness_round(ranges->liveness) + 1;
    }
    replica->chores.is_running = false;
    ranges->running_chores--;
    condition_broadcast(ranges->runtime, &replica->changed);
    replica_unpin(replica);
}

void chores_consider(Replica *replica)
{
    Ranges *ranges = replica->ranges;
    rest_stir(replica);
    if (raft_leader(replica->raft))
        replica->chores.led_round = liveness_round(ranges->liveness);
    if (replica->chores.is_running || change_is_pending(replica) || !chore_to_start(replica))
        return;
    replica->chores.is_running = true;
    ranges->running_chores++;
    fiber_spawn_daemon(ranges->runtime, "range-chores", do_chores, replica_pin(replica));
}

bool chores_are_done(const Replica *replica)
{
    return !replica->chores.is_running && !next_chore(replica);
}

static Whim draw_whim(const Replica *replica)
{
    Runtime *runtime = replica->ranges->runtime;
    if (may_merge(replica) && fault_fires(runtime, "range/merge"))
        return WHIM_MERGE;
    if (can_collect(replica) && fault_fires(runtime, "range/collect"))
        return WHIM_COLLECT;
    if (replica->range_id != ROOT_RANGE_ID && fault_fires(runtime, "range/split"))
        return WHIM_SPLIT;
    return fault_fires(runtime, "range/move") ? WHIM_DETOUR : WHIM_NONE;
}

void chores_tempt(Replica *replica)
{
    Ranges *ranges = replica->ranges;
    if (++ranges->requests_since_whim < FIRST_WHIM_GAP * (ranges->whim_count + 1) ||
        replica->chores.whim != WHIM_NONE)
        return;
    replica->chores.whim = draw_whim(replica);
    if (replica->chores.whim == WHIM_NONE)
        return;
    ranges->whim_count++;
    ranges->requests_since_whim = 0;
    chores_consider(replica);
}
