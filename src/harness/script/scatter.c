#include "harness/script/scatter.h"

#include <string.h>

#include "base/map.h"
#include "base/random.h"
#include "harness/script/retry.h"

enum {
    FEW_NODES_PERIOD = 8,   /* one scatter in so many may use as few as two nodes */
    STALE_CACHE_PERIOD = 4, /* one round in so many leaves the nodes' caches as they were */
    MOST_TO_LIST = 100,     /* with more, it is cheaper to look up the tables that changed */
};

typedef struct IndexPlacement {
    bool is_stated;
    bool is_scattered;
    uint64_t doublings; /* of its table, when it was last scattered */
    Span span;          /* empty unless its ranges are pinned */
    uint64_t listed_round;
} IndexPlacement;

typedef LIST(IndexPlacement *) PlacementList;

typedef struct TableGrowth {
    uint64_t rows_written;
    uint64_t rows_at_doubling;
    uint64_t doublings;
    bool has_changed; /* so the scatterer lists it */
    PlacementList placements;
} TableGrowth;

/* What one round looks at. */
typedef struct Survey {
    IndexList tables;         /* that have changed */
    PlaceableList indexes;    /* that exist, of those tables or of all */
    PlacementList placements; /* of the same tables, with those of indexes that are gone */
} Survey;

struct Scatterer {
    Arena *arena;
    Cluster *cluster;
    bool is_fixed;
    bool is_behind;
    bool must_list_all;
    IndexList changed_tables; /* since the last round, in definition or by a doubling */
    uint64_t round;
    Listing listing;
    Map tables;  /* of TableGrowth, by id */
    Map indexes; /* of IndexPlacement, by the ids of the table and the index */
};

typedef struct Scattering {
    const Placeable *index;
    IndexList nodes;
    bool is_even;
} Scattering;

Scatterer *scatterer_create(Arena *arena, Cluster *cluster, bool is_fixed)
{
    Scatterer *scatterer = NEW(arena, Scatterer);
    *scatterer = (Scatterer){.arena = arena,
                             .cluster = cluster,
                             .is_fixed = is_fixed,
                             .listing = {.arena = arena_create_child(arena)},
                             .tables = {.arena = arena},
                             .indexes = {.arena = arena}};
    return scatterer;
}

static MapEntry *entry_for(Map *map, uint64_t id)
{
    return map_entry(map, (Bytes){(uint8_t *)&id, sizeof id});
}

static TableGrowth *growth_of(Scatterer *scatterer, uint32_t table_id)
{
    MapEntry *entry = entry_for(&scatterer->tables, table_id);
    if (!entry->value)
        entry->value = NEW(scatterer->arena, TableGrowth);
    return entry->value;
}

static IndexPlacement *placement_of(Scatterer *scatterer, const Placeable *index)
{
    MapEntry *entry =
        entry_for(&scatterer->indexes, (uint64_t)index->table_id << 32 | index->index_id);
    if (!entry->value) {
        entry->value = NEW(scatterer->arena, IndexPlacement);
        TableGrowth *growth = growth_of(scatterer, index->table_id);
        APPEND(scatterer->arena, &growth->placements, entry->value);
    }
    return entry->value;
}

static void note_pinned(Scatterer *scatterer, const Placeable *index)
{
    Span *span = &placement_of(scatterer, index)->span;
    if (span_is_empty(*span))
        *span = (Span){bytes_copy(scatterer->arena, index->span.start),
                       bytes_copy(scatterer->arena, index->span.end)};
}

void scatterer_note_table(Scatterer *scatterer, uint32_t table_id)
{
    TableGrowth *growth = growth_of(scatterer, table_id);
    if (!growth->has_changed)
        APPEND(scatterer->arena, &scatterer->changed_tables, table_id);
    growth->has_changed = true;
}

/* TEST-26: scattering only at each doubling keeps its cost linear in the rows written. */
void scatterer_note_write(Scatterer *scatterer, uint32_t table_id, uint64_t row_count)
{
    TableGrowth *growth = growth_of(scatterer, table_id);
    growth->rows_written += row_count;
    if (row_count > 0 && growth->rows_written >= 2 * growth->rows_at_doubling) {
        growth->rows_at_doubling = growth->rows_written;
        growth->doublings++;
        scatterer_note_table(scatterer, table_id);
        scatterer->is_behind = true;
    }
}

void scatterer_note_schema_change(Scatterer *scatterer)
{
    scatterer->is_behind = true;
}

void scatterer_start_over(Scatterer *scatterer)
{
    EACH(entry, scatterer->indexes.entries)
        ((IndexPlacement *)entry->value)->is_scattered = false;
    scatterer->is_behind = scatterer->must_list_all = true;
}

static Error *list_in_session(Gateway gateway, Arena *arena, const void *listing, Outcome *outcome)
{
    (void)outcome;
    return placement_list(gateway.session, arena, *(Listing *const *)listing);
}

static Error *list_indexes(Scatterer *scatterer, Arena *arena, uint64_t label)
{
    Listing *listing = &scatterer->listing;
    label = bytes_hash(bytes_of_text("list"), label);
    return retry_chore(scatterer->cluster, arena,
                       (Chore){list_in_session, &listing, .label = label})
        .error;
}

static Error *apply_layout(Gateway gateway, Arena *arena, const void *layout, Outcome *outcome)
{
    (void)outcome;
    return placement_apply(gateway.session, arena, layout);
}

typedef struct NamedIndex {
    const char *name;
    const Placeable **index;
} NamedIndex;

static Error *look_up(Gateway gateway, Arena *arena, const void *argument, Outcome *outcome)
{
    (void)outcome;
    const NamedIndex *named = argument;
    return placement_look_up(gateway.session, arena, named->name, named->index);
}

/* TEST-20 */
Error *scatterer_apply_layout(Scatterer *scatterer, Arena *arena, const Record *layout)
{
    const Placeable *index = NULL;
    NamedIndex named = {layout->subject, &index};
    Chore search = {look_up, &named, .label = bytes_hash(bytes_of_text("list"), layout->label)};
    TRY(retry_chore(scatterer->cluster, arena, search).error);
    if (!index)
        return error_new(arena, SQLSTATE_UNDEFINED_TABLE,
                         "no table or secondary index is named \"%s\"", layout->subject);

    Chore chore = {apply_layout, layout->details, layout->label, layout->gateway, layout};
    TRY(retry_chore(scatterer->cluster, arena, chore).error);
    placement_of(scatterer, index)->is_stated = true;
    note_pinned(scatterer, index);
    return NULL;
}

/* TEST-25: most of the nodes as a rule, and never fewer than two where there are two. */
static IndexList choose_nodes(const Scatterer *scatterer, Arena *arena, uint64_t label)
{
    uint32_t node_count = cluster_node_count(scatterer->cluster);
    IndexList nodes = {.items = NEW_ARRAY(arena, NodeId, node_count), .count = node_count};
    for (NodeId node = 1; node <= node_count; node++)
        nodes.items[node - 1] = node;
    if (scatterer->is_fixed || node_count == 1)
        return nodes;

    Simulator *simulator = cluster_simulator(scatterer->cluster);
    RandomStream stream = {.seed = simulator_choose(simulator, "scatter-nodes", label, UINT64_MAX)};
    for (size_t i = 0; i < nodes.count; i++) {
        size_t other = i + random_below(&stream, nodes.count - i);
        NodeId node = nodes.items[other];
        nodes.items[other] = nodes.items[i];
        nodes.items[i] = node;
    }
    bool may_be_few = random_below(&stream, FEW_NODES_PERIOD) == 0;
    nodes.count -= random_below(&stream, may_be_few ? node_count - 1 : node_count / 3 + 1);
    return nodes;
}

static Error *scatter(Gateway gateway, Arena *arena, const void *argument, Outcome *outcome)
{
    (void)outcome;
    const Scattering *scattering = argument;
    return placement_scatter(gateway.session, arena, scattering->index, scattering->nodes,
                             scattering->is_even);
}

static Error *scatter_if_due(Scatterer *scatterer, Arena *arena, const Placeable *index)
{
    IndexPlacement *placement = placement_of(scatterer, index);
    uint64_t doublings = growth_of(scatterer, index->table_id)->doublings;
    if (placement->is_stated || (placement->is_scattered && placement->doublings == doublings))
        return NULL;
    placement->is_scattered = true;
    placement->doublings = doublings;
    note_pinned(scatterer, index);

    uint64_t label = bytes_hash(bytes_of_text(index->name), doublings);
    Scattering scattering = {index, choose_nodes(scatterer, arena, label), scatterer->is_fixed};
    Chore chore = {scatter, &scattering, label, .gateway = scattering.nodes.items[0]};
    return retry_chore(scatterer->cluster, arena, chore).error;
}

static Error *merge_ranges(Gateway gateway, Arena *arena, const void *span, Outcome *outcome)
{
    (void)outcome;
    return kv_merge_span(node_kv(gateway.node), arena, *(const Span *)span);
}

/* Takes in the range that starts where the span ends, unless an index starts there. */
static Span with_end_if_free(Arena *arena, PlaceableList indexes, Span span)
{
    EACH(index, indexes) {
        if (bytes_equal(index->span.start, span.end))
            return span;
    }
    return (Span){span.start, bytes_successor(arena, span.end)};
}

/* TEST-62: or else each fault would cost more with every table that a file has dropped. */
static Error *merge_dropped(Scatterer *scatterer, Arena *arena, const Survey *survey,
                            uint64_t label)
{
    scatterer->round++;
    EACH(index, survey->indexes)
        placement_of(scatterer, index)->listed_round = scatterer->round;
    EACH(entry, survey->placements) {
        IndexPlacement *placement = *entry;
        if (placement->listed_round == scatterer->round || span_is_empty(placement->span))
            continue;
        Span span = with_end_if_free(arena, survey->indexes, placement->span);
        placement->span = (Span){0};
        Chore chore = {merge_ranges, &span, .label = bytes_hash(span.start, label)};
        TRY(retry_chore(scatterer->cluster, arena, chore).error);
    }
    return NULL;
}

static IndexList take_changed_tables(Scatterer *scatterer, Arena *arena)
{
    IndexList tables = LIST_COPY(arena, scatterer->changed_tables);
    EACH(table, tables)
        growth_of(scatterer, *table)->has_changed = false;
    scatterer->changed_tables.count = 0;
    return tables;
}

static Error *survey_all(Scatterer *scatterer, Arena *arena, uint64_t label, Survey *survey)
{
    TRY(list_indexes(scatterer, arena, label));
    survey->indexes = scatterer->listing.indexes;
    EACH(entry, scatterer->indexes.entries)
        APPEND(arena, &survey->placements, entry->value);
    return NULL;
}

static Error *list_changed(Gateway gateway, Arena *arena, const void *argument, Outcome *outcome)
{
    (void)outcome;
    Survey *survey = *(Survey *const *)argument;
    return placement_list_tables(gateway.session, arena, survey->tables, &survey->indexes);
}

/* TEST-102 */
static Error *survey_changed(Scatterer *scatterer, Arena *arena, uint64_t label, Survey *survey)
{
    EACH(table, survey->tables) {
        const TableGrowth *growth = growth_of(scatterer, *table);
        EACH(placement, growth->placements)
            APPEND(arena, &survey->placements, *placement);
    }
    return retry_chore(scatterer->cluster, arena, (Chore){list_changed, &survey, .label = label})
        .error;
}

Error *scatterer_catch_up(Scatterer *scatterer, Arena *arena, uint64_t label)
{
    if (!scatterer->is_behind)
        return NULL;
    scatterer->is_behind = false;
    bool lists_all =
        scatterer->must_list_all ||
        MAX(scatterer->indexes.entries.count, scatterer->listing.object_count) <= MOST_TO_LIST;
    scatterer->must_list_all = true; /* unless this round comes to its end */

    label = bytes_hash(bytes_of_text("scatter"), label);
    Survey survey = {.tables = take_changed_tables(scatterer, arena)};
    TRY((lists_all ? survey_all : survey_changed)(scatterer, arena, label, &survey));
    TRY(merge_dropped(scatterer, arena, &survey, label));
    EACH(index, survey.indexes)
        TRY(scatter_if_due(scatterer, arena, index));
    scatterer->must_list_all = false;

    Simulator *simulator = cluster_simulator(scatterer->cluster);
    if (simulator_choose(simulator, "stale-caches", label, STALE_CACHE_PERIOD) != 0)
        cluster_forget_locations(scatterer->cluster);
    return NULL;
}
