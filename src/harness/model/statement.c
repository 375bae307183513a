/* The statements that are bound: queries, writes, definitions, and those that prepare them. */
#include <string.h>

#include "harness/model/state.h"
#include "sql/parse/ddl.h"

const Database *session_database(ModelSession *session)
{
    if (!session->own)
        session->snapshot = session->own = session->model->committed;
    return session->own;
}

static void keep(ModelSession *session, const Database *draft)
{
    session->own = database_keep(session->model->arena, session->own, draft);
}

/* A foreign key's action may have reached any table that refers to it. */
static void open_table(Database *draft, ObjectId id)
{
    DatabaseEntry *entry = database_entry(draft, id);
    entry->is_open = true;
    entry->rows = (Rows){0};
    EACH(referrer, entry->object->table->referrers)
        if (!database_entry(draft, *referrer)->is_open)
            open_table(draft, *referrer);
}

/* MODEL-15: the engine has made the changes, and the model knows only where. */
static void assume_changes(const Step *step, const BoundStatement *bound)
{
    Database *draft = database_draft(step->arena, step->session->own);
    definition_assume(step->arena, draft, bound->changes);
    EACH(target, bound->targets)
        open_table(draft, (*target)->id);
    keep(step->session, draft);
}

/* MODEL-11: how far a statement gets before it fails is open, unless it has only one row. */
static void follow_sequences(const Step *step, const BoundStatement *bound, const Trial *witness,
                             Sequences sequences)
{
    ModelSession *session = step->session;
    Arena *lasting = session->model->arena;
    const Error *error = step->observed.error;
    bool is_known = witness && witness->sequences.is_followed &&
                    (!error || sequences_outlast(step->arena, witness, error));
    if (is_known)
        sequences = witness->sequences;
    else
        sequences_open(step->arena, &sequences, session->own,
                       sequences_reached(step->arena, session->own, bound));
    session->model->counters.count = session->sequences.current.count = 0;
    EACH(counter, sequences.counters)
        APPEND(lasting, &session->model->counters, *counter);
    EACH(current, sequences.current)
        APPEND(lasting, &session->sequences.current, *current);
    session->sequences.latest = sequences.latest;
}

/* MODEL-11: for draws that no trial follows. */
static void open_sequences(ModelSession *session, IndexList ids)
{
    Model *model = session->model;
    session->sequences.counters = model->counters;
    sequences_open(model->arena, &session->sequences, session_database(session), ids);
    model->counters = session->sequences.counters;
    session->sequences.counters = (DrawnList){0};
}

static Trial trial_to_come(const Step *step, const BoundStatement *bound)
{
    ModelSession *session = step->session;
    Trial start = {.arena = step->arena,
                   .conventions = &session->settings.conventions,
                   .identity = &session->settings.identity,
                   .is_read_only = session->is_read_only,
                   .statement = bound,
                   .is_foreign = session->model->is_foreign,
                   .seeks_leeway = session->model->seeks_leeway,
                   .before = session_database(session),
                   .sequences = session->sequences};
    start.sequences.counters = LIST_COPY(step->arena, session->model->counters);
    start.sequences.is_contended = session->model->is_contended;
    start.after = database_draft(step->arena, start.before);
    return start;
}

Ruling step_bound(Step *step, const BoundStatement *bound)
{
    ModelSession *session = step->session;
    Trial start = trial_to_come(step, bound);
    if (bound->query.reads_clock)
        step->reason = REASON_VOLATILE;
    if (bound->query.has_constant_set_key && start.is_foreign) /* ENGINE-10 */
        step->reason = REASON_DEPARTURE;
    const Trial *witness = NULL;
    Ruling ruling = step->reason ? ruling_undecided(step->reason)
                                 : search_trials(&start, step->observed, &witness);
    ruling.is_bound_otherwise =
        step->observed.rows && step->observed.rows->column_count != bound->query.output.count;
    if (!step->observed.error && statement_changes_database(bound)) {
        if (witness)
            keep(session, witness->after);
        else
            assume_changes(step, bound);
    }
    follow_sequences(step, bound, witness, sequences_draft(step->arena, &start.sequences, bound));
    if (session->cursor_sequences.count > 0) /* a cursor may run ahead of its reader */
        open_sequences(session, session->cursor_sequences);
    return ruling;
}

static Lookup *open_lookup(const Step *step, Arena *arena)
{
    return database_lookup(arena, session_database(step->session),
                           &step->session->settings.identity);
}

static Error *bind_at(Step *step, bool is_later, Arena *arena, const Statement *statement,
                      Parameters *parameters, BoundStatement *bound)
{
    EvaluationContext context = context_at_any_time(&step->session->settings.conventions, is_later);
    Trial trial = trial_to_come(step, bound); /* through which ALTER SEQUENCE reads the counter */
    SessionCalls calls = sequences_calls(&trial);
    context.session = &calls;
    Error *error =
        bind_statement(&context, open_lookup(step, arena),
                       (BindInputs){parameters, step_setting_access(step)}, statement, bound);
    step->reason = trial.unknown ? trial.unknown : step->reason;
    return error;
}

static Error *bind_in(Step *step, Arena *arena, const Statement *statement, Parameters *parameters,
                      BoundStatement *bound)
{
    return bind_at(step, false, arena, statement, parameters, bound);
}

/* If the engine has gone on all the same, there is no telling what it has changed. */
static Ruling judge_failure(const Step *step, const Error *error)
{
    Model *model = step->session->model;
    bool only_reads =
        step->statement->kind == STATEMENT_SELECT && !statement_writes(step->statement);
    model->is_adrift |= !step->observed.error && !(model->is_foreign && only_reads);
    if (model->is_foreign && error_is_refusal(error))
        return ruling_undecided(REASON_REFUSAL);
    Ruling ruling = step->reason ? ruling_undecided(step->reason)
                                 : judge_sole_outcome(step->arena, error, step->observed);
    ruling.is_bound_otherwise = true;
    return ruling;
}

static Error *check_writable(const Step *step)
{
    if (!step->session->is_read_only)
        return NULL;
    return error_new(step->arena, SQLSTATE_READ_ONLY_SQL_TRANSACTION,
                     "the transaction is read-only");
}

static Error *check_alone(const Step *step)
{
    if (step->is_alone)
        return NULL;
    return error_new(step->arena, SQLSTATE_ACTIVE_SQL_TRANSACTION, "it is in a transaction block");
}

static PreparedStatement *find_prepared(const ModelSession *session, const char *name)
{
    EACH(prepared, session->prepared)
        if (strcmp(prepared->name, name) == 0)
            return prepared;
    return NULL;
}

static Error *no_such_statement(const Step *step)
{
    return error_new(step->arena, SQLSTATE_INVALID_SQL_STATEMENT_NAME, "\"%s\" is not prepared",
                     step->statement->name);
}

static bool calls_volatile(Arena *arena, SyntaxList list)
{
    EACH(item, list) {
        const Syntax *syntax = *item;
        FunctionList overloads = syntax && syntax->kind == SYNTAX_CALL
                                     ? function_overloads(arena, syntax->text)
                                     : (FunctionList){0};
        EACH(overload, overloads)
            if ((*overload)->volatility == VOLATILE)
                return true;
        if (syntax && calls_volatile(arena, syntax->operands))
            return true;
    }
    return false;
}

static bool calls_sequence(SyntaxList list)
{
    EACH(item, list) {
        const Syntax *syntax = *item;
        if (syntax && ((syntax->kind == SYNTAX_CALL && changes_sequence(syntax->text)) ||
                       calls_sequence(syntax->operands)))
            return true;
    }
    return false;
}

/* Where the values cannot be known, the statement is bound with nulls, to see what it writes. */
static Error *leave_arguments_unknown(Step *step, Parameters *parameters, Reason reason)
{
    Value *nulls = NEW_ARRAY(step->arena, Value, parameters->types.count);
    for (size_t i = 0; i < parameters->types.count; i++)
        nulls[i] = NULL_VALUE;
    parameters->values = nulls;
    step->reason = reason;
    return NULL;
}

static Error *bind_arguments(Step *step, Parameters *parameters)
{
    size_t count = parameters->types.count;
    Parameters at[2] = {*parameters, *parameters};
    if (calls_sequence(step->statement->arguments))
        open_sequences(step->session,
                       sequences_reached(step->arena, session_database(step->session), NULL));
    if (calls_volatile(step->arena, step->statement->arguments))
        return leave_arguments_unknown(step, parameters, REASON_VOLATILE);
    Trial trial = trial_to_come(step, &(BoundStatement){0});
    SessionCalls calls = sequences_calls(&trial);
    for (int is_later = 0; is_later <= 1; is_later++) {
        EvaluationContext context =
            context_at_any_time(&step->session->settings.conventions, is_later);
        context.session = &calls;
        Error *error = bind_execute(&context, open_lookup(step, step->arena),
                                    step_setting_access(step), step->statement, &at[is_later]);
        if (trial.unknown)
            return leave_arguments_unknown(step, parameters, trial.unknown);
        TRY(error);
    }
    for (size_t i = 0; i < count; i++)
        if (!value_is_identical(parameters->types.items[i], &at[0].values[i], &at[1].values[i]))
            step->reason = REASON_VOLATILE;
    *parameters = at[0];
    return NULL;
}

static bool has_same_columns(const BoundQuery *left, const BoundQuery *right)
{
    for (size_t i = 0; i < MIN(left->output.count, right->output.count); i++) {
        if (strcmp(left->output_names.items[i], right->output_names.items[i]) != 0 ||
            !type_equal(left->columns.items[left->output.items[i]].type,
                        right->columns.items[right->output.items[i]].type))
            return false;
    }
    return left->output.count == right->output.count;
}

static Error *bind_execution(Step *step, BoundStatement *bound)
{
    const PreparedStatement *prepared = find_prepared(step->session, step->statement->name);
    if (!prepared)
        return no_such_statement(step);
    Parameters parameters = {.types = prepared->parameter_types};
    TRY(bind_arguments(step, &parameters));
    TRY(bind_in(step, step->arena, prepared->statement, &parameters, bound));
    if (has_same_columns(&prepared->described, &bound->query))
        return NULL;
    return error_new(step->arena, SQLSTATE_FEATURE_NOT_SUPPORTED, "its columns have changed");
}

Ruling step_query(Step *step)
{
    BoundStatement bound = {0};
    const Error *error = step->statement->kind == STATEMENT_EXECUTE
                             ? bind_execution(step, &bound)
                             : bind_in(step, step->arena, step->statement, NULL, &bound);
    bool needs_to_write = bound.lock;
    EACH(target, bound.targets)
        needs_to_write |= (*target)->persistence != PERSISTENCE_TEMPORARY;
    if (!error && needs_to_write)
        error = check_writable(step);
    if (error)
        return judge_failure(step, error);
    if (bound.copy)
        return step_copy_from(step, &bound);
    if (step->statement->kind == STATEMENT_COPY) /* whose rows have gone to the client as text */
        step->reason = REASON_UNMODELLED;
    return step_bound(step, &bound);
}

/* The sequences that a statement within the step's may change when it runs. */
static IndexList reached_by_inner(Step *step, const Statement *inner)
{
    BoundStatement bound = {0};
    const Error *error = bind_in(step, step->arena, inner, NULL, &bound);
    if (error && step->observed.error)
        return (IndexList){0};
    return sequences_reached(step->arena, session_database(step->session), error ? NULL : &bound);
}

/* EXPLAIN ANALYZE shows neither what it has written nor what it has drawn. */
Ruling step_explain(Step *step)
{
    const Explain *explain = step->statement->explain;
    session_database(step->session);
    if (explain->runs && statement_writes(explain->statement))
        step->session->model->is_adrift = true;
    else if (explain->runs)
        open_sequences(step->session, reached_by_inner(step, explain->statement));
    return ruling_undecided(REASON_UNMODELLED);
}

/* A cursor draws as its rows are made, which may be after a later setval. */
Ruling step_cursor(Step *step)
{
    ModelSession *session = step->session;
    if (step->statement->kind == STATEMENT_DECLARE) {
        IndexList reached = reached_by_inner(step, step->statement->inner);
        EACH(id, reached)
            if (!list_has_index(session->cursor_sequences, *id))
                APPEND(session->model->arena, &session->cursor_sequences, *id);
    }
    open_sequences(session, session->cursor_sequences);
    return ruling_undecided(REASON_UNMODELLED);
}

static Error *bind_definition(Step *step, BoundStatement *bound)
{
    const Ddl *ddl = step->statement->ddl;
    bool is_vacuum = step->statement->kind == STATEMENT_VACUUM;
    if (is_vacuum)
        TRY(check_alone(step));
    if (is_vacuum ? step->statement->analyzes : !ddl || ddl->kind != DDL_REINDEX)
        TRY(check_writable(step));
    if (ddl && (ddl->is_concurrent || ddl->kind == DDL_CREATE_DATABASE ||
                (ddl->kind == DDL_DROP && ddl->object == OBJECT_DATABASE)))
        TRY(check_alone(step));
    *step->keeps_trees |= !step->observed.error;
    return bind_in(step, step->tree_arena, step->statement, NULL, bound);
}

/* The model's commit does nothing but apply the transaction's changes. */
static bool adds_work_to_commits(CatalogChangeList changes)
{
    EACH(change, changes) {
        const Object *object = change->after;
        if (!object || !object->table)
            continue;
        if (object->on_commit != ON_COMMIT_PRESERVE_ROWS)
            return true;
        EACH(constraint, object->table->constraints)
            if (constraint->deferral != NOT_DEFERRABLE)
                return true;
    }
    return false;
}

/* What the binder has computed for the stored rows, such as the default of a new column. */
static ExprList constants_for_rows(Arena *arena, CatalogChangeList changes)
{
    ExprList constants = {0};
    EACH(change, changes) {
        EACH(value, change->values)
            if (*value && (*value)->kind == EXPR_CONSTANT)
                APPEND(arena, &constants, *value);
    }
    return constants;
}

/* MODEL-12: such a constant gives itself away by differing between two instants. */
static bool fills_rows_from_clock(Step *step, const BoundStatement *bound)
{
    ExprList now = constants_for_rows(step->arena, bound->changes);
    BoundStatement again = {0};
    if (now.count == 0)
        return false;
    if (bind_at(step, true, step->arena, step->statement, NULL, &again))
        return true;
    ExprList later = constants_for_rows(step->arena, again.changes);
    ASSERT(later.count == now.count);
    for (size_t i = 0; i < now.count; i++)
        if (!expr_equal(now.items[i], later.items[i]))
            return true;
    return false;
}

Ruling step_definition(Step *step)
{
    ModelSession *session = step->session;
    BoundStatement bound = {0};
    const Error *error = bind_definition(step, &bound);
    if (error)
        return judge_failure(step, error);
    if (bound.temporary_schema != NO_OBJECT) {
        session->settings.identity.temporary_schema = bound.temporary_schema;
        session->settings_after_commit.identity.temporary_schema = bound.temporary_schema;
        session->settings_after_rollback.identity.temporary_schema = bound.temporary_schema;
    }
    if (!step->reason && fills_rows_from_clock(step, &bound))
        step->reason = REASON_VOLATILE;
    /* A definition that has read the clock holds an instant that the model cannot know. */
    session->model->is_adrift |= bound.query.reads_clock && !bound.write && !step->observed.error;
    session->model->is_adrift |= adds_work_to_commits(bound.changes) && !step->observed.error;
    return step_bound(step, &bound);
}

static Error *describe(Step *step, PreparedStatement *prepared)
{
    Parameters parameters = {0};
    EACH(type, step->statement->parameter_types)
        APPEND(step->tree_arena, &parameters.types, type->id);
    BoundStatement bound = {0};
    for (int pass = 0; pass < 2; pass++) /* the first infers the parameters' types */
        TRY(bind_in(step, step->tree_arena, prepared->statement, &parameters, &bound));
    prepared->parameter_types = parameters.types;
    prepared->described = bound.query;
    if (!find_prepared(step->session, prepared->name))
        return NULL;
    return error_new(step->arena, SQLSTATE_DUPLICATE_PREPARED_STATEMENT, "the name is taken");
}

Ruling step_prepare(Step *step)
{
    PreparedStatement prepared = {step->statement->name, .statement = step->statement->inner};
    const Error *error = describe(step, &prepared);
    if (!error && !step->observed.error) {
        *step->keeps_trees = true;
        APPEND(step->session->model->arena, &step->session->prepared, prepared);
    }
    return judge_sole_outcome(step->arena, error, step->observed);
}

Ruling step_deallocate(Step *step)
{
    ModelSession *session = step->session;
    const char *name = step->statement->name;
    const PreparedStatement *prepared = name ? find_prepared(session, name) : NULL;
    if (prepared)
        REMOVE_AT(session->prepared, (size_t)(prepared - session->prepared.items));
    if (!name)
        session->prepared.count = 0;
    return judge_sole_outcome(step->arena, name && !prepared ? no_such_statement(step) : NULL,
                              step->observed);
}

static Error *discard(Step *step, DiscardKind kind)
{
    ModelSession *session = step->session;
    BoundStatement bound = {.kind = BOUND_DDL};
    if (kind == DISCARD_ALL)
        TRY(check_alone(step));
    if (kind == DISCARD_ALL || kind == DISCARD_TEMP) {
        Lookup *lookup = open_lookup(step, step->tree_arena);
        const Object *schema = NULL;
        TRY(lookup_temporary_schema(lookup, &schema));
        ObjectList dropped = {.items = &schema, .count = schema != NULL};
        if (schema && !step->is_alone) {
            dropped = (ObjectList){0};
            TRY(lookup_dependents(lookup, schema->id, &dropped));
        }
        TRY(bind_forced_drop(lookup, dropped, &bound.changes));
    }
    if (bound.changes.count > 0) {
        *step->keeps_trees = true;
        assume_changes(step, &bound);
    }
    if (kind == DISCARD_ALL || kind == DISCARD_SEQUENCES)
        session->sequences = (Sequences){0};
    if (kind == DISCARD_ALL) {
        Identity *identity = &session->settings_after_commit.identity;
        identity->role = identity->session_user = identity->login_user;
        settings_restore_defaults(&session->settings_after_commit);
        session->prepared.count = 0;
    }
    return NULL;
}

Ruling step_discard(Step *step)
{
    return judge_sole_outcome(step->arena, discard(step, step->statement->discard), step->observed);
}
