/* Lists and sets of a query's columns. */
#pragma once

#include "sql/bind/bound.h"

/* Each adds to `set`. */
Bitset columns_with_list(Arena *arena, Bitset set, ColumnList list);
Bitset columns_with_ordering(Arena *arena, Bitset set, Ordering ordering);
Bitset columns_with_expressions(Arena *arena, Bitset set, ExprList expressions);
Bitset columns_with_write(Arena *arena, Bitset set, const Write *write);

Bitset columns_of_list(Arena *arena, ColumnList list);

/* The keys and all that the aggregates read. */
Bitset columns_read_by_grouping(Arena *arena, ColumnList keys, AggregateList aggregates);

/* In ascending order. */
ColumnList columns_listed(Arena *arena, Bitset set);

/* Both keep the list's order; `expressions` has one for each of its columns. */
ColumnList columns_kept(Arena *arena, ColumnList list, Bitset kept);
ExprList expressions_kept(Arena *arena, ColumnList list, ExprList expressions, Bitset kept);

bool ordering_starts_with(Ordering whole, Ordering prefix);

/* The first keys of the ordering, for as long as their columns are in the list. */
Ordering ordering_leading(Ordering ordering, ColumnList columns);

/* The key that puts the same values last to first, nulls included. */
SortKey sort_key_reversed(SortKey key);

/* The expression for `column`, which is in the list. */
const Expr *expression_for(ColumnList list, ExprList expressions, ColumnId column);

/* `expr`, which reads columns of the list, with their expressions in place of them. */
const Expr *expr_over_input(Arena *arena, const Expr *expr, ColumnList list, ExprList expressions);

/* Whether each expression is only its own column, handed on. */
bool columns_pass_through(ColumnList list, ExprList expressions);
