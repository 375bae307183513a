/* Brings bound relations into the memo, in normal form and without the columns that nothing reads.
 */
#pragma once

#include "sql/opt/memo.h"

/* Every recursion over groups and plans is bounded by a small multiple of this. */
enum {
    MAX_RELATIONS = 1000
};

/*
 * Builds the subqueries too. The group has at least the `needed` columns. 54001 if the query or a
 * subquery has more than MAX_RELATIONS.
 */
Error *memo_build(Memo *memo, const BoundQuery *query, Bitset needed, Group **group);
