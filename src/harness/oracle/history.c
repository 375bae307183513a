#include "harness/oracle/history.h"

#include <inttypes.h>

#include "base/buffer.h"
#include "harness/oracle/dependencies.h"

/* From one transaction of a cycle to the next. */
typedef struct Step {
    uint32_t earlier;
    uint32_t later;
    Dependency reason;
} Step;

typedef LIST(Step) StepList;

static StepList steps_of(Arena *arena, const Dependencies *dependencies, IndexList cycle)
{
    StepList steps = {0};
    EACH(position, cycle) {
        Edge edge = dependencies->graph.edges.items[*position];
        Dependency reason = dependencies->reasons.items[*position];
        if (edge.from < dependencies->graph.principal_count)
            APPEND(arena, &steps, {.earlier = edge.from, .reason = reason});
        ASSERT(steps.count > 0);
        LAST(steps).later = edge.to;
        LAST(steps).reason.version = reason.version;
    }
    return steps;
}

static bool is_about_one_key(StepList steps)
{
    EACH(step, steps) {
        if (step->reason.version->key != steps.items[0].reason.version->key)
            return false;
    }
    return true;
}

/* HISTORY-11 to HISTORY-17 */
static const char *name_of(StepList steps)
{
    size_t counts[DEPENDENCY_KIND_COUNT] = {0};
    EACH(step, steps)
        counts[step->reason.kind]++;
    size_t missed = counts[DEPENDENCY_ITEM_MISSED] + counts[DEPENDENCY_MATCH_MISSED];

    if (counts[DEPENDENCY_REAL_TIME] > 0)
        return missed > 0 ? "stale read" : "real-time violation";
    if (counts[DEPENDENCY_MATCH_MISSED] > 0)
        return "phantom (G2)";
    if (missed > 1)
        return "write skew (G2-item)";
    if (missed == 1)
        return counts[DEPENDENCY_SEEN] == 0 && is_about_one_key(steps) ? "lost update (G-single)"
                                                                       : "read skew (G-single)";
    return counts[DEPENDENCY_SEEN] > 0 ? "circular information flow (G1c)" : "write cycle (G0)";
}

static void explain_step(Buffer *out, const Versions *versions, const Step *step)
{
    Arena *arena = out->arena;
    size_t earlier = versions_line(versions, step->earlier);
    size_t later = versions_line(versions, step->later);
    const Version *version = step->reason.version;
    const ListRow *row = step->reason.row;
    const char *list = elements_text(arena, row ? row->elements : (ElementList){0});

    buffer_format(out, "\nLine %zu comes before line %zu: ", earlier, later);
    switch (step->reason.kind) {
    case DEPENDENCY_OVERWRITTEN:
        buffer_format(
            out, "in key %" PRId64 ", its %" PRId64 " is followed by line %zu's %" PRId64 ".",
            version->key, versions_at(versions, version->key, version->position - 1)->element,
            later, version->element);
        return;
    case DEPENDENCY_SEEN:
        buffer_format(out, "it appended %" PRId64 " to key %" PRId64 ", which line %zu read as %s.",
                      version->element, version->key, later, list);
        return;
    case DEPENDENCY_ITEM_MISSED:
        buffer_format(out, "it read key %" PRId64 " as %s, without line %zu's %" PRId64 ".",
                      version->key, list, later, version->element);
        return;
    case DEPENDENCY_MATCH_MISSED:
        buffer_format(out,
                      "it read %s and did not find key %" PRId64 ", which matches since line "
                      "%zu's %" PRId64 ".",
                      predicate_text(arena, step->reason.reading->predicate), version->key, later,
                      version->element);
        return;
    default:
        buffer_format(out, "it ended before line %zu began.", later);
    }
}

/* HISTORY-18: from the earliest line, so that one anomaly always reads the same. */
static const Anomaly *explain_cycle(Arena *arena, const Versions *versions, StepList steps)
{
    size_t first = 0;
    for (size_t i = 0; i < steps.count; i++) {
        if (versions_line(versions, steps.items[i].earlier) <
            versions_line(versions, steps.items[first].earlier))
            first = i;
    }
    Buffer text = {.arena = arena};
    for (size_t i = 0; i < steps.count; i++)
        explain_step(&text, versions, &steps.items[(first + i) % steps.count]);
    EACH(step, steps) {
        const Episode *episode = &versions->history.items[step->earlier].episode;
        if (episode->ending != ENDED_COMMITTED)
            buffer_format(&text, "\nLine %zu %s.", episode->line, episode_fate(episode));
    }
    return anomaly_new(arena, name_of(steps), "No order fits these %zu transactions.%s",
                       steps.count, buffer_text(&text));
}

static bool is_miss(DependencyKind kind)
{
    return kind == DEPENDENCY_ITEM_MISSED || kind == DEPENDENCY_MATCH_MISSED;
}

/*
 * HISTORY-25: snapshots permit just the cycles that have two misses in a row. So a miss leads to a
 * double of its transaction, from which no miss leads on.
 */
static IndexList find_cycle_despite_snapshots(Arena *arena, const Dependencies *dependencies)
{
    const Graph *plain = &dependencies->graph;
    uint32_t doubles = plain->vertex_count;
    Graph graph = {plain->principal_count, .vertex_count = doubles + plain->principal_count};
    IndexList origins = {0};
    for (uint32_t i = 0; i < plain->edges.count; i++) {
        Edge edge = plain->edges.items[i];
        bool misses = is_miss(dependencies->reasons.items[i].kind);
        edge.to += misses && edge.to < plain->principal_count ? doubles : 0;
        APPEND(arena, &graph.edges, edge);
        APPEND(arena, &origins, i);
        if (misses || edge.from >= plain->principal_count)
            continue;
        APPEND(arena, &graph.edges, {edge.from + doubles, edge.to});
        APPEND(arena, &origins, i);
    }
    IndexList cycle = graph_find_shortest_cycle(arena, &graph);
    EACH(position, cycle) {
        ASSERT(*position < origins.count);
        *position = origins.items[*position];
    }
    return cycle;
}

static const Anomaly *find_anomaly(Arena *arena, History history, Promise promise)
{
    Versions versions;
    RULE_OUT(versions_infer(arena, history, &versions));

    Dependencies dependencies = {.versions = &versions};
    for (DependencyKind kind = 0; kind < DEPENDENCY_KIND_COUNT; kind++) {
        if (promise == PROMISE_COMMITTED_READS && is_miss(kind))
            break;
        dependencies_add(&dependencies, kind);
        IndexList cycle = promise == PROMISE_SNAPSHOTS
                              ? find_cycle_despite_snapshots(arena, &dependencies)
                              : graph_find_shortest_cycle(arena, &dependencies.graph);
        if (cycle.count > 0)
            return explain_cycle(arena, &versions, steps_of(arena, &dependencies, cycle));
    }
    return NULL;
}

const Anomaly *history_check(Arena *arena, History history, Promise promise)
{
    ASSERT(history.count > 0 && history.count < UINT32_MAX);
    ASSERT(LAST(history).operations.count == 1 && !LAST(history).operations.items[0].is_append);

    Arena *scratch = arena_create_child(arena);
    const Anomaly *anomaly = find_anomaly(scratch, history, promise);
    if (anomaly)
        anomaly = anomaly_new(arena, anomaly->name, "%s", anomaly->explanation);
    arena_destroy(scratch);
    return anomaly;
}
