#include "kv/range/cost.h"

#include "runtime/fiber.h"

enum {
    REQUEST_NS = 5000,
    ROW_NS = 200,
    BYTE_NS = 1,
};

/* RANGE-13 */
void charge_for_rows(Runtime *runtime, KvRow *const *rows, size_t count)
{
    Nanoseconds cost = REQUEST_NS;
    for (size_t i = 0; i < count; i++)
        cost += ROW_NS + BYTE_NS * (Nanoseconds)kv_row_bytes(rows[i]);
    fiber_work(runtime, cost);
}
