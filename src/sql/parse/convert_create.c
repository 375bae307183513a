/* CREATE of everything but a role. */
#include <string.h>

#include "sql/parse/convert_ddl.h"

#define CONSTRAINT_KIND(kind) PG_QUERY__CONSTR_TYPE__CONSTR_##kind

static const char *const unsupported_constraints[] = {
    [CONSTRAINT_KIND(IDENTITY)] = "an identity column",
    [CONSTRAINT_KIND(GENERATED)] = "a generated column",
    [CONSTRAINT_KIND(CHECK)] = "CHECK",
    [CONSTRAINT_KIND(EXCLUSION)] = "EXCLUDE",
    [CONSTRAINT_KIND(FOREIGN)] = "a foreign key",
    [CONSTRAINT_KIND(ATTR_DEFERRABLE)] = "DEFERRABLE",
    [CONSTRAINT_KIND(ATTR_NOT_DEFERRABLE)] = "NOT DEFERRABLE",
    [CONSTRAINT_KIND(ATTR_DEFERRED)] = "INITIALLY DEFERRED",
    [CONSTRAINT_KIND(ATTR_IMMEDIATE)] = "INITIALLY IMMEDIATE",
};

static Error *refuse_constraint_clauses(const Converter *converter,
                                        const PgQuery__Constraint *constraint)
{
    const char *unsupported = unsupported_constraints[constraint->contype];
    TRY(refuse_if(converter, unsupported, unsupported));
    TRY(refuse_if(converter, constraint->deferrable || constraint->initdeferred, "DEFERRABLE"));
    TRY(refuse_if(converter, constraint->nulls_not_distinct, "NULLS NOT DISTINCT"));
    TRY(refuse_if(converter, constraint->n_including > 0, "INCLUDE"));
    TRY(refuse_if(converter, constraint->n_options > 0, "a storage parameter"));
    TRY(refuse_if(converter, *constraint->indexname, "USING INDEX"));
    return refuse_if(converter, *constraint->indexspace, "TABLESPACE");
}

/* `column` is the one that the constraint is written on, or NULL in the table form. */
static Error *convert_key(Converter *converter, const PgQuery__Constraint *constraint,
                          const char *column, IndexDefinitionList *constraints)
{
    Position position = position_of(constraint->location);
    TRY(error_at(position, refuse_constraint_clauses(converter, constraint)));
    IndexDefinition index = {
        .name = convert_optional_name(converter, constraint->conname),
        .is_primary = constraint->contype == CONSTRAINT_KIND(PRIMARY),
        .is_unique = true,
        .position = position,
    };
    if (column)
        APPEND(converter->arena, &index.columns, {.name = column});
    for (size_t i = 0; i < constraint->n_keys; i++)
        APPEND(converter->arena, &index.columns,
               {.name = convert_name(converter, constraint->keys[i])});
    APPEND(converter->arena, constraints, index);
    return NULL;
}

Error *convert_table_constraint(Converter *converter, const PgQuery__Constraint *constraint,
                                IndexDefinitionList *constraints)
{
    return convert_key(converter, constraint, NULL, constraints);
}

static Error *convert_column_constraints(Converter *converter, const PgQuery__ColumnDef *source,
                                         const char *table, ColumnDefinition *column,
                                         IndexDefinitionList *constraints)
{
    bool is_declared_nullable = false;
    for (size_t i = 0; i < source->n_constraints; i++) {
        const PgQuery__Constraint *constraint = source->constraints[i]->constraint;
        const char *fault = NULL;
        if (constraint->contype == CONSTRAINT_KIND(NULL))
            is_declared_nullable = true;
        else if (constraint->contype == CONSTRAINT_KIND(NOTNULL))
            column->not_null = true;
        else if (constraint->contype != CONSTRAINT_KIND(DEFAULT))
            TRY(convert_key(converter, constraint, column->name, constraints));
        else if (column->default_value)
            fault = "multiple default values specified";
        else
            TRY(convert_expression(converter, constraint->raw_expr, &column->default_value));

        if (is_declared_nullable && column->not_null)
            fault = "conflicting NULL/NOT NULL declarations";
        if (fault)
            return error_at(position_of(constraint->location),
                            error_new(converter->arena, SQLSTATE_SYNTAX_ERROR,
                                      "%s for column \"%s\" of table \"%s\"", fault, column->name,
                                      table));
    }
    return NULL;
}

Error *convert_column_definition(Converter *converter, const PgQuery__ColumnDef *source,
                                 const char *table, ColumnDefinition *column,
                                 IndexDefinitionList *constraints)
{
    TRY(refuse_if(converter, *source->compression, "COMPRESSION"));
    TRY(refuse_if(converter, source->n_fdwoptions > 0, "OPTIONS"));
    *column = (ColumnDefinition){.name = arena_copy_text(converter->arena, source->colname)};
    TRY(convert_type(converter, source->type_name, &column->type));
    TRY(convert_column_collation(converter, source->coll_clause, column->type));
    return convert_column_constraints(converter, source, table, column, constraints);
}

static Error *convert_table_element(Converter *converter, const ParseNode *node, Ddl *ddl)
{
    if (node->node_case == NODE_KIND(CONSTRAINT))
        return convert_table_constraint(converter, node->constraint, &ddl->indexes);
    if (node->node_case != NODE_KIND(COLUMN_DEF))
        return refuse_node(converter, node);
    ColumnDefinition column;
    TRY(convert_column_definition(converter, node->column_def, ddl->names.items[0].name, &column,
                                  &ddl->indexes));
    APPEND(converter->arena, &ddl->columns, column);
    return NULL;
}

Error *convert_create_table(Converter *converter, const ParseNode *node, Ddl *ddl)
{
    const PgQuery__CreateStmt *create = node->create_stmt;
    *ddl = (Ddl){DDL_CREATE_TABLE, OBJECT_TABLE, .is_conditional = create->if_not_exists};
    TRY(add_relation_name(converter, create->relation, ddl));
    TRY(refuse_if(converter, create->partbound || create->partspec, "partitioning"));
    TRY(refuse_if(converter, create->n_inh_relations > 0, "INHERITS"));
    TRY(refuse_if(converter, create->of_typename, "a typed table"));
    TRY(refuse_if(converter, create->n_options > 0, "a storage parameter"));
    TRY(refuse_if(converter, create->oncommit != PG_QUERY__ON_COMMIT_ACTION__ONCOMMIT_NOOP,
                  "ON COMMIT"));
    TRY(refuse_if(converter, *create->tablespacename, "TABLESPACE"));
    TRY(refuse_if(converter, *create->access_method, "a table access method"));
    for (size_t i = 0; i < create->n_table_elts; i++)
        TRY(convert_table_element(converter, create->table_elts[i], ddl));
    return NULL;
}

static Error *convert_key_column(Converter *converter, const PgQuery__IndexElem *element,
                                 IndexDefinition *index)
{
    TRY(refuse_if(converter, element->expr, "an index on an expression"));
    TRY(convert_collation(converter, element->collation, element->n_collation));
    TRY(refuse_if(converter, element->n_opclass > 0, "an operator class"));
    KeyColumn column = {arena_copy_text(converter->arena, element->name),
                        convert_direction(element->ordering, element->nulls_ordering),
                        .is_collated = element->n_collation > 0};
    APPEND(converter->arena, &index->columns, column);
    return NULL;
}

Error *convert_create_index(Converter *converter, const ParseNode *node, Ddl *ddl)
{
    const PgQuery__IndexStmt *create = node->index_stmt;
    *ddl = (Ddl){DDL_CREATE_INDEX, OBJECT_INDEX, .is_conditional = create->if_not_exists};
    TRY(add_relation_name(converter, create->relation, ddl));
    if (strcmp(create->access_method, "btree") != 0)
        return error_unsupported(converter->arena, "index method \"%s\"", create->access_method);
    TRY(refuse_if(converter, create->concurrent, "CONCURRENTLY"));
    TRY(refuse_if(converter, create->n_index_including_params > 0, "INCLUDE"));
    TRY(refuse_if(converter, create->nulls_not_distinct, "NULLS NOT DISTINCT"));
    TRY(refuse_if(converter, create->n_options > 0, "a storage parameter"));
    TRY(refuse_if(converter, *create->table_space, "TABLESPACE"));
    TRY(refuse_if(converter, create->where_clause, "a partial index"));

    IndexDefinition index = {.name = convert_optional_name(converter, create->idxname),
                             .is_unique = create->unique};
    for (size_t i = 0; i < create->n_index_params; i++)
        TRY(convert_key_column(converter, create->index_params[i]->index_elem, &index));
    APPEND(converter->arena, &ddl->indexes, index);
    return NULL;
}

Error *convert_create_view(Converter *converter, const ParseNode *node, Ddl *ddl)
{
    const PgQuery__ViewStmt *create = node->view_stmt;
    *ddl = (Ddl){DDL_CREATE_VIEW, OBJECT_VIEW, .replaces = create->replace,
                 .column_names = convert_names(converter, create->aliases, create->n_aliases)};
    TRY(refuse_if(converter, create->n_options > 0, "a view with options"));
    TRY(refuse_if(converter,
                  create->with_check_option != PG_QUERY__VIEW_CHECK_OPTION__NO_CHECK_OPTION,
                  "WITH CHECK OPTION"));
    TRY(add_relation_name(converter, create->view, ddl));
    return convert_select(converter, create->query, &ddl->select);
}

Error *convert_create_schema(Converter *converter, const ParseNode *node, Ddl *ddl)
{
    const PgQuery__CreateSchemaStmt *create = node->create_schema_stmt;
    *ddl = (Ddl){DDL_CREATE_SCHEMA, OBJECT_SCHEMA, .is_conditional = create->if_not_exists,
                 .role = convert_role_name(converter, create->authrole)};
    if (*create->schemaname)
        add_plain_name(converter, create->schemaname, ddl);
    return refuse_if(converter, create->n_schema_elts > 0, "CREATE SCHEMA with statements");
}

Error *convert_create_database(Converter *converter, const ParseNode *node, Ddl *ddl)
{
    const PgQuery__CreatedbStmt *create = node->createdb_stmt;
    *ddl = (Ddl){.kind = DDL_CREATE_DATABASE, .object = OBJECT_DATABASE};
    add_plain_name(converter, create->dbname, ddl);
    for (size_t i = 0; i < create->n_options; i++) {
        const PgQuery__DefElem *option = create->options[i]->def_elem;
        if (strcmp(option->defname, "owner") != 0)
            return error_unsupported(converter->arena, "the database option \"%s\"",
                                     option->defname);
        if (i > 0)
            return report_redundant_option(converter, option);
        if (!option->arg) /* DEFAULT */
            continue;
        TRY(refuse_if(converter, option->arg->node_case != NODE_KIND(STRING),
                      "a number as an owner"));
        ddl->role = (RoleName){ROLE_NAME_WRITTEN, convert_name(converter, option->arg)};
    }
    return NULL;
}
