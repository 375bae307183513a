#include "sql/opt/estimate.h"

#define MAX_ROWS 1e18
#define DEFAULT_TABLE_ROWS 1000.0
#define DEFAULT_DISTINCT_COUNT 100.0
#define NULL_SELECTIVITY 0.1
#define UNKNOWN_SELECTIVITY 0.25

/* OPT-3: the nearest, without libm. No product of two overflows, and costs add up exactly. */
static double whole_count(double count)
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
static double expression_distinct(const Memo *memo, const Expr *expr)
{
    if (expr->kind == EXPR_COLUMN)
        return estimate_distinct(memo, expr->index);
    double count = 1;
    EACH(argument, expr->arguments)
        count = whole_count(count * expression_distinct(memo, *argument));
    return count;
}

static double comparison_selectivity(const Memo *memo, const Expr *comparison)
{
    double left = expression_distinct(memo, comparison->arguments.items[0]);
    double right = expression_distinct(memo, comparison->arguments.items[1]);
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
    double share = item_count / expression_distinct(memo, in->arguments.items[0]);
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

static double table_rows(const TableDescriptor *table)
{
    return table->has_statistics ? (double)table->row_count : DEFAULT_TABLE_ROWS;
}

static double filtered_rows(double rows, ConjunctList conjuncts)
{
    EACH(conjunct, conjuncts)
        rows *= (*conjunct)->selectivity;
    return rows;
}

double estimate_key_matches(const Memo *memo, const Operator *join)
{
    double pairs = join->input->rows * join->right->rows;
    for (size_t i = 0; i < join->keys.count; i++) {
        double left = estimate_distinct(memo, join->keys.items[i]);
        double right = estimate_distinct(memo, join->right_keys.items[i]);
        pairs /= MAX(left, right);
    }
    return whole_count(pairs);
}

/* From the normal form, which has no keys. */
static double join_rows(const Operator *join)
{
    double rows = filtered_rows(join->input->rows * join->right->rows, join->conjuncts);
    if (join_pads_right(join->join))
        rows = MAX(rows, join->input->rows);
    if (join_pads_left(join->join))
        rows = MAX(rows, join->right->rows);
    return rows;
}

static double grouped_rows(const Memo *memo, const Operator *grouping)
{
    double rows = 1;
    EACH(key, grouping->keys)
        rows = whole_count(rows * estimate_distinct(memo, *key));
    return MIN(rows, grouping->input->rows);
}

static double fractional_rows(const Memo *memo, const Operator *member)
{
    switch (member->kind) {
    case PLAN_SCAN:
        return table_rows(member->table) * (member->spans.count ? member->span_selectivity : 1);
    case PLAN_FILTER:
        return filtered_rows(member->input->rows, member->conjuncts);
    case PLAN_HASH_JOIN:
        return join_rows(member);
    case PLAN_GROUP:
        return grouped_rows(memo, member);
    case PLAN_LIMIT:
        return MIN(member->input->rows - (double)member->offset, (double)member->limit);
    default:
        return member->input->rows;
    }
}

/* OPT-2 */
double estimate_rows(const Memo *memo, const Operator *member)
{
    if (member->kind == PLAN_VALUES)
        return (double)member->rows.count;
    return whole_count(fractional_rows(memo, member));
}

static double stored_distinct(const TableDescriptor *table, uint32_t position)
{
    EACH(index, table->indexes) {
        if (index->is_unique && index->keys.count == 1 && index->keys.items[0].column == position)
            return table_rows(table);
    }
    if (!table->has_statistics)
        return DEFAULT_DISTINCT_COUNT;
    return (double)table->columns.items[position].distinct_count;
}

/* The first group to make a column speaks for it; later ones are filtered forms of that one. */
static void record_distinct(Memo *memo, ColumnId column, double count)
{
    if (memo->facts.items[column].distinct_count == 0)
        memo->facts.items[column].distinct_count = whole_count(count);
}

void estimate_new_columns(Memo *memo, const Group *group)
{
    const Operator *member = group_normal_form(group);
    for (uint32_t i = 0; i < member->table_ids.count; i++) {
        if (bitset_contains(group->columns, member->table_ids.items[i]))
            record_distinct(memo, member->table_ids.items[i], stored_distinct(member->table, i));
    }
    for (size_t i = 0; i < member->expressions.count; i++) {
        double count = expression_distinct(memo, member->expressions.items[i]);
        record_distinct(memo, member->columns.items[i], MIN(count, group->rows));
    }
    EACH(column, member->columns)
        record_distinct(memo, *column, group->rows);
    EACH(aggregate, member->aggregates)
        record_distinct(memo, aggregate->result, group->rows);
}
