#include "dist/exec/steady_side.h"

#include "dist/exec/subquery.h"
#include "runtime/reach.h"

enum {
    RUNS_BEFORE_CHAINING = 1 /* many subplans run only once */
};

bool steady_side_is_ready(SteadySide *steady, const Processor *processor, JoinSide side)
{
    if (steady->rows)
        return true;
    if (steady->run_count++ < RUNS_BEFORE_CHAINING)
        return false;
    const Batch *rows =
        replay_whole_output(processor->inputs.items[side].processor, processor->run_arena);
    if (!rows)
        return false;
    Arena *arena = arena_create_child(processor->scope.memory);
    if (!account_try(processor_open_account(processor, arena),
                     rows->row_count * KEY_CHAINS_ROW_BYTES)) {
        arena_destroy(arena);
        return false;
    }
    PROBE("join/steady-side");
    const JoinPlan *plan = processor->plan;
    steady->rows = batch_slice(arena, rows, 0, rows->row_count);
    steady->chains = key_chains_create(arena, steady->rows, plan->keys[side]);
    steady->marks = NEW_ARRAY(arena, bool, rows->row_count);
    processor_charge(processor, rows->row_count);
    return true;
}

Selection steady_side_select(const SteadySide *steady, Arena *arena, const Batch *keys)
{
    const uint32_t *firsts = key_chains_find(&steady->chains, arena, keys);
    LIST(int64_t) found = {0};
    for (size_t i = 0; i < keys->row_count; i++) {
        for (uint32_t row = firsts[i]; row != NULL_ROW && !steady->marks[row];
             row = steady->chains.next[row]) {
            steady->marks[row] = true;
            APPEND(arena, &found, row);
        }
    }
    Vector column = {TYPE_BIGINT, NEW_ARRAY(arena, bool, found.count), .integers = found.items};
    Selection order =
        batch_sort(arena, &(Batch){found.count, 1, &column}, (Ordering){&(SortKey){0}, .count = 1});
    uint32_t *rows = NEW_ARRAY(arena, uint32_t, found.count);
    for (size_t i = 0; i < found.count; i++) {
        rows[i] = (uint32_t)found.items[order.rows[i]];
        steady->marks[rows[i]] = false;
    }
    return (Selection){rows, found.count};
}
