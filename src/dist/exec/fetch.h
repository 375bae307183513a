/* Takes columns from the stored rows of an index. */
#pragma once

#include "kv/txn/transaction.h"
#include "proto/processor.pb-c.h"
#include "sql/types/batch.h"

typedef struct Fetch {
    TypeIdList stored_types; /* up to the last that is fetched */
    bool *is_fetched;        /* for each of those */
    IndexList fetched;
    TypeIdList types; /* of the output */
} Fetch;

/* Borrows from the spec. 08P01 if that is absent or malformed. */
Error *fetch_from_spec(Arena *arena, const FetchSpec *spec, Fetch *fetch);

/* The batch borrows from the rows' values. XX001 if one is malformed. */
Error *fetch_rows(Arena *arena, const Fetch *fetch, KeyValueList rows, const Batch **batch);
