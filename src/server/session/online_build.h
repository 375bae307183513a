/*
 * Fills a statement's new indexes ahead of it, in transactions that stop no writer. Nothing of that
 * shows: the statement's own transaction binds it afresh, and takes the indexes if they still suit.
 */
#pragma once

#include "server/session/execution.h"

bool online_build_is_due(const Execution *execution, CatalogChangeList changes);

/* The session must have no transaction. A retry of the statement goes on where this stopped. */
Error *online_build_run(const Execution *execution, const Statement *statement, ObjectId table);

void online_build_adopt(const Execution *execution, CatalogChangeList changes);

/* Removes what the statement, which ended with `error`, has not made readable. */
void online_build_end(Session *session, const Error *error);

/* Applies a builds_sweeping_change, if there is one, and lets the transaction see it. */
Error *online_build_sweep(const Execution *execution, CatalogChange sweep);
