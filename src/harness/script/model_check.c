#include "harness/script/model_check.h"

#include <string.h>

#include "base/sort.h"
#include "harness/model/sweep.h"
#include "harness/script/cases.h"
#include "harness/script/client_plans.h"
#include "harness/script/copy_record.h"
#include "harness/script/cross_check.h"
#include "harness/script/csv_reader.h"
#include "harness/script/retry.h"
#include "harness/script/sql_records.h"

/* ORACLE-14. A step of the model is about a value, or 16 bytes of one. */
enum {
    STEPS_WITHIN_ANY_MEMORY = 200 * 1000,
    STEPS_WITHIN_ANY_LIMIT = 2000,
    SQL_BYTES_WITHIN_ANY_LIMIT = 1000,
};

/* A session of the file, as the model follows it. */
typedef struct Followed {
    ModelSession *session;
    Client *client;
    const Record *started; /* that the model has yet to judge, or NULL */
    Ruling ruling;         /* on what was last started, for its `await` */
} Followed;

/* The database from a commit on. */
typedef struct Stamped {
    uint64_t timestamp; /* 0 if it is not known */
    const ModelVersion *version;
} Stamped;

/* A statement that has ended, and that the model is to judge. */
typedef struct Ended {
    Followed *followed;
    const char *sql;
    Outcome outcome;
    Ruling *ruling;
    Bytes copy_input;
} Ended;

struct ModelCheck {
    const Driver *driver;
    Model *model;
    Followed unnamed;
    LIST(Followed) named;
    LIST(Stamped) history;
};

static void note_version(ModelCheck *check, uint64_t timestamp)
{
    const ModelVersion *version = model_version(check->model);
    if (check->history.count == 0 || LAST(check->history).version != version)
        APPEND(check->driver->arena, &check->history, {timestamp, version});
}

ModelCheck *model_check_create(const Driver *driver)
{
    ModelCheck *check = NEW(driver->arena, ModelCheck);
    check->driver = driver;
    check->model = model_create(driver->arena);
    check->unnamed = (Followed){model_open_session(check->model, NULL, NULL),
                                .client = unnamed_session_client(driver->unnamed)};
    if (driver->script->records.count > 0 && record_section(driver->script->records.items))
        model_seek_leeway(check->model);
    note_version(check, 0);
    return check;
}

static void follow_load(ModelCheck *check, Arena *arena, const Record *record, Report report)
{
    ModelSession *session = check->unnamed.session;
    CsvReader *csv = NULL;
    if (report.error) {
        model_follow_load(session, arena, NULL, report);
    } else if (csv_reader_open(arena, record->load_path, record->load_habits, &csv)) {
        model_set_adrift(check->model);
    } else {
        Load load = {record->subject, csv_reader_columns(csv), csv_reader_next, csv,
                     csv_reader_describe};
        model_follow_load(session, arena, &load, report);
        csv_reader_close(csv);
    }
    note_version(check, report.result->commit_timestamp);
}

Ruling ruling_on_refusal(Arena *arena, Ruling ruling, const char *sql, const Error *error,
                         bool may_limit_memory)
{
    if (ruling.kind != RULING_UNDECIDED || ruling.reason != REASON_REFUSAL || ruling.steps == 0 ||
        !error)
        return ruling;
    bool is_plausible = false;
    if (strncmp(error->sqlstate, "53", 2) == 0)
        is_plausible = may_limit_memory || ruling.steps > STEPS_WITHIN_ANY_MEMORY;
    if (strncmp(error->sqlstate, "54", 2) == 0)
        is_plausible =
            ruling.steps > STEPS_WITHIN_ANY_LIMIT || strlen(sql) > SQL_BYTES_WITHIN_ANY_LIMIT;
    return is_plausible ? ruling
                        : ruling_wrong(arena_format(
                              arena, "model: an answer, with little work\nengine: error %s: %s\n",
                              error->sqlstate, error->message));
}

/* A started statement may have read before commits that the model has already taken on. */
static void take_snapshot(const ModelCheck *check, const Ended *ended)
{
    const StatementResult *result = &ended->outcome.result;
    if (!result->snapshot || sql_starts_with_any(ended->sql, "SET RESET"))
        return;
    const Stamped *seen = &LAST(check->history);
    while (!result->commit_timestamp && seen->timestamp > result->snapshot)
        seen--;
    model_read_from(ended->followed->session, seen->version);
}

static void judge_ended(ModelCheck *check, Arena *arena, const Ended *ended, bool may_meet_build)
{
    const Outcome *outcome = &ended->outcome;
    Report report = {outcome->error, &outcome->result, client_status(ended->followed->client),
                     outcome->was_in_doubt, ended->copy_input};
    if (may_meet_build && error_is(report.error, SQLSTATE_UNIQUE_VIOLATION))
        report.error = &unforeseeable_error;
    Ruling ruling =
        model_judge(ended->followed->session, simulator_runtime(check->driver->simulator, 1), arena,
                    ended->sql, report);
    *ended->ruling =
        ruling_on_refusal(arena, ruling, ended->sql, report.error, check->driver->may_limit_memory);
    note_version(check, outcome->result.commit_timestamp);
}

static int compare_places(const void *left, const void *right, void *context)
{
    (void)context;
    const StatementResult *first = &((const Ended *)left)->outcome.result;
    const StatementResult *second = &((const Ended *)right)->outcome.result;
    if (first->commit_timestamp && second->commit_timestamp)
        return THREE_WAY(first->commit_timestamp, second->commit_timestamp);
    return THREE_WAY(!first->commit_timestamp, !second->commit_timestamp);
}

/* MODEL-35: with no statement under way, none can turn out to have read an earlier version. */
static void forget_history(ModelCheck *check)
{
    if (!model_sweep(check->model))
        return;
    check->history.count = 0;
    note_version(check, 0);
}

/* MODEL-22: commits go first and in their order, and the others then find their snapshots. */
static void judge_together(ModelCheck *check, Arena *arena, const Ended *own)
{
    LIST(Ended) all = {0};
    bool is_contended = false;
    bool may_meet_build = false;
    if (own)
        APPEND(arena, &all, *own);
    EACH(named, check->named) {
        if (!named->started)
            continue;
        is_contended = true;
        may_meet_build |= sql_may_build_unique_index(named->started->sql);
        if (!client_is_busy(named->client)) {
            APPEND(arena, &all,
                   {named, named->started->sql, client_outcome(named->client),
                    .ruling = &named->ruling});
            named->started = NULL;
        } else if (all.count > 0 && client_has_tried_commit(named->client)) {
            model_set_adrift(check->model);
        }
    }
    if (!is_contended)
        forget_history(check);
    SORT(arena, all, compare_places, NULL);
    model_set_contended(check->model, is_contended);
    EACH(ended, all) {
        const Outcome *outcome = &ended->outcome;
        if (is_contended && (outcome->result.previous || error_is_internal(outcome->error)))
            model_set_adrift(check->model);
        if (is_contended)
            take_snapshot(check, ended);
        judge_ended(check, arena, ended, may_meet_build);
        if (ended->ruling->explanation)
            ended->ruling->explanation =
                arena_copy_text(check->driver->arena, ended->ruling->explanation);
    }
    model_set_contended(check->model, false);
}

Ruling model_check_record(ModelCheck *check, Arena *arena, const Record *record,
                          const Outcome *outcome)
{
    const Driver *driver = check->driver;
    const NamedSession *named = record->session;
    Ruling ruling = {.kind = RULING_NONE};
    if (named && named->number == check->named.count)
        APPEND(driver->arena, &check->named,
               {model_open_session(check->model, named->user, named->database),
                .client = driver->named.items[named->number].client});
    if (error_is_internal(outcome->error) || record->type->effect == EFFECT_HIDDEN) {
        model_set_adrift(check->model);
        return ruling;
    }
    Followed *followed = named ? &check->named.items[named->number] : &check->unnamed;
    Effect effect = record->type->effect;
    if (record->type->perform == stage_perform && record->type->variant == STAGE_PLAN)
        model_follow_plan(followed->session, simulator_runtime(driver->simulator, 1), arena,
                          record->sql);
    if (effect == EFFECT_CONCURRENT && named)
        followed->started = record;
    else if (record->load_path)
        follow_load(check, arena, record,
                    (Report){outcome->error, &outcome->result, client_status(followed->client),
                             .was_in_doubt = outcome->was_in_doubt});
    else if (record->type->has_sql && effect == EFFECT_NONE)
        model_follow_status(followed->session, client_status(followed->client));

    Ended own = {followed, record->sql, *outcome, &ruling, copy_record_input(record)};
    judge_together(check, arena, effect == EFFECT_RUNS_SQL && !record->is_awaited ? &own : NULL);
    return record->is_awaited ? followed->ruling : ruling;
}

/* HISTORY-24 */
static const Anomaly *compare_table(ModelCheck *check, Arena *arena, const char *sql,
                                    Replay *replay)
{
    Chore chore = {client_task_execute, sql, .label = bytes_hash(bytes_of_text(sql), 0)};
    Outcome outcome = retry_chore(check->driver->cluster, arena, chore);
    Ruling ruling = model_judge(model_open_session(check->model, NULL, NULL),
                                simulator_runtime(check->driver->simulator, 1), arena, sql,
                                (Report){outcome.error, .result = &outcome.result});
    ruling_count(&replay->rulings, ruling);
    replay->checked_work += ruling.kind != RULING_UNDECIDED;
    if (ruling.kind != RULING_WRONG && !error_is_internal(outcome.error))
        return NULL;
    model_set_adrift(check->model);
    Anomaly *anomaly =
        anomaly_new(arena, "a table is not as the clients' commits leave it", "%s\n%s", sql,
                    ruling.explanation ? ruling.explanation : outcome.error->message);
    anomaly->symptom = WRONG_RESULT;
    anomaly->error = outcome.error;
    return anomaly;
}

Replay model_check_clients(ModelCheck *check, Arena *arena, const Record *record,
                           const Outcome *outcome)
{
    const Driver *driver = check->driver;
    bool has_started = false;
    EACH(named, check->named)
        has_started |= named->started != NULL;
    if (outcome->error || outcome->anomaly || has_started) {
        model_set_adrift(check->model);
        return (Replay){0};
    }
    Replay replay =
        model_replay(check->model, simulator_runtime(driver->simulator, 1), arena, outcome->log);
    note_version(check, 0);
    if (((const CheckPlan *)record->details)->workload != &model_workload)
        return replay;

    TextList tables = model_known_tables(check->model, arena);
    cluster_suspend_faults(driver->cluster);
    for (size_t i = 0; i < tables.count && !replay.anomaly; i++)
        replay.anomaly = compare_table(
            check, arena, arena_format(arena, "SELECT * FROM %s", tables.items[i]), &replay);
    cluster_resume_faults(driver->cluster);
    return replay;
}

Symptom symptom_of_ruling(Ruling ruling, const char *sql, const Error *error,
                          const StatementResult *result)
{
    if (ruling.is_bound_otherwise && statement_was_kept(sql, result))
        return symptom_named(STALE_PLAN);
    return symptom_of_outcome(error, ruling.demands_error);
}

/* CASE-6: NULL unless another engine could be right, and still fail the record. */
static const char *fault_of_case(const Record *record, Leeway leeway)
{
    if (record->expectation.kind != EXPECT_ROWS || leeway == LEEWAY_NONE)
        return NULL;
    if (leeway == LEEWAY_ROWS)
        return "Order the rows that LIMIT, DISTINCT ON, a window or an aggregate takes in.";
    return record->expectation.sort == SORT_NONE
               ? "Write rowsort, or an ORDER BY that leaves no ties."
               : NULL;
}

/* MODEL-19, MODEL-20, ORACLE-13 */
Judgement judge_with_ruling(Arena *arena, const Record *record, const Outcome *outcome,
                            Judgement own, Ruling ruling)
{
    if (ruling.kind == RULING_WRONG) {
        Judgement judgement = judge_beyond_remedy(arena, "the model does not permit the outcome",
                                                  bytes_of_text(ruling.explanation));
        judgement.details = bytes_join(arena, judgement.details, own.details);
        judgement.symptom =
            symptom_of_ruling(ruling, record->sql, outcome->error, &outcome->result);
        return judgement;
    }
    const char *advice = fault_of_case(record, ruling.leeway);
    if (advice && own.grade == GRADE_PASSED)
        return judge_beyond_remedy(arena, "the case expects more than SQL fixes",
                                   bytes_of_text(advice));
    if (record->expectation.kind != EXPECT_MODEL || ruling.kind == RULING_NONE)
        return own;
    if (error_is_unaccounted(outcome->error, outcome->circumstances)) {
        Anomaly *anomaly = anomaly_new(arena, "no fault accounts for the error", "error %s: %s",
                                       outcome->error->sqlstate, outcome->error->message);
        anomaly->error = outcome->error;
        return judge_anomaly(arena, anomaly);
    }
    if (ruling.kind == RULING_PERMITTED)
        return (Judgement){.grade = GRADE_PASSED};
    const char *summary = arena_format(arena, "skipped: the model cannot decide, since %s",
                                       reason_text(ruling.reason));
    return (Judgement){.grade = GRADE_SKIPPED, .summary = bytes_of_text(summary)};
}
