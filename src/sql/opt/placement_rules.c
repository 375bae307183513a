/* Normalization that moves an expression out of a place where it cannot be run. */
#include "sql/opt/rule.h"

static bool has_correlated_cell(ExprRows rows)
{
    EACH(row, rows) {
        EACH(cell, *row) {
            if (expr_contains_correlated_subquery(*cell))
                return true;
        }
    }
    return false;
}

/*
 * Moves the correlated subqueries of one column of `values`, whose last column numbers its rows,
 * into the expression that is returned.
 */
static const Expr *lift_cells(Memo *memo, Operator *values, size_t position)
{
    Arena *arena = memo->arena;
    ColumnId *column = &values->columns.items[position];
    ColumnInfo info = memo->columns.items[*column];
    const Expr *row_number = memo_column_expr(memo, LAST(values->columns));
    Expr choice = {.kind = EXPR_CASE, .type = info.type};
    EACH(row, values->rows) {
        if (!expr_contains_correlated_subquery(row->items[position]))
            continue;
        APPEND(arena, &choice.arguments,
               expr_compare(arena, COMPARE_EQUAL, row_number, LAST(*row)));
        APPEND(arena, &choice.arguments, row->items[position]);
        row->items[position] = expr_constant(arena, info.type, NULL_VALUE);
    }
    *column = memo_add_column(memo, info.name, info.type);
    APPEND(arena, &choice.arguments, memo_column_expr(memo, *column));
    return choice.arguments.count > 1 ? expr_new(arena, choice) : LAST(choice.arguments);
}

/* A copy that can be changed, with one more column. */
static Operator with_row_numbers(Memo *memo, const Operator *values)
{
    Arena *arena = memo->arena;
    Type type = type_of(TYPE_BIGINT);
    Operator numbered = {.kind = PLAN_VALUES, .columns = LIST_COPY(arena, values->columns)};
    APPEND(arena, &numbered.columns, memo_add_column(memo, "row", type));
    for (size_t i = 0; i < values->rows.count; i++) {
        ExprList row = LIST_COPY(arena, values->rows.items[i]);
        APPEND(arena, &row, expr_constant(arena, type, (Value){.integer = (int64_t)i + 1}));
        APPEND(arena, &numbered.rows, row);
    }
    return numbered;
}

/* OPT-43 */
static Group *lift_subqueries_from_values(Memo *memo, const Operator *values)
{
    if (!has_correlated_cell(values->rows))
        return NULL;
    Operator numbered = with_row_numbers(memo, values);
    Operator render = {.kind = PLAN_RENDER, .columns = values->columns};
    for (size_t i = 0; i < values->columns.count; i++)
        APPEND(memo->arena, &render.expressions, lift_cells(memo, &numbered, i));
    return normalize_with_input(memo, &render, normalize(memo, &numbered));
}

const NormalizationRule placement_rules[] = {
    {"lift-subqueries-from-values", ON(PLAN_VALUES), lift_subqueries_from_values},
    {0},
};
