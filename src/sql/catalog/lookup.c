#include "sql/catalog/lookup.h"

#include <string.h>

#include "sql/catalog/privileges.h"

static const char default_search_path[] = "$user\0public\0";

Identity identity_of(ObjectId user, ObjectId database)
{
    Identity identity = {database, user, user, .role = user};
    memcpy(identity.search_path, default_search_path, sizeof default_search_path);
    return identity;
}

Error *identity_set_search_path(Identity *identity, Arena *arena, TextList names)
{
    Buffer path = {.arena = arena};
    if (names.count == 0)
        buffer_append(&path,
                      (Bytes){(const uint8_t *)default_search_path, sizeof default_search_path});
    EACH(name, names) {
        if (**name) /* no schema has the empty name */
            buffer_append(&path, (Bytes){(const uint8_t *)*name, strlen(*name) + 1});
    }
    buffer_append_byte(&path, 0);
    if (path.size > SEARCH_PATH_BYTES)
        return error_new(arena, SQLSTATE_PROGRAM_LIMIT_EXCEEDED,
                         "search_path is longer than the limit of %d bytes", SEARCH_PATH_BYTES);
    memset(identity->search_path, 0, SEARCH_PATH_BYTES);
    memcpy(identity->search_path, path.data, path.size);
    return NULL;
}

Lookup *lookup_create(Arena *arena, Resolver resolver, const Identity *identity)
{
    Lookup *lookup = NEW(arena, Lookup);
    *lookup = (Lookup){arena, resolver, identity, .objects = {.arena = arena},
                       .authorities = {.arena = arena}};
    return lookup;
}

Error *lookup_id(Lookup *lookup, ObjectId id, const Object **object)
{
    *object = map_get(&lookup->objects, object_id_bytes(&id));
    if (*object)
        return NULL;
    TRY(lookup->resolver.get(lookup->resolver.context, lookup->arena, id, object));
    map_put(&lookup->objects, object_id_bytes(&id), (void *)*object);
    return NULL;
}

Error *lookup_reference(Lookup *lookup, ObjectId id, const Object **object)
{
    TRY(lookup_id(lookup, id, object));
    if (*object)
        return NULL;
    return error_new(lookup->arena, SQLSTATE_DATA_CORRUPTED,
                     "the catalog refers to object %u, which it lacks", id);
}

Error *lookup_name(Lookup *lookup, ObjectId parent, const char *name, const Object **object)
{
    ObjectId id = NO_OBJECT;
    *object = NULL;
    TRY(lookup->resolver.find(lookup->resolver.context, lookup->arena, parent, name, &id));
    return id == NO_OBJECT ? NULL : lookup_reference(lookup, id, object);
}

Error *lookup_dependents(Lookup *lookup, ObjectId id, ObjectList *dependents)
{
    ObjectIdList ids = {0};
    TRY(lookup->resolver.list_dependents(lookup->resolver.context, lookup->arena, id, &ids));
    *dependents = (ObjectList){0};
    EACH(dependent_id, ids) {
        const Object *dependent = NULL;
        TRY(lookup_reference(lookup, *dependent_id, &dependent));
        APPEND(lookup->arena, dependents, dependent);
    }
    return NULL;
}

/* DDL-3 */
Error *lookup_database(Lookup *lookup, const Object **database)
{
    TRY(lookup_id(lookup, lookup->identity->database, database));
    if (*database)
        return NULL;
    return error_new(lookup->arena, SQLSTATE_INVALID_CATALOG_NAME,
                     "the session's database has been dropped");
}

Error *lookup_role(Lookup *lookup, ObjectId id, const Object **role)
{
    TRY(lookup_id(lookup, id, role));
    if (*role)
        return NULL;
    return error_new(lookup->arena, SQLSTATE_UNDEFINED_OBJECT,
                     "the session's role has been dropped");
}

Error *lookup_temporary_schema(Lookup *lookup, const Object **schema)
{
    ObjectId id = lookup->identity->temporary_schema;
    *schema = NULL;
    return id == NO_OBJECT ? NULL : lookup_id(lookup, id, schema);
}

/* NAME-2 */
static Error *find_path(Lookup *lookup)
{
    const Object *database = NULL;
    const Authority *authority = NULL;
    TRY(lookup_database(lookup, &database));
    TRY(lookup_authority(lookup, lookup->identity->role, &authority));
    for (const char *name = lookup->identity->search_path; *name; name += strlen(name) + 1) {
        const Object *schema = NULL;
        if (strcmp(name, "pg_temp") == 0)
            TRY(lookup_temporary_schema(lookup, &schema));
        else
            TRY(lookup_name(lookup, database->id,
                            strcmp(name, "$user") == 0 ? authority->role->name : name, &schema));
        if (schema && privileges_held(authority, schema) & PRIVILEGE_USAGE)
            APPEND(lookup->arena, &lookup->path, schema);
    }
    lookup->knows_path = true;
    return NULL;
}

Error *lookup_path(Lookup *lookup, ObjectList *schemas)
{
    if (!lookup->knows_path)
        TRY(find_path(lookup));
    *schemas = lookup->path;
    return NULL;
}
