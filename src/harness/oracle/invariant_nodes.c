/* What a node believes of its peers, how it partitions spans, and the flows that it holds. */
#include <string.h>

#include "base/sort.h"
#include "harness/oracle/invariant_state.h"

static SeenPeer *peer_in(const Sighting *sighting, const char *field)
{
    return &sighting->node->peers[sighted_number(sighting, field)];
}

/* How another node sees the event's node. */
static SeenPeer *as_seen_by(const Sighting *sighting, NodeId other)
{
    return &sighting->invariants->nodes[other].peers[sighting->event->node];
}

void see_peer_down(const Sighting *sighting)
{
    peer_in(sighting, "peer")->is_down = true;
}

void see_peer_up(const Sighting *sighting)
{
    peer_in(sighting, "peer")->is_down = false;
}

void see_peer_changed(const Sighting *sighting)
{
    SeenPeer *peer = peer_in(sighting, "peer");
    peer->oldest_version = sighted_number(sighting, "oldest");
    peer->version = sighted_number(sighting, "version");
    peer->is_draining = sighted_number(sighting, "draining");
}

static void doubt_posts(SeenPeer *peer)
{
    peer->posts_in_doubt += peer->posts_under_way;
    peer->posts_under_way = 0;
}

void see_connection_lost(const Sighting *sighting)
{
    doubt_posts(peer_in(sighting, "peer"));
    doubt_posts(as_seen_by(sighting, (NodeId)sighted_number(sighting, "peer")));
}

void see_restart(const Sighting *sighting)
{
    Invariants *invariants = sighting->invariants;
    SeenNode *node = sighting->node;
    EACH(plan, invariants->plans) {
        (*plan)->is_over |= (*plan)->gateway == sighting->event->node;
        EACH(flow, node->built)
            (*plan)->open_flows -= *flow == (*plan)->id && (*plan)->open_flows > 0;
    }
    node->queued.count = node->admitted.count = node->built.count = node->started.count = 0;
    for (NodeId other = 1; other <= invariants->node_count; other++) {
        doubt_posts(as_seen_by(sighting, other));
        doubt_posts(&node->peers[other]);
        node->peers[other] = (SeenPeer){.posts_in_doubt = node->peers[other].posts_in_doubt};
    }
}

/* INVARIANT-1 */

static Span sighted_span(const Sighting *sighting)
{
    Arena *arena = sighting->invariants->span_arena;
    Bytes start = bytes_copy(arena, sighted_bytes(sighting, "start"));
    return (Span){start, bytes_copy(arena, sighted_bytes(sighting, "end"))};
}

/* A node that crashes in the midst of telling leaves its first events behind. */
void see_span_requested(const Sighting *sighting)
{
    Invariants *invariants = sighting->invariants;
    if (sighted_number(sighting, "number") == 1) {
        arena_reset(invariants->span_arena);
        invariants->requested_spans = (SpanList){0};
        memset(&invariants->pieces, 0, sizeof invariants->pieces);
    }
    APPEND(invariants->span_arena, &invariants->requested_spans, sighted_span(sighting));
}

void see_span_assigned(const Sighting *sighting)
{
    Invariants *invariants = sighting->invariants;
    APPEND(invariants->span_arena, &invariants->pieces,
           {sighted_span(sighting), (NodeId)sighted_number(sighting, "to")});
}

static int compare_pieces(const void *left, const void *right, void *context)
{
    (void)context;
    return bytes_compare(((const SeenPiece *)left)->span.start,
                         ((const SeenPiece *)right)->span.start);
}

static bool pieces_tile_spans(const Invariants *invariants)
{
    size_t next = 0;
    EACH(span, invariants->requested_spans) {
        for (Span rest = *span; !span_is_empty(rest); next++) {
            if (next == invariants->pieces.count)
                return false;
            Span piece = invariants->pieces.items[next].span;
            if (!bytes_equal(piece.start, rest.start) || bytes_compare(piece.end, rest.end) > 0)
                return false;
            rest.start = piece.end;
        }
    }
    return next == invariants->pieces.count;
}

void see_spans_partitioned(const Sighting *sighting)
{
    Invariants *invariants = sighting->invariants;
    SORT(invariants->span_arena, invariants->pieces, compare_pieces, NULL);
    require(sighting, pieces_tile_spans(invariants), 1,
            "the partitions overlap, or do not cover exactly the spans");

    int64_t version = sighted_number(sighting, "version");
    EACH(piece, invariants->pieces) {
        const SeenPeer *peer = &sighting->node->peers[piece->reader];
        require(sighting,
                piece->reader == sighting->event->node ||
                    (!peer->is_down && !peer->is_draining && peer->oldest_version <= version &&
                     version <= peer->version),
                1, "a partition goes to a node that is down, draining or of another version");
    }
}

/* INVARIANT-5, INVARIANT-6, INVARIANT-18 */

/* The list's count if the event's flow is not in it. */
static size_t position_in(const Sighting *sighting, FlowIdList flows)
{
    int64_t flow = sighted_number(sighting, "flow");
    size_t position = 0;
    while (position < flows.count && flows.items[position] != flow)
        position++;
    return position;
}

static bool is_in(const Sighting *sighting, FlowIdList flows)
{
    return position_in(sighting, flows) < flows.count;
}

static void add_to(const Sighting *sighting, FlowIdList *flows)
{
    APPEND(sighting->invariants->arena, flows, sighted_number(sighting, "flow"));
}

/* Whether it was there. */
static bool take_from(const Sighting *sighting, FlowIdList *flows)
{
    size_t position = position_in(sighting, *flows);
    if (position == flows->count)
        return false;
    REMOVE_AT(*flows, position);
    return true;
}

void see_flow_queued(const Sighting *sighting)
{
    FlowIdList *queued = &sighting->node->queued;
    require(sighting, (int64_t)queued->count < sighted_number(sighting, "room"), 5,
            "the queue was already full");
    add_to(sighting, queued);
}

void see_flow_refused(const Sighting *sighting)
{
    take_from(sighting, &sighting->node->queued);
}

void see_flow_admitted(const Sighting *sighting)
{
    SeenNode *node = sighting->node;
    require(sighting, (int64_t)node->admitted.count < sighted_number(sighting, "slots"), 5,
            "no slot was free");
    require(sighting, position_in(sighting, node->queued) == 0, 5, "another flow was ahead");
    take_from(sighting, &node->queued);
    add_to(sighting, &node->admitted);
}

void see_slot_freed(const Sighting *sighting)
{
    require(sighting, !is_in(sighting, sighting->node->built), 5, "the flow is still running");
    require(sighting, take_from(sighting, &sighting->node->admitted), 18, "the flow has no slot");
}

void see_flow_built(const Sighting *sighting)
{
    require(sighting, !is_in(sighting, sighting->node->built), 2,
            "the node already has a flow of this plan");
    add_to(sighting, &sighting->node->built);
}

void see_flow_running(const Sighting *sighting)
{
    SeenNode *node = sighting->node;
    require(sighting, is_in(sighting, node->built) && !is_in(sighting, node->started), 6,
            "the flow is not registered, or has started before");
    add_to(sighting, &node->started);
}

void see_work_of_flow(const Sighting *sighting)
{
    require(sighting, is_in(sighting, sighting->node->started), 6,
            "the flow has not started, or has finished");
}

void see_flow_gone(const Sighting *sighting)
{
    take_from(sighting, &sighting->node->started);
    require(sighting, take_from(sighting, &sighting->node->built), 18,
            "the flow was not built, or has finished before");
}

/* INVARIANT-16 */

void see_misplanned_sent(const Sighting *sighting)
{
    peer_in(sighting, "to")->posts_under_way++;
}

void see_misplanned_received(const Sighting *sighting)
{
    SeenPeer *sender = as_seen_by(sighting, (NodeId)sighted_number(sighting, "from"));
    size_t *posts =
        sender->posts_under_way > 0 ? &sender->posts_under_way : &sender->posts_in_doubt;
    if (require(sighting, *posts > 0, 16, "these ranges were not sent, or have come before"))
        --*posts;
}

void see_node_at_rest(const Sighting *sighting)
{
    const Invariants *invariants = sighting->invariants;
    const SeenNode *node = sighting->node;
    require(sighting, node->queued.count + node->admitted.count + node->built.count == 0, 18,
            "a flow is still queued, holds a slot, or has not finished");
    EACH(plan, invariants->plans)
        require(sighting, (*plan)->is_over || &invariants->nodes[(*plan)->gateway] != node, 18,
                "a plan has not finished");
    for (NodeId peer = 1; peer <= invariants->node_count; peer++)
        require(sighting, node->peers[peer].posts_under_way == 0, 16,
                "misplanned ranges never came, though their connection held");
}
