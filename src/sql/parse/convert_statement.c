#include "sql/parse/convert.h"

#define SET_KIND(kind) PG_QUERY__VARIABLE_SET_KIND__VAR_##kind

static Error *refuse_drop(const Converter *converter, PgQuery__ObjectType object)
{
    const ProtobufCEnumValue *value =
        protobuf_c_enum_descriptor_get_value(&pg_query__object_type__descriptor, (int)object);
    return error_unsupported(converter->arena, "DROP %s", value->name + sizeof "OBJECT_" - 1);
}

/* Nothing can depend on a table, so CASCADE and RESTRICT mean the same. */
static Error *convert_drop(Converter *converter, const PgQuery__DropStmt *drop,
                           Statement *statement)
{
    if (drop->remove_type != PG_QUERY__OBJECT_TYPE__OBJECT_TABLE)
        return refuse_drop(converter, drop->remove_type);
    statement->kind = STATEMENT_DROP_TABLE;
    statement->is_conditional = drop->missing_ok;
    for (size_t i = 0; i < drop->n_objects; i++) {
        const PgQuery__List *parts = drop->objects[i]->list;
        TRY(refuse_if(converter, parts->n_items > 2, "a name that includes its database"));
        TextList names = convert_names(converter, parts->items, parts->n_items);
        TableName table = {.schema = names.count > 1 ? names.items[0] : NULL, .name = LAST(names)};
        APPEND(converter->arena, &statement->tables, table);
    }
    return NULL;
}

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

static Error *convert_set(Converter *converter, const PgQuery__VariableSetStmt *set,
                          Statement *statement)
{
    statement->kind = STATEMENT_SET;
    statement->is_local = set->is_local;
    if (set->kind == SET_KIND(SET_MULTI))
        return convert_set_transaction(converter, set, statement);
    TRY(refuse_if(converter, set->kind == SET_KIND(SET_CURRENT), "SET FROM CURRENT"));
    TRY(refuse_if(converter, set->kind == SET_KIND(RESET_ALL), "RESET ALL"));
    TRY(refuse_if(converter, set->n_args > 1, "SET with a list of values"));
    statement->setting = arena_copy_text(converter->arena, set->name);
    if (set->n_args == 0)
        return NULL;

    const Syntax *value = NULL;
    TRY(refuse_if(converter, set->args[0]->node_case != NODE_KIND(A_CONST), "SET to an interval"));
    TRY(convert_expression(converter, set->args[0], &value));
    statement->value = value->text;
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
    case NODE_KIND(CREATE_STMT):
        return convert_create_table(converter, node->create_stmt, statement);
    case NODE_KIND(INDEX_STMT):
        return convert_create_index(converter, node->index_stmt, statement);
    case NODE_KIND(DROP_STMT):
        return convert_drop(converter, node->drop_stmt, statement);
    case NODE_KIND(VACUUM_STMT):
        return convert_analyze(converter, node->vacuum_stmt, statement);
    case NODE_KIND(VARIABLE_SET_STMT):
        return convert_set(converter, node->variable_set_stmt, statement);
    default:
        return refuse_node(converter, node);
    }
}
