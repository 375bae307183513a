/* What binding a statement read of the catalog, and whether a later transaction would read the
 * same. */
#pragma once

#include "server/catalog/catalog.h"
#include "server/session/cache_outcome.h"

/* A name and the id that it found, or else an id and its object. Either may have found nothing. */
typedef struct Dependency {
    ObjectId parent;
    const char *name;
    ObjectId id;
    const Object *object;
} Dependency;

typedef struct Dependencies {
    Resolver source;
    uint64_t catalog_version;     /* at which they last held */
    LIST(Dependency) reads;       /* in order */
    StatisticsUseList statistics; /* that optimizing then read */
} Dependencies;

/* A resolver for queries and writes that notes each read. It must be given `arena` to read into. */
Resolver dependencies_record(Dependencies *dependencies, Arena *arena, Catalog *catalog,
                             Transaction *transaction);

/*
 * Gives CACHE_HIT, or what has changed. The transaction, which must not have changed the catalog,
 * is left with the reads that binding would have made up to there. It passes over the changes
 * of descriptors that are `overlooked`, a mask of 1 << CacheOutcome, which only a bug fills.
 */
Error *dependencies_check(Dependencies *dependencies, Arena *arena, Catalog *catalog,
                          Transaction *transaction, unsigned overlooked, CacheOutcome *outcome);
