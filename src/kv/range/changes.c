#include "kv/range/changes.h"

#include <string.h>

#include "base/buffer.h"
#include "kv/range/image.h"
#include "kv/range/proposal.h"
#include "runtime/event.h"
#include "runtime/reach.h"

#define RANGE_COUNTER_KEY COUNTER_PREFIX "ranges"

bool change_is_pending(const Replica *replica)
{
    return raft_is_leader(replica->raft) && replica->last_change.term == raft_term(replica->raft) &&
           replica->last_change.index > replica->applied_index;
}

RangeDescriptor *change_begin(Replica *replica, Arena *arena)
{
    if (change_is_pending(replica) || !replica_is_serving(replica) ||
        replica_range(replica)->is_frozen)
        return NULL;
    RangeDescriptor *range = range_copy(arena, replica_range(replica));
    range->generation++;
    return range;
}

static bool propose_change(Replica *replica, Arena *arena, const RangeCommand *command)
{
    const RaftMembers *members = command->range->members;
    const RaftMembers *old = replica_range(replica)->members;
    bool has_other_members =
        members->n_voters != old->n_voters || members->n_learners != old->n_learners;
    Proposal proposal;
    if (!proposal_start(&proposal, replica, arena, command, has_other_members ? members : NULL))
        return false;
    replica->last_change = proposal.position;
    return proposal_await(&proposal);
}

bool change_commit(Replica *replica, Arena *arena, RangeDescriptor *range)
{
    RangeCommand command = RANGE_COMMAND__INIT;
    command.range = range;
    return propose_change(replica, arena, &command);
}

static bool take_range_id(Router *router, Arena *arena, uint64_t *id)
{
    RangeRequest *request =
        request_for_key(arena, RANGE_OPERATION__RANGE_INCREMENT, bytes_of_text(RANGE_COUNTER_KEY));
    request->amount = 1;
    RangeResponse *response = NULL;
    if (router_ask(router, arena, request, &response))
        return false;
    *id = FOUNDING_RANGE_COUNT + number_of(kv_row_value(response->findings->rows[0]));
    return true;
}

/* RANGE-10 */
bool change_split(Replica *replica, Arena *arena, Bytes key, bool is_pinned)
{
    uint64_t id = 0;
    if (!take_range_id(replica->ranges->router, arena, &id))
        return false;
    RangeDescriptor *left = change_begin(replica, arena);
    PROBE_IF(left && !span_contains(range_span(left), key), "range/split-key-gone");
    if (!left || !span_contains(range_span(left), key))
        return false;
    RangeDescriptor *right = range_copy(arena, left);
    right->id = left->next_id = id;
    right->start = left->end = bytes_to_field(key);
    right->is_pinned = is_pinned;

    RangeCommand command = RANGE_COMMAND__INIT;
    command.range = left;
    command.split_off = right;
    return propose_change(replica, arena, &command);
}

bool change_freeze(Replica *replica, Arena *arena)
{
    RangeDescriptor *range = change_begin(replica, arena);
    if (!range)
        return false;
    ASSERT(range_can_merge(range));
    range->is_frozen = true;
    EVENT(replica->ranges->runtime, "range-freezing", NUMBER_FIELD("range", range->id));
    return change_commit(replica, arena, range);
}

/* RANGE-12: only its own splits and merges change which range is next to this one. */
bool change_absorb(Replica *replica, Arena *arena, RangeImage *image)
{
    const RangeDescriptor *right = image->state->range;
    RangeDescriptor *range = change_begin(replica, arena);
    if (!range || range->next_id != right->id)
        return false;
    range->generation = MAX(range->generation, right->generation + 1);
    range->end = right->end;
    range->next_id = right->next_id;

    RangeCommand command = RANGE_COMMAND__INIT;
    command.range = range;
    command.absorbed = image;
    return propose_change(replica, arena, &command);
}

bool change_hand_over(Replica *replica, Arena *arena)
{
    Router *router = replica->ranges->router;
    RangeImage *image = image_take(replica, arena);
    const RangeDescriptor *range = image->state->range;
    Bytes start = bytes_of_field(range->start);
    Bytes key = key_shortly_before(arena, start);
    RangeDescriptor *left = router_poll(router, arena, key);
    while (left && bytes_compare(bytes_of_field(left->end), start) < 0) {
        PROBE("range/merge-neighbour-split");
        key = bytes_of_field(left->end);
        left = router_poll(router, arena, key);
    }
    if (left && left->next_id == range->id) {
        RangeRequest *request = request_for_key(arena, RANGE_OPERATION__RANGE_ABSORB, key);
        request->image = image;
        RangeResponse *response = NULL;
        if (router_ask(router, arena, request, &response))
            return false;
    }
    const RangeDescriptor *owner = router_poll(router, arena, start);
    if (owner && owner->generation > range->generation)
        replica_doom(replica, EVERY_MEMBER);
    return replica->tombstone != 0;
}

bool change_publish(Replica *replica, Arena *arena)
{
    Router *router = replica->ranges->router;
    const RangeDescriptor *range = range_copy(arena, replica_range(replica));
    Bytes key = range_address_key(arena, range);
    Span span = {range_addresses_from(arena, bytes_of_field(range->start)).start,
                 bytes_successor(arena, key)};
    RangeRequest request = RANGE_REQUEST__INIT;
    request.operation = RANGE_OPERATION__RANGE_SCAN;
    request.amount = UINT32_MAX;
    Findings *stored = NULL;
    if (router_sweep(router, arena, &request, span, &stored))
        return false;

    request.operation = RANGE_OPERATION__RANGE_PUBLISH;
    request.amount = range->generation;
    bool is_stored = false;
    for (size_t i = 0; i < stored->n_rows; i++) {
        Version address = kv_row_version(stored->rows[i]);
        if (bytes_equal(address.key, key))
            is_stored = range_decode(arena, address.value)->generation >= range->generation;
        else
            MESSAGE_APPEND(arena, &request, rows,
                           kv_row_new(arena, (Version){address.key, .is_tombstone = true}));
    }
    if (!is_stored)
        MESSAGE_APPEND(
            arena, &request, rows,
            kv_row_new(arena, (Version){key, .value = message_pack(arena, &range->base)}));
    if (router_send(router, arena, &request, &stored))
        return false;
    replica->chores.published_generation = range->generation;
    return true;
}
