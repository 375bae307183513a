#include "runtime/sharing.h"

#include "runtime/state.h"

enum {
    MIB = 1024 * 1024,
    FORGIVEN_BYTES = 1 * MIB, /* which is more than a statement on a few rows takes */

    /* A short statement needs many turns, and must not wait for a long one before each. */
    TURNS_GIVEN_AWAY = 32,
};

/* Shares of the limit. */
enum {
    QUARTERS_BEFORE_SPILLING = 2,
    QUARTERS_FOR_LARGE_WORK = 3,
    QUARTERS_FOR_SMALL_WORK = 4,
};

static bool would_pass(const Runtime *runtime, size_t quarters, size_t more)
{
    size_t limit = runtime->host->memory_limit;
    return limit > 0 &&
           heap_live_bytes(runtime->heap) + runtime->outside_bytes + more > limit / 4 * quarters;
}

static Error *out_of_memory(const Runtime *runtime, Arena *arena)
{
    return error_new(arena, SQLSTATE_OUT_OF_MEMORY,
                     "out of memory: n%u has too little left of its --max-memory of %zu MB",
                     runtime_node(runtime), runtime->host->memory_limit / MIB);
}

/* GUARD-5 */
bool runtime_is_short_of_memory(const Runtime *runtime)
{
    return would_pass(runtime, QUARTERS_BEFORE_SPILLING, 0);
}

/* GUARD-7 */
Error *runtime_check_memory(const Runtime *runtime, Arena *arena)
{
    return would_pass(runtime, QUARTERS_FOR_SMALL_WORK, 0) ? out_of_memory(runtime, arena) : NULL;
}

void overdraft_start_turn(Runtime *runtime, uint64_t *overdraft)
{
    runtime->overdraft = overdraft;
    runtime->taken_before_turn = heap_taken_bytes(runtime->heap);
}

static uint64_t overdraft_so_far(const Runtime *runtime)
{
    return *runtime->overdraft + heap_taken_bytes(runtime->heap) - runtime->taken_before_turn;
}

void overdraft_end_turn(Runtime *runtime)
{
    bool is_over = would_pass(runtime, QUARTERS_FOR_LARGE_WORK, 0);
    *runtime->overdraft = is_over ? overdraft_so_far(runtime) : 0;
}

void fiber_forgive_memory(Runtime *runtime)
{
    *runtime->overdraft = 0;
    overdraft_start_turn(runtime, runtime->overdraft);
}

/* GUARD-6 */
Error *fiber_check_memory(Arena *arena, size_t more)
{
    const Runtime *runtime = runtime_current();
    if (!runtime || !runtime->running || !would_pass(runtime, QUARTERS_FOR_LARGE_WORK, more))
        return NULL;
    return overdraft_so_far(runtime) + more > FORGIVEN_BYTES ? out_of_memory(runtime, arena) : NULL;
}

const atomic_bool *fiber_checkpoint_flag(void)
{
    static const atomic_bool never = false;
    const Runtime *runtime = runtime_current();
    return runtime ? &runtime->host->is_turn_over : &never;
}

/* GUARD-1 */
Error *fiber_checkpoint(Arena *arena)
{
    Runtime *runtime = runtime_current();
    if (!runtime || !runtime->running || !runtime->host->is_turn_over)
        return NULL;
    for (size_t i = 0; i < TURNS_GIVEN_AWAY; i++)
        fiber_yield(runtime);
    TRY(fiber_check_interruption(runtime, arena));
    return fiber_check_memory(arena, 0);
}

/* GUARD-2 */
Error *fiber_compute_apart(Runtime *runtime, Arena *arena, const Computation *computation)
{
    if (!runtime->operations->compute_apart) {
        fiber_call_with_stack(runtime, computation->stack_bytes, computation->function,
                              computation->argument);
        return NULL;
    }
    TRY(fiber_check_memory(arena, computation->outside_bytes));
    runtime->outside_bytes += computation->outside_bytes;
    bool has_run = runtime->operations->compute_apart(runtime->host, computation);
    runtime->outside_bytes -= computation->outside_bytes;
    if (has_run)
        return NULL;
    return error_new(arena, SQLSTATE_OUT_OF_MEMORY, "out of memory: a thread cannot be started");
}
