/* Writes the rows of its input to a table, and passes on those that it has written. */
#include "dist/exec/columns.h"
#include "dist/exec/row_table.h"
#include "dist/exec/spec_check.h"
#include "dist/exec/table_write.h"
#include "runtime/fault.h"
#include "sql/catalog/row_format.h"

typedef struct WriterPlan {
    const TableWriterSpec *spec;
    TableDescriptor *table;
    IndexList old_row;       /* columns of the input */
    IndexList old_positions; /* for each of those, its place in the table */
    IndexList new_row;
    IndexList primary_key; /* of the old row, in the input */
} WriterPlan;

typedef struct WriterState {
    RowTable written_keys; /* if rows may repeat */
    TableUpdate *update;
} WriterState;

static IndexList first_positions(Arena *arena, size_t count)
{
    IndexList positions = {0};
    for (uint32_t i = 0; i < count; i++)
        APPEND(arena, &positions, i);
    return positions;
}

/* `columns` of the input must be the table's, at `positions`. */
static Error *check_row(const Processor *processor, uint32_t *columns, size_t count,
                        IndexList positions, IndexList *row)
{
    const TableDescriptor *table = ((const WriterPlan *)processor->plan)->table;
    TypeIdList types = processor->core_types;
    TRY(check_columns(processor, columns, count, types, row));
    bool fits = count == positions.count;
    for (size_t i = 0; fits && i < count; i++)
        fits = types.items[columns[i]] == table->columns.items[positions.items[i]].type.id;
    if (!fits)
        return bad_spec(processor, "its input does not have the columns of \"%s\"", table->name);
    return NULL;
}

static Error *check_rows(const Processor *processor, WriterPlan *plan)
{
    Arena *arena = processor->plan_arena;
    const TableWriterSpec *spec = plan->spec;
    IndexList new_positions = {0};
    if (spec->kind == TABLE_WRITER_SPEC__KIND__INSERT && !spec->may_repeat_rows)
        new_positions = first_positions(arena, table_visible_column_count(plan->table));
    else if (spec->kind == TABLE_WRITER_SPEC__KIND__UPDATE)
        new_positions = plan->old_positions = first_positions(arena, plan->table->columns.count);
    else if (spec->kind == TABLE_WRITER_SPEC__KIND__DELETE)
        plan->old_positions = table_key_columns(arena, plan->table);
    else
        return bad_spec(processor, "it is of no known kind");
    TRY(check_row(processor, spec->old_row, spec->n_old_row, plan->old_positions, &plan->old_row));
    return check_row(processor, spec->new_row, spec->n_new_row, new_positions, &plan->new_row);
}

static Error *prepare(Processor *processor, const CoreSpec *core)
{
    WriterPlan *plan = processor->plan;
    const TableWriterSpec *spec = plan->spec = core->table_writer;
    processor->core_types = processor->inputs.items[0].types;
    if (!spec->table || table_from_spec(processor->plan_arena, spec->table, &plan->table))
        return bad_spec(processor, "its table is absent or malformed");
    TRY(check_rows(processor, plan));
    for (size_t i = 0; i < plan->old_row.count; i++) {
        if (index_has_key_column(table_primary_index(plan->table), plan->old_positions.items[i]))
            APPEND(processor->plan_arena, &plan->primary_key, plan->old_row.items[i]);
    }
    return NULL;
}

static Error *start(Processor *processor)
{
    const WriterPlan *plan = processor->plan;
    WriterState *state = processor->run.state;
    Arena *arena = processor->run_arena;
    if (plan->spec->may_repeat_rows)
        state->written_keys =
            row_table_create(arena, types_project(arena, processor->core_types, plan->primary_key));
    if (plan->spec->kind == TABLE_WRITER_SPEC__KIND__UPDATE)
        state->update = table_update_start(processor->scope.flow->transaction, arena, plan->table);
    return NULL;
}

/* WRITE-6 */
static const Batch *drop_repeats(Processor *processor, const Batch *rows)
{
    const WriterPlan *plan = processor->plan;
    WriterState *state = processor->run.state;
    Arena *arena = processor->batch_arena;
    size_t next_number = row_table_count(&state->written_keys);
    const uint32_t *numbers =
        row_table_add(&state->written_keys, arena, batch_project(arena, rows, plan->primary_key));
    IndexList firsts = {0};
    for (uint32_t row = 0; row < rows->row_count; row++) {
        if (numbers[row] == next_number + firsts.count)
            APPEND(arena, &firsts, row);
    }
    return batch_gather(arena, rows, (Selection){firsts.items, firsts.count});
}

static const Batch *old_rows_of(Arena *arena, const WriterPlan *plan, const Batch *rows)
{
    Batch *old_rows = batch_of_fillers(arena, plan->table->columns.count, rows->row_count);
    for (size_t i = 0; i < plan->old_row.count; i++)
        old_rows->columns[plan->old_positions.items[i]] = rows->columns[plan->old_row.items[i]];
    return old_rows;
}

static Error *write_rows(Processor *processor, const Batch *rows)
{
    const WriterPlan *plan = processor->plan;
    const WriterState *state = processor->run.state;
    const FlowContext *flow = processor->scope.flow;
    Arena *arena = processor->batch_arena;
    const Batch *new_rows = batch_project(arena, rows, plan->new_row);
    size_t bad_row = 0;
    fault_delay(flow->runtime, "processor/slow-write");
    if (plan->spec->kind == TABLE_WRITER_SPEC__KIND__INSERT)
        return table_insert(flow->transaction, arena, plan->table, new_rows, &bad_row);
    if (plan->spec->kind == TABLE_WRITER_SPEC__KIND__UPDATE)
        return table_update_rows(state->update, old_rows_of(arena, plan, rows), new_rows);
    return table_delete(flow->transaction, arena, plan->table, old_rows_of(arena, plan, rows));
}

/* EXEC-23 */
static Error *next(Processor *processor, const Batch **batch)
{
    const WriterPlan *plan = processor->plan;
    const WriterState *state = processor->run.state;
    TRY(processor_read(processor, 0, batch));
    if (!*batch)
        return state->update ? table_update_finish(state->update) : NULL;
    if (plan->spec->may_repeat_rows)
        *batch = drop_repeats(processor, *batch);
    return write_rows(processor, *batch);
}

const Core table_writer_core = {
    .name = "table writer",
    .place = ONLY_IN_FLOWS,
    .input_count = 1,
    .plan_size = sizeof(WriterPlan),
    .state_size = sizeof(WriterState),
    .prepare = prepare,
    .start = start,
    .next = next,
};
