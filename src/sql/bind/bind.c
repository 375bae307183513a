#include "sql/bind/bind.h"

#include "sql/bind/parameter.h"
#include "sql/bind/select.h"
#include "sql/bind/tables.h"
#include "sql/bind/with.h"
#include "sql/catalog/privileges.h"
#include "sql/expr/evaluate.h"

static Error *bind_query(Binder *binder, const Statement *statement, BoundStatement *bound)
{
    Scope scope = {.binder = binder};
    BoundSelect select = {0};
    TRY(bind_select(&scope, statement->select, (TypeIdList){0}, &select));
    bound->kind = BOUND_QUERY;
    bound->query.relation = select.relation;
    bound->query.ordering = select.ordering;
    bound->query.output_names = select.names;
    EACH(output, select.output) {
        APPEND(binder->arena, &bound->query.output, output->expr->index);
        binder_add_output_origin(binder, output->expr);
    }
    return NULL;
}

/* BIND-29: the session knows which settings exist. */
static Error *bind_set(Binder *binder, const Statement *statement, BoundStatement *bound)
{
    (void)binder;
    bound->kind = BOUND_SET;
    bound->setting = statement->setting;
    bound->values = statement->values;
    return NULL;
}

/* For a statement that the session runs as it was written. */
static Error *bind_control(Binder *binder, const Statement *statement, BoundStatement *bound)
{
    (void)binder;
    (void)statement;
    bound->kind = BOUND_NOTHING;
    return NULL;
}

static StatementBinder bind_explained;

static StatementBinder *const binders[] = {
    [STATEMENT_SELECT] = bind_query,
    [STATEMENT_INSERT] = bind_insert,
    [STATEMENT_UPDATE] = bind_update,
    [STATEMENT_DELETE] = bind_delete,
    [STATEMENT_BEGIN] = bind_control,
    [STATEMENT_START_TRANSACTION] = bind_control,
    [STATEMENT_SET_TRANSACTION] = bind_control,
    [STATEMENT_SET_CHARACTERISTICS] = bind_control,
    [STATEMENT_COMMIT] = bind_control,
    [STATEMENT_ROLLBACK] = bind_control,
    [STATEMENT_SAVEPOINT] = bind_control,
    [STATEMENT_RELEASE] = bind_control,
    [STATEMENT_ROLLBACK_TO] = bind_control,
    [STATEMENT_LOCK] = bind_control,
    [STATEMENT_DDL] = bind_ddl,
    [STATEMENT_ANALYZE] = bind_analyze,
    [STATEMENT_VACUUM] = bind_analyze,
    [STATEMENT_COPY] = bind_copy,
    [STATEMENT_EXPLAIN] = bind_explained,
    [STATEMENT_SET] = bind_set,
    [STATEMENT_RESET_ALL] = bind_control,
    [STATEMENT_SHOW] = bind_control,
    [STATEMENT_PREPARE] = bind_control,
    [STATEMENT_EXECUTE] = bind_control,
    [STATEMENT_DEALLOCATE] = bind_control,
    [STATEMENT_DECLARE] = bind_control,
    [STATEMENT_FETCH] = bind_control,
    [STATEMENT_MOVE] = bind_control,
    [STATEMENT_CLOSE] = bind_control,
    [STATEMENT_DISCARD] = bind_control,
    [STATEMENT_SET_CONSTRAINTS] = bind_control,
};

Error *bind_within_with(Scope *scope, const Statement *statement, BoundStatement *bound)
{
    Binder *binder = scope->binder;
    Scope *outer = binder->statement_scope;
    binder->statement_scope = scope;
    TRY(with_begin(scope, &statement->with));
    TRY(binders[statement->kind](binder, statement, bound));
    with_finish(scope);
    binder->statement_scope = outer;
    return NULL;
}

static Error *bind_explained(Binder *binder, const Statement *statement, BoundStatement *bound)
{
    const Statement *explained = statement->explain->statement;
    return bind_within_with(&(Scope){.binder = binder}, explained, bound);
}

/* GRANT-3: as in PostgreSQL, any other error comes first. */
static Error *check_requirements(const Binder *binder)
{
    EACH(item, binder->requirements) {
        const Requirement *needed = *item;
        if (needed->applies && !binder_only_describes(binder))
            TRY(check_privileges(binder->lookup, needed->role, needed->object, needed->privilege));
    }
    return NULL;
}

static Binder binder_create(const EvaluationContext *evaluation, Lookup *lookup, BindInputs inputs,
                            const Statement *statement, BoundStatement *bound)
{
    *bound = (BoundStatement){0};
    return (Binder){
        .arena = lookup->arena,
        .evaluation = evaluation,
        .lookup = lookup,
        .inputs = inputs,
        .untyped_mentions = NEW(lookup->arena, TermList),
        .statement = statement,
        .syntax_depth = statement->depth,
        .query = &bound->query,
        .remaining_expansion =
            MAX_EXPANSION_BASE + MAX_EXPANSION_PER_SQL_BYTE * statement->source.size,
    };
}

Error *bind_statement(const EvaluationContext *evaluation, Lookup *lookup, BindInputs inputs,
                      const Statement *statement, BoundStatement *bound)
{
    Binder binder = binder_create(evaluation, lookup, inputs, statement, bound);
    Error *error = bind_within_with(&(Scope){.binder = &binder}, statement, bound);
    if (!error)
        error = parameters_check(&binder);
    bound->lock = binder.lock;
    bound->targets = binder.targets;
    return error ? error_in_characters(statement->source, error) : check_requirements(&binder);
}

/* PREPARE-4 */
Error *bind_execute(const EvaluationContext *evaluation, Lookup *lookup, SettingAccess settings,
                    const Statement *execute, Parameters *parameters)
{
    Arena *arena = lookup->arena;
    TypeIdList types = parameters->types;
    if (types.count > 0 && execute->arguments.count != types.count)
        return error_new(arena, SQLSTATE_SYNTAX_ERROR,
                         "wrong number of parameters for prepared statement \"%s\"", execute->name);

    BoundStatement unused;
    Binder binder =
        binder_create(evaluation, lookup, (BindInputs){.settings = settings}, execute, &unused);
    const Expr **arguments = NEW_ARRAY(arena, const Expr *, types.count);
    for (size_t i = 0; i < types.count; i++)
        TRY(error_in_characters(execute->source,
                                bind_argument(&binder, execute->arguments.items[i], i + 1,
                                              types.items[i], &arguments[i])));

    Value *values = NEW_ARRAY(arena, Value, types.count);
    for (size_t i = 0; i < types.count; i++)
        TRY(evaluate_scalar(&(Evaluator){.arena = arena, .context = evaluation}, arguments[i],
                            &values[i]));
    parameters->values = values;
    return NULL;
}
