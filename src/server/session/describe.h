/* What a statement takes and gives, found without running it. Private to this folder. */
#pragma once

#include "server/session/execution.h"

/* Whether describing it takes a transaction. */
bool description_needs_catalog(const Statement *statement);

/* Fills in the parameters' types, and the columns of a statement that needs the catalog. */
Error *describe_by_binding(const Execution *execution, const Statement *statement,
                           Prepared *prepared);

/* False if it gives no rows. The columns may borrow from the session. */
bool describe_rows(const Session *session, Arena *arena, const Prepared *prepared,
                   ColumnInfoList *columns);
