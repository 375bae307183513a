#include "sql/opt/conjunct.h"

#include "sql/opt/estimate.h"
#include "sql/opt/key_ranges.h"
#include "sql/opt/rule.h"
#include "sql/opt/traits.h"

/* OPT-15: under nothing but ANDs and ORs, a NULL rejects the same rows as false does. */
static const Expr *nulls_made_false(Memo *memo, const Expr *condition)
{
    if (is_null_constant(condition))
        return expr_boolean(memo->arena, false);
    ExprList arguments = condition->arguments;
    if (condition->kind == EXPR_CASE && arguments.count == 3 &&
        is_boolean_constant(arguments.items[1], true) &&
        is_boolean_constant(arguments.items[2], false))
        return nulls_made_false(memo, arguments.items[0]);
    if (condition->kind != EXPR_AND && condition->kind != EXPR_OR)
        return condition;

    ExprList operands = {0};
    bool has_changed = false;
    EACH(operand, condition->arguments) {
        APPEND(memo->arena, &operands, nulls_made_false(memo, *operand));
        has_changed |= LAST(operands) != *operand;
    }
    return has_changed ? simplify_with_arguments(memo, condition, operands) : condition;
}

/* OPT-69 */
static bool can_fail_unasked(const Memo *memo, const Expr *expr)
{
    if (expr->kind == EXPR_COMPARE)
        return can_fail_unasked(memo, expr->arguments.items[0]) ||
               can_fail_unasked(memo, expr->arguments.items[1]);
    return traits_of(memo, expr).risk != RISK_NONE &&
           bitset_intersects(expr_columns(memo->arena, expr), memo->unasked);
}

static const Conjunct *conjunct_new(Memo *memo, const Expr *expr)
{
    Arena *arena = memo->arena;
    Conjunct *conjunct = NEW(arena, Conjunct);
    *conjunct = (Conjunct){
        .id = memo->conjunct_count++,
        .expr = expr,
        .columns = expr_columns(arena, expr),
        .traits = traits_of(memo, expr),
        .rejects_null = columns_that_reject(arena, expr),
    };
    conjunct->awaits_join =
        bitset_intersects(conjunct->columns, memo->unasked) && can_fail_unasked(memo, expr);
    SortKey only_column = {.column = bitset_next(conjunct->columns, 0)};
    conjunct->is_range = bitset_count(conjunct->columns) == 1 && expr->size <= MAX_KEY_RANGES &&
                         key_ranges_are_exact(expr, only_column);
    conjunct->is_equality = expr->kind == EXPR_COMPARE && expr->comparison == COMPARE_EQUAL &&
                            !conjunct->traits.is_volatile;
    for (size_t i = 0; conjunct->is_equality && i < COUNT_OF(conjunct->operand_columns); i++)
        conjunct->operand_columns[i] = expr_columns(arena, expr->arguments.items[i]);
    conjunct->selectivity = estimate_selectivity(memo, expr);
    memo->condition_risk = MAX(memo->condition_risk, conjunct->traits.risk);
    return conjunct;
}

static void add_operands(Memo *memo, ConjunctList *conjuncts, const Expr *expr)
{
    if (expr->kind == EXPR_AND) {
        EACH(operand, expr->arguments)
            add_operands(memo, conjuncts, *operand);
    } else if (!is_boolean_constant(expr, true)) {
        APPEND(memo->arena, conjuncts, conjunct_new(memo, expr));
    }
}

void conjuncts_add(Memo *memo, ConjunctList *conjuncts, const Expr *condition)
{
    add_operands(memo, conjuncts, nulls_made_false(memo, condition));
}

ConjunctList conjuncts_joined(Arena *arena, ConjunctList first, ConjunctList second)
{
    ConjunctList joined = LIST_COPY(arena, first);
    EACH(conjunct, second)
        APPEND(arena, &joined, *conjunct);
    return joined;
}

const Expr *conjuncts_condition(Arena *arena, ConjunctList conjuncts)
{
    ExprList operands = {0};
    EACH(conjunct, conjuncts)
        APPEND(arena, &operands, (*conjunct)->expr);
    return operands.count > 0 ? expr_and(arena, operands) : NULL;
}

Bitset conjuncts_columns(Arena *arena, Bitset set, ConjunctList conjuncts)
{
    EACH(conjunct, conjuncts)
        set = bitset_union(arena, set, (*conjunct)->columns);
    return set;
}

Bitset conjuncts_not_null(Arena *arena, Bitset set, ConjunctList conjuncts)
{
    EACH(conjunct, conjuncts)
        set = bitset_union(arena, set, (*conjunct)->rejects_null);
    return set;
}

bool conjunct_is_plain(const Conjunct *conjunct)
{
    return !conjunct_uses_outer_value(conjunct) && !conjunct->traits.has_correlated_subquery &&
           !conjunct->traits.is_volatile && !conjunct->awaits_join;
}

ConjunctList conjuncts_take(Arena *arena, ConjunctList *conjuncts, ConjunctTest *is_taken)
{
    ConjunctList taken = {0};
    ConjunctList left = {0};
    EACH(conjunct, *conjuncts)
        APPEND(arena, is_taken(*conjunct) ? &taken : &left, *conjunct);
    *conjuncts = left;
    return taken;
}

ConjunctList conjuncts_take_plain(Arena *arena, ConjunctList *conjuncts, Bitset columns)
{
    ConjunctList taken = {0};
    ConjunctList left = {0};
    EACH(conjunct, *conjuncts) {
        bool fits = conjunct_is_plain(*conjunct) && bitset_is_subset((*conjunct)->columns, columns);
        APPEND(arena, fits ? &taken : &left, *conjunct);
    }
    *conjuncts = left;
    return taken;
}

static bool reads_only(Bitset columns, const Group *side)
{
    return !bitset_is_empty(columns) && bitset_is_subset(columns, side->columns);
}

bool conjunct_equates(const Conjunct *conjunct, const Group *left, const Group *right,
                      Equality *equality)
{
    if (!conjunct->is_equality || !conjunct_is_plain(conjunct))
        return false;
    bool is_reversed = reads_only(conjunct->operand_columns[0], right);
    ExprList operands = conjunct->expr->arguments;
    *equality = (Equality){{operands.items[is_reversed], operands.items[!is_reversed]}};
    return reads_only(conjunct->operand_columns[is_reversed], left) &&
           reads_only(conjunct->operand_columns[!is_reversed], right);
}

bool conjunct_equates_columns(const Conjunct *conjunct, const Group *left, const Group *right,
                              ColumnId columns[SIDE_COUNT])
{
    Equality equality;
    if (!conjunct_equates(conjunct, left, right, &equality))
        return false;
    for (JoinSide side = 0; side < SIDE_COUNT; side++) {
        if (equality.sides[side]->kind != EXPR_COLUMN)
            return false;
        columns[side] = equality.sides[side]->index;
    }
    return true;
}
