/* Expressions, one row at a time. Only functions and casts are the engine's own (MODEL-1). */
#include "harness/model/meaning.h"
#include "sql/expr/evaluate.h"

enum {
    STEPS_FOR_A_CALL = 16
};

static Cell *argument_of(const Environment *environment, const Expr *expr, size_t position)
{
    return cell_settle(environment->trial,
                       meaning_of_expression(environment, expr->arguments.items[position]));
}

static Cell *call_at(Trial *trial, const Expr *call, bool is_later)
{
    EvaluationContext context = context_at_any_time(trial->conventions, is_later);
    SessionCalls session = sequences_calls(trial);
    context.session = &session;
    Value value = {0};
    trial_spend(trial, STEPS_FOR_A_CALL * call->size);
    const Error *error =
        evaluate_scalar(&(Evaluator){.arena = trial->arena, .context = &context}, call, &value);
    if (trial->is_foreign && call_is_departure(call, error))
        return cell_unknown(trial, REASON_DEPARTURE);
    if (trial->is_foreign && error_is_refusal(error)) /* MODEL-32 */
        return cell_unknown(trial, REASON_REFUSAL);
    if (error && call->kind == EXPR_CAST)
        return cell_of_failed_cast(trial, call->type.id, error);
    return cell_or_failure(trial, call->type.id, &value, error);
}

/* MODEL-12: what reads the clock gives itself away by differing between two instants. */
static Cell *call_on_constants(Trial *trial, const Expr *call)
{
    if (call->volatility == VOLATILE)
        return call->function->needs_session && sequences_can_answer(trial, call)
                   ? call_at(trial, call, false)
                   : cell_unknown(trial, REASON_VOLATILE);
    Cell *result = call_at(trial, call, false);
    if (call->volatility == IMMUTABLE)
        return result;
    const Cell *later = call_at(trial, call, true);
    bool both_fail = result->kind == CELL_FAILED && later->kind == CELL_FAILED;
    return both_fail || cell_is_identical(result, later) ? result
                                                         : cell_unknown(trial, REASON_VOLATILE);
}

static Cell *meaning_of_call(const Environment *environment, const Expr *expr)
{
    Trial *trial = environment->trial;
    Expr call = *expr;
    call.arguments = LIST_COPY(trial->arena, expr->arguments);
    Cell *obstacle = NULL;
    bool has_null = false;
    for (size_t i = 0; i < call.arguments.count; i++) {
        Cell *argument = argument_of(environment, expr, i);
        obstacle = cell_obstacle(obstacle, argument);
        has_null |= cell_is_null(argument);
        call.arguments.items[i] = expr_constant(trial->arena, expr->arguments.items[i]->type,
                                                obstacle ? NULL_VALUE : argument->value);
    }
    if (has_null && (expr->kind == EXPR_CAST || !expr->function->takes_nulls))
        return &null_cell;
    if (obstacle)
        return obstacle;
    return call_on_constants(trial, expr_new(trial->arena, call));
}

static Cell *compare(Comparison comparison, Cell *left, Cell *right)
{
    bool sees_nulls = comparison == COMPARE_DISTINCT || comparison == COMPARE_NOT_DISTINCT;
    if (!sees_nulls && (cell_is_null(left) || cell_is_null(right)))
        return &null_cell;
    if (cell_obstacle(left, right))
        return cell_obstacle(left, right);
    int order = cell_compare(left, right);
    switch (comparison) {
    case COMPARE_EQUAL:
    case COMPARE_NOT_DISTINCT:
        return cell_of_truth(order == 0);
    case COMPARE_NOT_EQUAL:
    case COMPARE_DISTINCT:
        return cell_of_truth(order != 0);
    case COMPARE_LESS:
        return cell_of_truth(order < 0);
    case COMPARE_LESS_OR_EQUAL:
        return cell_of_truth(order <= 0);
    case COMPARE_GREATER:
        return cell_of_truth(order > 0);
    case COMPARE_GREATER_OR_EQUAL:
        return cell_of_truth(order >= 0);
    }
    UNREACHABLE();
}

/* OR, which true decides, or AND, which false decides: even beside a failure (MODEL-13). */
static Cell *connect(bool deciding, Cell *left, Cell *right)
{
    if (cell_is_truth(left, deciding) || cell_is_truth(right, deciding))
        return cell_of_truth(deciding);
    if (cell_obstacle(left, right))
        return cell_obstacle(left, right);
    return cell_is_null(left) ? left : right;
}

/* Operands may be evaluated in any order, so a search for errors takes them all. */
static bool is_decided(const Environment *environment, const Cell *result, bool deciding)
{
    return cell_is_truth(result, deciding) && !environment->trial->keeps_ghosts;
}

static Cell *truth_of(const Environment *environment, const Expr *expr, Cell *null_as);

static Cell *unless_null(Cell *truth, Cell *null_as)
{
    return cell_is_null(truth) ? null_as : truth;
}

static Cell *meaning_of_connective(const Environment *environment, const Expr *expr, Cell *null_as)
{
    bool deciding = expr->kind == EXPR_OR;
    Cell *result = cell_of_truth(!deciding);
    EACH(operand, expr->arguments)
        if (!is_decided(environment, result, deciding))
            result = connect(deciding, result, truth_of(environment, *operand, null_as));
    return result;
}

static Cell *meaning_of_in(const Environment *environment, const Expr *expr, Cell *null_as)
{
    Cell *sought = argument_of(environment, expr, 0);
    Cell *result = &false_cell;
    for (size_t i = 1; i < expr->arguments.count && !is_decided(environment, result, true); i++) {
        Cell *matches = compare(COMPARE_EQUAL, sought, argument_of(environment, expr, i));
        result = connect(true, result, unless_null(matches, null_as));
    }
    return result;
}

static Cell *meaning_of_case(const Environment *environment, const Expr *expr)
{
    for (size_t i = 0; i + 1 < expr->arguments.count; i += 2) {
        Cell *condition = truth_of(environment, expr->arguments.items[i], &false_cell);
        if (cell_has_no_value(condition))
            return condition;
        if (cell_is_truth(condition, true))
            return meaning_of_expression(environment, expr->arguments.items[i + 1]);
    }
    return meaning_of_expression(environment, LAST(expr->arguments));
}

static Cell *meaning_of_coalesce(const Environment *environment, const Expr *expr)
{
    EACH(argument, expr->arguments) {
        Cell *cell = meaning_of_expression(environment, *argument);
        if (cell->kind == CELL_UNKNOWN)
            environment->trial->unknown = cell->reason;
        if (!cell_is_null(cell))
            return cell;
    }
    return &null_cell;
}

Rows meaning_of_subquery(const Environment *environment, const Expr *call)
{
    Trial *trial = environment->trial;
    const BoundSubquery *subquery = &trial->statement->query.subqueries.items[call->index];
    const Rows **known = &environment->uncorrelated[call->index];
    if (*known)
        return **known;

    size_t first = expr_first_outer_value(call);
    Environment inner = *environment;
    inner.outer = row_filled(trial, call->arguments.count - first, NULL).cells;
    bool serves_ghost = false;
    for (size_t i = first; i < call->arguments.count; i++) {
        inner.outer[i - first] = meaning_of_expression(environment, call->arguments.items[i]);
        serves_ghost |= inner.outer[i - first] == &absent_cell;
    }
    Rows rows = meaning_of_relation(&inner, subquery->relation);
    if (!subquery->is_correlated)
        *known = arena_copy(trial->arena, &rows, sizeof rows);
    if (!serves_ghost)
        return rows;
    Rows absent = {0};
    rows_add(trial, &absent, row_filled(trial, subquery->relation->columns.count, &absent_cell));
    return absent;
}

static Cell *meaning_of_scalar_subquery(const Environment *environment, const Expr *expr)
{
    Trial *trial = environment->trial;
    Rows aside = {0};
    Rows rows = rows_sift(trial, meaning_of_subquery(environment, expr), (IndexList){0}, &aside);
    if (rows.count > 1)
        return cell_or_failure(trial, expr->type.id, NULL,
                               error_subquery_has_many_rows(trial->arena));
    if (rows_doubt(aside))
        return rows_doubt(aside);
    return rows.count == 1 ? rows.items[0].cells[0] : &null_cell;
}

/* EXISTS is an ANY that every row satisfies. */
static Cell *meaning_of_any(const Environment *environment, const Expr *expr, Cell *null_as)
{
    Trial *trial = environment->trial;
    Cell *sought = expr->kind == EXPR_ANY ? argument_of(environment, expr, 0) : NULL;
    Rows rows = meaning_of_subquery(environment, expr);
    Cell *result = &false_cell;
    for (size_t i = 0; i < rows.count && !cell_is_truth(result, true); i++) {
        Row row = rows.items[i];
        trial_spend(trial, 1);
        Cell *is_there = row.doubt ? row.doubt : &true_cell;
        Cell *matches = sought ? compare(expr->comparison, sought, cell_settle(trial, row.cells[0]))
                               : &true_cell;
        if (!row_is_ghost(row))
            result = connect(true, result, connect(false, is_there, unless_null(matches, null_as)));
    }
    return result;
}

static Cell *negate(Cell *truth)
{
    return cell_has_no_value(truth) || cell_is_null(truth) ? truth
                                                           : cell_of_truth(!truth->value.integer);
}

static Cell *test_for_null(Cell *cell)
{
    return cell_has_no_value(cell) ? cell : cell_of_truth(cell_is_null(cell));
}

static Cell *meaning_of_comparison(const Environment *environment, const Expr *expr)
{
    Cell *left = argument_of(environment, expr, 0);
    return compare(expr->comparison, left, argument_of(environment, expr, 1));
}

Cell *meaning_of_expression(const Environment *environment, const Expr *expr)
{
    trial_spend(environment->trial, 1);
    switch (expr->kind) {
    case EXPR_CONSTANT:
        return cell_of(environment->trial, expr->type.id, expr->value);
    case EXPR_COLUMN:
        return environment->columns[expr->index];
    case EXPR_OUTER:
        return environment->outer[expr->index];
    case EXPR_CALL:
    case EXPR_CAST:
        return meaning_of_call(environment, expr);
    case EXPR_COMPARE:
        return meaning_of_comparison(environment, expr);
    case EXPR_AND:
    case EXPR_OR:
    case EXPR_NOT:
    case EXPR_IN:
    case EXPR_EXISTS:
    case EXPR_ANY:
        return truth_of(environment, expr, &null_cell);
    case EXPR_IS_NULL:
        return test_for_null(meaning_of_expression(environment, expr->arguments.items[0]));
    case EXPR_CASE:
        return meaning_of_case(environment, expr);
    case EXPR_COALESCE:
        return meaning_of_coalesce(environment, expr);
    case EXPR_SCALAR_SUBQUERY:
        return meaning_of_scalar_subquery(environment, expr);
    case EXPR_ROWS:
        break;
    }
    UNREACHABLE();
}

/*
 * `null_as` is what a null is as good as to whoever asks: null, or for a filter false. So there a
 * null too can make a failure needless.
 */
static Cell *truth_of(const Environment *environment, const Expr *expr, Cell *null_as)
{
    switch (expr->kind) {
    case EXPR_AND:
    case EXPR_OR:
        return meaning_of_connective(environment, expr, null_as);
    case EXPR_NOT:
        return negate(truth_of(environment, expr->arguments.items[0], negate(null_as)));
    case EXPR_IN:
        return meaning_of_in(environment, expr, null_as);
    case EXPR_EXISTS:
    case EXPR_ANY:
        return meaning_of_any(environment, expr, null_as);
    default:
        return unless_null(
            cell_settle(environment->trial, meaning_of_expression(environment, expr)), null_as);
    }
}

Cell *meaning_of_condition(const Environment *environment, const Expr *condition)
{
    return cell_consult(environment->trial, truth_of(environment, condition, &false_cell));
}
