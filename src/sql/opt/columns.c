#include "sql/opt/columns.h"

Bitset columns_with_list(Arena *arena, Bitset set, ColumnList list)
{
    EACH(column, list)
        set = bitset_with(arena, set, *column);
    return set;
}

Bitset columns_with_ordering(Arena *arena, Bitset set, Ordering ordering)
{
    EACH(key, ordering)
        set = bitset_with(arena, set, key->column);
    return set;
}

Bitset columns_with_expressions(Arena *arena, Bitset set, ExprList expressions)
{
    EACH(expr, expressions)
        set = bitset_union(arena, set, expr_columns(arena, *expr));
    return set;
}

Bitset columns_with_write(Arena *arena, Bitset set, const Write *write)
{
    set = columns_with_list(arena, columns_with_list(arena, set, write->proposed_row),
                            write->conditions);
    return columns_with_list(arena, columns_with_list(arena, set, write->old_row), write->new_row);
}

Bitset columns_of_list(Arena *arena, ColumnList list)
{
    return columns_with_list(arena, (Bitset){0}, list);
}

Bitset columns_read_by_grouping(Arena *arena, ColumnList keys, AggregateList aggregates)
{
    Bitset set = columns_of_list(arena, keys);
    EACH(aggregate, aggregates)
        set = columns_with_list(arena, set, aggregate_inputs(arena, aggregate));
    return set;
}

ColumnList columns_listed(Arena *arena, Bitset set)
{
    ColumnList list = {0};
    EACH_BIT(column, set)
        APPEND(arena, &list, column);
    return list;
}

ColumnList columns_kept(Arena *arena, ColumnList list, Bitset kept)
{
    ColumnList result = {0};
    EACH(column, list) {
        if (bitset_contains(kept, *column))
            APPEND(arena, &result, *column);
    }
    return result;
}

ExprList expressions_kept(Arena *arena, ColumnList list, ExprList expressions, Bitset kept)
{
    ExprList result = {0};
    for (size_t i = 0; i < list.count; i++) {
        if (bitset_contains(kept, list.items[i]))
            APPEND(arena, &result, expressions.items[i]);
    }
    return result;
}

static bool keys_equal(SortKey left, SortKey right)
{
    return left.column == right.column && left.descending == right.descending &&
           left.nulls_first == right.nulls_first;
}

bool ordering_starts_with(Ordering whole, Ordering prefix)
{
    for (size_t i = 0; i < prefix.count; i++) {
        if (i == whole.count || !keys_equal(prefix.items[i], whole.items[i]))
            return false;
    }
    return true;
}

const Expr *expression_for(ColumnList list, ExprList expressions, ColumnId column)
{
    for (size_t i = 0; i < list.count; i++) {
        if (list.items[i] == column)
            return expressions.items[i];
    }
    UNREACHABLE();
}

typedef struct Definitions {
    ColumnList columns;
    ExprList expressions;
} Definitions;

static const Expr *inline_column(void *context, const Expr *expr)
{
    const Definitions *definitions = context;
    if (expr->kind != EXPR_COLUMN)
        return expr;
    return expression_for(definitions->columns, definitions->expressions, expr->index);
}

const Expr *expr_over_input(Arena *arena, const Expr *expr, ColumnList list, ExprList expressions)
{
    return expr_rewrite(arena, expr, inline_column, &(Definitions){list, expressions});
}

bool columns_pass_through(ColumnList list, ExprList expressions)
{
    for (size_t i = 0; i < list.count; i++) {
        const Expr *expr = expressions.items[i];
        if (expr->kind != EXPR_COLUMN || expr->index != list.items[i])
            return false;
    }
    return true;
}

SortKey sort_key_reversed(SortKey key)
{
    return (SortKey){key.column, !key.descending, !key.nulls_first};
}

Ordering ordering_leading(Ordering ordering, ColumnList columns)
{
    Ordering leading = {.items = ordering.items};
    while (leading.count < ordering.count &&
           list_has_index(columns, ordering.items[leading.count].column))
        leading.count++;
    return leading;
}
