#include "server/session/placement.h"

#include <string.h>

#include "kv/txn/survey.h"
#include "runtime/event.h"
#include "server/session/execution.h"
#include "sql/bind/relation_name.h"
#include "sql/catalog/keys.h"
#include "sql/catalog/row_format.h"

enum {
    MOST_SPLITS_IN_ORDER = 16,
    KEYS_PER_PAGE = 1024,
    MOST_PIECES = 1024,
};

typedef struct Placing {
    const Execution *execution;
    const TableDescriptor *table;
    const IndexDescriptor *index;
    Span span;
    BytesList cuts; /* ascending, and within the span */
} Placing;

static bool needs_qualifying(ObjectId parent)
{
    return parent != FIRST_SCHEMA && parent != FIRST_DATABASE && parent != ALL_DATABASES;
}

static const char *qualified_name(Arena *arena, const Map *objects, ObjectId parent,
                                  const char *name)
{
    name = arena_copy_text(arena, name);
    while (needs_qualifying(parent)) {
        const Object *container = map_get(objects, object_id_bytes(&parent));
        ASSERT(container);
        name = arena_format(arena, "%s.%s", container->name, name);
        parent = container->parent;
    }
    return name;
}

/* `containers` holds the object's schema and database. */
static void list_indexes_of(Arena *arena, const Map *containers, const Object *object,
                            PlaceableList *indexes)
{
    const TableDescriptor *table = object->table;
    for (size_t i = 0; table && i < table->indexes.count; i++) {
        const IndexDescriptor *index = &table->indexes.items[i];
        const char *name =
            qualified_name(arena, containers, object->parent, i == 0 ? table->name : index->name);
        APPEND(arena, indexes, {name, table->id, index->id, index_span(arena, table, index)});
    }
}

/* PLACE-3 */
static Error *refresh_listing(Execution *execution, void *context)
{
    Listing *listing = context;
    uint64_t version = transaction_catalog_version(execution->transaction);
    if (listing->is_filled && listing->catalog_version == version)
        return NULL;
    ObjectList objects = {0};
    TRY(catalog_list(execution->services->catalog, execution->transaction, execution->arena,
                     &objects));
    Map by_id = {.arena = execution->arena};
    EACH(object, objects)
        map_put(&by_id, object_id_bytes(&(*object)->id), (void *)*object);

    arena_reset(listing->arena);
    *listing = (Listing){listing->arena, .is_filled = true, .catalog_version = version,
                         .object_count = objects.count};
    EACH(object, objects)
        list_indexes_of(listing->arena, &by_id, *object, &listing->indexes);
    return NULL;
}

typedef struct TableListing {
    Arena *arena;
    IndexList tables;
    PlaceableList *indexes;
} TableListing;

static Error *add_containers(Lookup *lookup, const Object *object, Map *containers)
{
    while (needs_qualifying(object->parent)) {
        TRY(lookup_reference(lookup, object->parent, &object));
        map_put(containers, object_id_bytes(&object->id), (void *)object);
    }
    return NULL;
}

static Error *list_tables(Execution *execution, void *context)
{
    const TableListing *listing = context;
    Lookup *lookup = execution_lookup(execution);
    Map containers = {.arena = execution->arena};
    *listing->indexes = (PlaceableList){0};
    EACH(id, listing->tables) {
        const Object *object = NULL;
        TRY(lookup_id(lookup, *id, &object));
        if (!object)
            continue;
        TRY(add_containers(lookup, object, &containers));
        list_indexes_of(listing->arena, &containers, object, listing->indexes);
    }
    return NULL;
}

Error *placement_list_tables(Session *session, Arena *arena, IndexList tables,
                             PlaceableList *indexes)
{
    return session_transact(session, arena, list_tables, &(TableListing){arena, tables, indexes});
}

/* Leaves the index NULL if it is gone. */
static Error *find_index(Placing *placing, const Placeable *wanted)
{
    const Object *object = NULL;
    TRY(lookup_id(execution_lookup(placing->execution), wanted->table_id, &object));
    placing->table = object ? object->table : NULL;
    placing->index = object ? index_with_id(object->table->indexes, wanted->index_id) : NULL;
    if (placing->index)
        placing->span = index_span(placing->execution->arena, placing->table, placing->index);
    return NULL;
}

typedef struct NameSearch {
    Lookup *lookup;
    const char *name;
    const Placeable *found;
} NameSearch;

static Error *search_table(NameSearch *search, const Object *table)
{
    Arena *arena = search->lookup->arena;
    Map containers = {.arena = arena};
    PlaceableList indexes = {0};
    TRY(add_containers(search->lookup, table, &containers));
    list_indexes_of(arena, &containers, table, &indexes);
    EACH(index, indexes) {
        bool is_oldest = !search->found || index->table_id < search->found->table_id;
        if (is_oldest && strcmp(index->name, search->name) == 0)
            search->found = index;
    }
    return NULL;
}

/* `rest` is the end of the name. Any of its dots may belong to a name or come between two. */
static Error *search_children(NameSearch *search, ObjectId parent, const char *rest)
{
    for (size_t size = 1; size <= MAX_NAME_BYTES && rest[size - 1] != '\0'; size++) {
        if (rest[size] != '.' && rest[size] != '\0')
            continue;
        const char *name =
            bytes_to_text(search->lookup->arena, (Bytes){(const uint8_t *)rest, size});
        const Object *child = NULL;
        TRY(lookup_name(search->lookup, parent, name, &child));
        if (child && child->table)
            TRY(search_table(search, child));
        else if (child && rest[size] == '.')
            TRY(search_children(search, child->id, rest + size + 1));
    }
    return NULL;
}

/* PLACE-3 */
static Error *search_name(const Execution *execution, const char *name, const Placeable **found)
{
    static const ObjectId unnamed[] = {FIRST_SCHEMA, FIRST_DATABASE, ALL_DATABASES};
    NameSearch search = {.lookup = execution_lookup(execution), .name = name};
    for (size_t i = 0; i < COUNT_OF(unnamed); i++)
        TRY(search_children(&search, unnamed[i], name));
    *found = search.found;
    return NULL;
}

static Error *find_named_index(Placing *placing, const char *name)
{
    const Placeable *found = NULL;
    TRY(search_name(placing->execution, name, &found));
    return found ? find_index(placing, found)
                 : error_new(placing->execution->arena, SQLSTATE_UNDEFINED_TABLE,
                             "relation \"%s\" does not exist", name);
}

typedef struct NameQuestion {
    const char *name;
    const Placeable **index;
} NameQuestion;

static Error *answer_name(Execution *execution, void *context)
{
    const NameQuestion *question = context;
    return search_name(execution, question->name, question->index);
}

Error *placement_look_up(Session *session, Arena *arena, const char *name, const Placeable **index)
{
    return session_transact(session, arena, answer_name, &(NameQuestion){name, index});
}

/* A split measures all that lies to its right, so many are made by halves. The keys rise. */
static Error *split_at_each(Kv *kv, Arena *arena, const Bytes *keys, size_t count)
{
    if (count > MOST_SPLITS_IN_ORDER) {
        size_t half = count / 2;
        TRY(kv_split(kv, arena, keys[half]));
        TRY(split_at_each(kv, arena, keys, half));
        return split_at_each(kv, arena, keys + half + 1, count - half - 1);
    }
    for (size_t i = 0; i < count; i++)
        TRY(kv_split(kv, arena, keys[i]));
    return NULL;
}

static Error *place_pieces(const Placing *placing, IndexList nodes)
{
    Kv *kv = placing->execution->services->kv;
    Arena *arena = placing->execution->arena;
    BytesList ends = LIST_COPY(arena, placing->cuts);
    APPEND(arena, &ends, placing->span.end);
    TRY(kv_split(kv, arena, placing->span.start));
    TRY(split_at_each(kv, arena, ends.items, ends.count));

    for (size_t i = 0; i < ends.count; i++) {
        Span piece = {i == 0 ? placing->span.start : ends.items[i - 1], ends.items[i]};
        TRY(kv_move_span(kv, arena, piece, nodes.items[i]));
    }
    return NULL;
}

static Error *cut_at_value(Placing *placing, Bytes text)
{
    Arena *arena = placing->execution->arena;
    IndexKeys keys = index_keys_of(arena, placing->table, placing->index);
    Bytes cut = {0};
    TRY(index_keys_encode(arena, &keys, (BytesList){.items = &text, .count = 1}, &cut));
    if (placing->cuts.count > 0 && bytes_compare(LAST(placing->cuts), cut) >= 0)
        return error_new(arena, SQLSTATE_INVALID_PARAMETER_VALUE,
                         "the split at %.*s is not after the one before it in the index's order",
                         BYTES_ARGUMENTS(text));
    APPEND(arena, &placing->cuts, cut);
    return NULL;
}

typedef struct KeySearch {
    const char *name;
    IndexKeys *keys;
} KeySearch;

static Error *find_keys(Execution *execution, void *context)
{
    const KeySearch *search = context;
    Placing placing = {.execution = execution};
    TRY(find_named_index(&placing, search->name));
    *search->keys = index_keys_of(execution->arena, placing.table, placing.index);
    return NULL;
}

Error *placement_find(Session *session, Arena *arena, const char *name, IndexKeys *keys)
{
    return session_transact(session, arena, find_keys, &(KeySearch){name, keys});
}

/* PLACE-1 */
static Error *apply_layout(Execution *execution, void *context)
{
    const Layout *layout = context;
    if (layout->nodes.count != layout->splits.count + 1)
        return error_new(execution->arena, SQLSTATE_INVALID_PARAMETER_VALUE,
                         "a layout needs one more node than it has splits");
    Placing placing = {.execution = execution};
    TRY(find_named_index(&placing, layout->name));
    EACH(split, layout->splits)
        TRY(cut_at_value(&placing, *split));
    return place_pieces(&placing, layout->nodes);
}

Error *placement_apply(Session *session, Arena *arena, const Layout *layout)
{
    return session_transact(session, arena, apply_layout, (void *)layout);
}

typedef LIST(uint64_t) PositionList;

/* Counts the index's rows, and cuts before those at the given positions, which ascend. */
static Error *walk_rows(Placing *placing, PositionList positions, uint64_t *row_count)
{
    Arena *arena = placing->execution->arena;
    Arena *page_arena = arena_create_child(arena);
    SpanList spans = {.items = &placing->span, .count = 1};
    Scan *scan = transaction_scan(placing->execution->transaction, arena, spans);
    KeyValueList page = {0};
    *row_count = 0;
    do {
        arena_reset(page_arena);
        TRY(scan_next_page(scan, page_arena, KEYS_PER_PAGE, &page));
        EACH(row, page) {
            size_t next = placing->cuts.count;
            if (next < positions.count && positions.items[next] == *row_count)
                APPEND(arena, &placing->cuts, bytes_copy(arena, row->key));
            ++*row_count;
        }
    } while (page.count > 0);
    return NULL;
}

/* An uneven cut falls anywhere within its own share of the rows, so no two share a stretch. */
static PositionList cut_positions(const Execution *execution, uint64_t rows, size_t pieces,
                                  bool is_even)
{
    PositionList positions = {0};
    for (uint64_t cut = 1; cut < pieces && rows > 0; cut++) {
        uint64_t position = cut * rows / pieces;
        if (!is_even) {
            uint64_t jitter = runtime_choose(execution->services->runtime, "scatter-cut", rows);
            position = ((cut - 1) * rows + jitter) / (pieces - 1);
        }
        bool is_new = positions.count > 0 ? position > LAST(positions) : position > 0 || !is_even;
        if (is_new)
            APPEND(execution->arena, &positions, position);
    }
    return positions;
}

typedef struct Scatter {
    const Placeable *index;
    IndexList nodes;
    bool is_even;
} Scatter;

/* In the words of a `layout`, which knows only the first column of a key. */
static void announce_scatter(const Placing *placing, const Scatter *scatter)
{
    Arena *arena = placing->execution->arena;
    IndexKeys keys = index_keys_of(arena, placing->table, placing->index);
    Buffer splits = {.arena = arena};
    Buffer nodes = {.arena = arena};
    const char *previous = "";
    buffer_format(&nodes, "%u", scatter->nodes.items[0]);
    for (size_t i = 0; i < placing->cuts.count; i++) {
        const char *split = index_keys_decode(arena, &keys, placing->cuts.items[i]);
        if (strcmp(split, previous) == 0)
            continue;
        buffer_format(&splits, "%s%s", splits.size > 0 ? ", " : "", split);
        buffer_format(&nodes, ", %u", scatter->nodes.items[i + 1]);
        previous = split;
    }
    EVENT(placing->execution->services->runtime, "index-scattered",
          TEXT_FIELD("index", scatter->index->name), TEXT_FIELD("split", buffer_text(&splits)),
          TEXT_FIELD("nodes", buffer_text(&nodes)));
    for (size_t i = 0; keys.columns.count > 1 && i < placing->cuts.count; i++)
        EVENT(placing->execution->services->runtime, "index-cut",
              TEXT_FIELD("index", scatter->index->name),
              TEXT_FIELD("key", index_keys_decode_all(arena, &keys, placing->cuts.items[i])),
              NUMBER_FIELD("to", scatter->nodes.items[i + 1]));
}

/* PLACE-2 */
static Error *apply_scatter(Execution *execution, void *context)
{
    const Scatter *scatter = context;
    Placing placing = {.execution = execution};
    uint64_t rows = 0;
    TRY(find_index(&placing, scatter->index));
    if (!placing.index)
        return NULL;
    TRY(walk_rows(&placing, (PositionList){0}, &rows));
    PositionList cuts = cut_positions(execution, rows, scatter->nodes.count, scatter->is_even);
    TRY(walk_rows(&placing, cuts, &rows));
    announce_scatter(&placing, scatter);
    return place_pieces(&placing, scatter->nodes);
}

Error *placement_scatter(Session *session, Arena *arena, const Placeable *index, IndexList nodes,
                         bool is_even)
{
    ASSERT(nodes.count > 0);
    return session_transact(session, arena, apply_scatter, &(Scatter){index, nodes, is_even});
}

Error *placement_list(Session *session, Arena *arena, Listing *listing)
{
    return session_transact(session, arena, refresh_listing, listing);
}

static bool is_bound_of_any(PlaceableList indexes, Bytes key)
{
    EACH(index, indexes) {
        if (span_contains(index->span, key) || bytes_equal(index->span.end, key))
            return true;
    }
    return false;
}

/* PLACE-5: such ranges merge only on request, and so would pile up. */
static Error *merge_abandoned(const Execution *execution, PlaceableList indexes)
{
    Kv *kv = execution->services->kv;
    RangeSurveyList ranges = {0};
    TRY(kv_survey_ranges(kv, execution->arena, &ranges));
    for (size_t i = 1; i < ranges.count && indexes.count > 0; i++) {
        Bytes start = ranges.items[i].span.start;
        bool is_among_tables = start.data[0] == indexes.items[0].span.start.data[0];
        if (is_among_tables && (ranges.items[i].is_placed || ranges.items[i - 1].is_placed) &&
            !is_bound_of_any(indexes, start))
            TRY(kv_merge(kv, execution->arena, start));
    }
    return NULL;
}

Error *placement_spread(Session *session, Arena *arena, uint32_t table_id, int64_t piece_count,
                        int64_t *index_count)
{
    if (piece_count < 1 || piece_count > MOST_PIECES)
        return error_new(arena, SQLSTATE_INVALID_PARAMETER_VALUE,
                         "the number of pieces must be from 1 to %d", MOST_PIECES);
    Execution execution = execution_create(session, arena, &(StatementResult){0});
    execution.transaction = session->transaction;
    Listing listing = {.arena = arena_create_child(arena)};
    TRY(refresh_listing(&execution, &listing));
    TRY(merge_abandoned(&execution, listing.indexes));

    IndexList usable = {0};
    NodeSurveyList nodes = kv_survey_nodes(execution.services->kv, arena);
    EACH(node, nodes) {
        if (node->is_live && !node->is_draining)
            APPEND(arena, &usable, node->id);
    }
    *index_count = 0;
    EACH(index, listing.indexes) {
        if (index->table_id != table_id || usable.count == 0)
            continue;
        Scatter scatter = {index, .is_even = true};
        for (size_t piece = 0; piece < (size_t)piece_count; piece++)
            APPEND(arena, &scatter.nodes,
                   usable.items[(table_id + index->index_id + piece) % usable.count]);
        TRY(apply_scatter(&execution, &scatter));
        ++*index_count;
    }
    return NULL;
}
