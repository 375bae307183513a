/* The steps from a text to its rows: parse, bind, optimize, plan and execute. */
#pragma once

#include "server/session/execution.h"

void execution_start_phase(const Execution *execution, const char *phase);

/* The phases, in order, past the query cache. An EXECUTE is bound as its prepared statement. */
Error *execution_parse(Session *session, Arena *arena, const char *sql, StatementList *statements);
Error *execution_bind(const Execution *execution, const Statement *statement,
                      BoundStatement *bound);
Error *execution_optimize(const Execution *execution, const BoundQuery *query, QueryPlan *plan);
Error *execution_plan(const Execution *execution, const QueryPlan *plan, StepList *steps);

/* Plans and runs. */
Error *execution_run_plan(const Execution *execution, const QueryPlan *plan, const Batch **rows);

/* Optimizes first. */
Error *execution_run_query(const Execution *execution, const BoundQuery *query, const Batch **rows);

/* By the session's settings, with no whim. */
PlannerOptions execution_planner_options(const Execution *execution);
