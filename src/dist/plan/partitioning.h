/* What is known of which stream a row is in, so that rows which are together need not move. */
#pragma once

#include "dist/plan/partition.h"
#include "sql/opt/plan_node.h"

typedef IndexList NodeList;

/* The keys from `start`, which has no index prefix, up to the start of the next route. */
typedef struct Route {
    Bytes start;
    NodeId node;
} Route;

/* Sorted, and never empty. The first starts with no bytes, so every key has a route. */
typedef LIST(Route) RouteList;

typedef enum PartitioningKind {
    PARTITIONED_ANYHOW,
    PARTITIONED_BY_HASH,  /* as a hash router would have it, over the streams in their order */
    PARTITIONED_BY_RANGE, /* as a range router would */
} PartitioningKind;

typedef struct PartitionKey {
    Bitset columns; /* that hold its value; perhaps none does */
    bool descending;
    bool nulls_first;
} PartitionKey;

/* A row's stream is a function of the keys. It is a value: no function changes its argument. */
typedef struct Partitioning {
    PartitioningKind kind;
    LIST(PartitionKey) keys;
    RouteList routes;
    bool is_routed; /* to the owners of an index, from anywhere, and so not in the order of its keys
                     */
} Partitioning;

/* Where the keys of the index are read, if its spans are shared out like this. */
RouteList routes_of_partitions(Arena *arena, const PlanNode *reader, PartitionList partitions);
NodeId routes_find(RouteList routes, Bytes key);
NodeList routes_nodes(Arena *arena, RouteList routes);
bool routes_equal(RouteList left, RouteList right);

Partitioning partitioning_by_hash(Arena *arena, ColumnList columns);

/* Of rows that are routed by `keys`, which stand for the first key columns of the reader's index.
 */
Partitioning partitioning_by_lookup(Arena *arena, const PlanNode *reader, RouteList routes,
                                    ColumnList keys);

Partitioning partitioning_of_scan(Arena *arena, const PlanNode *scan, RouteList routes);

/* Notes that each of `copies` equals the one of `originals` at the same position, in every row. */
Partitioning partitioning_with_copies(Arena *arena, Partitioning partitioning, ColumnList originals,
                                      ColumnList copies);

/* Notes that the key columns which a look-up has fetched equal the `keys` that it sought. */
Partitioning partitioning_with_fetched(Arena *arena, Partitioning partitioning,
                                       const PlanNode *reader);

/* Forgets all other columns. */
Partitioning partitioning_within(Arena *arena, Partitioning partitioning, ColumnList columns);

/* For each of the leading keys that one of `columns` holds, the position of that one. */
IndexList partitioning_find_keys(Arena *arena, Partitioning partitioning, ColumnList columns);

/* Whether rows that agree on the columns are in one stream. */
bool partitioning_groups(Arena *arena, Partitioning partitioning, ColumnList columns);
