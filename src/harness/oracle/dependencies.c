#include "harness/oracle/dependencies.h"

#include "base/sort.h"

/*
 * The versions that made their lists a certain length, by key, as the leaves of a binary tree of
 * junctions. A few of those stand for any run of keys, so a wide read of nothing costs few edges.
 */
typedef struct LengthTree {
    LIST(const Version *) leaves;
    uint32_t first_vertex; /* its node N is this plus N; the root is 1, and the leaves come last */
} LengthTree;

typedef LIST(LengthTree) LengthTreeList;

static void add_edge(Dependencies *dependencies, uint32_t from, uint32_t to, Dependency reason)
{
    if (from == to)
        return;
    APPEND(dependencies->versions->arena, &dependencies->graph.edges, {from, to});
    APPEND(dependencies->versions->arena, &dependencies->reasons, reason);
}

static uint32_t add_junctions(Dependencies *dependencies, size_t count)
{
    uint32_t first = dependencies->graph.vertex_count;
    ASSERT(count < UINT32_MAX - first);
    dependencies->graph.vertex_count += (uint32_t)count;
    return first;
}

static void add_overwritten(Dependencies *dependencies)
{
    EACH(key, dependencies->versions->keys) {
        for (size_t i = 1; i < key->order.count; i++) {
            const Version *version = key->order.items[i];
            add_edge(dependencies, key->order.items[i - 1]->writer, version->writer,
                     (Dependency){DEPENDENCY_OVERWRITTEN, .version = version});
        }
    }
}

static void add_seen(Dependencies *dependencies)
{
    const Versions *versions = dependencies->versions;
    EACH(reading, versions->readings) {
        EACH(sighting, reading->sightings) {
            const Version *version = versions_at(versions, sighting->key, sighting->length);
            if (sighting->row && version)
                add_edge(dependencies, version->writer, reading->reader,
                         (Dependency){DEPENDENCY_SEEN, reading, sighting->row, version});
        }
    }
}

static void add_missed(Dependencies *dependencies, DependencyKind kind, const Reading *reading,
                       Sighting sighting)
{
    const Version *version = versions_at(dependencies->versions, sighting.key, sighting.length + 1);
    if (version)
        add_edge(dependencies, reading->reader, version->writer,
                 (Dependency){kind, reading, sighting.row, version});
}

static void add_items_missed(Dependencies *dependencies)
{
    EACH(reading, dependencies->versions->readings) {
        if (predicate_is_point(reading->predicate) &&
            (reading->sightings.count == 0 || !reading->sightings.items[0].row))
            add_missed(dependencies, DEPENDENCY_ITEM_MISSED, reading,
                       (Sighting){.key = reading->predicate.first_key});
        EACH(sighting, reading->sightings) {
            if (sighting->row)
                add_missed(dependencies, DEPENDENCY_ITEM_MISSED, reading, *sighting);
        }
    }
}

static void link_tree(Dependencies *dependencies, LengthTree *tree)
{
    uint32_t leaf_count = (uint32_t)tree->leaves.count;
    uint32_t first = add_junctions(dependencies, 2 * (size_t)leaf_count);
    tree->first_vertex = first;
    for (uint32_t node = 2; node < 2 * leaf_count; node++)
        add_edge(dependencies, first + node / 2, first + node,
                 (Dependency){.kind = DEPENDENCY_MATCH_MISSED});
    for (uint32_t leaf = 0; leaf < leaf_count; leaf++) {
        const Version *version = tree->leaves.items[leaf];
        add_edge(dependencies, first + leaf_count + leaf, version->writer,
                 (Dependency){DEPENDENCY_MATCH_MISSED, .version = version});
    }
}

/* The tree for a length of 1 comes first. */
static LengthTreeList plant_trees(Dependencies *dependencies)
{
    Arena *arena = dependencies->versions->arena;
    LengthTreeList trees = {0};
    EACH(key, dependencies->versions->keys) {
        for (size_t i = 0; i < key->order.count; i++) {
            if (i == trees.count)
                APPEND(arena, &trees, {0});
            APPEND(arena, &trees.items[i].leaves, key->order.items[i]);
        }
    }
    EACH(tree, trees)
        link_tree(dependencies, tree);
    return trees;
}

/* How many leaves have a key below `key`, or up to and including it. */
static uint32_t count_leaves(const LengthTree *tree, int64_t key, bool is_included)
{
    uint32_t low = 0;
    for (uint32_t high = (uint32_t)tree->leaves.count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (THREE_WAY(tree->leaves.items[middle]->key, key) < (int)is_included)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void add_leaves_missed(Dependencies *dependencies, const Reading *reading,
                              const LengthTree *tree, uint32_t first, uint32_t end)
{
    Dependency reason = {DEPENDENCY_MATCH_MISSED, .reading = reading};
    uint32_t leaf_count = (uint32_t)tree->leaves.count;
    for (first += leaf_count, end += leaf_count; first < end; first /= 2, end /= 2) {
        if (first % 2 == 1)
            add_edge(dependencies, reading->reader, tree->first_vertex + first++, reason);
        if (end % 2 == 1)
            add_edge(dependencies, reading->reader, tree->first_vertex + --end, reason);
    }
}

/* Of the keys between the sightings. No leaf there is the reader's, which would be a false loop. */
static void add_gaps_missed(Dependencies *dependencies, const Reading *reading,
                            const LengthTree *tree)
{
    uint32_t first = count_leaves(tree, reading->predicate.first_key, false);
    EACH(sighting, reading->sightings) {
        add_leaves_missed(dependencies, reading, tree, first,
                          count_leaves(tree, sighting->key, false));
        first = count_leaves(tree, sighting->key, true);
    }
    add_leaves_missed(dependencies, reading, tree, first,
                      count_leaves(tree, reading->predicate.last_key, true));
}

static void add_matches_missed(Dependencies *dependencies)
{
    LengthTreeList trees = plant_trees(dependencies);
    EACH(reading, dependencies->versions->readings) {
        if (predicate_is_point(reading->predicate))
            continue;
        EACH(sighting, reading->sightings) {
            if (!sighting->row)
                add_missed(dependencies, DEPENDENCY_MATCH_MISSED, reading, *sighting);
        }
        size_t position = reading->predicate.least_length - 1;
        if (position < trees.count)
            add_gaps_missed(dependencies, reading, &trees.items[position]);
    }
}

typedef struct Moment {
    uint64_t time;
    bool is_end;
    uint32_t transaction;
} Moment;

/* Within one tick, nothing is known to have ended before anything began. */
static int compare_moments(const void *left_moment, const void *right_moment, void *context)
{
    (void)context;
    const Moment *left = left_moment;
    const Moment *right = right_moment;
    return left->time != right->time ? THREE_WAY(left->time, right->time)
                                     : THREE_WAY(left->is_end, right->is_end);
}

/* HISTORY-3: an unknown commit may take effect at any time after it began. */
static bool is_open_ended(const Versions *versions, uint32_t position, const bool *has_written)
{
    return has_written[position] &&
           versions->history.items[position].episode.ending == ENDED_UNKNOWN;
}

/* A chain of junctions, one for each start and end in order, stands for every pair. */
static void add_real_time(Dependencies *dependencies)
{
    const Versions *versions = dependencies->versions;
    bool *has_written = NEW_ARRAY(versions->arena, bool, versions->history.count);
    EACH(key, versions->keys) {
        EACH(version, key->order)
            has_written[(*version)->writer] = true;
    }
    LIST(Moment) moments = {0};
    for (uint32_t i = 0; i < versions->history.count; i++) {
        const Episode *episode = &versions->history.items[i].episode;
        ASSERT(episode->started <= episode->ended);
        APPEND(versions->arena, &moments, {episode->started, false, i});
        if (!is_open_ended(versions, i, has_written))
            APPEND(versions->arena, &moments, {episode->ended, true, i});
    }
    SORT(versions->arena, moments, compare_moments, NULL);

    Dependency reason = {.kind = DEPENDENCY_REAL_TIME};
    uint32_t junction = add_junctions(dependencies, moments.count);
    EACH(moment, moments) {
        if (moment->is_end)
            add_edge(dependencies, moment->transaction, junction, reason);
        else
            add_edge(dependencies, junction, moment->transaction, reason);
        if (moment != &LAST(moments))
            add_edge(dependencies, junction, junction + 1, reason);
        junction++;
    }
}

void dependencies_add(Dependencies *dependencies, DependencyKind kind)
{
    static void (*const adders[DEPENDENCY_KIND_COUNT])(Dependencies *) = {
        [DEPENDENCY_OVERWRITTEN] = add_overwritten,  [DEPENDENCY_SEEN] = add_seen,
        [DEPENDENCY_ITEM_MISSED] = add_items_missed, [DEPENDENCY_MATCH_MISSED] = add_matches_missed,
        [DEPENDENCY_REAL_TIME] = add_real_time,
    };
    Graph *graph = &dependencies->graph;
    graph->principal_count = (uint32_t)dependencies->versions->history.count;
    graph->vertex_count = MAX(graph->vertex_count, graph->principal_count);
    adders[kind](dependencies);
}
