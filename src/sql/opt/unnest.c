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
    ExprList values;
} Peeled;

static bool inline_columns(Memo *memo, Peeled *peeled, ColumnList columns, ExprList expressions)
{
    uint64_t size = 0;
    EACH(condition, peeled->conditions) {
        *condition = expr_over_input(memo->arena, *condition, columns, expressions);
        size += (*condition)->size;
    }
    EACH(value, peeled->values) {
        *value = expr_over_input(memo->arena, *value, columns, expressions);
        size += (*value)->size;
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

/*
 * OPT-47: a count of no rows is 0, but a join that finds no group pads it with null. So a result
 * means something else after the join, and gets a column of its own.
 */
static bool pull_from_aggregation(Memo *memo, Peeled *peeled, Operator grouping,
                                  Decorrelated *source)
{
    Arena *arena = memo->arena;
    grouping.aggregates = LIST_COPY(arena, grouping.aggregates);
    ColumnList columns = {0};
    ExprList expressions = {0};
    EACH(aggregate, grouping.aggregates) {
        APPEND(arena, &columns, aggregate->result);
        ColumnInfo info = memo->columns.items[aggregate->result];
        aggregate->result = memo_add_column(memo, info.name, info.type);
        const Expr *result = memo_column_expr(memo, aggregate->result);
        if (aggregate_is_count(aggregate->kind)) {
            Expr coalesce = {.kind = EXPR_COALESCE, .type = result->type};
            APPEND(arena, &coalesce.arguments, result);
            APPEND(arena, &coalesce.arguments, expr_constant(arena, result->type, (Value){0}));
            result = expr_new(arena, coalesce);
        }
        APPEND(arena, &expressions, result);
    }
    return pull_correlation_from_aggregation(memo, &grouping, source) &&
           inline_columns(memo, peeled, columns, expressions);
}

static bool find_source(Memo *memo, Peeled *peeled, Unnesting *unnesting)
{
    const Operator *form = group_normal_form(peeled->base);
    bool aggregates =
        form->kind == PLAN_GROUP && form->keys.count == 0 && peeled->base->is_correlated;
    unnesting->has_one_row = aggregates || is_one_empty_row(peeled->base);
    if (aggregates)
        return pull_from_aggregation(memo, peeled, *form, &unnesting->source);
    return unnesting->has_one_row || pull_correlation(memo, peeled->base, &unnesting->source);
}

static Unnesting analyze(Memo *memo, const Subquery *subquery)
{
    Unnesting unnesting = {0};
    Peeled peeled = {.base = subquery->group};
    EACH(column, subquery->output)
        APPEND(memo->arena, &peeled.values, memo_column_expr(memo, *column));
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
    unnesting.values = peeled.values;
    unnesting.is_possible = true;
    return unnesting;
}

Unnesting *unnesting_of(Memo *memo, const Expr *call)
{
    Subquery *subquery = &memo->subqueries.items[call->index];
    if (memo->relation_count + RELATIONS_PER_JOIN * memo->subqueries.count > MAX_RELATIONS)
        return NULL;
    if (!subquery->unnesting) {
        /* The rules that the analysis sets off must not start it again. */
        subquery->unnesting = NEW(memo->arena, Unnesting);
        *subquery->unnesting = analyze(memo, subquery);
    }
    return subquery->unnesting->is_possible && !subquery->unnesting->is_used ? subquery->unnesting
                                                                             : NULL;
}
