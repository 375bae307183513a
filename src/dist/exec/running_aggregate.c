#include "dist/exec/running_aggregate.h"

#include "dist/exec/columns.h"
#include "dist/exec/row_sorter.h"
#include "dist/exec/sieve.h"
#include "dist/exec/spec_check.h"
#include "sql/expr/operand.h"

/* Rows are held as the group's number, the arguments, and the sort keys. */
struct RunningAggregate {
    Arena *arena;
    const Aggregate *aggregate;
    Accumulator *accumulator;
    MemoryAccount *values; /* for what the accumulator's states point to */
    Sieve *sieve;          /* for DISTINCT */
    RowSorter *sorter;     /* for ORDER BY */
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

RunningAggregate *running_aggregate_create(Processor *processor, Arena *arena,
                                           const Aggregate *aggregate)
{
    RunningAggregate *running = NEW(arena, RunningAggregate);
    TypeIdList types = processor->inputs.items[0].types;
    TypeIdList arguments = types_project(arena, types, aggregate->arguments);
    running->arena = arena;
    running->aggregate = aggregate;
    running->accumulator = accumulator_create(arena, aggregate->kind, arguments);
    running->values = processor_open_account(processor, arena);

    TypeIdList held = {0};
    APPEND(arena, &held, TYPE_BIGINT);
    EACH(type, arguments)
        APPEND(arena, &held, *type);
    IndexList keys = {0};
    for (uint32_t column = 0; column < held.count; column++)
        APPEND(arena, &keys, column);
    Ordering order = {0};
    EACH(key, aggregate->ordering) {
        APPEND(arena, &order, {(uint32_t)held.count, key->descending, key->nulls_first});
        APPEND(arena, &held, types.items[key->column]);
    }
    if (aggregate->is_distinct) /* EXEC-15 */
        running->sieve =
            sieve_create(processor, arena, (SieveOptions){held, keys, 0, "distinct-aggregate"});
    if (order.count > 0) /* AGG-11: one sort serves all the groups. */
        running->sorter = row_sorter_create(
            processor, arena, (SortOptions){held, order, ALL_ROWS, "ordered-aggregate"});
    return running;
}

const Accumulator *running_aggregate_accumulator(const RunningAggregate *running)
{
    return running->accumulator;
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

static Error *account_values(const RunningAggregate *running)
{
    return account_require(running->values, accumulator_value_bytes(running->accumulator),
                           "an aggregate's value");
}

static Error *accumulate_held(RunningAggregate *running, Arena *scratch, const Batch *rows,
                              size_t group_count)
{
    uint32_t *groups = NEW_ARRAY(scratch, uint32_t, rows->row_count);
    for (size_t row = 0; row < rows->row_count; row++)
        groups[row] = (uint32_t)rows->columns[0].integers[row];
    TRY(accumulator_add(running->accumulator, rows->columns + 1,
                        selection_of_range(scratch, 0, rows->row_count), groups, group_count));
    return account_values(running);
}

static Error *pass_distinct(RunningAggregate *running, Arena *scratch, const Batch *rows,
                            size_t group_count)
{
    return running->sorter ? row_sorter_add(running->sorter, rows)
                           : accumulate_held(running, scratch, rows, group_count);
}

/* Passes on the rows that the sieve had put off. Resets `scratch`. */
static Error *empty_sieve(RunningAggregate *running, Arena *scratch, size_t group_count)
{
    for (;; arena_reset(scratch)) {
        const Batch *rows = NULL;
        TRY(sieve_take(running->sieve, scratch, &rows));
        if (!rows)
            return NULL;
        TRY(pass_distinct(running, scratch, rows, group_count));
    }
}

Error *running_aggregate_add(RunningAggregate *running, Arena *scratch, const Batch *batch,
                             const uint32_t *groups, size_t group_count)
{
    const Aggregate *aggregate = running->aggregate;
    Selection chosen = select_passing(scratch, aggregate, batch);
    if (!running->sieve && !running->sorter) {
        const Vector *arguments = batch_project(scratch, batch, aggregate->arguments)->columns;
        TRY(accumulator_add(running->accumulator, arguments, chosen, groups, group_count));
        return account_values(running);
    }
    const Batch *rows = batch_gather(scratch, as_held(scratch, aggregate, batch, groups), chosen);
    if (!running->sieve)
        return row_sorter_add(running->sorter, rows);
    TRY(sieve_add(running->sieve, scratch, rows, &rows));
    TRY(pass_distinct(running, scratch, rows, group_count));
    return empty_sieve(running, arena_create_child(scratch), group_count);
}

static Error *empty_sorter(RunningAggregate *running, Arena *scratch, size_t group_count)
{
    for (;; arena_reset(scratch)) {
        const Batch *rows = NULL;
        TRY(row_sorter_next(running->sorter, &rows));
        if (!rows)
            return NULL;
        TRY(accumulate_held(running, scratch, rows, group_count));
    }
}

Error *running_aggregate_finish(RunningAggregate *running, size_t group_count, Vector *result)
{
    if (running->sieve) {
        TRY(sieve_settle(running->sieve));
        TRY(empty_sieve(running, arena_create_child(running->arena), group_count));
    }
    if (running->sorter)
        TRY(empty_sorter(running, arena_create_child(running->arena), group_count));
    return accumulator_finish(running->accumulator, group_count, result);
}
