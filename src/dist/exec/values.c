/* Outputs rows of expressions that read no column. */
#include "dist/exec/spec_check.h"
#include "sql/types/encoding.h"

typedef struct ValuesPlan {
    uint64_t row_count;
    const Expr **cells; /* row by row */
} ValuesPlan;

typedef struct ValuesState {
    uint64_t next_row;
} ValuesState;

static Error *prepare(Processor *processor, const CoreSpec *core)
{
    const ValuesSpec *spec = core->values;
    ValuesPlan *plan = processor->plan;
    TRY(type_ids_from_spec(processor->plan_arena, spec->types, spec->n_types,
                           &processor->core_types));
    uint64_t cell_count = 0;
    if (__builtin_mul_overflow(spec->row_count, spec->n_types, &cell_count) ||
        cell_count != spec->n_cells)
        return bad_spec(processor, "%zu cells do not fill its rows", spec->n_cells);

    plan->row_count = spec->row_count;
    plan->cells = NEW_ARRAY(processor->plan_arena, const Expr *, cell_count);
    for (size_t i = 0; i < cell_count; i++) {
        TRY(check_expression(processor, spec->cells[i], (TypeIdList){0}, &plan->cells[i]));
        TRY(check_type(processor, "a cell", plan->cells[i]->type.id,
                       processor->core_types.items[i % spec->n_types]));
    }
    return NULL;
}

/* EXEC-11 */
static Error *next(Processor *processor, const Batch **batch)
{
    const ValuesPlan *plan = processor->plan;
    ValuesState *state = processor->run.state;
    size_t row_count = MIN(plan->row_count - state->next_row, processor->batch_rows);
    if (row_count == 0)
        return NULL;

    Evaluator evaluator = processor_evaluator(processor, processor->batch_arena);
    Batch *rows = batch_create(processor->batch_arena, processor->core_types, row_count);
    const Expr **cell = &plan->cells[state->next_row * rows->column_count];
    for (size_t row = 0; row < row_count; row++) {
        for (size_t column = 0; column < rows->column_count; column++) {
            Value value;
            TRY(evaluate_scalar(&evaluator, *cell++, &value));
            vector_set(&rows->columns[column], row, value);
        }
    }
    state->next_row += row_count;
    *batch = rows;
    return NULL;
}

const Core values_core = {
    .name = "values",
    .plan_size = sizeof(ValuesPlan),
    .state_size = sizeof(ValuesState),
    .prepare = prepare,
    .next = next,
};
