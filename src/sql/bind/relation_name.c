#include "sql/bind/relation_name.h"

#include <string.h>

#include "sql/catalog/privileges.h"
#include "sql/parse/diagnostic.h"
#include "sql/parse/parse.h"

Error *find_schema(Lookup *lookup, const char *name, const Object **schema)
{
    const Object *database = NULL;
    *schema = NULL;
    if (is_among_words(name, "information_schema pg_catalog pg_temp pg_toast"))
        return error_unsupported(lookup->arena, "schema \"%s\"", name);
    TRY(lookup_database(lookup, &database));
    return lookup_name(lookup, database->id, name, schema);
}

static Error *report_missing_schema(Arena *arena, const char *name)
{
    return error_new(arena, SQLSTATE_INVALID_SCHEMA_NAME, "schema \"%s\" does not exist", name);
}

Error *require_schema(Lookup *lookup, const char *name, const Object **schema)
{
    TRY(find_schema(lookup, name, schema));
    return *schema ? NULL : report_missing_schema(lookup->arena, name);
}

/* NAME-1 */
static Error *check_database(Lookup *lookup, TableName name)
{
    const Object *database = NULL;
    TRY(lookup_database(lookup, &database));
    if (!name.database || strcmp(name.database, database->name) == 0)
        return NULL;
    return error_new(lookup->arena, SQLSTATE_FEATURE_NOT_SUPPORTED,
                     "cross-database references are not implemented: \"%s.%s.%s\"", name.database,
                     name.schema, name.name);
}

static Error *find_schemas_to_search(Lookup *lookup, TableName name, ObjectList *schemas)
{
    TRY(check_database(lookup, name));
    if (!name.schema)
        return lookup_path(lookup, schemas);
    const Object *schema = NULL;
    TRY(find_schema(lookup, name.schema, &schema));
    if (!schema)
        return NULL;
    APPEND(lookup->arena, schemas, schema);
    return check_privileges(lookup, lookup->identity->role, schema, PRIVILEGE_USAGE);
}

/* BIND-9 */
Error *find_relation(Lookup *lookup, TableName name, FoundRelation *found)
{
    ObjectList schemas = {0};
    TRY(find_schemas_to_search(lookup, name, &schemas));
    *found = (FoundRelation){.lacks_schema = name.schema && schemas.count == 0};
    for (size_t i = 0; i < schemas.count && !found->object; i++)
        TRY(lookup_name(lookup, schemas.items[i]->id, name.name, &found->object));
    if (!found->object)
        return NULL;
    if (found->object->table && strcmp(found->object->name, name.name) != 0)
        found->index = table_find_index(found->object->table, name.name);
    found->kind = found->index ? OBJECT_INDEX : found->object->kind;
    return NULL;
}

static Error *report_missing_relation(Arena *arena, TableName name)
{
    if (!name.schema && bytes_start_with(bytes_of_text(name.name), bytes_of_text("pg_")))
        return error_unsupported(arena, "system catalog \"%s\"", name.name);
    return error_new(arena, SQLSTATE_UNDEFINED_TABLE, "relation \"%s%s%s\" does not exist",
                     name.schema ? name.schema : "", name.schema ? "." : "", name.name);
}

Error *require_relation(Lookup *lookup, TableName name, FoundRelation *found)
{
    TRY(find_relation(lookup, name, found));
    if (found->lacks_schema)
        return report_missing_schema(lookup->arena, name.schema);
    return found->object ? NULL : report_missing_relation(lookup->arena, name);
}

Error *require_readable(Lookup *lookup, TableName name, const Object **object)
{
    FoundRelation found = {0};
    TRY(error_at(name.position, find_relation(lookup, name, &found)));
    if (!found.object)
        return error_at(name.position, report_missing_relation(lookup->arena, name));
    if (found.index)
        return error_at(name.position, error_new(lookup->arena, SQLSTATE_WRONG_OBJECT_TYPE,
                                                 "\"%s\" is an index", name.name));
    *object = found.object;
    return NULL;
}

/* NAME-3 */
Error *find_creation_schema(Lookup *lookup, TableName name, const Object **schema)
{
    TRY(check_database(lookup, name));
    if (name.schema) {
        TRY(require_schema(lookup, name.schema, schema));
    } else {
        ObjectList path = {0};
        TRY(lookup_path(lookup, &path));
        if (path.count == 0)
            return error_new(lookup->arena, SQLSTATE_INVALID_SCHEMA_NAME,
                             "no schema has been selected to create in");
        *schema = path.items[0];
    }
    return check_privileges(lookup, lookup->identity->role, *schema, PRIVILEGE_CREATE);
}

Error *report_other_kind(Arena *arena, const char *name, ObjectKind wanted)
{
    return error_new(arena, SQLSTATE_WRONG_OBJECT_TYPE, "\"%s\" is not %s %s", name,
                     wanted == OBJECT_INDEX ? "an" : "a", object_kind_name(wanted));
}

Error *describe_relation(Lookup *lookup, const Object *relation, const char *name,
                         const char **description)
{
    FoundRelation found = {0};
    const Object *schema = NULL;
    TRY(find_relation(lookup, (TableName){.name = name}, &found));
    TRY(lookup_reference(lookup, relation->parent, &schema));
    Buffer text = {.arena = lookup->arena};
    if (!found.object || found.object->id != relation->id)
        qualifier_format(&text, schema->name);
    identifier_format(&text, name);
    *description = buffer_text(&text);
    return NULL;
}
