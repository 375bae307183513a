/*
 * Rounds in which a quorum confirms the leader. A round begins when work is taken, and its read
 * index is the commit index then. That same work applies all that is committed, so the read index
 * is applied exactly when the work is finished, and needs no record of its own.
 */
#include "kv/raft/member.h"

uint64_t raft_request_confirmation(Raft *raft)
{
    ASSERT(raft_is_serving(raft));
    raft->rounds.requested = raft->rounds.begun + 1;
    return raft->rounds.requested;
}

uint64_t raft_confirmed_round(const Raft *raft)
{
    return raft->rounds.confirmed;
}

bool raft_is_confirming(const Raft *raft)
{
    return raft->rounds.settled < raft->rounds.requested;
}

/* Voters that seem unreachable are asked by the heartbeats, if the round lasts that long. */
void raft_begin_round(Raft *raft)
{
    if (raft->rounds.begun == raft->rounds.requested)
        return;
    raft->rounds.begun = raft->rounds.requested;
    EACH(peer, raft->peers)
        if (peer->is_voter && raft_is_reachable(raft, peer->id))
            raft_owe(peer, RAFT_OWES_HEARTBEAT);
}

static uint64_t measure_round(const Raft *raft, const RaftPeer *peer)
{
    (void)raft;
    return peer->progress.round;
}

void raft_advance_rounds(Raft *raft)
{
    RaftRounds *rounds = &raft->rounds;
    if (rounds->settled >= rounds->readable)
        return;
    uint64_t answered = raft_quorum_value(raft, measure_round, rounds->begun);
    uint64_t round = MIN(answered, rounds->readable);
    if (round > rounds->settled) {
        rounds->settled = round;
        rounds->confirmed = round;
    }
}

/* RAFT-24: answers in a later term must not confirm them. */
void raft_abandon_rounds(Raft *raft)
{
    raft->rounds.begun = raft->rounds.requested;
    raft->rounds.settled = raft->rounds.requested;
}
