#include "kv/raft/safety_fixture.h"

#include "kv/raft/member.h"

uint64_t disk_last_index(const Disk *disk)
{
    return disk->base.index + disk->entries.count;
}

StoredEntry *disk_entry(const Disk *disk, uint64_t index)
{
    ASSERT(index > disk->base.index && index <= disk_last_index(disk));
    return &disk->entries.items[index - disk->base.index - 1];
}

uint64_t disk_digest(const Disk *disk, uint64_t index)
{
    return index == disk->base.index ? disk->base_digest : disk_entry(disk, index)->digest;
}

static uint64_t disk_last_term(const Disk *disk)
{
    return disk->entries.count > 0 ? LAST(disk->entries).entry->term : disk->base.term;
}

void check_leader(Group *group, const Owner *owner)
{
    if (!raft_is_leader(owner->raft))
        return;
    uint64_t term = raft_term(owner->raft);
    while (group->leaders.count <= term)
        APPEND(group->arena, &group->leaders, 0);
    if (group->leaders.items[term] == owner->id)
        return;
    CHECK(group, group->leaders.items[term] == 0);
    group->leaders.items[term] = owner->id;

    const RaftLog *log = &owner->raft->log;
    EACH(commit, group->commits)
        if (commit->known_in_term < term && commit->position.index >= log->base.index)
            CHECK(group, raft_log_holds(log, commit->position));
}

void check_reads(Group *group, Owner *owner)
{
    size_t kept = 0;
    uint64_t confirmed = raft_confirmed_round(owner->raft);
    EACH(read, owner->reads) {
        bool is_same_term = read->term == raft_term(owner->raft);
        if (read->round > confirmed) {
            owner->reads.items[kept++] = *read;
        } else if (is_same_term || read->round == confirmed) {
            CHECK(group, !read->is_stale);
            CHECK(group, owner->disk.applied >= read->committed);
            group->reads_confirmed++;
        }
    }
    owner->reads.count = kept;
}

void check_log_matching(Group *group, const StoredEntry *stored)
{
    while (group->stored.count <= stored->entry->index)
        APPEND(group->arena, &group->stored, NULL);
    EntrySeen **seen = &group->stored.items[stored->entry->index];
    while (*seen && (*seen)->term != stored->entry->term)
        seen = &(*seen)->next;
    if (!*seen) {
        *seen = NEW(group->arena, EntrySeen);
        **seen = (EntrySeen){.term = stored->entry->term, .digest = stored->digest};
    }
    CHECK(group, (*seen)->digest == stored->digest);
}

void check_promise(Group *group, const Disk *disk, const RaftMessage *message)
{
    if (message->is_refused || message->kind == RAFT_MESSAGE__KIND__PRE_VOTE ||
        message->kind == RAFT_MESSAGE__KIND__PRE_VOTE_REPLY ||
        message->kind == RAFT_MESSAGE__KIND__NUDGE)
        return;
    /* A member that was made from a snapshot has that one's term with no vote stored. */
    uint64_t term = MAX(disk->vote.term, disk->base.term);
    CHECK(group, term >= message->term);
    if (message->kind == RAFT_MESSAGE__KIND__VOTE_REPLY)
        CHECK(group, term > message->term || disk->vote.candidate == message->to);
    if (message->kind == RAFT_MESSAGE__KIND__APPEND_REPLY)
        CHECK(group, disk_last_index(disk) >= message->index);
}

static bool would_vote_for(const Disk *voter, const Disk *candidate)
{
    uint64_t voter_term = disk_last_term(voter);
    uint64_t candidate_term = disk_last_term(candidate);
    if (voter_term != candidate_term)
        return voter_term < candidate_term;
    return disk_last_index(voter) <= disk_last_index(candidate);
}

/* Finds a commit that came too soon without waiting for the crashes that would lose it. */
void check_commit(Group *group, const StoredEntry *stored)
{
    const RaftMembers *members = group->members;
    uint64_t index = stored->entry->index;
    EACH_OWNER(rival, group) {
        const Disk *disk = &rival->disk;
        if (index <= disk_last_index(disk) && disk_digest(disk, index) == stored->digest)
            continue;
        size_t votes = 0;
        for (size_t i = 0; i < members->n_voters; i++)
            votes += would_vote_for(&group->owners[members->voters[i]].disk, disk);
        CHECK(group, votes <= members->n_voters / 2);
    }
}
