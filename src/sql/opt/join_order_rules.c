/* Exploration of the orders in which a tree of inner joins can put its leaves together. */
#include "sql/opt/rule.h"

enum {
    MAX_EXHAUSTIVE_LEAVES = 6
};

/* Normalization has pushed every conjunct that reads less than two leaves down into one. */
typedef struct Edge {
    const Conjunct *conjunct;
    Bitset leaves;
} Edge;

typedef struct JoinGraph {
    Memo *memo;
    LIST(Group *) leaves;
    LIST(Edge) edges;
} JoinGraph;

/* Some of the leaves, and their join. */
typedef struct Part {
    Bitset leaves;
    Group *group;
} Part;

static bool is_inner_join(const Operator *member)
{
    return member->kind == PLAN_HASH_JOIN && member->join == JOIN_INNER;
}

static void add_to_graph(JoinGraph *graph, Group *group)
{
    const Operator *join = group_normal_form(group);
    if (!is_inner_join(join)) {
        APPEND(graph->memo->arena, &graph->leaves, group);
        return;
    }
    group->has_join_order = true;
    add_to_graph(graph, join->input);
    add_to_graph(graph, join->right);
    EACH(conjunct, join->conjuncts)
        APPEND(graph->memo->arena, &graph->edges, {.conjunct = *conjunct});
}

static JoinGraph join_graph(Memo *memo, Group *group)
{
    JoinGraph graph = {.memo = memo};
    add_to_graph(&graph, group);
    EACH(edge, graph.edges) {
        for (uint32_t i = 0; i < graph.leaves.count; i++) {
            if (bitset_intersects(edge->conjunct->columns, graph.leaves.items[i]->columns))
                edge->leaves = bitset_with(memo->arena, edge->leaves, i);
        }
        ASSERT(bitset_count(edge->leaves) >= 2);
    }
    return graph;
}

/* The join of two parts, on the conjuncts that need both of them and nothing else. */
static Operator join_parts(const JoinGraph *graph, Part left, Part right)
{
    Arena *arena = graph->memo->arena;
    Operator join = {.kind = PLAN_HASH_JOIN, .input = left.group, .right = right.group};
    Bitset both = bitset_union(arena, left.leaves, right.leaves);
    EACH(edge, graph->edges) {
        if (bitset_intersects(edge->leaves, right.leaves) &&
            bitset_intersects(edge->leaves, left.leaves) && bitset_is_subset(edge->leaves, both))
            APPEND(arena, &join.conjuncts, edge->conjunct);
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

/* `candidates` is room for one for each leaf. */
static Part next_leaf(const JoinGraph *graph, Bitset joined, Candidate *candidates)
{
    for (size_t i = 0; i < graph->leaves.count; i++)
        candidates[i] = (Candidate){.growth = graph->leaves.items[i]->rows};
    EACH(edge, graph->edges) {
        uint32_t leaf = last_missing_leaf(edge, joined);
        if (leaf != BITSET_END) {
            candidates[leaf].growth *= edge->conjunct->selectivity;
            candidates[leaf].is_connected = true;
        }
    }

    uint32_t best = BITSET_END;
    for (uint32_t i = 0; i < graph->leaves.count; i++) {
        if (!bitset_contains(joined, i) &&
            (best == BITSET_END || is_better(candidates[i], candidates[best])))
            best = i;
    }
    return (Part){bitset_with(graph->memo->arena, (Bitset){0}, best), graph->leaves.items[best]};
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

/* Adds each way to join two connected parts into `set`. `groups` has the join of each lesser set.
 */
static void add_splits(const JoinGraph *graph, Group **groups, uint64_t set)
{
    for (uint64_t right = (set - 1) & set; right > set - right; right = (right - 1) & set) {
        uint64_t left = set - right;
        if (!groups[left] || !groups[right])
            continue;
        Operator join = join_parts(graph, (Part){{.low = left}, groups[left]},
                                   (Part){{.low = right}, groups[right]});
        if (join.conjuncts.count > 0)
            groups[set] = add_join(graph->memo, groups[set], &join);
    }
}

/* OPT-36 */
static void add_connected_orders(const JoinGraph *graph, Group *whole)
{
    Group *groups[1U << MAX_EXHAUSTIVE_LEAVES] = {0};
    uint64_t all = (UINT64_C(1) << graph->leaves.count) - 1;
    for (size_t i = 0; i < graph->leaves.count; i++)
        groups[UINT64_C(1) << i] = graph->leaves.items[i];
    groups[all] = whole;
    for (uint64_t set = 1; set <= all; set++)
        add_splits(graph, groups, set);
}

static void order_joins(Memo *memo, Group *group, const Operator *join)
{
    if (!is_inner_join(join) || group->has_join_order)
        return;
    JoinGraph graph = join_graph(memo, group);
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
