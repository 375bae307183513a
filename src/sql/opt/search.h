/* Finds the cheapest member of each group, for each requirement that is made of it. */
#pragma once

#include "sql/opt/memo.h"

/* Explores the groups that it reaches. `ordering` is over the group's columns. */
const Winner *search(Memo *memo, Group *group, Ordering ordering);
