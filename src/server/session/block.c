#include "server/session/block.h"

#include "kv/txn/timing.h"
#include "server/session/deferral.h"
#include "server/session/portal_set.h"
#include "server/session/savepoint.h"
#include "server/session/temporary.h"

/* Temporary tables may be written all the same, and the end of a savepoint undoes READ ONLY. */
static bool stays_read_only(const Block *block)
{
    return block->characteristics.is_read_only && !block->savepoint &&
           block->settings.identity.temporary_schema == NO_OBJECT;
}

Error *block_enter(Execution *execution, bool will_only_read)
{
    Session *session = execution->session;
    if (session->transaction) {
        transaction_next_statement(session->transaction);
        execution->transaction = session->transaction;
        execution->result->snapshot = transaction_snapshot(session->transaction);
        return NULL;
    }
    if (session->block.status == TRANSACTION_OPEN)
        locks_acquire_remembered(session->locks);
    const Error *error = transaction_begin(session->services->kv, session->transaction_arena,
                                           &execution->transaction);
    if (error)
        return error_copy(execution->arena, error);
    session->transaction = execution->transaction;
    execution->took_snapshot = true;
    execution->result->snapshot = transaction_snapshot(session->transaction);
    savepoints_hand_over(session);
    if (will_only_read || stays_read_only(&session->block))
        transaction_will_only_read(session->transaction);
    return NULL;
}

static void abandon_transaction(Session *session)
{
    portals_lose_snapshot(session);
    if (session->transaction)
        transaction_roll_back(session->transaction);
    session->transaction = NULL;
    session->deferrals = NULL;
    session->block.fresh_tables = NULL;
    arena_reset(session->transaction_arena);
}

/* In place, since settings are large. */
static void become_idle(Session *session)
{
    Block *block = &session->block;
    portals_discard(session);
    block->status = TRANSACTION_IDLE;
    block->is_pipelined = false;
    block->savepoint = NULL;
    block->is_lost = false;
    block->characteristics = block->settings_after_rollback.characteristics;
    settings_copy(&block->settings, &block->settings_after_rollback);
    settings_copy(&block->settings_after_commit, &block->settings_after_rollback);
    block->start = session->text_start;
}

void block_start_as(Session *session, const Identity *identity)
{
    ASSERT(!session->transaction);
    session->block.settings_after_rollback = (Settings){.identity = *identity};
    become_idle(session);
}

void block_drop_snapshot(Execution *execution)
{
    ASSERT(execution->took_snapshot && !transaction_has_written(execution->transaction));
    abandon_transaction(execution->session);
    execution->transaction = NULL;
}

void block_copy(Block *to, const Block *from)
{
    memcpy(to, from, offsetof(Block, settings));
    settings_copy(&to->settings, &from->settings);
    settings_copy(&to->settings_after_commit, &from->settings_after_commit);
    settings_copy(&to->settings_after_rollback, &from->settings_after_rollback);
}

void block_rewind(Session *session, const Block *earlier)
{
    abandon_transaction(session);
    block_copy(&session->block, earlier);
}

/* SESSION-11 */
void block_roll_back(Session *session)
{
    abandon_transaction(session);
    become_idle(session);
}

static Error *commit_transaction(const Execution *execution)
{
    Execution last = *execution;
    last.transaction = execution->session->transaction;
    TRY(portals_before_commit(&last));
    TRY(deferral_before_commit(&last));
    TRY(temporary_before_commit(&last));
    execution->session->transaction = NULL;
    return execution_commit(execution, last.transaction);
}

Error *block_commit(const Execution *execution)
{
    Session *session = execution->session;
    Error *error = session->transaction ? commit_transaction(execution) : NULL;
    if (!error)
        settings_copy(&session->block.settings_after_rollback,
                      &session->block.settings_after_commit);
    block_roll_back(session);
    return error;
}

/* SESSION-7 */
void block_fail(Session *session)
{
    if (session->block.status == TRANSACTION_IDLE) {
        block_roll_back(session);
        return;
    }
    if (session->block.savepoint) /* SAVEPOINT-3 */
        session->block.characteristics = savepoint_characteristics(session->block.savepoint);
    else
        abandon_transaction(session);
    session->block.status = TRANSACTION_FAILED;
}

/* SAVEPOINT-8 */
void block_lose(Session *session)
{
    abandon_transaction(session);
    session->block.is_lost = true;
    block_fail(session);
}

void block_set_temporary_schema(Session *session, ObjectId schema)
{
    Block *block = &session->block;
    block->settings.identity.temporary_schema = schema;
    block->settings_after_commit.identity.temporary_schema = schema;
    block->settings_after_rollback.identity.temporary_schema = schema;
}

/* What the mode would change too late, now that the transaction has read; or NULL. */
static const char *late_change(Characteristics current, TransactionMode mode)
{
    if (mode_is_isolation_level(mode) && mode != current.isolation)
        return "SET TRANSACTION ISOLATION LEVEL must be called";
    if (mode == MODE_READ_WRITE && current.is_read_only)
        return "transaction read-write mode must be set";
    if (mode == MODE_DEFERRABLE || mode == MODE_NOT_DEFERRABLE)
        return "SET TRANSACTION [NOT] DEFERRABLE must be called";
    return NULL;
}

/* SESSION-10 */
Error *block_set_mode(const Execution *execution, TransactionMode mode)
{
    Session *session = execution->session;
    const char *change = late_change(session->block.characteristics, mode);
    if (change && session->transaction)
        return error_new(execution->arena, SQLSTATE_ACTIVE_SQL_TRANSACTION, "%s before any query",
                         change);
    if (change && session->block.savepoint)
        return error_new(execution->arena, SQLSTATE_ACTIVE_SQL_TRANSACTION,
                         "%s outside any savepoint", change);
    characteristics_set(&session->block.characteristics, mode);
    return NULL;
}

static Error *set_modes(const Execution *execution, const Statement *statement)
{
    EACH(mode, statement->modes)
        TRY(block_set_mode(execution, *mode));
    return NULL;
}

static Error *report_no_block(const Execution *execution, const char *command)
{
    return error_new(execution->arena, SQLSTATE_NO_ACTIVE_SQL_TRANSACTION,
                     "%s can only be used in transaction blocks", command);
}

Error *block_check_is_open(const Execution *execution, const char *command)
{
    bool is_idle = execution->session->block.status == TRANSACTION_IDLE;
    return is_idle ? report_no_block(execution, command) : NULL;
}

/* SESSION-6 */
Error *block_run_begin(const Execution *execution, const Statement *statement)
{
    Block *block = &execution->session->block;
    if (block->status == TRANSACTION_OPEN)
        execution->result->warning = error_new(execution->arena, SQLSTATE_ACTIVE_SQL_TRANSACTION,
                                               "there is already a transaction in progress");
    TRY(set_modes(execution, statement));
    block->status = TRANSACTION_OPEN;
    return NULL;
}

/* SESSION-6 */
Error *block_run_end(const Execution *execution, const Statement *statement)
{
    Session *session = execution->session;
    StatementResult *result = execution->result;
    TransactionStatus status = session->block.status;
    Characteristics characteristics = session->block.characteristics;
    if (status == TRANSACTION_IDLE && statement->is_chained)
        return report_no_block(execution,
                               arena_format(execution->arena, "%s AND CHAIN", result->command));
    if (status == TRANSACTION_IDLE)
        result->warning = error_new(execution->arena, SQLSTATE_NO_ACTIVE_SQL_TRANSACTION,
                                    "there is no transaction in progress");

    if (statement->kind == STATEMENT_COMMIT && status != TRANSACTION_FAILED) {
        TRY(block_commit(execution));
    } else {
        block_roll_back(session);
        result->command = "ROLLBACK";
    }
    if (statement->is_chained) {
        session->block.status = TRANSACTION_OPEN;
        session->block.characteristics = characteristics;
    }
    return NULL;
}

void block_warn_if_alone(const Execution *execution, const char *command)
{
    if (execution->is_alone)
        execution->result->warning = report_no_block(execution, command);
}

Error *block_run_set_transaction(const Execution *execution, const Statement *statement)
{
    block_warn_if_alone(execution, "SET TRANSACTION");
    return set_modes(execution, statement);
}

Error *block_run_set_characteristics(const Execution *execution, const Statement *statement)
{
    Block *block = &execution->session->block;
    EACH(mode, statement->modes) {
        characteristics_set(&block->settings.characteristics, *mode);
        if (!statement->is_local)
            characteristics_set(&block->settings_after_commit.characteristics, *mode);
    }
    if (statement->is_local)
        block_warn_if_alone(execution, "SET LOCAL");
    return NULL;
}
