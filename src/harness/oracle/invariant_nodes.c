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
    while (node->open_plans.oldest)
        plan_end(invariants, node->open_plans.oldest->value);
    for (const FlowMember *built = node->built.oldest; built; built = built->newer) {
        SeenPlan *plan = find_plan(invariants, built->flow);
        if (plan)
            plan_close_flow(invariants, plan);
    }
    flow_set_clear(&node->queued);
    flow_set_clear(&node->admitted);
    flow_set_clear(&node->built);
    flow_set_clear(&node->started);
    for (NodeId other = 1; other <= invariants->node_count; other++) {
        doubt_posts(as_seen_by(sighting, other));
        doubt_posts(&node->peers[other]);
        node->peers[other] = (SeenPeer){.posts_in_doubt = node->peers[other].posts_in_doubt};
    }
}

/* INVARIANT-1 */

static Span sighted_span(const Sighting *sighting)
{
    Arena *arena = sighting->node->span_arena;
    Bytes start = bytes_copy(arena, sighted_bytes(sighting, "start"));
    return (Span){start, bytes_copy(arena, sighted_bytes(sighting, "end"))};
}

static void forget_spans(SeenNode *node)
{
    arena_reset(node->span_arena);
    node->requested_spans = (SpanList){0};
    memset(&node->pieces, 0, sizeof node->pieces);
}

/* A node that crashes in the midst of telling leaves its first events behind. */
void see_span_requested(const Sighting *sighting)
{
    SeenNode *node = sighting->node;
    if (sighted_number(sighting, "number") == 1)
        forget_spans(node);
    APPEND(node->span_arena, &node->requested_spans, sighted_span(sighting));
}

void see_span_assigned(const Sighting *sighting)
{
    SeenNode *node = sighting->node;
    APPEND(node->span_arena, &node->pieces,
           {sighted_span(sighting), (NodeId)sighted_number(sighting, "to")});
}

static int compare_pieces(const void *left, const void *right, void *context)
{
    (void)context;
    return bytes_compare(((const SeenPiece *)left)->span.start,
                         ((const SeenPiece *)right)->span.start);
}

static bool pieces_tile_spans(const SeenNode *node)
{
    size_t next = 0;
    EACH(span, node->requested_spans) {
        for (Span rest = *span; !span_is_empty(rest); next++) {
            if (next == node->pieces.count)
                return false;
            Span piece = node->pieces.items[next].span;
            if (!bytes_equal(piece.start, rest.start) || bytes_compare(piece.end, rest.end) > 0)
                return false;
            rest.start = piece.end;
        }
    }
    return next == node->pieces.count;
}

void see_spans_partitioned(const Sighting *sighting)
{
    SeenNode *node = sighting->node;
    SORT(node->span_arena, node->pieces, compare_pieces, NULL);
    require(sighting, pieces_tile_spans(node), PART_TILING,
            "the partitions overlap, or do not cover exactly the spans");

    int64_t version = sighted_number(sighting, "version");
    EACH(piece, node->pieces) {
        const SeenPeer *peer = &node->peers[piece->reader];
        require(sighting,
                piece->reader == sighting->event->node ||
                    (!peer->is_down && !peer->is_draining && peer->oldest_version <= version &&
                     version <= peer->version),
                PART_READERS,
                "a partition goes to a node that is down, draining or of another version");
    }
    forget_spans(node);
}

/* INVARIANT-5, INVARIANT-6, INVARIANT-18 */

static bool is_in(const Sighting *sighting, const FlowSet *flows)
{
    return flow_set_find(flows, sighted_number(sighting, "flow"));
}

static void add_to(const Sighting *sighting, FlowSet *flows)
{
    flow_set_add(flows, sighting->invariants->arena, sighted_number(sighting, "flow"));
}

/* Whether it was there. */
static bool take_from(const Sighting *sighting, FlowSet *flows)
{
    return flow_set_remove(flows, sighted_number(sighting, "flow"));
}

void see_flow_queued(const Sighting *sighting)
{
    FlowSet *queued = &sighting->node->queued;
    require(sighting, (int64_t)queued->count < sighted_number(sighting, "room"), PART_QUEUE,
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
    require(sighting, (int64_t)node->admitted.count < sighted_number(sighting, "slots"), PART_SLOTS,
            "no slot was free");
    const FlowMember *first = node->queued.oldest;
    require(sighting, !first || first->flow == sighted_number(sighting, "flow"), PART_QUEUE,
            "another flow was ahead");
    take_from(sighting, &node->queued);
    require(sighting, !is_in(sighting, &node->admitted), PART_SLOTS, "the flow has a slot already");
    add_to(sighting, &node->admitted);
}

void see_slot_freed(const Sighting *sighting)
{
    require(sighting, !is_in(sighting, &sighting->node->built), PART_IN_SLOT,
            "the flow is still running");
    require(sighting, take_from(sighting, &sighting->node->admitted), PART_SLOT_FREED,
            "the flow has no slot");
}

void see_flow_built(const Sighting *sighting)
{
    require(sighting, !is_in(sighting, &sighting->node->built), PART_ONE_FLOW,
            "the node already has a flow of this plan");
    add_to(sighting, &sighting->node->built);
}

void see_flow_running(const Sighting *sighting)
{
    SeenNode *node = sighting->node;
    require(sighting, is_in(sighting, &node->built) && !is_in(sighting, &node->started), PART_LIFE,
            "the flow is not registered, or has started before");
    add_to(sighting, &node->started);
}

void see_work_of_flow(const Sighting *sighting)
{
    require(sighting, is_in(sighting, &sighting->node->started), PART_LIFE,
            "the flow has not started, or has finished");
}

void see_flow_gone(const Sighting *sighting)
{
    take_from(sighting, &sighting->node->started);
    require(sighting, take_from(sighting, &sighting->node->built), PART_FLOW_END,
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
    if (require(sighting, *posts > 0, PART_POSTS,
                "these ranges were not sent, or have come before"))
        --*posts;
}

void see_node_at_rest(const Sighting *sighting)
{
    const Invariants *invariants = sighting->invariants;
    const SeenNode *node = sighting->node;
    require(sighting, node->built.count == 0, PART_FLOW_END, "a flow has not finished");
    require(sighting, node->queued.count + node->admitted.count == 0, PART_SLOT_FREED,
            "a flow is still queued, or holds a slot");
    require(sighting, node->open_plans.count == 0, PART_PLAN_END, "a plan has not finished");
    for (NodeId peer = 1; peer <= invariants->node_count; peer++)
        require(sighting, node->peers[peer].posts_under_way == 0, PART_POSTS,
                "misplanned ranges never came, though their connection held");
}
