#include "sql/opt/cost.h"

double cost_of_expressions(const Operator *member)
{
    double cost = 0;
    EACH(conjunct, member->conjuncts)
        cost += (*conjunct)->expr->size;
    EACH(expr, member->expressions)
        cost += (*expr)->size - 1;
    return cost;
}

double cost_of_evaluating_input(const Memo *memo, const Group *group, const Operator *member)
{
    (void)memo;
    (void)group;
    return member->input->rows * cost_of_expressions(member);
}

double cost_of_sorting(double rows, double kept)
{
    double passes = 1;
    for (uint64_t left = (uint64_t)kept; left > 1; left /= 2)
        passes++;
    return (rows + 1) * passes * COMPARE_COST;
}
