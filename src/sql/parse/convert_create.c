/* CREATE TABLE and CREATE INDEX. */
#include <string.h>

#include "sql/parse/convert.h"

#define CONSTRAINT_KIND(kind) PG_QUERY__CONSTR_TYPE__CONSTR_##kind

static const char *const unsupported_constraints[] = {
    [CONSTRAINT_KIND(DEFAULT)] = "DEFAULT",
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
                          const char *column, Statement *statement)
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
    APPEND(converter->arena, &statement->indexes, index);
    return NULL;
}

static Error *convert_column_constraints(Converter *converter, const PgQuery__ColumnDef *source,
                                         ColumnDefinition *column, Statement *statement)
{
    bool is_declared_nullable = false;
    for (size_t i = 0; i < source->n_constraints; i++) {
        const PgQuery__Constraint *constraint = source->constraints[i]->constraint;
        if (constraint->contype == CONSTRAINT_KIND(NULL))
            is_declared_nullable = true;
        else if (constraint->contype == CONSTRAINT_KIND(NOTNULL))
            column->not_null = true;
        else
            TRY(convert_key(converter, constraint, column->name, statement));

        if (is_declared_nullable && column->not_null)
            return error_at(position_of(constraint->location),
                            error_new(converter->arena, SQLSTATE_SYNTAX_ERROR,
                                      "conflicting NULL/NOT NULL declarations for column \"%s\" "
                                      "of table \"%s\"",
                                      column->name, statement->table.name));
    }
    return NULL;
}

static Error *convert_column_definition(Converter *converter, const PgQuery__ColumnDef *source,
                                        Statement *statement)
{
    TRY(refuse_if(converter, source->coll_clause, "COLLATE"));
    TRY(refuse_if(converter, *source->compression, "COMPRESSION"));
    TRY(refuse_if(converter, source->n_fdwoptions > 0, "OPTIONS"));
    ColumnDefinition column = {.name = arena_copy_text(converter->arena, source->colname)};
    TRY(convert_type(converter, source->type_name, &column.type));
    TRY(convert_column_constraints(converter, source, &column, statement));
    APPEND(converter->arena, &statement->columns, column);
    return NULL;
}

static Error *convert_table_element(Converter *converter, const ParseNode *node,
                                    Statement *statement)
{
    if (node->node_case == NODE_KIND(COLUMN_DEF))
        return convert_column_definition(converter, node->column_def, statement);
    if (node->node_case == NODE_KIND(CONSTRAINT))
        return convert_key(converter, node->constraint, NULL, statement);
    return refuse_node(converter, node);
}

Error *convert_create_table(Converter *converter, const PgQuery__CreateStmt *create,
                            Statement *statement)
{
    statement->kind = STATEMENT_CREATE_TABLE;
    statement->is_conditional = create->if_not_exists;
    TRY(convert_table_name(converter, create->relation, &statement->table));
    TRY(refuse_if(converter, create->partbound || create->partspec, "partitioning"));
    TRY(refuse_if(converter, create->n_inh_relations > 0, "INHERITS"));
    TRY(refuse_if(converter, create->of_typename, "a typed table"));
    TRY(refuse_if(converter, create->n_options > 0, "a storage parameter"));
    TRY(refuse_if(converter, create->oncommit != PG_QUERY__ON_COMMIT_ACTION__ONCOMMIT_NOOP,
                  "ON COMMIT"));
    TRY(refuse_if(converter, *create->tablespacename, "TABLESPACE"));
    TRY(refuse_if(converter, *create->access_method, "a table access method"));
    for (size_t i = 0; i < create->n_table_elts; i++)
        TRY(convert_table_element(converter, create->table_elts[i], statement));
    return NULL;
}

static Error *convert_key_column(Converter *converter, const PgQuery__IndexElem *element,
                                 IndexDefinition *index)
{
    TRY(refuse_if(converter, element->expr, "an index on an expression"));
    TRY(refuse_if(converter, element->n_collation > 0, "COLLATE"));
    TRY(refuse_if(converter, element->n_opclass > 0, "an operator class"));
    KeyColumn column = {arena_copy_text(converter->arena, element->name),
                        convert_direction(element->ordering, element->nulls_ordering)};
    APPEND(converter->arena, &index->columns, column);
    return NULL;
}

Error *convert_create_index(Converter *converter, const PgQuery__IndexStmt *create,
                            Statement *statement)
{
    statement->kind = STATEMENT_CREATE_INDEX;
    statement->is_conditional = create->if_not_exists;
    TRY(convert_table_name(converter, create->relation, &statement->table));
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
    APPEND(converter->arena, &statement->indexes, index);
    return NULL;
}
