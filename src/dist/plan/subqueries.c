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
