/* Joins. The normal form of each is a hash join with no keys, which tries every pair. */
#include "sql/opt/columns.h"
#include "sql/opt/conjunct.h"
#include "sql/opt/cost.h"
#include "sql/opt/estimate.h"
#include "sql/opt/extract.h"
#include "sql/opt/operator.h"
#include "sql/opt/plan_format.h"

/* An anti join that is guessed to give nothing makes any plan above it look free. */
#define LEAST_UNMATCHED_SHARE 0.1

static uint64_t multiply_bounds(uint64_t left, uint64_t right)
{
    return right > 0 && left > UNBOUNDED_ROWS / right ? UNBOUNDED_ROWS : left * right;
}

static void derive_row_bounds(const Operator *join, Group *group)
{
    const JoinTraits *traits = &join_traits[join->join];
    if (join->join != JOIN_FULL)
        group->max_rows = 1;
    for (JoinSide side = 0; side < SIDE_COUNT; side++) {
        const Group *input = INPUT_AT(join, side);
        if (traits->keeps_unmatched[side] && traits->keeps_matched)
            group->min_rows = MAX(group->min_rows, input->min_rows);
        if (!join_never_repeats(join->join, !side))
            group->max_rows = multiply_bounds(
                group->max_rows, MAX(input->max_rows, (uint64_t)join_pads(join->join, side)));
    }
}

static void derive_join(Memo *memo, const Operator *join, Group *group)
{
    Arena *arena = memo->arena;
    const JoinTraits *traits = &join_traits[join->join];
    for (JoinSide side = 0; side < SIDE_COUNT; side++) {
        const Group *input = INPUT_AT(join, side);
        if (!traits->shows[side])
            continue;
        group->columns = bitset_union(arena, group->columns, input->columns);
        if (join_pads(join->join, side))
            group->padded = bitset_union(arena, group->padded, input->columns);
        else
            group->not_null = bitset_union(arena, group->not_null, input->not_null);
    }
    if (!traits->keeps_unmatched[LEFT_SIDE] && !traits->keeps_unmatched[RIGHT_SIDE])
        group->not_null = conjuncts_not_null(arena, group->not_null, join->conjuncts);
    derive_row_bounds(join, group);
}

/* A padded row is null throughout, and so may agree with a real one whose `from` is null. */
static void add_padded(const Memo *memo, Dependencies *dependencies, Group *side)
{
    EACH(each, group_dependencies(memo, side)->list) {
        Dependency dependency = *each;
        dependency.is_lax |= !bitset_intersects(dependency.from, side->not_null);
        if (!bitset_is_empty(dependency.from))
            dependencies_append(memo->arena, dependencies, dependency);
    }
}

static Dependencies depend_on_sides(const Memo *memo, const Operator *join)
{
    if (join->join == JOIN_FULL)
        return (Dependencies){0};
    JoinSide whole = join_follows_left(join->join) ? LEFT_SIDE : RIGHT_SIDE;
    Dependencies dependencies = dependencies_of_input(memo, INPUT_AT(join, whole));
    if (!join_traits[join->join].shows[!whole])
        return dependencies;

    Group *other = INPUT_AT(join, !whole);
    const Dependencies *of_other = group_dependencies(memo, other);
    if (join->join == JOIN_INNER) {
        dependencies_add_equalities(memo->arena, &dependencies, join->conjuncts);
        EACH(dependency, of_other->list)
            dependencies_append(memo->arena, &dependencies, *dependency);
    } else {
        add_padded(memo, &dependencies, other);
    }
    if (!join_never_repeats(join->join, whole) && !join_matches_one(memo, join, !whole)) {
        dependencies.has_key &= of_other->has_key;
        dependencies.key = bitset_union(memo->arena, dependencies.key, of_other->key);
    }
    return dependencies;
}

/* OPT-71: the share of a side's rows that match something. */
static double matched_share(const Memo *memo, const Operator *join, JoinSide side)
{
    const Group *own = INPUT_AT(join, side);
    const Group *other = INPUT_AT(join, !side);
    double share = MIN(other->rows * estimate_pairs(memo, own, other, join->conjuncts), 1);
    EACH(conjunct, join->conjuncts) {
        Equality equality;
        if (!conjunct_equates(*conjunct, own, other, &equality))
            continue;
        double wanted = estimate_distinct_in(memo, own, equality.sides[LEFT_SIDE]);
        double offered = estimate_distinct_in(memo, other, equality.sides[RIGHT_SIDE]);
        share = MIN(share, offered / wanted);
    }
    return share;
}

static double estimate_join(const Memo *memo, const Operator *join)
{
    const JoinTraits *traits = &join_traits[join->join];
    double rows = join->input->rows * join->right->rows *
                  estimate_pairs(memo, join->input, join->right, join->conjuncts);
    for (JoinSide side = 0; side < SIDE_COUNT; side++) {
        double own = INPUT_AT(join, side)->rows;
        if (!traits->shows[!side]) {
            double matched = matched_share(memo, join, side);
            return own *
                   (traits->keeps_matched ? matched : MAX(1 - matched, LEAST_UNMATCHED_SHARE));
        }
        if (join_pads(join->join, !side))
            rows = join_never_repeats(join->join, side) ? own : MAX(rows, own);
    }
    return rows;
}

/* Of testing the pairs that agree on the keys, of which there are at least the join's own rows. */
static double pairing_cost(const Memo *memo, const Group *group, const Operator *join)
{
    double pairs = join->input->rows * join->right->rows;
    for (size_t i = 0; i < join->keys.count; i++) {
        double left =
            estimate_distinct_in(memo, join->input, memo_column_expr(memo, join->keys.items[i]));
        double right = estimate_distinct_in(memo, join->right,
                                            memo_column_expr(memo, join->right_keys.items[i]));
        pairs /= MAX(left, right);
    }
    if (join->conjuncts.count == 0 && join->keys.count > 0)
        return group->rows;
    return estimate_whole(pairs) * (1 + cost_of_expressions(memo, join));
}

static double hash_join_cost(const Memo *memo, const Group *group, const Operator *join)
{
    return join->input->rows * PROBE_COST + join->right->rows * BUILD_COST +
           cost_rounds(group) * pairing_cost(memo, group, join);
}

/* Fills in what all joins have, and adds what the join itself reads to `needed`. */
static Bitset extract_pairing(const Memo *memo, const Operator *join, Bitset needed, PlanNode *node)
{
    node->join = join->join;
    node->keys = join->keys;
    node->right_keys = join->right_keys;
    node->input_ordering = join->ordering;
    needed = extract_condition(memo->arena, join->conjuncts, needed, node);
    needed = columns_with_list(memo->arena, needed, node->keys);
    return columns_with_list(memo->arena, needed, node->right_keys);
}

static void show_columns(Arena *arena, PlanNode *node, ColumnList right)
{
    ColumnList sides[SIDE_COUNT] = {node->input->columns, right};
    for (JoinSide side = 0; side < SIDE_COUNT; side++) {
        for (size_t i = 0; join_traits[node->join].shows[side] && i < sides[side].count; i++)
            APPEND(arena, &node->columns, sides[side].items[i]);
    }
}

static void extract_join(const Memo *memo, const Winner *winner, Bitset needed, PlanNode *node)
{
    needed = extract_pairing(memo, winner->member, needed, node);
    node->input = extract_side(memo, winner->inputs[LEFT_SIDE], needed);
    node->right = extract_side(memo, winner->inputs[RIGHT_SIDE], needed);
    show_columns(memo->arena, node, node->right->columns);
}

static void format_condition(Buffer *out, const QueryPlan *plan, const PlanNode *node)
{
    if (node->condition) {
        buffer_append_text(out, " on ");
        format_expr(out, plan, node->condition);
    }
}

static void format_join(Buffer *out, const QueryPlan *plan, const PlanNode *node)
{
    buffer_format(out, "%s %s", operator_class(node->kind)->name, join_traits[node->join].name);
    if (node->keys.count > 0) {
        format_columns(out, plan, node->keys);
        buffer_append_text(out, " =");
        format_columns(out, plan, node->right_keys);
    }
    format_condition(out, plan, node);
}

const OperatorClass hash_join_class = {
    .name = "hash-join",
    .derive = derive_join,
    .depend = depend_on_sides,
    .suggest = suggest_from_inputs,
    .estimate = estimate_join,
    .cost = hash_join_cost,
    .extract = extract_join,
    .format = format_join,
};

static double merge_join_cost(const Memo *memo, const Group *group, const Operator *join)
{
    double merging = (join->input->rows + join->right->rows) * COMPARE_COST;
    return cost_rounds(group) * (merging + pairing_cost(memo, group, join));
}

static bool provide_merged_ordering(Memo *memo, const Operator *join, Requirement wanted,
                                    Requirement *of_inputs)
{
    Ordering right = LIST_COPY(memo->arena, join->ordering);
    for (size_t i = 0; i < right.count; i++)
        right.items[i].column = join->right_keys.items[i];
    of_inputs[LEFT_SIDE].ordering = join->ordering;
    of_inputs[RIGHT_SIDE].ordering = right;
    if (wanted.ordering.count == 0)
        return true;
    return (join_follows_left(join->join) &&
            ordering_starts_with(join->ordering, wanted.ordering)) ||
           (join->join == JOIN_INNER && ordering_starts_with(right, wanted.ordering));
}

const OperatorClass merge_join_class = {
    .name = "merge-join",
    .is_pipelined = true,
    .cost = merge_join_cost,
    .provide = provide_merged_ordering,
    .extract = extract_join,
    .format = format_join,
};

static void fingerprint_lookup(Buffer *out, const Operator *join)
{
    fingerprint_number(out, join->table_ids.items[0]);
    fingerprint_number(out, join->index->id);
}

static double lookup_join_cost(const Memo *memo, const Group *group, const Operator *join)
{
    double for_each = cost_of_reading(memo->arena, join->table, join->index) + 1 +
                      cost_of_expressions(memo, join);
    bool is_covered = true;
    EACH(column, join->columns)
        is_covered &=
            index_holds_column(join->table, join->index, memo->facts.items[*column].position);
    double found =
        join->input->rows * estimate_table_rows(memo, join->table) * join->span_selectivity;
    double fetching = estimate_whole(found) * (for_each + (is_covered ? 0 : LOOKUP_COST));
    return cost_rounds(group) * (join->input->rows * LOOKUP_COST + fetching);
}

static void extract_lookup_join(const Memo *memo, const Winner *winner, Bitset needed,
                                PlanNode *node)
{
    needed = extract_pairing(memo, winner->member, needed, node);
    node->input = extract_side(memo, winner->inputs[LEFT_SIDE], needed);
    extract_fetch(memo, winner->member, needed, node);
    show_columns(memo->arena, node, node->fetched);
}

static void format_lookup_join(Buffer *out, const QueryPlan *plan, const PlanNode *node)
{
    buffer_format(out, "lookup-join %s %s@%s", join_traits[node->join].name, node->table->name,
                  node->index->name);
    format_columns(out, plan, node->fetched);
    buffer_append_text(out, " by");
    format_columns(out, plan, node->keys);
    format_condition(out, plan, node);
}

const OperatorClass lookup_join_class = {
    .name = "lookup-join",
    .is_pipelined = true,
    .fingerprint = fingerprint_lookup,
    .cost = lookup_join_cost,
    .provide = provide_input_ordering,
    .extract = extract_lookup_join,
    .format = format_lookup_join,
};
