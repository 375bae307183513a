/* RENAME and SET SCHEMA (DDL-5). Objects refer to each other by id, so only one descriptor changes.
 */
#include <string.h>

#include "sql/bind/table_edit.h"

static Error *rename_database(const Draft *draft, const Object *database, const char *name)
{
    TRY(check_ownership(draft->lookup, database));
    TRY(check_attribute(draft->lookup, ROLE_CREATEDB, "permission denied to rename database"));
    TRY(check_name_is_free(draft, OBJECT_DATABASE, ALL_DATABASES, name));
    if (database->id != draft->lookup->identity->database)
        return NULL;
    return REFUSE(draft, SQLSTATE_FEATURE_NOT_SUPPORTED, "current database cannot be renamed");
}

static Error *rename_schema(const Draft *draft, const Object *schema, const char *name)
{
    TRY(check_name_is_free(draft, OBJECT_SCHEMA, schema->parent, name));
    TRY(check_ownership(draft->lookup, schema));
    return check_current_database(draft, PRIVILEGE_CREATE);
}

static Error *rename_role(const Draft *draft, const Object *role, const char *name)
{
    bool is_session_user = role->id == draft->lookup->identity->session_user;
    if (is_session_user || role->id == draft->role)
        return REFUSE(draft, SQLSTATE_FEATURE_NOT_SUPPORTED, "%s user cannot be renamed",
                      is_session_user ? "session" : "current");
    TRY(check_name_is_free(draft, OBJECT_ROLE, ALL_ROLES, name));
    if (role->attributes & ROLE_SUPERUSER)
        return check_attribute(draft->lookup, ROLE_SUPERUSER,
                               "must be superuser to rename superusers");
    return check_attribute(draft->lookup, ROLE_CREATEROLE, "permission denied to rename role");
}

static Error *rename_index(Draft *draft, const Object *object, const IndexDescriptor *index,
                           const char *name)
{
    TRY(check_name_is_free(draft, OBJECT_TABLE, object->parent, name));
    if (index->is_constraint && table_find_constraint(object->table, name))
        return report_taken_constraint(draft, name, object->name);
    size_t position = (size_t)(index - object->table->indexes.items);
    draft_edit(draft, object)->table->indexes.items[position].name = name;
    return NULL;
}

static Error *rename_relation(Draft *draft, const Ddl *ddl)
{
    FoundRelation found = {0};
    const Object *schema = NULL;
    TRY(find_altered_relation(draft, ddl, &found));
    if (!found.object)
        return NULL;
    TRY(lookup_reference(draft->lookup, found.object->parent, &schema));
    TRY(check_privileges(draft->lookup, draft->role, schema, PRIVILEGE_CREATE));
    if (found.index)
        return rename_index(draft, found.object, found.index, ddl->new_name);

    TRY(check_name_is_free(draft, OBJECT_TABLE, schema->id, ddl->new_name));
    Object *renamed = draft_edit(draft, found.object);
    renamed->name = ddl->new_name;
    if (renamed->table)
        renamed->table->name = ddl->new_name;
    return NULL;
}

Error *bind_rename(Draft *draft, const Ddl *ddl)
{
    static Error *(*const checks[])(const Draft *, const Object *, const char *) = {
        [OBJECT_DATABASE] = rename_database,
        [OBJECT_SCHEMA] = rename_schema,
        [OBJECT_ROLE] = rename_role,
    };
    if (object_kind_is_relation(ddl->object))
        return rename_relation(draft, ddl);
    const Object *object = NULL;
    TRY(find_named(draft, ddl->object, ddl->names.items[0].name, false, &object));
    TRY(checks[ddl->object](draft, object, ddl->new_name));
    draft_edit(draft, object)->name = ddl->new_name;
    return NULL;
}

static Error *rename_column(Draft *draft, const Ddl *ddl, Object *object)
{
    ColumnDescriptor *column = (ColumnDescriptor *)object_find_column(object, ddl->part);
    if (!column && object->table && is_system_column(ddl->part))
        return REFUSE(draft, SQLSTATE_FEATURE_NOT_SUPPORTED, "cannot rename system column \"%s\"",
                      ddl->part);
    if (!column)
        return REFUSE(draft, SQLSTATE_UNDEFINED_COLUMN, "column \"%s\" does not exist", ddl->part);
    if (object_find_column(object, ddl->new_name))
        return report_taken_column(draft, ddl->new_name, object->name);
    column->name = ddl->new_name;
    return object->table ? check_column_name(draft, ddl->new_name) : NULL;
}

static Error *rename_constraint(Draft *draft, const Object *object, const Constraint *constraint,
                                const char *name)
{
    TableDescriptor *table = draft_edit(draft, object)->table;
    Constraint renamed = *constraint;
    renamed.name = name;
    if (has_constraint_named(table, name))
        return report_taken_constraint(draft, name, table->name);
    REMOVE_AT(table->constraints, (size_t)(constraint - object->table->constraints.items));
    return table_insert_constraint(draft, table, renamed);
}

Error *bind_rename_part(Draft *draft, const Ddl *ddl)
{
    FoundRelation found = {0};
    TRY(find_altered_relation(draft, ddl, &found));
    if (!found.object)
        return NULL;
    if (found.index)
        return error_unsupported(draft->arena, "renaming a part of an index");
    if (found.kind == OBJECT_SEQUENCE)
        return REFUSE(draft, SQLSTATE_WRONG_OBJECT_TYPE, "cannot rename columns of relation \"%s\"",
                      found.object->name);
    if (ddl->kind == DDL_RENAME_COLUMN)
        return rename_column(draft, ddl, draft_edit(draft, found.object));

    const TableDescriptor *table = found.object->table;
    const IndexDescriptor *index = table ? table_find_index(table, ddl->part) : NULL;
    const Constraint *constraint = table ? table_find_constraint(table, ddl->part) : NULL;
    if (constraint)
        return rename_constraint(draft, found.object, constraint, ddl->new_name);
    if (index && index->is_constraint)
        return rename_index(draft, found.object, index, ddl->new_name);
    return REFUSE(draft, SQLSTATE_UNDEFINED_OBJECT,
                  "constraint \"%s\" for table \"%s\" does not exist", ddl->part,
                  found.object->name);
}

static Error *move_relation(Draft *draft, const Object *object, const Object *schema)
{
    TextList names = object_names(draft->arena, object);
    EACH(name, names) {
        const Object *holder = NULL;
        TRY(lookup_name(draft->lookup, schema->id, *name, &holder));
        if (holder)
            return REFUSE(draft, SQLSTATE_DUPLICATE_TABLE,
                          "relation \"%s\" already exists in schema \"%s\"", *name, schema->name);
    }
    draft_edit(draft, object)->parent = schema->id;
    return NULL;
}

Error *bind_set_schema(Draft *draft, const Ddl *ddl)
{
    FoundRelation found = {0};
    const Object *schema = NULL;
    TRY(find_altered_relation(draft, ddl, &found));
    if (!found.object)
        return NULL;
    if (found.index)
        return REFUSE(draft, SQLSTATE_WRONG_OBJECT_TYPE, "cannot change schema of index \"%s\"",
                      found.index->name);
    if (found.object->sequence.table != NO_OBJECT)
        return REFUSE(draft, SQLSTATE_FEATURE_NOT_SUPPORTED,
                      "cannot move an owned sequence into another schema");
    if (strcmp(ddl->new_name, "pg_temp") != 0)
        TRY(find_creation_schema(draft->lookup,
                                 (TableName){.schema = ddl->new_name, .name = found.object->name},
                                 &schema));
    if (!schema || schema->persistence == PERSISTENCE_TEMPORARY ||
        found.object->persistence == PERSISTENCE_TEMPORARY)
        return REFUSE(draft, SQLSTATE_FEATURE_NOT_SUPPORTED,
                      "cannot move objects into or out of temporary schemas");
    if (schema->id == found.object->parent)
        return NULL;
    ObjectList sequences = {0};
    TRY(find_owned_sequences(draft->lookup, found.object->id, &sequences));
    TRY(move_relation(draft, found.object, schema));
    EACH(sequence, sequences)
        TRY(move_relation(draft, *sequence, schema));
    return NULL;
}
