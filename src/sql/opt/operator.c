#include "sql/opt/operator.h"

#include "sql/opt/columns.h"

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
    };
    return classes[kind];
}

void derive_own_columns(Memo *memo, const Operator *shape, Group *group)
{
    group->columns = columns_of_list(memo->arena, shape->columns);
}

void derive_from_input(Memo *memo, const Operator *shape, Group *group)
{
    (void)memo;
    group->columns = shape->input->columns;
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
