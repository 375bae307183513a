/* An aggregate's state for each of many groups. */
#include <string.h>

#include "sql/expr/aggregate_method.h"
#include "sql/expr/operand.h"

enum {
    SPARE_BYTES = 4096
};

struct Accumulator {
    Arena *arena;
    Fold fold;         /* its arena is a child, which `drop_replaced_values` replaces */
    size_t live_bytes; /* in that child, when it was new */
    uint8_t *states;
    size_t group_capacity;
};

Accumulator *accumulator_create(Arena *arena, AggregateKind kind, TypeIdList arguments)
{
    Accumulator *accumulator = NEW(arena, Accumulator);
    accumulator->arena = arena;
    accumulator->fold = fold_create(arena_create_child(arena), kind, arguments);
    return accumulator;
}

static void *state_of(const Accumulator *accumulator, size_t group)
{
    return accumulator->states + group * accumulator->fold.method->state_size;
}

static void reserve_groups(Accumulator *accumulator, size_t group_count)
{
    if (group_count <= accumulator->group_capacity)
        return;
    size_t state_size = accumulator->fold.method->state_size;
    size_t capacity = MAX(group_count, 2 * accumulator->group_capacity);
    uint8_t *states = arena_allocate_array(accumulator->arena, capacity, state_size);
    if (accumulator->states)
        memcpy(states, accumulator->states, accumulator->group_capacity * state_size);
    accumulator->states = states;
    accumulator->group_capacity = capacity;
}

/* AGG-4: waiting until the waste outweighs the groups keeps the cost of a row constant. */
static void drop_replaced_values(Accumulator *accumulator)
{
    Fold *fold = &accumulator->fold;
    Arena *old = fold->arena;
    size_t state_bytes = accumulator->group_capacity * fold->method->state_size;
    if (arena_size(old) <= 2 * accumulator->live_bytes + state_bytes + SPARE_BYTES)
        return;
    fold->arena = arena_create_child(accumulator->arena);
    for (size_t group = 0; group < accumulator->group_capacity; group++)
        fold->method->relocate(fold, state_of(accumulator, group));
    accumulator->live_bytes = arena_size(fold->arena);
    arena_destroy(old);
}

Error *accumulator_add(Accumulator *accumulator, const Vector *arguments, Selection selection,
                       const uint32_t *groups, size_t group_count)
{
    reserve_groups(accumulator, group_count);
    const Fold *fold = &accumulator->fold;
    for (size_t i = 0; i < selection.count; i++) {
        if (fold->method->add_many)
            i += fold->method->add_many(fold, accumulator->states, groups, arguments,
                                        (Selection){selection.rows + i, selection.count - i});
        if (i == selection.count || fold_skips(fold, arguments, selection.rows[i]))
            continue;
        uint32_t row = selection.rows[i];
        TRY(fold->method->add(fold, state_of(accumulator, groups[row]), arguments, row));
        if (fold->method->relocate)
            drop_replaced_values(accumulator);
    }
    return NULL;
}

size_t accumulator_state_bytes(const Accumulator *accumulator)
{
    return accumulator->fold.method->state_size;
}

size_t accumulator_value_bytes(const Accumulator *accumulator)
{
    return arena_size(accumulator->fold.arena);
}

Error *accumulator_finish(Accumulator *accumulator, size_t group_count, Vector *result)
{
    reserve_groups(accumulator, group_count);
    *result = vector_create(accumulator->arena, accumulator->fold.result, group_count);
    for (size_t group = 0; group < group_count; group++) {
        Value value = {0};
        TRY(fold_finish(&accumulator->fold, state_of(accumulator, group), &value));
        vector_set(result, group, value);
    }
    return NULL;
}
