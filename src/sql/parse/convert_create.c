/* CREATE of everything but a role. */
#include <string.h>

#include "sql/parse/convert_ddl.h"

static Error *convert_table_element(Converter *converter, const ParseNode *node, Ddl *ddl)
{
    if (node->node_case == NODE_KIND(CONSTRAINT))
        return convert_table_constraint(converter, node->constraint, &ddl->additions);
    APPEND(converter->arena, &ddl->columns, {0});
    ColumnDefinition *column = &LAST(ddl->columns);
    if (node->node_case == NODE_KIND(COLUMN_DEF))
        return convert_column_definition(converter, node->column_def, ddl->names.items[0].name,
                                         column, &ddl->additions);
    ASSERT(node->node_case == NODE_KIND(TABLE_LIKE_CLAUSE));
    column->like_options = node->table_like_clause->options;
    return convert_table_name(converter, node->table_like_clause->relation, &column->like);
}

static Error *convert_on_commit(const Converter *converter, PgQuery__OnCommitAction action,
                                Ddl *ddl)
{
    if (action == PG_QUERY__ON_COMMIT_ACTION__ONCOMMIT_NOOP)
        return NULL;
    if (ddl->persistence != PERSISTENCE_TEMPORARY)
        return error_new(converter->arena, SQLSTATE_INVALID_TABLE_DEFINITION,
                         "ON COMMIT can only be used on temporary tables");
    if (action != PG_QUERY__ON_COMMIT_ACTION__ONCOMMIT_PRESERVE_ROWS)
        ddl->on_commit = action == PG_QUERY__ON_COMMIT_ACTION__ONCOMMIT_DROP
                             ? ON_COMMIT_DROP
                             : ON_COMMIT_DELETE_ROWS;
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
    TRY(check_storage_parameters(converter, create->options, create->n_options));
    TRY(convert_on_commit(converter, create->oncommit, ddl));
    TRY(refuse_if(converter, *create->tablespacename, "TABLESPACE"));
    TRY(refuse_if(converter, *create->access_method, "a table access method"));
    for (size_t i = 0; i < create->n_table_elts; i++)
        TRY(convert_table_element(converter, create->table_elts[i], ddl));
    return NULL;
}

static Error *convert_into(Converter *converter, const PgQuery__IntoClause *into,
                           const ParseNode *query, Ddl *ddl)
{
    ddl->kind = DDL_CREATE_TABLE_AS;
    ddl->object = OBJECT_TABLE;
    ddl->has_no_data = into->skip_data;
    ddl->column_names = convert_names(converter, into->col_names, into->n_col_names);
    TRY(add_relation_name(converter, into->rel, ddl));
    TRY(check_storage_parameters(converter, into->options, into->n_options));
    TRY(convert_on_commit(converter, into->on_commit, ddl));
    TRY(refuse_if(converter, *into->table_space_name, "TABLESPACE"));
    TRY(refuse_if(converter, *into->access_method, "a table access method"));
    TRY(refuse_if(converter, query->node_case != NODE_KIND(SELECT_STMT),
                  "CREATE TABLE AS EXECUTE"));
    return convert_select(converter, query, &ddl->select);
}

Error *convert_create_table_as(Converter *converter, const ParseNode *node, Ddl *ddl)
{
    const PgQuery__CreateTableAsStmt *create = node->create_table_as_stmt;
    ddl->tag = "CREATE TABLE AS";
    ddl->is_conditional = create->if_not_exists;
    TRY(refuse_if(converter, create->objtype != OBJECT_TYPE(TABLE), "a materialized view"));
    return convert_into(converter, create->into, create->query, ddl);
}

/* INTO can stand only in the first query of a set operation. */
static PgQuery__SelectStmt *first_query(const ParseNode *query)
{
    PgQuery__SelectStmt *select = query->select_stmt;
    while (select->larg)
        select = select->larg;
    return select;
}

bool selects_into(const ParseNode *query)
{
    return first_query(query)->into_clause != NULL;
}

/* The clause is out of the library's tree meanwhile, since a query refuses it. */
Error *convert_select_into(Converter *converter, const ParseNode *node, Ddl *ddl)
{
    PgQuery__SelectStmt *first = first_query(node);
    PgQuery__IntoClause *into = first->into_clause;
    ddl->tag = "SELECT INTO";
    first->into_clause = NULL;
    Error *error = convert_into(converter, into, node, ddl);
    first->into_clause = into;
    return error;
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

    TRY(refuse_if(converter, create->n_index_including_params > 0, "INCLUDE"));
    TRY(check_storage_parameters(converter, create->options, create->n_options));
    TRY(refuse_if(converter, *create->table_space, "TABLESPACE"));
    TRY(refuse_if(converter, create->where_clause, "a partial index"));

    IndexDefinition index = {.name = convert_optional_name(converter, create->idxname),
                             .is_unique = create->unique,
                             .nulls_not_distinct = create->nulls_not_distinct};
    for (size_t i = 0; i < create->n_index_params; i++)
        TRY(convert_key_column(converter, create->index_params[i]->index_elem, &index));
    APPEND(converter->arena, &ddl->additions.indexes, index);
    ddl->is_concurrent = create->concurrent;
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
