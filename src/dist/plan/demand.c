#include "dist/plan/demand.h"

double demand_rows_read(Demand demand, double rows)
{
    return demand.is_limited ? MIN(demand.rows, rows) : rows;
}

/* PLAN-2 */
Demand demand_on_inputs(const PlanNode *node, Demand demand)
{
    switch (node->kind) {
    case PLAN_LIMIT:
        if (node->limit != NO_LIMIT) {
            demand.rows = demand_rows_read(demand, (double)node->limit);
            demand.is_limited = true;
        }
        demand.rows += (double)node->offset;
        return demand;
    case PLAN_FETCH:
        demand.is_limited = true;
        demand.rows = node->input->estimated_rows;
        return demand;
    case PLAN_FILTER:
        demand.is_filtered = true;
        demand.has_soft_limit = demand.is_limited;
        /* fall through */
    case PLAN_LOOKUP_JOIN:
        demand.rows =
            MIN(demand.rows / MAX(node->estimated_rows, 1), 1) * node->input->estimated_rows;
        return demand;
    case PLAN_UNION_ALL:
    case PLAN_PROJECT_SET:
    case PLAN_RENDER:
    case PLAN_INDEX_JOIN:
        return demand;
    default:
        return (Demand){0};
    }
}
