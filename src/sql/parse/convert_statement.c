#include "sql/parse/convert.h"

static Error *convert_analyze(Converter *converter, const PgQuery__VacuumStmt *analyze,
                              Statement *statement)
{
    statement->kind = STATEMENT_ANALYZE;
    TRY(refuse_if(converter, analyze->is_vacuumcmd, "VACUUM"));
    TRY(refuse_if(converter, analyze->n_options > 0, "ANALYZE with options"));
    for (size_t i = 0; i < analyze->n_rels; i++) {
        const PgQuery__VacuumRelation *target = analyze->rels[i]->vacuum_relation;
        TRY(refuse_if(converter, target->n_va_cols > 0, "ANALYZE with a list of columns"));
        TableName table = {0};
        TRY(convert_table_name(converter, target->relation, &table));
        APPEND(converter->arena, &statement->tables, table);
    }
    return NULL;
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
    case NODE_KIND(EXPLAIN_STMT):
        return convert_explain(converter, node->explain_stmt, statement);
    case NODE_KIND(VACUUM_STMT):
        return convert_analyze(converter, node->vacuum_stmt, statement);
    case NODE_KIND(VARIABLE_SET_STMT):
        return convert_set(converter, node->variable_set_stmt, statement);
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
