/* Exploration of the orders in which a tree of joins can put its leaves together. */
#include "sql/opt/join_graph.h"
#include "sql/opt/rule.h"

enum {
    MAX_EXHAUSTIVE_LEAVES = 8,
    MAX_EXHAUSTIVE_JOINS = 320, /* enough for six leaves however they are connected */
};

/* A guess, which only has to put a semi or anti join before any join that adds rows. */
#define SEMI_JOIN_GROWTH 0.5

/* Some of the leaves, and their join. */
typedef struct Part {
    Bitset leaves;
    Group *group;
} Part;

/* The leaf, if the part is one that a semi or anti join is still to take in; or else NULL. */
static const Leaf *dependent_leaf(const JoinGraph *graph, Bitset leaves)
{
    const Leaf *leaf = &graph->leaves.items[bitset_next(leaves, 0)];
    return leaf->join != JOIN_INNER && bitset_count(leaves) == 1 ? leaf : NULL;
}

static bool connects(const Edge *edge, Bitset left, Bitset right, Bitset both)
{
    return bitset_intersects(edge->leaves, right) && bitset_intersects(edge->leaves, left) &&
           bitset_is_subset(edge->leaves, both);
}

/* The join of two parts, on the conjuncts that need both of them and nothing else. */
static Operator join_parts(const JoinGraph *graph, Part left, Part right)
{
    Arena *arena = graph->memo->arena;
    Operator join = {.kind = PLAN_HASH_JOIN, .input = left.group, .right = right.group};
    const Leaf *dependent = dependent_leaf(graph, right.leaves);
    if (dependent) {
        join.join = dependent->join;
        join.conjuncts = dependent->conjuncts;
        return join;
    }
    Bitset both = bitset_union(arena, left.leaves, right.leaves);
    uint32_t last_class = 0;
    EACH(edge, graph->edges) {
        if ((last_class != 0 && edge->equality_class == last_class) ||
            !connects(edge, left.leaves, right.leaves, both))
            continue;
        APPEND(arena, &join.conjuncts, edge->conjunct);
        last_class = edge->equality_class;
    }
    return join;
}

/* Adds the join to `group`, or to a new group if that is NULL. */
static Group *add_join(Memo *memo, Group *group, const Operator *join)
{
    if (group)
        memo_add_member(memo, group, join);
    else
        group = memo_intern(memo, join);
    group->has_join_order = true;
    return group;
}

/* A leaf as the next to be joined. */
typedef struct Candidate {
    double growth; /* the factor by which it multiplies the rows */
    bool is_connected;
    bool is_ready;
    uint32_t last_class;
} Candidate;

/* The edge's only leaf that is not joined yet, or BITSET_END. */
static uint32_t last_missing_leaf(const Edge *edge, Bitset joined)
{
    uint32_t missing = BITSET_END;
    EACH_BIT(leaf, edge->leaves) {
        if (bitset_contains(joined, leaf))
            continue;
        if (missing != BITSET_END)
            return BITSET_END;
        missing = leaf;
    }
    return missing;
}

static bool is_better(Candidate one, Candidate other)
{
    return one.is_connected != other.is_connected ? one.is_connected : one.growth < other.growth;
}

static Candidate candidate_of(const JoinGraph *graph, uint32_t number, Bitset joined)
{
    const Leaf *leaf = &graph->leaves.items[number];
    bool is_inner = leaf->join == JOIN_INNER;
    return (Candidate){
        .growth = is_inner ? leaf->group->rows : SEMI_JOIN_GROWTH,
        .is_connected = !is_inner,
        .is_ready = !bitset_contains(joined, number) && bitset_is_subset(leaf->after, joined),
    };
}

/* `candidates` is room for one for each leaf. */
static Part next_leaf(const JoinGraph *graph, Bitset joined, Candidate *candidates)
{
    for (uint32_t i = 0; i < graph->leaves.count; i++)
        candidates[i] = candidate_of(graph, i, joined);
    EACH(edge, graph->edges) {
        uint32_t leaf = last_missing_leaf(edge, joined);
        if (leaf == BITSET_END ||
            (edge->equality_class != 0 && edge->equality_class == candidates[leaf].last_class))
            continue;
        candidates[leaf].growth *= edge->selectivity;
        candidates[leaf].is_connected = true;
        candidates[leaf].last_class = edge->equality_class;
    }

    uint32_t best = BITSET_END;
    for (uint32_t i = 0; i < graph->leaves.count; i++) {
        if (candidates[i].is_ready &&
            (best == BITSET_END || is_better(candidates[i], candidates[best])))
            best = i;
    }
    return (Part){bitset_with(graph->memo->arena, (Bitset){0}, best),
                  graph->leaves.items[best].group};
}

/* OPT-35 */
static void add_greedy_order(const JoinGraph *graph, Group *whole)
{
    Memo *memo = graph->memo;
    Candidate *candidates = NEW_ARRAY(memo->arena, Candidate, graph->leaves.count);
    Part joined = next_leaf(graph, (Bitset){0}, candidates);
    for (size_t count = 2; count <= graph->leaves.count; count++) {
        Part next = next_leaf(graph, joined.leaves, candidates);
        Operator join = join_parts(graph, joined, next);
        joined.leaves = bitset_union(memo->arena, joined.leaves, next.leaves);
        joined.group = add_join(memo, count == graph->leaves.count ? whole : NULL, &join);
    }
}

/* Two sets of leaves, each a bit mask, that can be joined with no cross product. */
typedef struct Split {
    uint64_t left;
    uint64_t right;
} Split;

typedef LIST(Split) SplitList;

static bool can_join(const JoinGraph *graph, Bitset left, Bitset right)
{
    const Leaf *dependent = dependent_leaf(graph, right);
    if (dependent)
        return bitset_is_subset(dependent->after, left);
    EACH(edge, graph->edges) {
        if (connects(edge, left, right, (Bitset){.low = left.low | right.low}))
            return true;
    }
    return false;
}

/* Each comes after those that make its two sets. */
static SplitList connected_splits(const JoinGraph *graph)
{
    SplitList splits = {0};
    bool is_joinable[1U << MAX_EXHAUSTIVE_LEAVES] = {0};
    for (uint64_t set = 1; set < UINT64_C(1) << graph->leaves.count; set++) {
        is_joinable[set] = (set & (set - 1)) == 0;
        for (uint64_t high = (set - 1) & set; high > set - high; high = (high - 1) & set) {
            Split split = {set - high, high};
            if (!is_joinable[split.left] || !is_joinable[split.right])
                continue;
            if (dependent_leaf(graph, (Bitset){.low = split.left}))
                split = (Split){split.right, split.left};
            if (can_join(graph, (Bitset){.low = split.left}, (Bitset){.low = split.right})) {
                APPEND(graph->memo->arena, &splits, split);
                is_joinable[set] = true;
            }
        }
    }
    return splits;
}

/* OPT-36 */
static void add_connected_orders(const JoinGraph *graph, Group *whole)
{
    SplitList splits = connected_splits(graph);
    if (splits.count > MAX_EXHAUSTIVE_JOINS)
        return;
    Group *groups[1U << MAX_EXHAUSTIVE_LEAVES] = {0};
    for (size_t i = 0; i < graph->leaves.count; i++)
        groups[UINT64_C(1) << i] = graph->leaves.items[i].group;
    groups[(UINT64_C(1) << graph->leaves.count) - 1] = whole;
    EACH(split, splits) {
        Operator join = join_parts(graph, (Part){{.low = split->left}, groups[split->left]},
                                   (Part){{.low = split->right}, groups[split->right]});
        Group **both = &groups[split->left | split->right];
        *both = add_join(graph->memo, *both, &join);
    }
}

static void order_joins(Memo *memo, Group *group, const Operator *join)
{
    if (join != group_normal_form(group) || group->has_join_order)
        return;
    JoinGraph graph = join_graph_of(memo, group);
    if (graph.leaves.count <= 2)
        return;
    if (graph.leaves.count <= MAX_EXHAUSTIVE_LEAVES)
        add_connected_orders(&graph, group);
    add_greedy_order(&graph, group);
}

const ExplorationRule join_order_rules[] = {
    {"order-joins", ON(PLAN_HASH_JOIN), order_joins},
    {0},
};
