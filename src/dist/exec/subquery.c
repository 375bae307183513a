#include "dist/exec/subquery.h"

#include "dist/exec/spec_check.h"
#include "runtime/message.h"
#include "sql/types/encoding.h"

enum {
    MAX_SUBPLAN_DEPTH = 1000
};

typedef struct Subquery {
    TypeIdList types;

    Processor *subplan; /* if it runs in this plan */
    ExprList outer_references;

    const SubqueryResult *result; /* if not */
    const Batch *rows;            /* of an uncorrelated one, from its first use */
    bool has_given_rows;          /* since a call of all its rows last started */
} Subquery;

static Bytes key_of(const uint32_t *number)
{
    return (Bytes){(const uint8_t *)number, sizeof *number};
}

/* `scope` is that of the node's parent. */
static Error *build_node(Scope scope, const SubplanNodeSpec *spec, Input *node)
{
    Arena *arena = scope.flow->arena;
    if (++scope.depth > MAX_SUBPLAN_DEPTH) /* EXEC-21 */
        return error_new(arena, SQLSTATE_STATEMENT_TOO_COMPLEX,
                         "subplans are nested more than %d processors deep", MAX_SUBPLAN_DEPTH);

    InputList inputs = {0};
    for (size_t i = 0; i < spec->n_inputs; i++) {
        Input input = {0};
        TRY(build_node(scope, spec->inputs[i], &input));
        APPEND(arena, &inputs, input);
    }
    TRY(processor_create(scope, spec->core, spec->post, inputs, &node->processor));
    node->types = node->processor->post.types;
    return NULL;
}

Error *subquery_add_subplan(Processor *apply, Scope scope, const SubplanSpec *spec)
{
    if (!spec->root || map_get(&apply->subqueries, key_of(&spec->subquery)))
        return bad_spec(apply, "subquery %u needs exactly one subplan", spec->subquery);

    Subquery *subquery = NEW(apply->plan_arena, Subquery);
    scope.outer_references = &subquery->outer_references;
    Input root = {0};
    TRY(build_node(scope, spec->root, &root));
    subquery->subplan = root.processor;
    subquery->types = root.types;
    map_put(&apply->subqueries, key_of(&spec->subquery), subquery);
    return NULL;
}

static Error *add_result(Processor *processor, uint32_t number, Subquery *subquery)
{
    EACH(result, processor->scope.flow->subqueries) {
        if ((*result)->subquery != number)
            continue;
        subquery->result = *result;
        map_put(&processor->subqueries, key_of(&number), subquery);
        return type_ids_from_spec(processor->plan_arena, (*result)->types, (*result)->n_types,
                                  &subquery->types);
    }
    return bad_spec(processor, "subquery %u has neither a subplan nor a result", number);
}

static Error *check_outer_values(const Processor *processor, const Subquery *subquery,
                                 const Expr *call)
{
    size_t first = expr_first_outer_value(call);
    size_t count = call->arguments.count - first;
    if (count > 0 && !subquery->subplan)
        return bad_spec(processor, "subquery %u is correlated, and has no subplan", call->index);
    if (count == 0 && subquery->subplan && call->kind != EXPR_SCALAR_SUBQUERY)
        return bad_spec(processor,
                        "subquery %u has a subplan, but is neither correlated nor scalar",
                        call->index);

    EACH(reference, subquery->outer_references) {
        uint32_t index = (*reference)->index;
        if (index >= count)
            return bad_spec(processor, "there is no outer value %u among %zu", index, count);
        TRY(check_type(processor, "an outer value", call->arguments.items[first + index]->type.id,
                       (*reference)->type.id));
    }
    return NULL;
}

static Error *check_output(const Processor *processor, const Subquery *subquery, const Expr *call)
{
    bool has_failed = subquery->result && subquery->result->error;
    if (call->kind == EXPR_EXISTS || call->kind == EXPR_ROWS || has_failed)
        return NULL;
    if (subquery->types.count != 1)
        return bad_spec(processor, "subquery %u must have one column", call->index);
    const Expr *counterpart = call->kind == EXPR_ANY ? call->arguments.items[0] : call;
    return check_type(processor, "a subquery", subquery->types.items[0], counterpart->type.id);
}

Error *subquery_check_call(Processor *processor, const Expr *call)
{
    Subquery *subquery = map_get(&processor->subqueries, key_of(&call->index));
    if (!subquery) {
        subquery = NEW(processor->plan_arena, Subquery);
        TRY(add_result(processor, call->index, subquery));
    }
    TRY(check_outer_values(processor, subquery, call));
    return check_output(processor, subquery, call);
}

/* EXEC-17 */
static Error *look_up_result(Arena *arena, Subquery *subquery, const Batch **rows)
{
    const SubqueryResult *result = subquery->result;
    if (result->error)
        return error_from_message(arena, result->error);
    if (!subquery->rows) {
        Batch *decoded = NULL;
        TRY(batch_decode(arena, bytes_of_field(result->rows), subquery->types, &decoded));
        subquery->rows = decoded;
    }
    *rows = subquery->rows;
    return NULL;
}

/* EXEC-18 */
static Error *run_subplan(Processor *root, const Value *outer_values, size_t max_rows,
                          const Batch **rows)
{
    processor_restart(root, outer_values);
    const Batch *batch = NULL;
    TRY(processor_next(root, &batch));
    if (batch && batch->row_count >= max_rows) {
        *rows = batch;
        return NULL;
    }

    BatchBuilder *all = NEW(root->run_arena, BatchBuilder);
    *all = batch_builder_create(root->run_arena, root->post.types);
    *rows = &all->batch;
    MemoryAccount *account = processor_open_account(root, root->run_arena);
    while (batch) {
        TRY(account_require(account, account->bytes + batch_bytes(batch), "a subquery's result"));
        batch_builder_append(all, batch);
        if (all->batch.row_count >= max_rows)
            break;
        TRY(processor_next(root, &batch));
    }
    return NULL;
}

/* EXEC-17: expressions borrow its value, which another run would free. */
static Error *run_subplan_once(Subquery *subquery, size_t max_rows, const Batch **rows)
{
    if (!subquery->rows) {
        TRY(run_subplan(subquery->subplan, NULL, max_rows, rows));
        subquery->rows = *rows;
    }
    *rows = subquery->rows;
    return NULL;
}

Error *subquery_run(void *context, Arena *arena, uint32_t number, const Value *outer_values,
                    size_t max_rows, const Batch **rows)
{
    Processor *processor = context;
    Subquery *subquery = map_get(&processor->subqueries, key_of(&number));
    if (subquery->result)
        return look_up_result(processor->scope.memory, subquery, rows);
    if (!outer_values)
        return error_copy(arena, run_subplan_once(subquery, max_rows, rows));
    return error_copy(arena, run_subplan(subquery->subplan, outer_values, max_rows, rows));
}

Error *rows_call_prepare(Processor *processor, const RowsCallSpec *spec, TypeIdList types,
                         RowsCall *call)
{
    if (!spec)
        return bad_spec(processor, "it calls no subquery");
    for (size_t i = 0; i < spec->n_outer_values; i++) {
        const Expr *value = NULL;
        TRY(check_expression(processor, spec->outer_values[i], types, &value));
        APPEND(processor->plan_arena, &call->outer_values, value);
    }
    Expr shape = {.kind = EXPR_ROWS, .index = spec->subquery, .arguments = call->outer_values};
    TRY(subquery_check_call(processor, &shape));
    call->subquery = map_get(&processor->subqueries, key_of(&shape.index));
    call->types = call->subquery->types;
    return NULL;
}

Error *rows_call_start(Processor *processor, const RowsCall *call, Arena *arena, const Batch *row)
{
    Evaluator evaluator = processor_evaluator(processor, arena);
    Value *values = NEW_ARRAY(arena, Value, call->outer_values.count);
    for (size_t i = 0; i < call->outer_values.count; i++) {
        Vector vector = {0};
        TRY(evaluate(&evaluator, call->outer_values.items[i], row, &vector));
        values[i] = vector_get(&vector, 0);
    }
    call->subquery->has_given_rows = false;
    if (call->subquery->subplan)
        processor_restart(call->subquery->subplan, values);
    return NULL;
}

Error *rows_call_next(Processor *processor, const RowsCall *call, const Batch **batch)
{
    Subquery *subquery = call->subquery;
    if (subquery->subplan)
        return processor_next(subquery->subplan, batch);
    *batch = NULL;
    if (subquery->has_given_rows)
        return NULL;
    subquery->has_given_rows = true;
    return look_up_result(processor->scope.memory, subquery, batch);
}
