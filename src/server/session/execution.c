#include "server/session/execution.h"

#include <string.h>

#include "kv/txn/timing.h"
#include "runtime/fiber.h"
#include "server/session/retry.h"
#include "server/session/system_access.h"

static EvaluationContext evaluation_context(Session *session, Arena *arena)
{
    SessionCalls *calls = arena_copy(arena, &session->calls, sizeof *calls);
    system_access_open(session, arena, calls);
    return (EvaluationContext){
        .conventions = session->block.settings.conventions,
        .transaction_start = session->block.start,
        .statement_start = session->text_start,
        .runtime = session->services->runtime,
        .session = calls,
    };
}

Execution execution_create(Session *session, Arena *arena, StatementResult *result)
{
    return (Execution){.session = session,
                       .services = session->services,
                       .arena = arena,
                       .result = result,
                       .evaluation = evaluation_context(session, arena)};
}

/* SESSION-19: once begun, a commit that gave up would leave its outcome unknown. */
static Error *commit_unless_cancelled(const Execution *execution, Transaction *transaction)
{
    Runtime *runtime = execution->services->runtime;
    Error *error = fiber_check_interruption(runtime, execution->arena);
    if (error) {
        transaction_roll_back(transaction);
        return error;
    }
    Interruption *interruption = fiber_swap_interruption(runtime, NULL);
    error = transaction_commit(transaction, execution->arena);
    fiber_swap_interruption(runtime, interruption);
    return error;
}

/* SESSION-18 */
Error *execution_commit(const Execution *execution, Transaction *transaction)
{
    const Session *session = execution->session;
    bool changes = transaction_has_written(transaction) || transaction_changes_catalog(transaction);
    if (changes && execution->decides_statement && session->observer)
        session->observer(session->observer_context, transaction_id(transaction),
                          execution->result);
    bool changes_catalog = transaction_changes_catalog(transaction);
    uint64_t catalog_version = transaction_catalog_version(transaction);
    TRY(commit_unless_cancelled(execution, transaction));
    if (execution->decides_statement)
        execution->result->commit_timestamp = transaction_commit_timestamp(transaction);
    if (changes_catalog)
        catalog_announce(execution->services->catalog, catalog_version);
    return NULL;
}

static Error *transact_once(Execution *execution, Work *work, void *context)
{
    TRY(transaction_begin(execution->services->kv, execution->arena, &execution->transaction));
    if (!execution->session->transaction)
        execution->result->snapshot = transaction_snapshot(execution->transaction);
    Error *error = work(execution, context);
    if (error) {
        transaction_roll_back(execution->transaction);
        return error;
    }
    error = execution_commit(execution, execution->transaction);
    if (error_is(error, SQLSTATE_STATEMENT_COMPLETION_UNKNOWN) && !execution->decides_statement) {
        execution->is_unrepeatable = true;
        return error_new(execution->arena, SQLSTATE_CONNECTION_FAILURE, "%s", error->message);
    }
    return error;
}

Error *execution_transact(const Execution *outer, Work *work, void *context)
{
    Retry retry = retry_start(outer->services->runtime);
    for (Arena *arena = arena_create_child(outer->arena);; arena_reset(arena)) {
        Execution execution = execution_create(outer->session, arena, outer->result);
        execution.plans_locally = retry_wants_local_plan(&retry);
        execution.evaluation.session = NULL; /* whose calls use the session's own transaction */
        Error *error = transact_once(&execution, work, context);
        if (execution.is_unrepeatable ||
            !retry_allows(&retry, error, outer->result->was_distributed))
            return retry_give_up(arena, error);
        outer->result->retries++;
        retry_back_off(&retry, error);
    }
}

Error *session_transact(Session *session, Arena *arena, Work *work, void *context)
{
    Execution outer = execution_create(session, arena, &(StatementResult){0});
    return execution_transact(&outer, work, context);
}

/* MEMORY-5 */
Arena *execution_open_files(const Execution *execution)
{
    return arena_create_child(execution->session->arena);
}

Error *execution_close_files(const Execution *execution, Arena *files, const Error *error)
{
    Error *kept = error_copy(execution->arena, error);
    arena_destroy(files);
    return kept;
}

/* SESSION-9 */
Error *execution_check_writable(const Execution *execution)
{
    if (!execution->session->block.characteristics.is_read_only)
        return NULL;
    return error_new(execution->arena, SQLSTATE_READ_ONLY_SQL_TRANSACTION,
                     "cannot execute %s in a read-only transaction", execution->result->command);
}

Lookup *session_lookup(const Session *session, Transaction *transaction, Arena *arena)
{
    const Identity *identity = &session->block.settings.identity;
    Resolver stored = catalog_resolver(session->services->catalog, transaction, arena);
    return lookup_create(arena, with_system_schemas(arena, identity, stored), identity);
}

Lookup *execution_lookup(const Execution *execution)
{
    return session_lookup(execution->session, execution->transaction, execution->arena);
}

Error *execution_find(const Execution *execution, const char *name, FoundRelation *found)
{
    Lookup *lookup = execution_lookup(execution);
    const char *dot = strchr(name, '.');
    TRY(find_relation(lookup, (TableName){.name = name}, found));
    if (found->object || !dot)
        return NULL;
    Bytes schema = {(const uint8_t *)name, (size_t)(dot - name)};
    return find_relation(
        lookup, (TableName){.schema = bytes_to_text(execution->arena, schema), .name = dot + 1},
        found);
}
