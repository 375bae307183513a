#include "harness/conform/comparer.h"

#include <string.h>

#include "harness/conform/interrupt.h"
#include "harness/conform/remote_answer.h"
#include "harness/script/check_record.h"
#include "harness/script/workload.h"
#include "sql/parse/parse.h"

enum {
    SLOW_MILLISECONDS = 500,
};

typedef LIST(const Record *) RecordReferences;

struct Comparer {
    Site *site;
    Isolation isolation;
    RemoteSession *session;
    const char *prefix; /* the site's, which changes if it cannot drop something */
    bool has_lost_target;

    /* Of the tables that stand. */
    Arena *arena;
    Model *model;
    ModelSession *follower;
    uint64_t set_up_hash; /* 0 unless they can serve again */
    bool has_spent_session;
};

Comparer *comparer_create(Arena *arena, Site *site, Isolation isolation)
{
    Comparer *comparer = NEW(arena, Comparer);
    Venue *venue = site_venue(site);
    *comparer = (Comparer){site, isolation, remote_session_create(arena, venue, NULL, NULL),
                           venue->stand_in, .arena = arena_create_child(arena)};
    return comparer;
}

bool comparer_is_stuck(const Comparer *comparer)
{
    return comparer->has_lost_target || site_venue(comparer->site)->stand_in != comparer->prefix;
}

bool comparer_has_lost_target(const Comparer *comparer)
{
    return comparer->has_lost_target;
}

static void recover(Comparer *comparer)
{
    comparer->has_lost_target = site_recover(comparer->site, comparer->arena);
}

static void clear(Comparer *comparer)
{
    if (comparer->has_spent_session || remote_session_is_in_transaction(comparer->session))
        remote_session_close(comparer->session);
    if (!comparer_is_stuck(comparer))
        (void)site_clear(comparer->site, comparer->arena);
    comparer->has_spent_session = false;
    comparer->set_up_hash = 0;
    arena_reset(comparer->arena);
}

bool comparer_close(Comparer *comparer)
{
    remote_session_close(comparer->session);
    clear(comparer);
    return !comparer_is_stuck(comparer);
}

static Difference incident_at(Arena *arena, const Record *record, const char *symptom,
                              const Error *error)
{
    bool has_hung = strcmp(symptom, TARGET_HUNG) == 0;
    Judgement judgement = judge_beyond_remedy(
        arena, has_hung ? "the target hung" : "the target dropped the connection",
        bytes_of_text(error->message));
    judgement.symptom = symptom_named(symptom);
    return (Difference){{record, .judgement = judgement}, .is_incident = true};
}

static Difference run_round(Comparer *comparer, Arena *arena, const Record *record, Tally *tally)
{
    RemoteRound round = remote_round_play(arena, site_venue(comparer->site), comparer->session,
                                          record, comparer->isolation);
    const Outcome *outcome = &round.outcome;
    client_counts_add(&tally->clients, outcome->clients);
    model_set_adrift(comparer->model);
    if (round.incident)
        return incident_at(arena, record, round.incident, outcome->error);
    EACH(transaction, outcome->log->transactions) {
        EACH(exchange, transaction->exchanges)
            tally->checked.statements += exchange->has_result;
    }
    if (!outcome->error && !outcome->anomaly)
        return (Difference){0};
    Judgement judgement = outcome->error ? judge_internal_error(arena, outcome->error)
                                         : judge_anomaly(arena, outcome->anomaly);
    return (Difference){{record, .judgement = judgement}, .order = round.order};
}

/* The target gives only the last result of such a text. */
static bool has_several_statements(Arena *arena, const char *sql)
{
    StatementList statements = {0};
    return strchr(sql, ';') && !parse_sql(NULL, arena, sql, &statements) && statements.count > 1;
}

static const char *with_types(Arena *arena, const char *explanation, const Batch *rows)
{
    Buffer text = {.arena = arena};
    buffer_append_text(&text, explanation);
    for (size_t i = 0; rows && i < rows->column_count; i++)
        buffer_format(&text, "%s%s", i > 0 ? ", " : "its types: ",
                      type_traits[rows->columns[i].type].catalog_name);
    return buffer_text(&text);
}

/* ENGINE-6 to ENGINE-8 */
static Ruling rule(Comparer *comparer, Arena *arena, const Record *record,
                   const RemoteAnswer *answer)
{
    if (answer->flaw)
        return ruling_wrong(answer->flaw);
    if (error_is_internal(answer->error))
        return ruling_wrong(
            arena_format(arena, "error %s: %s", answer->error->sqlstate, answer->error->message));
    if (has_several_statements(arena, record->sql))
        model_set_adrift(comparer->model);
    Ruling ruling = model_judge(comparer->follower, NULL, arena, record->sql,
                                (Report){answer->error, &answer->result, .status = answer->status});
    if (ruling.kind == RULING_WRONG)
        ruling.explanation = with_types(arena, ruling.explanation, answer->result.rows);
    return ruling;
}

static void count(Tally *tally, const Record *record, const RemoteAnswer *answer, Ruling ruling)
{
    bool is_decided = ruling.kind != RULING_UNDECIDED;
    tally->checked.statements += is_decided && !sql_is_transaction_control(record->sql);
    if (record->type->kind != RECORD_QUERY)
        return;
    ruling_count(&tally->rulings, ruling);
    tally->checked.queries++;
    tally->checked.valid += !answer->error;
    tally->checked.with_rows += !answer->error && result_row_count(&answer->result) > 0;
}

/* No outcome fits this error, so the model works out an answer of its own if it can. */
static bool is_beyond_model(const Comparer *comparer, Arena *arena, const char *sql)
{
    Report report = {error_new(arena, SQLSTATE_SYNTAX_ERROR, "none"),
                     .result = &(StatementResult){.command = ""}};
    Ruling ruling =
        model_judge(model_open_session(comparer->model, NULL, NULL), NULL, arena, sql, report);
    return ruling.reason == REASON_WORK;
}

/* ENGINE-14: a statement that is huge may take long on any engine. */
static bool give_up_if_huge(Comparer *comparer, Arena *arena, const Record *record, Tally *tally)
{
    if (remote_answer_comes_within(comparer->session, SLOW_MILLISECONDS) ||
        !is_beyond_model(comparer, arena, record->sql))
        return false;
    remote_session_close(comparer->session);
    if (comparer->has_spent_session || !record_only_reads(record))
        model_set_adrift(comparer->model);
    model_follow_status(comparer->follower, TRANSACTION_IDLE);
    count(tally, record, &(RemoteAnswer){0}, ruling_undecided(REASON_WORK));
    return true;
}

static Difference run_statement(Comparer *comparer, Arena *arena, const Record *record,
                                Tally *tally)
{
    comparer->has_spent_session |=
        !record_keeps_session(record) &&
        !sql_starts_with_any(record->sql, "ANALYZE BEGIN COMMIT ROLLBACK");
    remote_session_start(comparer->session, record->sql);
    if (give_up_if_huge(comparer, arena, record, tally))
        return (Difference){0};
    RemoteAnswer answer = remote_answer_await(arena, site_venue(comparer->site), comparer->session);
    if (answer.incident)
        return incident_at(arena, record, answer.incident, answer.error);
    Ruling ruling = rule(comparer, arena, record, &answer);
    count(tally, record, &answer, ruling);
    if (ruling.kind != RULING_WRONG && answer.error && record->expectation.kind == EXPECT_SUCCESS)
        ruling = ruling_wrong(arena_format(arena, "file: success\nengine: error %s: %s",
                                           answer.error->sqlstate, answer.error->message));
    if (ruling.kind != RULING_WRONG)
        return (Difference){0};
    Judgement judgement = judge_beyond_remedy(arena, "the model does not permit the outcome",
                                              bytes_of_text(ruling.explanation));
    judgement.symptom = symptom_of_outcome(answer.error, ruling.demands_error);
    return (Difference){.finding = {record, .judgement = judgement}};
}

static RecordReferences records_of(Arena *arena, const Section *section)
{
    RecordReferences records = {0};
    EACH(record, section->group->records)
        APPEND(arena, &records, record);
    EACH(record, section->records)
        APPEND(arena, &records, record);
    return records;
}

/* A set-up that has passed may fail once its records expect more, so the hash covers that. */
static size_t count_set_up(RecordReferences records, uint64_t *hash)
{
    while (records.count > 0 && record_only_reads(LAST(records)))
        records.count--;
    *hash = 1;
    EACH(record, records)
        *hash = bytes_hash(bytes_of_text((*record)->sql), *hash + (*record)->expectation.kind);
    return records.count;
}

/* ENGINE-14: a target that another run has brought down is no finding of this one. */
static void begin(Comparer *comparer, const Section *section)
{
    const Venue *venue = site_venue(comparer->site);
    clear(comparer);
    if (!comparer_is_stuck(comparer) &&
        remote_answer_ask(comparer->arena, venue, comparer->session, "SELECT 1").error)
        recover(comparer);
    for (const Section *maker = section; maker; maker = maker->group) {
        EACH(object, maker->objects)
            site_expect(comparer->site, *object);
    }
    comparer->model = model_create(comparer->arena);
    model_judge_another_engine(comparer->model);
    comparer->follower = model_open_session(comparer->model, NULL, NULL);
}

/* SIGNATURE-5 */
static Difference kept(Arena *arena, Difference difference, RecordReferences records)
{
    Judgement *judgement = &difference.finding.judgement;
    const Record *record = difference.finding.record;
    judgement->summary = bytes_copy(arena, judgement->summary);
    judgement->details = bytes_copy(arena, judgement->details);
    judgement->sql = NULL;
    difference.order = LIST_COPY(arena, difference.order);
    TextList earlier = {0};
    for (size_t i = 0; records.items[i] != record; i++)
        APPEND(arena, &earlier, records.items[i]->sql);
    if (symptom_is(&judgement->symptom, WRONG_RESULT))
        judgement->constructs = constructs_of(arena, record->sql, earlier);
    return difference;
}

Difference comparer_run(Comparer *comparer, Arena *arena, const Section *section, Tally *tally)
{
    RecordReferences records = records_of(arena, section);
    uint64_t hash = 0;
    size_t set_up_count = count_set_up(records, &hash);
    size_t first = hash == comparer->set_up_hash ? set_up_count : 0;
    if (first == 0)
        begin(comparer, section);

    Difference difference = {0};
    Arena *scratch = arena_create_child(arena);
    for (size_t i = first; i < records.count && !difference.finding.record; i++) {
        const Record *record = tally->current = records.items[i];
        if (comparer_is_stuck(comparer) || interrupt_is_pending())
            break;
        if (i == set_up_count && !remote_session_is_in_transaction(comparer->session))
            comparer->set_up_hash = hash;
        arena_reset(scratch);
        if (record->type->perform == check_perform)
            difference = run_round(comparer, scratch, record, tally);
        else if (!record_is_directive(record))
            difference = run_statement(comparer, scratch, record, tally);
    }
    tally->current = NULL;
    if (difference.is_incident) {
        comparer->set_up_hash = 0;
        recover(comparer);
    }
    bool has_found = difference.finding.record && !interrupt_is_pending();
    difference = has_found ? kept(arena, difference, records) : (Difference){0};
    arena_destroy(scratch);
    return difference;
}
