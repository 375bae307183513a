/* Conditions as lists of conjuncts, which rules move one by one. */
#pragma once

#include "sql/opt/memo.h"

/* Adds the conjuncts of a simplified condition that is only ever tested for being true. */
void conjuncts_add(Memo *memo, ConjunctList *conjuncts, const Expr *condition);

ConjunctList conjuncts_joined(Arena *arena, ConjunctList first, ConjunctList second);

/* Their AND, or NULL if there are none. */
const Expr *conjuncts_condition(Arena *arena, ConjunctList conjuncts);

/* Both add to `set`: the columns that they read, and those in which they reject a null. */
Bitset conjuncts_columns(Arena *arena, Bitset set, ConjunctList conjuncts);
Bitset conjuncts_not_null(Arena *arena, Bitset set, ConjunctList conjuncts);

static inline bool conjunct_uses_outer_value(const Conjunct *conjunct)
{
    return !bitset_is_empty(conjunct->traits.outer_values);
}

/*
 * Whether it may stand anywhere: it has no outer value, correlated subquery or volatile call, and
 * awaits no join (OPT-69).
 */
bool conjunct_is_plain(const Conjunct *conjunct);

/* Both move conjuncts out of the list, without changing its items. */
typedef bool ConjunctTest(const Conjunct *conjunct);
ConjunctList conjuncts_take(Arena *arena, ConjunctList *conjuncts, ConjunctTest *is_taken);
ConjunctList conjuncts_take_plain(Arena *arena, ConjunctList *conjuncts, Bitset columns);

/* The two operands of an equality between the sides of a join. */
typedef struct Equality {
    const Expr *sides[SIDE_COUNT];
} Equality;

/* Whether it is a plain equality of something of one side with something of the other. */
bool conjunct_equates(const Conjunct *conjunct, const Group *left, const Group *right,
                      Equality *equality);

/* Likewise, and both are bare columns. */
bool conjunct_equates_columns(const Conjunct *conjunct, const Group *left, const Group *right,
                              ColumnId columns[SIDE_COUNT]);
