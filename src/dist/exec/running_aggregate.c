#include "dist/exec/running_aggregate.h"

#include "dist/exec/columns.h"
#include "dist/exec/row_table.h"
#include "dist/exec/spec_check.h"
#include "sql/expr/operand.h"

/* Rows are held as the group's number, the arguments, and the sort keys. */
struct RunningAggregate {
    Arena *arena;
    const Aggregate *aggregate;
    Accumulator *accumulator;
    RowTable seen;     /* for DISTINCT; without the sort keys */
    BatchBuilder held; /* for ORDER BY */
    Ordering held_order;
};

Error *check_aggregate(const Processor *processor, const AggregateSpec *spec, TypeIdList types,
                       Aggregate *aggregate)
{
    if (spec->kind >= AGGREGATE_KIND_COUNT)
        return bad_spec(processor, "there is no aggregate %u", spec->kind);
    if (spec->distinct && spec->n_arguments == 0)
        return bad_spec(processor, "a call with no arguments cannot be DISTINCT");
    *aggregate = (Aggregate){.kind = spec->kind,
                             .has_filter = spec->has_filter,
                             .filter = spec->filter,
                             .is_distinct = spec->distinct};
    TRY(check_columns(processor, spec->arguments, spec->n_arguments, types, &aggregate->arguments));
    TRY(check_ordering(processor, spec->ordering, spec->n_ordering, types, &aggregate->ordering));
    if (!spec->has_filter)
        return NULL;
    TRY(check_column(processor, spec->filter, types));
    return check_type(processor, "a filter", types.items[spec->filter], TYPE_BOOLEAN);
}

RunningAggregate *running_aggregate_create(Arena *arena, const Aggregate *aggregate,
                                           TypeIdList types)
{
    RunningAggregate *running = NEW(arena, RunningAggregate);
    TypeIdList arguments = types_project(arena, types, aggregate->arguments);
    running->arena = arena;
    running->aggregate = aggregate;
    running->accumulator = accumulator_create(arena, aggregate->kind, arguments);

    TypeIdList held = {0};
    APPEND(arena, &held, TYPE_BIGINT);
    EACH(type, arguments)
        APPEND(arena, &held, *type);
    if (aggregate->is_distinct)
        running->seen = row_table_create(arena, held);
    EACH(key, aggregate->ordering) {
        APPEND(arena, &running->held_order,
               {(uint32_t)held.count, key->descending, key->nulls_first});
        APPEND(arena, &held, types.items[key->column]);
    }
    if (aggregate->ordering.count > 0)
        running->held = batch_builder_create(arena, held);
    return running;
}

static Selection select_passing(Arena *arena, const Aggregate *aggregate, const Batch *batch)
{
    if (!aggregate->has_filter)
        return selection_of_range(arena, 0, batch->row_count);
    Operand filter = operand_of_vector(batch->columns[aggregate->filter]);
    IndexList passing = {0};
    for (uint32_t row = 0; row < batch->row_count; row++) {
        if (operand_is_true(&filter, row))
            APPEND(arena, &passing, row);
    }
    return (Selection){passing.items, passing.count};
}

static const Batch *as_held(Arena *arena, const Aggregate *aggregate, const Batch *batch,
                            const uint32_t *groups)
{
    size_t column_count = 1 + aggregate->arguments.count + aggregate->ordering.count;
    Batch *rows = batch_of_unset_columns(arena, column_count, batch->row_count);
    Vector *column = rows->columns;
    *column = vector_create(arena, TYPE_BIGINT, batch->row_count);
    for (size_t row = 0; row < batch->row_count; row++)
        column->integers[row] = groups[row];
    EACH(argument, aggregate->arguments)
        *++column = batch->columns[*argument];
    EACH(key, aggregate->ordering)
        *++column = batch->columns[key->column];
    return rows;
}

/* EXEC-15: those of the candidates whose arguments are new to their group. */
static Selection select_unseen(Arena *arena, RowTable *seen, Batch rows, Selection candidates)
{
    rows.column_count = seen->columns.count;
    size_t known_count = row_table_count(seen);
    const uint32_t *numbers = row_table_add(seen, arena, batch_gather(arena, &rows, candidates));
    IndexList unseen = {0};
    for (size_t i = 0; i < candidates.count; i++) {
        if (numbers[i] == known_count + unseen.count)
            APPEND(arena, &unseen, candidates.rows[i]);
    }
    return (Selection){unseen.items, unseen.count};
}

Error *running_aggregate_add(RunningAggregate *running, Arena *scratch, const Batch *batch,
                             const uint32_t *groups, size_t group_count)
{
    const Aggregate *aggregate = running->aggregate;
    Selection chosen = select_passing(scratch, aggregate, batch);
    if (aggregate->is_distinct || aggregate->ordering.count > 0) {
        const Batch *rows = as_held(scratch, aggregate, batch, groups);
        if (aggregate->is_distinct)
            chosen = select_unseen(scratch, &running->seen, *rows, chosen);
        if (aggregate->ordering.count > 0) {
            batch_builder_append(&running->held, batch_gather(scratch, rows, chosen));
            return NULL;
        }
    }
    const Vector *arguments = batch_project(scratch, batch, aggregate->arguments)->columns;
    return accumulator_add(running->accumulator, arguments, chosen, groups, group_count);
}

/* AGG-11: one sort serves all the groups. */
static Error *add_held_rows(RunningAggregate *running, size_t group_count)
{
    const Batch *rows = &running->held.batch;
    uint32_t *groups = NEW_ARRAY(running->arena, uint32_t, rows->row_count);
    for (size_t row = 0; row < rows->row_count; row++)
        groups[row] = (uint32_t)rows->columns[0].integers[row];
    Selection sorted = batch_sort(running->arena, rows, running->held_order);
    return accumulator_add(running->accumulator, rows->columns + 1, sorted, groups, group_count);
}

Error *running_aggregate_finish(RunningAggregate *running, size_t group_count, Vector *result)
{
    if (running->aggregate->ordering.count > 0)
        TRY(add_held_rows(running, group_count));
    return accumulator_finish(running->accumulator, group_count, result);
}
