/* Which schema a new relation goes to, and the session's temporary one. */
#include <string.h>

#include "sql/bind/ddl.h"

static Error *create_temporary_schema(Draft *draft, const Object *database, const Object **schema)
{
    Object *created = NULL;
    TRY(draft_create(draft, OBJECT_SCHEMA, database->id, "pg_temp", FIRST_SUPERUSER, &created));
    created->name = arena_format(draft->arena, "pg_temp_%u", created->id);
    created->persistence = PERSISTENCE_TEMPORARY;
    APPEND(draft->arena, &created->grants,
           {PUBLIC_ROLE, FIRST_SUPERUSER, privileges_of_kind(OBJECT_SCHEMA), 0});
    draft->bound->temporary_schema = created->id;
    *schema = created;
    return NULL;
}

static Error *find_temporary_schema(Draft *draft, const Object **schema)
{
    const Object *database = NULL;
    const Authority *authority = NULL;
    TRY(lookup_database(draft->lookup, &database));
    TRY(lookup_authority(draft->lookup, draft->role, &authority));
    if (!(privileges_held(authority, database) & PRIVILEGE_TEMPORARY))
        return REFUSE(draft, SQLSTATE_INSUFFICIENT_PRIVILEGE,
                      "permission denied to create temporary tables in database \"%s\"",
                      database->name);
    TRY(lookup_temporary_schema(draft->lookup, schema));
    return *schema ? NULL : create_temporary_schema(draft, database, schema);
}

/* NAME-3, TEMP-1 */
Error *draft_find_schema(Draft *draft, TableName name, Persistence *persistence,
                         const Object **schema)
{
    if (name.schema ? strcmp(name.schema, "pg_temp") == 0 : *persistence == PERSISTENCE_TEMPORARY)
        TRY(find_temporary_schema(draft, schema));
    else
        TRY(find_creation_schema(draft->lookup, name, schema));
    ASSERT(*schema);
    bool is_temporary = (*schema)->persistence == PERSISTENCE_TEMPORARY;
    if (*persistence == (is_temporary ? PERSISTENCE_UNLOGGED : PERSISTENCE_TEMPORARY))
        return REFUSE(draft, SQLSTATE_INVALID_TABLE_DEFINITION,
                      is_temporary ? "only temporary relations may be created in temporary schemas"
                                   : "cannot create temporary relation in non-temporary schema");
    *persistence = is_temporary ? PERSISTENCE_TEMPORARY : *persistence;
    return NULL;
}

Error *draft_create_relation(Draft *draft, const Ddl *ddl, Object **object, Error **taken)
{
    TableName name = ddl->names.items[0];
    Persistence persistence = ddl->persistence;
    const Object *schema = NULL;
    TRY(draft_find_schema(draft, name, &persistence, &schema));
    Error *error = check_name_is_free(draft, OBJECT_TABLE, schema->id, name.name);
    if (error && !error_is(error, SQLSTATE_DUPLICATE_TABLE))
        return error;
    if (error && ddl->is_conditional)
        return draft_excuse(draft, true, error);
    *taken = error;
    TRY(draft_create(draft, ddl->object, schema->id, name.name, draft->role, object));
    (*object)->persistence = persistence;
    (*object)->on_commit = ddl->on_commit;
    return NULL;
}
