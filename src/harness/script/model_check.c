#include "harness/script/model_check.h"

#include "harness/script/csv_reader.h"

struct ModelCheck {
    const Driver *driver;
    Model *model;
    ModelSession *unnamed;
    LIST(ModelSession *) named;
};

ModelCheck *model_check_create(const Driver *driver)
{
    ModelCheck *check = NEW(driver->arena, ModelCheck);
    check->driver = driver;
    check->model = model_create(driver->arena);
    check->unnamed = model_open_session(check->model, NULL, NULL);
    return check;
}

static void follow_load(const ModelCheck *check, Arena *arena, const Record *record, Report report)
{
    CsvReader *csv = NULL;
    if (report.error) {
        model_follow_load(check->unnamed, arena, NULL, report);
    } else if (csv_reader_open(arena, record->load_path, &csv)) {
        model_set_adrift(check->model);
    } else {
        Load load = {record->subject, csv_reader_columns(csv), csv_reader_next, csv};
        model_follow_load(check->unnamed, arena, &load, report);
        csv_reader_close(csv);
    }
}

Ruling model_check_record(ModelCheck *check, Arena *arena, const Record *record,
                          const Outcome *outcome)
{
    const Driver *driver = check->driver;
    const NamedSession *named = record->session;
    if (named && named->number == check->named.count)
        APPEND(driver->arena, &check->named,
               model_open_session(check->model, named->user, named->database));
    if (error_is_internal(outcome->error) || record->type->effect == EFFECT_CONCURRENT) {
        model_set_adrift(check->model);
        return (Ruling){.kind = RULING_NONE};
    }
    ModelSession *session = named ? check->named.items[named->number] : check->unnamed;
    const Client *client =
        named ? driver->named.items[named->number].client : unnamed_session_client(driver->unnamed);
    Report report = {outcome->error, &outcome->result, client_status(client)};
    if (record->type->effect == EFFECT_RUNS_SQL)
        return model_judge(session, simulator_runtime(driver->simulator, 1), arena, record->sql,
                           report);
    if (record->load_path)
        follow_load(check, arena, record, report);
    else if (record->type->has_sql)
        model_follow_status(session, report.status);
    return (Ruling){.kind = RULING_NONE};
}

/* MODEL-19, MODEL-20 */
Judgement judge_with_ruling(Arena *arena, const Record *record, const Outcome *outcome,
                            Judgement own, Ruling ruling)
{
    if (ruling.kind == RULING_WRONG) {
        Judgement judgement = judge_beyond_remedy(arena, "the model does not permit the outcome",
                                                  bytes_of_text(ruling.explanation));
        judgement.details = bytes_join(arena, judgement.details, own.details);
        judgement.symptom = symptom_of_outcome(outcome->error, ruling.demands_error);
        return judgement;
    }
    if (record->expectation.kind != EXPECT_MODEL || ruling.kind == RULING_NONE)
        return own;
    if (ruling.kind == RULING_PERMITTED)
        return (Judgement){.grade = GRADE_PASSED};
    const char *summary = arena_format(arena, "skipped: the model cannot decide, since %s",
                                       reason_text(ruling.reason));
    return (Judgement){.grade = GRADE_SKIPPED, .summary = bytes_of_text(summary)};
}
