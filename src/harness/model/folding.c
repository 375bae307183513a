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

/* Only a guard that is itself constant keeps an arm from being folded. */
static Cell *fold_case(const Environment *environment, const Expr *expr)
{
    bool is_open = false;
    size_t arm = 0;
    for (; arm + 1 < expr->arguments.count; arm += 2) {
        const Cell *guard = fold(environment, expr->arguments.items[arm]);
        if (is_constant(guard) && cell_is_truth(guard, true))
            break;
        if (!is_constant(guard)) {
            (void)fold(environment, expr->arguments.items[arm + 1]);
            is_open = true;
        }
    }
    Cell *last = fold(environment, expr->arguments.items[MIN(arm + 1, expr->arguments.count - 1)]);
    return is_open ? &absent_cell : last;
}

static Cell *fold_coalesce(const Environment *environment, const Expr *expr)
{
    bool is_open = false;
    EACH(argument, expr->arguments) {
        Cell *cell = fold(environment, *argument);
        if (is_constant(cell) && !cell_is_null(cell))
            return is_open ? &absent_cell : cell;
        is_open |= !is_constant(cell);
    }
    return is_open ? &absent_cell : &null_cell;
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

static void fold_relation(const Environment *environment, const Relation *relation)
{
    if (!relation)
        return;
    fold_relation(environment, relation->input);
    fold_relation(environment, relation->right);
    EACH(branch, relation->branches)
        fold_relation(environment, *branch);
    if (relation->condition)
        (void)fold(environment, relation->condition);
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
            fold_relation(&environment, subquery->relation);
    }
    fold_relation(&environment, query->relation);
}
