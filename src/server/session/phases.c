#include "server/session/phases.h"

#include <string.h>

#include "runtime/bug.h"
#include "runtime/event.h"
#include "runtime/fault.h"
#include "runtime/fiber.h"
#include "runtime/knob.h"
#include "runtime/lineage.h"
#include "runtime/message.h"
#include "runtime/reach.h"
#include "server/session/foreign_keys.h"
#include "server/session/invocation.h"
#include "server/session/overseer.h"
#include "server/session/setting_table.h"
#include "sql/opt/optimize.h"

#define PHASE_COST (20 * MICROSECONDS)

enum {
    CLASSIC_WHIM_ODDS = 8,
    SMALL_TABLE_ROWS = 300, /* as large as the tables that campaigns start with */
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

/* OPT-92. Estimates would not do: they take any table without statistics for a large one. */
static bool allows_dear_plan(const Execution *execution, const QueryPlan *best)
{
    const Services *services = execution->services;
    uint64_t most_rows = 0;
    EACH(use, best->statistics) {
        uint64_t changed = change_counts_of(services->changes, use->table);
        uint64_t inserted = overseer_insertions(services, use->table);
        most_rows = MAX(most_rows, use->row_count + MAX(changed, inserted));
    }
    return execution->varies_plan || most_rows <= SMALL_TABLE_ROWS ||
           runtime_choose(services->runtime, "is-dear-plan", most_rows) < SMALL_TABLE_ROWS;
}

Error *execution_optimize(const Execution *execution, const BoundQuery *query, QueryPlan *plan)
{
    const Services *services = execution->services;
    execution_start_phase(execution, "optimize");
    OptimizerOptions options = {
        .statistics =
            catalog_statistics(services->catalog, execution->transaction, execution->arena),
        .disabled = execution->session->block.settings.disabled_rules,
    };
    uint64_t whim = execution->shows_plan || query->has_recursion ? 0 : choose_whim(execution);
    if (bug_is_on(services->runtime, "K07")) /* so that both limits reach the physical planner */
        rule_set_add(execution->arena, &options.disabled, "merge-limits");
    TRY(optimize_query(execution->arena, query, &options, plan));
    if (whim != 0)
        TRY(optimize_by_whim(
            execution->arena, query, &options,
            (PlanWhim){.bits = whim, .may_be_dear = allows_dear_plan(execution, plan)}, plan));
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
    MemorySettings memory = execution->session->block.settings.memory;
    WriteLog writes = {execution->services->runtime, execution_open_files(execution),
                       .memory = memory};
    QueryOutcome outcome;
    Error *error =
        run_steps(execution->services->flows, execution->transaction, &execution->evaluation,
                  memory, execution->arena, steps, execution->sink, &writes, &outcome);
    execution->result->was_distributed |= outcome.was_distributed;
    *rows = outcome.rows;
    Execution checking = *execution;
    checking.analysis = NULL;
    checking.sink = NULL;
    return execution_close_files(execution, writes.arena,
                                 error ? error : foreign_keys_enforce(&checking, &writes));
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
