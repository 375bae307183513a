/* Extends each input row with the values of set-returning functions, a batch at a time (QUERY-20).
 */
#include "dist/exec/columns.h"
#include "dist/exec/spec_check.h"
#include "sql/expr/set_function.h"

enum {
    FIRST_ROOM = 16
};

typedef struct Call {
    const SetFunction *function;
    IndexList arguments;
} Call;

typedef struct ProjectSetPlan {
    LIST(Call) calls;
    TypeIdList types; /* of their values */
} ProjectSetPlan;

typedef struct ProjectSetState {
    Generator *generators;
    const Batch *input; /* NULL once its rows are used up */
    uint32_t row;
    size_t room; /* of the last batch; they start small, since a subplan may make few rows */
} ProjectSetState;

static Error *check_arguments(const Processor *processor, const Call *call, TypeId *result)
{
    const Function *signature = &call->function->signature;
    if (call->arguments.count != signature->parameter_count)
        return bad_spec(processor, "%s has the wrong number of arguments", signature->name);
    TypeId element = TYPE_UNKNOWN;
    for (size_t i = 0; i < call->arguments.count; i++) {
        TypeId type = processor->inputs.items[0].types.items[call->arguments.items[i]];
        TypeId parameter = signature->parameters[i];
        if (parameter == TYPE_ANYELEMENT)
            element = type;
        else if (parameter == TYPE_ANYARRAY && type_is_array(type))
            element = type_element(type);
        else
            TRY(check_type(processor, "an argument", type, parameter));
    }
    *result = type_instance(signature->result, element);
    return NULL;
}

static Error *prepare(Processor *processor, const CoreSpec *core)
{
    ProjectSetPlan *plan = processor->plan;
    Arena *arena = processor->plan_arena;
    TypeIdList input = processor->inputs.items[0].types;
    processor->core_types = LIST_COPY(arena, input);
    for (size_t i = 0; i < core->project_set->n_calls; i++) {
        const SetCallSpec *spec = core->project_set->calls[i];
        if (spec->function >= set_function_count)
            return bad_spec(processor, "there is no set-returning function %u", spec->function);
        Call call = {.function = &set_functions[spec->function]};
        TypeId type = TYPE_UNKNOWN;
        TRY(check_columns(processor, spec->arguments, spec->n_arguments, input, &call.arguments));
        TRY(check_arguments(processor, &call, &type));
        APPEND(arena, &plan->calls, call);
        APPEND(arena, &plan->types, type);
        APPEND(arena, &processor->core_types, type);
    }
    return NULL;
}

static Error *start(Processor *processor)
{
    const ProjectSetPlan *plan = processor->plan;
    ProjectSetState *state = processor->run.state;
    state->generators = NEW_ARRAY(processor->run_arena, Generator, plan->calls.count);
    for (size_t i = 0; i < plan->calls.count; i++)
        state->generators[i] =
            (Generator){.function = plan->calls.items[i].function, .type = plan->types.items[i]};
    return NULL;
}

static void move_to_row(const ProjectSetPlan *plan, ProjectSetState *state, uint32_t row)
{
    state->row = row;
    if (row == state->input->row_count) {
        state->input = NULL;
        return;
    }
    for (size_t i = 0; i < plan->calls.count; i++) {
        IndexList arguments = plan->calls.items[i].arguments;
        for (size_t j = 0; j < arguments.count; j++)
            state->generators[i].arguments[j] =
                vector_get(&state->input->columns[arguments.items[j]], row);
        generator_restart(&state->generators[i]);
    }
}

/* Sets one row of `values`, and says whether any call had a value for it. */
static Error *advance(const Evaluator *evaluator, Generator *generators, Batch *values, size_t row,
                      bool *has_row)
{
    *has_row = false;
    for (size_t i = 0; i < values->column_count; i++) {
        Value value;
        TRY(generator_next(evaluator, &generators[i], &value));
        vector_set(&values->columns[i], row, value);
        *has_row |= !generators[i].has_ended && !generators[i].function->is_endless;
    }
    return NULL;
}

static Error *next(Processor *processor, const Batch **batch)
{
    const ProjectSetPlan *plan = processor->plan;
    ProjectSetState *state = processor->run.state;
    Arena *arena = processor->batch_arena;
    if (!state->input) {
        TRY(processor_read(processor, 0, &state->input));
        if (!state->input)
            return NULL;
        move_to_row(plan, state, 0);
    }

    const Batch *input = state->input;
    Evaluator evaluator = processor_evaluator(processor, arena);
    size_t room = state->room = MIN(processor->batch_rows, 2 * state->room + FIRST_ROOM);
    Batch *values = batch_create(arena, plan->types, room);
    IndexList sources = {0};
    while (state->input && sources.count < room) {
        bool has_row = false;
        TRY(advance(&evaluator, state->generators, values, sources.count, &has_row));
        if (has_row)
            APPEND(arena, &sources, state->row);
        else
            move_to_row(plan, state, state->row + 1);
    }
    *batch = batch_side_by_side(
        arena, batch_gather(arena, input, (Selection){sources.items, sources.count}), values);
    return NULL;
}

const Core project_set_core = {
    .name = "project set",
    .input_count = 1,
    .plan_size = sizeof(ProjectSetPlan),
    .state_size = sizeof(ProjectSetState),
    .prepare = prepare,
    .start = start,
    .next = next,
};
