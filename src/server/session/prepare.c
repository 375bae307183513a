#include "server/session/prepare.h"

#include <string.h>

#include "runtime/fiber.h"
#include "server/session/set.h"
#include "server/session/temporary.h"

static ColumnInfoList output_columns(Arena *arena, const BoundQuery *query)
{
    ColumnInfoList columns = {0};
    for (size_t i = 0; i < query->output_names.count; i++)
        APPEND(arena, &columns,
               {.name = query->output_names.items[i],
                .type = query->columns.items[query->output.items[i]].type});
    return columns;
}

static Error *describe(const Execution *execution, const Statement *statement,
                       Parameters *parameters, BoundStatement *bound)
{
    execution_start_phase(execution, "bind");
    return bind_statement_with(&execution->evaluation, execution_lookup(execution),
                               (BindInputs){parameters, setting_access(execution, false)},
                               statement, bound);
}

/* PREPARE-1 */
Error *prepare_run(const Execution *execution, const Statement *statement)
{
    Arena *arena = execution->arena;
    Parameters parameters = {0};
    EACH(type, statement->parameter_types)
        APPEND(arena, &parameters.types, type->id);
    BoundStatement bound;
    TRY(describe(execution, statement->inner, &parameters, &bound));

    /* The columns are those of an execution, which knows every type from the start. */
    if (parameters.types.count > 0)
        TRY(describe(execution, statement->inner, &parameters, &bound));

    /* SESSION-19: its commit would notice a cancel too, but no rollback undoes this. */
    TRY(fiber_check_interruption(execution->services->runtime, arena));
    Prepared prepared = {statement->name, statement->text, parameters.types,
                         output_columns(arena, &bound.query)};
    return prepared_add(execution->session->prepared, arena, &prepared);
}

static Error *require_prepared(const Execution *execution, const char *name,
                               const Prepared **prepared)
{
    *prepared = prepared_find(execution->session->prepared, name);
    if (*prepared)
        return NULL;
    return error_new(execution->arena, SQLSTATE_INVALID_SQL_STATEMENT_NAME,
                     "prepared statement \"%s\" does not exist", name);
}

/* PREPARE-8 */
Error *prepare_run_deallocate(const Execution *execution, const Statement *statement)
{
    const Prepared *prepared = NULL;
    if (statement->name)
        TRY(require_prepared(execution, statement->name, &prepared));
    else
        execution->result->command = "DEALLOCATE ALL";
    prepared_remove(execution->session->prepared, statement->name);
    return NULL;
}

/* PREPARE-9 */
Error *prepare_run_discard(const Execution *execution, const Statement *statement)
{
    Session *session = execution->session;
    execution->result->command = discard_command(statement);
    if (statement->discard == DISCARD_ALL && !execution->is_alone)
        return error_new(execution->arena, SQLSTATE_ACTIVE_SQL_TRANSACTION,
                         "DISCARD ALL cannot run inside a transaction block");
    if (statement->discard == DISCARD_ALL || statement->discard == DISCARD_PLANS)
        query_cache_empty(session->cache);
    if (statement->discard == DISCARD_ALL || statement->discard == DISCARD_TEMP)
        TRY(temporary_discard(execution));
    if (statement->discard == DISCARD_ALL || statement->discard == DISCARD_SEQUENCES)
        sequence_memory_discard(session->sequences);
    if (statement->discard != DISCARD_ALL)
        return NULL;

    prepared_remove(session->prepared, NULL);
    Settings *settings = &session->block.settings_after_commit;
    settings->identity.role = settings->identity.session_user = settings->identity.login_user;
    settings->has_role = false;
    settings_reset(settings, execution->arena);
    return NULL;
}

/* PREPARE-4 */
Error *invocation_of(const Execution *execution, const Statement *statement, Invocation *invocation)
{
    *invocation = (Invocation){.statement = statement};
    if (statement->kind != STATEMENT_EXECUTE)
        return NULL;
    TRY(require_prepared(execution, statement->name, &invocation->prepared));
    invocation->statement = prepared_statement(execution->services->runtime, invocation->prepared);
    invocation->parameters.types = invocation->prepared->parameter_types;
    return bind_execute(&execution->evaluation, execution_lookup(execution),
                        setting_access(execution, false), statement, &invocation->parameters);
}

/* PREPARE-5 */
Error *invocation_bind(const Execution *execution, const Invocation *invocation, Lookup *lookup,
                       bool will_run, BoundStatement *bound)
{
    execution_start_phase(execution, "bind");
    Parameters parameters = invocation->parameters;
    BindInputs inputs = {invocation->prepared ? &parameters : NULL,
                         setting_access(execution, will_run)};
    Error *error =
        bind_statement_with(&execution->evaluation, lookup, inputs, invocation->statement, bound);
    if (error && invocation->prepared)
        error->position = 0; /* which counts in another text than the client has just sent */
    return error;
}

/* PREPARE-6 */
Error *invocation_check_result(const Invocation *invocation, Arena *arena, const BoundQuery *query)
{
    if (!invocation->prepared)
        return NULL;
    ColumnInfoList before = invocation->prepared->columns;
    ColumnInfoList now = output_columns(arena, query);
    bool is_same = before.count == now.count;
    for (size_t i = 0; is_same && i < now.count; i++)
        is_same = type_equal(before.items[i].type, now.items[i].type) &&
                  strcmp(before.items[i].name, now.items[i].name) == 0;
    if (is_same)
        return NULL;
    return error_new(arena, SQLSTATE_FEATURE_NOT_SUPPORTED,
                     "cached plan must not change result type");
}
