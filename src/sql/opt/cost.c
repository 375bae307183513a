#include "sql/opt/cost.h"

#include "sql/catalog/keys.h"
#include "sql/opt/estimate.h"

/* Whole numbers, so that plans that do the same work in another order tie exactly. */
enum {
    READ_COST = 100,   /* the next row of an index */
    LOOKUP_COST = 400, /* a row by its key */
    SPAN_COST = 100,
    BUILD_COST = 4, /* a row into a hash table */
    PROBE_COST = 2,
    COMPARE_COST = 2,
};

static double scan_cost(Arena *arena, const Group *group, const Operator *scan)
{
    bool is_primary = scan->index == table_primary_index(scan->table);
    size_t width = is_primary ? scan->table->columns.count
                              : index_full_key(arena, scan->table, scan->index).count;
    return group->rows * (double)(READ_COST + width) +
           (double)MAX(scan->spans.count, 1) * SPAN_COST;
}

/* For one row. */
static double evaluation_cost(const Operator *member)
{
    double cost = 0;
    EACH(conjunct, member->conjuncts)
        cost += (*conjunct)->expr->size;
    EACH(expr, member->expressions)
        cost += (*expr)->size - 1;
    return cost;
}

static double join_cost(const Memo *memo, const Operator *join)
{
    return join->input->rows * PROBE_COST + join->right->rows * BUILD_COST +
           estimate_key_matches(memo, join) * (1 + evaluation_cost(join));
}

double member_cost(const Memo *memo, const Group *group, const Operator *member)
{
    switch (member->kind) {
    case PLAN_SCAN:
        return scan_cost(memo->arena, group, member);
    case PLAN_INDEX_JOIN:
        return group->rows * LOOKUP_COST;
    case PLAN_FILTER:
    case PLAN_RENDER:
        return member->input->rows * evaluation_cost(member);
    case PLAN_HASH_JOIN:
        return join_cost(memo, member);
    case PLAN_GROUP:
        return member->input->rows * (double)(BUILD_COST + member->aggregates.count);
    default:
        return group->rows;
    }
}

double sort_cost(const Group *group)
{
    double passes = 1;
    for (uint64_t rows = (uint64_t)group->rows; rows > 1; rows /= 2)
        passes++;
    return (group->rows + 1) * passes * COMPARE_COST;
}
