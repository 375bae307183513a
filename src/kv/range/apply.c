#include "kv/range/apply.h"

#include "kv/range/evaluate.h"
#include "kv/range/image.h"
#include "kv/range/proposal.h"
#include "kv/range/records.h"
#include "kv/range/testimony.h"
#include "kv/range/transport.h"
#include "kv/store/mvcc_write.h"
#include "runtime/event.h"
#include "runtime/progress.h"
#include "runtime/reach.h"

/* RANGE-10: this node may have the new range already, from a seed, or be done with it. */
static void split(Replica *replica, Arena *arena, RangeDescriptor *right)
{
    Ranges *ranges = replica->ranges;
    Usage usage = mvcc_measure(replica->area, arena, range_span(right));
    usage_add(replica->state->usage, &usage, -1);
    EVENT(ranges->runtime, "range-split", NUMBER_FIELD("range", replica->range_id),
          BYTES_FIELD("key", bytes_of_field(right->start)), NUMBER_FIELD("new", right->id));
    if (replica_with_id(ranges, right->id) ||
        records_tombstone(ranges->records, arena, right->id) >= replica->id) {
        PROBE("range/split-overtaken");
        store_erase(replica->area, range_span(right));
        return;
    }
    RangeState state = *replica->state;
    state.range = right;
    state.usage = &usage;
    Replica *created =
        replica_create(ranges, arena, replica->id, replica->area, &state, (RaftPosition){1, 1});
    if (raft_is_leader(replica->raft))
        raft_campaign(replica_raft(created));
}

/* A range keeps its first key for life, so one whose first key a newer range holds is gone. */
static void retire_absorbed(Ranges *ranges, Arena *arena, Span span, uint64_t generation)
{
    EACH_REPLICA(other, ranges) {
        const RangeDescriptor *range = replica_range(other);
        if (span_contains(span, bytes_of_field(range->start)) && range->generation < generation) {
            replica_doom(other, EVERY_MEMBER);
            transport_retire(other, arena);
        }
    }
}

/* RANGE-12 */
static void absorb(Replica *replica, Arena *arena, const RangeImage *image, RangeState *state)
{
    const RangeState *right = image->state;
    retire_absorbed(replica->ranges, arena, range_span(right->range), state->range->generation);
    image_put_versions(image, replica->area);
    usage_add(state->usage, right->usage, 1);
    state->collected = MAX(state->collected, right->collected);
    state->swept = MIN(state->swept, right->swept);
    state->sealed = MAX(state->sealed, right->sealed);
    PROBE_IF(right->n_fenced > 0, "range/merge-with-fences");
    for (size_t i = 0; i < right->n_fenced; i++)
        state_add_fence(state, arena, right->fenced[i]);
    EVENT(replica->ranges->runtime, "range-merged", NUMBER_FIELD("range", replica->range_id),
          NUMBER_FIELD("absorbed", right->range->id));
}

static void dismiss_leavers(Replica *replica, const RangeDescriptor *next)
{
    const RangeDescriptor *range = replica_range(replica);
    for (size_t i = 0; i < range_member_count(range); i++) {
        RaftId member = range_member(range, i);
        if (range_member_on(next, member_node(member)) == member)
            continue;
        if (member == replica->id)
            replica_doom(replica, member);
        else if (raft_is_leader(replica->raft))
            transport_tell_removed(replica, member);
    }
}

static void change_descriptor(Replica *replica, Arena *arena, const RangeCommand *command)
{
    ASSERT(command->range->generation > replica_range(replica)->generation);
    RangeState state = *replica->state;
    state.range = command->range;
    if (command->absorbed)
        absorb(replica, arena, command->absorbed, &state);
    dismiss_leavers(replica, command->range);
    replica_set_state(replica, &state);
    replica_refresh_reach(replica);
    if (command->split_off)
        split(replica, arena, command->split_off);
}

/* SIM-40: that is no progress, since it may go on for ever under a statement that spins. */
static bool only_moves_range(const RangeCommand *command)
{
    return command->write ? command->write->operation == RANGE_OPERATION__RANGE_PUBLISH
                          : !command->split_off && !command->absorbed;
}

void apply_entry(Replica *replica, Arena *arena, const RaftEntry *entry)
{
    ASSERT(entry->index == replica->applied_index + 1);
    replica->applied_index = entry->index;
    replica->log_bytes += entry->data.len;
    replica->chores.applied_round = liveness_round(replica->ranges->liveness);
    if (entry->data.len == 0) {
        testify_applied(replica, entry, NULL);
        return;
    }

    Proposal *proposal = proposal_of(replica, entry);
    if (proposal)
        arena = proposal->arena;
    const RangeCommand *command =
        message_unpack(arena, &range_command__descriptor, bytes_of_field(entry->data));
    ASSERT(command);
    testify_applied(replica, entry, command);
    if (!only_moves_range(command))
        runtime_note_progress(replica->ranges->runtime);
    Findings *findings = NULL;
    if (!command->write)
        change_descriptor(replica, arena, command);
    else if (range_holds_request(replica_range(replica), command->write))
        findings = evaluate_write(replica, arena, command->write);
    PROBE_IF(command->write && !findings, "range/write-after-split");
    if (proposal) {
        proposal->is_applied = true;
        proposal->findings = findings;
    }
}
