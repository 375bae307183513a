#include "harness/conform/examiner.h"

#include <string.h>

#include "harness/conform/comparer.h"
#include "harness/conform/interrupt.h"
#include "harness/script/session_directives.h"

struct Examiner {
    Arena *arena;
    Arena *scratch; /* of one case */
    Site *site;
    Isolation isolation;
    TargetLayout *layout;
    RemoteRun *run;               /* NULL between a session that is spent and the next */
    const Section *standing;      /* the group whose set-up is as it was made, or NULL */
    const Section *refused_group; /* the last whose set-up failed */
    Examination refusal;
    const Section *troubled_group; /* its set-up has met one incident, which may be chance */
    Error *loss;
};

const char *verdict_name(CaseVerdict verdict)
{
    static const char *const names[VERDICT_COUNT] = {"pass", "not applicable", "unsupported",
                                                     "fail"};
    return names[verdict];
}

Examiner *examiner_create(Arena *arena, Site *site, Isolation isolation)
{
    Examiner *examiner = NEW(arena, Examiner);
    *examiner = (Examiner){arena, arena_create_child(arena), site, .isolation = isolation};
    return examiner;
}

void examiner_close(Examiner *examiner)
{
    if (examiner->run)
        remote_run_destroy(examiner->run);
    examiner->run = NULL;
    examiner->standing = NULL;
}

const Error *examiner_loss(const Examiner *examiner)
{
    return examiner->loss;
}

static RemoteRun *run_of(Examiner *examiner)
{
    RunRules rules = {.ignores_wording = true, .isolation = examiner->isolation};
    if (!examiner->run)
        examiner->run = remote_run_create(examiner->arena, site_venue(examiner->site), rules);
    return examiner->run;
}

Error *examiner_use_layout(Examiner *examiner, Arena *arena, TargetLayout *layout)
{
    examiner_close(examiner);
    examiner->layout = layout;
    examiner->refused_group = NULL;
    site_set_session_sql(examiner->site, layout ? layout->session_sql : (TextList){0});
    if (!layout || examiner->loss)
        return NULL;
    const Error *error = remote_run_execute(run_of(examiner), arena, "SELECT 1", NULL).error;
    if (error)
        return error_new(arena, error->sqlstate, "the target refuses the layout \"%s\": %s",
                         layout->name, error->message);
    return NULL;
}

static const char *keep_line(Examiner *examiner, const char *start, const char *text)
{
    return arena_format(examiner->arena, "%s%.*s", start, (int)strcspn(text, "\r\n"), text);
}

/* KIT-5. A log-in that a case expects to be refused also leaves a session without connection. */
static const char *name_incident(const RemoteRun *run, const Error *error)
{
    if (remote_run_has_stalled(run))
        return "the target hung";
    bool is_cut = error && (error_is_internal(error) || strncmp(error->sqlstate, "08", 2) == 0 ||
                            strncmp(error->sqlstate, "57", 2) == 0);
    return is_cut && remote_run_has_lost_session(run) ? "the target dropped the connection" : NULL;
}

static Examination incident_at(Examiner *examiner, const char *reason, const char *sql)
{
    return (Examination){VERDICT_FAIL, reason, arena_format(examiner->arena, "  at: %s\n", sql),
                         .is_incident = true};
}

/* KIT-6 */
static Examination examine_record(Examiner *examiner, const Record *record, bool is_set_up)
{
    Outcome outcome;
    RemoteRun *run = run_of(examiner);
    Judgement judgement = remote_run_judge(run, examiner->scratch, record, &outcome);
    Examination found = {.anomaly = interleaving_anomaly(record, &outcome)};
    if (judgement.grade == GRADE_PASSED)
        return found;

    const char *incident = name_incident(run, outcome.error);
    found.record = record;
    found.is_incident = incident;
    found.details = bytes_to_text(examiner->arena, judgement.details);
    found.reason = incident ? incident : bytes_to_text(examiner->arena, judgement.summary);
    found.verdict = judgement.grade == GRADE_SKIPPED ? VERDICT_NOT_APPLICABLE : VERDICT_FAIL;
    if (!incident && outcome.error &&
        (is_set_up || error_is(outcome.error, SQLSTATE_FEATURE_NOT_SUPPORTED))) {
        found.verdict = VERDICT_UNSUPPORTED;
        found.reason = keep_line(
            examiner, is_set_up ? "its set-up failed: " : "refused: ", outcome.error->message);
    }
    return found;
}

static Examination examine_records(Examiner *examiner, const Record *first, const Record *end,
                                   bool is_set_up)
{
    Examination found = {0};
    for (const Record *record = first; record < end && found.verdict == VERDICT_PASS; record++) {
        const char *anomaly = found.anomaly;
        if (remote_run_performs(record))
            found = examine_record(examiner, record, is_set_up);
        found.anomaly = found.anomaly ? found.anomaly : anomaly;
    }
    return found;
}

/* KIT-11: a table that is gone, or that the statements do not fit, stays as it is. */
static Examination lay_out(Examiner *examiner, const Section *maker)
{
    TargetLayout *layout = examiner->layout;
    RemoteRun *run = run_of(examiner);
    if (!layout || layout->table_sql.count == 0 || remote_run_is_in_transaction(run))
        return (Examination){0};
    EACH(object, maker->objects) {
        const Error *error = NULL;
        for (size_t i = 0; object->kind == CASE_TABLE && !error && i < layout->table_sql.count;
             i++) {
            const char *sql =
                layout_fill(examiner->scratch, layout->table_sql.items[i], object->name);
            error = remote_run_execute(run, examiner->scratch, sql, NULL).error;
            const char *incident = name_incident(run, error);
            if (incident)
                return incident_at(examiner, incident, sql);
        }
        layout->placed_count += object->kind == CASE_TABLE && !error;
        if (error && !error_is(error, SQLSTATE_UNDEFINED_TABLE)) {
            layout->refused_count++;
            layout->refusal = keep_line(examiner, "", error->message);
        }
    }
    return (Examination){0};
}

static Examination set_up(Examiner *examiner, const Section *maker, size_t record_count)
{
    EACH(object, maker->objects)
        site_expect(examiner->site, *object);
    const Record *first = maker->records.items;
    Examination found = examine_records(examiner, first, first + record_count, true);
    return found.verdict == VERDICT_PASS ? lay_out(examiner, maker) : found;
}

/* CASE-3 */
static Examination set_up_group(Examiner *examiner, const Section *group)
{
    if (group && group == examiner->standing)
        return (Examination){0};
    if (examiner->standing && !examiner->standing->keeps_session)
        examiner_close(examiner);
    const Error *error = site_clear(examiner->site, examiner->scratch);
    if (error)
        return incident_at(examiner, "the target failed in clearing up after an earlier case",
                           error->message);
    examiner->standing = group;
    Examination found = group ? set_up(examiner, group, group->records.count) : (Examination){0};
    if (found.is_incident && examiner->troubled_group != group) {
        examiner->troubled_group = group;
    } else if (found.verdict != VERDICT_PASS) {
        examiner->refused_group = group;
        examiner->refusal = found;
    }
    return found;
}

static size_t count_own_set_up(const Section *section)
{
    size_t count = 0;
    for (const Record *record = section->records.items; count + 1 < section->records.count;
         record++, count++) {
        bool is_plain =
            record->type->kind == RECORD_STATEMENT && record->expectation.kind == EXPECT_SUCCESS;
        if (!is_plain && record->type->perform != session_perform)
            break;
    }
    return count;
}

static Examination examine(Examiner *examiner, const Section *section)
{
    size_t set_up_count = count_own_set_up(section);
    Examination found = set_up_group(examiner, section->group);
    if (found.verdict == VERDICT_PASS)
        found = set_up(examiner, section, set_up_count);
    if (found.verdict != VERDICT_PASS)
        return found;
    remote_run_forget_labels(run_of(examiner));
    const Record *first = section->records.items;
    return examine_records(examiner, first + set_up_count, first + section->records.count, false);
}

/* ENGINE-17 */
static Examination ask_oracles(Examiner *examiner, const Section *section)
{
    Tally tally = {0};
    examiner_close(examiner);
    (void)site_clear(examiner->site, examiner->scratch);
    Comparer *comparer = comparer_create(examiner->scratch, examiner->site, examiner->isolation);
    Difference difference = comparer_run(comparer, examiner->scratch, section, &tally);
    (void)comparer_close(comparer);
    if (comparer_has_lost_target(comparer))
        examiner->loss =
            error_copy(examiner->arena, site_recover(examiner->site, examiner->scratch));
    const Judgement *judgement = &difference.finding.judgement;
    if (difference.finding.record)
        return (Examination){VERDICT_FAIL, bytes_to_text(examiner->arena, judgement->summary),
                             bytes_to_text(examiner->arena, judgement->details),
                             difference.finding.record, .is_incident = difference.is_incident};
    if (tally.rulings.undecided[REASON_REFUSAL] > 0)
        return (Examination){VERDICT_UNSUPPORTED, .reason = "a query was refused"};
    if (ruling_counts_undecided(&tally.rulings) > 0 || tally.checked.statements == 0)
        return (Examination){VERDICT_NOT_APPLICABLE, .reason = "the model cannot decide"};
    return (Examination){0};
}

Examination examiner_run(Examiner *examiner, const Section *section)
{
    if (examiner->loss)
        return (Examination){VERDICT_NOT_APPLICABLE, .reason = "not run: the target is gone"};
    if (section->group && section->group == examiner->refused_group)
        return examiner->refusal;
    arena_reset(examiner->scratch);
    if (section->asks_oracles)
        return ask_oracles(examiner, section);
    Examination found = examine(examiner, section);

    bool is_intact = examiner->run && !found.is_incident &&
                     !remote_run_has_lost_session(examiner->run) &&
                     !remote_run_is_in_transaction(examiner->run) &&
                     (!section->group || section->group != examiner->refused_group);
    if (is_intact && section->only_reads)
        return found;
    if (!is_intact || !section->keeps_session || (section->group && !section->group->keeps_session))
        examiner_close(examiner);
    examiner->standing = NULL;
    if (found.verdict == VERDICT_FAIL && !examiner->run && !interrupt_is_pending())
        examiner->loss =
            error_copy(examiner->arena, site_recover(examiner->site, examiner->scratch));
    return found;
}
