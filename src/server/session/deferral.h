/* The foreign keys that a transaction has broken, and must mend before it commits. */
#pragma once

#include "server/session/execution.h"

/* Takes the outcome of a check of the table's key. If that is 23503 and the key is deferred, it
 * gives NULL. */
Error *deferral_excuse(const Execution *execution, ObjectId table, const Constraint *key,
                       Error *outcome);

/* NULL gives NULL. */
Deferrals *deferrals_copy(Arena *arena, const Deferrals *deferrals);

Error *deferral_before_commit(const Execution *execution);
Error *deferral_run_set_constraints(const Execution *execution, const Statement *statement);
