/* Which outputs of a router a row goes to. */
#pragma once

#include "dist/flow/source.h"

typedef struct Routing {
    RouterSpec__Kind kind;
    size_t output_count;
    IndexList hash_columns;
    Ordering key_columns; /* of a hash or a range router */
    const RangeTable *range_table;
} Routing;

/* For rows of `column_count` columns. It borrows the spec. 08P01 for a bad one. */
Error *routing_from_spec(Arena *arena, const RouterSpec *spec, size_t column_count,
                         Routing *routing);

/* For a hash or a range router: the rows that each output gets, in order. */
Error *routing_share_out(const Routing *routing, Arena *arena, const Batch *batch,
                         IndexList **shares);
