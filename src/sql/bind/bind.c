#include "sql/bind/bind.h"

#include "sql/bind/select.h"
#include "sql/bind/tables.h"
#include "sql/bind/with.h"
#include "sql/catalog/privileges.h"

static Error *bind_query(Binder *binder, const Statement *statement, BoundStatement *bound)
{
    Scope scope = {.binder = binder};
    BoundSelect select = {0};
    TRY(bind_select(&scope, statement->select, (TypeIdList){0}, &select));
    bound->kind = BOUND_QUERY;
    bound->query.relation = select.relation;
    bound->query.ordering = select.ordering;
    bound->query.output_names = select.names;
    EACH(output, select.output)
        APPEND(binder->arena, &bound->query.output, output->expr->index);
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

/* Transaction control names nothing, and the session runs it as it was written. */
static Error *bind_control(Binder *binder, const Statement *statement, BoundStatement *bound)
{
    (void)binder;
    (void)statement;
    bound->kind = BOUND_NOTHING;
    return NULL;
}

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
    [STATEMENT_DDL] = bind_ddl,
    [STATEMENT_ANALYZE] = bind_analyze,
    [STATEMENT_SET] = bind_set,
};

static Error *bind_within_with(Binder *binder, const Statement *statement, BoundStatement *bound)
{
    Scope *scope = binder->statement_scope = NEW(binder->arena, Scope);
    scope->binder = binder;
    TRY(with_begin(scope, &statement->with));
    TRY(binders[statement->kind](binder, statement, bound));
    with_finish(scope);
    return NULL;
}

/* GRANT-3: as in PostgreSQL, any other error comes first. */
static Error *check_requirements(const Binder *binder)
{
    EACH(item, binder->requirements) {
        const Requirement *needed = *item;
        if (needed->applies)
            TRY(check_privileges(binder->lookup, needed->role, needed->object, needed->privilege));
    }
    return NULL;
}

Error *bind_statement(const EvaluationContext *evaluation, Lookup *lookup,
                      const Statement *statement, BoundStatement *bound)
{
    *bound = (BoundStatement){0};
    Binder binder = {
        .arena = lookup->arena,
        .evaluation = evaluation,
        .lookup = lookup,
        .syntax_depth = statement->depth,
        .query = &bound->query,
        .remaining_expansion =
            MAX_EXPANSION_BASE + MAX_EXPANSION_PER_SQL_BYTE * statement->source.size,
    };
    Error *error = bind_within_with(&binder, statement, bound);
    bound->lock = binder.lock;
    return error ? error_in_characters(statement->source, error) : check_requirements(&binder);
}
