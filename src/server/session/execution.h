/* One attempt at a statement, on its way through a session. Private to this folder. */
#pragma once

#include "dist/plan/run.h"
#include "server/session/state.h"
#include "sql/bind/bind.h"
#include "sql/bind/relation_name.h"
#include "sql/parse/parse.h"

typedef struct Delivery Delivery;
typedef struct Invocation Invocation;

typedef struct Execution {
    Session *session;
    const Services *services;
    Arena *arena;
    Transaction *transaction; /* NULL in a statement that needs no data */
    StatementResult *result;
    Delivery *delivery;           /* NULL in work that is not a client's statement */
    const Invocation *invocation; /* of the portal that is running, or NULL */
    const ResultSink *sink;       /* if set, the next plan's rows go there, and are not gathered */
    EvaluationContext evaluation;
    bool is_alone;          /* outside BEGIN, and the only statement of its text */
    bool decides_statement; /* the session's observer is to hear of the commit */
    bool took_snapshot;     /* it is the first to use the session's transaction */
    bool plans_locally;
    bool shows_plan;           /* so the seed must not vary it */
    bool varies_plan;          /* as far as the seed can */
    bool is_unrepeatable;      /* set by work that has done what a rollback does not undo */
    struct Analysis *analysis; /* if set, the next plan is measured, and left here */
} Execution;

/* A plan that has run. */
typedef struct Analysis {
    const QueryPlan *query;
    StepList steps;
} Analysis;

/* Unless it says that it is unrepeatable, it may be called again with a new execution. */
typedef Error *Work(Execution *execution, void *context);

/* It has no transaction yet. */
Execution execution_create(Session *session, Arena *arena, StatementResult *result);

/*
 * Does the work in a transaction apart from the session's, with retries, and commits it. The
 * execution that the work is given allocates in `outer`'s arena. Fails with 40003 only if the work
 * sets `decides_statement`, and otherwise with 40001 even if the work may have been committed.
 */
Error *execution_transact(const Execution *outer, Work *work, void *context);

/* The same, for work that is no part of a statement. */
Error *session_transact(Session *session, Arena *arena, Work *work, void *context);

Error *execution_commit(const Execution *execution, Transaction *transaction);

/*
 * An arena for work that may have a temporary file. The execution's own is the caller's, which may
 * outlive a crash of the node. Closing destroys it, and gives a copy of the work's error.
 */
Arena *execution_open_files(const Execution *execution);
Error *execution_close_files(const Execution *execution, Arena *files, const Error *error);

/* 25006 in a transaction that is READ ONLY. */
Error *execution_check_writable(const Execution *execution);

/* The catalog as the transaction and the session's identity see it. */
Lookup *session_lookup(const Session *session, Transaction *transaction, Arena *arena);
Lookup *execution_lookup(const Execution *execution);

/* For a name that is not SQL: one on the search path, or else "schema.name". */
Error *execution_find(const Execution *execution, const char *name, FoundRelation *found);
