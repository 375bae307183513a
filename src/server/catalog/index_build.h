/* The steps of building indexes beside running writers, and a node's register of its builds. */
#pragma once

#include <sys/queue.h>

#include "dist/exec/backlog.h"
#include "server/catalog/catalog.h"

typedef struct BuildRegister BuildRegister;

/* The write-only indexes that one statement has put on one table. */
typedef struct IndexBuild {
    BuildId id;
    ObjectId table;
    LIST_ENTRY(IndexBuild) registered;
} IndexBuild;

/* It lives in `arena`, until the node ends. */
BuildRegister *build_register_start(Runtime *runtime, Arena *arena);

/* Between these two the build is running, and the register borrows it. Neither yields. */
void build_begin(BuildRegister *builds, IndexBuild *build);
void build_end(IndexBuild *build);

/* Whether all that the change does to rows can be done by a build. */
bool change_suits_build(const CatalogChange *change);

/* Adds the new indexes of `wanted` to the table as it was, write-only and marked as the build's. */
CatalogChange build_publishing_change(Arena *arena, const IndexBuild *build,
                                      const CatalogChange *wanted);

/* Whether the table has a write-only index of the build. Accepts NULL. */
bool build_has_indexes(const IndexBuild *build, const Object *table);

/* Adds every row's entries in the build's indexes. 54000 if one is too long. */
Error *build_gather(const IndexBuild *build, Transaction *reader, Arena *arena, const Object *table,
                    Backlog *backlog);

/*
 * Writes some of the entries that `reader` has gathered, which are in key order, as far as they are
 * still right and are missing. 23505 if one repeats a key of a unique index.
 */
Error *build_fill(Transaction *transaction, Arena *arena, const Object *table,
                  const Transaction *reader, KeyValueList entries);

/* Puts the build's filled indexes in the place of the change's new ones. True if it uses them all.
 */
bool build_adopt(Arena *arena, const IndexBuild *build, CatalogChange *change);

/*
 * The change that removes the table's write-only indexes whose builds no longer run, or cannot be
 * reached. Its `after` is NULL if there are none. Yields.
 */
CatalogChange builds_sweeping_change(BuildRegister *builds, Arena *arena, const Object *table);
