/* Puts batches together from the rows of others, with one copy of each value. */
#pragma once

#include "sql/types/batch.h"

/* The rows of one or more batches of the same types. Strings and large numerics stay borrowed. */
const Batch *batch_end_to_end(Arena *arena, const Batch *const *batches, size_t count);

/* Makes room for so many more rows, so that appending those moves nothing. */
void batch_builder_reserve(BatchBuilder *builder, size_t count);

/* Sends for some rows that are about to be read in no order, and are in no cache. */
void vector_prefetch(const Vector *vector, size_t first, size_t count);

/* As vector_gather, where no row is null or NULL_ROW. From a large vector it is much quicker. */
Vector vector_gather_values(Arena *arena, const Vector *vector, Selection selection);
