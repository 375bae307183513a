/* OPT-27: what is needed is passed down, and may include columns that a relation does not have. */
#include "sql/opt/build.h"

#include "sql/opt/builders.h"
#include "sql/opt/columns.h"
#include "sql/opt/conjunct.h"
#include "sql/opt/estimate.h"
#include "sql/opt/rule.h"
#include "sql/opt/traits.h"

static Group *build(Memo *memo, const Relation *relation, Bitset needed);

static Group *build_scan(Memo *memo, const Relation *scan, Bitset needed)
{
    estimate_read_statistics(memo, scan->table);
    Operator shape = {
        .kind = PLAN_SCAN,
        .columns = columns_kept(memo->arena, scan->columns, needed),
        .table = scan->table,
        .index = table_primary_index(scan->table),
        .table_ids = scan->columns,
    };
    return normalize(memo, &shape);
}

static ExprList simplify_needed(Memo *memo, ColumnList columns, ExprList expressions, Bitset needed)
{
    ExprList kept = expressions_kept(memo->arena, columns, expressions, needed);
    EACH(expr, kept)
        *expr = simplify(memo, *expr);
    return kept;
}

static Group *build_values(Memo *memo, const Relation *values, Bitset needed)
{
    Operator shape = {.kind = PLAN_VALUES};
    EACH(row, values->rows)
        needed = columns_with_volatile(memo, needed, values->columns, *row);
    shape.columns = columns_kept(memo->arena, values->columns, needed);
    EACH(row, values->rows)
        APPEND(memo->arena, &shape.rows, simplify_needed(memo, values->columns, *row, needed));
    return normalize(memo, &shape);
}

/* A filter, or a join. The conjuncts come last, since their estimates rest on the inputs'. */
static Group *build_conditional(Memo *memo, const Relation *relation, Bitset needed)
{
    const Expr *condition = simplify(memo, relation->condition);
    Bitset read = bitset_union(memo->arena, needed, expr_columns(memo->arena, condition));
    Group *input = build(memo, relation->input, read);
    Group *right = relation->kind == RELATION_JOIN ? build(memo, relation->right, read) : NULL;

    ConjunctList conjuncts = {0};
    conjuncts_add(memo, &conjuncts, condition);
    return right ? normalize_join(memo, relation->join, input, right, conjuncts)
                 : normalize_filter(memo, input, conjuncts);
}

static Group *build_project(Memo *memo, const Relation *project, Bitset needed)
{
    Operator render = {.kind = PLAN_RENDER};
    needed = columns_with_volatile(memo, needed, project->columns, project->expressions);
    render.columns = columns_kept(memo->arena, project->columns, needed);
    render.expressions = simplify_needed(memo, project->columns, project->expressions, needed);
    Bitset read = columns_with_expressions(memo->arena, (Bitset){0}, render.expressions);
    render.input = build(memo, project->input, read);
    return normalize(memo, &render);
}

static Group *build_grouping(Memo *memo, const Relation *grouping, Bitset needed)
{
    Operator shape = {.kind = PLAN_GROUP, .keys = grouping->keys};
    EACH(aggregate, grouping->aggregates) {
        if (bitset_contains(needed, aggregate->result))
            APPEND(memo->arena, &shape.aggregates, *aggregate);
    }
    Bitset read = columns_read_by_grouping(memo->arena, shape.keys, shape.aggregates);
    shape.input = build(memo, grouping->input, read);
    return normalize(memo, &shape);
}

static Group *build_window(Memo *memo, const Relation *relation, Bitset needed)
{
    Window *window = NEW(memo->arena, Window);
    window->partition = relation->window->partition;
    window->ordering = relation->window->ordering;
    EACH(call, relation->window->calls) {
        if (bitset_contains(needed, call->call.result))
            APPEND(memo->arena, &window->calls, *call);
    }
    if (window->calls.count == 0)
        return build(memo, relation->input, needed);
    Bitset read = columns_with_list(memo->arena, needed, window_inputs(memo->arena, window));
    Operator shape = {.kind = PLAN_WINDOW, .window = window};
    shape.input = build(memo, relation->input, read);
    return normalize(memo, &shape);
}

static Group *build_limit(Memo *memo, const Relation *limit, Bitset needed)
{
    Bitset read = columns_with_ordering(memo->arena, needed, limit->ordering);
    Operator shape = {
        .kind = PLAN_LIMIT,
        .input = build(memo, limit->input, read),
        .ordering = limit->ordering,
        .offset = limit->offset,
        .limit = limit->limit,
    };
    return normalize(memo, &shape);
}

static Group *build_write(Memo *memo, const Relation *relation, Bitset needed)
{
    Bitset read = columns_with_write(memo->arena, needed, relation->write);
    Operator shape = {
        .kind = PLAN_WRITE,
        .input = build(memo, relation->input, read),
        .write = relation->write,
    };
    return normalize(memo, &shape);
}

static Builder *const builders[] = {
    [RELATION_SCAN] = build_scan,
    [RELATION_VALUES] = build_values,
    [RELATION_FILTER] = build_conditional,
    [RELATION_PROJECT] = build_project,
    [RELATION_JOIN] = build_conditional,
    [RELATION_GROUP] = build_grouping,
    [RELATION_WINDOW] = build_window,
    [RELATION_LIMIT] = build_limit,
    [RELATION_WRITE] = build_write,
    [RELATION_SET_OPERATION] = build_set_operation,
    [RELATION_DISTINCT_ON] = build_first_rows,
    [RELATION_FETCH] = build_first_rows,
    [RELATION_PROJECT_SET] = build_project_set,
    [RELATION_LATERAL] = build_lateral,
    [RELATION_RECURSION] = build_recursive,
    [RELATION_WORK_TABLE] = build_recursive,
};

static Group *build(Memo *memo, const Relation *relation, Bitset needed)
{
    return prune(memo, builders[relation->kind](memo, relation, needed), needed);
}

Group *build_relation(Memo *memo, const Relation *relation, Bitset needed)
{
    return build(memo, relation, needed);
}

/*
 * Adds the tree's relations to `count`, but stops once that is past the limit. Of a set operation's
 * branches, only the largest counts.
 */
static size_t count_relations(const Relation *relation, size_t count)
{
    if (!relation || count > MAX_RELATIONS)
        return count;
    size_t most = count_relations(relation->right, count_relations(relation->input, count + 1));
    EACH(branch, relation->branches) {
        size_t with_branch = count_relations(*branch, count + 1);
        most = MAX(most, with_branch);
    }
    return most;
}

/* OPT-44: whether there is a row does not depend on these, so they are not computed. */
static const Relation *enough_for_exists(const Relation *relation)
{
    for (;; relation = relation->input) {
        bool keeps_a_row =
            relation->kind == RELATION_PROJECT ||
            (relation->kind == RELATION_GROUP && relation->keys.count > 0) ||
            (relation->kind == RELATION_LIMIT && relation->offset == 0 && relation->limit > 0);
        if (!keeps_a_row)
            return relation;
    }
}

/* OPT-5 */
static Error *add_relations(Memo *memo, const Relation *relation)
{
    size_t count = count_relations(relation, 0);
    memo->relation_count += count;
    if (count <= MAX_RELATIONS)
        return NULL;
    return error_new(memo->arena, SQLSTATE_STATEMENT_TOO_COMPLEX,
                     "query has more than %d relational operators", MAX_RELATIONS);
}

Error *memo_build(Memo *memo, const BoundQuery *query, Bitset needed, Group **group)
{
    TRY(add_relations(memo, query->relation));
    EACH(bound, query->subqueries)
        TRY(add_relations(memo, bound->is_inlined ? NULL : bound->relation));

    EACH(bound, query->subqueries) {
        bool is_exists = bound->kind == EXPR_EXISTS;
        Subquery subquery = {.output = is_exists ? (ColumnList){0} : bound->relation->columns};
        const Relation *relation = is_exists ? enough_for_exists(bound->relation) : bound->relation;
        if (!bound->is_inlined)
            subquery.group = build(memo, relation, columns_of_list(memo->arena, subquery.output));
        APPEND(memo->arena, &memo->subqueries, subquery);
    }
    *group = build(memo, query->relation, needed);
    return memo->failure;
}
