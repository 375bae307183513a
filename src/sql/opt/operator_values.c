/* Rows that are written out. */
#include "sql/opt/columns.h"
#include "sql/opt/cost.h"
#include "sql/opt/estimate.h"
#include "sql/opt/extract.h"
#include "sql/opt/operator.h"
#include "sql/opt/plan_format.h"
#include "sql/opt/traits.h"

static void fingerprint_values(Buffer *out, const Operator *values)
{
    fingerprint_number(out, values->rows.count);
}

static void derive_values(Memo *memo, const Operator *values, Group *group)
{
    derive_own_columns(memo, values, group);
    group->min_rows = group->max_rows = values->rows.count;
    for (size_t i = 0; i < values->columns.count; i++) {
        size_t row = 0;
        while (row < values->rows.count &&
               is_never_null(values->rows.items[row].items[i], (Bitset){0}))
            row++;
        if (row == values->rows.count)
            group->not_null = bitset_with(memo->arena, group->not_null, values->columns.items[i]);
    }
}

static double estimate_values(const Memo *memo, const Operator *values)
{
    (void)memo;
    return (double)values->rows.count;
}

static void extract_values(const Memo *memo, const Winner *winner, Bitset needed, PlanNode *node)
{
    const Operator *values = winner->member;
    node->columns = values->rows.count > 0 ? values->columns : columns_listed(memo->arena, needed);
    node->rows = values->rows;
}

static void format_values(Buffer *out, const QueryPlan *plan, const PlanNode *node)
{
    buffer_append_text(out, "values");
    format_columns(out, plan, node->columns);
    buffer_append_text(out, node->rows.count > 0 ? " =" : " empty");
    for (size_t i = 0; i < MIN(node->rows.count, MAX_ITEMS_SHOWN); i++) {
        buffer_append_text(out, " (");
        for (size_t j = 0; j < node->columns.count; j++) {
            buffer_append_text(out, j > 0 ? ", " : "");
            format_expr(out, plan, node->rows.items[i].items[j]);
        }
        buffer_append_text(out, ")");
    }
    format_omitted(out, node->rows.count);
}

const OperatorClass values_class = {
    .name = "values",
    .fingerprint = fingerprint_values,
    .derive = derive_values,
    .estimate = estimate_values,
    .extract = extract_values,
    .format = format_values,
};
