/*
 * Ternary logic partitioning, after Rigger and Su: each row makes a condition true, false or null,
 * so the answers for those three add up to the answer with no condition. ORACLE-11
 */
#pragma once

#include "sql/parse/ast.h"
#include "sql/types/batch.h"

typedef enum Part {
    PART_TRUE, /* the query as it was written */
    PART_FALSE,
    PART_NULL,
    PART_WHOLE,
    PART_COUNT,
} Part;

/* How the first three make up the whole. */
typedef enum Combination {
    COMBINE_BAGS,
    COMBINE_SETS,
    COMBINE_AGGREGATES,
} Combination;

typedef struct Partitioning {
    const char *sql[PART_COUNT];
    Combination combination;
    IndexList aggregates; /* an AggregateKind for each column, if they are what is combined */
} Partitioning;

/* False if the statement has no condition that splits its answer. */
bool partitioning_of(Arena *arena, const Statement *statement, Partitioning *partitioning);

/* A sentence about a row on which the parts and the whole disagree, or NULL. */
const char *partitioning_check(Arena *arena, const Partitioning *partitioning,
                               const Batch *const rows[PART_COUNT]);
