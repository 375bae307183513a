#include "sql/opt/memo.h"

#include "sql/opt/estimate.h"
#include "sql/opt/operator.h"
#include "sql/opt/traits.h"

Memo *memo_create(Arena *arena, ColumnInfoList columns)
{
    Memo *memo = NEW(arena, Memo);
    *memo = (Memo){
        .arena = arena,
        .columns = {.items = columns.items, .count = columns.count},
        .facts = {.items = NEW_ARRAY(arena, ColumnFacts, columns.count), .count = columns.count},
        .statistics = {.arena = arena},
        .members = {.arena = arena},
        .fingerprint = {.arena = arena},
    };
    return memo;
}

ColumnId memo_add_column(Memo *memo, const char *name, Type type)
{
    APPEND(memo->arena, &memo->columns, {.name = name, .type = type});
    APPEND(memo->arena, &memo->facts, {0});
    return (ColumnId)memo->columns.count - 1;
}

const Expr *memo_column_expr(const Memo *memo, ColumnId column)
{
    ColumnFacts *facts = &memo->facts.items[column];
    if (!facts->reference)
        facts->reference = expr_column(memo->arena, memo->columns.items[column].type, column);
    return facts->reference;
}

/* OPT-1: a column's id stands for its expression, so no expression needs to be walked. */
static Bytes fingerprint(Memo *memo, const Operator *shape)
{
    Buffer *out = &memo->fingerprint;
    out->size = 0;
    fingerprint_number(out, shape->kind);
    fingerprint_number(out, shape->join);
    fingerprint_number(out, INPUT_COUNT(shape));
    EACH_INPUT(input, shape)
        fingerprint_number(out, input->id);
    fingerprint_columns(out, shape->columns);
    fingerprint_columns(out, shape->keys);
    fingerprint_columns(out, shape->right_keys);
    fingerprint_number(out, shape->conjuncts.count);
    EACH(conjunct, shape->conjuncts)
        fingerprint_number(out, (*conjunct)->id);
    fingerprint_ordering(out, shape->ordering);
    if (operator_class(shape->kind)->fingerprint)
        operator_class(shape->kind)->fingerprint(out, shape);
    return buffer_bytes(out);
}

Bitset operator_columns(Memo *memo, const Operator *shape)
{
    Group group = {0};
    operator_class(shape->kind)->derive(memo, shape, &group);
    return group.columns;
}

Traits operator_traits(const Memo *memo, const Operator *shape)
{
    Traits traits = traits_of_list(memo, shape->expressions);
    EACH(conjunct, shape->conjuncts)
        traits_add(memo->arena, &traits, (*conjunct)->traits);
    EACH(row, shape->rows)
        traits_add(memo->arena, &traits, traits_of_list(memo, *row));
    if (traits.risk == RISK_NONE && operator_can_fail(memo, shape))
        traits.risk = RISK_OVERFLOW;
    return traits;
}

/* What every kind of operator inherits from its expressions and its inputs. */
static void inherit(Memo *memo, const Operator *shape, Group *group)
{
    Arena *arena = memo->arena;
    group->traits = operator_traits(memo, shape);
    group->is_correlated = !bitset_is_empty(group->traits.outer_values);
    memo->risk = MAX(memo->risk, group->traits.risk);
    EACH_INPUT(input, shape) {
        traits_add(arena, &group->traits, input->traits);
        group->is_correlated |= input->is_correlated;
        group->restricted = bitset_union(arena, group->restricted, input->restricted);
        group->padded = bitset_union(arena, group->padded, input->padded);
    }
    EACH(conjunct, shape->conjuncts) {
        if ((*conjunct)->is_range)
            group->restricted = bitset_union(arena, group->restricted, (*conjunct)->columns);
    }
}

/* OPT-2, OPT-3. A new column that the class says nothing of has a value of its own in each row. */
static void estimate_group(Memo *memo, const Operator *shape, Group *group)
{
    const OperatorClass *class = operator_class(shape->kind);
    double rows = class->estimate ? class->estimate(memo, shape) : shape->input->rows;
    group->rows = MIN(estimate_whole(MAX(rows, (double)group->min_rows)), (double)group->max_rows);

    Bitset made = group->columns;
    group->rerun_rows = group->rows;
    EACH_INPUT(input, shape) {
        made = bitset_difference(memo->arena, made, input->columns);
        if (group->is_correlated)
            group->rerun_rows =
                estimate_whole(group->rerun_rows + input->rerun_rows +
                               input->rows * operator_traits(memo, shape).subquery_rows);
    }
    EACH_BIT(column, made)
        estimate_record_distinct(memo, column, group->rows);
}

static void add_member(Memo *memo, MapEntry *entry, Group *group, const Operator *shape)
{
    entry->value = group;
    APPEND(memo->arena, &group->members, arena_copy(memo->arena, shape, sizeof *shape));
}

Group *memo_intern(Memo *memo, const Operator *shape)
{
    MapEntry *entry = map_entry(&memo->members, fingerprint(memo, shape));
    if (entry->value)
        return entry->value;

    Group *group = NEW(memo->arena, Group);
    APPEND(memo->arena, &memo->groups, group);
    group->id = (uint32_t)memo->groups.count;
    group->max_rows = UNBOUNDED_ROWS;
    inherit(memo, shape, group);
    operator_class(shape->kind)->derive(memo, shape, group);
    estimate_group(memo, shape, group);
    add_member(memo, entry, group, shape);
    return group;
}

void memo_add_member(Memo *memo, Group *group, const Operator *shape)
{
    MapEntry *entry = map_entry(&memo->members, fingerprint(memo, shape));
    if (entry->value != group)
        add_member(memo, entry, group, shape);
}
