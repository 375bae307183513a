/* Inserts its input into a table, and then outputs the number of rows. */
#include "dist/exec/spec_check.h"
#include "dist/exec/table_write.h"

typedef struct WriterPlan {
    TableDescriptor *table;
} WriterPlan;

typedef struct WriterState {
    int64_t row_count;
    bool has_output;
} WriterState;

static bool are_visible_columns(TypeIdList types, const TableDescriptor *table)
{
    if (types.count != table_visible_column_count(table))
        return false;
    for (size_t i = 0; i < types.count; i++) {
        if (types.items[i] != table->columns.items[i].type.id)
            return false;
    }
    return true;
}

static Error *prepare(Processor *processor, const CoreSpec *core)
{
    const TableSpec *table = core->table_writer->table;
    WriterPlan *plan = processor->plan;
    if (!table || table_from_spec(processor->plan_arena, table, &plan->table))
        return bad_spec(processor, "its table is absent or malformed");
    if (!are_visible_columns(processor->inputs.items[0].types, plan->table))
        return bad_spec(processor, "its input does not have the columns of \"%s\"", table->name);
    APPEND(processor->plan_arena, &processor->core_types, TYPE_BIGINT);
    return NULL;
}

static Error *insert(Processor *processor, const Batch *rows)
{
    const WriterPlan *plan = processor->plan;
    WriterState *state = processor->run.state;
    size_t bad_row = 0;
    state->row_count += (int64_t)rows->row_count;
    return table_insert(processor->scope.flow->transaction, processor->batch_arena, plan->table,
                        rows, &bad_row);
}

/* EXEC-23 */
static Error *next(Processor *processor, const Batch **batch)
{
    WriterState *state = processor->run.state;
    if (state->has_output)
        return NULL;
    state->has_output = true;
    TRY(processor_consume(processor, 0, insert));

    Batch *count = batch_create(processor->batch_arena, processor->core_types, 1);
    count->columns[0].integers[0] = state->row_count;
    *batch = count;
    return NULL;
}

const Core table_writer_core = {
    .name = "table writer",
    .place = ONLY_IN_FLOWS,
    .input_count = 1,
    .plan_size = sizeof(WriterPlan),
    .state_size = sizeof(WriterState),
    .prepare = prepare,
    .next = next,
};
