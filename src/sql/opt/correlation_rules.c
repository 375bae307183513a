/* Normalization that puts outer values high, and correlated subqueries where they can be run. */
#include "sql/opt/conjunct.h"
#include "sql/opt/rule.h"

/* OPT-41 */
static Group *lift_join_condition(Memo *memo, const Operator *join)
{
    if (join->join != JOIN_INNER)
        return NULL;
    ConjunctList plain = {0};
    ConjunctList lifted = {0};
    EACH(conjunct, join->conjuncts)
        APPEND(memo->arena, conjunct_is_plain(*conjunct) ? &plain : &lifted, *conjunct);
    if (lifted.count == 0)
        return NULL;
    Group *joined = normalize_join(memo, JOIN_INNER, join->input, join->right, plain);
    return normalize_filter(memo, joined, lifted);
}

/* The side without a filter on outer values at its top, whose conjuncts are added to `lifted`. */
static Group *lift_from_side(Memo *memo, Group *side, ConjunctList *lifted)
{
    const Operator *filter = group_normal_form(side);
    if (filter->kind != PLAN_FILTER || !filter->conjuncts.items[0]->uses_outer_value)
        return side;
    *lifted = conjuncts_joined(memo->arena, *lifted, filter->conjuncts);
    return filter->input;
}

/* OPT-41 */
static Group *lift_filter_above_join(Memo *memo, const Operator *join)
{
    ConjunctList lifted = {0};
    Group *left =
        join_pads_left(join->join) ? join->input : lift_from_side(memo, join->input, &lifted);
    Group *right =
        join_pads_right(join->join) ? join->right : lift_from_side(memo, join->right, &lifted);
    if (lifted.count == 0)
        return NULL;
    Group *joined = normalize_join(memo, join->join, left, right, join->conjuncts);
    return normalize_filter(memo, joined, lifted);
}

static Group **side_that_has(Operator *join, Bitset columns)
{
    if (bitset_is_subset(columns, join->input->columns))
        return &join->input;
    return bitset_is_subset(columns, join->right->columns) ? &join->right : NULL;
}

/*
 * Replaces each largest part that has a correlated subquery and reads only one side with a column
 * computed on that side. NULL if a subquery needs both sides, or is guarded by what does.
 */
static const Expr *compute_on_sides(Memo *memo, Operator *join, const Expr *expr)
{
    if (!expr_contains_correlated_subquery(expr))
        return expr;
    Group **side = side_that_has(join, expr_columns(memo->arena, expr));
    if (side)
        return memo_column_expr(memo, normalize_computed_column(memo, side, "lifted", expr));
    if (expr_is_correlated_subquery(expr) || expr->kind == EXPR_CASE || expr->kind == EXPR_COALESCE)
        return NULL;

    ExprList arguments = {0};
    EACH(argument, expr->arguments) {
        APPEND(memo->arena, &arguments, compute_on_sides(memo, join, *argument));
        if (!LAST(arguments))
            return NULL;
    }
    return simplify_with_arguments(memo, expr, arguments);
}

/* OPT-42 */
static Group *compute_subqueries_below_join(Memo *memo, const Operator *join)
{
    Operator rebuilt = *join;
    rebuilt.conjuncts = (ConjunctList){0};
    bool has_changed = false;
    EACH(conjunct, join->conjuncts) {
        if (!(*conjunct)->has_correlated_subquery) {
            APPEND(memo->arena, &rebuilt.conjuncts, *conjunct);
            continue;
        }
        const Expr *expr = compute_on_sides(memo, &rebuilt, (*conjunct)->expr);
        if (!expr) {
            memo->refusal = error_unsupported(
                memo->arena, "a subquery that depends on both sides of an outer join");
            return NULL;
        }
        conjuncts_add(memo, &rebuilt.conjuncts, expr);
        has_changed = true;
    }
    return has_changed ? normalize(memo, &rebuilt) : NULL;
}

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

const NormalizationRule correlation_rules[] = {
    {"lift-join-condition", ON(PLAN_HASH_JOIN), lift_join_condition},
    {"lift-filter-above-join", ON(PLAN_HASH_JOIN), lift_filter_above_join},
    {"compute-subqueries-below-join", ON(PLAN_HASH_JOIN), compute_subqueries_below_join},
    {"lift-subqueries-from-values", ON(PLAN_VALUES), lift_subqueries_from_values},
    {0},
};
