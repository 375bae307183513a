/* What the model makes of a statement's outcome. See spec/model.md. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"

/* Why the model cannot tell whether an outcome is right (MODEL-17). */
typedef enum Reason {
    REASON_NONE,
    REASON_WORK,
    REASON_CHOICES,
    REASON_VOLATILE,
    REASON_ROUNDING,
    REASON_ERROR,
    REASON_TABLE,
    REASON_UNMODELLED,
    REASON_REFUSAL,
    REASON_FAULT,
    REASON_ADRIFT,
    REASON_DEPARTURE,
    REASON_COUNT,
} Reason;

/* From best to worst. */
typedef enum RulingKind {
    RULING_NONE, /* the model was not asked */
    RULING_PERMITTED,
    RULING_UNDECIDED,
    RULING_WRONG,
} RulingKind;

/* In what a query's other permitted answers differ from the engine's. */
typedef enum Leeway {
    LEEWAY_NONE,
    LEEWAY_ORDER,
    LEEWAY_ROWS,
} Leeway;

typedef struct Ruling {
    RulingKind kind;
    Reason reason;           /* if it is undecided */
    const char *explanation; /* if it is wrong: lines that say what is permitted */
    bool demands_error;      /* likewise: success is not */
    bool is_bound_otherwise; /* likewise: the engine missed an error of binding, or some columns */
    uint64_t steps;          /* if only the engine refused: the work that the model's answer took */
    Leeway leeway;           /* if it is permitted, and the model was asked to look */
} Ruling;

/* MODEL-16: the engine has stopped short, though the SQL may have an answer. Accepts NULL. */
bool error_is_refusal(const Error *error);

#define PERMITTED ((Ruling){.kind = RULING_PERMITTED})

static inline Ruling ruling_undecided(Reason reason)
{
    return (Ruling){.kind = RULING_UNDECIDED, .reason = reason};
}

static inline Ruling ruling_wrong(const char *explanation)
{
    return (Ruling){.kind = RULING_WRONG, .explanation = explanation};
}

/* Of records. One that was found wrong has been checked. */
typedef struct RulingCounts {
    uint64_t checked;
    uint64_t undecided[REASON_COUNT];
} RulingCounts;

void ruling_count(RulingCounts *counts, Ruling ruling);
void ruling_counts_add(RulingCounts *total, const RulingCounts *counts);
uint64_t ruling_counts_undecided(const RulingCounts *counts);

/* As in "checked=12 undecided=3 (work=1 volatile=2)". */
void ruling_counts_format(Buffer *out, const RulingCounts *counts);

/* As in "work", and "it takes too much work". */
const char *reason_name(Reason reason);
const char *reason_text(Reason reason);
