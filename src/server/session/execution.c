#include "server/session/execution.h"

#include "runtime/event.h"
#include "runtime/fault.h"
#include "runtime/fiber.h"
#include "sql/bind/bind.h"
#include "sql/opt/optimize.h"

#define PHASE_COST (20 * MICROSECONDS)

static void start_phase(Runtime *runtime, const char *phase)
{
    fault_delay(runtime, "session/slow-phase");
    EVENT(runtime, "phase-started", TEXT_FIELD("phase", phase));
    fiber_work(runtime, PHASE_COST);
}

Error *execution_begin(Session *session, Arena *arena, Execution *execution)
{
    *execution = (Execution){.session = session, .services = session->services, .arena = arena};
    return transaction_begin(session->services->kv, arena, &execution->transaction);
}

/* SESSION-1 */
Error *execution_end(const Execution *execution, Error *error)
{
    if (!error)
        return transaction_commit(execution->transaction, execution->arena);
    transaction_roll_back(execution->transaction);
    return error;
}

Error *execution_find(const Execution *execution, const char *name, const TableDescriptor **table)
{
    return catalog_find(execution->services->catalog, execution->transaction, execution->arena,
                        name, table);
}

/* SESSION-2 */
Error *execution_parse(Session *session, Arena *arena, const char *sql, const Statement **statement)
{
    StatementList statements = {0};
    start_phase(session->services->runtime, "parse");
    TRY(parse_sql(session->services->runtime, arena, sql, &statements));
    if (statements.count > 1)
        return error_unsupported(arena, "more than one statement at a time");
    *statement = statements.count > 0 ? statements.items[0] : NULL;
    return NULL;
}

static Error *resolve(void *context, Arena *arena, const char *name, const TableDescriptor **table)
{
    const Execution *execution = context;
    return catalog_find(execution->services->catalog, execution->transaction, arena, name, table);
}

Error *execution_bind(Execution *execution, const Statement *statement, BoundStatement *bound)
{
    start_phase(execution->services->runtime, "bind");
    return bind_statement(execution->arena, &(Resolver){resolve, execution}, statement, bound);
}

Error *execution_optimize(const Execution *execution, const BoundQuery *query, QueryPlan *plan)
{
    start_phase(execution->services->runtime, "optimize");
    return optimize_query(execution->arena, query, plan);
}

DistributionMode session_distribution(const Session *session)
{
    return session->has_chosen_distribution ? session->chosen_distribution
                                            : session->default_distribution;
}

Error *execution_plan(const Execution *execution, const QueryPlan *plan, StepList *steps)
{
    const Services *services = execution->services;
    start_phase(services->runtime, "plan");
    return plan_query(services->kv, execution->arena, runtime_node(services->runtime), plan,
                      session_distribution(execution->session), steps);
}

Error *execution_run_query(const Execution *execution, const BoundQuery *query,
                           QueryOutcome *outcome)
{
    QueryPlan plan;
    StepList steps;
    TRY(execution_optimize(execution, query, &plan));
    TRY(execution_plan(execution, &plan, &steps));
    start_phase(execution->services->runtime, "execute");
    return run_steps(execution->services->flows, execution->transaction, execution->arena, steps,
                     outcome);
}
