#include "dist/plan/recommend.h"

#include "dist/plan/subqueries.h"
#include "sql/expr/function_session.h"

/* What the nodes above a scan do with its rows. */
typedef struct Demand {
    bool is_limited;
    bool is_filtered;
    bool has_soft_limit;
} Demand;

typedef struct Judge {
    Arena *arena;
    const QueryPlan *query;
    Verdict *subqueries;
} Judge;

static Verdict compose(Verdict left, Verdict right)
{
    return MAX(left, right);
}

/* PLAN-2 */
static Demand demand_on_inputs(const PlanNode *node, Demand demand)
{
    switch (node->kind) {
    case PLAN_LIMIT:
        demand.is_limited |= node->limit != NO_LIMIT;
        return demand;
    case PLAN_FETCH:
        demand.is_limited = true;
        return demand;
    case PLAN_FILTER:
        demand.is_filtered = true;
        demand.has_soft_limit = demand.is_limited;
        return demand;
    case PLAN_UNION_ALL:
    case PLAN_PROJECT_SET:
    case PLAN_RENDER:
    case PLAN_INDEX_JOIN:
    case PLAN_LOOKUP_JOIN:
        return demand;
    default:
        return (Demand){0};
    }
}

static bool any_needs_session(ExprList expressions)
{
    EACH(expr, expressions) {
        if (expr_needs_session(*expr))
            return true;
    }
    return false;
}

/* SEQUENCE-5 */
static bool needs_session(const PlanNode *node)
{
    EACH(row, node->rows) {
        if (any_needs_session(*row))
            return true;
    }
    return expr_needs_session(node->condition) || any_needs_session(node->expressions);
}

/* PLAN-1: what a node adds to the verdicts of its inputs. */
static Verdict own_verdict(const PlanNode *node, Demand demand)
{
    switch (node->kind) {
    case PLAN_SCAN:
        if (demand.has_soft_limit)
            return VERDICT_SHOULD_NOT;
        return demand.is_filtered || !node->is_constrained ? VERDICT_SHOULD : VERDICT_CAN;
    case PLAN_SET_OPERATION:
    case PLAN_SORT:
    case PLAN_TOP_K:
    case PLAN_GROUP:
    case PLAN_STREAM_GROUP:
        return VERDICT_SHOULD;
    case PLAN_HASH_JOIN:
    case PLAN_MERGE_JOIN:
        return node->keys.count > 0 ? VERDICT_SHOULD : VERDICT_CAN;
    case PLAN_WRITE:
        return VERDICT_CANNOT;
    default:
        return VERDICT_CAN;
    }
}

static Verdict judge_node(const Judge *judge, const PlanNode *node, Demand demand)
{
    if (!node)
        return VERDICT_CAN;
    Verdict verdict = needs_session(node) ? VERDICT_CANNOT : own_verdict(node, demand);
    Bitset called = correlated_subqueries_of(judge->arena, node);
    EACH_BIT(subquery, called)
        verdict = compose(verdict, judge->subqueries[subquery]);
    if (node->kind == PLAN_LATERAL)
        verdict = compose(verdict, judge->subqueries[node->expressions.items[0]->index]);

    Demand below = demand_on_inputs(node, demand);
    EACH_INPUT(input, node)
        verdict = compose(verdict, judge_node(judge, input, below));
    return verdict;
}

/* PLAN-3: a writer stays on the gateway, and leaves the decision to what it reads. */
static const PlanNode *reading_part(const PlanNode *root)
{
    for (const PlanNode *node = root; node; node = node->input) {
        if (node->kind == PLAN_WRITE)
            return node->input;
    }
    return root;
}

Recommendation recommend(Arena *arena, const QueryPlan *query)
{
    Judge judge = {arena, query, NEW_ARRAY(arena, Verdict, query->subqueries.count)};
    for (size_t i = 0; i < query->subqueries.count; i++)
        judge.subqueries[i] = judge_node(&judge, query->subqueries.items[i].root, (Demand){0});
    Verdict main = judge_node(&judge, reading_part(query->root), (Demand){0});
    return (Recommendation){main, judge.subqueries};
}

/* PLAN-3 */
bool verdict_distributes(Verdict verdict, DistributionMode mode)
{
    if (mode == DISTRIBUTION_AUTO)
        return verdict == VERDICT_SHOULD;
    return mode != DISTRIBUTION_OFF && verdict != VERDICT_CANNOT;
}

const char *distribution_mode_name(DistributionMode mode)
{
    static const char *const names[DISTRIBUTION_MODE_COUNT] = {"off", "auto", "on", "always"};
    return names[mode];
}

static const char *verdict_name(Verdict verdict)
{
    static const char *const names[] = {"can", "should", "should-not", "cannot"};
    return names[verdict];
}

static void format_tree(Buffer *out, const Judge *judge, const PlanNode *node, Demand demand,
                        size_t depth)
{
    if (!node)
        return;
    buffer_format(out, "%-12s", verdict_name(judge_node(judge, node, demand)));
    buffer_indent(out, depth);
    plan_node_format(out, judge->query, node);
    buffer_append_byte(out, '\n');
    EACH_INPUT(input, node)
        format_tree(out, judge, input, demand_on_inputs(node, demand), depth + 1);
}

void recommendation_format(Buffer *out, const QueryPlan *query, DistributionMode mode)
{
    Recommendation recommendation = recommend(out->arena, query);
    Judge judge = {out->arena, query, recommendation.subqueries};
    buffer_format(out, "%s%s under distsql = %s\n",
                  reading_part(query->root) == query->root ? "" : "reading is ",
                  verdict_distributes(recommendation.main, mode) ? "distributed" : "local",
                  distribution_mode_name(mode));
    format_tree(out, &judge, query->root, (Demand){0}, 0);
    for (size_t i = 0; i < query->subqueries.count; i++) {
        const PlanNode *root = query->subqueries.items[i].root;
        if (root)
            buffer_format(out, "subquery %zu\n", i + 1);
        format_tree(out, &judge, root, (Demand){0}, 0);
    }
}
