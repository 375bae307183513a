#include "kv/range/membership.h"

#include "kv/range/changes.h"
#include "runtime/event.h"

enum {
    ROUNDS_BETWEEN_TRANSFERS = 5,       /* one that fails stops the range for a second or two */
    MOST_BYTES_BEING_COPIED = 16 << 20, /* the last range may go past this */
};

static NodeId destination(const RangeDescriptor *range)
{
    return range->detour ? range->detour : range->home;
}

static uint32_t node_count(const Replica *replica)
{
    return roster_node_count(replica->ranges->roster);
}

/* Replicas are wanted on the nodes that follow the destination, going round. */
static NodeId node_of_rank(const Replica *replica, uint32_t rank)
{
    return (destination(replica_range(replica)) - 1 + rank) % node_count(replica) + 1;
}

static bool is_leaving(const Replica *replica, NodeId node)
{
    return liveness_traits_of(replica->ranges->liveness, node).is_leaving;
}

/* 0 if the node cannot take a replica. */
static RaftId newcomer_on(const Replica *replica, NodeId node)
{
    const RangeDescriptor *range = replica_range(replica);
    uint32_t store = 0;
    if (range_member_on(range, node) || is_leaving(replica, node) ||
        !liveness_store_of(replica->ranges->liveness, node, &store))
        return 0;
    return member_new(range->generation + 1, store, node);
}

/* Among so many of the first ranks. */
static RaftId first_newcomer(const Replica *replica, uint32_t ranks)
{
    RaftId newcomer = 0;
    for (uint32_t rank = 0; !newcomer && rank < ranks; rank++)
        newcomer = newcomer_on(replica, node_of_rank(replica, rank));
    return newcomer;
}

static size_t count_newcomers(const Replica *replica)
{
    size_t count = 0;
    for (NodeId node = 1; node <= node_count(replica); node++)
        count += newcomer_on(replica, node) != 0;
    return count;
}

/* The member to add next, or 0. */
static RaftId wanted_newcomer(const Replica *replica, size_t wanted)
{
    const Liveness *liveness = replica->ranges->liveness;
    const RangeDescriptor *range = replica_range(replica);
    const RaftMembers *members = range->members;
    /* RANGE-13: a home that keeps changing would always want one more before any could go. */
    if (members->n_voters >= MOST_RANGE_VOTERS)
        return 0;

    size_t sound = 0;
    for (size_t i = 0; i < members->n_voters; i++)
        sound += !liveness_is_dead(liveness, member_node(members->voters[i]));

    /* ROSTER-6: a second replica with no third would only be one more that must be up. */
    if (sound < wanted && (members->n_voters > 1 || 1 + count_newcomers(replica) >= wanted))
        return first_newcomer(replica, node_count(replica));

    /* BALANCE-2 */
    bool may_shift = range->is_adrift && !range->detour && members->n_voters == wanted;
    return first_newcomer(replica, may_shift ? (uint32_t)wanted : 1);
}

/* One that is down, or else the last in rank. Never the leader. */
static RaftId least_wanted(const Replica *replica)
{
    RaftId chosen = 0;
    for (uint32_t rank = node_count(replica); rank-- > 0;) {
        NodeId node = node_of_rank(replica, rank);
        RaftId member = range_member_on(replica_range(replica), node);
        if (member && !liveness_is_live(replica->ranges->liveness, node))
            return member;
        if (!chosen && member != replica->id)
            chosen = member;
    }
    return chosen;
}

/* 0 unless the node has another member, which could lead. */
static RaftId heir_on(const Replica *replica, NodeId node)
{
    const RangeDescriptor *range = replica_range(replica);
    for (size_t i = 0; i < range->members->n_voters; i++) {
        RaftId voter = range->members->voters[i];
        if (member_node(voter) == node && voter != replica->id && !is_leaving(replica, node) &&
            liveness_can_reach(replica->ranges->liveness, voter))
            return voter;
    }
    return 0;
}

RaftId membership_stand_in(const Replica *replica)
{
    RaftId heir = 0;
    for (uint32_t rank = 0; !heir && rank < node_count(replica); rank++)
        heir = heir_on(replica, node_of_rank(replica, rank));
    return heir;
}

static MemberStep once_caught_up(const Replica *replica, MemberStepKind kind, RaftId member)
{
    return (MemberStep){raft_is_caught_up(replica->raft, member) ? kind : MEMBER_STEP_WAIT, member};
}

static MemberStep transfer_to(const Replica *replica, RaftId heir)
{
    if (liveness_round(replica->ranges->liveness) < replica->chores.transfer_round)
        return (MemberStep){MEMBER_STEP_WAIT, heir};
    return once_caught_up(replica, MEMBER_STEP_TRANSFER, heir);
}

/* BALANCE-7: a new node would otherwise be sent every range at once. */
static bool has_turn_to_copy(const Replica *replica)
{
    return !replica_range(replica)->is_adrift ||
           replica->ranges->bytes_being_copied < MOST_BYTES_BEING_COPIED;
}

void membership_end_round(Ranges *ranges)
{
    ranges->bytes_being_copied = 0;
    EACH_REPLICA(replica, ranges) {
        if (raft_is_leader(replica->raft) && replica_range(replica)->members->n_learners > 0)
            ranges->bytes_being_copied += replica->state->usage->bytes;
    }
}

/* RANGE-13, RANGE-14, BALANCE-6 */
MemberStep membership_next_step(const Replica *replica)
{
    const Liveness *liveness = replica->ranges->liveness;
    const RangeDescriptor *range = replica_range(replica);
    const RaftMembers *members = range->members;
    if (is_leaving(replica, member_node(replica->id)) && membership_stand_in(replica))
        return transfer_to(replica, membership_stand_in(replica));
    if (members->n_learners > 0) {
        if (!liveness_can_reach(liveness, members->learners[0]))
            return (MemberStep){MEMBER_STEP_REMOVE, members->learners[0]};
        return once_caught_up(replica, MEMBER_STEP_PROMOTE, members->learners[0]);
    }
    for (size_t i = 0; i < members->n_voters; i++) {
        if (liveness_is_lost(liveness, members->voters[i]))
            return (MemberStep){MEMBER_STEP_REMOVE, members->voters[i]};
    }
    size_t wanted = wanted_replica_count(node_count(replica));
    RaftId newcomer = wanted_newcomer(replica, wanted);
    if (newcomer)
        return (MemberStep){has_turn_to_copy(replica) ? MEMBER_STEP_ADD : MEMBER_STEP_WAIT,
                            newcomer};

    RaftId heir = heir_on(replica, destination(range));
    if (heir)
        return transfer_to(replica, heir);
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
        raft_transfer(replica_raft(replica), step.member);
        replica_schedule(replica);
        return true;
    }
    RaftMembers *members = range->members;
    remove_from(members->voters, &members->n_voters, step.member);
    remove_from(members->learners, &members->n_learners, step.member);
    if (step.kind == MEMBER_STEP_ADD) {
        ranges->bytes_being_copied += replica->state->usage->bytes;
        MESSAGE_APPEND(arena, members, learners, step.member);
    }
    if (step.kind == MEMBER_STEP_PROMOTE)
        MESSAGE_APPEND(arena, members, voters, step.member);
    return change_commit(replica, arena, range);
}
