/* Builds the relations that combine queries, pick among their rows, or extend them. */
#include "sql/opt/builders.h"
#include "sql/opt/columns.h"
#include "sql/opt/conjunct.h"
#include "sql/opt/rule.h"

static Group *one_of_each(Memo *memo, Group *rows, ColumnList columns)
{
    if (columns.count == 0)
        return normalize(memo, &(Operator){.kind = PLAN_LIMIT, .input = rows, .limit = 1});
    return normalize(memo, &(Operator){.kind = PLAN_GROUP, .input = rows, .keys = columns});
}

/* QUERY-3: all but UNION ALL compare whole rows, and so need every column. */
Group *build_set_operation(Memo *memo, const Relation *relation, Bitset needed)
{
    bool is_union = relation->set_operator == SET_UNION;
    if (!is_union || !relation->is_all)
        needed = columns_of_list(memo->arena, relation->columns);
    Operator shape = {
        .kind = is_union ? PLAN_UNION_ALL : PLAN_SET_OPERATION,
        .columns = columns_kept(memo->arena, relation->columns, needed),
        .set_operator = relation->set_operator,
        .is_all = is_union || relation->is_all,
    };
    EACH(branch, relation->branches) {
        ColumnList read = {0};
        for (size_t i = 0; i < relation->columns.count; i++)
            if (bitset_contains(needed, relation->columns.items[i]))
                APPEND(memo->arena, &read, (*branch)->columns.items[i]);
        APPEND(memo->arena, &shape.branch_columns, read);
        APPEND(memo->arena, &shape.branches,
               build_relation(memo, *branch, columns_of_list(memo->arena, read)));
    }
    Group *rows = normalize(memo, &shape);
    return is_union && !relation->is_all ? one_of_each(memo, rows, shape.columns) : rows;
}

Group *build_first_rows(Memo *memo, const Relation *relation, Bitset needed)
{
    needed = columns_with_ordering(memo->arena, needed, relation->ordering);
    needed = columns_with_list(memo->arena, needed, relation->keys);
    Operator shape = {
        .kind = relation->kind == RELATION_FETCH ? PLAN_FETCH : PLAN_DISTINCT,
        .input = build_relation(memo, relation->input, needed),
        .keys = relation->keys,
        .ordering = relation->ordering,
    };
    EACH(count, relation->expressions)
        APPEND(memo->arena, &shape.expressions, simplify(memo, *count));
    return normalize(memo, &shape);
}

/* A call that nothing reads still decides how many rows there are. */
Group *build_project_set(Memo *memo, const Relation *relation, Bitset needed)
{
    Operator shape = {.kind = PLAN_PROJECT_SET, .set_calls = relation->set_calls};
    EACH(call, relation->set_calls) {
        APPEND(memo->arena, &shape.columns, call->result);
        needed = columns_with_list(memo->arena, needed, call->arguments);
    }
    shape.input = build_relation(memo, relation->input, needed);
    return normalize(memo, &shape);
}

/* An inner join's condition is an ordinary filter. */
Group *build_lateral(Memo *memo, const Relation *relation, Bitset needed)
{
    Arena *arena = memo->arena;
    Operator shape = {
        .kind = PLAN_LATERAL, .join = relation->join, .expressions = relation->expressions};
    for (size_t i = relation->input->columns.count; i < relation->columns.count; i++)
        APPEND(arena, &shape.columns, relation->columns.items[i]);
    const Expr *condition = simplify(memo, relation->condition);
    needed = bitset_union(arena, needed, expr_columns(arena, condition));
    shape.input = build_relation(memo, relation->input,
                                 columns_with_expressions(arena, needed, shape.expressions));
    ConjunctList filter = {0};
    conjuncts_add(memo, relation->join == JOIN_LEFT ? &shape.conjuncts : &filter, condition);
    return normalize_filter(memo, normalize(memo, &shape), filter);
}

/* A recursion or its work table. The next run may need any column. */
Group *build_recursive(Memo *memo, const Relation *relation, Bitset needed)
{
    (void)needed;
    Operator shape = {
        .kind = relation->input ? PLAN_RECURSION : PLAN_WORK_TABLE,
        .columns = relation->columns,
        .expressions = relation->expressions,
        .work_table = relation->work_table,
        .is_all = relation->is_all,
    };
    if (relation->input) {
        shape.keys = relation->input->columns;
        shape.input =
            build_relation(memo, relation->input, columns_of_list(memo->arena, shape.keys));
    }
    return normalize(memo, &shape);
}
