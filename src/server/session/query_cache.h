/* One session's plans, by fingerprint. It bounds them, and leaves it to compile.c to judge them. */
#pragma once

#include "server/session/dependencies.h"
#include "sql/opt/options.h"
#include "sql/opt/plan_node.h"
#include "sql/types/conventions.h"

enum {
    CACHE_MAX_PLANS = 256,
    CACHE_MAX_BYTES = 8 << 20,
    CACHE_MAX_PLAN_BYTES = 2 << 20,
    CACHE_MAX_FINGERPRINT_BYTES = 32 << 10,
    CACHE_MAX_SIGHTINGS = 1024,
    CACHE_RUNS_BEFORE_GENERIC = 5,
};

/* A query or a write, ready for the physical planner. Running it changes nothing here. */
typedef struct Compiled {
    BoundStatement bound;
    QueryPlan plan;
} Compiled;

/* A plan, and all that it was made from. */
typedef struct CacheEntry {
    Arena *arena; /* which holds the entry and all that it points to */
    Bytes fingerprint;
    Compiled compiled;
    Identity identity;
    Conventions conventions;
    RuleSet disabled_rules;
    Dependencies dependencies;
    uint64_t hit_count;
} CacheEntry;

typedef LIST(const CacheEntry *) CacheEntryList;

/* The statement, without the values of its parameters. */
Bytes cache_entry_text(const CacheEntry *entry);

typedef struct QueryCache QueryCache;

QueryCache *query_cache_create(Arena *arena);
void query_cache_empty(QueryCache *cache);

/* NULL if there is none. It becomes the most recently used, and is valid until the next change. */
CacheEntry *query_cache_find(QueryCache *cache, Bytes fingerprint);
void query_cache_remove(QueryCache *cache, const CacheEntry *entry);

/* The least recently used first. They are valid until the next change. */
CacheEntryList query_cache_list(const QueryCache *cache, Arena *arena);

/* Notes a statement that has no plan, and tells whether it was noted lately. */
bool query_cache_has_seen(QueryCache *cache, Bytes fingerprint);

/* Counts a run without a generic plan, and tells whether it is time to try for one. */
bool query_cache_wants_generic(QueryCache *cache, Bytes fingerprint);

/* An empty entry to fill. Unless it is kept, it ends with the next draft, or when dropped. */
CacheEntry *query_cache_draft(QueryCache *cache, Bytes fingerprint);
void query_cache_drop_draft(QueryCache *cache);

/* Evicts what it must. False if the draft is too large. */
bool query_cache_keep_draft(QueryCache *cache);
