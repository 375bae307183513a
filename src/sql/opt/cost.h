/* What operators cost, without their inputs. The unit is one simple step for one row. */
#pragma once

#include "sql/opt/memo.h"

/* Whole numbers, so that plans that do the same work in another order tie exactly. */
enum {
    READ_COST = 100,   /* the next row of an index */
    LOOKUP_COST = 400, /* a row by its key */
    SPAN_COST = 100,
    BUILD_COST = 4, /* a row into a hash table */
    CHUNK_COST = 3, /* into one that is emptied after each chunk */
    PROBE_COST = 2,
    COMPARE_COST = 2,
};

/* For one row of the index. */
double cost_of_reading(Arena *arena, const TableDescriptor *table, const IndexDescriptor *index);

/* Of the operator's conjuncts and expressions, for one row. */
double cost_of_expressions(const Memo *memo, const Operator *member);

/* A class's `cost`: those, for each row of the input. */
double cost_of_evaluating_input(const Memo *memo, const Group *group, const Operator *member);

/* How often its rows are computed: once, unless they come of a recursion's work table. */
double cost_rounds(const Group *group);

/* Of finding the first `kept` of `rows`, in order. */
double cost_of_sorting(double rows, double kept);
