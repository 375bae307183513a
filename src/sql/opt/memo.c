#include "sql/opt/memo.h"

#include "sql/opt/estimate.h"
#include "sql/opt/operator.h"

Memo memo_create(Arena *arena, ColumnInfoList columns)
{
    return (Memo){
        .arena = arena,
        .columns = {.items = columns.items, .count = columns.count},
        .facts = {.items = NEW_ARRAY(arena, ColumnFacts, columns.count), .count = columns.count},
        .groups = {.arena = arena},
        .fingerprint = {.arena = arena},
    };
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

static bool any_uses_outer_value(ExprList expressions)
{
    EACH(expr, expressions) {
        if (expr_contains(*expr, EXPR_OUTER))
            return true;
    }
    return false;
}

static bool derive_correlation(const Operator *member)
{
    EACH(conjunct, member->conjuncts) {
        if ((*conjunct)->uses_outer_value)
            return true;
    }
    EACH(row, member->rows) {
        if (any_uses_outer_value(*row))
            return true;
    }
    EACH_INPUT(input, member) {
        if (input->is_correlated)
            return true;
    }
    return any_uses_outer_value(member->expressions);
}

/* OPT-2, OPT-3. A new column that the class says nothing of has a value of its own in each row. */
static void estimate_group(Memo *memo, const Operator *shape, Group *group)
{
    const OperatorClass *class = operator_class(shape->kind);
    double rows = class->estimate ? class->estimate(memo, shape) : shape->input->rows;
    group->rows = MIN(estimate_whole(rows), (double)group->max_rows);

    Bitset made = group->columns;
    EACH_INPUT(input, shape)
        made = bitset_difference(memo->arena, made, input->columns);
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
    MapEntry *entry = map_entry(&memo->groups, fingerprint(memo, shape));
    if (entry->value)
        return entry->value;

    Group *group = NEW(memo->arena, Group);
    group->id = ++memo->group_count;
    group->max_rows = UNBOUNDED_ROWS;
    group->is_correlated = derive_correlation(shape);
    operator_class(shape->kind)->derive(memo, shape, group);
    estimate_group(memo, shape, group);
    add_member(memo, entry, group, shape);
    return group;
}

void memo_add_member(Memo *memo, Group *group, const Operator *shape)
{
    MapEntry *entry = map_entry(&memo->groups, fingerprint(memo, shape));
    if (entry->value != group)
        add_member(memo, entry, group, shape);
}
