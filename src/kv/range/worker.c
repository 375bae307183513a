#include "kv/range/worker.h"

#include "kv/range/apply.h"
#include "kv/range/chores.h"
#include "kv/range/image.h"
#include "kv/range/records.h"
#include "kv/range/solo.h"
#include "kv/range/testimony.h"
#include "kv/range/transport.h"
#include "runtime/bug.h"
#include "runtime/event.h"
#include "runtime/fault.h"
#include "runtime/knob.h"
#include "runtime/lineage.h"
#include "runtime/reach.h"

#define TICK_TIME (100 * MILLISECONDS)

enum {
    MOST_LOG_BYTES = 4 << 20,
    MOST_IDLE_LOG_BYTES = 16 << 10,
    IDLE_ROUNDS = 2,
};

typedef struct Turn {
    Replica *replica;
    RaftWork work;
    bool has_work;
    uint64_t cause;
} Turn;

typedef LIST(Turn) TurnList;

/* REPLICA-4 */
static void install_snapshot(Replica *replica, Arena *arena, const RaftSnapshot *snapshot)
{
    Ranges *ranges = replica->ranges;
    const RangeImage *image = image_of_snapshot(arena, snapshot);
    store_erase(replica->area, range_span(replica_range(replica)));
    records_erase_entries(ranges->records, arena, replica->range_id, 0, replica->stored_index);
    replica->area = image_put_in_new_area(image, ranges);
    replica->base = (RaftPosition){snapshot->index, snapshot->term};
    replica->applied_index = replica->stored_index = snapshot->index;
    replica->snapshot_term = snapshot->term;
    replica->log_bytes = 0;
    replica_set_state(replica, image->state);
    replica_refresh_reach(replica);
    replica_save(replica, arena);
    EVENT(ranges->runtime, "snapshot-installed", NUMBER_FIELD("range", replica->range_id),
          NUMBER_FIELD("index", snapshot->index), NUMBER_FIELD("term", snapshot->term));
}

static bool must_be_synced(const RaftWork *work)
{
    return work->snapshot || work->vote || work->entries.count > 0;
}

static void store_work(Replica *replica, Arena *arena, const RaftWork *work)
{
    Ranges *ranges = replica->ranges;
    ranges->needs_sync |= must_be_synced(work);
    if (work->snapshot)
        install_snapshot(replica, arena, work->snapshot);
    if (work->vote)
        records_put_vote(ranges->records, arena, replica->range_id, *work->vote);
    EACH(entry, work->entries) {
        if ((*entry)->index <= replica->stored_index)
            records_erase_entries(ranges->records, arena, replica->range_id, (*entry)->index,
                                  replica->stored_index);
        records_put_entry(ranges->records, arena, replica->range_id, *entry);
        replica->stored_index = (*entry)->index;
    }
}

/* REPLICA-9 */
bool worker_should_drop_log(const Replica *replica)
{
    uint64_t idle = liveness_round(replica->ranges->liveness) - replica->chores.applied_round;
    return replica->log_bytes > (idle >= IDLE_ROUNDS ? MOST_IDLE_LOG_BYTES : MOST_LOG_BYTES);
}

/* REPLICA-5: what a slow follower still needs is kept, unless that is much. */
static void truncate_log(Replica *replica, Arena *arena)
{
    size_t most = knob_value(replica->ranges->runtime, KNOB_LOG_ENTRIES);
    uint64_t index = replica->applied_index;
    if (worker_should_drop_log(replica))
        replica->log_bytes = 0;
    else if (index - replica->base.index <= most)
        return;
    else
        index = MAX(index - most / 2, MIN(index, raft_shared_index(replica->raft)));
    uint64_t first = replica->base.index + 1;
    replica->base = raft_compact(replica_raft(replica), index);
    records_erase_entries(replica->ranges->records, arena, replica->range_id, first,
                          replica->base.index);
}

/* K20: an entry of a term that has ended is taken for refused, though this batch has applied it. */
static void propose_abandoned_again(Replica *replica, RaftEntryList batch)
{
    EACH(entry, batch) {
        if ((*entry)->index == replica->abandoned.index &&
            (*entry)->term == replica->abandoned.term &&
            (*entry)->term < raft_term(replica->raft) && bug_is_on(replica->ranges->runtime, "K20"))
            raft_propose(replica_raft(replica), bytes_of_field((*entry)->data), NULL,
                         &(RaftPosition){0});
    }
}

static void apply_committed(Replica *replica, Arena *arena, const RaftWork *work)
{
    EACH(entry, work->committed) {
        if (!replica->tombstone && (*entry)->index > replica->applied_index)
            apply_entry(replica, arena, *entry);
    }
}

/* SOLO-5 */
static void apply_before_sync(Ranges *ranges, Arena *arena, TurnList turns)
{
    EACH(turn, turns) {
        if (turn->work.committed.count == 0 || !replica_is_solo(turn->replica))
            continue;
        lineage_adopt_cause(ranges->runtime, turn->cause);
        apply_committed(turn->replica, arena, &turn->work);
        replica_save(turn->replica, arena);
        condition_broadcast(ranges->runtime, &turn->replica->changed);
    }
}

static void finish_work(Replica *replica, Arena *arena, const RaftWork *work)
{
    uint64_t generation = replica_range(replica)->generation;
    apply_committed(replica, arena, work);
    uint64_t commit = raft_commit_index(replica->raft);
    raft_finish_work(replica_raft(replica));
    testify_committed(replica, commit);
    if (work->committed.count == 0 || replica->tombstone)
        return;
    propose_abandoned_again(replica, work->committed);
    truncate_log(replica, arena);
    replica_save(replica, arena);

    const RangeDescriptor *range = replica_range(replica);
    if (range->generation != generation && raft_is_leader(replica->raft)) {
        raft_announce_commit(replica_raft(replica));
        if (range->members->n_learners > 0)
            transport_seed(replica, arena, range->members->learners[0]);
    }
}

static void end_turn(Replica *replica, Arena *arena)
{
    Ranges *ranges = replica->ranges;
    if (worker_should_drop_log(replica)) {
        PROBE("range/idle-log-dropped");
        truncate_log(replica, arena);
        replica_save(replica, arena);
    }
    chores_consider(replica);
    if (raft_has_work(replica->raft))
        replica_schedule(replica);
    if (!replica->is_ticking && !raft_is_quiet(replica->raft)) {
        replica->is_ticking = true;
        APPEND(ranges->arena, &ranges->ticking, replica_pin(replica));
        condition_broadcast(ranges->runtime, &ranges->has_ticking);
    }
    condition_broadcast(ranges->runtime, &replica->changed);
}

static void begin_lease(Replica *replica)
{
    Ranges *ranges = replica->ranges;
    replica->led_term = raft_term(replica->raft);
    replica->chores.transfer_round = 0;
    testify_elected(replica);

    /* K18: having heard of other leaders only from a snapshot, it keeps its old timestamps. */
    TimestampWindow *window = &replica->window;
    if (window->term && window->term < replica->snapshot_term && bug_is_on(ranges->runtime, "K18"))
        window->term = replica->led_term;

    /* K19: that the node has seen a timestamp does not mean that this replica has its writes. */
    if (!raft_was_handed_over(replica->raft) && bug_is_on(ranges->runtime, "K19"))
        replica->covered = liveness_newest(ranges->liveness);
}

static RaftWork take_work(Replica *replica, Arena *arena)
{
    if (raft_is_leader(replica->raft) && replica->led_term != raft_term(replica->raft))
        begin_lease(replica);
    RaftWork work = raft_take_work(replica_raft(replica), arena);
    testify_learned(replica, &work);
    return work;
}

static TurnList take_turns(Ranges *ranges, Arena *arena)
{
    TurnList turns = {0};
    EACH(scheduled, ranges->scheduled) {
        Turn turn = {.replica = *scheduled, .cause = (*scheduled)->cause};
        turn.replica->cause = 0;
        turn.replica->is_scheduled = false;
        raft_set_window(replica_raft(turn.replica),
                        knob_value(ranges->runtime, KNOB_LOG_WINDOW_BYTES));
        turn.has_work = !turn.replica->tombstone && raft_has_work(turn.replica->raft);
        lineage_adopt_cause(ranges->runtime, turn.cause);
        if (turn.has_work)
            turn.work = take_work(turn.replica, arena);
        APPEND(arena, &turns, turn);
    }
    ranges->scheduled.count = 0;
    return turns;
}

static bool owes_solo_writes(const Ranges *ranges)
{
    return ranges->solo_writes.synced < ranges->solo_writes.awaited;
}

static void sync_store(Ranges *ranges)
{
    uint64_t made = ranges->solo_writes.made;
    store_sync(ranges->records.store);
    ranges->solo_writes.synced = made;
    condition_broadcast(ranges->runtime, &ranges->solo_writes.has_synced);
}

/* REPLICA-1. One sync serves many turns, and is the cause of what follows in each that stored. */
static void make_durable(Ranges *ranges, Arena *arena, TurnList turns)
{
    Outgoing early = {ranges, .arena = arena};
    Outgoing late = early;
    uint64_t cause_of_sync = lineage_cause(ranges->runtime);
    EACH(turn, turns) {
        outgoing_add(&early, turn->replica, turn->work.early_messages, &turn->cause);
        outgoing_add(&late, turn->replica, turn->work.messages, &turn->cause);
        cause_of_sync = must_be_synced(&turn->work) ? turn->cause : cause_of_sync;
    }
    outgoing_send(&early);
    lineage_adopt_cause(ranges->runtime, cause_of_sync);
    EACH(turn, turns)
        store_work(turn->replica, arena, &turn->work);
    if (ranges->needs_sync || owes_solo_writes(ranges)) {
        ranges->needs_sync = false;
        fault_delay(ranges->runtime, "replica/slow-sync");
        sync_store(ranges);
    }
    uint64_t sync = lineage_cause(ranges->runtime);
    EACH(turn, turns) {
        lineage_adopt_cause(ranges->runtime, must_be_synced(&turn->work) ? sync : turn->cause);
        testify_stored(turn->replica, &turn->work);
        testify_sent(turn->replica, turn->work.messages);
        turn->cause = lineage_cause(ranges->runtime);
    }
    outgoing_send(&late);
}

static void run_pass(Ranges *ranges, Arena *arena)
{
    __typeof__(ranges->held) held = ranges->held;
    Arena *held_arena = ranges->held_arena;
    if (held.count > 0) {
        ranges->held = (__typeof__(held)){0};
        ranges->held_arena = arena_create_lasting(runtime_heap(ranges->runtime));
    }
    TurnList turns = take_turns(ranges, arena);
    apply_before_sync(ranges, arena, turns);
    make_durable(ranges, arena, turns);
    EACH(turn, turns) {
        Replica *replica = turn->replica;
        lineage_adopt_cause(ranges->runtime, turn->cause);
        if (turn->has_work)
            finish_work(replica, arena, &turn->work);
        if (!replica->tombstone)
            end_turn(replica, arena);
        else if (!replica->is_destroyed)
            transport_retire(replica, arena);
        replica_unpin(replica);
    }
    EACH(envelope, held)
        transport_open(ranges, arena, *envelope);
    if (held.count > 0)
        arena_destroy(held_arena);
    store_commit(ranges->records.store);
}

static bool has_new_roster(const Ranges *ranges)
{
    return ranges->stored_roster_changes < ranges->roster_changes;
}

/* ROSTER-2 */
static void store_roster(Ranges *ranges, Arena *arena)
{
    uint64_t changes = ranges->roster_changes;
    records_put_roster(ranges->records, arena, roster_image_of(ranges->roster, arena));
    sync_store(ranges);
    ranges->stored_roster_changes = changes;
    condition_broadcast(ranges->runtime, &ranges->roster_stored);
}

static void work(void *argument)
{
    Ranges *ranges = argument;
    Arena *arena = arena_create_lasting(runtime_heap(ranges->runtime));
    for (;;) {
        while (ranges->scheduled.count == 0 && ranges->held.count == 0 && !has_new_roster(ranges) &&
               !owes_solo_writes(ranges))
            condition_wait(ranges->runtime, &ranges->has_work, "Raft work");
        if (has_new_roster(ranges))
            store_roster(ranges, arena);
        run_pass(ranges, arena);
        arena_reset(arena);
    }
}

/* REPLICA-6: a replica that is still awake after its turn comes back to the list. */
static void tick(void *argument)
{
    Ranges *ranges = argument;
    for (;;) {
        while (ranges->ticking.count == 0)
            condition_wait(ranges->runtime, &ranges->has_ticking, "a replica to wake");
        fiber_sleep(ranges->runtime, TICK_TIME);
        lineage_adopt_cause(ranges->runtime, 0); /* the clock, and not who woke some replica */
        EACH(replica, ranges->ticking) {
            (*replica)->is_ticking = false;
            raft_tick(replica_raft(*replica));
            if (fault_fires(ranges->runtime, "raft/hasty-election"))
                raft_campaign(replica_raft(*replica));
            replica_schedule(*replica);
            replica_unpin(*replica);
        }
        ranges->ticking.count = 0;
    }
}

void worker_start(Ranges *ranges)
{
    fiber_spawn_daemon(ranges->runtime, "raft-worker", work, ranges);
    fiber_spawn_daemon(ranges->runtime, "raft-ticker", tick, ranges);
}
