/* One node's way to the stored descriptors, through its cache of them. */
#pragma once

#include "kv/txn/transaction.h"
#include "sql/bind/bound.h"
#include "sql/catalog/lookup.h"
#include "sql/catalog/statistics.h"

typedef struct Catalog Catalog;

enum {
    CATALOG_CACHE_BYTES = 4 << 20
};

/* The catalog lives in `arena`, until the node ends. Does not yield. */
Catalog *catalog_start(Runtime *runtime, Arena *arena, const Kv *kv);

/* The catalog as the transaction sees it. What it gives shares nothing with the cache. */
Resolver catalog_resolver(Catalog *catalog, Transaction *transaction, Arena *arena);

/* 0 if there is no such object. */
Error *catalog_object_version(Catalog *catalog, Transaction *transaction, Arena *arena, ObjectId id,
                              uint64_t *version);

/* As the transaction sees them, which does not count as a read. They share nothing with the cache.
 */
StatisticsSource catalog_statistics(Catalog *catalog, Transaction *transaction, Arena *arena);
Error *catalog_store_statistics(Transaction *transaction, Arena *arena, uint32_t table,
                                const TableStatistics *statistics);

/* Every object, oldest first. It reads past the cache. */
Error *catalog_list(Catalog *catalog, Transaction *transaction, Arena *arena, ObjectList *objects);

/* Stores the descriptors, and leaves rows alone. */
Error *catalog_store(Catalog *catalog, Transaction *transaction, Arena *arena,
                     CatalogChangeList changes);

/* Tells every node that a change has been committed since this version. Does not yield. */
void catalog_announce(Catalog *catalog, uint64_t outdated_version);

/* Whether this run of this node has announced a change since that version. */
bool catalog_has_announced_since(const Catalog *catalog, uint64_t version);

size_t catalog_cached_bytes(const Catalog *catalog);
