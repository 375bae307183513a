#include "server/session/deferral.h"

#include "server/catalog/schema_change.h"
#include "server/session/block.h"
#include "server/session/disclosure.h"

typedef struct Breach {
    ObjectId table;
    uint32_t birth; /* of the key */
} Breach;

/* What SET CONSTRAINTS said of one key. */
typedef struct Choice {
    uint32_t birth;
    bool defers;
} Choice;

struct Deferrals {
    bool has_general_choice; /* for ALL, before those that follow */
    bool defers_all;
    LIST(Choice) choices;
    LIST(Breach) breaches;
};

static Deferrals *deferrals_of(Session *session)
{
    if (!session->deferrals)
        session->deferrals = NEW(session->transaction_arena, Deferrals);
    return session->deferrals;
}

Deferrals *deferrals_copy(Arena *arena, const Deferrals *deferrals)
{
    if (!deferrals)
        return NULL;
    Deferrals *copy = arena_copy(arena, deferrals, sizeof *copy);
    copy->choices = LIST_COPY(arena, deferrals->choices);
    copy->breaches = LIST_COPY(arena, deferrals->breaches);
    return copy;
}

static bool is_deferred(const Deferrals *deferrals, const Constraint *key)
{
    bool defers =
        deferrals->has_general_choice ? deferrals->defers_all : key->deferral == INITIALLY_DEFERRED;
    EACH(choice, deferrals->choices)
        defers = choice->birth == key->birth ? choice->defers : defers;
    return defers && key->deferral != NOT_DEFERRABLE;
}

/* FOREIGN-10 */
Error *deferral_excuse(const Execution *execution, ObjectId table, const Constraint *key,
                       Error *outcome)
{
    Session *session = execution->session;
    if (!error_is(outcome, SQLSTATE_FOREIGN_KEY_VIOLATION) ||
        !is_deferred(deferrals_of(session), key))
        return outcome;
    EACH(breach, session->deferrals->breaches) {
        if (breach->birth == key->birth)
            return NULL;
    }
    APPEND(session->transaction_arena, &session->deferrals->breaches, {table, key->birth});
    return NULL;
}

/* NULL if it has been dropped since. */
static Error *find_key(Lookup *lookup, Breach breach, const Object **table, const Constraint **key)
{
    TRY(lookup_id(lookup, breach.table, table));
    if (*table) {
        EACH(constraint, (*table)->table->constraints)
            *key = constraint->birth == breach.birth ? constraint : *key;
    }
    return NULL;
}

static Error *prove_due_keys(const Execution *execution, bool commits)
{
    Deferrals *deferrals = execution->session->deferrals;
    transaction_next_statement(execution->transaction);
    Lookup *lookup = execution_lookup(execution);
    size_t kept = 0;
    EACH(breach, deferrals->breaches) {
        const Object *table = NULL;
        const Constraint *key = NULL;
        TRY(find_key(lookup, *breach, &table, &key));
        if (key && !commits && is_deferred(deferrals, key))
            deferrals->breaches.items[kept++] = *breach;
        else if (key)
            TRY(schema_prove(execution->services->catalog, execution->transaction,
                             &execution->evaluation, execution->arena, table->table, key));
    }
    deferrals->breaches.count = kept;
    return NULL;
}

Error *deferral_before_commit(const Execution *execution)
{
    return execution->session->deferrals
               ? disclose_violation(execution, prove_due_keys(execution, true))
               : NULL;
}

/* FOREIGN-11 */
Error *deferral_run_set_constraints(const Execution *execution, const Statement *statement)
{
    Session *session = execution->session;
    Deferrals *deferrals = deferrals_of(session);
    IndexList births = {0};
    block_warn_if_alone(execution, "SET CONSTRAINTS");
    EACH(name, statement->tables)
        TRY(bind_constraint_name(execution_lookup(execution), *name, statement->defers, &births));
    if (statement->tables.count == 0)
        *deferrals = (Deferrals){true, statement->defers, .breaches = deferrals->breaches};
    EACH(birth, births)
        APPEND(session->transaction_arena, &deferrals->choices, {*birth, statement->defers});
    return prove_due_keys(execution, false);
}
