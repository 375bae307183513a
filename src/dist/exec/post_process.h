/* What every processor does to its core's rows: filter, offset, limit, and then renders. */
#pragma once

#include "proto/processor.pb-c.h"
#include "sql/expr/evaluate.h"

typedef struct Processor Processor;

#define ALL_ROWS UINT64_MAX

typedef struct PostProcess {
    const Expr *filter; /* may be NULL */
    uint64_t offset;
    uint64_t end; /* the offset plus the limit, or ALL_ROWS */
    bool has_renders;
    ExprList renders;
    Bitset used_columns; /* of the core, by the output */
    TypeIdList types;    /* of the output */
} PostProcess;

/* Fills in the processor's `post`, once its core is prepared. `spec` may be NULL. */
Error *post_process_prepare(Processor *processor, const PostProcessSpec *spec);

/* Leaves `*output` alone if no row survives. */
Error *post_process_apply(Processor *processor, const Batch *rows, const Batch **output);

/* Whether the limit has been reached. */
bool post_process_is_satisfied(const Processor *processor);

/* The columns of the core that it reads, in order. The values of the others do not matter. */
IndexList post_process_columns_needed(const Processor *processor, Arena *arena);

/* How many of the core's first rows are enough, or ALL_ROWS. */
uint64_t post_process_rows_needed(const PostProcess *post);
