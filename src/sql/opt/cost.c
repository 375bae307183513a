#include "sql/opt/cost.h"

#include "sql/catalog/keys.h"

/* A guess, by which look-ups win from about the size at which a table passes the default budget. */
enum {
    ROUNDS_OF_RECURSION = 5000
};

double cost_of_reading(Arena *arena, const TableDescriptor *table, const IndexDescriptor *index)
{
    bool is_primary = index == table_primary_index(table);
    size_t width = is_primary ? table->columns.count : index_full_key(arena, table, index).count;
    return (double)(READ_COST + width);
}

double cost_of_expressions(const Memo *memo, const Operator *member)
{
    double cost = operator_traits(memo, member).subquery_rows * BUILD_COST;
    EACH(conjunct, member->conjuncts)
        cost += (*conjunct)->expr->size;
    EACH(expr, member->expressions)
        cost += (*expr)->size - 1;
    return cost;
}

double cost_of_evaluating_input(const Memo *memo, const Group *group, const Operator *member)
{
    (void)group;
    return member->input->rows * cost_of_expressions(memo, member);
}

/* OPT-94 */
double cost_rounds(const Group *group)
{
    if (!group->is_correlated)
        return 1;
    const Operator *form = group_normal_form(group);
    double rounds = form->kind == PLAN_WORK_TABLE ? ROUNDS_OF_RECURSION : 1;
    EACH_INPUT(input, form) {
        if (rounds == 1)
            rounds = cost_rounds(input);
    }
    return rounds;
}

double cost_of_sorting(double rows, double kept)
{
    double passes = 1;
    for (uint64_t left = (uint64_t)kept; left > 1; left /= 2)
        passes++;
    return (rows + 1) * passes * COMPARE_COST;
}
