/*
 * What the joiners share. Each finds the *candidates* of a left row in its own way, as a chain of
 * right rows with an equal key. This tests them, and gives what the kind of join asks for.
 */
#pragma once

#include "dist/exec/core.h"
#include "sql/parse/join_kind.h"

typedef struct JoinPlan {
    JoinKind kind;
    IndexList keys[SIDE_COUNT];
    TypeIdList types[SIDE_COUNT];
    const Expr *condition; /* may be NULL */
    IndexList condition_columns;
} JoinPlan;

/* Some rows of each side. A joiner's state starts with one, and its plan with a JoinPlan. */
typedef struct Pairing {
    const Batch *rows[SIDE_COUNT];
    bool *is_matched[SIDE_COUNT];
    const uint32_t *next_candidate; /* for each right row; a chain ends in NULL_ROW */
    uint32_t *candidates;           /* for each left row, the rest of its chain */
    uint32_t left_row;              /* those before it are done with */
    bool is_last_left_open;         /* it has more candidates to come, so it is not yet unmatched */
} Pairing;

/* Fills in the JoinPlan and the core's types. The left side is the first input. */
Error *joiner_prepare(Processor *processor, const JoinSpec *spec, TypeIdList right_types);

/* Whether a left row that has a match needs no other, and whether its first candidate is one. */
bool joiner_stops_at_first_match(const JoinPlan *plan);
bool joiner_needs_one_candidate(const JoinPlan *plan);

/* Whether left rows only mark right ones, so that a second with the same key changes nothing. */
bool joiner_only_marks(const JoinPlan *plan);

uint32_t *joiner_empty_chains(Arena *arena, size_t count);

/* Both borrow what they are given, and keep state in `arena`. The second uses up `candidates`. */
void joiner_set_right(Processor *processor, Arena *arena, const Batch *rows,
                      const uint32_t *next_candidate);
void joiner_set_left(Processor *processor, Arena *arena, const Batch *rows, uint32_t *candidates);

bool joiner_has_left_rows(const Processor *processor);

/* The output for some more of the left rows, in their order. It may be empty. */
Error *joiner_next(Processor *processor, const Batch **batch);

/* The output that had to wait until no more left rows could match these right ones. */
const Batch *joiner_finish_right(const Processor *processor);

/* A row with a null key has no candidates. */
bool joiner_key_has_null(const Batch *keys, size_t row);
