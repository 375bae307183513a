/* Creating databases and schemas, and giving them away. */
#include "sql/bind/ddl.h"

/* DDL-2 */
Error *bind_create_database(Draft *draft, const Ddl *ddl)
{
    const char *name = ddl->names.items[0].name;
    const Object *owner = NULL;
    TRY(find_role(draft, ddl->role, &owner));
    TRY(check_attribute(draft->lookup, ROLE_CREATEDB, "permission denied to create database"));
    TRY(check_membership(draft->lookup, owner));
    TRY(check_name_is_free(draft, OBJECT_DATABASE, ALL_DATABASES, name));

    Object *database = NULL;
    ObjectId schema = NO_OBJECT;
    TRY(draft_create(draft, OBJECT_DATABASE, ALL_DATABASES, name, owner->id, &database));
    TRY(draft_take_id(draft, &schema));
    draft_add(draft, object_new_public_schema(draft->arena, schema, database->id));
    return NULL;
}

Error *bind_create_schema(Draft *draft, const Ddl *ddl)
{
    const Object *owner = NULL;
    TRY(find_role(draft, ddl->role, &owner));
    TRY(check_current_database(draft, PRIVILEGE_CREATE));
    TRY(check_membership(draft->lookup, owner));

    const char *name = ddl->names.count > 0 ? ddl->names.items[0].name : owner->name;
    ObjectId database = draft->lookup->identity->database;
    Error *error = check_name_is_free(draft, OBJECT_SCHEMA, database, name);
    if (error)
        return draft_excuse(
            draft, ddl->is_conditional && error_is(error, SQLSTATE_DUPLICATE_SCHEMA), error);
    Object *schema = NULL;
    return draft_create(draft, OBJECT_SCHEMA, database, name, owner->id, &schema);
}

/* DDL-6 */
Error *bind_set_owner(Draft *draft, const Ddl *ddl)
{
    const Object *owner = NULL;
    const Object *object = NULL;
    TRY(find_role(draft, ddl->role, &owner));
    TRY(find_named(draft, ddl->object, ddl->names.items[0].name, false, &object));
    if (object->owner == owner->id)
        return NULL;
    TRY(check_ownership(draft->lookup, object));
    TRY(check_membership(draft->lookup, owner));
    TRY(object->kind == OBJECT_SCHEMA
            ? check_current_database(draft, PRIVILEGE_CREATE)
            : check_attribute(draft->lookup, ROLE_CREATEDB,
                              "permission denied to change owner of database"));
    transfer_ownership(draft, object, owner->id);
    return NULL;
}
