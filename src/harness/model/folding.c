/*
 * MODEL-33: the errors that another engine may meet while it plans. Whatever is not the same in
 * every row is `absent_cell` here.
 */
#include "harness/model/meaning.h"

static Cell *fold(const Environment *environment, const Expr *expr);

static bool is_constant(const Cell *cell)
{
    return cell->kind == CELL_VALUE;
}

/* An engine may fold what reads a constant column or a setting, but it need not. */
static bool surely_folds(const Expr *expr)
{
    return expr->volatility == IMMUTABLE && !expr_contains(expr, EXPR_COLUMN);
}

/* Only a guard that surely folds keeps an arm from being folded. */
static Cell *fold_case(const Environment *environment, const Expr *expr)
{
    Cell *result = NULL;
    size_t arm = 0;
    for (; arm + 1 < expr->arguments.count; arm += 2) {
        const Cell *guard = fold(environment, expr->arguments.items[arm]);
        bool is_sure = is_constant(guard) && surely_folds(expr->arguments.items[arm]);
        bool may_hold = !is_constant(guard) || cell_is_truth(guard, true);
        if (is_sure && !may_hold)
            continue;
        Cell *cell = fold(environment, expr->arguments.items[arm + 1]);
        if (may_hold && !result)
            result = is_constant(guard) ? cell : &absent_cell;
        if (is_sure)
            return result;
    }
    Cell *last = fold(environment, LAST(expr->arguments));
    return result ? result : last;
}

static Cell *fold_coalesce(const Environment *environment, const Expr *expr)
{
    Cell *result = NULL;
    EACH(argument, expr->arguments) {
        Cell *cell = fold(environment, *argument);
        if (is_constant(cell) && cell_is_null(cell))
            continue;
        if (!result)
            result = is_constant(cell) ? cell : &absent_cell;
        if (is_constant(cell) && surely_folds(*argument))
            break;
    }
    return result ? result : &null_cell;
}

/* On its constant operands, which may decide it alone, as a null does a strict function. */
static Cell *fold_operation(const Environment *environment, const Expr *expr)
{
    Trial *trial = environment->trial;
    Expr folded = *expr;
    folded.arguments = LIST_COPY(trial->arena, expr->arguments);
    EACH(argument, folded.arguments) {
        const Cell *cell = fold(environment, *argument);
        *argument = is_constant(cell) ? expr_constant(trial->arena, (*argument)->type, cell->value)
                                      : expr_column(trial->arena, (*argument)->type, 0);
    }
    if (expr_is_subquery(expr) || expr->volatility == VOLATILE)
        return &absent_cell;
    Environment nowhere = environment_of_row(trial, row_filled(trial, 1, &absent_cell));
    return meaning_of_expression(&nowhere, &folded);
}

static Cell *fold(const Environment *environment, const Expr *expr)
{
    trial_spend(environment->trial, 1);
    switch (expr->kind) {
    case EXPR_CONSTANT:
        return meaning_of_expression(environment, expr);
    case EXPR_COLUMN:
        return environment->columns[expr->index] ? environment->columns[expr->index] : &absent_cell;
    case EXPR_OUTER:
        return &absent_cell;
    case EXPR_CASE:
        return fold_case(environment, expr);
    case EXPR_COALESCE:
        return fold_coalesce(environment, expr);
    default:
        return fold_operation(environment, expr);
    }
}

/* A column that a constant defines is one too. */
static void fold_row(const Environment *environment, ExprList row, const ColumnId *defined)
{
    for (size_t i = 0; i < row.count; i++) {
        Cell *cell = fold(environment, row.items[i]);
        if (defined)
            environment->columns[defined[i]] = cell;
    }
}

/* AGG-10: the binder projects a FILTER, and a CASE on it for each input. That guards nothing here.
 */
static void fold_past_filters(const Environment *environment, ExprList row)
{
    EACH(input, row) {
        if ((*input)->kind != EXPR_CASE)
            continue;
        EACH(filter, row) {
            if (expr_equal(*filter, (*input)->arguments.items[0]))
                (void)fold(environment, (*input)->arguments.items[1]);
        }
    }
}

static bool has_filtered_call(const Relation *relation)
{
    bool has_one = false;
    EACH(aggregate, relation->aggregates)
        has_one |= aggregate->has_filter;
    if (relation->window)
        EACH(call, relation->window->calls)
            has_one |= call->call.has_filter;
    return has_one;
}

static void fold_relation(const Environment *environment, const Relation *relation,
                          bool feeds_filter)
{
    if (!relation)
        return;
    feeds_filter |= has_filtered_call(relation);
    fold_relation(environment, relation->input, feeds_filter);
    fold_relation(environment, relation->right, feeds_filter);
    EACH(branch, relation->branches)
        fold_relation(environment, *branch, feeds_filter);
    if (relation->condition)
        (void)fold(environment, relation->condition);
    if (feeds_filter)
        fold_past_filters(environment, relation->expressions);
    const ColumnId *columns = relation->columns.items;
    fold_row(environment, relation->expressions,
             relation->kind == RELATION_PROJECT ? columns : NULL);
    EACH(row, relation->rows)
        fold_row(environment, *row, relation->rows.count == 1 ? columns : NULL);
}

void fold_constants(Trial *trial)
{
    const BoundQuery *query = &trial->statement->query;
    Environment environment = environment_of_query(trial);
    EACH(subquery, query->subqueries) {
        if (!subquery->is_inlined)
            fold_relation(&environment, subquery->relation, false);
    }
    fold_relation(&environment, query->relation, false);
}
