#include "dist/exec/chunks.h"

/* EXEC-43: the cut is at the batch's last change of keys, so that short runs share a chunk. */
const Batch *chunk_take(Chunk *chunk, Arena *arena, Ordering keys, const Batch *batch)
{
    if (!chunk->first_row)
        chunk->first_row = batch_copy(arena, batch_slice(arena, batch, 0, 1));
    size_t end = batch->row_count - 1;
    if (batch_compare_rows(keys, chunk->first_row, 0, batch, end) == 0)
        return batch;
    while (end > 0 && batch_compare_rows(keys, batch, end - 1, batch, end) == 0)
        end--;
    chunk->last = batch;
    chunk->end = end;
    return end > 0 ? batch_slice(arena, batch, 0, end) : NULL;
}
