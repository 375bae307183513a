/* BEGIN, COMMIT, ROLLBACK, savepoints and SET TRANSACTION. */
#include <string.h>

#include "sql/parse/convert.h"

#define CONTROL_KIND(kind) PG_QUERY__TRANSACTION_STMT_KIND__TRANS_STMT_##kind

static const struct {
    StatementKind kind;
    const char *unsupported_feature;
} controls[] = {
    [CONTROL_KIND(BEGIN)] = {.kind = STATEMENT_BEGIN},
    [CONTROL_KIND(START)] = {.kind = STATEMENT_START_TRANSACTION},
    [CONTROL_KIND(COMMIT)] = {.kind = STATEMENT_COMMIT},
    [CONTROL_KIND(ROLLBACK)] = {.kind = STATEMENT_ROLLBACK},
    [CONTROL_KIND(SAVEPOINT)] = {.kind = STATEMENT_SAVEPOINT},
    [CONTROL_KIND(RELEASE)] = {.kind = STATEMENT_RELEASE},
    [CONTROL_KIND(ROLLBACK_TO)] = {.kind = STATEMENT_ROLLBACK_TO},
    [CONTROL_KIND(PREPARE)] = {.unsupported_feature = "PREPARE TRANSACTION"},
    [CONTROL_KIND(COMMIT_PREPARED)] = {.unsupported_feature = "COMMIT PREPARED"},
    [CONTROL_KIND(ROLLBACK_PREPARED)] = {.unsupported_feature = "ROLLBACK PREPARED"},
};

static TransactionMode convert_mode(const PgQuery__DefElem *option)
{
    static const char *const levels[] = {
        [MODE_READ_COMMITTED] = "read committed",
        [MODE_READ_UNCOMMITTED] = "read uncommitted",
        [MODE_REPEATABLE_READ] = "repeatable read",
        [MODE_SERIALIZABLE] = "serializable",
    };
    const PgQuery__AConst *value = option->arg->a_const;
    if (strcmp(option->defname, "transaction_read_only") == 0)
        return value->ival->ival ? MODE_READ_ONLY : MODE_READ_WRITE;
    if (strcmp(option->defname, "transaction_deferrable") == 0)
        return value->ival->ival ? MODE_DEFERRABLE : MODE_NOT_DEFERRABLE;
    for (TransactionMode level = 0; level < COUNT_OF(levels); level++) {
        if (strcmp(value->sval->sval, levels[level]) == 0)
            return level;
    }
    UNREACHABLE();
}

static void convert_modes(const Converter *converter, ParseNode *const *options, size_t count,
                          Statement *statement)
{
    for (size_t i = 0; i < count; i++)
        APPEND(converter->arena, &statement->modes, convert_mode(options[i]->def_elem));
}

Error *convert_transaction_control(const Converter *converter,
                                   const PgQuery__TransactionStmt *control, Statement *statement)
{
    ASSERT(control->kind < COUNT_OF(controls));
    const char *feature = controls[control->kind].unsupported_feature;
    TRY(refuse_if(converter, feature, feature));
    statement->kind = controls[control->kind].kind;
    statement->is_chained = control->chain;
    if (*control->savepoint_name)
        statement->name = arena_copy_text(converter->arena, control->savepoint_name);
    convert_modes(converter, control->options, control->n_options, statement);
    return NULL;
}

Error *convert_set_transaction(const Converter *converter, const PgQuery__VariableSetStmt *set,
                               Statement *statement)
{
    bool is_for_session = strcmp(set->name, "SESSION CHARACTERISTICS") == 0;
    if (!is_for_session && strcmp(set->name, "TRANSACTION") != 0)
        return error_unsupported(converter->arena, "SET %s", set->name);
    statement->kind = is_for_session ? STATEMENT_SET_CHARACTERISTICS : STATEMENT_SET_TRANSACTION;
    convert_modes(converter, set->args, set->n_args, statement);
    return NULL;
}
