/* When a member needs no ticks, and what wakes it. */
#include "kv/raft/member.h"

bool raft_is_quiet(const Raft *raft)
{
    return raft->is_quiet && !raft_is_confirming(raft);
}

static bool has_whole_log(const Raft *raft, const RaftPeer *peer)
{
    return peer->progress.match == raft->log.last;
}

/* A leader with no quorum in reach stays awake to step down: else its followers uphold it. */
static bool is_idle(const Raft *raft)
{
    if (raft->applied.index < raft->log.last || raft->successor || raft_is_confirming(raft))
        return false;
    EACH(peer, raft->peers)
        if (raft_is_reachable(raft, peer->id) &&
            (peer->progress.is_probing || !has_whole_log(raft, peer)))
            return false;
    return raft_can_reach_quorum(raft);
}

/* RAFT-25: the notice also carries the commit index. */
bool raft_try_to_quieten(Raft *raft)
{
    if (!is_idle(raft))
        return false;
    raft->is_quiet = true;
    EACH(peer, raft->peers) {
        peer->progress.silent_ticks = 0;
        if (has_whole_log(raft, peer))
            raft_owe(peer, RAFT_OWES_NOTICE);
    }
    return true;
}

/* RAFT-28: whatever could change the outcome of another attempt also wakes the member. */
bool raft_has_given_up(const Raft *raft)
{
    return raft->attempts >= RAFT_ATTEMPTS;
}

void raft_wake(Raft *raft)
{
    raft->attempts = 0;
    if (!raft->is_quiet)
        return;
    raft->is_quiet = false;
    if (raft_is_leader(raft))
        return;
    raft_restart_timer(raft);
    if (raft->leader)
        raft_post(raft, RAFT_MESSAGE__KIND__NUDGE, raft->leader);
}

void raft_doubt_peer(Raft *raft, RaftPeer *peer)
{
    raft_wake(raft);
    peer->progress.is_probing = true;
    if (peer->retries++ < RAFT_RETRIES)
        raft_owe(peer, RAFT_OWES_HEARTBEAT);
}

void raft_receive_nudge(Raft *raft, const RaftMessage *nudge)
{
    RaftPeer *peer = raft_peer(raft, nudge->from);
    if (raft_is_leader(raft) && peer)
        raft_doubt_peer(raft, peer);
    else if (!raft->leader && raft_may_stand(raft))
        raft_wake(raft);
}

/* Losses are to be expected of an unreachable member, and its return counts as one. */
void raft_note_loss(Raft *raft, RaftId member)
{
    RaftPeer *peer = raft_peer(raft, member);
    if (member == raft->id)
        return;
    if (!raft_is_reachable(raft, member)) {
        if (peer)
            peer->progress.is_probing = true;
    } else if (raft_is_leader(raft)) {
        if (peer)
            raft_doubt_peer(raft, peer);
    } else if (!raft->leader || raft->leader == member) {
        raft_wake(raft);
        if (raft->role != RAFT_FOLLOWER && peer && peer->retries++ < RAFT_RETRIES)
            raft_ask_for_vote(raft, peer);
    }
}

/* RAFT-32 */
void raft_note_return(Raft *raft, RaftId member)
{
    RaftPeer *peer = raft_peer(raft, member);
    if (peer)
        peer->retries = 0;
    raft_note_loss(raft, member);
}

void raft_set_reachable(Raft *raft, RaftId member, bool is_reachable)
{
    if (member == raft->id || is_reachable == raft_is_reachable(raft, member))
        return;
    if (is_reachable) {
        EACH(id, raft->unreachable)
            if (*id == member)
                *id = LAST(raft->unreachable);
        raft->unreachable.count--;
        raft_note_return(raft, member);
    } else {
        APPEND(raft->arena, &raft->unreachable, member);
        raft_note_loss(raft, member);
    }
    if (raft_is_leader(raft) ? !raft_can_reach_quorum(raft) : member == raft->leader)
        raft_wake(raft);
}
