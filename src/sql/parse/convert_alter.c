/* ALTER of everything but a role's options. */
#include "sql/parse/convert_ddl.h"

#define ACTION(kind) PG_QUERY__ALTER_TABLE_TYPE__AT_##kind

static const PgQuery__AlterTableType actions[] = {
    [ALTER_ADD_COLUMN] = ACTION(AddColumn),
    [ALTER_DROP_COLUMN] = ACTION(DropColumn),
    [ALTER_SET_TYPE] = ACTION(AlterColumnType),
    [ALTER_SET_DEFAULT] = ACTION(ColumnDefault),
    [ALTER_DROP_DEFAULT] = ACTION(ColumnDefault),
    [ALTER_SET_NOT_NULL] = ACTION(SetNotNull),
    [ALTER_DROP_NOT_NULL] = ACTION(DropNotNull),
    [ALTER_ADD_IDENTITY] = ACTION(AddIdentity),
    [ALTER_SET_IDENTITY] = ACTION(SetIdentity),
    [ALTER_DROP_IDENTITY] = ACTION(DropIdentity),
    [ALTER_DROP_EXPRESSION] = ACTION(DropExpression),
    [ALTER_VALIDATE_CONSTRAINT] = ACTION(ValidateConstraint),
    [ALTER_ADD_CONSTRAINT] = ACTION(AddConstraint),
    [ALTER_DROP_CONSTRAINT] = ACTION(DropConstraint),
    [ALTER_SET_OWNER] = ACTION(ChangeOwner),
};

static Error *convert_alteration_kind(const Converter *converter, PgQuery__AlterTableType action,
                                      AlterationKind *kind)
{
    for (*kind = 0; *kind < COUNT_OF(actions); ++*kind)
        if (actions[*kind] == action)
            return NULL;
    const ProtobufCEnumValue *value =
        protobuf_c_enum_descriptor_get_value(&pg_query__alter_table_type__descriptor, (int)action);
    return error_unsupported(converter->arena, "the ALTER action \"%s\"",
                             value->name + sizeof "AT_" - 1);
}

static Error *convert_new_type(Converter *converter, const PgQuery__ColumnDef *source,
                               Alteration *alteration)
{
    TRY(convert_type(converter, source->type_name, &alteration->column.type));
    TRY(convert_column_collation(converter, source->coll_clause, alteration->column.type));
    return convert_expression(converter, source->raw_default, &alteration->conversion);
}

static Error *convert_alteration(Converter *converter, const PgQuery__AlterTableCmd *command,
                                 const char *table, Alteration *alteration)
{
    TRY(convert_alteration_kind(converter, command->subtype, &alteration->kind));
    alteration->is_conditional = command->missing_ok;
    alteration->cascades = is_cascade(command->behavior);
    alteration->owner = convert_role_name(converter, command->newowner);
    const char *name = convert_optional_name(converter, command->name);
    if (alteration->kind == ALTER_DROP_CONSTRAINT || alteration->kind == ALTER_VALIDATE_CONSTRAINT)
        alteration->constraint = name;
    else
        alteration->column.name = name;

    switch (alteration->kind) {
    case ALTER_ADD_COLUMN:
        return convert_column_definition(converter, command->def->column_def, table,
                                         &alteration->column, &alteration->additions);
    case ALTER_SET_TYPE:
        return convert_new_type(converter, command->def->column_def, alteration);
    case ALTER_SET_DEFAULT:
        alteration->kind = command->def ? ALTER_SET_DEFAULT : ALTER_DROP_DEFAULT;
        return convert_expression(converter, command->def, &alteration->column.default_value);
    case ALTER_ADD_IDENTITY:
        return convert_identity(converter, command->def->constraint, &alteration->column);
    case ALTER_SET_IDENTITY:
        return convert_identity_changes(converter, command->def->list, &alteration->column);
    case ALTER_ADD_CONSTRAINT:
        return convert_table_constraint(converter, command->def->constraint,
                                        &alteration->additions);
    default:
        return NULL;
    }
}

Error *convert_alter_relation(Converter *converter, const ParseNode *node, Ddl *ddl)
{
    const PgQuery__AlterTableStmt *alter = node->alter_table_stmt;
    ddl->kind = DDL_ALTER_RELATION;
    ddl->is_conditional = alter->missing_ok;
    TRY(convert_object_kind(converter, "ALTER", alter->objtype, &ddl->object));
    TRY(add_relation_name(converter, alter->relation, ddl));
    for (size_t i = 0; i < alter->n_cmds; i++) {
        Alteration alteration = {0};
        TRY(convert_alteration(converter, alter->cmds[i]->alter_table_cmd, ddl->names.items[0].name,
                               &alteration));
        APPEND(converter->arena, &ddl->alterations, alteration);
    }
    return NULL;
}

Error *convert_rename(Converter *converter, const ParseNode *node, Ddl *ddl)
{
    const PgQuery__RenameStmt *rename = node->rename_stmt;
    PgQuery__ObjectType type = rename->rename_type;
    ddl->kind = DDL_RENAME;
    if (type == OBJECT_TYPE(COLUMN)) {
        ddl->kind = DDL_RENAME_COLUMN;
        type = rename->relation_type;
    } else if (type == OBJECT_TYPE(TABCONSTRAINT)) {
        ddl->kind = DDL_RENAME_CONSTRAINT;
        type = OBJECT_TYPE(TABLE);
    }
    TRY(convert_object_kind(converter, "ALTER", type, &ddl->object));
    ddl->is_conditional = rename->missing_ok;
    ddl->new_name = arena_copy_text(converter->arena, rename->newname);
    if (!rename->relation) {
        add_plain_name(converter, rename->subname, ddl);
        return NULL;
    }
    ddl->part = convert_optional_name(converter, rename->subname);
    return add_relation_name(converter, rename->relation, ddl);
}

Error *convert_set_schema(Converter *converter, const ParseNode *node, Ddl *ddl)
{
    const PgQuery__AlterObjectSchemaStmt *move = node->alter_object_schema_stmt;
    ddl->kind = DDL_SET_SCHEMA;
    ddl->is_conditional = move->missing_ok;
    ddl->new_name = arena_copy_text(converter->arena, move->newschema);
    TRY(convert_object_kind(converter, "ALTER", move->object_type, &ddl->object));
    return add_relation_name(converter, move->relation, ddl);
}

Error *convert_set_owner(Converter *converter, const ParseNode *node, Ddl *ddl)
{
    const PgQuery__AlterOwnerStmt *alter = node->alter_owner_stmt;
    ddl->kind = DDL_SET_OWNER;
    ddl->role = convert_role_name(converter, alter->newowner);
    TRY(convert_object_kind(converter, "ALTER", alter->object_type, &ddl->object));
    add_plain_name(converter, alter->object->string->sval, ddl);
    return NULL;
}
