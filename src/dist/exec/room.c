#include "dist/exec/room.h"

#include "sql/types/batch_assembly.h"

enum {
    MOST_GROWTH = 16,
    SPARE_SHARE = 8, /* for later rows that are smaller, and the batch that passes the allowance */
};

/* MEMORY-23 */
void make_room_for_allowance(BatchBuilder *builder, const MemoryAccount *account)
{
    size_t row_count = builder->batch.row_count;
    uint64_t allowance = account_allowance(account);
    if (row_count == 0 || account->bytes < MAX(allowance / MOST_GROWTH, row_count))
        return;
    size_t allowed_count = allowance / (account->bytes / row_count);
    if (allowed_count > 2 * builder->capacity)
        batch_builder_reserve(builder, allowed_count + allowed_count / SPARE_SHARE - row_count);
}
