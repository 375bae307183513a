#include "dist/plan/partitioning.h"

#include "base/sort.h"
#include "sql/catalog/keys.h"
#include "sql/opt/columns.h"
#include "sql/types/encoding.h"

static int compare_routes(const void *left, const void *right, void *context)
{
    (void)context;
    return bytes_compare(((const Route *)left)->start, ((const Route *)right)->start);
}

RouteList routes_of_partitions(Arena *arena, const PlanNode *reader, PartitionList partitions)
{
    size_t prefix_size = index_span(arena, reader->table, reader->index).start.size;
    RouteList pieces = {0};
    EACH(partition, partitions) {
        EACH(span, partition->spans) {
            Bytes start = {span->start.data + prefix_size, span->start.size - prefix_size};
            APPEND(arena, &pieces, {start, partition->node});
        }
    }
    SORT(arena, pieces, compare_routes, NULL);

    RouteList routes = {0};
    APPEND(arena, &routes, {.node = partitions.items[0].node});
    EACH(piece, pieces) {
        if (piece->node != LAST(routes).node)
            APPEND(arena, &routes, *piece);
    }
    return routes;
}

NodeId routes_find(RouteList routes, Bytes key)
{
    size_t low = 0;
    for (size_t high = routes.count; low + 1 < high;) {
        size_t middle = low + (high - low) / 2;
        if (bytes_compare(key, routes.items[middle].start) < 0)
            high = middle;
        else
            low = middle;
    }
    return routes.items[low].node;
}

NodeList routes_nodes(Arena *arena, RouteList routes)
{
    NodeList nodes = {0};
    EACH(route, routes) {
        if (!list_has_index(nodes, route->node))
            APPEND(arena, &nodes, route->node);
    }
    return nodes;
}

bool routes_equal(RouteList left, RouteList right)
{
    for (size_t i = 0; i < left.count && i < right.count; i++) {
        if (left.items[i].node != right.items[i].node ||
            !bytes_equal(left.items[i].start, right.items[i].start))
            return false;
    }
    return left.count == right.count;
}

Partitioning partitioning_by_hash(Arena *arena, ColumnList columns)
{
    Partitioning partitioning = {.kind = PARTITIONED_BY_HASH};
    EACH(column, columns)
        APPEND(arena, &partitioning.keys, {.columns = bitset_with(arena, (Bitset){0}, *column)});
    return partitioning;
}

/* How many key columns it takes to tell on which side of `cut` a row is: one more than the index
 * declares, if those are not enough. */
static size_t depth_of_cut(Arena *arena, const PlanNode *reader, Bytes cut)
{
    size_t depth = 0;
    EACH(key, reader->index->keys) {
        if (cut.size == 0)
            return depth;
        Value value;
        TypeId type = reader->table->columns.items[key->column].type.id;
        if (!key_decode(arena, &cut, type, key->descending, &value))
            return reader->index->keys.count + 1;
        depth++;
    }
    return depth + (cut.size > 0);
}

/* PLAN-40: with as many keys as the routes depend on, none of which any column holds yet. */
static Partitioning partitioning_by_range(Arena *arena, const PlanNode *reader, RouteList routes)
{
    size_t depth = 0;
    EACH(route, routes) {
        size_t needed = depth_of_cut(arena, reader, route->start);
        depth = MAX(depth, needed);
    }
    if (depth == 0)
        return (Partitioning){0};

    Partitioning partitioning = {.kind = PARTITIONED_BY_RANGE, .routes = routes};
    Ordering declared = reader->index->keys;
    for (size_t i = 0; i < depth; i++) {
        SortKey key = i < declared.count ? declared.items[i] : (SortKey){0};
        APPEND(arena, &partitioning.keys,
               {.descending = key.descending, .nulls_first = key.nulls_first});
    }
    return partitioning;
}

Partitioning partitioning_by_lookup(Arena *arena, const PlanNode *reader, RouteList routes,
                                    ColumnList keys)
{
    Partitioning partitioning = partitioning_by_range(arena, reader, routes);
    partitioning.keys.count = MIN(partitioning.keys.count, keys.count);
    for (size_t i = 0; i < partitioning.keys.count; i++)
        partitioning.keys.items[i].columns = bitset_with(arena, (Bitset){0}, keys.items[i]);
    return partitioning;
}

/* The column into which the reader fetches its index's key column number `key`, if there is one. */
static ColumnList fetched_key(const PlanNode *reader, size_t key)
{
    for (size_t i = 0; key < reader->index->keys.count && i < reader->fetched.count; i++) {
        if (reader->table_columns.items[i] == reader->index->keys.items[key].column)
            return (ColumnList){.items = &reader->fetched.items[i], .count = 1};
    }
    return (ColumnList){0};
}

Partitioning partitioning_of_scan(Arena *arena, const PlanNode *scan, RouteList routes)
{
    Partitioning partitioning = partitioning_by_range(arena, scan, routes);
    for (size_t i = 0; i < partitioning.keys.count; i++)
        partitioning.keys.items[i].columns = columns_of_list(arena, fetched_key(scan, i));
    return partitioning;
}

Partitioning partitioning_with_copies(Arena *arena, Partitioning partitioning, ColumnList originals,
                                      ColumnList copies)
{
    partitioning.keys = LIST_COPY(arena, partitioning.keys);
    EACH(key, partitioning.keys) {
        for (size_t i = 0; i < copies.count; i++) {
            if (bitset_contains(key->columns, originals.items[i]))
                key->columns = bitset_with(arena, key->columns, copies.items[i]);
        }
    }
    return partitioning;
}

Partitioning partitioning_with_fetched(Arena *arena, Partitioning partitioning,
                                       const PlanNode *reader)
{
    for (size_t i = 0; i < reader->keys.count; i++) {
        ColumnList sought = {.items = &reader->keys.items[i], .count = 1};
        partitioning =
            partitioning_with_copies(arena, partitioning, sought, fetched_key(reader, i));
    }
    return partitioning;
}

Partitioning partitioning_within(Arena *arena, Partitioning partitioning, ColumnList columns)
{
    if (partitioning.kind == PARTITIONED_ANYHOW)
        return partitioning;
    Bitset kept = columns_of_list(arena, columns);
    partitioning.keys = LIST_COPY(arena, partitioning.keys);
    EACH(key, partitioning.keys)
        key->columns = bitset_intersection(arena, key->columns, kept);
    return partitioning;
}

IndexList partitioning_find_keys(Arena *arena, Partitioning partitioning, ColumnList columns)
{
    IndexList positions = {0};
    EACH(key, partitioning.keys) {
        uint32_t position = 0;
        while (position < columns.count && !bitset_contains(key->columns, columns.items[position]))
            position++;
        if (position == columns.count)
            break;
        APPEND(arena, &positions, position);
    }
    return positions;
}

bool partitioning_groups(Arena *arena, Partitioning partitioning, ColumnList columns)
{
    return partitioning.kind != PARTITIONED_ANYHOW &&
           partitioning_find_keys(arena, partitioning, columns).count == partitioning.keys.count;
}
