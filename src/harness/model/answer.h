/* The outcome of one trial, held against the engine's. */
#pragma once

#include "harness/model/meaning.h"

/* What the engine did with one statement. */
typedef struct Observed {
    const Error *error;
    const Batch *rows; /* NULL if it returned none */
    uint64_t rows_written;
} Observed;

static inline bool statement_changes_database(const BoundStatement *bound)
{
    return bound->kind != BOUND_QUERY || bound->targets.count > 0;
}

/* Carries out the trial's statement. The rows hold its output columns. */
Excerpt answer_compute(Trial *trial);

/*
 * Whether the engine's success is this answer, with its ties in any order and its open cells filled
 * in somehow. `agreement` counts the rows that were found in their places.
 */
bool answer_permits(Trial *trial, const Excerpt *answer, Observed observed, size_t *agreement);

/* What the answer leaves open, besides the trial's choices. */
Leeway answer_leeway(Trial *trial, const Excerpt *answer);

/* Lines for a reader. */
void answer_format(Buffer *out, const Trial *trial, const Excerpt *answer);
void observed_format(Buffer *out, Observed observed);
