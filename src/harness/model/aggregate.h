/* Aggregates, each computed from all of its rows at once. */
#pragma once

#include "harness/model/meaning.h"

/* Over sure rows of `input`. Those of a window's frame are in order, and those of a group not. */
Cell *meaning_of_aggregate(Trial *trial, const Relation *input, const Aggregate *aggregate,
                           Rows rows, bool are_in_order);

/* statistics.c, for floats. Each row holds the arguments, none null, and there is at least one. */
Cell *meaning_of_float_sum(Trial *trial, TypeId type, Rows rows, bool averages);
Cell *meaning_of_float_statistic(Trial *trial, AggregateKind kind, Rows rows, size_t width);
