#include "kv/range/solo.h"

#include "kv/range/changes.h"
#include "kv/range/chores.h"
#include "kv/range/evaluate.h"
#include "kv/range/testimony.h"
#include "runtime/fault.h"
#include "runtime/progress.h"
#include "runtime/reach.h"

static bool serves_alone(const Replica *replica)
{
    return replica_is_serving(replica) && range_member_count(replica_range(replica)) == 1;
}

bool replica_is_solo(const Replica *replica)
{
    return serves_alone(replica) && !change_is_pending(replica);
}

/* SOLO-1 */
bool solo_is_confirmed(const Replica *replica)
{
    return replica_is_solo(replica) && replica->applied_index == raft_commit_index(replica->raft);
}

/*
 * SOLO-3: an entry that is applied again after a crash must find the intents that it found before,
 * and no copy of the replica may hold a write that a crash can undo.
 */
void solo_note_proposal(Replica *replica, const RangeCommand *command, uint64_t index)
{
    if (command->write ? command->write->view != NULL : !command->split_off)
        replica->barrier = (RaftPosition){index, raft_term(replica->raft)};
}

static bool has_passed(const Replica *replica, RaftPosition barrier)
{
    return barrier.term != raft_term(replica->raft) || barrier.index <= replica->applied_index;
}

bool solo_takes(const Replica *replica, const RangeRequest *request)
{
    return request->view && serves_alone(replica) &&
           !fault_fires(replica->ranges->runtime, "range/log-solo-write");
}

/* SOLO-2 */
Findings *solo_write(Replica *replica, Arena *arena, const RangeRequest *request)
{
    Ranges *ranges = replica->ranges;
    RaftPosition barrier = replica->barrier;
    PROBE_IF(!has_passed(replica, barrier), "range/solo-write-waits");
    while (serves_alone(replica) && !has_passed(replica, barrier) &&
           replica_await_turn(replica, "earlier entries to be applied", NO_DEADLINE))
        continue;
    if (!serves_alone(replica) || !has_passed(replica, replica->barrier) ||
        !range_holds_request(replica_range(replica), request))
        return NULL;

    testify_solo_write(replica, request);
    runtime_note_progress(ranges->runtime);
    Findings *findings = evaluate_write(replica, arena, request);
    replica->chores.applied_round = liveness_round(ranges->liveness);
    replica_save(replica, arena);
    store_commit(ranges->records.store);
    ranges->solo_writes.made++;
    chores_consider(replica);
    return findings;
}

/* SOLO-4 */
void solo_secure_writes(Ranges *ranges)
{
    SoloWrites *writes = &ranges->solo_writes;
    uint64_t made = writes->made;
    if (writes->synced >= made)
        return;
    writes->awaited = made;
    condition_broadcast(ranges->runtime, &ranges->has_work);
    while (writes->synced < made)
        condition_wait(ranges->runtime, &writes->has_synced, "a sync of the store");
}
