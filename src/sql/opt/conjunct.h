/* Conditions as lists of conjuncts, which rules move one by one. */
#pragma once

#include "sql/opt/memo.h"

/* Adds the conjuncts of a simplified condition that is only ever tested for being true. */
void conjuncts_add(Memo *memo, ConjunctList *conjuncts, const Expr *condition);

ConjunctList conjuncts_joined(Arena *arena, ConjunctList first, ConjunctList second);

/* Their AND, or NULL if there are none. */
const Expr *conjuncts_condition(Arena *arena, ConjunctList conjuncts);

/* Whether it has neither an outer value nor a correlated subquery, and so may stand anywhere. */
bool conjunct_is_plain(const Conjunct *conjunct);

/* Moves the plain conjuncts that read only `columns` out of the list, without changing its items.
 */
ConjunctList conjuncts_take_plain(Arena *arena, ConjunctList *conjuncts, Bitset columns);
