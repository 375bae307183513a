#include "sql/opt/decorrelate.h"

#include "sql/opt/columns.h"
#include "sql/opt/conjunct.h"
#include "sql/opt/rule.h"
#include "sql/opt/traits.h"

typedef bool Puller(Memo *memo, const Operator *form, Decorrelated *result);

static bool can_run_on_more_rows(const Memo *memo, const Operator *form)
{
    Traits traits = operator_traits(memo, form);
    return bitset_is_empty(traits.outer_values) && traits.risk < RISK_ERROR;
}

/* OPT-69: fails if the operator could fail on values that pulling from its input makes up. */
static bool pull_from_input(Memo *memo, const Operator *form, Group *input, Decorrelated *result)
{
    size_t unasked_count = bitset_count(memo->unasked);
    return pull_correlation(memo, input, result) && (bitset_count(memo->unasked) == unasked_count ||
                                                     operator_traits(memo, form).risk == RISK_NONE);
}

static bool pull_from_filter(Memo *memo, const Operator *filter, Decorrelated *result)
{
    if (!pull_correlation(memo, filter->input, result))
        return false;
    result->conjuncts = conjuncts_joined(memo->arena, result->conjuncts, filter->conjuncts);
    return true;
}

static bool pull_from_render(Memo *memo, const Operator *render, Decorrelated *result)
{
    Arena *arena = memo->arena;
    if (!can_run_on_more_rows(memo, render) ||
        !pull_from_input(memo, render, render->input, result))
        return false;
    Operator wider = *render;
    wider.columns = LIST_COPY(arena, render->columns);
    wider.expressions = LIST_COPY(arena, render->expressions);
    Bitset lacking =
        bitset_difference(arena, conjuncts_columns(arena, (Bitset){0}, result->conjuncts),
                          columns_of_list(arena, render->columns));
    EACH_BIT(column, lacking) {
        APPEND(arena, &wider.columns, column);
        APPEND(arena, &wider.expressions, memo_column_expr(memo, column));
    }
    result->rows = normalize_with_input(memo, &wider, result->rows);
    return true;
}

static bool pull_from_join(Memo *memo, const Operator *join, Decorrelated *result)
{
    Operator lowered = *join;
    ConjunctList lifted = {0};
    if (join->join == JOIN_INNER)
        lifted = conjuncts_take(memo->arena, &lowered.conjuncts, conjunct_uses_outer_value);
    if (join->join == JOIN_SINGLE || !can_run_on_more_rows(memo, &lowered))
        return false;
    for (JoinSide side = 0; side < SIDE_COUNT; side++) {
        Group **input = side == LEFT_SIDE ? &lowered.input : &lowered.right;
        bool is_whole = join_traits[join->join].shows[side] && !join_pads(join->join, side);
        Decorrelated pulled;
        if (((*input)->is_correlated && !is_whole) || !pull_from_input(memo, join, *input, &pulled))
            return false;
        *input = pulled.rows;
        lifted = conjuncts_joined(memo->arena, pulled.conjuncts, lifted);
    }
    *result = (Decorrelated){normalize(memo, &lowered), lifted};
    return true;
}

/*
 * Restates `inner = outer` over a new grouping key, since all the rows that pass it for one outer
 * value then fall into the same groups as before.
 */
static bool group_by_equality(Memo *memo, Operator *grouping, const Conjunct *conjunct,
                              ConjunctList *restated)
{
    if (!conjunct->is_equality)
        return false;
    bool inner_is_second = bitset_is_empty(conjunct->operand_columns[0]);
    const Expr *inner = conjunct->expr->arguments.items[inner_is_second];
    const Expr *outer = conjunct->expr->arguments.items[!inner_is_second];
    Traits traits = traits_of(memo, inner);
    if (!bitset_is_empty(conjunct->operand_columns[!inner_is_second]) ||
        !bitset_is_empty(traits.outer_values) || traits.risk == RISK_ERROR)
        return false;
    ColumnId key = normalize_computed_column(memo, &grouping->input, "key", inner);
    if (!bitset_contains(columns_of_list(memo->arena, grouping->keys), key))
        APPEND(memo->arena, &grouping->keys, key);
    conjuncts_add(memo, restated,
                  expr_compare(memo->arena, COMPARE_EQUAL, memo_column_expr(memo, key), outer));
    return true;
}

/*
 * Gives the grouping an input with no outer values, and further keys, so that the `restated`
 * conjuncts keep or drop whole groups. The order of the input would be lost.
 */
static bool regroup(Memo *memo, Operator *grouping, ConjunctList *restated)
{
    Decorrelated input;
    if (grouping->input->keeps_order || !pull_from_input(memo, grouping, grouping->input, &input))
        return false;
    grouping->keys = LIST_COPY(memo->arena, grouping->keys);
    grouping->input = input.rows;
    Bitset keys = columns_of_list(memo->arena, grouping->keys);
    *restated = (ConjunctList){0};
    EACH(each, input.conjuncts) {
        const Conjunct *conjunct = *each;
        if (bitset_is_subset(conjunct->columns, keys) && !tells_equal_values_apart(conjunct->expr))
            APPEND(memo->arena, restated, conjunct);
        else if (!group_by_equality(memo, grouping, conjunct, restated))
            return false;
    }
    EACH(aggregate, grouping->aggregates) /* OPT-69 */
        memo->unasked = bitset_with(memo->arena, memo->unasked, aggregate->result);
    return true;
}

bool pull_correlation_from_aggregation(Memo *memo, const Operator *grouping, Decorrelated *result)
{
    Operator regrouped = *grouping;
    if (!regroup(memo, &regrouped, &result->conjuncts))
        return false;
    result->rows = normalize(memo, &regrouped);
    return true;
}

/* With no keys there is a row even for no input, which no filter can stand for. */
static bool pull_from_grouping(Memo *memo, const Operator *grouping, Decorrelated *result)
{
    return grouping->keys.count > 0 && pull_correlation_from_aggregation(memo, grouping, result);
}

static void compare_row_number(Memo *memo, ConjunctList *conjuncts, ColumnId number,
                               Comparison comparison, int64_t bound)
{
    const Expr *column = memo_column_expr(memo, number);
    const Expr *constant = expr_constant(memo->arena, column->type, (Value){.integer = bound});
    conjuncts_add(memo, conjuncts, expr_compare(memo->arena, comparison, column, constant));
}

/* OPT-68. A limit that drops no row is there for its order, which a join would lose. */
static bool pull_from_limit(Memo *memo, const Operator *limit, Decorrelated *result)
{
    Operator partitioned = {.input = limit->input};
    if (limit->limit >= NO_LIMIT - limit->offset ||
        !regroup(memo, &partitioned, &result->conjuncts))
        return false;
    memo->unasked = bitset_union(memo->arena, memo->unasked, partitioned.input->columns);
    ColumnId number = memo_add_column(memo, "row_number", type_of(TYPE_BIGINT));
    Window *window = NEW(memo->arena, Window);
    *window = (Window){.partition = partitioned.keys, .ordering = limit->ordering};
    APPEND(memo->arena, &window->calls,
           {.kind = WINDOW_ROW_NUMBER, .call = {.result = number}, .frame = DEFAULT_FRAME});
    Operator numbered = {.kind = PLAN_WINDOW, .input = partitioned.input, .window = window};

    ConjunctList within = {0};
    if (limit->offset > 0)
        compare_row_number(memo, &within, number, COMPARE_GREATER, limit->offset);
    compare_row_number(memo, &within, number, COMPARE_LESS_OR_EQUAL, limit->offset + limit->limit);
    result->rows = normalize_filter(memo, normalize(memo, &numbered), within);
    return true;
}

/* OPT-45 */
bool pull_correlation(Memo *memo, Group *group, Decorrelated *result)
{
    static Puller *const pullers[PLAN_KIND_COUNT] = {
        [PLAN_FILTER] = pull_from_filter,  [PLAN_RENDER] = pull_from_render,
        [PLAN_HASH_JOIN] = pull_from_join, [PLAN_GROUP] = pull_from_grouping,
        [PLAN_LIMIT] = pull_from_limit,
    };
    *result = (Decorrelated){.rows = group};
    if (group->traits.is_volatile || !group->is_correlated)
        return !group->traits.is_volatile;
    const Operator *form = group_normal_form(group);
    return pullers[form->kind] && pullers[form->kind](memo, form, result);
}

static const Expr *replace_outer_value(void *outer_values, const Expr *expr)
{
    return expr->kind == EXPR_OUTER ? ((ExprList *)outer_values)->items[expr->index] : expr;
}

const Expr *with_outer_values(Memo *memo, const Expr *expr, ExprList outer_values)
{
    return simplify(memo, expr_rewrite(memo->arena, expr, replace_outer_value, &outer_values));
}
