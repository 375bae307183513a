/*
 * One evaluation of a statement. Wherever SQL leaves something open the model asks its trial to
 * choose, so the permitted outcomes are those of all the trials that there are (MODEL-6).
 */
#pragma once

#include <setjmp.h>

#include "harness/model/database.h"
#include "harness/model/sequence.h"
#include "sql/bind/bound.h"

/* In steps, for all the trials of a statement. A step is about one value read or copied. */
enum {
    MODEL_BUDGET = 8 * 1000 * 1000
};

typedef struct Pick {
    size_t taken;
    size_t alternatives;
} Pick;

typedef LIST(Pick) Picks;

/* Each row has all the table's columns, or no cells where there is none. */
typedef struct RowChange {
    Row old;
    Row new;
    size_t position; /* of the old row in the table */
} RowChange;

typedef LIST(RowChange) RowChangeList;

typedef struct TableChange {
    const TableDescriptor *table;
    RowChangeList changes;
} TableChange;

/* What a trial takes for each value that fails. */
typedef enum StandIn {
    STAND_IN_NONE,
    STAND_IN_NULL,
    STAND_IN_LOW,
    STAND_IN_MIDDLE,
    STAND_IN_HIGH,
    STAND_IN_COUNT,
} StandIn;

struct Trial {
    Arena *arena;
    const Conventions *conventions;
    const Identity *identity;
    bool is_read_only;
    const BoundStatement *statement;
    const Database *before;
    Database *after; /* nothing in the statement's query sees it */
    Sequences sequences;
    Picks script;          /* what to choose; past its end, the first alternative */
    bool keeps_ghosts;     /* so that it finds every error that some plan can raise */
    bool may_choose_again; /* see rows_choose */
    bool seeks_leeway;
    bool is_foreign; /* as the model is */
    StandIn stand_in;
    uint64_t *budget;
    jmp_buf *escape;

    Picks picks;
    LIST(TableChange) log;
    LIST(const Error *) errors; /* that it may raise, each SQLSTATE once */
    const Error *failure;       /* if it must raise one */
    Reason unknown;             /* it has used a value that it does not know, so any error may be */
    Reason reservation;         /* if what it found holds only for all that it knows */
    Reason surrender;           /* if it gave up */
};

/* Ends the trial at once, by way of `escape`. All that it has made is in its arena. */
_Noreturn void trial_give_up(Trial *trial, Reason reason);

static inline void trial_spend(Trial *trial, uint64_t steps)
{
    if (steps > *trial->budget) {
        *trial->budget = 0;
        trial_give_up(trial, REASON_WORK);
    }
    *trial->budget -= steps;
}

/* One of so many alternatives, from 0. */
size_t trial_choose(Trial *trial, size_t alternatives);

void trial_may_raise(Trial *trial, const Error *error);
void trial_must_raise(Trial *trial, const Error *error);
bool trial_has_raised(const Trial *trial, const char *sqlstate);
