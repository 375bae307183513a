/* Exploration of joins that look each left row up in an index, instead of reading the table. */
#include "sql/opt/conjunct.h"
#include "sql/opt/cost.h"
#include "sql/opt/estimate.h"
#include "sql/opt/rule.h"

enum {
    MAX_LOOKUP_CONJUNCTS = 256 /* each key column of each index is sought among them */
};

/* What the conjunct holds the column equal to, if the left row alone can tell; or NULL. */
static const Expr *value_sought(const Conjunct *conjunct, ColumnId column, const Group *left)
{
    for (size_t i = 0; conjunct->is_equality && conjunct_is_plain(conjunct) && i < SIDE_COUNT;
         i++) {
        const Expr *operand = conjunct->expr->arguments.items[i];
        if (operand->kind == EXPR_COLUMN && operand->index == column &&
            bitset_is_subset(conjunct->operand_columns[!i], left->columns))
            return conjunct->expr->arguments.items[!i];
    }
    return NULL;
}

/* Takes the first conjunct that gives the column a value out of the list. */
static const Expr *take_value(Arena *arena, ConjunctList *conjuncts, ColumnId column,
                              const Group *left)
{
    for (size_t i = 0; i < conjuncts->count; i++) {
        const Expr *value = value_sought(conjuncts->items[i], column, left);
        if (!value)
            continue;
        ConjunctList before = {.items = conjuncts->items, .count = i};
        ConjunctList after = {.items = conjuncts->items + i + 1, .count = conjuncts->count - i - 1};
        *conjuncts = conjuncts_joined(arena, before, after);
        return value;
    }
    return NULL;
}

/* OPT-71: as in a join, a composite key is taken to find one row rather than none. */
static double share_found(const Memo *memo, const Operator *lookup, double share)
{
    double one_row = 1 / MAX(estimate_table_rows(memo, lookup->table), 1);
    bool is_whole_key = lookup->index->is_unique && lookup->keys.count == lookup->index->keys.count;
    return is_whole_key ? one_row : MAX(share, one_row);
}

static void look_up_in_index(Memo *memo, Group *group, Operator lookup)
{
    ExprList values = {0};
    bool reads_left = false;
    double share = 1;
    EACH(key, lookup.index->keys) {
        ColumnId column = lookup.table_ids.items[key->column];
        const Expr *value = take_value(memo->arena, &lookup.conjuncts, column, lookup.input);
        if (!value)
            break;
        APPEND(memo->arena, &values, value);
        reads_left |= expr_contains(value, EXPR_COLUMN);
        share /= estimate_distinct(memo, column);
    }
    if (!reads_left)
        return;
    EACH(value, values)
        APPEND(memo->arena, &lookup.keys,
               normalize_computed_column(memo, &lookup.input, "key", *value));
    lookup.span_selectivity = share_found(memo, &lookup, share);
    memo_add_member(memo, group, &lookup);
}

/* OPT-94: of subplans, only a recursion's is costed for all its runs. */
static bool may_look_up(const Group *group, const Operator *join)
{
    return group_runs_once(group) || (cost_rounds(join->input) > 1 && !join->right->is_correlated &&
                                      !group->traits.is_volatile);
}

/* OPT-61 */
static void join_by_lookup(Memo *memo, Group *group, const Operator *join)
{
    const Operator *filter = group_normal_form(join->right);
    const Operator *scan = filter->kind == PLAN_FILTER ? group_normal_form(filter->input) : filter;
    if (join->keys.count > 0 || !join_follows_left(join->join) || !may_look_up(group, join) ||
        !is_whole_table_scan(scan) ||
        join->conjuncts.count + filter->conjuncts.count > MAX_LOOKUP_CONJUNCTS)
        return;
    Operator lookup = *scan;
    lookup.kind = PLAN_LOOKUP_JOIN;
    lookup.join = join->join;
    lookup.input = join->input;
    lookup.conjuncts = conjuncts_joined(memo->arena, filter->conjuncts, join->conjuncts);
    if (operator_traits(memo, &lookup).has_correlated_subquery)
        return;
    EACH(index, scan->table->indexes) {
        lookup.index = index;
        look_up_in_index(memo, group, lookup);
    }
}

const ExplorationRule lookup_join_rules[] = {
    {"join-by-lookup", ON(PLAN_HASH_JOIN), join_by_lookup},
    {0},
};
