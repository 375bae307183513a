#include "sql/parse/convert.h"
#include "sql/types/value.h"

#define SET_KIND(kind) PG_QUERY__VARIABLE_SET_KIND__VAR_##kind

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

/* The interval of SET TIME ZONE becomes the text INTERVAL '...', as the setting takes it. */
static Error *convert_setting_value(Converter *converter, const ParseNode *node, const char **text)
{
    const Syntax *syntax = NULL;
    TRY(convert_expression(converter, node, &syntax));
    *text = syntax->text;
    if (syntax->kind != SYNTAX_CAST)
        return NULL;

    Value value;
    Buffer literal = {.arena = converter->arena};
    TRY(value_parse(converter->arena, syntax->type, bytes_of_text(syntax->operands.items[0]->text),
                    &value));
    buffer_append_text(&literal, "INTERVAL ");
    value_format_literal(&literal, TYPE_INTERVAL, &value);
    *text = buffer_text(&literal);
    return NULL;
}

static Error *convert_set(Converter *converter, const PgQuery__VariableSetStmt *set,
                          Statement *statement)
{
    statement->kind = STATEMENT_SET;
    statement->is_local = set->is_local;
    if (set->kind == SET_KIND(SET_MULTI))
        return convert_set_transaction(converter, set, statement);
    TRY(refuse_if(converter, set->kind == SET_KIND(SET_CURRENT), "SET FROM CURRENT"));
    TRY(refuse_if(converter, set->kind == SET_KIND(RESET_ALL), "RESET ALL"));
    statement->setting = arena_copy_text(converter->arena, set->name);
    for (size_t i = 0; i < set->n_args; i++) {
        const char *value = NULL;
        TRY(convert_setting_value(converter, set->args[i], &value));
        APPEND(converter->arena, &statement->values, value);
    }
    return NULL;
}

Error *convert_statement(Converter *converter, const ParseNode *node, Statement *statement)
{
    switch (node->node_case) {
    case NODE_KIND(SELECT_STMT):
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
    case NODE_KIND(VACUUM_STMT):
        return convert_analyze(converter, node->vacuum_stmt, statement);
    case NODE_KIND(VARIABLE_SET_STMT):
        return convert_set(converter, node->variable_set_stmt, statement);
    default:
        return convert_ddl(converter, node, statement);
    }
}
