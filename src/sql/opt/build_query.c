/* Builds the relations that combine queries, or that pick among their rows. */
#include "sql/opt/builders.h"
#include "sql/opt/columns.h"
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
