#include "sql/opt/memo.h"

#include "sql/opt/columns.h"
#include "sql/opt/estimate.h"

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

static void append_id(Buffer *out, size_t id)
{
    buffer_append_big_endian(out, id, sizeof(uint32_t));
}

static void append_columns(Buffer *out, ColumnList columns)
{
    append_id(out, columns.count);
    EACH(column, columns)
        append_id(out, *column);
}

static void append_scan(Buffer *out, const Operator *scan)
{
    append_id(out, scan->table->id);
    append_id(out, scan->index->id);
    EACH(span, scan->spans) {
        append_id(out, span->start.size);
        buffer_append(out, span->start);
        append_id(out, span->end.size);
        buffer_append(out, span->end);
    }
}

static void append_limit(Buffer *out, const Operator *limit)
{
    buffer_append_big_endian(out, (uint64_t)limit->offset, sizeof limit->offset);
    buffer_append_big_endian(out, (uint64_t)limit->limit, sizeof limit->limit);
    EACH(key, limit->ordering) {
        append_id(out, key->column);
        buffer_append_byte(out, key->descending);
        buffer_append_byte(out, key->nulls_first);
    }
}

/* OPT-1: a column's id stands for its expression, so no expression needs to be walked. */
static Bytes fingerprint(Memo *memo, const Operator *shape)
{
    Buffer *out = &memo->fingerprint;
    out->size = 0;
    buffer_append_byte(out, (uint8_t)shape->kind);
    buffer_append_byte(out, (uint8_t)shape->join);
    append_id(out, shape->input ? shape->input->id : 0);
    append_id(out, shape->right ? shape->right->id : 0);
    append_id(out, shape->rows.count);
    append_columns(out, shape->columns);
    append_columns(out, shape->keys);
    append_columns(out, shape->right_keys);
    EACH(conjunct, shape->conjuncts)
        append_id(out, (*conjunct)->id);
    EACH(aggregate, shape->aggregates)
        append_id(out, aggregate->result);
    if (shape->kind == PLAN_SCAN)
        append_scan(out, shape);
    if (shape->kind == PLAN_LIMIT)
        append_limit(out, shape);
    return buffer_bytes(out);
}

Bitset operator_columns(Arena *arena, const Operator *member)
{
    switch (member->kind) {
    case PLAN_FILTER:
    case PLAN_LIMIT:
    case PLAN_WRITE:
        return member->input->columns;
    case PLAN_HASH_JOIN:
        return bitset_union(arena, member->input->columns, member->right->columns);
    case PLAN_GROUP: {
        Bitset columns = columns_of_list(arena, member->keys);
        EACH(aggregate, member->aggregates)
            columns = bitset_with(arena, columns, aggregate->result);
        return columns;
    }
    default:
        return columns_of_list(arena, member->columns);
    }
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
    return (member->input && member->input->is_correlated) ||
           (member->right && member->right->is_correlated) ||
           any_uses_outer_value(member->expressions);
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
    group->columns = operator_columns(memo->arena, shape);
    group->is_correlated = derive_correlation(shape);
    group->rows = estimate_rows(memo, shape);
    add_member(memo, entry, group, shape);
    estimate_new_columns(memo, group);
    return group;
}

void memo_add_member(Memo *memo, Group *group, const Operator *shape)
{
    MapEntry *entry = map_entry(&memo->groups, fingerprint(memo, shape));
    if (entry->value != group)
        add_member(memo, entry, group, shape);
}
