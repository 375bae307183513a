/* One statement on its way through a session. Private to this folder. */
#pragma once

#include "dist/plan/run.h"
#include "server/session/services.h"
#include "sql/parse/parse.h"

struct Session {
    const Services *services;
    Arena *arena;
    DistributionMode default_distribution;
    DistributionMode chosen_distribution;
    bool has_chosen_distribution;
};

typedef struct Execution {
    Session *session;
    const Services *services;
    Arena *arena;
    Transaction *transaction;
} Execution;

/* Starts the statement's transaction. */
Error *execution_begin(Session *session, Arena *arena, Execution *execution);

/* Commits, or if there is an `error` rolls back. Returns how the statement ended. */
Error *execution_end(const Execution *execution, Error *error);

Error *execution_find(const Execution *execution, const char *name, const TableDescriptor **table);

/* The phases, in order. An empty text parses to NULL. */
Error *execution_parse(Session *session, Arena *arena, const char *sql,
                       const Statement **statement);
Error *execution_bind(Execution *execution, const Statement *statement, BoundStatement *bound);
Error *execution_optimize(const Execution *execution, const BoundQuery *query, QueryPlan *plan);
Error *execution_plan(const Execution *execution, const QueryPlan *plan, StepList *steps);

/* Optimizes, plans and runs. */
Error *execution_run_query(const Execution *execution, const BoundQuery *query,
                           QueryOutcome *outcome);

DistributionMode session_distribution(const Session *session);
