#include "kv/range/membership.h"

#include "kv/range/changes.h"
#include "runtime/event.h"

enum {
    ROUNDS_BETWEEN_TRANSFERS = 5 /* one that fails stops the range for a second or two */
};

static NodeId destination(const RangeDescriptor *range)
{
    return range->detour ? range->detour : range->home;
}

/* Replicas are wanted on the nodes that follow the destination, going round. */
static NodeId node_of_rank(const Replica *replica, uint32_t rank)
{
    return (destination(replica_range(replica)) - 1 + rank) % replica->ranges->node_count + 1;
}

/* 0 if the node cannot take a replica. */
static RaftId newcomer_on(const Replica *replica, NodeId node)
{
    const RangeDescriptor *range = replica_range(replica);
    uint32_t store = 0;
    if (range_member_on(range, node) || !liveness_store_of(replica->ranges->liveness, node, &store))
        return 0;
    return member_new(range->generation + 1, store, node);
}

static RaftId first_newcomer(const Replica *replica)
{
    RaftId newcomer = 0;
    for (uint32_t rank = 0; !newcomer && rank < replica->ranges->node_count; rank++)
        newcomer = newcomer_on(replica, node_of_rank(replica, rank));
    return newcomer;
}

/* One that is down, or else the last in rank. Never the leader. */
static RaftId least_wanted(const Replica *replica)
{
    RaftId chosen = 0;
    for (uint32_t rank = replica->ranges->node_count; rank-- > 0;) {
        NodeId node = node_of_rank(replica, rank);
        RaftId member = range_member_on(replica_range(replica), node);
        if (member && !liveness_is_live(replica->ranges->liveness, node))
            return member;
        if (!chosen && member != replica->id)
            chosen = member;
    }
    return chosen;
}

static MemberStep once_caught_up(const Replica *replica, MemberStepKind kind, RaftId member)
{
    return (MemberStep){raft_is_caught_up(replica->raft, member) ? kind : MEMBER_STEP_WAIT, member};
}

/* RANGE-13, RANGE-14 */
MemberStep membership_next_step(const Replica *replica)
{
    const Liveness *liveness = replica->ranges->liveness;
    const RangeDescriptor *range = replica_range(replica);
    const RaftMembers *members = range->members;
    if (members->n_learners > 0) {
        if (!liveness_can_reach(liveness, members->learners[0]))
            return (MemberStep){MEMBER_STEP_REMOVE, members->learners[0]};
        return once_caught_up(replica, MEMBER_STEP_PROMOTE, members->learners[0]);
    }

    size_t sound = 0;
    for (size_t i = 0; i < members->n_voters; i++) {
        if (liveness_is_lost(liveness, members->voters[i]))
            return (MemberStep){MEMBER_STEP_REMOVE, members->voters[i]};
        sound += !liveness_is_dead(liveness, member_node(members->voters[i]));
    }
    size_t wanted = wanted_replica_count(replica->ranges->node_count);
    RaftId newcomer =
        sound < wanted ? first_newcomer(replica) : newcomer_on(replica, destination(range));
    if (newcomer)
        return (MemberStep){MEMBER_STEP_ADD, newcomer};

    RaftId heir = range_member_on(range, destination(range));
    if (heir && heir != replica->id && liveness_can_reach(liveness, heir)) {
        if (liveness_round(liveness) < replica->chores.transfer_round)
            return (MemberStep){MEMBER_STEP_WAIT, heir};
        return once_caught_up(replica, MEMBER_STEP_TRANSFER, heir);
    }
    if (members->n_voters > wanted)
        return (MemberStep){MEMBER_STEP_REMOVE, least_wanted(replica)};
    return (MemberStep){0};
}

static void remove_from(RaftId *members, size_t *count, RaftId member)
{
    size_t kept = 0;
    for (size_t i = 0; i < *count; i++) {
        if (members[i] != member)
            members[kept++] = members[i];
    }
    *count = kept;
}

bool membership_take_step(Replica *replica, Arena *arena, MemberStep step)
{
    static const char *const names[] = {"none", "wait", "add", "promote", "remove", "transfer"};
    Ranges *ranges = replica->ranges;
    RangeDescriptor *range = change_begin(replica, arena);
    if (!range)
        return false;
    EVENT(ranges->runtime, "members-changing", NUMBER_FIELD("range", range->id),
          TEXT_FIELD("step", names[step.kind]), NUMBER_FIELD("node", member_node(step.member)));
    if (step.kind == MEMBER_STEP_TRANSFER) {
        replica->chores.transfer_round =
            liveness_round(ranges->liveness) + ROUNDS_BETWEEN_TRANSFERS;
        raft_transfer(replica->raft, step.member);
        replica_schedule(replica);
        return true;
    }
    RaftMembers *members = range->members;
    remove_from(members->voters, &members->n_voters, step.member);
    remove_from(members->learners, &members->n_learners, step.member);
    if (step.kind == MEMBER_STEP_ADD)
        MESSAGE_APPEND(arena, members, learners, step.member);
    if (step.kind == MEMBER_STEP_PROMOTE)
        MESSAGE_APPEND(arena, members, voters, step.member);
    return change_commit(replica, arena, range);
}
