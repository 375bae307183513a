#include "harness/script/diagnosis.h"

#include <string.h>

#include "harness/script/client_plans.h"
#include "harness/script/cross_check.h"
#include "harness/script/retry.h"
#include "harness/script/words.h"

/* Whatever may have defined a view or prepared a statement, a client's lines among it. */
static TextList sql_before(Arena *arena, const Script *script, const Record *record)
{
    TextList texts = {0};
    for (const Record *earlier = script->records.items; earlier < record; earlier++) {
        if (earlier->is_skipped)
            continue;
        if (earlier->type->read_header != client_read) {
            APPEND(arena, &texts, earlier->sql);
            continue;
        }
        BytesList lines = split_lines(arena, bytes_of_text(earlier->sql));
        EACH(line, lines)
            APPEND(arena, &texts, bytes_to_text(arena, *line));
    }
    return texts;
}

static void add_note(Arena *arena, Judgement *failure, const char *note)
{
    failure->details =
        bytes_join(arena, failure->details, bytes_of_text(arena_format(arena, "  %s\n", note)));
}

/* SIGNATURE-6: such a commit shows later, and in any of a dozen ways. */
static bool blame_refused_commit(Driver *driver, Arena *arena, Judgement *failure)
{
    Journal *journal = cluster_journal(driver->cluster);
    while (journal->refusals.count > 0 && !simulator_has_stalled(driver->simulator)) {
        Refusal refusal = journal->refusals.items[--journal->refusals.count];
        uint64_t timestamp = 0;
        if (retry_ask_outcome(driver->cluster, arena, journal->refusals.count, refusal.commit,
                              &timestamp) ||
            timestamp == 0)
            continue;
        failure->symptom =
            symptom_named(refusal.was_run_again ? APPLIED_TWICE : COMMIT_MISREPORTED);
        add_note(arena, failure,
                 arena_format(arena, "The cluster says that an earlier %s has committed, which %s.",
                              refusal.command,
                              refusal.was_run_again ? "its session took for failed and ran again"
                                                    : "its client was told had failed"));
        return true;
    }
    return false;
}

static void blame_kept_plan(Driver *driver, Arena *arena, const Record *record,
                            const Outcome *outcome, Judgement *failure)
{
    const Anomaly *anomaly = cross_check(driver, arena, record, outcome, ORACLE_FRESH).anomaly;
    Symptom symptom = anomaly ? symptom_of_anomaly(anomaly) : failure->symptom;
    if (symptom_is(&symptom, STALE_PLAN))
        failure->symptom = symptom;
}

static bool accepts_any(const BoundStatement *statement)
{
    return !statement->query.reads_settings;
}

/* A view or a prepared statement could hide the call. */
static bool mentions_sequence(const Script *script)
{
    return script_mentions(script, "nextval") || script_mentions(script, "setval") ||
           script_mentions(script, "currval") || script_mentions(script, "lastval");
}

/* With the record's own label, the statement meets the same whims. */
static bool is_right_when_repeated(Bench *bench, Arena *arena, const Record *record,
                                   const Outcome *outcome)
{
    Driver *driver = bench->driver;
    const StatementResult *result = &outcome->result;
    bool is_kept = statement_was_kept(record->sql, result);
    if ((is_kept && (result->may_write || result->previous)) || mentions_sequence(driver->script) ||
        !record_can_be_rechecked(driver, record))
        return false;
    Outcome again = is_kept
                        ? record_resend(driver, arena, record)
                        : record_recheck(driver, arena, record, record->sql,
                                         (Recheck){RECHECK_AS_USUAL, accepts_any}, record->label);
    return !again.error && again.result.rows &&
           bench_judge(bench, arena, record, &again).judgement.grade == GRADE_PASSED;
}

static void investigate(Bench *bench, Arena *arena, const Record *record, const Outcome *outcome,
                        Judgement *failure)
{
    Driver *driver = bench->driver;
    if (blame_refused_commit(driver, arena, failure))
        return;
    if (symptom_is(&failure->symptom, WRONG_RESULT) &&
        is_right_when_repeated(bench, arena, record, outcome)) {
        failure->constructs = ONLY_CONSTRUCT(CONSTRUCT_RACE);
        add_note(arena, failure, "The result was right when the query was at once repeated.");
    } else {
        blame_kept_plan(driver, arena, record, outcome, failure);
    }
}

static bool lacks_error_of_binding(const Record *record, const Outcome *outcome)
{
    const char *sqlstate = record->expectation.sqlstate;
    return sqlstate && !outcome->error &&
           (strncmp(sqlstate, "42", 2) == 0 ||
            strcmp(sqlstate, SQLSTATE_FEATURE_NOT_SUPPORTED) == 0);
}

void diagnose(Bench *bench, Arena *arena, const Record *record, const Outcome *outcome,
              Assessment *failed)
{
    Judgement *failure = &failed->judgement;
    Driver *driver = bench->driver;
    if (failed->has_oracle_objected && !error_is_internal(outcome->error) &&
        !simulator_has_stalled(driver->simulator) && !driver_has_busy_session(driver) &&
        !driver->event_log) {
        cluster_suspend_faults(driver->cluster);
        investigate(bench, arena, record, outcome, failure);
        cluster_resume_faults(driver->cluster);
    }
    if (lacks_error_of_binding(record, outcome) &&
        statement_was_kept(record->sql, &outcome->result))
        failure->symptom = symptom_named(STALE_PLAN);
    const char *sql = outcome->log ? failure->sql : record->sql;
    if (sql && symptom_is(&failure->symptom, WRONG_RESULT))
        failure->constructs |= constructs_of(arena, sql, sql_before(arena, driver->script, record));
    failure->sql = NULL;
}
