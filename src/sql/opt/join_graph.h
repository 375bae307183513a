/* A tree of inner, semi and anti joins, as the leaves that it joins and the conjuncts between them.
 */
#pragma once

#include "sql/opt/memo.h"

typedef struct Leaf {
    Group *group;
    JoinKind join; /* a semi or anti join of it with the rest, or else inner */

    /* Of those two: the join's conjuncts, and the leaves that must be joined first. */
    ConjunctList conjuncts;
    Bitset after;
} Leaf;

typedef struct Edge {
    const Conjunct *conjunct;
    Bitset leaves; /* two or more */
    double selectivity;

    /*
     * Unless 0, it is one of the edges between every two of some equal columns. These follow each
     * other, the least selective first, and a join needs only one of them.
     */
    uint32_t equality_class;
} Edge;

typedef LIST(Edge) EdgeList;

typedef struct JoinGraph {
    Memo *memo;
    LIST(Leaf) leaves;
    EdgeList edges;
} JoinGraph;

/* A graph of one leaf if the group is no such join. Marks the joins that it takes in. */
JoinGraph join_graph_of(Memo *memo, Group *group);
