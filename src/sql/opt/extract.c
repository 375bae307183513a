/* OPT-28: which columns are still read above an operator is known only once the plan is chosen. */
#include "sql/opt/extract.h"

#include "sql/catalog/keys.h"
#include "sql/opt/columns.h"
#include "sql/opt/conjunct.h"

/* Each fills in a node that has the `needed` columns, and may have others. */
typedef void Extractor(const Memo *memo, const Winner *winner, Bitset needed, PlanNode *node);

static PlanNode *extract(const Memo *memo, const Winner *winner, Bitset needed);

static void extract_fetch(const Memo *memo, const Operator *fetch, Bitset needed, PlanNode *node)
{
    for (uint32_t i = 0; i < fetch->table_ids.count; i++) {
        if (bitset_contains(needed, fetch->table_ids.items[i])) {
            APPEND(memo->arena, &node->columns, fetch->table_ids.items[i]);
            APPEND(memo->arena, &node->table_columns, i);
        }
    }
    node->table = fetch->table;
    node->index = fetch->index;
}

static void extract_scan(const Memo *memo, const Winner *winner, Bitset needed, PlanNode *node)
{
    extract_fetch(memo, winner->member, needed, node);
    node->spans = winner->member->spans;
    node->is_constrained = node->spans.count > 0;
    if (!node->is_constrained)
        APPEND(memo->arena, &node->spans, index_span(memo->arena, node->table, node->index));
}

static void extract_index_join(const Memo *memo, const Winner *winner, Bitset needed,
                               PlanNode *node)
{
    extract_fetch(memo, winner->member, needed, node);
    node->keys = winner->member->keys;
    node->input = extract(memo, winner->input, columns_of_list(memo->arena, node->keys));
}

static void extract_values(const Memo *memo, const Winner *winner, Bitset needed, PlanNode *node)
{
    const Operator *values = winner->member;
    node->columns = values->rows.count > 0 ? values->columns : columns_listed(memo->arena, needed);
    node->rows = values->rows;
}

/* Sets the node's condition, and adds the columns that it reads to `needed`. */
static Bitset extract_condition(Arena *arena, ConjunctList conjuncts, Bitset needed, PlanNode *node)
{
    node->condition = conjuncts_condition(arena, conjuncts);
    EACH(conjunct, conjuncts)
        needed = bitset_union(arena, needed, (*conjunct)->columns);
    return needed;
}

static void extract_filter(const Memo *memo, const Winner *winner, Bitset needed, PlanNode *node)
{
    needed = extract_condition(memo->arena, winner->member->conjuncts, needed, node);
    node->input = extract(memo, winner->input, needed);
    node->columns = node->input->columns;
}

static void extract_render(const Memo *memo, const Winner *winner, Bitset needed, PlanNode *node)
{
    const Operator *render = winner->member;
    node->columns = columns_kept(memo->arena, render->columns, needed);
    node->expressions = expressions_kept(memo->arena, render->columns, render->expressions, needed);
    Bitset read = columns_with_expressions(memo->arena, (Bitset){0}, node->expressions);
    node->input = extract(memo, winner->input, read);
    if (columns_pass_through(node->columns, node->expressions))
        *node = *node->input;
}

static const PlanNode *extract_side(const Memo *memo, const Winner *side, Bitset needed)
{
    return extract_plan(memo, side, bitset_intersection(memo->arena, needed, side->group->columns));
}

static void extract_join(const Memo *memo, const Winner *winner, Bitset needed, PlanNode *node)
{
    node->join = winner->member->join;
    node->keys = winner->member->keys;
    node->right_keys = winner->member->right_keys;
    needed = extract_condition(memo->arena, winner->member->conjuncts, needed, node);
    needed = columns_with_list(memo->arena, needed, node->keys);
    needed = columns_with_list(memo->arena, needed, node->right_keys);
    node->input = extract_side(memo, winner->input, needed);
    node->right = extract_side(memo, winner->right, needed);
    node->columns = LIST_COPY(memo->arena, node->input->columns);
    EACH(column, node->right->columns)
        APPEND(memo->arena, &node->columns, *column);
}

static void extract_grouping(const Memo *memo, const Winner *winner, Bitset needed, PlanNode *node)
{
    (void)needed;
    node->keys = winner->member->keys;
    node->aggregates = winner->member->aggregates;
    Bitset read = columns_read_by_grouping(memo->arena, node->keys, node->aggregates);
    node->input = extract(memo, winner->input, read);
    node->columns = LIST_COPY(memo->arena, node->keys);
    EACH(aggregate, node->aggregates)
        APPEND(memo->arena, &node->columns, aggregate->result);
}

static void extract_sort(const Memo *memo, const Winner *winner, Bitset needed, PlanNode *node)
{
    node->input = extract_plan(memo, winner->input, needed);
    node->columns = node->input->columns;
}

static void extract_limit(const Memo *memo, const Winner *winner, Bitset needed, PlanNode *node)
{
    node->offset = winner->member->offset;
    node->limit = winner->member->limit;
    node->input = extract_plan(memo, winner->input, needed);
    node->columns = node->input->columns;
}

static void extract_write(const Memo *memo, const Winner *winner, Bitset needed, PlanNode *node)
{
    node->write = winner->member->write;
    node->input =
        extract_plan(memo, winner->input, columns_with_write(memo->arena, needed, node->write));
    node->columns = node->input->columns;
}

static Extractor *const extractors[PLAN_KIND_COUNT] = {
    [PLAN_SCAN] = extract_scan,      [PLAN_INDEX_JOIN] = extract_index_join,
    [PLAN_VALUES] = extract_values,  [PLAN_FILTER] = extract_filter,
    [PLAN_RENDER] = extract_render,  [PLAN_HASH_JOIN] = extract_join,
    [PLAN_GROUP] = extract_grouping, [PLAN_SORT] = extract_sort,
    [PLAN_LIMIT] = extract_limit,    [PLAN_WRITE] = extract_write,
};

static PlanNode *new_node(Arena *arena, PlanKind kind, const Winner *winner)
{
    PlanNode *node = NEW(arena, PlanNode);
    node->kind = kind;
    node->ordering = winner->ordering;
    node->is_correlated = winner->group->is_correlated;
    node->estimated_rows = winner->group->rows;
    node->cost = winner->cost;
    return node;
}

static PlanNode *extract(const Memo *memo, const Winner *winner, Bitset needed)
{
    PlanKind kind = winner->member ? winner->member->kind : PLAN_SORT;
    PlanNode *node = new_node(memo->arena, kind, winner);
    needed = columns_with_ordering(memo->arena, needed, winner->ordering);
    extractors[kind](memo, winner, needed, node);
    return node;
}

const PlanNode *extract_plan(const Memo *memo, const Winner *winner, Bitset needed)
{
    needed = columns_with_ordering(memo->arena, needed, winner->ordering);
    const PlanNode *input = extract(memo, winner, needed);
    if (input->columns.count == bitset_count(needed) || input->kind == PLAN_WRITE)
        return input;

    PlanNode *render = new_node(memo->arena, PLAN_RENDER, winner);
    render->input = input;
    render->columns = columns_kept(memo->arena, input->columns, needed);
    EACH(column, render->columns)
        APPEND(memo->arena, &render->expressions, memo_column_expr(memo, *column));
    return render;
}
