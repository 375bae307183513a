/* Runs DDL beside other sessions' writers, and writers beside their DDL. */
#pragma once

#include "server/session/execution.h"

Error *definition_run(Execution *execution, const Statement *statement);

/* Carries out changes that the binder has checked, in the execution's transaction. */
Error *definition_apply(const Execution *execution, CatalogChangeList changes);

/*
 * Call before writing to a table. Waits if it is locked, and clears away abandoned index builds. If
 * that `has_changed` the table, look it up again. 40001 if it has changed since the snapshot.
 */
Error *definition_admit_writer(const Execution *execution, const Object *table, bool *has_changed);

/* Call once a statement has ended for good, with its error or NULL. */
void definition_end_statement(Session *session, const Error *error);

bool definition_must_be_alone(const Ddl *ddl);
