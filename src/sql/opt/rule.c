#include "sql/opt/rule.h"

#include "runtime/sharing.h"
#include "sql/opt/columns.h"

/* clang-format off */
static const struct {
    const ScalarRule *rules;
    Switch switched;
} scalar_families[] = {
    {fold_rules, SWITCHED_BY_SETTING},
    {boolean_rules, SWITCHED_BY_SETTING},
};

static const struct {
    const NormalizationRule *rules;
    Switch switched;
} normalization_families[] = {
    {trivial_rules, SWITCHED_BY_SETTING},
    {key_rules, SWITCHED_IF_SAFE},
    {outer_join_rules, SWITCHED_IF_SAFE},
    {filter_rules, SWITCHED_IF_SAFE},
    {join_rules, SWITCHED_IF_SAFE},
    {set_rules, SWITCHED_IF_SAFE},
    {inference_rules, SWITCHED_IF_SAFE},
    {limit_rules, SWITCHED_IF_SAFE},
    {correlation_rules, SWITCHED_IF_SAFE},
    {unnesting_rules, SWITCHED_IF_SAFE},
    {placement_rules, SWITCHED_BY_NOBODY},
};

static const struct {
    const PruningRule *rules;
    Switch switched;
} pruning_families[] = {
    {pruning_rules, SWITCHED_IF_SAFE},
};

static const struct {
    const ExplorationRule *rules;
    Switch switched;
} exploration_families[] = {
    {index_rules, SWITCHED_BY_SEED},
    {join_order_rules, SWITCHED_BY_SEED},
    {hash_join_rules, SWITCHED_BY_SEED},
    {lookup_join_rules, SWITCHED_BY_SEED},
    {grouping_rules, SWITCHED_BY_SEED},
    {order_rules, SWITCHED_BY_SEED},
};
/* clang-format on */

#define EACH_RULE(rule, families)                                                                  \
    for (size_t family = 0; family < COUNT_OF(families); family++)                                 \
        for (__typeof__ (&*(families)[0].rules)(rule) = (families)[family].rules; (rule)->name;    \
             (rule)++)

RuleInfoList rule_list(Arena *arena)
{
    RuleInfoList rules = {0};
    EACH_RULE(rule, scalar_families)
        APPEND(arena, &rules, {rule->name, scalar_families[family].switched});
    EACH_RULE(rule, normalization_families)
        APPEND(arena, &rules, {rule->name, normalization_families[family].switched});
    EACH_RULE(rule, pruning_families)
        APPEND(arena, &rules, {rule->name, pruning_families[family].switched});
    EACH_RULE(rule, exploration_families)
        APPEND(arena, &rules, {rule->name, exploration_families[family].switched});
    ASSERT(rules.count <= MAX_RULES);
    return rules;
}

/* A rule's name is known by its address. */
static bool is_listed(TextList names, const char *name)
{
    EACH(listed, names) {
        if (*listed == name)
            return true;
    }
    return false;
}

#define APPLIES(memo, rule, kind)                                                                  \
    (((rule)->kinds & ON(kind)) && !is_listed((memo)->disabled_rules, (rule)->name))

static void note_fired(Memo *memo, const char *name)
{
    if (!is_listed(memo->fired_rules, name))
        APPEND(memo->arena, &memo->fired_rules, name);
}

/* No rule can fail, so optimizing only lets others run. What would stop it stops the next phase. */
static void let_others_run(const Memo *memo)
{
    (void)fiber_checkpoint(memo->arena);
}

const Expr *simplify_top(Memo *memo, const Expr *expr)
{
    let_others_run(memo);
    if (expr->arguments.count == 0)
        return expr;
    EACH_RULE(rule, scalar_families) {
        const Expr *simpler = APPLIES(memo, rule, expr->kind) ? rule->apply(memo, expr) : NULL;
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
    let_others_run(memo);
    EACH_RULE(rule, normalization_families) {
        Group *group = APPLIES(memo, rule, shape->kind) ? rule->apply(memo, shape) : NULL;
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

Group *prune(Memo *memo, Group *group, Bitset needed)
{
    const Operator *form = group_normal_form(group);
    EACH_RULE(rule, pruning_families) {
        Group *simpler = APPLIES(memo, rule, form->kind) ? rule->apply(memo, form, needed) : NULL;
        if (simpler) {
            note_fired(memo, rule->name);
            return prune(memo, simpler, needed);
        }
    }
    return group;
}

Operator render_of_all(Memo *memo, Group *input)
{
    Operator render = {.kind = PLAN_RENDER, .input = input};
    render.columns = columns_listed(memo->arena, input->columns);
    EACH(column, render.columns)
        APPEND(memo->arena, &render.expressions, memo_column_expr(memo, *column));
    return render;
}

ColumnId normalize_computed_column(Memo *memo, Group **group, const char *name, const Expr *expr)
{
    if (expr->kind == EXPR_COLUMN)
        return expr->index;

    Operator render = render_of_all(memo, *group);
    APPEND(memo->arena, &render.columns, memo_add_column(memo, name, expr->type));
    APPEND(memo->arena, &render.expressions, expr);
    *group = normalize(memo, &render);
    return LAST(render.columns);
}

static void explore_member(Memo *memo, Group *group, const Operator *member)
{
    let_others_run(memo);
    EACH_RULE(rule, exploration_families) {
        size_t known_count = group->members.count;
        if (APPLIES(memo, rule, member->kind))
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
