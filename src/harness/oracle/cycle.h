/* Finds a short cycle in a directed graph, in time that is linear in the graph's size. */
#pragma once

#include "base/list.h"

typedef struct Edge {
    uint32_t from;
    uint32_t to;
} Edge;

typedef LIST(Edge) EdgeList;

/*
 * The vertices from `principal_count` on are junctions. They let a few edges stand for many, add
 * nothing to a cycle's length, and form no cycle among themselves.
 */
typedef struct Graph {
    uint32_t principal_count;
    uint32_t vertex_count;
    EdgeList edges;
} Graph;

/*
 * The positions of a cycle's edges, in order from a principal vertex, or none if there is no cycle.
 * No cycle has fewer principals, unless the graph is so large that the search for one was cut off.
 * Between two principals it takes a direct edge if there is one, and of several the first.
 */
IndexList graph_find_shortest_cycle(Arena *arena, const Graph *graph);
