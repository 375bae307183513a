#include "server/session/prepare.h"

#include <string.h>

#include "runtime/fiber.h"
#include "server/session/describe.h"
#include "server/session/query.h"
#include "server/session/set.h"
#include "server/session/temporary.h"
#include "sql/parse/ddl.h"

/* PREPARE-1 */
Error *prepare_run(const Execution *execution, const Statement *statement)
{
    Arena *arena = execution->arena;
    Prepared prepared = {statement->name, .text = statement->text, .is_from_sql = true};
    EACH(type, statement->parameter_types)
        APPEND(arena, &prepared.parameter_types, type->id);
    TRY(describe_by_binding(execution, statement->inner, &prepared));

    /* SESSION-19: its commit would notice a cancel too, but no rollback undoes this. */
    TRY(fiber_check_interruption(execution->services->runtime, arena));
    return prepared_add(execution->session->prepared, arena, &prepared);
}

static Error *require_prepared(const Execution *execution, const char *name,
                               const Prepared **prepared)
{
    return prepared_require(execution->session->prepared, execution->arena, name, prepared);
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
    return set_reset_all(execution, settings);
}

bool statement_is_plannable(const Statement *statement)
{
    return statement->kind == STATEMENT_SELECT || statement_writes(statement);
}

bool statement_takes_parameters(const Statement *statement)
{
    return statement_is_plannable(statement) || statement->kind == STATEMENT_EXPLAIN ||
           statement->kind == STATEMENT_DECLARE ||
           (statement->ddl && statement->ddl->kind == DDL_CREATE_TABLE_AS);
}

/* PREPARE-4 */
Error *invocation_of(const Execution *execution, const Statement *statement, Invocation *invocation)
{
    *invocation = (Invocation){.statement = statement};
    if (execution->invocation && execution->invocation->statement == statement &&
        statement_takes_parameters(statement))
        *invocation = *execution->invocation;
    if (statement->kind != STATEMENT_EXECUTE)
        return NULL;
    TRY(require_prepared(execution, statement->name, &invocation->prepared));
    invocation->statement = prepared_statement(execution->services->runtime, invocation->prepared);
    if (!invocation->statement || !statement_is_plannable(invocation->statement))
        return error_unsupported(execution->arena, "EXECUTE of anything but a query or a write");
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
    BindInputs inputs = {parameters.values ? &parameters : NULL,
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
    if (!invocation->prepared || !statement_is_plannable(invocation->statement))
        return NULL;
    ColumnInfoList before = invocation->prepared->columns;
    ColumnInfoList now = query_columns(arena, query);
    bool is_same = before.count == now.count;
    for (size_t i = 0; is_same && i < now.count; i++)
        is_same = type_equal(before.items[i].type, now.items[i].type) &&
                  strcmp(before.items[i].name, now.items[i].name) == 0;
    if (is_same)
        return NULL;
    return error_new(arena, SQLSTATE_FEATURE_NOT_SUPPORTED, CHANGED_RESULT_MESSAGE);
}
