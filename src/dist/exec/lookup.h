/* Finds rows of an index by keys that are made of other rows' columns. */
#pragma once

#include "dist/exec/core.h"
#include "dist/exec/fetch.h"

typedef struct Lookup {
    Fetch fetch;
    Bytes key_prefix;
    Ordering key;
} Lookup;

/* `types` are those of the rows that will be looked up. */
Error *lookup_prepare(Processor *processor, const IndexJoinerSpec *spec, TypeIdList types,
                      Lookup *lookup);

/* A key for each row. */
Bytes *lookup_keys(Arena *arena, const Lookup *lookup, const Batch *rows);

/* The stored rows of sorted and disjoint spans, in key order. They are charged while `arena` lasts.
 */
Error *lookup_spans(const Processor *processor, Arena *arena, SpanList spans, KeyValueList *found);

/* For rows that hold a primary key: the table's row for each, in order. XX001 if one is missing. */
Error *lookup_table_rows(Processor *processor, Arena *arena, const Lookup *lookup,
                         const Batch *rows, const Batch **found);
