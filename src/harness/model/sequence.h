/* Sequences, which no rollback undoes, and what a session remembers of them (MODEL-11). */
#pragma once

#include "harness/model/database.h"
#include "sql/bind/bound.h"
#include "sql/expr/function_session.h"

/* A value that has been drawn or set. */
typedef struct Drawn {
    ObjectId id;
    SequenceState state;
    bool is_open; /* a statement has drawn an unknown number of values */
} Drawn;

typedef LIST(Drawn) DrawnList;

typedef struct Sequences {
    DrawnList counters; /* of the cluster, by `state_id` */
    DrawnList current;  /* of one session, by sequence: what currval gives */
    Drawn latest;       /* the sequence that lastval goes by */
    bool is_followed;   /* the statement calls them in an order that no plan can change */
    bool is_contended;  /* others may be drawing meanwhile, so no statement is followed */
    size_t change_count;
} Sequences;

/* A copy for one trial of the statement. */
Sequences sequences_draft(Arena *arena, const Sequences *sequences, const BoundStatement *bound);

/* Of a call on constants of a volatile function that needs the session. */
bool sequences_can_answer(Trial *trial, const Expr *call);

/* The callbacks through which the engine's functions reach the trial. */
SessionCalls sequences_calls(Trial *trial);

/* Whether a statement that met this error has made just the changes that its trial made. */
bool sequences_outlast(Arena *arena, const Trial *trial, const Error *error);

/* The ids of all that the statement may change. One that is NULL may change any. */
IndexList sequences_reached(Arena *arena, const Database *database, const BoundStatement *bound);

/* Makes their values unknown. */
void sequences_open(Arena *arena, Sequences *sequences, const Database *database, IndexList ids);

/* Whether a function of this name draws from a sequence or sets it. */
bool changes_sequence(const char *function);
