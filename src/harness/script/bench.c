#include "harness/script/bench.h"

#include "harness/script/client_plans.h"
#include "harness/script/cross_check.h"
#include "harness/script/workload.h"

void check_counts_add(CheckCounts *total, CheckCounts more)
{
    total->statements += more.statements;
    total->queries += more.queries;
    total->valid += more.valid;
    total->with_rows += more.with_rows;
}

Bench bench_create(Driver *driver)
{
    OracleSet oracles = driver->options.oracles | driver->script->oracles;
    return (Bench){driver, oracles, oracles & ORACLE_MODEL ? model_check_create(driver) : NULL,
                   .labels = {.arena = driver->arena}};
}

/* What the checkers of lists and banks go by: every result with rows, and every committed write. */
static uint64_t count_evidence(const ClientLog *log)
{
    uint64_t count = 0;
    EACH(transaction, log->transactions) {
        bool has_committed = episode_claim(&transaction->episode) == ENDED_COMMITTED;
        EACH(exchange, transaction->exchanges)
            count += exchange->has_result && (exchange->result.rows ||
                                              (has_committed && exchange->result.rows_written > 0));
    }
    return count;
}

static Assessment judge_clients(Bench *bench, Arena *arena, const Record *record,
                                const Outcome *outcome)
{
    Assessment assessment = {.judgement = judge_outcome(arena, &bench->labels, record, outcome)};
    const CheckPlan *plan = record->details;
    assessment.has_oracle_objected = outcome->anomaly != NULL;
    if (plan->workload->judge && !outcome->error)
        assessment.counts.statements = count_evidence(outcome->log);
    if (!bench->model)
        return assessment;
    Replay replay = model_check_clients(bench->model, arena, record, outcome);
    assessment.rulings = replay.rulings;
    assessment.counts.statements = MAX(assessment.counts.statements, replay.checked_work);
    assessment.has_oracle_objected |= replay.anomaly != NULL;
    if (replay.anomaly)
        assessment.judgement = judge_anomaly(arena, replay.anomaly);
    return assessment;
}

static CheckCounts count_query(const Record *record, const Outcome *outcome)
{
    if (record->type->kind != RECORD_QUERY || error_is_circumstantial(outcome->error))
        return (CheckCounts){0};
    return (CheckCounts){.queries = 1,
                         .valid = !outcome->error,
                         .with_rows = !outcome->error && result_row_count(&outcome->result) > 0};
}

Assessment bench_judge(Bench *bench, Arena *arena, const Record *record, const Outcome *outcome)
{
    if (outcome->log)
        return judge_clients(bench, arena, record, outcome);
    Assessment assessment = {.judgement = judge_outcome(arena, &bench->labels, record, outcome),
                             .counts = count_query(record, outcome)};
    if (bench->model) {
        Ruling ruling = model_check_record(bench->model, arena, record, outcome);
        ruling_count(&assessment.rulings, ruling);
        assessment.has_oracle_objected = ruling.kind == RULING_WRONG;
        assessment.judgement =
            judge_with_ruling(arena, record, outcome, assessment.judgement, ruling);
    }
    if (!assessment.has_oracle_objected && (bench->oracles & ~ORACLE_MODEL)) {
        CrossCheck check = cross_check(bench->driver, arena, record, outcome, bench->oracles);
        assessment.compared = check.compared;
        assessment.has_oracle_objected = check.anomaly != NULL;
        if (check.anomaly)
            assessment.judgement = judge_anomaly(arena, check.anomaly);
    }
    assessment.counts.statements = (assessment.rulings.checked > 0 || assessment.compared) &&
                                   !sql_is_transaction_control(record->sql);
    assessment.counts.statements += outcome->compared_results;
    return assessment;
}
