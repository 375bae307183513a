/* The stored descriptors, and one node's cache of them. Every call may yield. */
#pragma once

#include "kv/txn/transaction.h"
#include "sql/bind/bound.h"

typedef struct Catalog Catalog;

/* The catalog lives in `arena`, until the node ends. */
Catalog *catalog_create(Runtime *runtime, Arena *arena);

/* The table that has this name, or has an index of this name; else NULL. A copy, in `arena`. */
Error *catalog_find(Catalog *catalog, Transaction *transaction, Arena *arena, const char *name,
                    const TableDescriptor **table);

/* Every table, oldest first. */
Error *catalog_list(Transaction *transaction, Arena *arena, TableList *tables);

Error *catalog_new_table_id(Transaction *transaction, Arena *arena, uint32_t *id);

/* Stores a new or changed descriptor under all of its names. */
Error *catalog_put(Transaction *transaction, Arena *arena, const TableDescriptor *table);

/* Removes the descriptor and its names, but not the rows. */
Error *catalog_remove(Transaction *transaction, Arena *arena, const TableDescriptor *table);
