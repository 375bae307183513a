#include "server/session/prepare.h"

#include "runtime/fiber.h"
#include "server/session/describe.h"
#include "server/session/set.h"
#include "server/session/temporary.h"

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

/* PREPARE-8 */
Error *prepare_run_deallocate(const Execution *execution, const Statement *statement)
{
    const Prepared *prepared = NULL;
    if (statement->name)
        TRY(prepared_require(execution->session->prepared, execution->arena, statement->name,
                             &prepared));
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
