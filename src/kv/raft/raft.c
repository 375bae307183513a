/* A member's life, and the way in for messages and ticks. */
#include "kv/raft/member.h"

Raft *raft_create(Heap *heap, const RaftSetup *setup)
{
    ASSERT(setup->id != 0 && setup->members);
    Arena *arena = arena_create_lasting(heap);
    Raft *raft = NEW(arena, Raft);
    *raft = (Raft){
        .heap = heap,
        .arena = arena,
        .id = setup->id,
        .random = {.seed = random_mix(setup->seed, setup->id)},
        .window_bytes = RAFT_WINDOW_BYTES,
        .bugs = setup->bugs,
        .vote = setup->vote,
        .log = {.heap = heap, .base = setup->base, .last = setup->base.index},
        .commit = setup->applied,
        .stored_base = setup->base,
    };

    RaftLog *log = &raft->log;
    EACH(entry, setup->entries)
        raft_log_append(log, *entry);
    log->taken = log->last;
    log->durable = log->last;
    raft->applied = raft_log_position(log, setup->applied);
    raft_set_applied_members(raft, setup->members);

    /* A member that is made from a snapshot has a log before it has a vote. */
    uint64_t last_term = raft_log_position(log, log->last).term;
    if (raft->vote.term < last_term)
        raft->vote = (RaftVote){.term = last_term};
    raft_restart_timer(raft);
    return raft;
}

void raft_destroy(Raft *raft)
{
    raft_log_destroy(&raft->log);
    heap_free(raft->heap, raft->snapshot);
    heap_free(raft->heap, raft->promise.snapshot);
    heap_free(raft->heap, raft->applied_members);
    arena_destroy(raft->arena);
}

bool raft_is_leader(const Raft *raft)
{
    return raft->role == RAFT_LEADER;
}

RaftId raft_leader(const Raft *raft)
{
    return raft->leader;
}

uint64_t raft_term(const Raft *raft)
{
    return raft->vote.term;
}

uint64_t raft_last_index(const Raft *raft)
{
    return raft->log.last;
}

uint64_t raft_commit_index(const Raft *raft)
{
    return raft->commit;
}

const RaftMembers *raft_members(const Raft *raft)
{
    return raft->members;
}

bool raft_was_handed_over(const Raft *raft)
{
    return raft->is_taking_over;
}

void raft_set_window(Raft *raft, uint64_t bytes)
{
    raft->window_bytes = bytes;
}

void raft_step(Raft *raft, const RaftMessage *message)
{
    static void (*const receivers[])(Raft *, const RaftMessage *) = {
        [RAFT_MESSAGE__KIND__APPEND] = raft_receive_append,
        [RAFT_MESSAGE__KIND__APPEND_REPLY] = raft_receive_append_reply,
        [RAFT_MESSAGE__KIND__PRE_VOTE] = raft_receive_vote_request,
        [RAFT_MESSAGE__KIND__PRE_VOTE_REPLY] = raft_receive_vote_reply,
        [RAFT_MESSAGE__KIND__VOTE] = raft_receive_vote_request,
        [RAFT_MESSAGE__KIND__VOTE_REPLY] = raft_receive_vote_reply,
        [RAFT_MESSAGE__KIND__TAKE_OVER] = raft_receive_take_over,
        [RAFT_MESSAGE__KIND__NUDGE] = raft_receive_nudge,
    };
    if (message->to != raft->id || (size_t)message->kind >= COUNT_OF(receivers))
        return;
    RaftPeer *peer = raft_peer(raft, message->from);
    if (peer)
        peer->has_spoken = true;
    receivers[message->kind](raft, message);
}

void raft_tick(Raft *raft)
{
    if (raft_is_quiet(raft))
        return;
    EACH(peer, raft->peers) {
        if (peer->has_spoken) /* RAFT-32 */
            peer->retries = 0;
        peer->has_spoken = false;
    }
    if (raft_is_leader(raft))
        raft_tick_leader(raft);
    else
        raft_tick_election(raft);
}
