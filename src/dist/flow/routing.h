/* Which outputs of a router a row goes to. */
#pragma once

#include "base/map.h"
#include "dist/flow/source.h"

typedef struct Routing {
    RouterSpec__Kind kind;
    size_t output_count;
    IndexList hash_columns;
    uint64_t salt;        /* of the hashes, or 0; FLOW-10 needs the same throughout a stage */
    Ordering key_columns; /* of a hash or a range router */
    const RangeTable *range_table;
    Map hot_keys;
    size_t *spread_count; /* of the rows with a hot key so far */
} Routing;

/* For rows of `column_count` columns. It borrows the spec. 08P01 for a bad one. */
Error *routing_from_spec(Arena *arena, const RouterSpec *spec, size_t column_count,
                         Routing *routing);

/* The rows of the batch that go by their hash: none has a hot key. NULL if there is no such row. */
const Batch *routing_hashed_rows(const Routing *routing, Arena *arena, const Batch *batch);

/* For all but a pass-through or a mirror router: the rows that each output gets, in order. */
Error *routing_share_out(const Routing *routing, Arena *arena, const Batch *batch,
                         IndexList **shares);
