#include "dist/plan/recommend.h"

#include "dist/plan/demand.h"
#include "dist/plan/subqueries.h"
#include "sql/expr/function_session.h"

/* PLAN-34 */
enum {
    LEAST_ROWS_SCANNED = 10000,
    LEAST_ROWS_COMBINED = 1000
};

typedef struct Judge {
    Arena *arena;
    const QueryPlan *query;
    bool weighs_sizes;
    Opinion *subqueries;
} Judge;

static Opinion compose(Opinion first, Opinion second)
{
    return second.verdict > first.verdict || !first.node ? second : first;
}

static bool any_needs_session(ExprList expressions)
{
    EACH(expr, expressions) {
        if (expr_needs_session(*expr))
            return true;
    }
    return false;
}

/* PLAN-35, SEQUENCE-5 */
static bool needs_session(const PlanNode *node)
{
    EACH(row, node->rows) {
        if (any_needs_session(*row))
            return true;
    }
    return expr_needs_session(node->condition) || any_needs_session(node->expressions);
}

static bool tree_needs_session(const PlanNode *node)
{
    if (!node)
        return false;
    EACH_INPUT(input, node) {
        if (tree_needs_session(input))
            return true;
    }
    return needs_session(node);
}

bool plan_needs_session(const QueryPlan *query)
{
    EACH(subquery, query->subqueries) {
        if (tree_needs_session(subquery->root))
            return true;
    }
    return tree_needs_session(query->root);
}

static Opinion judge_scan(const Judge *judge, const PlanNode *scan, Demand demand)
{
    if (demand.has_soft_limit)
        return (Opinion){VERDICT_SHOULD_NOT, scan, "a soft limit"};
    if (!demand.is_filtered && scan->is_constrained)
        return (Opinion){VERDICT_CAN, scan, "part of an index"};
    if (judge->weighs_sizes && demand_rows_read(demand, scan->estimated_rows) < LEAST_ROWS_SCANNED)
        return (Opinion){VERDICT_CAN, scan, "few rows"};
    return (Opinion){VERDICT_SHOULD, scan, demand.is_filtered ? "a filter" : "a whole index"};
}

static Opinion judge_combining(const Judge *judge, const PlanNode *node, const char *reason)
{
    double rows = 0;
    EACH_INPUT(input, node)
        rows += input->estimated_rows;
    if (judge->weighs_sizes && rows < LEAST_ROWS_COMBINED)
        return (Opinion){VERDICT_CAN, node, "few rows"};
    return (Opinion){VERDICT_SHOULD, node, reason};
}

/* PLAN-1: what a node adds to the verdicts of its inputs. */
static Opinion own_opinion(const Judge *judge, const PlanNode *node, Demand demand)
{
    if (needs_session(node))
        return (Opinion){VERDICT_CANNOT, node, "a function that needs the session"};
    switch (node->kind) {
    case PLAN_SCAN:
        return judge_scan(judge, node, demand);
    case PLAN_SET_OPERATION:
        return judge_combining(judge, node, "rows to match");
    case PLAN_SORT:
    case PLAN_TOP_K:
        return judge_combining(judge, node, "rows to sort");
    case PLAN_GROUP:
    case PLAN_STREAM_GROUP:
        return judge_combining(judge, node, "rows to group");
    case PLAN_HASH_JOIN:
    case PLAN_MERGE_JOIN:
        if (node->keys.count > 0)
            return judge_combining(judge, node, "equality keys");
        break;
    case PLAN_LOOKUP_JOIN:
        return judge_combining(judge, node, "rows to look up");
    case PLAN_WRITE:
        return (Opinion){VERDICT_CANNOT, node, "a write"};
    default:
        break;
    }
    return (Opinion){VERDICT_CAN, node, "nothing to gain"};
}

static Opinion with_subqueries(const Judge *judge, const PlanNode *node, Opinion opinion)
{
    Bitset called = correlated_subqueries_of(judge->arena, node);
    EACH_BIT(subquery, called)
        opinion = compose(opinion, judge->subqueries[subquery]);
    if (node->kind == PLAN_LATERAL)
        opinion = compose(opinion, judge->subqueries[node->expressions.items[0]->index]);
    return opinion;
}

static Opinion judge_node(const Judge *judge, const PlanNode *node, Demand demand)
{
    Opinion opinion = {0};
    if (!node)
        return opinion;
    Demand below = demand_on_inputs(node, demand);
    EACH_INPUT(input, node)
        opinion = compose(opinion, judge_node(judge, input, below));
    opinion = with_subqueries(judge, node, opinion);

    Opinion own = own_opinion(judge, node, demand);
    bool overrides = node->kind == PLAN_LOOKUP_JOIN && own.verdict == VERDICT_SHOULD &&
                     opinion.verdict == VERDICT_SHOULD_NOT;
    return overrides ? own : compose(opinion, own);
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

/* Of a node above a writer: all but the input that the writer's rows come by. */
static Opinion judge_beside_writer(const Judge *judge, const PlanNode *node)
{
    Opinion opinion = own_opinion(judge, node, (Demand){0});
    EACH_INPUT(input, node) {
        if (input != node->input)
            opinion = compose(opinion, judge_node(judge, input, (Demand){0}));
    }
    return with_subqueries(judge, node, opinion);
}

/* PLAN-35: what follows a writer could be placed on other nodes too. */
static Opinion judge_main(const Judge *judge)
{
    const PlanNode *root = judge->query->root;
    const PlanNode *reading = reading_part(root);
    Opinion opinion = judge_node(judge, reading, (Demand){0});
    for (const PlanNode *node = root; node != reading && node->kind != PLAN_WRITE;
         node = node->input) {
        Opinion beside = judge_beside_writer(judge, node);
        if (beside.verdict == VERDICT_CANNOT)
            opinion = compose(opinion, beside);
    }
    return opinion;
}

bool sizes_are_known(const QueryPlan *query)
{
    EACH(use, query->statistics) {
        if (use->version == 0)
            return false;
    }
    return query->statistics.count > 0;
}

static Judge judge_subqueries(Arena *arena, const QueryPlan *query, bool is_classic)
{
    Judge judge = {arena, query, !is_classic && sizes_are_known(query),
                   NEW_ARRAY(arena, Opinion, query->subqueries.count)};
    for (size_t i = 0; i < query->subqueries.count; i++)
        judge.subqueries[i] = judge_node(&judge, query->subqueries.items[i].root, (Demand){0});
    return judge;
}

Recommendation recommend(Arena *arena, const QueryPlan *query, bool is_classic)
{
    Judge judge = judge_subqueries(arena, query, is_classic);
    return (Recommendation){judge_main(&judge), judge.subqueries};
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

const char *distribution_verdict_name(Verdict verdict)
{
    static const char *const names[] = {"can", "should", "should-not", "cannot"};
    return names[verdict];
}

static void format_tree(Buffer *out, const Judge *judge, const PlanNode *node, Demand demand,
                        size_t depth)
{
    if (!node)
        return;
    buffer_format(out, "%-12s", distribution_verdict_name(judge_node(judge, node, demand).verdict));
    buffer_indent(out, depth);
    plan_node_format(out, judge->query, node);
    buffer_append_byte(out, '\n');
    EACH_INPUT(input, node)
        format_tree(out, judge, input, demand_on_inputs(node, demand), depth + 1);
}

/* EXPLAIN-7 */
void decision_format(Buffer *out, const QueryPlan *query, DistributionMode mode, bool is_classic)
{
    Opinion main = recommend(out->arena, query, is_classic).main;
    buffer_format(out, "%s%s under distsql = %s: %s (%s), decided by ",
                  reading_part(query->root) == query->root ? "" : "reading is ",
                  verdict_distributes(main.verdict, mode) ? "distributed" : "local",
                  distribution_mode_name(mode), distribution_verdict_name(main.verdict),
                  main.reason);
    plan_node_format(out, query, main.node);
    buffer_append_byte(out, '\n');
}

void recommendation_format(Buffer *out, const QueryPlan *query, DistributionMode mode,
                           bool is_classic)
{
    Judge judge = judge_subqueries(out->arena, query, is_classic);
    decision_format(out, query, mode, is_classic);
    format_tree(out, &judge, query->root, (Demand){0}, 0);
    for (size_t i = 0; i < query->subqueries.count; i++) {
        const PlanNode *root = query->subqueries.items[i].root;
        if (root)
            buffer_format(out, "subquery %zu\n", i + 1);
        format_tree(out, &judge, root, (Demand){0}, 0);
    }
}
