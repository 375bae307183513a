/* The cores that combine inputs of the same types: UNION ALL, and INTERSECT or EXCEPT. */
#include "dist/exec/row_table.h"
#include "dist/exec/spec_check.h"

static Error *prepare_types(Processor *processor, const CoreSpec *spec)
{
    (void)spec;
    processor->core_types = processor->inputs.items[0].types;
    EACH(input, processor->inputs)
        TRY(check_same_types(processor, input->types, processor->core_types));
    return NULL;
}

typedef struct UnionState {
    size_t input;
} UnionState;

/* QUERY-5 */
static Error *next_of_union(Processor *processor, const Batch **batch)
{
    UnionState *state = processor->run.state;
    for (; state->input < processor->inputs.count; state->input++) {
        TRY(processor_read(processor, state->input, batch));
        if (*batch)
            break;
    }
    return NULL;
}

const Core union_all_core = {
    .name = "union all",
    .input_count = 1,
    .takes_more_inputs = true,
    .state_size = sizeof(UnionState),
    .prepare = prepare_types,
    .next = next_of_union,
};

typedef struct SetPlan {
    bool is_except;
    bool is_all;
} SetPlan;

/* Of one distinct row. */
typedef struct Copies {
    uint64_t counted; /* so far in the input being read, or for EXCEPT in all of them */
    uint64_t left;    /* that the first input's rows may still match */
} Copies;

typedef struct SetState {
    RowTable table;
    LIST(Copies) copies;
} SetState;

static Error *prepare_set_operation(Processor *processor, const CoreSpec *spec)
{
    SetPlan *plan = processor->plan;
    *plan = (SetPlan){spec->set_operation->is_except, spec->set_operation->is_all};
    return prepare_types(processor, spec);
}

static const uint32_t *add_rows(Processor *processor, const Batch *batch)
{
    SetState *state = processor->run.state;
    const uint32_t *numbers = row_table_add(&state->table, processor->batch_arena, batch);
    while (state->copies.count < row_table_count(&state->table))
        APPEND(processor->run_arena, &state->copies, {0});
    return numbers;
}

static Error *count_rows(Processor *processor, const Batch *batch)
{
    SetState *state = processor->run.state;
    const uint32_t *numbers = add_rows(processor, batch);
    for (size_t row = 0; row < batch->row_count; row++)
        state->copies.items[numbers[row]].counted++;
    return NULL;
}

/* Leaves the sum of the later inputs' copies for EXCEPT, and the least for INTERSECT. */
static Error *start_set_operation(Processor *processor)
{
    const SetPlan *plan = processor->plan;
    SetState *state = processor->run.state;
    state->table = row_table_create(processor->run_arena, processor->core_types);
    for (size_t input = 1; input < processor->inputs.count; input++) {
        TRY(processor_consume(processor, input, count_rows));
        if (plan->is_except && input + 1 < processor->inputs.count)
            continue;
        EACH(copies, state->copies) {
            bool is_first = plan->is_except || input == 1;
            *copies =
                (Copies){.left = is_first ? copies->counted : MIN(copies->left, copies->counted)};
        }
    }
    return NULL;
}

/* QUERY-6 */
static bool takes_row(const SetPlan *plan, Copies *copies)
{
    bool is_matched = copies->left > 0;
    if (!plan->is_all)
        copies->left = plan->is_except; /* so that no later copy is taken */
    else if (is_matched)
        copies->left--;
    return is_matched != plan->is_except;
}

static Error *next_of_set_operation(Processor *processor, const Batch **batch)
{
    const SetPlan *plan = processor->plan;
    SetState *state = processor->run.state;
    const Batch *rows = NULL;
    TRY(processor_read(processor, 0, &rows));
    if (!rows)
        return NULL;
    const uint32_t *numbers = plan->is_except && !plan->is_all
                                  ? add_rows(processor, rows)
                                  : row_table_find(&state->table, processor->batch_arena, rows);
    IndexList taken = {0};
    for (uint32_t row = 0; row < rows->row_count; row++) {
        if (numbers[row] == NULL_ROW ? plan->is_except
                                     : takes_row(plan, &state->copies.items[numbers[row]]))
            APPEND(processor->batch_arena, &taken, row);
    }
    *batch = batch_gather(processor->batch_arena, rows, (Selection){taken.items, taken.count});
    return NULL;
}

const Core set_operation_core = {
    .name = "set operation",
    .input_count = 2,
    .takes_more_inputs = true,
    .plan_size = sizeof(SetPlan),
    .state_size = sizeof(SetState),
    .prepare = prepare_set_operation,
    .start = start_set_operation,
    .next = next_of_set_operation,
};
