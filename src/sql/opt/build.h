/* Brings bound relations into the memo, in normal form and without the columns that nothing reads.
 */
#pragma once

#include "sql/opt/memo.h"

/* Every recursion over groups and plans is bounded by a small multiple of this. */
enum {
    MAX_RELATIONS = 1000
};

/* The group has at least the `needed` columns. 54001 for more than MAX_RELATIONS. */
Error *memo_build(Memo *memo, const Relation *relation, Bitset needed, Group **group);
