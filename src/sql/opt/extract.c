/* OPT-28: which columns are still read above an operator is known only once the plan is chosen. */
#include "sql/opt/extract.h"

#include "sql/opt/columns.h"
#include "sql/opt/conjunct.h"
#include "sql/opt/operator.h"

static PlanNode *new_node(const Memo *memo, PlanKind kind, const Winner *winner)
{
    PlanNode *node = NEW(memo->arena, PlanNode);
    node->kind = kind;
    node->ordering = winner->required.ordering;
    node->is_correlated = memo->is_extracting_correlated && !group_runs_once(winner->group);
    node->is_correlated |= winner->group->is_correlated;
    node->estimated_rows = winner->group->rows;
    node->cost = winner->true_cost;
    return node;
}

PlanNode *extract_at_least(const Memo *memo, const Winner *winner, Bitset needed)
{
    PlanKind kind = winner->member ? winner->member->kind : PLAN_SORT;
    PlanNode *node = new_node(memo, kind, winner);
    needed = columns_with_ordering(memo->arena, needed, winner->required.ordering);
    operator_class(kind)->extract(memo, winner, needed, node);
    return node;
}

const PlanNode *extract_plan(const Memo *memo, const Winner *winner, Bitset needed)
{
    needed = columns_with_ordering(memo->arena, needed, winner->required.ordering);
    const PlanNode *input = extract_at_least(memo, winner, needed);
    if (input->columns.count == bitset_count(needed) || input->kind == PLAN_WRITE)
        return input;

    PlanNode *render = new_node(memo, PLAN_RENDER, winner);
    render->input = input;
    render->columns = columns_kept(memo->arena, input->columns, needed);
    EACH(column, render->columns)
        APPEND(memo->arena, &render->expressions, memo_column_expr(memo, *column));
    return render;
}

const PlanNode *extract_side(const Memo *memo, const Winner *side, Bitset needed)
{
    return extract_plan(memo, side, bitset_intersection(memo->arena, needed, side->group->columns));
}

Bitset extract_condition(Arena *arena, ConjunctList conjuncts, Bitset needed, PlanNode *node)
{
    node->condition = conjuncts_condition(arena, conjuncts);
    return conjuncts_columns(arena, needed, conjuncts);
}

void extract_fetch(const Memo *memo, const Operator *fetch, Bitset needed, PlanNode *node)
{
    for (uint32_t i = 0; i < fetch->table_ids.count; i++) {
        if (bitset_contains(needed, fetch->table_ids.items[i])) {
            APPEND(memo->arena, &node->fetched, fetch->table_ids.items[i]);
            APPEND(memo->arena, &node->table_columns, i);
        }
    }
    node->table = fetch->table;
    node->index = fetch->index;
}
