#include "server/session/execution.h"

#include <string.h>

#include "kv/txn/timing.h"
#include "runtime/bug.h"
#include "runtime/event.h"
#include "runtime/fault.h"
#include "runtime/fiber.h"
#include "runtime/knob.h"
#include "runtime/lineage.h"
#include "runtime/message.h"
#include "runtime/reach.h"
#include "server/session/foreign_keys.h"
#include "server/session/prepare.h"
#include "server/session/retry.h"
#include "server/session/setting_table.h"
#include "server/session/system_access.h"
#include "sql/opt/optimize.h"

#define PHASE_COST (20 * MICROSECONDS)

enum {
    CLASSIC_WHIM_ODDS = 8
};

static void start_phase(Runtime *runtime, const char *phase, const char *sql)
{
    fault_delay(runtime, "session/slow-phase");
    lineage_exhibit(runtime, sql);
    EVENT(runtime, "phase-started", TEXT_FIELD("phase", phase));
    fiber_work(runtime, PHASE_COST);
}

void execution_start_phase(const Execution *execution, const char *phase)
{
    start_phase(execution->services->runtime, phase, NULL);
}

static EvaluationContext evaluation_context(Session *session, Arena *arena)
{
    SessionCalls *calls = arena_copy(arena, &session->calls, sizeof *calls);
    system_access_open(session, arena, calls);
    return (EvaluationContext){
        .conventions = session->block.settings.conventions,
        .transaction_start = session->block.start,
        .statement_start = session->text_start,
        .runtime = session->services->runtime,
        .session = calls,
    };
}

Execution execution_create(Session *session, Arena *arena, StatementResult *result)
{
    return (Execution){.session = session,
                       .services = session->services,
                       .arena = arena,
                       .result = result,
                       .evaluation = evaluation_context(session, arena)};
}

/* SESSION-19: once begun, a commit that gave up would leave its outcome unknown. */
static Error *commit_unless_cancelled(const Execution *execution, Transaction *transaction)
{
    Runtime *runtime = execution->services->runtime;
    Error *error = fiber_check_interruption(runtime, execution->arena);
    if (error) {
        transaction_roll_back(transaction);
        return error;
    }
    Interruption *interruption = fiber_swap_interruption(runtime, NULL);
    error = transaction_commit(transaction, execution->arena);
    fiber_swap_interruption(runtime, interruption);
    return error;
}

/* SESSION-18 */
Error *execution_commit(const Execution *execution, Transaction *transaction)
{
    const Session *session = execution->session;
    bool changes = transaction_has_written(transaction) || transaction_changes_catalog(transaction);
    if (changes && execution->decides_statement && session->observer)
        session->observer(session->observer_context, transaction_id(transaction),
                          execution->result);
    bool changes_catalog = transaction_changes_catalog(transaction);
    uint64_t catalog_version = transaction_catalog_version(transaction);
    TRY(commit_unless_cancelled(execution, transaction));
    if (execution->decides_statement)
        execution->result->commit_timestamp = transaction_commit_timestamp(transaction);
    if (changes_catalog)
        catalog_announce(execution->services->catalog, catalog_version);
    return NULL;
}

static Error *transact_once(Execution *execution, Work *work, void *context)
{
    TRY(transaction_begin(execution->services->kv, execution->arena, &execution->transaction));
    if (!execution->session->transaction)
        execution->result->snapshot = transaction_snapshot(execution->transaction);
    Error *error = work(execution, context);
    if (error) {
        transaction_roll_back(execution->transaction);
        return error;
    }
    error = execution_commit(execution, execution->transaction);
    if (error_is(error, SQLSTATE_STATEMENT_COMPLETION_UNKNOWN) && !execution->decides_statement) {
        execution->is_unrepeatable = true;
        return error_new(execution->arena, SQLSTATE_CONNECTION_FAILURE, "%s", error->message);
    }
    return error;
}

Error *execution_transact(const Execution *outer, Work *work, void *context)
{
    Retry retry = retry_start(outer->services->runtime);
    for (Arena *arena = arena_create_child(outer->arena);; arena_reset(arena)) {
        Execution execution = execution_create(outer->session, arena, outer->result);
        execution.plans_locally = retry_wants_local_plan(&retry);
        execution.evaluation.session = NULL; /* whose calls use the session's own transaction */
        Error *error = transact_once(&execution, work, context);
        if (execution.is_unrepeatable ||
            !retry_allows(&retry, error, outer->result->was_distributed))
            return retry_give_up(arena, error);
        outer->result->retries++;
        retry_back_off(&retry, error);
    }
}

/* SESSION-9 */
Error *execution_check_writable(const Execution *execution)
{
    if (!execution->session->block.characteristics.is_read_only)
        return NULL;
    return error_new(execution->arena, SQLSTATE_READ_ONLY_SQL_TRANSACTION,
                     "cannot execute %s in a read-only transaction", execution->result->command);
}

Lookup *execution_lookup(const Execution *execution)
{
    Arena *arena = execution->arena;
    const Identity *identity = &execution->session->block.settings.identity;
    Resolver stored = catalog_resolver(execution->services->catalog, execution->transaction, arena);
    return lookup_create(arena, with_system_schemas(arena, identity, stored), identity);
}

Error *execution_find(const Execution *execution, const char *name, FoundRelation *found)
{
    Lookup *lookup = execution_lookup(execution);
    const char *dot = strchr(name, '.');
    TRY(find_relation(lookup, (TableName){.name = name}, found));
    if (found->object || !dot)
        return NULL;
    Bytes schema = {(const uint8_t *)name, (size_t)(dot - name)};
    return find_relation(
        lookup, (TableName){.schema = bytes_to_text(execution->arena, schema), .name = dot + 1},
        found);
}

Error *execution_parse(Session *session, Arena *arena, const char *sql, StatementList *statements)
{
    start_phase(session->services->runtime, "parse", sql);
    return parse_sql_yielding(session->services->runtime, arena, sql, statements);
}

Error *execution_bind(const Execution *execution, const Statement *statement, BoundStatement *bound)
{
    Invocation invocation;
    TRY(invocation_of(execution, statement, &invocation));
    TRY(invocation_bind(execution, &invocation, execution_lookup(execution), false, bound));
    return invocation_check_result(&invocation, execution->arena, &bound->query);
}

/* OPT-81 */
static uint64_t choose_whim(const Execution *execution)
{
    Runtime *runtime = execution->services->runtime;
    size_t percent = execution->varies_plan ? 0 : knob_value(runtime, KNOB_BEST_PLAN_PERCENT);
    if (percent >= 100 || runtime_choose(runtime, "is-best-plan", 100) < percent)
        return 0;
    return runtime_choose(runtime, "optimizer-whim", UINT64_MAX);
}

Error *execution_optimize(const Execution *execution, const BoundQuery *query, QueryPlan *plan)
{
    const Services *services = execution->services;
    execution_start_phase(execution, "optimize");
    OptimizerOptions options = {
        .statistics =
            catalog_statistics(services->catalog, execution->transaction, execution->arena),
        .disabled = execution->session->block.settings.disabled_rules,
        .whim = execution->shows_plan || query->has_recursion ? 0 : choose_whim(execution),
    };
    if (bug_is_on(services->runtime, "K07")) /* so that both limits reach the physical planner */
        rule_set_add(execution->arena, &options.disabled, "merge-limits");
    TRY(optimize_query(execution->arena, query, &options, plan));
    EACH(rule, plan->fired_rules)
        reach_note(services->runtime, MARK_RULE, *rule);
    return NULL;
}

static DistributionMode distribution_mode(const Execution *execution)
{
    const Session *session = execution->session;
    const Settings *settings = &session->block.settings;
    if (execution->plans_locally)
        return DISTRIBUTION_OFF;
    if (execution->varies_plan)
        return DISTRIBUTION_ALWAYS;
    if (settings->has_distribution)
        return settings->distribution;
    return execution->shows_plan ? DISTRIBUTION_AUTO : session->default_distribution;
}

/* The position of the setting's value among its choices, of which the default is the first. */
static unsigned choice_of(const Execution *execution, const char *name)
{
    const char *value = settings_text(&execution->session->block.settings, name);
    if (!value)
        return 0;
    TextList choices = setting_choices(execution->arena, setting_find(name));
    unsigned position = 0;
    while (position + 1 < choices.count && strcmp(choices.items[position], value) != 0)
        position++;
    return position;
}

PlannerOptions execution_planner_options(const Execution *execution)
{
    return (PlannerOptions){
        .mode = distribution_mode(execution),
        .is_classic = choice_of(execution, "distsql_planner") != 0,
        .exchange = (Exchange)choice_of(execution, "distsql_exchange"),
        .lookup_place = (LookupPlace)choice_of(execution, "distsql_index_join"),
    };
}

Error *execution_plan(const Execution *execution, const QueryPlan *plan, StepList *steps)
{
    const Services *services = execution->services;
    execution_start_phase(execution, "plan");
    PlannerOptions options = execution_planner_options(execution);
    if (!execution->shows_plan && !plan->has_recursion &&
        !settings_text(&execution->session->block.settings, "distsql_planner")) {
        options.whim = choose_whim(execution); /* PLAN-47 */
        options.is_classic = options.whim % CLASSIC_WHIM_ODDS == 1;
    }
    if (execution->varies_plan && !options.is_classic)
        options.exchange =
            (Exchange)runtime_choose(services->runtime, "exchange", EXCHANGE_SKEW + 1);
    return plan_query(services->runtime, services->kv, execution->arena, plan, options, steps);
}

Error *execution_run_query(const Execution *execution, const BoundQuery *query, const Batch **rows)
{
    QueryPlan plan;
    TRY(execution_optimize(execution, query, &plan));
    return execution_run_plan(execution, &plan, rows);
}

static Error *plan_and_run(const Execution *execution, const QueryPlan *plan, const Batch **rows)
{
    StepList steps;
    TRY(execution_plan(execution, plan, &steps));
    if (execution->analysis) {
        *execution->analysis = (Analysis){plan, steps};
        EACH(step, steps)
            step->statistics = NEW_MESSAGE(execution->arena, flow_statistics);
    }
    execution_start_phase(execution, "execute");
    QueryOutcome outcome;
    Error *error = run_steps(execution->services->flows, execution->transaction,
                             &execution->evaluation, execution->session->block.settings.memory,
                             execution->arena, steps, execution->sink, &outcome);
    execution->result->was_distributed |= outcome.was_distributed;
    *rows = outcome.rows;
    Execution checking = *execution;
    checking.analysis = NULL;
    checking.sink = NULL;
    return error ? error : foreign_keys_enforce(&checking, &outcome.writes);
}

/* SESSION-21 */
Error *execution_run_plan(const Execution *execution, const QueryPlan *plan, const Batch **rows)
{
    uint64_t write_count = transaction_write_count(execution->transaction);
    uint64_t moment = sequence_memory_now(execution->session->sequences);
    Error *error = plan_and_run(execution, plan, rows);
    if (!error_is(error, SQLSTATE_CONNECTION_REJECTED))
        return error;
    if (transaction_write_count(execution->transaction) != write_count)
        return error_new(execution->arena, SQLSTATE_CONNECTION_FAILURE, "%s", error->message);

    EVENT(execution->services->runtime, "plan-abandoned", TEXT_FIELD("sqlstate", error->sqlstate));
    sequence_memory_rewind(execution->session->sequences, moment); /* SEQUENCE-10 */
    Execution local = *execution;
    local.plans_locally = true;
    return plan_and_run(&local, plan, rows);
}
