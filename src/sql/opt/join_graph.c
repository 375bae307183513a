#include "sql/opt/join_graph.h"

#include "base/sort.h"
#include "sql/opt/build.h"
#include "sql/opt/conjunct.h"
#include "sql/opt/estimate.h"

/* A class of n columns has n(n - 1)/2 edges. */
enum {
    MAX_CLASS_COLUMNS = 8
};

/* Another order would run its conjuncts on other rows, and must find a join for each of them. */
static bool can_be_reordered(const Memo *memo, const Operator *join)
{
    if (join->kind != PLAN_HASH_JOIN)
        return false;
    Traits traits = operator_traits(memo, join);
    if (traits.is_volatile || traits.has_correlated_subquery)
        return false;
    if (join->join == JOIN_SEMI || join->join == JOIN_ANTI)
        return traits.risk < RISK_ERROR &&
               bitset_intersects(conjuncts_columns(memo->arena, (Bitset){0}, join->conjuncts),
                                 join->input->columns);
    EACH(conjunct, join->conjuncts) {
        Bitset columns = (*conjunct)->columns;
        if (!bitset_intersects(columns, join->input->columns) ||
            !bitset_intersects(columns, join->right->columns))
            return false;
    }
    return join->join == JOIN_INNER;
}

static Bitset leaves_read(const JoinGraph *graph, size_t first, Bitset columns)
{
    Bitset leaves = {0};
    for (size_t i = first; i < graph->leaves.count; i++) {
        if (bitset_intersects(columns, graph->leaves.items[i].group->columns))
            leaves = bitset_with(graph->memo->arena, leaves, (uint32_t)i);
    }
    return leaves;
}

static void add_to_graph(JoinGraph *graph, Group *group)
{
    Memo *memo = graph->memo;
    const Operator *join = group_normal_form(group);
    if (!can_be_reordered(memo, join)) {
        APPEND(memo->arena, &graph->leaves, {.group = group});
        return;
    }
    group->has_join_order = true;
    size_t first = graph->leaves.count;
    add_to_graph(graph, join->input);
    if (join->join != JOIN_INNER) {
        Bitset read = conjuncts_columns(memo->arena, (Bitset){0}, join->conjuncts);
        APPEND(memo->arena, &graph->leaves,
               {join->right, join->join, join->conjuncts, leaves_read(graph, first, read)});
        return;
    }
    add_to_graph(graph, join->right);
    EACH(conjunct, join->conjuncts)
        APPEND(memo->arena, &graph->edges,
               {.conjunct = *conjunct, .leaves = leaves_read(graph, first, (*conjunct)->columns)});
}

static void estimate_edge(const JoinGraph *graph, Edge *edge)
{
    uint32_t first = bitset_next(edge->leaves, 0);
    uint32_t second = bitset_next(edge->leaves, first + 1);
    edge->selectivity = estimate_pairs(graph->memo, graph->leaves.items[first].group,
                                       graph->leaves.items[second].group,
                                       (ConjunctList){.items = &edge->conjunct, .count = 1});
}

static bool equates_columns(const Conjunct *conjunct)
{
    ExprList operands = conjunct->expr->arguments;
    return conjunct->is_equality && operands.items[0]->kind == EXPR_COLUMN &&
           operands.items[1]->kind == EXPR_COLUMN;
}

/* The columns that edges hold equal to those of `class`, or just over the most that one may have.
 */
static Bitset complete_class(const JoinGraph *graph, Bitset class)
{
    for (size_t count = 0; count < bitset_count(class) && count <= MAX_CLASS_COLUMNS;) {
        count = bitset_count(class);
        EACH(edge, graph->edges) {
            if (equates_columns(edge->conjunct) &&
                bitset_intersects(edge->conjunct->columns, class))
                class = bitset_union(graph->memo->arena, class, edge->conjunct->columns);
        }
    }
    return class;
}

static const Conjunct *equality_of(const JoinGraph *graph, ColumnId left, ColumnId right)
{
    Memo *memo = graph->memo;
    EACH(edge, graph->edges) {
        const Conjunct *written = edge->conjunct;
        if (equates_columns(written) && bitset_contains(written->columns, left) &&
            bitset_contains(written->columns, right))
            return written;
    }
    ConjunctList implied = {0};
    conjuncts_add(memo, &implied,
                  expr_compare(memo->arena, COMPARE_EQUAL, memo_column_expr(memo, left),
                               memo_column_expr(memo, right)));
    return implied.items[0];
}

static int compare_edges(const void *left, const void *right, void *context)
{
    (void)context;
    return THREE_WAY(((const Edge *)right)->selectivity, ((const Edge *)left)->selectivity);
}

static void add_class(const JoinGraph *graph, Bitset class, EdgeList *edges)
{
    Arena *arena = graph->memo->arena;
    EdgeList all = {0};
    EACH_BIT(left, class) {
        for (ColumnId right = bitset_next(class, left + 1); right != BITSET_END;
             right = bitset_next(class, right + 1)) {
            Edge edge = {.conjunct = equality_of(graph, left, right),
                         .equality_class = (uint32_t)edges->count + 1};
            edge.leaves = leaves_read(graph, 0, edge.conjunct->columns);
            estimate_edge(graph, &edge);
            APPEND(arena, &all, edge);
        }
    }
    SORT(arena, all, compare_edges, NULL);
    EACH(edge, all)
        APPEND(arena, edges, *edge);
}

/*
 * OPT-65. A class with two columns of one leaf stays as it was written, since nothing in the leaf
 * holds those equal.
 */
static void add_implied_edges(JoinGraph *graph)
{
    Arena *arena = graph->memo->arena;
    EdgeList edges = {0};
    Bitset seen = {0};
    Bitset classed = {0};
    EACH(edge, graph->edges) {
        bool is_equality = equates_columns(edge->conjunct);
        if (is_equality && !bitset_intersects(edge->conjunct->columns, seen)) {
            Bitset class = complete_class(graph, edge->conjunct->columns);
            size_t count = bitset_count(class);
            seen = bitset_union(arena, seen, class);
            if (count > 2 && count <= MAX_CLASS_COLUMNS &&
                bitset_count(leaves_read(graph, 0, class)) == count) {
                classed = bitset_union(arena, classed, class);
                add_class(graph, class, &edges);
            }
        }
        if (!is_equality || !bitset_intersects(edge->conjunct->columns, classed))
            APPEND(arena, &edges, *edge);
    }
    graph->edges = edges;
}

JoinGraph join_graph_of(Memo *memo, Group *group)
{
    JoinGraph graph = {.memo = memo};
    add_to_graph(&graph, group);
    if (graph.leaves.count <= 2)
        return graph;
    EACH(edge, graph.edges)
        estimate_edge(&graph, edge);
    if (graph.edges.count <= MAX_RELATIONS)
        add_implied_edges(&graph);
    return graph;
}
