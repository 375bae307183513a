#include "sql/opt/optimize.h"

#include "sql/opt/build.h"
#include "sql/opt/columns.h"
#include "sql/opt/extract.h"
#include "sql/opt/search.h"

static Error *optimize_relation(Memo *memo, const Relation *relation, ColumnList output,
                                Ordering ordering, const PlanNode **root)
{
    Bitset needed = columns_of_list(memo->arena, output);
    needed = columns_with_ordering(memo->arena, needed, ordering);
    Group *group = NULL;
    TRY(memo_build(memo, relation, needed, &group));
    *root = extract_plan(memo, search(memo, group, ordering), needed);
    return NULL;
}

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
static Error *optimize_subqueries(Memo *memo, const BoundQuery *query, QueryPlan *plan)
{
    EACH(subquery, query->subqueries) {
        APPEND(memo->arena, &plan->subqueries,
               {.kind = subquery->kind, .is_correlated = subquery->is_correlated});
    }
    bool *is_used = NEW_ARRAY(memo->arena, bool, query->subqueries.count);
    mark_subqueries(plan->root, is_used);
    for (size_t i = query->subqueries.count; i-- > 0;) {
        if (!is_used[i])
            continue;
        const BoundSubquery *subquery = &query->subqueries.items[i];
        const PlanNode **root = &plan->subqueries.items[i].root;
        ColumnList output =
            subquery->kind == EXPR_EXISTS ? (ColumnList){0} : subquery->relation->columns;
        plan->subqueries.items[i].columns = output;
        TRY(optimize_relation(memo, subquery->relation, output, (Ordering){0}, root));
        mark_subqueries(*root, is_used);
    }
    return NULL;
}

Error *optimize_query(Arena *arena, const BoundQuery *query, QueryPlan *plan)
{
    Memo memo = memo_create(arena, query->columns);
    *plan = (QueryPlan){.output = query->output};
    TRY(optimize_relation(&memo, query->relation, query->output, query->ordering, &plan->root));
    TRY(optimize_subqueries(&memo, query, plan));
    plan->columns = memo.columns;
    plan->fired_rules = memo.fired_rules;
    return NULL;
}
