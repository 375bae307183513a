/* Who belongs to the group, and what a majority of them is. */
#include "kv/raft/member.h"

static bool contains(const RaftId *ids, size_t count, RaftId id)
{
    for (size_t i = 0; i < count; i++)
        if (ids[i] == id)
            return true;
    return false;
}

static bool has_voter(const RaftMembers *members, RaftId id)
{
    return contains(members->voters, members->n_voters, id);
}

static bool has_member(const RaftMembers *members, RaftId id)
{
    return has_voter(members, id) || contains(members->learners, members->n_learners, id);
}

static bool is_changing(const Raft *raft)
{
    return raft->members_index > raft->commit;
}

RaftPeer *raft_peer(const Raft *raft, RaftId id)
{
    EACH(peer, raft->peers)
        if (peer->id == id)
            return peer;
    return NULL;
}

bool raft_is_reachable(const Raft *raft, RaftId id)
{
    return !contains(raft->unreachable.items, raft->unreachable.count, id);
}

static bool majority_reaches(const Raft *raft, RaftMeasure *measure, uint64_t own, uint64_t value)
{
    size_t count = raft->is_voter && own >= value;
    EACH(peer, raft->peers)
        count += peer->is_voter && measure(raft, peer) >= value;
    return count > raft->members->n_voters / 2;
}

uint64_t raft_quorum_value(const Raft *raft, RaftMeasure *measure, uint64_t own)
{
    uint64_t greatest = majority_reaches(raft, measure, own, own) ? own : 0;
    EACH(peer, raft->peers) {
        uint64_t value = measure(raft, peer);
        if (value > greatest && majority_reaches(raft, measure, own, value))
            greatest = value;
    }
    return greatest;
}

static uint64_t measure_reach(const Raft *raft, const RaftPeer *peer)
{
    return raft_is_reachable(raft, peer->id);
}

bool raft_can_reach_quorum(const Raft *raft)
{
    return raft_quorum_value(raft, measure_reach, true);
}

/* RAFT-20: until its removal is committed, a voter may hold the only log that can win. */
bool raft_may_stand(const Raft *raft)
{
    return raft->is_voter || (is_changing(raft) && has_voter(raft->previous_members, raft->id));
}

bool raft_is_outsider(const Raft *raft, RaftId id)
{
    return !is_changing(raft) && !has_voter(raft->members, id);
}

static size_t count_voters_missing(const RaftMembers *members, const RaftMembers *from)
{
    size_t count = 0;
    for (size_t i = 0; i < members->n_voters; i++)
        count += !has_voter(from, members->voters[i]);
    return count;
}

bool raft_is_single_change(const RaftMembers *before, const RaftMembers *after)
{
    return after->n_voters > 0 &&
           count_voters_missing(before, after) + count_voters_missing(after, before) <= 1;
}

static void add_peers(Raft *raft, const RaftId *ids, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (ids[i] != raft->id && !raft_peer(raft, ids[i]))
            APPEND(raft->arena, &raft->peers,
                   (RaftPeer){.id = ids[i], .progress = raft_first_progress(raft, ids[i])});
}

static void refresh_peers(Raft *raft)
{
    const RaftMembers *members = raft->members;
    add_peers(raft, members->voters, members->n_voters);
    add_peers(raft, members->learners, members->n_learners);

    size_t kept = 0;
    EACH(peer, raft->peers) {
        peer->is_voter = has_voter(members, peer->id);
        peer->is_leaving = !has_member(members, peer->id);
        if (!peer->is_leaving ||
            (is_changing(raft) && has_member(raft->previous_members, peer->id)))
            raft->peers.items[kept++] = *peer;
    }
    raft->peers.count = kept;
}

/* RAFT-18: the members are those of the last entry that names any, committed or not. */
void raft_refresh_members(Raft *raft)
{
    const RaftEntry *snapshot = raft->snapshot ? raft->snapshot : raft->promise.snapshot;
    raft->members = snapshot ? snapshot->members : raft->applied_members->members;
    raft->members_index = snapshot ? snapshot->index : raft->applied.index;
    raft->previous_members = raft->members;

    for (uint64_t index = raft->members_index + 1; index <= raft->log.last; index++) {
        const RaftEntry *entry = raft_log_entry(&raft->log, index);
        if (entry->members) {
            raft->previous_members = raft->members;
            raft->members = entry->members;
            raft->members_index = index;
        }
    }
    raft->is_voter = has_voter(raft->members, raft->id);
    refresh_peers(raft);
}

void raft_set_applied_members(Raft *raft, const RaftMembers *members)
{
    heap_free(raft->heap, raft->applied_members);
    raft->applied_members =
        raft_entry_copy(raft->heap, &(RaftEntry){.members = (RaftMembers *)members});
    raft_refresh_members(raft);
}
