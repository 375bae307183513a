/* SAVEPOINT, RELEASE and ROLLBACK TO. */
#pragma once

#include "server/session/execution.h"

Error *savepoint_run(const Execution *execution, const Statement *statement);
Error *savepoint_run_release(const Execution *execution, const Statement *statement);
Error *savepoint_run_rollback(const Execution *execution, const Statement *statement);

/* Gives a transaction that has just begun the savepoints that its block has made so far. */
void savepoints_hand_over(const Session *session);

/* The modes that held when it was made, which come back when it ends or fails. */
Characteristics savepoint_characteristics(const Savepoint *savepoint);

/* The end of its block's list, from before it was made. NULL gives NULL. */
const FreshTable *savepoint_fresh_tables(const Savepoint *savepoint);

/* Frees the savepoints that have ended. No copy of the block may be put back after this. */
void savepoints_settle(Session *session);
