#include "harness/oracle/cycle.h"

enum {
    /* The search for a shorter cycle may follow this many edges, and so many times all of them. */
    SEARCH_ALLOWANCE = 4 * 1000 * 1000,
    SEARCH_PASSES = 8,
};

#define NO_EDGE UINT32_MAX

typedef struct Vertex {
    uint32_t first_edge;
    uint32_t unpeeled_inputs;
    uint32_t arrival; /* the edge by which a search came */
    uint32_t visitor; /* the search that last came, from 1 */
    uint32_t distance;
} Vertex;

typedef struct Search {
    Arena *arena;
    const Graph *graph;
    Vertex *vertices;
    uint32_t *next_edges; /* for each edge, the next from the same vertex */
    IndexList queue;      /* of principals */
    IndexList junctions;
    uint32_t number;
    uint64_t edges_followed;
    IndexList best;
    uint32_t best_length; /* in principals */
} Search;

static void link_edges(Search *search)
{
    const Graph *graph = search->graph;
    for (uint32_t vertex = 0; vertex < graph->vertex_count; vertex++)
        search->vertices[vertex].first_edge = NO_EDGE;
    for (uint32_t edge = (uint32_t)graph->edges.count; edge-- > 0;) {
        Vertex *from = &search->vertices[graph->edges.items[edge].from];
        search->next_edges[edge] = from->first_edge;
        from->first_edge = edge;
        search->vertices[graph->edges.items[edge].to].unpeeled_inputs++;
    }
}

/* Removes vertices with no input until none is left. What remains is on a cycle or after one. */
static bool peel_all(Search *search)
{
    const Graph *graph = search->graph;
    IndexList peeled = {0};
    for (uint32_t vertex = 0; vertex < graph->vertex_count; vertex++) {
        if (search->vertices[vertex].unpeeled_inputs == 0)
            APPEND(search->arena, &peeled, vertex);
    }
    for (size_t i = 0; i < peeled.count; i++) {
        uint32_t edge = search->vertices[peeled.items[i]].first_edge;
        for (; edge != NO_EDGE; edge = search->next_edges[edge]) {
            uint32_t to = graph->edges.items[edge].to;
            if (--search->vertices[to].unpeeled_inputs == 0)
                APPEND(search->arena, &peeled, to);
        }
    }
    return peeled.count == graph->vertex_count;
}

/* Every vertex that remains has a predecessor that does, so walking back ends up on a cycle. */
static uint32_t principal_on_a_cycle(const Search *search)
{
    const Graph *graph = search->graph;
    uint32_t *predecessors = NEW_ARRAY(search->arena, uint32_t, graph->vertex_count);
    uint32_t vertex = 0;
    EACH(edge, graph->edges) {
        if (search->vertices[edge->from].unpeeled_inputs > 0) {
            predecessors[edge->to] = edge->from;
            vertex = edge->to;
        }
    }
    for (uint32_t step = 0; step < graph->vertex_count || vertex >= graph->principal_count; step++)
        vertex = predecessors[vertex];
    return vertex;
}

static void keep_cycle(Search *search, uint32_t closing_edge, uint32_t length)
{
    const Edge *edges = search->graph->edges.items;
    IndexList *cycle = &search->best;
    cycle->count = 0;
    APPEND(search->arena, cycle, closing_edge);
    while (edges[LAST(*cycle)].from != edges[closing_edge].to)
        APPEND(search->arena, cycle, search->vertices[edges[LAST(*cycle)].from].arrival);

    for (size_t left = 0, right = cycle->count - 1; left < right; left++, right--) {
        uint32_t edge = cycle->items[left];
        cycle->items[left] = cycle->items[right];
        cycle->items[right] = edge;
    }
    search->best_length = length;
}

/* Returns whether one of the vertex's edges leads back to `start`. */
static bool follow_edges(Search *search, uint32_t vertex, uint32_t start, uint32_t distance)
{
    uint32_t edge = search->vertices[vertex].first_edge;
    for (; edge != NO_EDGE; edge = search->next_edges[edge]) {
        search->edges_followed++;
        uint32_t to = search->graph->edges.items[edge].to;
        if (to == start) {
            keep_cycle(search, edge, distance);
            return true;
        }
        Vertex *reached = &search->vertices[to];
        if (reached->visitor == search->number)
            continue;
        reached->visitor = search->number;
        reached->arrival = edge;
        reached->distance = distance;
        bool is_principal = to < search->graph->principal_count;
        APPEND(search->arena, is_principal ? &search->queue : &search->junctions, to);
    }
    return false;
}

/* Breadth first, and only as far as a cycle would be shorter than the best so far. */
static void search_from(Search *search, uint32_t start)
{
    search->number++;
    search->queue.count = 0;
    search->junctions.count = 0;
    search->vertices[start].distance = 0;
    APPEND(search->arena, &search->queue, start);

    for (size_t i = 0; i < search->queue.count; i++) {
        uint32_t principal = search->queue.items[i];
        uint32_t distance = search->vertices[principal].distance + 1;
        if (distance >= search->best_length || follow_edges(search, principal, start, distance))
            return;
        while (search->junctions.count > 0) {
            uint32_t junction = search->junctions.items[--search->junctions.count];
            if (follow_edges(search, junction, start, distance))
                return;
        }
    }
}

IndexList graph_find_shortest_cycle(Arena *arena, const Graph *graph)
{
    ASSERT(graph->edges.count < NO_EDGE);
    Arena *scratch = arena_create_child(arena);
    Search search = {.arena = scratch,
                     .graph = graph,
                     .vertices = NEW_ARRAY(scratch, Vertex, graph->vertex_count),
                     .next_edges = NEW_ARRAY(scratch, uint32_t, graph->edges.count),
                     .best_length = UINT32_MAX};
    link_edges(&search);
    if (!peel_all(&search)) {
        search_from(&search, principal_on_a_cycle(&search));
        uint64_t budget = SEARCH_ALLOWANCE + SEARCH_PASSES * (uint64_t)graph->edges.count;
        for (uint32_t start = 0; start < graph->principal_count; start++) {
            if (search.vertices[start].unpeeled_inputs > 0 && search.edges_followed < budget)
                search_from(&search, start);
        }
    }
    IndexList cycle = LIST_COPY(arena, search.best);
    arena_destroy(scratch);
    return cycle;
}
