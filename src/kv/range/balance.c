#include "kv/range/balance.h"

enum {
    /* For the counts of all nodes to show the last moves, before any more are picked. */
    CALM_ROUNDS = 2,
    MOST_MOVES_AT_ONCE = 16,
};

/* The nodes that can take ranges, and how many are at home on each. */
typedef struct Loads {
    uint32_t homes[MOST_CLUSTER_NODES + 1];
    bool takes_part[MOST_CLUSTER_NODES + 1];
    uint32_t node_count;
} Loads;

static Loads known_loads(const Ranges *ranges)
{
    Loads loads = {.node_count = roster_node_count(ranges->roster)};
    for (NodeId node = 1; node <= loads.node_count; node++) {
        loads.takes_part[node] = liveness_store_of(ranges->liveness, node, &(uint32_t){0}) &&
                                 !liveness_traits_of(ranges->liveness, node).is_leaving;
        loads.homes[node] = liveness_homes_of(ranges->liveness, node);
    }
    loads.homes[runtime_node(ranges->runtime)] = ranges->home_count;
    return loads;
}

typedef struct Extremes {
    NodeId fullest;
    NodeId emptiest;
} Extremes;

/* Of equals, the first. False if a move between them would gain nothing. */
static bool find_gap(const Loads *loads, Extremes *gap)
{
    *gap = (Extremes){0};
    for (NodeId node = 1; node <= loads->node_count; node++) {
        if (!loads->takes_part[node])
            continue;
        if (!gap->fullest || loads->homes[node] > loads->homes[gap->fullest])
            gap->fullest = node;
        if (!gap->emptiest || loads->homes[node] < loads->homes[gap->emptiest])
            gap->emptiest = node;
    }
    return loads->homes[gap->fullest] > loads->homes[gap->emptiest] + 1;
}

/* BALANCE-4: with fewer nodes than replicas, spreading would only add to those that must be up. */
static bool is_worth_spreading(const Loads *loads)
{
    uint32_t count = 0;
    for (NodeId node = 1; node <= loads->node_count; node++)
        count += loads->takes_part[node];
    return wanted_replica_count(count) > 1;
}

/* BALANCE-1: only the fullest node gives, so that no two fill the same gap. */
static void pick_moves(Ranges *ranges, Loads *loads)
{
    NodeId self = runtime_node(ranges->runtime);
    size_t moves = 0;
    Extremes gap;
    EACH_REPLICA(replica, ranges) {
        if (!replica->is_at_home || !replica_is_serving(replica))
            continue;
        if (!find_gap(loads, &gap) || loads->homes[gap.fullest] != loads->homes[self] ||
            (moves == 0 && gap.fullest != self) || moves == MOST_MOVES_AT_ONCE)
            return;
        replica->chores.next_home = gap.emptiest;
        loads->homes[self]--;
        loads->homes[gap.emptiest]++;
        moves++;
        ranges->unsettled_round = liveness_round(ranges->liveness);
    }
}

/* Its new home has yet to count it, since it has no replica there. */
static bool is_under_way(const Replica *replica)
{
    const RangeDescriptor *range = replica_range(replica);
    const Liveness *liveness = replica->ranges->liveness;
    return range->is_adrift && replica_is_serving(replica) &&
           range->home != member_node(replica->id) && liveness_is_live(liveness, range->home) &&
           !liveness_traits_of(liveness, range->home).is_leaving;
}

void balance_start(Ranges *ranges)
{
    liveness_set_homes(ranges->liveness, ranges->home_count);
}

void balance_end_round(Ranges *ranges)
{
    uint64_t round = liveness_round(ranges->liveness);
    Loads loads = known_loads(ranges);
    liveness_set_homes(ranges->liveness, loads.homes[runtime_node(ranges->runtime)]);
    EACH_REPLICA(replica, ranges) {
        replica->chores.next_home = 0;
        if (is_under_way(replica))
            ranges->unsettled_round = round;
    }
    if (round - ranges->unsettled_round >= CALM_ROUNDS && is_worth_spreading(&loads))
        pick_moves(ranges, &loads);
}

bool balance_is_reached(const Ranges *ranges)
{
    Loads loads = known_loads(ranges);
    NodeId self = runtime_node(ranges->runtime);
    return loads.homes[self] == liveness_homes_of(ranges->liveness, self) &&
           !(is_worth_spreading(&loads) && find_gap(&loads, &(Extremes){0}));
}
