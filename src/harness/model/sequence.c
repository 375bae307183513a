#include "harness/model/sequence.h"

#include <string.h>

#include "harness/model/meaning.h"
#include "harness/model/system.h"
#include "sql/bind/expression.h"
#include "sql/bind/relation_name.h"
#include "sql/catalog/privileges.h"

static Drawn *find_drawn(DrawnList list, ObjectId id)
{
    EACH(drawn, list)
        if (drawn->id == id)
            return drawn;
    return NULL;
}

static Drawn *put_drawn(Arena *arena, DrawnList *list, Drawn initial)
{
    if (!find_drawn(*list, initial.id))
        APPEND(arena, list, initial);
    return find_drawn(*list, initial.id);
}

static Drawn *counter_of(Arena *arena, Sequences *sequences, const Object *sequence)
{
    return put_drawn(
        arena, &sequences->counters,
        (Drawn){sequence->sequence.state_id, .state.last_value = sequence->sequence.first});
}

bool changes_sequence(const char *function)
{
    return strncmp(function, "next", strlen("next")) == 0 || strcmp(function, "setval") == 0;
}

/* The calls of a statement that draw from a sequence or set it. */
typedef struct Survey {
    Arena *arena;
    IndexList sequences;
    bool has_computed_name;
    bool is_conditional; /* one may be skipped, or stand for several mentions */
    size_t write_count;
    bool lists_several_rows;
} Survey;

/* False if a plan may know that it is null, and so skip the other operands of a strict function. */
static bool cannot_fold_to_null(const Expr *expr)
{
    if (expr->kind == EXPR_CONSTANT)
        return !expr->value.is_null;
    if (expr->kind != EXPR_CAST && (expr->kind != EXPR_CALL || expr->volatility == IMMUTABLE))
        return false;
    EACH(argument, expr->arguments)
        if (!cannot_fold_to_null(*argument))
            return false;
    return true;
}

static bool may_skip_argument(const Expr *expr, size_t position)
{
    if (expr->kind != EXPR_CALL)
        return expr->kind != EXPR_CAST;
    for (size_t i = 0; !expr->function->takes_nulls && i < expr->arguments.count; i++)
        if (i != position && !cannot_fold_to_null(expr->arguments.items[i]))
            return true;
    return false;
}

static void survey_expression(Survey *survey, const Expr *expr, bool is_conditional)
{
    if (!expr || expr->volatility != VOLATILE)
        return;
    if (expr->kind == EXPR_CALL && changes_sequence(expr->function->name)) {
        const Expr *sequence = expr->arguments.items[0];
        survey->is_conditional |= is_conditional;
        if (sequence->type.id == TYPE_BIGINT)
            APPEND(survey->arena, &survey->sequences, (uint32_t)sequence->value.integer);
        else
            survey->has_computed_name = true;
    }
    for (size_t i = 0; i < expr->arguments.count; i++)
        if (expr->arguments.items[i]->volatility == VOLATILE)
            survey_expression(survey, expr->arguments.items[i],
                              is_conditional || may_skip_argument(expr, i));
}

static void survey_relation(Survey *survey, const Relation *relation, bool is_conditional)
{
    if (!relation)
        return;
    bool is_open = is_conditional || !relation_is_listed(relation);
    survey->write_count += relation->kind == RELATION_WRITE;
    survey->lists_several_rows |= relation->rows.count > 1;
    survey_expression(survey, relation->condition, true);
    EACH(expr, relation->expressions)
        survey_expression(survey, *expr, is_open);
    EACH(row, relation->rows) {
        EACH(expr, *row)
            survey_expression(survey, *expr, is_open);
    }
    bool reads_all = relation->kind == RELATION_PROJECT || relation->kind == RELATION_WRITE ||
                     (relation->kind == RELATION_JOIN && relation->join == JOIN_LEFT);
    survey_relation(survey, relation->input, is_conditional || !reads_all);
    survey_relation(survey, relation->right, true);
    EACH(branch, relation->branches)
        survey_relation(survey, *branch, true);
}

static Survey survey_statement(Arena *arena, const BoundStatement *bound)
{
    Survey survey = {.arena = arena};
    survey_relation(&survey, bound->query.relation, false);
    EACH(subquery, bound->query.subqueries)
        survey_relation(&survey, subquery->is_inlined ? NULL : subquery->relation,
                        !subquery->is_write);
    EACH(change, bound->changes) {
        EACH(value, change->values)
            survey_expression(&survey, *value, true);
    }
    return survey;
}

Sequences sequences_draft(Arena *arena, const Sequences *sequences, const BoundStatement *bound)
{
    Survey survey = survey_statement(arena, bound);
    return (Sequences){.counters = LIST_COPY(arena, sequences->counters),
                       .current = LIST_COPY(arena, sequences->current),
                       .latest = sequences->latest,
                       .is_followed = !survey.is_conditional && !survey.has_computed_name &&
                                      !sequences->is_contended};
}

/* A row is whole before its constraints are checked. Any other error may come before the draw. */
bool sequences_outlast(Arena *arena, const Trial *trial, const Error *error)
{
    if (trial->errors.count != 1 || error_is_about_data(error))
        return false;
    Survey survey = survey_statement(arena, trial->statement);
    bool is_one_row = survey.write_count == 1 && !survey.lists_several_rows;
    bool breaks_constraint = strncmp(error->sqlstate, "23", 2) == 0;
    return trial->sequences.change_count == 0 ||
           (trial->sequences.change_count == 1 && is_one_row && breaks_constraint);
}

IndexList sequences_reached(Arena *arena, const Database *database, const BoundStatement *bound)
{
    Survey survey = bound ? survey_statement(arena, bound) : (Survey){.has_computed_name = true};
    IndexList ids = {0};
    EACH(entry, database->entries) {
        const Object *object = entry->object;
        if (object->kind == OBJECT_SEQUENCE &&
            (survey.has_computed_name || list_has_index(survey.sequences, object->id)))
            APPEND(arena, &ids, object->id);
    }
    return ids;
}

void sequences_open(Arena *arena, Sequences *sequences, const Database *database, IndexList ids)
{
    EACH(entry, database->entries) {
        const Object *object = entry->object;
        if (!list_has_index(ids, object->id))
            continue;
        counter_of(arena, sequences, object)->is_open = true;
        put_drawn(arena, &sequences->current, (Drawn){.id = object->id})->is_open = true;
        sequences->latest.is_open = true;
    }
}

/* Where the function's value is unknown, so is what it leaves behind. */
bool sequences_can_answer(Trial *trial, const Expr *call)
{
    Sequences *sequences = &trial->sequences;
    const char *name = call->function->name;
    if (!sequences->is_followed || (call->arguments.count == 0 && sequences->latest.is_open) ||
        (call->arguments.count > 0 && call->arguments.items[0]->type.id != TYPE_BIGINT))
        return false;
    ObjectId id = call->arguments.count > 0 ? (ObjectId)call->arguments.items[0]->value.integer
                                            : sequences->latest.id;
    const DatabaseEntry *entry = database_entry(trial->after, id);
    if (!entry || strcmp(name, "setval") == 0)
        return true;
    if (call->arguments.count == 0 || strcmp(name, "currval") == 0) {
        const Drawn *current = find_drawn(sequences->current, id);
        return !current || !current->is_open;
    }
    if (!counter_of(trial->arena, sequences, entry->object)->is_open)
        return true;
    put_drawn(trial->arena, &sequences->current, (Drawn){.id = id})->is_open = true;
    sequences->latest.is_open = true;
    return false;
}

/* With no privileges listed, none is needed. Otherwise any one will do. */
static Error *open_sequence(Trial *trial, ObjectId id, Privileges any_of, bool changes,
                            const Object **sequence)
{
    Lookup *lookup = database_lookup(trial->arena, trial->after, trial->identity);
    const Authority *authority = NULL;
    TRY(lookup_reference(lookup, id, sequence));
    TRY(lookup_authority(lookup, trial->identity->role, &authority));
    if (any_of && !(privileges_held(authority, *sequence) & any_of))
        return error_new(trial->arena, SQLSTATE_INSUFFICIENT_PRIVILEGE, "permission denied");
    if (changes && trial->is_read_only && (*sequence)->persistence != PERSISTENCE_TEMPORARY)
        return error_new(trial->arena, SQLSTATE_READ_ONLY_SQL_TRANSACTION, "read-only");
    return NULL;
}

static void store(Trial *trial, const Object *sequence, SequenceState state)
{
    Sequences *sequences = &trial->sequences;
    sequences->change_count++;
    *counter_of(trial->arena, sequences, sequence) =
        (Drawn){sequence->sequence.state_id, .state = state};
    Drawn current = {sequence->id, .state = state};
    if (state.is_called)
        *put_drawn(trial->arena, &sequences->current, current) = current;
}

static Error *take_values(void *context, Arena *arena, uint32_t id, bool is_identity, size_t count,
                          int64_t *values)
{
    Trial *trial = context;
    const Object *sequence = NULL;
    ASSERT(count == 1);
    TRY(open_sequence(trial, id, is_identity ? 0 : PRIVILEGE_USAGE | PRIVILEGE_UPDATE, true,
                      &sequence));
    const SequenceDefinition *rule = &sequence->sequence;
    SequenceState state = counter_of(arena, &trial->sequences, sequence)->state;
    Int128 next = (Int128)state.last_value + (state.is_called ? rule->increment : 0);
    if (next < rule->minimum || next > rule->maximum) {
        if (!rule->cycles)
            return error_new(arena, SQLSTATE_SEQUENCE_GENERATOR_LIMIT_EXCEEDED, "no next value");
        next = rule->increment > 0 ? rule->minimum : rule->maximum;
    }
    *values = (int64_t)next;
    store(trial, sequence, (SequenceState){*values, true});
    trial->sequences.latest = (Drawn){.id = id};
    return NULL;
}

static Error *current_value(void *context, Arena *arena, uint32_t id, int64_t *value)
{
    Trial *trial = context;
    const Object *sequence = NULL;
    id = id ? id : trial->sequences.latest.id;
    if (database_entry(trial->after, id))
        TRY(open_sequence(trial, id, PRIVILEGE_USAGE | PRIVILEGE_SELECT, false, &sequence));
    const Drawn *current = sequence ? find_drawn(trial->sequences.current, id) : NULL;
    if (!current)
        return error_new(arena, SQLSTATE_OBJECT_NOT_IN_PREREQUISITE_STATE, "no value yet");
    *value = current->state.last_value;
    return NULL;
}

static Error *set_state(void *trial, Arena *arena, uint32_t id, SequenceState state)
{
    const Object *sequence = NULL;
    TRY(open_sequence(trial, id, PRIVILEGE_UPDATE, true, &sequence));
    if (state.last_value < sequence->sequence.minimum ||
        state.last_value > sequence->sequence.maximum)
        return error_new(arena, SQLSTATE_NUMERIC_VALUE_OUT_OF_RANGE, "out of bounds");
    store(trial, sequence, state);
    return NULL;
}

static Error *read_state(void *context, Arena *arena, uint32_t id, SequenceState *state)
{
    Trial *trial = context;
    const Object *sequence = NULL;
    TRY(open_sequence(trial, id, 0, false, &sequence));
    const Drawn *counter = counter_of(arena, &trial->sequences, sequence);
    if (counter->is_open)
        trial->unknown = REASON_VOLATILE;
    *state = counter->state;
    return NULL;
}

static Error *name_own(void *context, Arena *arena, const char *which, const char **name)
{
    const Trial *trial = context;
    return find_session_name(database_lookup(arena, trial->after, trial->identity), which, name);
}

SessionCalls sequences_calls(Trial *trial)
{
    SessionCalls calls = {.take_values = take_values,
                          .current_value = current_value,
                          .set_state = set_state,
                          .read_state = read_state,
                          .name_own = name_own,
                          .session = trial};
    leave_catalog_unmodelled(trial, &calls);
    return calls;
}
