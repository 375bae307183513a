/* What a member does with its leader's messages. */
#include "kv/raft/member.h"
#include "runtime/reach.h"

static void follow(Raft *raft, const RaftMessage *message)
{
    if (message->term > raft->vote.term || raft->leader != message->from) {
        ASSERT(message->term > raft->vote.term || !raft->leader);
        raft_become_follower(raft, message->term);
        raft->leader = message->from;
    }
    raft->elapsed_ticks = 0;
    raft->is_quiet = false;
    if (raft_is_reachable(raft, raft->leader))
        raft->attempts = 0;
}

/* RAFT-16: a log that leads up to the snapshot is kept, since more of it may be acknowledged. */
static void accept_snapshot(Raft *raft, const RaftSnapshot *snapshot)
{
    RaftPosition position = {snapshot->index, snapshot->term};
    PROBE_IF(position.index > raft->commit && raft_log_holds(&raft->log, position),
             "raft/snapshot-in-log");
    if (position.index <= raft->commit || raft_log_holds(&raft->log, position))
        return;

    ASSERT(snapshot->members);
    RaftEntry contents = {.index = snapshot->index,
                          .term = snapshot->term,
                          .data = snapshot->data,
                          .members = snapshot->members};
    heap_free(raft->heap, raft->snapshot);
    raft->snapshot = raft_entry_copy(raft->heap, &contents);
    raft_log_restart(&raft->log, position);
    raft->commit = position.index;
    raft_refresh_members(raft);
}

static void accept_entries(Raft *raft, const RaftMessage *append)
{
    RaftLog *log = &raft->log;
    bool changes_members = false;
    for (size_t i = 0; i < append->n_entries; i++) {
        const RaftEntry *entry = append->entries[i];
        if (entry->index <= raft->commit ||
            raft_log_holds(log, (RaftPosition){entry->index, entry->term}))
            continue;
        PROBE_IF(entry->index <= raft->members_index, "raft/members-undone");
        PROBE_IF(entry->index <= log->last, "raft/log-overwritten");
        changes_members |= entry->members || entry->index <= raft->members_index;
        raft_log_truncate(log, entry->index - 1);
        raft_log_append(log, entry);
    }
    if (changes_members)
        raft_refresh_members(raft);
}

/* RAFT-14: no entry here of a later term than the leader's can match, so all are skipped. */
static void refuse(Raft *raft, const RaftMessage *append)
{
    RaftPosition hint =
        raft_log_last_within(&raft->log, (RaftPosition){append->index, append->index_term});
    RaftMessage *reply = raft_post(raft, RAFT_MESSAGE__KIND__APPEND_REPLY, append->from);
    reply->is_refused = true;
    reply->index = hint.index;
    reply->index_term = hint.term;
    reply->round = append->round;
    reply->series = append->series;
}

static void acknowledge(Raft *raft, uint64_t index, uint64_t round)
{
    RaftAcknowledgement *due = &raft->acknowledgement;
    *due = (RaftAcknowledgement){raft->leader, MAX(due->index, index), MAX(due->round, round)};
}

void raft_receive_append(Raft *raft, const RaftMessage *append)
{
    if (append->term < raft->vote.term) {
        /* It repeats no round: the sender may have restarted since, and lead this later term. */
        PROBE("raft/stale-leader");
        raft_post(raft, RAFT_MESSAGE__KIND__APPEND_REPLY, append->from)->is_refused = true;
        return;
    }
    follow(raft, append);
    if (append->snapshot)
        accept_snapshot(raft, append->snapshot);

    /* RAFT-17: what is committed here matches the leader's log, even if it is compacted away. */
    if (append->index > raft->commit &&
        !raft_log_holds(&raft->log, (RaftPosition){append->index, append->index_term})) {
        refuse(raft, append);
        return;
    }
    accept_entries(raft, append);

    /* RAFT-8, RAFT-9: whatever lies beyond the append may be left from another leader. */
    uint64_t matched = MAX(append->index + append->n_entries, raft->commit);
    uint64_t committable = raft->bugs.commits_whole_log ? raft->log.last : matched;
    raft->commit = MAX(raft->commit, MIN(append->commit, committable));
    if (!append->is_notice)
        acknowledge(raft, raft->bugs.acknowledges_whole_log ? raft->log.last : matched,
                    append->round);

    /* Nothing would tell a quiet follower of the death of a leader that is unreachable already. */
    if (append->is_quiet && raft->commit == raft->log.last)
        raft->is_quiet = raft_is_reachable(raft, raft->leader) || raft_has_given_up(raft);
}

void raft_receive_take_over(Raft *raft, const RaftMessage *message)
{
    if (message->term == raft->vote.term && raft->is_voter)
        raft_stand(raft, true);
}
