#include <string.h>

#include "sql/parse/convert.h"

/* BULK-3 */
static Error *convert_vacuum_option(const Converter *converter, const PgQuery__DefElem *option,
                                    Statement *statement)
{
    const char *name = option->defname;
    if (strcmp(name, "analyze") == 0)
        return convert_option_boolean(converter, option, &statement->analyzes);
    if (is_among_words(name, "full freeze verbose skip_locked disable_page_skipping index_cleanup "
                             "process_toast truncate parallel"))
        return error_unsupported(converter->arena, "the VACUUM option \"%s\"", name);
    return error_new(converter->arena, SQLSTATE_SYNTAX_ERROR, "unrecognized VACUUM option \"%s\"",
                     name);
}

static Error *convert_analyze(Converter *converter, const PgQuery__VacuumStmt *analyze,
                              Statement *statement)
{
    statement->kind = analyze->is_vacuumcmd ? STATEMENT_VACUUM : STATEMENT_ANALYZE;
    TRY(refuse_if(converter, !analyze->is_vacuumcmd && analyze->n_options > 0,
                  "ANALYZE with options"));
    for (size_t i = 0; i < analyze->n_options; i++)
        TRY(convert_vacuum_option(converter, analyze->options[i]->def_elem, statement));
    for (size_t i = 0; i < analyze->n_rels; i++) {
        const PgQuery__VacuumRelation *target = analyze->rels[i]->vacuum_relation;
        TRY(refuse_if(converter, target->n_va_cols > 0, "ANALYZE with a list of columns"));
        TableName table = {0};
        TRY(convert_table_name(converter, target->relation, &table));
        APPEND(converter->arena, &statement->tables, table);
    }
    return NULL;
}

/* The two weakest modes never wait. */
static Error *convert_lock(const Converter *converter, const PgQuery__LockStmt *lock,
                           Statement *statement)
{
    statement->kind = STATEMENT_LOCK;
    statement->lock_mode = (LockMode)lock->mode;
    for (size_t i = 0; i < lock->n_relations; i++) {
        APPEND(converter->arena, &statement->tables, {0});
        TRY(convert_table_name(converter, lock->relations[i]->range_var, &LAST(statement->tables)));
    }
    return refuse_if(converter, lock->nowait && statement->lock_mode > LOCK_ROW_SHARE,
                     "LOCK with NOWAIT");
}

Error *convert_statement(Converter *converter, const ParseNode *node, Statement *statement)
{
    switch (node->node_case) {
    case NODE_KIND(SELECT_STMT):
        if (selects_into(node))
            return convert_ddl(converter, node, statement);
        statement->kind = STATEMENT_SELECT;
        return convert_select(converter, node, &statement->select);
    case NODE_KIND(INSERT_STMT):
        return convert_insert(converter, node->insert_stmt, statement);
    case NODE_KIND(UPDATE_STMT):
        return convert_update(converter, node->update_stmt, statement);
    case NODE_KIND(DELETE_STMT):
        return convert_delete(converter, node->delete_stmt, statement);
    case NODE_KIND(TRANSACTION_STMT):
        return convert_transaction_control(converter, node->transaction_stmt, statement);
    case NODE_KIND(LOCK_STMT):
        return convert_lock(converter, node->lock_stmt, statement);
    case NODE_KIND(EXPLAIN_STMT):
        return convert_explain(converter, node->explain_stmt, statement);
    case NODE_KIND(COPY_STMT):
        return convert_copy(converter, node->copy_stmt, statement);
    case NODE_KIND(VACUUM_STMT):
        return convert_analyze(converter, node->vacuum_stmt, statement);
    case NODE_KIND(VARIABLE_SET_STMT):
        return convert_set(converter, node->variable_set_stmt, statement);
    case NODE_KIND(DECLARE_CURSOR_STMT):
    case NODE_KIND(FETCH_STMT):
    case NODE_KIND(CLOSE_PORTAL_STMT):
        return convert_cursor_statement(converter, node, statement);
    case NODE_KIND(VARIABLE_SHOW_STMT):
    case NODE_KIND(PREPARE_STMT):
    case NODE_KIND(EXECUTE_STMT):
    case NODE_KIND(DEALLOCATE_STMT):
    case NODE_KIND(DISCARD_STMT):
    case NODE_KIND(CONSTRAINTS_SET_STMT):
        return convert_session_statement(converter, node, statement);
    default:
        return convert_ddl(converter, node, statement);
    }
}
