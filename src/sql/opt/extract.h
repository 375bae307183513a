/* Turns the winners of a search into a tree of plan nodes. */
#pragma once

#include "sql/opt/memo.h"

/* The root has exactly the `needed` columns and those of its ordering, unless it is a write. */
const PlanNode *extract_plan(const Memo *memo, const Winner *winner, Bitset needed);

/* The root may have more, which suits a parent that neither keeps rows nor sends them anywhere. */
PlanNode *extract_at_least(const Memo *memo, const Winner *winner, Bitset needed);

/* As extract_plan, for those of the `needed` columns that this input has. */
const PlanNode *extract_side(const Memo *memo, const Winner *side, Bitset needed);

/* Sets the node's condition, and adds the columns that it reads to `needed`. */
Bitset extract_condition(Arena *arena, ConjunctList conjuncts, Bitset needed, PlanNode *node);

/* Sets the node's table and index, and fetches those of the `needed` columns that are the table's.
 */
void extract_fetch(const Memo *memo, const Operator *fetch, Bitset needed, PlanNode *node);
