#include "sql/opt/operator.h"

#include "sql/opt/columns.h"

enum {
    MAX_CHEAP_ORDERINGS = 8
};

const OperatorClass *operator_class(PlanKind kind)
{
    static const OperatorClass *const classes[PLAN_KIND_COUNT] = {
        [PLAN_SCAN] = &scan_class,
        [PLAN_INDEX_JOIN] = &index_join_class,
        [PLAN_VALUES] = &values_class,
        [PLAN_FILTER] = &filter_class,
        [PLAN_RENDER] = &render_class,
        [PLAN_HASH_JOIN] = &hash_join_class,
        [PLAN_GROUP] = &group_class,
        [PLAN_WINDOW] = &window_class,
        [PLAN_SORT] = &sort_class,
        [PLAN_LIMIT] = &limit_class,
        [PLAN_WRITE] = &write_class,
        [PLAN_UNION_ALL] = &union_all_class,
        [PLAN_SET_OPERATION] = &set_operation_class,
        [PLAN_DISTINCT] = &distinct_class,
        [PLAN_FETCH] = &fetch_class,
        [PLAN_PROJECT_SET] = &project_set_class,
        [PLAN_LATERAL] = &lateral_class,
        [PLAN_RECURSION] = &recursion_class,
        [PLAN_WORK_TABLE] = &work_table_class,
        [PLAN_MERGE_JOIN] = &merge_join_class,
        [PLAN_LOOKUP_JOIN] = &lookup_join_class,
        [PLAN_STREAM_GROUP] = &stream_group_class,
        [PLAN_TOP_K] = &top_k_class,
    };
    return classes[kind];
}

OrderingList group_cheap_orderings(Memo *memo, Group *group)
{
    if (!group->cheap_orderings) {
        OrderingList *orderings = NEW(memo->arena, OrderingList);
        const Operator *form = group_normal_form(group);
        if (operator_class(form->kind)->suggest)
            operator_class(form->kind)->suggest(memo, form, orderings);
        orderings->count = MIN(orderings->count, MAX_CHEAP_ORDERINGS);
        group->cheap_orderings = orderings;
    }
    return *group->cheap_orderings;
}

Dependencies depend_on_input(const Memo *memo, const Operator *shape)
{
    return dependencies_of_input(memo, shape->input);
}

void suggest_from_inputs(Memo *memo, const Operator *shape, OrderingList *orderings)
{
    EACH_INPUT(input, shape) {
        OrderingList of_input = group_cheap_orderings(memo, input);
        EACH(ordering, of_input)
            APPEND(memo->arena, orderings, *ordering);
    }
}

void derive_own_columns(Memo *memo, const Operator *shape, Group *group)
{
    group->columns = columns_of_list(memo->arena, shape->columns);
}

void derive_from_input(Memo *memo, const Operator *shape, Group *group)
{
    (void)memo;
    group->columns = shape->input->columns;
    group->not_null = shape->input->not_null;
    group->max_rows = shape->input->max_rows;
    group->keeps_order = shape->input->keeps_order || shape->ordering.count > 0;
}

bool provide_input_ordering(Memo *memo, const Operator *member, Requirement wanted,
                            Requirement *of_inputs)
{
    (void)memo;
    EACH(key, wanted.ordering) {
        if (!bitset_contains(member->input->columns, key->column))
            return false;
    }
    of_inputs[0].ordering = wanted.ordering;
    return true;
}

/* Seven bits to a byte, since most numbers are small. */
void fingerprint_number(Buffer *out, uint64_t number)
{
    for (; number >= 0x80; number >>= 7U)
        buffer_append_byte(out, (uint8_t)(number | 0x80U));
    buffer_append_byte(out, (uint8_t)number);
}

void fingerprint_columns(Buffer *out, ColumnList columns)
{
    fingerprint_number(out, columns.count);
    EACH(column, columns)
        fingerprint_number(out, *column);
}

void fingerprint_ordering(Buffer *out, Ordering ordering)
{
    fingerprint_number(out, ordering.count);
    EACH(key, ordering) {
        fingerprint_number(out, key->column);
        fingerprint_number(out, 2 * key->descending + key->nulls_first);
    }
}
