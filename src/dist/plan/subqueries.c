#include "dist/plan/subqueries.h"

typedef struct Search {
    Arena *arena;
    bool wants_correlated;
    Bitset found;
} Search;

static void search_list(Search *search, ExprList expressions);

static void search_expr(Search *search, const Expr *expr)
{
    if (expr_is_subquery(expr) && expr_is_correlated_subquery(expr) == search->wants_correlated)
        search->found = bitset_with(search->arena, search->found, expr->index);
    search_list(search, expr->arguments);
}

static void search_list(Search *search, ExprList expressions)
{
    EACH(expr, expressions)
        search_expr(search, *expr);
}

static Bitset search_node(Search search, const PlanNode *node)
{
    if (node->condition)
        search_expr(&search, node->condition);
    search_list(&search, node->expressions);
    EACH(row, node->rows)
        search_list(&search, *row);
    return search.found;
}

Bitset correlated_subqueries_of(Arena *arena, const PlanNode *node)
{
    return search_node((Search){.arena = arena, .wants_correlated = true}, node);
}

Bitset uncorrelated_subqueries_of(Arena *arena, const PlanNode *node)
{
    return search_node((Search){.arena = arena}, node);
}

/* Of the calls of uncorrelated subqueries in a statement. */
typedef struct Tally {
    Arena *arena;
    size_t *caller_counts; /* by subquery */
    Bitset of_main_filters;
    bool has_write;
} Tally;

static void tally_calls(Tally *tally, const PlanNode *node, bool is_main)
{
    Bitset called = uncorrelated_subqueries_of(tally->arena, node);
    EACH_BIT(subquery, called)
        tally->caller_counts[subquery]++;
    if (is_main && node->kind == PLAN_FILTER &&
        bitset_is_empty(correlated_subqueries_of(tally->arena, node)))
        tally->of_main_filters = bitset_union(tally->arena, tally->of_main_filters, called);
    tally->has_write |= node->kind == PLAN_WRITE;
    EACH_INPUT(input, node)
        tally_calls(tally, input, is_main);
}

Bitset subqueries_of_one_filter(Arena *arena, const QueryPlan *query)
{
    Bitset found = {0};
    if (query->subqueries.count == 0)
        return found;
    Tally tally = {arena, .caller_counts = NEW_ARRAY(arena, size_t, query->subqueries.count)};
    tally_calls(&tally, query->root, true);
    EACH(subquery, query->subqueries) {
        if (subquery->root)
            tally_calls(&tally, subquery->root, false);
    }
    EACH_BIT(number, tally.of_main_filters) {
        const SubqueryPlan *subquery = &query->subqueries.items[number];
        if (!tally.has_write && tally.caller_counts[number] == 1 &&
            subquery->kind == EXPR_SCALAR_SUBQUERY && !subquery->is_volatile)
            found = bitset_with(arena, found, number);
    }
    return found;
}

bool is_volatile_in(const QueryPlan *query, const Expr *expr)
{
    if (expr_is_correlated_subquery(expr) && query->subqueries.items[expr->index].is_volatile)
        return true;
    for (size_t i = 0; query->subqueries.count > 0 && i < expr->arguments.count; i++) {
        if (is_volatile_in(query, expr->arguments.items[i]))
            return true;
    }
    return expr->volatility == VOLATILE;
}
