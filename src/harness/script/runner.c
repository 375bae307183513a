#include "harness/script/runner.h"

#include "harness/script/cases.h"
#include "harness/script/diagnosis.h"

typedef struct Runner {
    const RunOptions *options;
    Tally *tally;
    Driver *driver;
    Simulator *simulator;
    Bench bench;
} Runner;

void tally_abandon(Tally *tally, const Script *script)
{
    if (tally->current)
        tally->skipped += (uint64_t)(&LAST(script->records) - tally->current);
}

void tally_add(Tally *total, const Tally *tally)
{
    total->passed += tally->passed;
    total->arranged += tally->arranged;
    total->failed += tally->failed;
    total->skipped += tally->skipped;
    total->queries += tally->queries;
    total->distributed += tally->distributed;
    total->compared += tally->compared;
    total->faults += tally->faults;
    check_counts_add(&total->checked, tally->checked);
    total->has_model |= tally->has_model;
    ruling_counts_add(&total->rulings, &tally->rulings);
    client_counts_add(&total->clients, tally->clients);
    for (FaultKind kind = 0; kind < FAULT_KIND_COUNT; kind++) {
        total->by_kind[kind].struck += tally->by_kind[kind].struck;
        total->by_kind[kind].struck_flows += tally->by_kind[kind].struck_flows;
    }
    total->retries.by_sessions += tally->retries.by_sessions;
    total->retries.by_runner += tally->retries.by_runner;
    total->retries.outcomes_asked += tally->retries.outcomes_asked;
}

static void note_trace(const Runner *runner)
{
    runner->tally->faults = simulator_fault_count(runner->simulator);
    runner->tally->retries = *cluster_retry_counts(runner->driver->cluster);
    for (FaultKind kind = 0; kind < FAULT_KIND_COUNT; kind++)
        runner->tally->by_kind[kind] = simulator_fault_tally(runner->simulator, kind);
    runner->tally->trace_hash = simulator_trace_hash(runner->simulator);
}

static void report(const Runner *runner, const Finding *finding)
{
    Grade grade = finding->judgement.grade;
    runner->tally->passed += grade == GRADE_PASSED;
    runner->tally->arranged +=
        grade == GRADE_PASSED && finding->record && finding->record->type->only_arranges;
    runner->tally->failed += grade == GRADE_FAILED;
    runner->tally->skipped += grade == GRADE_SKIPPED;
    if (grade != GRADE_PASSED || runner->options->reports_every_record)
        runner->options->sink(runner->options->sink_context, finding);
}

static Outcome attempt_record(Runner *runner, Arena *arena, const Record *record,
                              Assessment *assessment)
{
    Outcome outcome = driver_perform(runner->driver, arena, record);
    const StatementResult *result = &outcome.result;
    runner->tally->queries +=
        record->type->kind == RECORD_QUERY || result->rows || result->was_distributed;
    runner->tally->distributed += result->was_distributed;
    runner->tally->queries += outcome.clients.queries;
    runner->tally->distributed += outcome.clients.distributed;
    client_counts_add(&runner->tally->clients, outcome.clients);
    note_trace(runner);

    *assessment = bench_judge(&runner->bench, arena, record, &outcome);
    runner->tally->compared += (assessment->compared & ORACLE_PLACEMENT) != 0;
    ruling_counts_add(&runner->tally->rulings, &assessment->rulings);
    check_counts_add(&runner->tally->checked, assessment->counts);
    return outcome;
}

/* TEST-100: the oracles hear every attempt, and no later one makes up for what they object to. */
static Outcome persist_in_record(Runner *runner, Arena *parent, const Record *record,
                                 Assessment *assessment)
{
    Arena *arena = arena_create_child(parent);
    for (uint64_t repeats = 0;; repeats++, arena_reset(arena)) {
        Outcome outcome = attempt_record(runner, arena, record, assessment);
        if (assessment->has_oracle_objected ||
            !record_should_repeat(record, repeats, &outcome, &assessment->judgement))
            return outcome;
        Error *stall =
            simulator_run_for(runner->simulator, arena, record->expectation.repetition.pause);
        if (stall) {
            assessment->judgement = judge_internal_error(arena, stall);
            return (Outcome){.error = stall};
        }
    }
}

static Outcome run_record(Runner *runner, Arena *arena, const Record *record)
{
    Assessment assessment;
    Outcome outcome = persist_in_record(runner, arena, record, &assessment);
    uint64_t last_event = simulator_event_count(runner->simulator);
    if (assessment.judgement.grade == GRADE_FAILED)
        diagnose(&runner->bench, arena, record, &outcome, &assessment);
    Finding finding = {record, assessment.judgement, .last_event = last_event};
    if (runner->options->reports_every_record)
        finding.actual = outcome_text(arena, record, &outcome);
    report(runner, &finding);
    return outcome;
}

static void run_feed(Runner *runner, Arena *arena, const RecordFeed *feed)
{
    while (!simulator_has_stalled(runner->simulator)) {
        arena_reset(arena);
        const Record *record = feed->next(feed->context, arena, runner->driver);
        if (!record)
            return;
        Outcome outcome = run_record(runner, arena, record);
        feed->conclude(feed->context, arena, &outcome);
    }
}

/* CASE-3: a failure is the heading's. */
static void keep_house(Runner *runner, Arena *arena, const Section *section)
{
    EACH(record, section->housekeeping) {
        Outcome outcome = driver_perform(runner->driver, arena, record);
        Judgement judgement = bench_judge(&runner->bench, arena, record, &outcome).judgement;
        if (judgement.grade != GRADE_FAILED)
            continue;
        const char *place = arena_format(arena, "  in making room for it, by: %s\n", record->sql);
        judgement.details = bytes_join(arena, bytes_of_text(place), judgement.details);
        judgement.remedy = REMEDY_NONE;
        report(runner, &(Finding){section->heading, .judgement = judgement});
        return;
    }
}

/* TEST-52: each was counted as passed when it was performed. */
static void report_missed_cues(const Runner *runner, Arena *arena)
{
    MissedCueList cues = cues_abandon(runner->driver->cues, arena);
    EACH(cue, cues) {
        runner->tally->passed -= runner->tally->passed > 0;
        report(runner,
               &(Finding){cue->record, .judgement = judge_beyond_remedy(
                                           arena, "the directive never fired", cue->explanation)});
    }
}

/* TEST-31: a failure ends nothing, but after a stall the sessions are in mid-statement. */
static Error *run_records(Runner *runner, Arena *arena, const Script *script)
{
    Arena *record_arena = arena_create_child(arena);
    EACH(record, script->records) {
        runner->tally->current = record;
        arena_reset(record_arena);
        if (record->is_skipped)
            runner->tally->skipped++;
        else
            run_record(runner, record_arena, record);
        if (record_section(record) && !simulator_has_stalled(runner->simulator))
            keep_house(runner, record_arena, record_section(record));

        if (simulator_has_stalled(runner->simulator)) {
            tally_abandon(runner->tally, script);
            break;
        }
        if (runner->options->stops_at_failure && runner->tally->failed > 0) {
            tally_abandon(runner->tally, script);
            runner->tally->current = NULL;
            return NULL;
        }
    }
    runner->tally->current = NULL;
    if (runner->options->feed)
        run_feed(runner, record_arena, runner->options->feed);
    report_missed_cues(runner, arena);
    return simulator_has_stalled(runner->simulator) ? NULL : driver_finish(runner->driver, arena);
}

void script_run(Arena *arena, const Script *script, const RunOptions *options, Tally *tally)
{
    Arena *run_arena = arena_create_child(arena);
    Runner runner = {.options = options, .tally = tally};
    *tally = (Tally){0};

    Error *error = driver_start(run_arena, script, &options->driver, &runner.driver);
    runner.simulator = runner.driver->simulator;
    runner.bench = bench_create(runner.driver);
    tally->has_model = runner.bench.model != NULL;
    if (!error)
        error = run_records(&runner, run_arena, script);
    if (error)
        report(&runner, &(Finding){.judgement = judge_internal_error(run_arena, error)});
    note_trace(&runner);

    cluster_stop(runner.driver->cluster);
    arena_destroy(run_arena);
}
