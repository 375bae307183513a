/* Terms, time-outs, pre-votes and votes. */
#include "kv/raft/member.h"

void raft_restart_timer(Raft *raft)
{
    raft->elapsed_ticks = 0;
    raft->timeout_ticks = RAFT_ELECTION_TICKS + random_below(&raft->random, RAFT_ELECTION_TICKS);
}

/* Leaves the member awake and with no leader. */
void raft_become_follower(Raft *raft, uint64_t term)
{
    if (raft_is_leader(raft) || raft->is_quiet)
        raft_restart_timer(raft);
    if (term > raft->vote.term) {
        raft->vote = (RaftVote){.term = term};
        raft->must_store_vote = true;
        raft->acknowledgement = (RaftAcknowledgement){0};
        raft->attempts = 0;
    }
    raft->role = RAFT_FOLLOWER;
    raft->leader = 0;
    raft->successor = 0;
    raft->must_call_successor = false;
    raft->is_quiet = false;
    raft_abandon_rounds(raft);
}

static void vote_for(Raft *raft, RaftId candidate)
{
    raft->must_store_vote |= raft->vote.candidate != candidate;
    raft->vote.candidate = candidate;
    raft_restart_timer(raft);
}

void raft_ask_for_vote(Raft *raft, const RaftPeer *peer)
{
    if (!peer->is_voter || peer->has_granted)
        return;
    bool is_pre_vote = raft->role == RAFT_PRE_CANDIDATE;
    RaftMessage *request = raft_post(
        raft, is_pre_vote ? RAFT_MESSAGE__KIND__PRE_VOTE : RAFT_MESSAGE__KIND__VOTE, peer->id);
    request->term += is_pre_vote;
    request->index = raft->log.last;
    request->index_term = raft_log_position(&raft->log, raft->log.last).term;
    request->is_transfer = !is_pre_vote && raft->is_taking_over;
}

static void canvass(Raft *raft, RaftRole role)
{
    raft->role = role;
    EACH(peer, raft->peers) {
        peer->has_granted = false;
        raft_ask_for_vote(raft, peer);
    }
}

void raft_stand(Raft *raft, bool is_taking_over)
{
    raft_become_follower(raft, raft->vote.term + 1);
    vote_for(raft, raft->id);
    raft->has_own_vote = false;
    raft->is_taking_over = is_taking_over;
    canvass(raft, RAFT_CANDIDATE);
}

static void begin_pre_vote(Raft *raft)
{
    raft_become_follower(raft, raft->vote.term);
    raft_restart_timer(raft);
    canvass(raft, RAFT_PRE_CANDIDATE);
    raft_count_votes(raft);
}

static uint64_t measure_grant(const Raft *raft, const RaftPeer *peer)
{
    (void)raft;
    return peer->has_granted;
}

void raft_count_votes(Raft *raft)
{
    if (!raft_quorum_value(raft, measure_grant, true))
        return;
    if (raft->role == RAFT_PRE_CANDIDATE)
        raft_stand(raft, false);
    else if (raft->role == RAFT_CANDIDATE && raft->has_own_vote)
        raft_become_leader(raft);
}

void raft_campaign(Raft *raft)
{
    if (raft_is_leader(raft) || !raft_may_stand(raft))
        return;
    raft->attempts = 0;
    /* RAFT-5: a group that has just been born has no leader for a pre-vote to protect. */
    if (raft->log.last <= 1 && !raft->leader && !raft->vote.candidate)
        raft_stand(raft, false);
    else
        begin_pre_vote(raft);
}

/* The voters may have given up while this member, which cannot stand, still upheld a leader. */
static void alert_voters(Raft *raft)
{
    raft_become_follower(raft, raft->vote.term);
    EACH(peer, raft->peers)
        if (peer->is_voter)
            raft_post(raft, RAFT_MESSAGE__KIND__NUDGE, peer->id);
    raft->is_quiet = true;
}

void raft_tick_election(Raft *raft)
{
    bool awaits_disk = raft->role == RAFT_CANDIDATE && !raft->has_own_vote;
    if (awaits_disk || ++raft->elapsed_ticks < raft->timeout_ticks)
        return;

    if (raft_has_given_up(raft)) {
        raft->leader = 0;
        raft->is_quiet = true;
        return;
    }
    raft->attempts++;
    if (raft_may_stand(raft))
        begin_pre_vote(raft);
    else
        alert_voters(raft);
}

/* Positive if the candidate's log is more up to date than this one. */
static int compare_logs(const Raft *raft, const RaftMessage *request)
{
    RaftPosition last = raft_log_position(&raft->log, raft->log.last);
    if (request->index_term != last.term)
        return THREE_WAY(request->index_term, last.term);
    return THREE_WAY(request->index, last.index);
}

static bool upholds_leader(const Raft *raft)
{
    if (raft_is_leader(raft))
        return true;
    return raft->leader && raft_is_reachable(raft, raft->leader) &&
           (raft->is_quiet || raft->elapsed_ticks < RAFT_ELECTION_TICKS);
}

/* RAFT-27: the candidate misses the leader, so see whether that is still there. */
static void check_on_leader(Raft *raft, RaftId candidate)
{
    RaftPeer *peer = raft_peer(raft, candidate);
    if (!raft_is_leader(raft))
        raft_wake(raft);
    else if (peer)
        raft_doubt_peer(raft, peer);
}

/* RAFT-19: whether this member takes itself for a voter does not come into it. */
static bool decide_vote(Raft *raft, const RaftMessage *request)
{
    int lead = compare_logs(raft, request);
    if (lead <= 0 && raft_is_outsider(raft, request->from))
        return false;

    bool is_later = request->term > raft->vote.term;
    if (is_later && request->from == raft->leader)
        raft_become_follower(raft, raft->vote.term);
    if (upholds_leader(raft) && !(is_later && request->is_transfer)) {
        check_on_leader(raft, request->from);
        return false;
    }

    bool is_pre_vote = request->kind == RAFT_MESSAGE__KIND__PRE_VOTE;
    if (is_later && !is_pre_vote)
        raft_become_follower(raft, request->term);
    if (lead < 0) {
        if (raft_may_stand(raft))
            raft_wake(raft);
        return false;
    }
    if (is_pre_vote)
        return is_later;

    bool is_free = !raft->vote.candidate || raft->vote.candidate == request->from;
    if (request->term < raft->vote.term || !is_free)
        return false;
    vote_for(raft, request->from);
    return true;
}

void raft_receive_vote_request(Raft *raft, const RaftMessage *request)
{
    bool is_granted = decide_vote(raft, request);
    bool is_pre_vote = request->kind == RAFT_MESSAGE__KIND__PRE_VOTE;
    RaftMessage *reply = raft_post(
        raft, is_pre_vote ? RAFT_MESSAGE__KIND__PRE_VOTE_REPLY : RAFT_MESSAGE__KIND__VOTE_REPLY,
        request->from);
    reply->is_refused = !is_granted;
    /* RAFT-3: a refusal keeps this member's own term. */
    if (is_granted)
        reply->term = request->term;
}

void raft_receive_vote_reply(Raft *raft, const RaftMessage *reply)
{
    RaftPeer *peer = raft_peer(raft, reply->from);
    if (!peer || !peer->is_voter)
        return;
    if (reply->is_refused) {
        if (reply->term > raft->vote.term)
            raft_become_follower(raft, reply->term);
        return;
    }

    bool is_pre_vote = reply->kind == RAFT_MESSAGE__KIND__PRE_VOTE_REPLY;
    if (raft->role == (is_pre_vote ? RAFT_PRE_CANDIDATE : RAFT_CANDIDATE) &&
        reply->term == raft->vote.term + is_pre_vote) {
        peer->has_granted = true;
        raft_count_votes(raft);
    }
}
