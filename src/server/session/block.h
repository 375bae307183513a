/* The life of a session's transaction, whether BEGIN opened it or a statement did. */
#pragma once

#include "server/session/execution.h"

void block_start_as(Session *session, const Identity *identity);

/* Gives the execution the session's transaction, which begins now if this is its first use. */
Error *block_enter(Execution *execution, bool will_only_read);

/* For an execution that took the snapshot, and has written nothing. It must then enter again. */
void block_drop_snapshot(Execution *execution);

/* Both leave the session idle, whatever the outcome. */
Error *block_commit(const Execution *execution);
void block_roll_back(Session *session);

/*
 * After an error: has a block that BEGIN opened wait for its end or for ROLLBACK TO, and rolls back
 * unless it has a savepoint. Losing the transaction, which is for a 40001, rolls back regardless.
 */
void block_fail(Session *session);
void block_lose(Session *session);

/* As an assignment, by settings_copy. */
void block_copy(Block *to, const Block *from);

/* Rolls back to a moment at which the session's transaction had not begun. */
void block_rewind(Session *session, const Block *earlier);

/* It outlasts a rollback, after which the id names nothing. */
void block_set_temporary_schema(Session *session, ObjectId schema);

/* Of the current transaction. 25001 if that comes too late. */
Error *block_set_mode(const Execution *execution, TransactionMode mode);

/* 25P01 outside BEGIN. */
Error *block_check_is_open(const Execution *execution, const char *command);

/* For a command whose effect ends with its transaction. */
void block_warn_if_alone(const Execution *execution, const char *command);

/* The statements. */
Error *block_run_begin(const Execution *execution, const Statement *statement);
Error *block_run_end(const Execution *execution, const Statement *statement);
Error *block_run_set_transaction(const Execution *execution, const Statement *statement);
Error *block_run_set_characteristics(const Execution *execution, const Statement *statement);
