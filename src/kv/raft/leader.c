/* A leader's term: proposals, commits, ticks, and handing over. */
#include "kv/raft/member.h"
#include "runtime/message.h"

static RaftPosition append_entry(Raft *raft, Bytes data, const RaftMembers *members)
{
    RaftEntry entry = {.index = raft->log.last + 1,
                       .term = raft->vote.term,
                       .data = bytes_to_field(data),
                       .members = (RaftMembers *)members};
    raft_log_append(&raft->log, &entry);
    raft->is_quiet = false;
    return (RaftPosition){entry.index, entry.term};
}

void raft_become_leader(Raft *raft)
{
    raft->role = RAFT_LEADER;
    raft->leader = raft->id;
    append_entry(raft, (Bytes){0}, NULL);
    EACH(peer, raft->peers)
        peer->progress = raft_first_progress(raft, peer->id);
}

bool raft_is_serving(const Raft *raft)
{
    return raft_is_leader(raft) && raft->applied.term == raft->vote.term && !raft->successor &&
           raft->is_voter;
}

bool raft_propose(Raft *raft, Bytes data, const RaftMembers *members, RaftPosition *position)
{
    if (!raft_is_serving(raft) || (members && raft->members_index > raft->applied.index))
        return false;
    *position = append_entry(raft, data, members);
    if (members) {
        ASSERT(raft_is_single_change(raft->members, members));
        raft_refresh_members(raft);
        raft_advance_commit(raft);
    }
    return true;
}

static uint64_t measure_match(const Raft *raft, const RaftPeer *peer)
{
    (void)raft;
    return peer->progress.match;
}

/* RAFT-10: an entry of an earlier term can be overwritten even though a majority holds it. */
void raft_advance_commit(Raft *raft)
{
    uint64_t index = raft_quorum_value(raft, measure_match, raft->log.durable);
    if (index > raft->commit && (raft_log_entry(&raft->log, index)->term == raft->vote.term ||
                                 raft->bugs.counts_older_terms))
        raft->commit = index;
}

void raft_announce_commit(Raft *raft)
{
    if (!raft_is_leader(raft))
        return;
    EACH(peer, raft->peers)
        if (!peer->progress.is_probing && peer->progress.commit_sent < raft->commit)
            raft_owe(peer, RAFT_OWES_NOTICE);
}

bool raft_is_caught_up(const Raft *raft, RaftId member)
{
    const RaftPeer *peer = raft_peer(raft, member);
    return raft_is_leader(raft) &&
           (member == raft->id || (peer && peer->progress.match >= raft->applied.index));
}

uint64_t raft_shared_index(const Raft *raft)
{
    uint64_t index = raft->applied.index;
    if (raft_is_leader(raft))
        EACH(peer, raft->peers)
            if (raft_is_reachable(raft, peer->id))
                index = MIN(index, peer->progress.match);
    return index;
}

void raft_transfer(Raft *raft, RaftId voter)
{
    const RaftPeer *peer = raft_peer(raft, voter);
    if (!raft_is_leader(raft) || !peer || !peer->is_voter || raft->successor == voter)
        return;
    raft->successor = voter;
    raft->must_call_successor = true;
    raft->elapsed_ticks = 0;
    raft->is_quiet = false;
}

static void tick_transfer(Raft *raft)
{
    if (raft->successor && ++raft->elapsed_ticks >= RAFT_TRANSFER_TICKS)
        raft->successor = 0;
    raft->must_call_successor = raft->successor != 0;
}

static uint64_t measure_presence(const Raft *raft, const RaftPeer *peer)
{
    (void)raft;
    return peer->progress.silent_ticks < RAFT_QUORUM_TICKS;
}

/* RAFT-31 */
static bool is_due_heartbeat(const Raft *raft, const RaftProgress *progress)
{
    return progress->ticks_since_append >= RAFT_HEARTBEAT_TICKS ||
           progress->commit_sent < raft->commit || raft_is_confirming(raft);
}

void raft_tick_leader(Raft *raft)
{
    /* RAFT-26: a round wakes a quiet group only if it lasts from one tick to the next. */
    bool is_round_late = raft->rounds.settled < raft->rounds.requested_at_tick;
    raft->rounds.requested_at_tick = raft->rounds.requested;
    if (raft->is_quiet && !is_round_late)
        return;
    raft->is_quiet = false;

    tick_transfer(raft);
    if (raft_try_to_quieten(raft))
        return;
    EACH(peer, raft->peers) {
        peer->progress.silent_ticks = MIN(peer->progress.silent_ticks + 1, RAFT_QUORUM_TICKS);
        peer->progress.ticks_since_append++;
        if (is_due_heartbeat(raft, &peer->progress))
            raft_owe(peer, RAFT_OWES_HEARTBEAT);
    }
    if (!raft_quorum_value(raft, measure_presence, true))
        raft_become_follower(raft, raft->vote.term);
}

static bool can_take_over(const Raft *raft, const RaftPeer *peer)
{
    return peer->is_voter && peer->progress.match == raft->log.last;
}

static bool should_call_successor(const Raft *raft)
{
    return raft->must_call_successor && can_take_over(raft, raft_peer(raft, raft->successor));
}

static void call_successor(Raft *raft, RaftId successor, Arena *arena, RaftMessageList *messages)
{
    RaftMessage call = raft_message(raft, RAFT_MESSAGE__KIND__TAKE_OVER, successor);
    APPEND(arena, messages, arena_copy(arena, &call, sizeof call));
    raft->must_call_successor = false;
}

/* RAFT-20: nothing was proposed after the removal, so a quorum has the whole log. */
static void resign(Raft *raft, Arena *arena, RaftMessageList *messages)
{
    RaftId successor = 0;
    EACH(peer, raft->peers)
        if (can_take_over(raft, peer) && (!successor || !raft_is_reachable(raft, successor)))
            successor = peer->id;
    if (successor)
        call_successor(raft, successor, arena, messages);
    raft_become_follower(raft, raft->vote.term);
}

/* A commit is work in itself, so the messages that follow from one need no test here. */
bool raft_leader_has_messages(const Raft *raft)
{
    EACH(peer, raft->peers)
        if (raft_has_appends(raft, peer))
            return true;
    return raft->rounds.begun < raft->rounds.requested || should_call_successor(raft);
}

void raft_take_leader_messages(Raft *raft, Arena *arena, RaftMessageList *messages)
{
    raft_begin_round(raft);
    bool is_change_committed = raft->members_index <= raft->commit;
    bool must_resign = is_change_committed && !raft->is_voter;
    EACH(peer, raft->peers) {
        /* RAFT-21: the last chance to say that the change is committed. */
        if (must_resign || (is_change_committed && peer->is_leaving))
            raft_owe(peer, RAFT_OWES_NOTICE);
        raft_take_appends(raft, peer, arena, messages);
    }
    if (must_resign)
        resign(raft, arena, messages);
    else if (should_call_successor(raft))
        call_successor(raft, raft->successor, arena, messages);
}
