/* Whether a distributed plan gave what a local one gives. INVARIANT-19 */
#pragma once

#include "sql/bind/bound.h"

/* Whether SQL permits the statement one bag of rows only, and running it again changes nothing. */
bool statement_is_determinate(const BoundStatement *statement);

/* XX000, with a row that one has more often, unless the two are the same bag of rows. */
Error *check_same_rows(Arena *arena, const Batch *distributed, const Batch *local);
