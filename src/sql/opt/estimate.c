#include "sql/opt/estimate.h"

#define MAX_ROWS 1e18
#define DEFAULT_TABLE_ROWS 1000.0
#define DEFAULT_DISTINCT_COUNT 100.0
#define NULL_SELECTIVITY 0.1
#define UNKNOWN_SELECTIVITY 0.25

/* OPT-3: the nearest, without libm. No product of two overflows, and costs add up exactly. */
double estimate_whole(double count)
{
    if (count >= MAX_ROWS)
        return MAX_ROWS;
    return count < 1 ? 1 : (double)((uint64_t)(2 * count + 1) >> 1U);
}

double estimate_distinct(const Memo *memo, ColumnId column)
{
    return MAX(memo->facts.items[column].distinct_count, 1);
}

/* As if the columns varied independently. An outer value is constant while a subquery runs. */
double estimate_expression_distinct(const Memo *memo, const Expr *expr)
{
    if (expr->kind == EXPR_COLUMN)
        return estimate_distinct(memo, expr->index);
    double count = 1;
    EACH(argument, expr->arguments)
        count = estimate_whole(count * estimate_expression_distinct(memo, *argument));
    return count;
}

static double comparison_selectivity(const Memo *memo, const Expr *comparison)
{
    double left = estimate_expression_distinct(memo, comparison->arguments.items[0]);
    double right = estimate_expression_distinct(memo, comparison->arguments.items[1]);
    double equal = 1 / MAX(left, right);
    switch (comparison->comparison) {
    case COMPARE_EQUAL:
    case COMPARE_NOT_DISTINCT:
        return equal;
    case COMPARE_NOT_EQUAL:
    case COMPARE_DISTINCT:
        return 1 - equal;
    default:
        return BOUND_SELECTIVITY;
    }
}

static double membership_selectivity(const Memo *memo, const Expr *in)
{
    double item_count = (double)(in->arguments.count - 1);
    double share = item_count / estimate_expression_distinct(memo, in->arguments.items[0]);
    return MIN(share, 1);
}

/* The share of rows for which all the operands are true, or else for which none is. */
static double unanimous_share(const Memo *memo, ExprList operands, bool truth)
{
    double share = 1;
    EACH(operand, operands) {
        double selectivity = estimate_selectivity(memo, *operand);
        share *= truth ? selectivity : 1 - selectivity;
    }
    return share;
}

double estimate_selectivity(const Memo *memo, const Expr *condition)
{
    switch (condition->kind) {
    case EXPR_COMPARE:
        return comparison_selectivity(memo, condition);
    case EXPR_IN:
        return membership_selectivity(memo, condition);
    case EXPR_IS_NULL:
        return NULL_SELECTIVITY;
    case EXPR_AND:
        return unanimous_share(memo, condition->arguments, true);
    case EXPR_OR:
        return 1 - unanimous_share(memo, condition->arguments, false);
    case EXPR_NOT:
        return unanimous_share(memo, condition->arguments, false);
    default:
        return UNKNOWN_SELECTIVITY;
    }
}

double estimate_table_rows(const TableDescriptor *table)
{
    return table->has_statistics ? (double)table->row_count : DEFAULT_TABLE_ROWS;
}

double estimate_conjuncts(const Memo *memo, ConjunctList conjuncts)
{
    (void)memo;
    double share = 1;
    EACH(conjunct, conjuncts)
        share *= (*conjunct)->selectivity;
    return share;
}

double estimate_key_matches(const Memo *memo, const Operator *join)
{
    double pairs = join->input->rows * join->right->rows;
    for (size_t i = 0; i < join->keys.count; i++) {
        double left = estimate_distinct(memo, join->keys.items[i]);
        double right = estimate_distinct(memo, join->right_keys.items[i]);
        pairs /= MAX(left, right);
    }
    return estimate_whole(pairs);
}

static double stored_distinct(const TableDescriptor *table, uint32_t position)
{
    EACH(index, table->indexes) {
        if (index->is_unique && index->keys.count == 1 && index->keys.items[0].column == position)
            return estimate_table_rows(table);
    }
    if (!table->has_statistics)
        return DEFAULT_DISTINCT_COUNT;
    return (double)table->columns.items[position].distinct_count;
}

/* The first group to make a column speaks for it; later ones are filtered forms of that one. */
void estimate_record_distinct(Memo *memo, ColumnId column, double count)
{
    if (memo->facts.items[column].distinct_count == 0)
        memo->facts.items[column].distinct_count = estimate_whole(count);
}

void estimate_table_columns(Memo *memo, const TableDescriptor *table, ColumnList ids)
{
    for (uint32_t i = 0; i < ids.count; i++)
        estimate_record_distinct(memo, ids.items[i], stored_distinct(table, i));
}
