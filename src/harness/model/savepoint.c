/* A savepoint is a copy of its session as it was (MODEL-3). */
#include <string.h>

#include "harness/model/state.h"

static Error *check_in_block(const Step *step)
{
    if (step->session->status != TRANSACTION_IDLE)
        return NULL;
    return error_new(step->arena, SQLSTATE_NO_ACTIVE_SQL_TRANSACTION, "there is no block");
}

/* Drops the savepoints that came after the one that the statement names. */
static Error *make_innermost(const Step *step)
{
    TRY(check_in_block(step));
    ModelSession *session = step->session;
    for (size_t count = session->savepoints.count; count > 0; count--) {
        if (strcmp(session->savepoints.items[count - 1].name, step->statement->name) != 0)
            continue;
        if (!step->observed.error)
            session->savepoints.count = count;
        return NULL;
    }
    return error_new(step->arena, SQLSTATE_INVALID_SAVEPOINT_SPECIFICATION, "no such savepoint");
}

Ruling step_savepoint(Step *step)
{
    ModelSession *session = step->session;
    Arena *lasting = session->model->arena;
    const Error *error = check_in_block(step);
    if (!error && !step->observed.error)
        APPEND(lasting, &session->savepoints,
               {arena_copy_text(lasting, step->statement->name), session->own,
                session->is_read_only, session->settings, session->settings_after_commit});
    return judge_sole_outcome(step->arena, error, step->observed);
}

Ruling step_release(Step *step)
{
    ModelSession *session = step->session;
    const Error *error = make_innermost(step);
    if (!error && !step->observed.error)
        session->is_read_only = session->savepoints.items[--session->savepoints.count].is_read_only;
    return judge_sole_outcome(step->arena, error, step->observed);
}

static void restore(ModelSession *session, const ModelSavepoint *savepoint)
{
    ObjectId temporary_schema = session->settings.identity.temporary_schema;
    session->status = TRANSACTION_OPEN;
    session->own = savepoint->own ? savepoint->own : session->snapshot;
    session->is_read_only = savepoint->is_read_only;
    session->settings = savepoint->settings;
    session->settings_after_commit = savepoint->settings_after_commit;
    session->settings.identity.temporary_schema = temporary_schema;
    session->settings_after_commit.identity.temporary_schema = temporary_schema;
}

Ruling step_rollback_to(Step *step)
{
    const Error *error = make_innermost(step);
    if (!error && !step->observed.error)
        restore(step->session, &LAST(step->session->savepoints));
    return judge_sole_outcome(step->arena, error, step->observed);
}
