/* What becomes of a session's temporary relations. */
#pragma once

#include "server/session/execution.h"

/* Makes a schema that the execution creates the session's. */
Error *temporary_adopt_schema(const Execution *execution, ObjectId schema);

/* Drops its temporary schema and all that is in it. The execution need have no transaction yet. */
Error *temporary_discard(const Execution *execution);

/* Must hear of each definition's changes, for the next function to find the tables. */
void temporary_note_changes(Session *session, CatalogChangeList changes);

/* Carries out ON COMMIT, as the transaction's last work. */
Error *temporary_before_commit(const Execution *execution);
