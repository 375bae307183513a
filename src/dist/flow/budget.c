#include "dist/flow/budget.h"

#include <inttypes.h>

#include "runtime/knob.h"
#include "runtime/sharing.h"

enum {
    DEFAULT_LIMIT_BYTES = 256 * 1024 * 1024,
    GROWN_BUDGET_BYTES = 1024 * 1024,
    TRAFFIC_FOR_EACH_BYTE_OF_GROWTH = 8,
    ASSURED_SHARES = 32,
    ROW_BYTES = 4,
};

Budget *budget_create(Runtime *runtime, Arena *arena, MemorySettings settings)
{
    Budget *budget = NEW(arena, Budget);
    *budget = (Budget){.runtime = runtime,
                       .arena = arena,
                       .settings = settings,
                       .knob = knob_value(runtime, KNOB_MEMORY_BUDGET)};
    return budget;
}

/* MEMORY-2: the seed knows how much a file stores, but not how many rows a query makes. */
uint64_t budget_size(const Budget *budget)
{
    if (budget->settings.budget > 0)
        return budget->settings.budget;
    uint64_t grown = (budget->bytes_written + budget->bytes_read) / TRAFFIC_FOR_EACH_BYTE_OF_GROWTH;
    return MAX(budget->knob, MIN(grown, GROWN_BUDGET_BYTES));
}

uint64_t memory_limit(MemorySettings settings)
{
    return settings.limit > 0 ? settings.limit : DEFAULT_LIMIT_BYTES;
}

Error *memory_check_limit(Arena *arena, MemorySettings settings, uint64_t bytes, const char *what)
{
    if (bytes <= memory_limit(settings))
        return NULL;
    return error_new(arena, SQLSTATE_OUT_OF_MEMORY,
                     "out of memory: %s cannot spill, and memory_limit is %" PRIu64 " kB", what,
                     memory_limit(settings) / 1024);
}

/* MEMORY-1. Inlined, its loops have no test of `rows`, which is NULL for those from `first` on. */
__attribute__((always_inline)) static inline uint64_t
logical_bytes(const Batch *batch, const uint32_t *rows, size_t first, size_t count)
{
    static const uint64_t widths[] = {
        [AS_INTEGER] = 8, [AS_FLOAT] = 8, [AS_NUMERIC] = 32, [AS_BYTES] = 16, [AS_INTERVAL] = 16};
    uint64_t bytes = count * ROW_BYTES;
    for (size_t place = 0; place < batch->column_count; place++) {
        const Vector *column = &batch->columns[place];
        Representation representation = type_representation(column->type);
        bytes += count * (1 + widths[representation]);
        for (size_t i = 0; representation == AS_BYTES && i < count; i++) {
            size_t row = rows ? rows[i] : first + i;
            bytes += column->nulls[row] ? 0 : column->strings[row].size;
        }
        for (size_t i = 0; representation == AS_NUMERIC && i < count; i++) {
            size_t row = rows ? rows[i] : first + i;
            bytes += column->nulls[row] ? 0 : column->numerics[row].large_size;
        }
    }
    return bytes;
}

uint64_t batch_bytes_from(const Batch *batch, size_t first)
{
    return logical_bytes(batch, NULL, first, batch->row_count - first);
}

uint64_t batch_bytes_of(const Batch *batch, Selection rows)
{
    return logical_bytes(batch, rows.rows, 0, rows.count);
}

uint64_t batch_bytes(const Batch *batch)
{
    return batch_bytes_from(batch, 0);
}

static void close_account(void *account)
{
    account_set(account, 0);
}

MemoryAccount *account_open(Budget *budget, Arena *arena)
{
    MemoryAccount *account = NEW(arena, MemoryAccount);
    account->budget = budget;
    arena_add_cleanup(arena, close_account, account);
    return account;
}

/* MEMORY-3: nobody can be made to give memory back, so each leaves some for those who come later.
 */
uint64_t account_allowance(const MemoryAccount *account)
{
    uint64_t size = budget_size(account->budget);
    uint64_t shared = runtime_is_short_of_memory(account->budget->runtime) ? 0 : size / 4 * 3;
    uint64_t others = account->budget->held - account->bytes;
    return MAX(size / ASSURED_SHARES, (shared - MIN(shared, others)) / 3 * 2);
}

bool account_try(MemoryAccount *account, uint64_t bytes)
{
    if (bytes > account->bytes && bytes > account_allowance(account))
        return false;
    account_set(account, bytes);
    return true;
}

void account_set(MemoryAccount *account, uint64_t bytes)
{
    Budget *budget = account->budget;
    budget->held = budget->held - account->bytes + bytes;
    if (account->is_required)
        budget->required = budget->required - account->bytes + bytes;
    account->bytes = bytes;
    budget->peak = MAX(budget->peak, budget->held);
}

/* MEMORY-16 */
Error *account_require(MemoryAccount *account, uint64_t bytes, const char *what)
{
    Budget *budget = account->budget;
    ASSERT(account->is_required || account->bytes == 0);
    account->is_required = true;
    account_set(account, bytes);
    return memory_check_limit(budget->arena, budget->settings, budget->required, what);
}
