/* Turns the winners of a search into a tree of plan nodes. */
#pragma once

#include "sql/opt/memo.h"

/* The root has exactly the `needed` columns and those of its ordering, unless it is a write. */
const PlanNode *extract_plan(const Memo *memo, const Winner *winner, Bitset needed);
