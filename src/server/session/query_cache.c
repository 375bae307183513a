#include "server/session/query_cache.h"

typedef struct Slot {
    uint64_t hash;
    size_t size;
    CacheEntry *entry;
} Slot;

enum {
    TALLY_COUNT = 256,
    RUNS_BETWEEN_TRIES = 64,
};

typedef struct Tally {
    uint64_t hash;
    uint64_t run_count;
} Tally;

/* Its lists are short enough to search from end to end. */
struct QueryCache {
    Arena *arena;
    LIST(Slot) slots; /* the least recently used first */
    size_t size;
    LIST(uint64_t) sightings; /* hashes of fingerprints; once full, a ring */
    size_t oldest_sighting;
    LIST(Tally) tallies; /* likewise */
    size_t oldest_tally;
    CacheEntry *draft;
};

const char *cache_miss_cause(CacheOutcome miss)
{
    static const char *const causes[] = {
        [MISS_NEW] = "new",
        [MISS_OWN_DDL] = "own-ddl",
        [MISS_TOO_LARGE] = "too-large",
        [MISS_UNSTABLE] = "unstable",
        [MISS_NO_PLAN] = "no-plan",
        [MISS_ROLE] = "role",
        [MISS_SEARCH_PATH] = "search-path",
        [MISS_CONVENTIONS] = "conventions",
        [MISS_OPTIMIZER] = "optimizer",
        [MISS_NAME] = "name",
        [MISS_DEFINITION] = "definition",
        [MISS_PRIVILEGES] = "privileges",
        [MISS_STATISTICS] = "statistics",
    };
    ASSERT(causes[miss]);
    return causes[miss];
}

QueryCache *query_cache_create(Arena *arena)
{
    QueryCache *cache = NEW(arena, QueryCache);
    cache->arena = arena;
    return cache;
}

static void evict(QueryCache *cache, size_t position)
{
    cache->size -= cache->slots.items[position].size;
    arena_destroy(cache->slots.items[position].entry->arena);
    REMOVE_AT(cache->slots, position);
}

void query_cache_empty(QueryCache *cache)
{
    while (cache->slots.count > 0)
        evict(cache, cache->slots.count - 1);
}

CacheEntry *query_cache_find(QueryCache *cache, Bytes fingerprint)
{
    uint64_t hash = bytes_hash(fingerprint, 0);
    for (size_t i = cache->slots.count; i-- > 0;) {
        Slot slot = cache->slots.items[i];
        if (slot.hash == hash && bytes_equal(slot.entry->fingerprint, fingerprint)) {
            REMOVE_AT(cache->slots, i);
            APPEND(cache->arena, &cache->slots, slot);
            return slot.entry;
        }
    }
    return NULL;
}

void query_cache_remove(QueryCache *cache, const CacheEntry *entry)
{
    size_t position = cache->slots.count - 1;
    while (cache->slots.items[position].entry != entry)
        position--;
    evict(cache, position);
}

CacheEntryList query_cache_list(const QueryCache *cache, Arena *arena)
{
    CacheEntryList entries = {0};
    EACH(slot, cache->slots)
        APPEND(arena, &entries, slot->entry);
    return entries;
}

Bytes cache_entry_text(const CacheEntry *entry)
{
    _Static_assert(TYPE_ID_COUNT <= 256, "a parameter's type, in two bytes, starts with a zero");
    Bytes text = {entry->fingerprint.data, 0};
    while (text.size < entry->fingerprint.size && text.data[text.size] != 0)
        text.size++;
    return text;
}

/* CACHE-2 */
bool query_cache_has_seen(QueryCache *cache, Bytes fingerprint)
{
    uint64_t hash = bytes_hash(fingerprint, 0);
    EACH(sighting, cache->sightings) {
        if (*sighting == hash)
            return true;
    }
    if (cache->sightings.count < CACHE_MAX_SIGHTINGS) {
        APPEND(cache->arena, &cache->sightings, hash);
    } else {
        cache->sightings.items[cache->oldest_sighting] = hash;
        cache->oldest_sighting = (cache->oldest_sighting + 1) % CACHE_MAX_SIGHTINGS;
    }
    return false;
}

static Tally *tally_of(QueryCache *cache, uint64_t hash)
{
    EACH(tally, cache->tallies) {
        if (tally->hash == hash)
            return tally;
    }
    if (cache->tallies.count < TALLY_COUNT) {
        APPEND(cache->arena, &cache->tallies, {.hash = hash});
        return &LAST(cache->tallies);
    }
    Tally *oldest = &cache->tallies.items[cache->oldest_tally];
    cache->oldest_tally = (cache->oldest_tally + 1) % TALLY_COUNT;
    *oldest = (Tally){.hash = hash};
    return oldest;
}

/* CACHE-21 */
bool query_cache_wants_generic(QueryCache *cache, Bytes fingerprint)
{
    Tally *tally = tally_of(cache, bytes_hash(fingerprint, 0));
    return tally->run_count++ % RUNS_BETWEEN_TRIES == CACHE_RUNS_BEFORE_GENERIC;
}

CacheEntry *query_cache_draft(QueryCache *cache, Bytes fingerprint)
{
    query_cache_drop_draft(cache);
    Arena *arena = arena_create_child(cache->arena);
    cache->draft = NEW(arena, CacheEntry);
    cache->draft->arena = arena;
    cache->draft->fingerprint = bytes_copy(arena, fingerprint);
    return cache->draft;
}

void query_cache_drop_draft(QueryCache *cache)
{
    if (cache->draft)
        arena_destroy(cache->draft->arena);
    cache->draft = NULL;
}

/* CACHE-3 */
bool query_cache_keep_draft(QueryCache *cache)
{
    CacheEntry *entry = cache->draft;
    Slot slot = {bytes_hash(entry->fingerprint, 0), arena_size(entry->arena), entry};
    if (slot.size > CACHE_MAX_PLAN_BYTES)
        return false;
    while (cache->slots.count == CACHE_MAX_PLANS || cache->size + slot.size > CACHE_MAX_BYTES)
        evict(cache, 0);
    APPEND(cache->arena, &cache->slots, slot);
    cache->size += slot.size;
    cache->draft = NULL;
    return true;
}
