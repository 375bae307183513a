#include "server/session/compile.h"

#include <string.h>

#include "runtime/bug.h"
#include "runtime/event.h"
#include "runtime/fault.h"
#include "server/session/system_access.h"
#include "sql/opt/optimize.h"
#include "sql/types/encoding.h"

/* CACHE-1. Empty if it is too long. */
static Bytes fingerprint_of(Arena *arena, const Invocation *invocation)
{
    const Parameters *parameters = &invocation->parameters;
    if (invocation->statement->text.size > CACHE_MAX_FINGERPRINT_BYTES)
        return (Bytes){0};
    Buffer fingerprint = {.arena = arena};
    statement_format(&fingerprint, invocation->statement);
    for (size_t i = 0; i < parameters->types.count; i++) {
        buffer_append_big_endian(&fingerprint, parameters->types.items[i], 2);
        value_encode(&fingerprint, parameters->types.items[i], &parameters->values[i]);
    }
    return fingerprint.size > CACHE_MAX_FINGERPRINT_BYTES ? (Bytes){0} : buffer_bytes(&fingerprint);
}

/* CACHE-4. A session never changes its database. */
static CacheOutcome compare_settings(const Execution *execution, const CacheEntry *entry)
{
    const Identity *identity = &execution->session->block.settings.identity;
    ASSERT(identity->database == entry->identity.database);
    if (identity->role != entry->identity.role ||
        identity->session_user != entry->identity.session_user)
        return MISS_ROLE;
    if (memcmp(identity->search_path, entry->identity.search_path, SEARCH_PATH_BYTES) != 0 ||
        identity->temporary_schema != entry->identity.temporary_schema)
        return MISS_SEARCH_PATH;
    if (!conventions_equal(&execution->evaluation.conventions, &entry->conventions))
        return MISS_CONVENTIONS;
    const RuleSet *disabled = &execution->session->block.settings.disabled_rules;
    return memcmp(disabled, &entry->disabled_rules, sizeof *disabled) == 0 ? CACHE_HIT
                                                                           : MISS_OPTIMIZER;
}

/* The changes that a planted bug keeps from a prepared plan that held at the catalog version. */
static unsigned overlooked_changes(const Execution *execution, const Invocation *invocation,
                                   uint64_t version)
{
    const Services *services = execution->services;
    unsigned overlooked = 0;
    if (invocation->prepared && bug_is_on(services->runtime, "K23") &&
        !catalog_has_announced_since(services->catalog, version))
        overlooked |= 1U << MISS_DEFINITION;
    if (invocation->prepared && bug_is_on(services->runtime, "K24"))
        overlooked |= 1U << MISS_PRIVILEGES;
    return overlooked;
}

/* Gives an entry only for a hit. */
static Error *consult(const Execution *execution, const Invocation *invocation, Bytes fingerprint,
                      CacheOutcome *outcome, const CacheEntry **found)
{
    QueryCache *cache = execution->session->cache;
    if (fingerprint.size == 0 || transaction_changes_catalog(execution->transaction)) {
        *outcome = fingerprint.size == 0 ? MISS_TOO_LARGE : MISS_OWN_DDL; /* CACHE-7 */
        return NULL;
    }
    CacheEntry *entry = query_cache_find(cache, fingerprint);
    if (entry && fault_fires(execution->services->runtime, "query-cache/forget")) {
        query_cache_empty(cache);
        entry = NULL;
    }
    if (!entry) {
        bool keeps_at_once = overlooked_changes(execution, invocation, UINT64_MAX) != 0;
        *outcome =
            query_cache_has_seen(cache, fingerprint) || keeps_at_once ? MISS_NO_PLAN : MISS_NEW;
        return NULL;
    }

    *outcome = compare_settings(execution, entry);
    unsigned overlooked =
        overlooked_changes(execution, invocation, entry->dependencies.catalog_version);
    if (*outcome == CACHE_HIT)
        TRY(dependencies_check(&entry->dependencies, execution->arena, execution->services->catalog,
                               execution->transaction, overlooked, outcome));
    entry->hit_count += *outcome == CACHE_HIT;
    if (*outcome == CACHE_HIT)
        *found = entry;
    else
        query_cache_remove(cache, entry);
    return NULL;
}

/* In the lookup's arena. */
static Error *build(const Execution *execution, const Invocation *invocation, Lookup *lookup,
                    Compiled *compiled)
{
    TRY(invocation_bind(execution, invocation, lookup, true, &compiled->bound));
    Execution optimizing = *execution;
    optimizing.arena = lookup->arena;
    return execution_optimize(&optimizing, &compiled->bound.query, &compiled->plan);
}

/* A plan borrows from its statement and its arguments, so an entry needs its own of both. */
static Invocation copy_invocation(Runtime *runtime, Arena *arena, const Invocation *invocation)
{
    const Parameters *parameters = &invocation->parameters;
    Value *values = NEW_ARRAY(arena, Value, parameters->types.count);
    for (size_t i = 0; i < parameters->types.count; i++)
        values[i] = value_copy(arena, parameters->types.items[i], parameters->values[i]);
    return (Invocation){parse_again(runtime, arena, invocation->statement->text),
                        {parameters->types, values},
                        invocation->prepared};
}

static Error *fill_entry(const Execution *execution, const Invocation *invocation,
                         CacheEntry *entry)
{
    const Services *services = execution->services;
    const Statement *statement = invocation->statement;
    entry->identity = execution->session->block.settings.identity;
    entry->disabled_rules = execution->session->block.settings.disabled_rules;
    entry->conventions = execution->evaluation.conventions;
    Invocation own = copy_invocation(services->runtime, entry->arena, invocation);
    Resolver resolver = dependencies_record(&entry->dependencies, entry->arena, services->catalog,
                                            execution->transaction);
    Lookup *lookup =
        lookup_create(entry->arena, with_system_schemas(entry->arena, &entry->identity, resolver),
                      &entry->identity);
    Error *error = error_copy(execution->arena, build(execution, &own, lookup, &entry->compiled));
    entry->dependencies.statistics = entry->compiled.plan.statistics;

    /* The copy's positions count from the start of the statement, and not of the whole text. */
    Bytes before = {statement->source.data,
                    (size_t)(statement->text.data - statement->source.data)};
    if (error && error->position > 0)
        error->position += (uint32_t)text_length(before);
    return error;
}

static Error *build_and_keep(const Execution *execution, const Invocation *invocation,
                             Bytes fingerprint, CacheOutcome *outcome, const Compiled **compiled)
{
    QueryCache *cache = execution->session->cache;
    CacheEntry *entry = query_cache_draft(cache, fingerprint);
    TRY(fill_entry(execution, invocation, entry));
    *compiled = &entry->compiled;
    const BoundQuery *query = &entry->compiled.bound.query;
    if (query->reads_clock || query->reads_settings) /* CACHE-8 */
        *outcome = MISS_UNSTABLE;
    else if (!query_cache_keep_draft(cache))
        *outcome = MISS_TOO_LARGE;
    return NULL;
}

static Error *build_for_once(const Execution *execution, const Invocation *invocation,
                             const Compiled **compiled)
{
    Compiled *fresh = NEW(execution->arena, Compiled);
    *compiled = fresh;
    return build(execution, invocation, execution_lookup(execution), fresh);
}

static void report(const Execution *execution, CacheOutcome outcome)
{
    Runtime *runtime = execution->services->runtime;
    execution->result->cache = outcome;
    if (outcome == CACHE_HIT)
        EVENT(runtime, "query-cache-hit", TEXT_FIELD("command", execution->result->command));
    else
        EVENT(runtime, "query-cache-miss", TEXT_FIELD("cause", cache_miss_cause(outcome)));
}

Error *compile(const Execution *execution, const Invocation *invocation, const Compiled **compiled)
{
    Bytes fingerprint = fingerprint_of(execution->arena, invocation);
    CacheOutcome outcome = CACHE_UNUSED;
    const CacheEntry *entry = NULL;
    TRY(consult(execution, invocation, fingerprint, &outcome, &entry));

    Error *error = NULL;
    if (entry)
        *compiled = &entry->compiled;
    else if (outcome < MISS_NO_PLAN)
        error = build_for_once(execution, invocation, compiled);
    else
        error = build_and_keep(execution, invocation, fingerprint, &outcome, compiled);
    report(execution, outcome);
    TRY(error);
    return invocation_check_result(invocation, execution->arena, &(*compiled)->bound.query);
}

Error *compile_apart(const Execution *execution, const Invocation *invocation, Arena *arena,
                     const Compiled **compiled)
{
    CacheEntry *entry = NEW(arena, CacheEntry);
    entry->arena = arena;
    *compiled = &entry->compiled;
    TRY(fill_entry(execution, invocation, entry));
    return invocation_check_result(invocation, execution->arena, &entry->compiled.bound.query);
}
