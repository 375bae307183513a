#include "sql/opt/optimize.h"

#include <string.h>

#include "base/random.h"
#include "sql/opt/build.h"
#include "sql/opt/columns.h"
#include "sql/opt/extract.h"
#include "sql/opt/rule.h"
#include "sql/opt/search.h"

/* OPT-82: a whim's plan may cost this many times the best one, and a fixed amount more. */
#define WHIM_COST_FACTOR 2
#define WHIM_COST_ALLOWANCE 2e6

/* A whim turns off one in so many of the rules that it may. */
enum {
    WHIM_RULE_ODDS = 6
};

static void mark_in_expressions(ExprList expressions, bool *is_used)
{
    EACH(expr, expressions) {
        if (expr_is_subquery(*expr))
            is_used[(*expr)->index] = true;
        mark_in_expressions((*expr)->arguments, is_used);
    }
}

static void mark_subqueries(const PlanNode *node, bool *is_used)
{
    const Expr *condition = node->condition;
    mark_in_expressions((ExprList){.items = &condition, .count = condition != NULL}, is_used);
    mark_in_expressions(node->expressions, is_used);
    EACH(row, node->rows)
        mark_in_expressions(*row, is_used);
    EACH_INPUT(input, node)
        mark_subqueries(input, is_used);
}

/* OPT-44: from the last to the first, so that all that could use a subquery is planned before it.
 */
static void plan_subqueries(Memo *memo, const BoundQuery *query, QueryPlan *plan)
{
    EACH(subquery, query->subqueries)
        APPEND(memo->arena, &plan->subqueries,
               {.kind = subquery->kind,
                .is_correlated = subquery->is_correlated,
                .is_write = subquery->is_write});
    bool *is_used = NEW_ARRAY(memo->arena, bool, query->subqueries.count);
    mark_subqueries(plan->root, is_used);
    for (size_t i = plan->subqueries.count; i-- > 0;) {
        SubqueryPlan *planned = &plan->subqueries.items[i];
        if (!is_used[i] && !planned->is_write)
            continue;
        const Subquery *subquery = &memo->subqueries.items[i];
        const Winner *winner = search(memo, subquery->group, (Ordering){0});
        memo->is_extracting_correlated = planned->is_correlated;
        planned->root = extract_plan(memo, winner, columns_of_list(memo->arena, subquery->output));
        planned->columns = subquery->output;
        planned->is_volatile = subquery->group->traits.is_volatile;
        mark_subqueries(planned->root, is_used);
    }
}

static Error *optimize_in(Memo *memo, const BoundQuery *query, QueryPlan *plan)
{
    Bitset needed = columns_of_list(memo->arena, query->output);
    needed = columns_with_ordering(memo->arena, needed, query->ordering);
    Group *group = NULL;
    TRY(memo_build(memo, query, needed, &group));
    *plan =
        (QueryPlan){.output = query->output, .has_recursion = query->has_recursion, .memo = memo};
    plan->root = extract_plan(memo, search(memo, group, query->ordering), needed);
    plan_subqueries(memo, query, plan);
    plan->columns = memo->columns;
    plan->fired_rules = memo->fired_rules;
    EACH(entry, memo->statistics.entries) {
        const TableStatistics *statistics = entry->value;
        StatisticsUse use = {.version = statistics ? statistics->version : 0,
                             .row_count = statistics ? statistics->row_count : 0};
        memcpy(&use.table, entry->key.data, sizeof use.table);
        APPEND(memo->arena, &plan->statistics, use);
    }
    return NULL;
}

/* OPT-80, OPT-81. The whim may turn off the rules that are `switched` at least so freely. */
static Memo *memo_for(Arena *arena, const BoundQuery *query, const OptimizerOptions *options,
                      uint64_t whim, Switch switched)
{
    Memo *memo = memo_create(arena, query->columns);
    memo->whim = whim;
    memo->statistics_source = options->statistics;
    if (whim == 0 && !memchr(options->disabled.has, true, sizeof options->disabled.has))
        return memo;
    RuleInfoList rules = rule_list(arena);
    for (size_t i = 0; i < rules.count; i++) {
        bool is_whim = whim != 0 && rules.items[i].switched >= switched &&
                       random_mix(whim, i) % WHIM_RULE_ODDS == 0;
        if (options->disabled.has[i] || is_whim)
            APPEND(arena, &memo->disabled_rules, rules.items[i].name);
    }
    return memo;
}

/* With one run of each subquery. The further runs are in the cost of what calls it. */
static double total_cost(const QueryPlan *plan)
{
    double cost = plan->root->cost;
    EACH(subquery, plan->subqueries)
        cost += subquery->root ? subquery->root->cost : 0;
    return cost;
}

Error *optimize_query(Arena *arena, const BoundQuery *query, const OptimizerOptions *options,
                      QueryPlan *plan)
{
    return optimize_in(memo_for(arena, query, options, 0, SWITCHED_BY_SEED), query, plan);
}

Error *optimize_by_whim(Arena *arena, const BoundQuery *query, const OptimizerOptions *options,
                        PlanWhim whim, QueryPlan *plan)
{
    const Memo *plain = plan->memo;
    if (plain->condition_risk == RISK_ERROR)
        return NULL;

    Switch switched = plain->risk == RISK_ERROR ? SWITCHED_BY_SEED : SWITCHED_IF_SAFE;
    QueryPlan varied;
    TRY(optimize_in(memo_for(arena, query, options, whim.bits, switched), query, &varied));
    double allowance = whim.may_be_dear ? WHIM_COST_ALLOWANCE : 0;
    if (total_cost(&varied) <= WHIM_COST_FACTOR * total_cost(plan) + allowance)
        *plan = varied;
    return NULL;
}
