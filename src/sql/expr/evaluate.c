#include "sql/expr/evaluate.h"

#include "sql/expr/evaluation.h"
#include "sql/expr/kernel.h"

/* Each node of a tree holds a value for each row. This many values may be held at once. */
enum {
    HELD_VALUES_LIMIT = 256 * 1024
};

/* A selection whose owner may change it. */
typedef struct Rows {
    uint32_t *rows;
    size_t count;
} Rows;

static Rows copy_selection(Arena *arena, Selection selection)
{
    return (Rows){arena_copy(arena, selection.rows, selection.count * sizeof(uint32_t)),
                  selection.count};
}

static Selection selection_of(Rows rows)
{
    return (Selection){rows.rows, rows.count};
}

static Error *evaluate_argument(const Evaluation *evaluation, const Expr *expr, size_t position,
                                Selection selection, Operand *result)
{
    return evaluate_node(evaluation, expr->arguments.items[position], selection, result);
}

static Error *evaluate_leaf(const Evaluation *evaluation, const Expr *expr, Selection selection,
                            Operand *result)
{
    (void)selection;
    if (expr->kind == EXPR_COLUMN) {
        ASSERT(expr->index < evaluation->batch->column_count);
        *result = operand_of_vector(evaluation->batch->columns[expr->index]);
    } else if (expr->kind == EXPR_OUTER) {
        ASSERT(evaluation->evaluator.outer_values);
        *result = operand_of_value(expr->type.id, &evaluation->evaluator.outer_values[expr->index]);
    } else {
        *result = operand_of_value(expr->type.id, &expr->value);
    }
    return NULL;
}

void skip_null_rows(KernelCall *call)
{
    bool has_nulls = false;
    for (size_t i = 0; i < call->argument_count; i++) {
        EACH_ROW(row, call->selection) {
            call->result.nulls[row] |= ARGUMENT(i, nulls);
            has_nulls |= ARGUMENT(i, nulls);
        }
    }
    if (!has_nulls)
        return;

    Rows present = copy_selection(call->arena, call->selection);
    present.count = 0;
    EACH_ROW(row, call->selection) {
        if (!call->result.nulls[row])
            present.rows[present.count++] = row;
    }
    call->selection = selection_of(present);
}

/* If every argument is a constant then so is the result, unless it is volatile. */
static Error *run_kernel(const Evaluation *evaluation, const Function *function, Kernel *kernel,
                         KernelCall *call, Operand *result)
{
    static const uint32_t first_row = 0;
    uint32_t row_mask = function && function->volatility == VOLATILE ? UINT32_MAX : 0;
    for (size_t i = 0; i < call->argument_count; i++)
        row_mask |= call->arguments[i].row_mask;
    if (row_mask == 0)
        call->selection = (Selection){&first_row, 1};

    size_t row_count = row_mask == 0 ? 1 : evaluation->batch->row_count;
    call->result = vector_create(call->arena, call->type.id, row_count);
    *result = (Operand){call->result, row_mask};
    if (!function || !function->takes_nulls)
        skip_null_rows(call);
    return call->selection.count > 0 ? kernel(call) : NULL;
}

static Error *evaluate_call_or_cast(const Evaluation *evaluation, const Expr *expr,
                                    Selection selection, Operand *result)
{
    const Evaluator *evaluator = &evaluation->evaluator;
    ASSERT(evaluator->context || expr->volatility == IMMUTABLE);
    Operand few[3];
    size_t count = expr->arguments.count;
    Operand *arguments = count <= COUNT_OF(few) ? few : NEW_ARRAY(evaluator->arena, Operand, count);
    for (size_t i = 0; i < count; i++)
        TRY(evaluate_argument(evaluation, expr, i, selection, &arguments[i]));

    KernelCall call = {
        .arena = evaluator->arena,
        .context = evaluator->context ? evaluator->context : &default_context,
        .arguments = arguments,
        .argument_count = count,
        .selection = selection,
        .type = expr->type,
        .clips = expr->clips,
        .needs_checkpoint = fiber_checkpoint_flag(),
    };
    TRY(kernel_checkpoint(&call));
    if (expr->kind == EXPR_CALL)
        return run_kernel(evaluation, expr->function, expr->function->kernel, &call, result);

    ASSERT(count == 1);
    Kernel *kernel = cast_kernel(expr->arguments.items[0]->type.id, expr->type);
    if (kernel)
        return run_kernel(evaluation, NULL, kernel, &call, result);
    *result = arguments[0];
    result->vector.type = expr->type.id;
    return NULL;
}

/* FUNC-62: a tree may hold one mention many times, as a simple CASE does its subject. */
static Error *evaluate_mention(const Evaluation *evaluation, const Expr *expr, Selection selection,
                               Operand *result)
{
    Arena *arena = evaluation->evaluator.arena;
    Bytes number = {(const uint8_t *)&expr->index, sizeof expr->index};
    Draw *draw = map_get(evaluation->draws, number);
    if (!draw) {
        draw = NEW(arena, Draw);
        draw->values = create_result(evaluation, expr);
        draw->is_drawn = NEW_ARRAY(arena, bool, evaluation->batch->row_count);
        map_put(evaluation->draws, number, draw);
    }
    Rows fresh = copy_selection(arena, selection);
    fresh.count = 0;
    EACH_ROW(row, selection) {
        if (!draw->is_drawn[row])
            fresh.rows[fresh.count++] = row;
        draw->is_drawn[row] = true;
    }
    if (fresh.count > 0) {
        TRY(evaluate_call_or_cast(evaluation, expr, selection_of(fresh), result));
        operand_copy_rows(result, selection_of(fresh), &draw->values.vector);
    }
    *result = draw->values;
    return NULL;
}

static Error *evaluate_call(const Evaluation *evaluation, const Expr *expr, Selection selection,
                            Operand *result)
{
    return (expr->index ? evaluate_mention : evaluate_call_or_cast)(evaluation, expr, selection,
                                                                    result);
}

static Error *evaluate_comparison(const Evaluation *evaluation, const Expr *expr,
                                  Selection selection, Operand *result)
{
    Operand left;
    Operand right;
    TRY(evaluate_argument(evaluation, expr, 0, selection, &left));
    TRY(evaluate_argument(evaluation, expr, 1, selection, &right));
    *result = create_result(evaluation, expr);
    operands_compare(expr->comparison, &left, &right, selection, &result->vector);
    return NULL;
}

static Error *evaluate_not(const Evaluation *evaluation, const Expr *expr, Selection selection,
                           Operand *result)
{
    Operand operand;
    TRY(evaluate_argument(evaluation, expr, 0, selection, &operand));
    *result = create_result(evaluation, expr);
    EACH_ROW(row, selection) {
        result->vector.nulls[row] = OPERAND_AT(&operand, nulls, row);
        result->vector.integers[row] = !operand_is_true(&operand, row);
    }
    return NULL;
}

static Error *evaluate_is_null(const Evaluation *evaluation, const Expr *expr, Selection selection,
                               Operand *result)
{
    Operand operand;
    TRY(evaluate_argument(evaluation, expr, 0, selection, &operand));
    *result = create_result(evaluation, expr);
    EACH_ROW(row, selection)
        result->vector.integers[row] = OPERAND_AT(&operand, nulls, row);
    return NULL;
}

/*
 * EXPR-9: adds an operand to an OR, which true decides, or an AND, which false decides. The rows
 * that it decides are no longer open.
 */
static void add_operand(const Operand *operand, bool deciding, Vector *truths, Rows *open)
{
    Selection considered = selection_of(*open);
    open->count = 0;
    EACH_ROW(row, considered) {
        bool is_null = OPERAND_AT(operand, nulls, row);
        bool decides = !is_null && OPERAND_AT(operand, integers, row) == deciding;
        truths->integers[row] = decides ? deciding : !deciding;
        truths->nulls[row] = !decides && (is_null || truths->nulls[row]);
        if (!decides)
            open->rows[open->count++] = row;
    }
}

static Error *evaluate_connective(const Evaluation *evaluation, const Expr *expr,
                                  Selection selection, Operand *result)
{
    *result = create_result(evaluation, expr);
    Rows open = copy_selection(evaluation->evaluator.arena, selection);
    for (size_t i = 0; i < expr->arguments.count && open.count > 0; i++) {
        Operand operand;
        TRY(evaluate_argument(evaluation, expr, i, selection_of(open), &operand));
        add_operand(&operand, expr->kind == EXPR_OR, &result->vector, &open);
    }
    return NULL;
}

/* EXPR-11: an OR of equalities, in which a long list's constants count as one. */
static Error *evaluate_in(const Evaluation *evaluation, const Expr *expr, Selection selection,
                          Operand *result)
{
    Operand sought;
    TRY(evaluate_argument(evaluation, expr, 0, selection, &sought));
    *result = create_result(evaluation, expr);
    Operand matches = create_result(evaluation, expr);
    Rows open = copy_selection(evaluation->evaluator.arena, selection);

    ExprList items = {.items = expr->arguments.items + 1, .count = expr->arguments.count - 1};
    const SortedItems *sorted = expr->sorted_items;
    if (sorted) {
        compare_with_any_sorted(COMPARE_EQUAL, &sought, &sorted->constants, sorted->constant_count,
                                selection, &matches.vector);
        add_operand(&matches, true, &result->vector, &open);
        items = sorted->others;
    }
    for (size_t i = 0; i < items.count && open.count > 0; i++) {
        Operand item;
        TRY(evaluate_node(evaluation, items.items[i], selection_of(open), &item));
        operands_compare(COMPARE_EQUAL, &sought, &item, selection_of(open), &matches.vector);
        add_operand(&matches, true, &result->vector, &open);
    }
    return NULL;
}

/* Sets the selected rows of `target`, if there are any, to the expression's values. */
static Error *evaluate_into(const Evaluation *evaluation, const Expr *expr, Selection selection,
                            Vector *target)
{
    if (selection.count == 0)
        return NULL;
    Operand operand;
    TRY(evaluate_node(evaluation, expr, selection, &operand));
    operand_copy_rows(&operand, selection, target);
    return NULL;
}

/* Moves the open rows in which the condition is true to `taken`, replacing what that held. */
static void take_true_rows(const Operand *condition, Rows *open, Rows *taken)
{
    Selection considered = selection_of(*open);
    open->count = 0;
    taken->count = 0;
    EACH_ROW(row, considered) {
        Rows *side = operand_is_true(condition, row) ? taken : open;
        side->rows[side->count++] = row;
    }
}

/* EXPR-10 */
static Error *evaluate_case(const Evaluation *evaluation, const Expr *expr, Selection selection,
                            Operand *result)
{
    *result = create_result(evaluation, expr);
    Rows open = copy_selection(evaluation->evaluator.arena, selection);
    Rows taken = copy_selection(evaluation->evaluator.arena, selection);
    for (size_t i = 0; i + 1 < expr->arguments.count && open.count > 0; i += 2) {
        Operand condition;
        TRY(evaluate_argument(evaluation, expr, i, selection_of(open), &condition));
        take_true_rows(&condition, &open, &taken);
        TRY(evaluate_into(evaluation, expr->arguments.items[i + 1], selection_of(taken),
                          &result->vector));
    }
    return evaluate_into(evaluation, LAST(expr->arguments), selection_of(open), &result->vector);
}

static void keep_null_rows(const Vector *vector, Rows *rows)
{
    Selection considered = selection_of(*rows);
    rows->count = 0;
    EACH_ROW(row, considered) {
        if (vector->nulls[row])
            rows->rows[rows->count++] = row;
    }
}

/* EXPR-10 */
static Error *evaluate_coalesce(const Evaluation *evaluation, const Expr *expr, Selection selection,
                                Operand *result)
{
    *result = create_result(evaluation, expr);
    Rows open = copy_selection(evaluation->evaluator.arena, selection);
    EACH(argument, expr->arguments) {
        TRY(evaluate_into(evaluation, *argument, selection_of(open), &result->vector));
        keep_null_rows(&result->vector, &open);
    }
    return NULL;
}

static NodeEvaluator *const node_evaluators[] = {
    [EXPR_CONSTANT] = evaluate_leaf,
    [EXPR_COLUMN] = evaluate_leaf,
    [EXPR_OUTER] = evaluate_leaf,
    [EXPR_CALL] = evaluate_call,
    [EXPR_CAST] = evaluate_call_or_cast,
    [EXPR_COMPARE] = evaluate_comparison,
    [EXPR_AND] = evaluate_connective,
    [EXPR_OR] = evaluate_connective,
    [EXPR_NOT] = evaluate_not,
    [EXPR_IS_NULL] = evaluate_is_null,
    [EXPR_IN] = evaluate_in,
    [EXPR_CASE] = evaluate_case,
    [EXPR_COALESCE] = evaluate_coalesce,
    [EXPR_SCALAR_SUBQUERY] = evaluate_subquery,
    [EXPR_EXISTS] = evaluate_subquery,
    [EXPR_ANY] = evaluate_subquery,
};

Error *evaluate_node(const Evaluation *evaluation, const Expr *expr, Selection selection,
                     Operand *result)
{
    return node_evaluators[expr->kind](evaluation, expr, selection, result);
}

static Error *evaluate_whole(const Evaluator *evaluator, const Expr *expr, const Batch *batch,
                             Vector *result)
{
    Evaluation evaluation = {*evaluator, batch, &(Map){.arena = evaluator->arena}};
    Selection all = selection_of_range(evaluator->arena, 0, batch->row_count);
    Operand operand;
    TRY(evaluate_node(&evaluation, expr, all, &operand));
    *result = operand.vector;
    if (operand_is_constant(&operand) && batch->row_count > 1) {
        *result = vector_create(evaluator->arena, expr->type.id, batch->row_count);
        operand_copy_rows(&operand, all, result);
    }
    return NULL;
}

static bool needs_slices(const Expr *expr, const Batch *batch)
{
    return expr->size * batch->row_count > HELD_VALUES_LIMIT;
}

/* EXPR-13. After an error the scratch arena holds it, and so is left to end with its parent. */
static Error *evaluate_in_slices(const Evaluator *evaluator, const Expr *expr, const Batch *batch,
                                 Vector *result)
{
    Evaluator scratch = *evaluator;
    scratch.arena = arena_create_child(evaluator->arena);
    *result = vector_create(evaluator->arena, expr->type.id, batch->row_count);
    size_t slice_rows = MAX(HELD_VALUES_LIMIT / expr->size, 1);
    for (size_t first = 0; first < batch->row_count; first += slice_rows) {
        size_t count = MIN(slice_rows, batch->row_count - first);
        Vector slice = {0};
        TRY(fiber_checkpoint(evaluator->arena));
        TRY(evaluate_whole(&scratch, expr, batch_slice(scratch.arena, batch, first, count),
                           &slice));
        for (size_t i = 0; i < count; i++)
            vector_set(result, first + i,
                       value_copy(evaluator->arena, expr->type.id, vector_get(&slice, i)));
        arena_reset(scratch.arena);
    }
    arena_destroy(scratch.arena);
    return NULL;
}

Error *evaluate(const Evaluator *evaluator, const Expr *expr, const Batch *batch, Vector *result)
{
    if (batch->row_count == 0) {
        *result = vector_create(evaluator->arena, expr->type.id, 0);
        return NULL;
    }
    if (expr->kind == EXPR_COLUMN) {
        ASSERT(expr->index < batch->column_count);
        *result = batch->columns[expr->index];
        return NULL;
    }
    if (needs_slices(expr, batch))
        return evaluate_in_slices(evaluator, expr, batch, result);
    return evaluate_whole(evaluator, expr, batch, result);
}

static Selection true_rows(Arena *arena, const Operand *condition, Selection selection)
{
    Rows passed = {arena_allocate_uninitialized(arena, selection.count * sizeof(uint32_t)), 0};
    Operand truths = *condition;
    EACH_ROW(row, selection) { /* with no branch, which the data would make hard to predict */
        passed.rows[passed.count] = row;
        passed.count +=
            !OPERAND_AT(&truths, nulls, row) & (OPERAND_AT(&truths, integers, row) != 0);
    }
    return selection_of(passed);
}

/* EXPR-12: a row for which a conjunct is null cannot pass, so the later ones need not see it. */
static Error *narrow(const Evaluation *evaluation, const Expr *condition, Selection *passed)
{
    if (passed->count == 0)
        return NULL;
    if (condition->kind == EXPR_AND) {
        EACH(conjunct, condition->arguments)
            TRY(narrow(evaluation, *conjunct, passed));
        return NULL;
    }
    Operand truths;
    TRY(evaluate_node(evaluation, condition, *passed, &truths));
    *passed = true_rows(evaluation->evaluator.arena, &truths, *passed);
    return NULL;
}

Error *evaluate_filter(const Evaluator *evaluator, const Expr *condition, const Batch *batch,
                       Selection *passed)
{
    *passed = selection_of_range(evaluator->arena, 0, batch->row_count);
    if (!needs_slices(condition, batch))
        return narrow(&(Evaluation){*evaluator, batch, &(Map){.arena = evaluator->arena}},
                      condition, passed);

    Operand truths = operand_of_vector((Vector){0});
    TRY(evaluate_in_slices(evaluator, condition, batch, &truths.vector));
    *passed = true_rows(evaluator->arena, &truths, *passed);
    return NULL;
}

Error *evaluate_scalar(const Evaluator *evaluator, const Expr *expr, Value *result)
{
    Vector vector = {0};
    TRY(evaluate_whole(evaluator, expr, &(Batch){.row_count = 1}, &vector));
    *result = vector_get(&vector, 0);
    return NULL;
}
