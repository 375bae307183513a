#include "sql/opt/unnest.h"

#include "sql/opt/build.h"
#include "sql/opt/columns.h"
#include "sql/opt/conjunct.h"
#include "sql/opt/rule.h"

enum {
    MAX_INLINED_SIZE = 1000,
    RELATIONS_PER_JOIN = 4, /* the most that unnesting one subquery adds */
};

/* The top of a subquery, as expressions over the columns of what is below it. */
typedef struct Peeled {
    Group *base;
    ExprList conditions; /* from the top down */
    const Expr *value;
} Peeled;

static bool inline_columns(Memo *memo, Peeled *peeled, ColumnList columns, ExprList expressions)
{
    uint64_t size = 0;
    EACH(condition, peeled->conditions) {
        *condition = expr_over_input(memo->arena, *condition, columns, expressions);
        size += (*condition)->size;
    }
    if (peeled->value) {
        peeled->value = expr_over_input(memo->arena, peeled->value, columns, expressions);
        size += peeled->value->size;
    }
    return size <= MAX_INLINED_SIZE;
}

static bool is_one_empty_row(const Group *group)
{
    const Operator *form = group_normal_form(group);
    return form->kind == PLAN_VALUES && form->rows.count == 1 && form->columns.count == 0;
}

static bool peel(Memo *memo, Peeled *peeled)
{
    while (peeled->base->is_correlated) {
        const Operator *form = group_normal_form(peeled->base);
        if (form->kind == PLAN_FILTER)
            APPEND(memo->arena, &peeled->conditions,
                   conjuncts_condition(memo->arena, form->conjuncts));
        else if (form->kind != PLAN_RENDER)
            return true;
        else if (!inline_columns(memo, peeled, form->columns, form->expressions))
            return false;
        peeled->base = form->input;
    }
    return true;
}

/* OPT-47: a count of no rows is 0, but a join that finds no group pads it with null. */
static bool count_from_zero(Memo *memo, Peeled *peeled, AggregateList aggregates)
{
    Arena *arena = memo->arena;
    ColumnList columns = {0};
    ExprList expressions = {0};
    EACH(aggregate, aggregates) {
        const Expr *result = memo_column_expr(memo, aggregate->result);
        if (aggregate_is_count(aggregate->kind)) {
            Expr coalesce = {.kind = EXPR_COALESCE, .type = result->type};
            APPEND(arena, &coalesce.arguments, result);
            APPEND(arena, &coalesce.arguments, expr_constant(arena, result->type, (Value){0}));
            result = expr_new(arena, coalesce);
        }
        APPEND(arena, &columns, aggregate->result);
        APPEND(arena, &expressions, result);
    }
    return inline_columns(memo, peeled, columns, expressions);
}

static bool find_source(Memo *memo, Peeled *peeled, Unnesting *unnesting)
{
    const Operator *form = group_normal_form(peeled->base);
    bool aggregates =
        form->kind == PLAN_GROUP && form->keys.count == 0 && peeled->base->is_correlated;
    unnesting->has_one_row = aggregates || is_one_empty_row(peeled->base);
    if (aggregates)
        return pull_correlation_from_aggregation(memo, form, &unnesting->source) &&
               count_from_zero(memo, peeled, form->aggregates);
    return unnesting->has_one_row || pull_correlation(memo, peeled->base, &unnesting->source);
}

static Unnesting analyze(Memo *memo, const Subquery *subquery)
{
    Unnesting unnesting = {0};
    Peeled peeled = {.base = subquery->group};
    if (subquery->output.count > 0)
        peeled.value = memo_column_expr(memo, subquery->output.items[0]);
    if (subquery->group->traits.is_volatile || !peel(memo, &peeled) ||
        !find_source(memo, &peeled, &unnesting))
        return unnesting;

    ExprList conditions = {0};
    for (size_t i = peeled.conditions.count; i-- > 0;) {
        const Expr *condition = simplify(memo, peeled.conditions.items[i]);
        if (unnesting.has_one_row)
            APPEND(memo->arena, &conditions, condition);
        else
            conjuncts_add(memo, &unnesting.source.conjuncts, condition);
    }
    unnesting.condition = expr_and(memo->arena, conditions);
    unnesting.value = peeled.value;
    unnesting.is_possible = true;
    return unnesting;
}

Unnesting *unnesting_of(Memo *memo, const Expr *call)
{
    Subquery *subquery = &memo->subqueries.items[call->index];
    if (memo->relation_count + RELATIONS_PER_JOIN * memo->subqueries.count > MAX_RELATIONS)
        return NULL;
    if (!subquery->unnesting) {
        /* The rules that the analysis sets off may ask for other subqueries, but not for this one.
         */
        subquery->unnesting = NEW(memo->arena, Unnesting);
        *subquery->unnesting = analyze(memo, subquery);
    }
    return subquery->unnesting->is_possible && !subquery->unnesting->is_used ? subquery->unnesting
                                                                             : NULL;
}
