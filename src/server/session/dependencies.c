#include "server/session/dependencies.h"

#include "runtime/reach.h"
#include "server/catalog/stored.h"
#include "sql/catalog/keys.h"

static Error *find(void *context, Arena *arena, ObjectId parent, const char *name, ObjectId *id)
{
    Dependencies *dependencies = context;
    TRY(dependencies->source.find(dependencies->source.context, arena, parent, name, id));
    APPEND(arena, &dependencies->reads, {parent, arena_copy_text(arena, name), .id = *id});
    return NULL;
}

static Error *get(void *context, Arena *arena, ObjectId id, const Object **object)
{
    Dependencies *dependencies = context;
    TRY(dependencies->source.get(dependencies->source.context, arena, id, object));
    APPEND(arena, &dependencies->reads, {.id = id, .object = *object});
    return NULL;
}

Resolver dependencies_record(Dependencies *dependencies, Arena *arena, Catalog *catalog,
                             Transaction *transaction)
{
    *dependencies = (Dependencies){catalog_resolver(catalog, transaction, arena),
                                   .catalog_version = transaction_catalog_version(transaction)};
    return (Resolver){find, get, .context = dependencies};
}

static bool same_but_for_version(Arena *arena, Object *changed, const Object *old)
{
    changed->version = old->version;
    Bytes encoded = object_encode(arena, changed);
    return bytes_equal(encoded, object_encode(arena, old));
}

static bool same_but_for_privileges(Arena *arena, const Object *old, const Object *now)
{
    Object *changed = object_copy(arena, now);
    changed->owner = old->owner;
    changed->grants = old->grants;
    changed->attributes = old->attributes;
    changed->memberships = old->memberships;
    return same_but_for_version(arena, changed, old);
}

/* The version decides whether it is a miss. The rest only names the cause. */
static CacheOutcome compare_objects(Arena *arena, const Object *old, const Object *now)
{
    if (!old || !now)
        return old == now ? CACHE_HIT : MISS_DEFINITION;
    if (old->version == now->version)
        return CACHE_HIT;
    return same_but_for_privileges(arena, old, now) ? MISS_PRIVILEGES : MISS_DEFINITION;
}

static Error *read_again(Resolver resolver, Arena *arena, const Dependency *read,
                         CacheOutcome *outcome)
{
    if (read->name) {
        ObjectId id = NO_OBJECT;
        TRY(resolver.find(resolver.context, arena, read->parent, read->name, &id));
        *outcome = id == read->id ? CACHE_HIT : MISS_NAME;
    } else {
        const Object *object = NULL;
        TRY(resolver.get(resolver.context, arena, read->id, &object));
        *outcome = compare_objects(arena, read->object, object);
    }
    return NULL;
}

/* CACHE-5, CACHE-6 */
Error *dependencies_check(Dependencies *dependencies, Arena *arena, Catalog *catalog,
                          Transaction *transaction, unsigned overlooked, CacheOutcome *outcome)
{
    ASSERT(!transaction_changes_catalog(transaction));
    uint64_t version = transaction_catalog_version(transaction);
    *outcome = CACHE_HIT;
    if (version == dependencies->catalog_version) {
        EACH(read, dependencies->reads)
            transaction_rely_on_catalog(
                transaction, read->name ? name_key(arena, read->parent, read->name)
                                        : key_for_id(arena, KEY_SPACE_OBJECTS, read->id));
        return NULL;
    }

    Resolver resolver = catalog_resolver(catalog, transaction, arena);
    EACH(read, dependencies->reads) {
        TRY(read_again(resolver, arena, read, outcome));
        PROBE_IF(*outcome == MISS_NAME, "query-cache/new-name");
        PROBE_IF(*outcome == MISS_PRIVILEGES, "query-cache/new-privileges");
        if (overlooked & 1U << *outcome) {
            *outcome = CACHE_HIT;
            version = dependencies->catalog_version;
        }
        if (*outcome != CACHE_HIT)
            return NULL;
    }
    StatisticsSource source = catalog_statistics(catalog, transaction, arena);
    EACH(use, dependencies->statistics) {
        const TableStatistics *statistics = NULL;
        TRY(source.find(source.context, arena, use->table, &statistics));
        if ((statistics ? statistics->version : 0) != use->version) {
            PROBE("query-cache/new-statistics");
            *outcome = MISS_STATISTICS;
            return NULL;
        }
    }
    PROBE("query-cache/plan-outlives-change");
    dependencies->catalog_version = version;
    return NULL;
}
