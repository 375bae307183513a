/* Sessions and transactions: a transaction works on its own version of the whole database. */
#include "harness/model/model.h"

#include <string.h>

#include "harness/model/state.h"
#include "sql/parse/parse.h"

Model *model_create(Arena *arena)
{
    Model *model = NEW(arena, Model);
    *model = (Model){.arena = arena, .committed = database_create(arena)};
    return model;
}

void model_set_adrift(Model *model)
{
    model->is_adrift = true;
}

void model_judge_another_engine(Model *model)
{
    model->is_foreign = true;
}

void model_set_contended(Model *model, bool is_contended)
{
    model->is_contended = is_contended;
}

void model_seek_leeway(Model *model)
{
    model->seeks_leeway = true;
}

const ModelVersion *model_version(const Model *model)
{
    return model->committed;
}

void model_rewind(Model *model, const ModelVersion *version)
{
    model->committed = version;
    model->is_adrift = false;
}

void model_read_from(ModelSession *session, const ModelVersion *version)
{
    if (!session->own)
        session->snapshot = session->own = version;
}

TextList model_known_tables(const Model *model, Arena *arena)
{
    TextList names = {0};
    EACH(entry, model->committed->entries) {
        const Object *table = entry->object;
        if (model->is_adrift || table->kind != OBJECT_TABLE || entry->is_open ||
            table->persistence == PERSISTENCE_TEMPORARY)
            continue;
        const Object *schema = database_entry(model->committed, table->parent)->object;
        Buffer name = {.arena = arena};
        qualifier_format(&name, schema->name);
        identifier_format(&name, table->name);
        if (schema->parent == FIRST_DATABASE)
            APPEND(arena, &names, buffer_text(&name));
    }
    return names;
}

ModelSession *model_open_session(Model *model, const char *user, const char *database)
{
    ModelSession *session = NEW(model->arena, ModelSession);
    *session = (ModelSession){.model = model,
                              .user = user ? user : FIRST_NAME,
                              .database = database ? database : FIRST_NAME};
    APPEND(model->arena, &model->sessions, session);
    if (!user && !database) {
        session->settings.identity = identity_of(FIRST_SUPERUSER, FIRST_DATABASE);
        session->settings_after_commit = session->settings_after_rollback = session->settings;
        session->has_logged_in = true;
    }
    return session;
}

static void roll_back(ModelSession *session)
{
    session->status = TRANSACTION_IDLE;
    session->snapshot = session->own = NULL;
    session->savepoints.count = session->cursor_sequences.count = 0;
    session->settings = session->settings_after_commit = session->settings_after_rollback;
    session->is_read_only = session->settings.starts_read_only;
}

/* MODEL-3: the engine has found it serializable, so its changes apply to what others have left. */
static void commit(const Step *step)
{
    ModelSession *session = step->session;
    Model *model = session->model;
    if (session->own != session->snapshot) {
        const Database *merged =
            session->snapshot == model->committed
                ? session->own
                : database_merge(model->arena, session->snapshot, session->own, model->committed);
        model->is_adrift |= !merged;
        model->committed = merged ? merged : model->committed;
    }
    if (!step->was_in_doubt)
        session->settings_after_rollback = session->settings_after_commit;
    roll_back(session);
}

static void end_statement(const Step *step, bool has_failed, bool is_last)
{
    ModelSession *session = step->session;
    if (has_failed && session->savepoints.count > 0)
        session->is_read_only = LAST(session->savepoints).is_read_only;
    if (has_failed && session->status != TRANSACTION_IDLE)
        session->status = TRANSACTION_FAILED;
    else if (has_failed)
        roll_back(session);
    else if (is_last && session->status == TRANSACTION_IDLE)
        commit(step);
}

void model_follow_status(ModelSession *session, TransactionStatus status)
{
    if (status == TRANSACTION_IDLE)
        roll_back(session);
    session->status = status;
}

/* Whether a mode may still be set is not modelled. */
static Ruling step_modes(Step *step)
{
    ModelSession *session = step->session;
    const Statement *statement = step->statement;
    if (step->observed.error)
        return statement->modes.count > 0 ? ruling_undecided(REASON_UNMODELLED)
                                          : judge_sole_outcome(step->arena, NULL, step->observed);
    EACH(mode, statement->modes) {
        bool is_read_only = *mode == MODE_READ_ONLY;
        if (!is_read_only && *mode != MODE_READ_WRITE)
            continue;
        if (statement->kind != STATEMENT_SET_CHARACTERISTICS)
            session->is_read_only = is_read_only;
        else if (!statement->is_local)
            session->settings_after_commit.starts_read_only = is_read_only;
    }
    if (statement->kind != STATEMENT_BEGIN && statement->kind != STATEMENT_START_TRANSACTION)
        return ruling_undecided(REASON_UNMODELLED);
    session->status = TRANSACTION_OPEN;
    return PERMITTED;
}

static Ruling step_end(Step *step)
{
    ModelSession *session = step->session;
    bool is_chained = step->statement->is_chained;
    bool was_read_only = session->is_read_only;
    if (is_chained && session->status == TRANSACTION_IDLE)
        return judge_sole_outcome(
            step->arena,
            error_new(step->arena, SQLSTATE_NO_ACTIVE_SQL_TRANSACTION, "no transaction to chain"),
            step->observed);
    bool commits =
        step->statement->kind == STATEMENT_COMMIT && session->status != TRANSACTION_FAILED;
    const char *command = commits ? "COMMIT" : "ROLLBACK";
    if (commits && !step->observed.error)
        commit(step);
    else
        roll_back(session);
    if (is_chained && !step->observed.error) {
        session->status = TRANSACTION_OPEN;
        session->is_read_only = was_read_only;
    }
    if (!step->observed.error && strcmp(step->command, command) != 0)
        return ruling_wrong(
            arena_format(step->arena, "model: %s\nengine: %s\n", command, step->command));
    return judge_sole_outcome(step->arena, NULL, step->observed);
}

static Ruling step_unmodelled(Step *step)
{
    if (step->statement->kind != STATEMENT_SHOW)
        session_database(step->session);
    return ruling_undecided(REASON_UNMODELLED);
}

static StepFunction *const steps[] = {
    [STATEMENT_SELECT] = step_query,
    [STATEMENT_INSERT] = step_query,
    [STATEMENT_UPDATE] = step_query,
    [STATEMENT_DELETE] = step_query,
    [STATEMENT_EXECUTE] = step_query,
    [STATEMENT_BEGIN] = step_modes,
    [STATEMENT_START_TRANSACTION] = step_modes,
    [STATEMENT_SET_TRANSACTION] = step_modes,
    [STATEMENT_SET_CHARACTERISTICS] = step_modes,
    [STATEMENT_COMMIT] = step_end,
    [STATEMENT_ROLLBACK] = step_end,
    [STATEMENT_SAVEPOINT] = step_savepoint,
    [STATEMENT_RELEASE] = step_release,
    [STATEMENT_ROLLBACK_TO] = step_rollback_to,
    [STATEMENT_LOCK] = step_unmodelled,
    [STATEMENT_DDL] = step_definition,
    [STATEMENT_ANALYZE] = step_definition,
    [STATEMENT_VACUUM] = step_definition,
    [STATEMENT_COPY] = step_query,
    [STATEMENT_EXPLAIN] = step_explain,
    [STATEMENT_SHOW] = step_unmodelled,
    [STATEMENT_DECLARE] = step_cursor,
    [STATEMENT_FETCH] = step_cursor,
    [STATEMENT_MOVE] = step_cursor,
    [STATEMENT_CLOSE] = step_unmodelled,
    [STATEMENT_SET_CONSTRAINTS] = step_unmodelled,
    [STATEMENT_SET] = step_set,
    [STATEMENT_RESET_ALL] = step_reset_all,
    [STATEMENT_PREPARE] = step_prepare,
    [STATEMENT_DEALLOCATE] = step_deallocate,
    [STATEMENT_DISCARD] = step_discard,
};

/* MODEL-16 */
static bool is_interruption(const Error *error)
{
    static const char *const classes[] = {"08", "40", "57", "58", "XX"};
    for (size_t i = 0; error && i < COUNT_OF(classes); i++)
        if (strncmp(error->sqlstate, classes[i], 2) == 0)
            return true;
    return error_is(error, "55P03");
}

static Ruling take_step(Step *step)
{
    StatementKind kind = step->statement->kind;
    ASSERT(kind < COUNT_OF(steps) && steps[kind]);
    if (step->session->model->is_adrift)
        return ruling_undecided(REASON_ADRIFT);
    if (step->session->status == TRANSACTION_FAILED && steps[kind] != step_end &&
        steps[kind] != step_rollback_to)
        return judge_sole_outcome(step->arena,
                                  error_new(step->arena, SQLSTATE_IN_FAILED_SQL_TRANSACTION,
                                            "the transaction has failed"),
                                  step->observed);
    if (step->reason == REASON_FAULT && (kind == STATEMENT_DEALLOCATE || kind == STATEMENT_DISCARD))
        return ruling_undecided(REASON_FAULT);
    return steps[kind](step);
}

static Ruling worse(Ruling first, Ruling second)
{
    first.leeway = second.leeway; /* the last statement's rows are the result */
    return second.kind > first.kind ? second : first;
}

/* MODEL-2: the engine has left a result for each statement up to the one that failed. */
static Ruling judge_statements(Step step, StatementList statements, Report report)
{
    ModelSession *session = step.session;
    LIST(const StatementResult *) results = {0};
    for (const StatementResult *result = report.result; result; result = result->previous)
        APPEND(step.arena, &results, result);
    if (statements.count == 0)
        return judge_sole_outcome(step.arena, NULL, (Observed){.error = report.error});
    if (results.count > statements.count || (!report.error && results.count < statements.count)) {
        session->model->is_adrift = true;
        return ruling_wrong("the engine has not given one result for each statement\n");
    }

    Ruling ruling = PERMITTED;
    for (size_t i = 0; i < results.count; i++) {
        const StatementResult *result = results.items[results.count - 1 - i];
        step.statement = statements.items[i];
        step.observed = (Observed){i + 1 == results.count ? report.error : NULL, result->rows,
                                   result->rows_written};
        step.command = result->command;
        step.is_alone = statements.count == 1 && session->status == TRANSACTION_IDLE;
        step.reason = is_interruption(step.observed.error) ? REASON_FAULT : REASON_NONE;
        Ruling own = take_step(&step);
        ruling = worse(ruling,
                       is_interruption(step.observed.error) ? ruling_undecided(REASON_FAULT) : own);
        end_statement(&step, step.observed.error, i + 1 == statements.count);
    }
    return ruling;
}

/* Who may log in is not modelled. */
static bool log_in(ModelSession *session, Arena *arena, Report report)
{
    Lookup *lookup = database_lookup(arena, session->model->committed, NULL);
    const Object *role = NULL;
    const Object *database = NULL;
    if (!report.result->command || lookup_name(lookup, ALL_ROLES, session->user, &role) ||
        lookup_name(lookup, ALL_DATABASES, session->database, &database) || !role || !database)
        return false;
    session->settings_after_rollback.identity = identity_of(role->id, database->id);
    session->has_logged_in = true;
    roll_back(session);
    return true;
}

static Ruling judge_text(Step step, Runtime *runtime, const char *sql, Report report)
{
    StatementList statements = {0};
    const Error *error = parse_sql(runtime, step.tree_arena, sql, &statements);
    bool is_interrupted = is_interruption(report.error);
    if (error) {
        Model *model = step.session->model;
        end_statement(&step, true, true);
        if (model->is_foreign && error_is_refusal(error)) { /* MODEL-32 */
            model->is_adrift = !report.error;
            return ruling_undecided(REASON_REFUSAL);
        }
        return is_interrupted
                   ? ruling_undecided(REASON_FAULT)
                   : judge_sole_outcome(step.arena, error, (Observed){.error = report.error});
    }
    if (is_interrupted &&
        (statements.count > 1 || error_is(report.error, SQLSTATE_STATEMENT_COMPLETION_UNKNOWN))) {
        step.session->model->is_adrift = true;
        return ruling_undecided(REASON_FAULT);
    }
    return judge_statements(step, statements, report);
}

Ruling model_judge(ModelSession *session, Runtime *runtime, Arena *arena, const char *sql,
                   Report report)
{
    Model *model = session->model;
    if (model->is_adrift)
        return ruling_undecided(REASON_ADRIFT);
    if (!session->has_logged_in && !log_in(session, arena, report)) {
        model->is_adrift = !report.error;
        return ruling_undecided(REASON_UNMODELLED);
    }

    bool keeps_trees = false;
    Step step = {.session = session,
                 .arena = arena,
                 .tree_arena = arena_create_child(model->arena),
                 .keeps_trees = &keeps_trees,
                 .was_in_doubt = report.was_in_doubt,
                 .copy_input = report.copy_input};
    Ruling ruling = judge_text(step, runtime, sql, report);
    if (!keeps_trees)
        arena_destroy(step.tree_arena);
    if (session->status != report.status && !model->is_adrift && !is_interruption(report.error))
        ruling = worse(ruling, ruling_wrong("the transaction is left in another state\n"));
    model_follow_status(session, report.status);
    return ruling;
}

void model_follow_plan(ModelSession *session, Runtime *runtime, Arena *arena, const char *sql)
{
    StatementList statements = {0};
    if (session->model->is_adrift || session->status == TRANSACTION_FAILED ||
        parse_sql(runtime, arena, sql, &statements))
        return;
    EACH(statement, statements) {
        if ((*statement)->kind == STATEMENT_EXPLAIN && (*statement)->explain->runs)
            step_explain(&(Step){.session = session, .arena = arena, .statement = *statement});
    }
}

void model_follow_load(ModelSession *session, Arena *arena, const Load *load, Report report)
{
    session->model->is_adrift |= error_is(report.error, SQLSTATE_STATEMENT_COMPLETION_UNKNOWN);
    if (session->model->is_adrift)
        return;
    Step step = {
        .session = session, .arena = arena, .observed.rows_written = report.result->rows_written};
    if (!report.error)
        step_load(&step, load);
    end_statement(&step, report.error, true);
    model_follow_status(session, report.status);
}
