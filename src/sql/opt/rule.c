#include "sql/opt/rule.h"

#include "sql/opt/columns.h"

static const ScalarRule *const scalar_families[] = {fold_rules, boolean_rules};

static const NormalizationRule *const normalization_families[] = {
    trivial_rules, filter_rules, join_rules, correlation_rules, set_rules};

static const ExplorationRule *const exploration_families[] = {index_rules, join_order_rules,
                                                              hash_join_rules};

#define EACH_RULE(rule, families)                                                                  \
    for (size_t family = 0; family < COUNT_OF(families); family++)                                 \
        for (__typeof__ (&*(families)[0])(rule) = (families)[family]; (rule)->name; (rule)++)

TextList rule_names(Arena *arena)
{
    TextList names = {0};
    EACH_RULE(rule, scalar_families)
        APPEND(arena, &names, rule->name);
    EACH_RULE(rule, normalization_families)
        APPEND(arena, &names, rule->name);
    EACH_RULE(rule, exploration_families)
        APPEND(arena, &names, rule->name);
    return names;
}

static void note_fired(Memo *memo, const char *name)
{
    EACH(fired, memo->fired_rules) {
        if (*fired == name)
            return;
    }
    APPEND(memo->arena, &memo->fired_rules, name);
}

const Expr *simplify_top(Memo *memo, const Expr *expr)
{
    if (expr->arguments.count == 0)
        return expr;
    EACH_RULE(rule, scalar_families) {
        const Expr *simpler = rule->kinds & ON(expr->kind) ? rule->apply(memo, expr) : NULL;
        if (simpler) {
            note_fired(memo, rule->name);
            return simplify_top(memo, simpler);
        }
    }
    return expr;
}

const Expr *simplify_with_arguments(Memo *memo, const Expr *expr, ExprList arguments)
{
    Expr shape = *expr;
    shape.arguments = arguments;
    return simplify_top(memo, expr_new(memo->arena, shape));
}

static const Expr *simplify_visited(void *memo, const Expr *expr)
{
    return simplify_top(memo, expr);
}

const Expr *simplify(Memo *memo, const Expr *expr)
{
    return expr_rewrite(memo->arena, expr, simplify_visited, memo);
}

Group *normalize(Memo *memo, const Operator *shape)
{
    EACH_RULE(rule, normalization_families) {
        Group *group = rule->kinds & ON(shape->kind) ? rule->apply(memo, shape) : NULL;
        if (group) {
            note_fired(memo, rule->name);
            return group;
        }
    }
    return memo_intern(memo, shape);
}

Group *normalize_with_input(Memo *memo, const Operator *shape, Group *input)
{
    Operator moved = *shape;
    moved.input = input;
    return normalize(memo, &moved);
}

Group *normalize_filter(Memo *memo, Group *input, ConjunctList conjuncts)
{
    if (conjuncts.count == 0)
        return input;
    Operator filter = {.kind = PLAN_FILTER, .input = input, .conjuncts = conjuncts};
    return normalize(memo, &filter);
}

Group *normalize_join(Memo *memo, JoinKind join, Group *left, Group *right, ConjunctList conjuncts)
{
    Operator shape = {.kind = PLAN_HASH_JOIN,
                      .join = join,
                      .input = left,
                      .right = right,
                      .conjuncts = conjuncts};
    return normalize(memo, &shape);
}

ColumnId normalize_computed_column(Memo *memo, Group **group, const char *name, const Expr *expr)
{
    if (expr->kind == EXPR_COLUMN)
        return expr->index;

    Operator render = {.kind = PLAN_RENDER, .input = *group};
    render.columns = columns_listed(memo->arena, (*group)->columns);
    EACH(column, render.columns)
        APPEND(memo->arena, &render.expressions, memo_column_expr(memo, *column));
    APPEND(memo->arena, &render.columns, memo_add_column(memo, name, expr->type));
    APPEND(memo->arena, &render.expressions, expr);
    *group = normalize(memo, &render);
    return LAST(render.columns);
}

static void explore_member(Memo *memo, Group *group, const Operator *member)
{
    EACH_RULE(rule, exploration_families) {
        size_t known_count = group->members.count;
        if (rule->kinds & ON(member->kind))
            rule->apply(memo, group, member);
        if (group->members.count > known_count)
            note_fired(memo, rule->name);
    }
}

void explore(Memo *memo, Group *group)
{
    if (group->is_explored)
        return;
    group->is_explored = true;
    for (size_t i = 0; i < group->members.count; i++)
        explore_member(memo, group, group->members.items[i]);
}
