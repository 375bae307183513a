/*
 * Bringing one peer's log up to the leader's. Appends are made only when the owner takes work, so
 * that all that was proposed in between travels together.
 */
#include "kv/raft/member.h"
#include "runtime/reach.h"

static void start_streaming(const Raft *raft, RaftProgress *progress)
{
    progress->is_probing = progress->sent < raft->log.base.index;
    if (!progress->is_probing)
        progress->window_offset = raft_log_offset(&raft->log, progress->sent);
}

RaftProgress raft_first_progress(const Raft *raft, RaftId id)
{
    if (!raft_is_leader(raft))
        return (RaftProgress){0};
    RaftProgress progress = {.sent = raft->log.last - 1, .series = 1, .debt = RAFT_OWES_HEARTBEAT};
    start_streaming(raft, &progress);
    progress.is_probing |= !raft_is_reachable(raft, id);
    return progress;
}

void raft_owe(RaftPeer *peer, RaftDebt debt)
{
    peer->progress.debt = MAX(peer->progress.debt, debt);
}

static bool was_overtaken_by_compaction(const Raft *raft, const RaftProgress *progress)
{
    return progress->sent < raft->log.base.index;
}

static bool can_send_entries(const Raft *raft, const RaftProgress *progress)
{
    if (progress->is_probing || progress->sent == raft->log.last)
        return false;
    return was_overtaken_by_compaction(raft, progress) ||
           raft_log_offset(&raft->log, progress->sent) - progress->window_offset <
               raft->window_bytes;
}

bool raft_has_appends(const Raft *raft, const RaftPeer *peer)
{
    return peer->progress.debt != RAFT_OWES_NOTHING || can_send_entries(raft, &peer->progress);
}

static RaftMessage *add_append(Raft *raft, RaftPeer *peer, Arena *arena, RaftMessageList *messages)
{
    RaftProgress *progress = &peer->progress;
    RaftMessage *append = arena_allocate_uninitialized(arena, sizeof *append);
    *append = raft_message(raft, RAFT_MESSAGE__KIND__APPEND, peer->id);
    append->index = progress->sent;
    append->index_term = raft_log_position(&raft->log, progress->sent).term;
    append->commit = raft->commit;
    append->round = raft->rounds.begun;
    append->series = progress->series;
    append->is_quiet = raft->is_quiet && progress->match == raft->log.last;
    APPEND(arena, messages, append);

    progress->commit_sent = raft->commit;
    progress->ticks_since_append = 0;
    progress->debt = RAFT_OWES_NOTHING;
    return append;
}

/* RAFT-13: the last entry of a batch may cross either limit, so that one of any size gets sent. */
static void add_batch(Raft *raft, RaftPeer *peer, Arena *arena, RaftMessageList *messages)
{
    const RaftLog *log = &raft->log;
    RaftProgress *progress = &peer->progress;
    uint64_t limit =
        MIN(raft_log_offset(log, progress->sent) + raft->window_bytes / RAFT_BATCHES_PER_WINDOW,
            progress->window_offset + raft->window_bytes);
    uint64_t last = progress->sent + 1;
    while (last < log->last && raft_log_offset(log, last) < limit)
        last++;

    RaftEntryList entries = raft_log_slice(log, arena, progress->sent, last);
    RaftMessage *append = add_append(raft, peer, arena, messages);
    append->entries = entries.items;
    append->n_entries = entries.count;
    progress->sent = last;
}

/* Heartbeats then probe at the snapshot's index, so a refusal of one shows that it was lost. */
static void add_snapshot(Raft *raft, RaftPeer *peer, Arena *arena, RaftMessageList *messages)
{
    peer->progress.sent = raft->applied.index;
    peer->progress.is_probing = true;
    add_append(raft, peer, arena, messages)->snapshot = raft_applied_snapshot(raft, arena);
}

void raft_take_appends(Raft *raft, RaftPeer *peer, Arena *arena, RaftMessageList *messages)
{
    RaftProgress *progress = &peer->progress;
    if (!raft_has_appends(raft, peer))
        return;
    if (progress->debt == RAFT_OWES_SNAPSHOT) {
        add_snapshot(raft, peer, arena, messages);
        return;
    }
    /* RAFT-15: only a refusal shows that the peer is there to take a snapshot, and needs one. */
    if (was_overtaken_by_compaction(raft, progress)) {
        PROBE("raft/peer-overtaken");
        progress->sent = raft->log.base.index;
        progress->is_probing = true;
        raft_owe(peer, RAFT_OWES_HEARTBEAT);
    }

    while (can_send_entries(raft, progress))
        add_batch(raft, peer, arena, messages);
    PROBE_IF(!progress->is_probing && progress->sent < raft->log.last, "raft/window-full");
    if (progress->debt != RAFT_OWES_NOTHING) {
        bool is_notice = progress->debt == RAFT_OWES_NOTICE;
        add_append(raft, peer, arena, messages)->is_notice = is_notice;
    }
}

/* RAFT-14: the other refusals of this series say nothing new, and will be ignored. */
static void back_off(Raft *raft, RaftPeer *peer, RaftPosition hint)
{
    RaftProgress *progress = &peer->progress;
    RaftPosition guess = raft_log_last_within(&raft->log, hint);
    bool is_out_of_reach = guess.index > hint.index || guess.term > hint.term;
    progress->series++;
    progress->sent = MAX(guess.index, progress->match);
    progress->is_probing = true;

    if (is_out_of_reach && progress->match < guess.index) {
        raft_owe(peer, RAFT_OWES_SNAPSHOT);
        return;
    }
    raft_owe(peer, RAFT_OWES_HEARTBEAT);
    if (guess.term == hint.term)
        start_streaming(raft, progress);
}

static void note_match(Raft *raft, RaftPeer *peer, uint64_t index)
{
    RaftProgress *progress = &peer->progress;
    if (index >= progress->sent) {
        progress->sent = index;
        start_streaming(raft, progress);
        progress->debt = MIN(progress->debt, RAFT_OWES_HEARTBEAT);
    } else if (index >= raft->log.base.index) {
        progress->window_offset = MAX(progress->window_offset, raft_log_offset(&raft->log, index));
    }
    if (index > progress->match) {
        progress->match = index;
        raft_advance_commit(raft);
    }
}

void raft_receive_append_reply(Raft *raft, const RaftMessage *reply)
{
    RaftPeer *peer = raft_peer(raft, reply->from);
    if (!peer)
        return;
    if (reply->term > raft->vote.term && !peer->is_leaving)
        raft_become_follower(raft, reply->term);
    if (!raft_is_leader(raft) || reply->term != raft->vote.term)
        return;

    RaftProgress *progress = &peer->progress;
    progress->silent_ticks = 0;
    if (reply->is_refused && reply->series == progress->series)
        back_off(raft, peer, (RaftPosition){reply->index, reply->index_term});
    else if (!reply->is_refused && reply->index <= raft->log.last)
        note_match(raft, peer, reply->index);
    if (progress->match < raft->log.last)
        raft->is_quiet = false;

    if (reply->round > progress->round) {
        progress->round = reply->round;
        raft_advance_rounds(raft);
    }
}
