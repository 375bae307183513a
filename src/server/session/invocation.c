#include "server/session/invocation.h"

#include <string.h>

#include "server/session/phases.h"
#include "server/session/portal.h"
#include "server/session/query.h"
#include "server/session/set.h"
#include "sql/parse/ddl.h"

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
    TRY(prepared_require(execution->session->prepared, execution->arena, statement->name,
                         &invocation->prepared));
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
        bind_statement(&execution->evaluation, lookup, inputs, invocation->statement, bound);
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
