#include "server/session/compile.h"

#include <string.h>

#include "runtime/bug.h"
#include "runtime/event.h"
#include "runtime/fault.h"
#include "runtime/reach.h"
#include "server/session/phases.h"
#include "server/session/retry.h"
#include "server/session/system_access.h"
#include "sql/opt/generic_plan.h"
#include "sql/opt/optimize.h"
#include "sql/types/encoding.h"

/* CACHE-1. Both are empty if the statement is too long. */
typedef struct Fingerprints {
    Bytes generic; /* without the values */
    Bytes exact;
} Fingerprints;

static Fingerprints fingerprints_of(Arena *arena, const Invocation *invocation)
{
    const Parameters *parameters = &invocation->parameters;
    if (invocation->statement->text.size > CACHE_MAX_FINGERPRINT_BYTES)
        return (Fingerprints){0};
    Buffer out = {.arena = arena};
    statement_format(&out, invocation->statement);
    EACH(type, parameters->types)
        buffer_append_big_endian(&out, *type, 2);
    size_t generic_size = out.size;
    for (size_t i = 0; i < parameters->types.count; i++) {
        buffer_append_byte(&out, UINT8_MAX); /* which no type starts with */
        value_encode(&out, parameters->types.items[i], &parameters->values[i]);
    }
    if (out.size > CACHE_MAX_FINGERPRINT_BYTES)
        return (Fingerprints){0};
    return (Fingerprints){{out.data, generic_size}, buffer_bytes(&out)};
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

static CacheEntry *find_entry(const Execution *execution, Bytes fingerprint)
{
    QueryCache *cache = execution->session->cache;
    CacheEntry *entry = query_cache_find(cache, fingerprint);
    if (!entry || !fault_fires(execution->services->runtime, "query-cache/forget"))
        return entry;
    query_cache_empty(cache);
    return NULL;
}

/* Removes it unless it is a hit. */
static Error *judge_entry(const Execution *execution, const Invocation *invocation,
                          CacheEntry *entry, CacheOutcome *outcome)
{
    *outcome = compare_settings(execution, entry);
    unsigned overlooked =
        overlooked_changes(execution, invocation, entry->dependencies.catalog_version);
    if (*outcome == CACHE_HIT)
        TRY(dependencies_check(&entry->dependencies, execution->arena, execution->services->catalog,
                               execution->transaction, overlooked, outcome));
    entry->hit_count += *outcome == CACHE_HIT;
    if (*outcome != CACHE_HIT)
        query_cache_remove(execution->session->cache, entry);
    return NULL;
}

/* CACHE-7 */
static bool may_use_cache(const Execution *execution, Bytes fingerprint)
{
    return fingerprint.size > 0 && !transaction_changes_catalog(execution->transaction);
}

/* Gives an entry only for a hit. */
static Error *consult(const Execution *execution, const Invocation *invocation, Bytes fingerprint,
                      CacheOutcome *outcome, const CacheEntry **found)
{
    if (!may_use_cache(execution, fingerprint)) {
        *outcome = fingerprint.size == 0 ? MISS_TOO_LARGE : MISS_OWN_DDL;
        return NULL;
    }
    CacheEntry *entry = find_entry(execution, fingerprint);
    if (!entry) {
        bool keeps_at_once = overlooked_changes(execution, invocation, UINT64_MAX) != 0;
        bool has_seen = query_cache_has_seen(execution->session->cache, fingerprint);
        *outcome = has_seen || keeps_at_once ? MISS_NO_PLAN : MISS_NEW;
        return NULL;
    }
    TRY(judge_entry(execution, invocation, entry, outcome));
    if (*outcome == CACHE_HIT)
        *found = entry;
    return NULL;
}

/* In the lookup's arena. */
static Error *build(const Execution *execution, const Invocation *invocation, Lookup *lookup,
                    Compiled *compiled)
{
    bool will_run = !invocation->parameters.is_generic; /* which may yet be thrown away */
    TRY(invocation_bind(execution, invocation, lookup, will_run, &compiled->bound));
    Execution optimizing = *execution;
    optimizing.arena = lookup->arena;
    optimizing.shows_plan |= invocation->parameters.is_generic; /* a whim would seldom suit */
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
                        {parameters->types, values, parameters->is_generic},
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

/* CACHE-20. An error of the statement's own is left to the plan that is made instead. */
static Error *build_generic(const Execution *execution, const Invocation *invocation,
                            Bytes fingerprint, const CacheEntry **kept)
{
    QueryCache *cache = execution->session->cache;
    Invocation generic = *invocation;
    generic.parameters.is_generic = true;
    CacheEntry *entry = query_cache_draft(cache, fingerprint);
    Error *error = fill_entry(execution, &generic, entry);
    if (error)
        return error_may_be_retried(error) || error_is(error, SQLSTATE_QUERY_CANCELED) ? error
                                                                                       : NULL;
    const BoundQuery *query = &entry->compiled.bound.query;
    if (!query->reads_clock && !query->reads_settings &&
        generic_plan_suits_any_values(&entry->compiled.plan) && query_cache_keep_draft(cache))
        *kept = entry;
    return NULL;
}

/* CACHE-21. Leaves `*compiled` NULL if the values need a plan of their own. */
static Error *compile_generic(const Execution *execution, const Invocation *invocation,
                              Bytes fingerprint, CacheOutcome *outcome, const Compiled **compiled)
{
    if (invocation->parameters.types.count == 0 || !may_use_cache(execution, fingerprint))
        return NULL;
    CacheEntry *found = find_entry(execution, fingerprint);
    *outcome = MISS_NO_PLAN;
    if (found)
        TRY(judge_entry(execution, invocation, found, outcome));
    const CacheEntry *entry = *outcome == CACHE_HIT ? found : NULL;
    if (!entry && (found || query_cache_wants_generic(execution->session->cache, fingerprint) ||
                   fault_fires(execution->services->runtime, "query-cache/early-generic")))
        TRY(build_generic(execution, invocation, fingerprint, &entry));
    if (!entry)
        return NULL;

    Compiled *filled = arena_copy(execution->arena, &entry->compiled, sizeof *filled);
    if (generic_plan_fill_in(execution->arena, &entry->compiled.plan, invocation->parameters.values,
                             &filled->plan))
        *compiled = filled;
    PROBE_IF(*compiled && *outcome == CACHE_HIT, "query-cache/generic-hit");
    return NULL;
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

static Error *compile_exact(const Execution *execution, const Invocation *invocation,
                            Bytes fingerprint, const Compiled **compiled)
{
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
    return error;
}

Error *compile(const Execution *execution, const Invocation *invocation, const Compiled **compiled)
{
    Fingerprints fingerprints = fingerprints_of(execution->arena, invocation);
    CacheOutcome outcome = CACHE_UNUSED;
    *compiled = NULL;
    TRY(compile_generic(execution, invocation, fingerprints.generic, &outcome, compiled));
    if (*compiled)
        report(execution, outcome);
    else
        TRY(compile_exact(execution, invocation, fingerprints.exact, compiled));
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
