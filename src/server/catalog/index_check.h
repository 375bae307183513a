/* The oracle that holds indexes to their tables. */
#pragma once

#include "server/catalog/catalog.h"

/*
 * XX002 unless, in this snapshot, every readable index has exactly one right entry for each row of
 * its table, and no entry is stored outside the indexes that the catalog knows.
 */
Error *check_stored_indexes(Transaction *transaction, Arena *arena, TableList tables);
