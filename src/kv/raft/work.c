/* What the member asks of its owner, and what it may take for granted once that is done. */
#include "kv/raft/member.h"

RaftMessage raft_message(const Raft *raft, RaftMessage__Kind kind, RaftId to)
{
    RaftMessage message = RAFT_MESSAGE__INIT;
    message.kind = kind;
    message.from = raft->id;
    message.to = to;
    message.term = raft->vote.term;
    return message;
}

RaftMessage *raft_post(Raft *raft, RaftMessage__Kind kind, RaftId to)
{
    APPEND(raft->arena, &raft->outbox, raft_message(raft, kind, to));
    return &LAST(raft->outbox);
}

bool raft_has_work(const Raft *raft)
{
    uint64_t applying = raft->promise.is_open ? raft->promise.applied.index : raft->applied.index;
    return raft->outbox.count > 0 || raft->acknowledgement.to || raft->must_store_vote ||
           raft->log.taken < raft->log.last || applying < raft->commit ||
           (raft_is_leader(raft) && raft_leader_has_messages(raft));
}

static RaftSnapshot *make_snapshot(Arena *arena, RaftPosition position, RaftMembers *members)
{
    RaftSnapshot *snapshot = NEW(arena, RaftSnapshot);
    raft_snapshot__init(snapshot);
    snapshot->index = position.index;
    snapshot->term = position.term;
    snapshot->members = members;
    return snapshot;
}

RaftSnapshot *raft_applied_snapshot(const Raft *raft, Arena *arena)
{
    RaftMembers *members = arena_copy(arena, raft->applied_members->members, sizeof *members);
    members->voters = arena_copy(arena, members->voters, members->n_voters * sizeof(RaftId));
    members->learners = arena_copy(arena, members->learners, members->n_learners * sizeof(RaftId));
    return make_snapshot(arena, raft->applied, members);
}

static const RaftSnapshot *take_snapshot(Raft *raft, Arena *arena)
{
    RaftEntry *contents = raft->snapshot;
    if (!contents)
        return NULL;
    raft->snapshot = NULL;
    raft->stored_base = raft->log.base;
    raft->promise.snapshot = contents;
    raft->promise.applied = raft->log.base;
    raft->promise.members = contents->members;

    RaftSnapshot *snapshot = make_snapshot(arena, raft->log.base, contents->members);
    snapshot->data = contents->data;
    return snapshot;
}

static const RaftVote *take_vote(Raft *raft, Arena *arena)
{
    if (!raft->must_store_vote)
        return NULL;
    raft->must_store_vote = false;
    raft->promise.vote_term = raft->vote.term;
    return arena_copy(arena, &raft->vote, sizeof raft->vote);
}

static RaftEntryList take_entries(RaftLog *log, Arena *arena)
{
    RaftEntryList entries = raft_log_slice(log, arena, log->taken, log->last);
    log->taken = log->last;
    return entries;
}

static RaftMessageList take_outbox(Raft *raft, Arena *arena)
{
    RaftAcknowledgement *due = &raft->acknowledgement;
    if (due->to) {
        RaftMessage *reply = raft_post(raft, RAFT_MESSAGE__KIND__APPEND_REPLY, due->to);
        reply->index = due->index;
        reply->round = due->round;
        *due = (RaftAcknowledgement){0};
    }

    RaftMessageList messages = {0};
    EACH(message, raft->outbox)
        APPEND(arena, &messages, arena_copy(arena, message, sizeof *message));
    raft->outbox.count = 0;
    return messages;
}

static RaftEntryList take_committed(Raft *raft, Arena *arena)
{
    RaftPromise *promise = &raft->promise;
    RaftEntryList entries = raft_log_slice(&raft->log, arena, promise->applied.index, raft->commit);
    EACH(entry, entries)
        if ((*entry)->members)
            promise->members = (*entry)->members;
    promise->applied = raft_log_position(&raft->log, raft->commit);
    return entries;
}

RaftWork raft_take_work(Raft *raft, Arena *arena)
{
    ASSERT(!raft->promise.is_open);
    raft->promise = (RaftPromise){.is_open = true, .applied = raft->applied};

    RaftWork work = {0};
    if (raft_is_leader(raft))
        raft_take_leader_messages(raft, arena, &work.early_messages);
    work.snapshot = take_snapshot(raft, arena);
    work.vote = take_vote(raft, arena);
    work.entries = take_entries(&raft->log, arena);
    work.messages = take_outbox(raft, arena);
    work.committed = take_committed(raft, arena);
    return work;
}

void raft_finish_work(Raft *raft)
{
    RaftPromise kept = raft->promise;
    ASSERT(kept.is_open);
    raft->promise = (RaftPromise){0};

    raft->applied = kept.applied;
    if (kept.members)
        raft_set_applied_members(raft, kept.members);
    heap_free(raft->heap, kept.snapshot);
    raft_log_free_discarded(&raft->log);
    if (!raft->snapshot)
        raft->log.durable = raft->log.taken;
    raft->rounds.readable = raft->rounds.begun;

    if (raft_is_leader(raft)) {
        if (raft->commit < raft->log.durable)
            raft_advance_commit(raft);
        raft_advance_rounds(raft);
    } else if (raft->role == RAFT_CANDIDATE && kept.vote_term == raft->vote.term) {
        /* RAFT-12: a leader that could forget its term could lead that term twice. */
        raft->has_own_vote = true;
        raft_count_votes(raft);
    }
}

RaftPosition raft_compact(Raft *raft, uint64_t index)
{
    ASSERT(!raft->promise.is_open && index <= raft->applied.index);
    /* With a snapshot waiting, the log's base is not yet one that the owner may store. */
    if (!raft->snapshot) {
        raft_log_compact(&raft->log, index);
        raft->stored_base = raft->log.base;
    }
    return raft->stored_base;
}
