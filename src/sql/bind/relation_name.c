#include "sql/bind/relation_name.h"

#include <string.h>

#include "sql/catalog/privileges.h"
#include "sql/catalog/system.h"
#include "sql/parse/diagnostic.h"
#include "sql/parse/parse.h"
#include "sql/types/text.h"

Error *find_schema(Lookup *lookup, const char *name, const Object **schema)
{
    const Object *database = NULL;
    *schema = NULL;
    if (strcmp(name, "pg_temp") == 0)
        return lookup_temporary_schema(lookup, schema);
    if (strcmp(name, "pg_toast") == 0)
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

/* TEMP-1, SYSTEM-1: the temporary schema and then pg_catalog lead, unless the path places them. */
static Error *find_whole_path(Lookup *lookup, ObjectList *schemas)
{
    const Object *temporary = NULL;
    const Object *system = NULL;
    ObjectList path = {0};
    TRY(lookup_path(lookup, &path));
    TRY(lookup_temporary_schema(lookup, &temporary));
    TRY(lookup_id(lookup, FIRST_SYSTEM_ID + OID_OF_PG_CATALOG, &system));
    EACH(schema, path) {
        temporary = *schema == temporary ? NULL : temporary;
        system = *schema == system ? NULL : system;
    }
    if (temporary)
        APPEND(lookup->arena, schemas, temporary);
    if (system)
        APPEND(lookup->arena, schemas, system);
    EACH(schema, path)
        APPEND(lookup->arena, schemas, *schema);
    return NULL;
}

static Error *check_schema_is_own(const Lookup *lookup, const Object *schema)
{
    if (schema->persistence != PERSISTENCE_TEMPORARY ||
        schema->id == lookup->identity->temporary_schema)
        return NULL;
    return error_new(lookup->arena, SQLSTATE_FEATURE_NOT_SUPPORTED,
                     "cannot access temporary tables of other sessions");
}

Error *find_schemas_to_search(Lookup *lookup, TableName name, ObjectList *schemas)
{
    TRY(check_database(lookup, name));
    if (!name.schema)
        return find_whole_path(lookup, schemas);
    const Object *schema = NULL;
    TRY(find_schema(lookup, name.schema, &schema));
    if (!schema)
        return NULL;
    APPEND(lookup->arena, schemas, schema);
    TRY(check_schema_is_own(lookup, schema));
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

Error *find_beside_new(Lookup *lookup, TableName name, const Object *created, FoundRelation *found)
{
    ObjectList schemas = {0};
    *found = (FoundRelation){0};
    if (strcmp(name.name, created->name) != 0)
        return NULL;
    TRY(find_schemas_to_search(lookup, name, &schemas));
    bool is_found = created->persistence == PERSISTENCE_TEMPORARY &&
                    (!name.schema || strcmp(name.schema, "pg_temp") == 0);
    const Object *earlier = NULL;
    for (size_t i = 0; i < schemas.count && !is_found && !earlier; i++) {
        is_found = schemas.items[i]->id == created->parent;
        TRY(lookup_name(lookup, schemas.items[i]->id, name.name, &earlier));
    }
    if (is_found)
        *found = (FoundRelation){.object = created, .kind = created->kind};
    return NULL;
}

static Error *report_missing_relation(Arena *arena, TableName name)
{
    if (name.schema ? is_among_words(name.schema, "information_schema pg_catalog")
                    : bytes_start_with(bytes_of_text(name.name), bytes_of_text("pg_")))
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
    ASSERT(*schema);
    TRY(check_schema_is_own(lookup, *schema));
    if (is_system_id((*schema)->id))
        return error_new(lookup->arena, SQLSTATE_INSUFFICIENT_PRIVILEGE,
                         "permission denied to create \"%s.%s\"", (*schema)->name, name.name);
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

const char *clip_name(Arena *arena, const char *name, size_t size)
{
    return bytes_to_text(arena, text_clip(bytes_of_text(name), size));
}

static const char *after_blanks(const char *text)
{
    return text + strspn(text, " \t\n\r\f");
}

/* Returns what follows the identifier, or NULL if there is none. */
static const char *read_identifier(const char *text, Buffer *name)
{
    if (*text != '"') {
        size_t size = strcspn(text, ". \t\n\r\f");
        for (size_t i = 0; i < size; i++)
            buffer_append_byte(
                name, (uint8_t)(text[i] >= 'A' && text[i] <= 'Z' ? text[i] - 'A' + 'a' : text[i]));
        return size > 0 ? text + size : NULL;
    }
    for (text++; *text; text++) {
        if (*text == '"' && *++text != '"')
            return text;
        buffer_append_byte(name, (uint8_t)*text);
    }
    return NULL;
}

Error *relation_name_parse(Arena *arena, Bytes spelling, TableName *name)
{
    const char *whole = bytes_to_text(arena, spelling);
    *name = (TableName){0};
    for (const char *rest = whole; !name->database; rest++) {
        Buffer part = {.arena = arena};
        rest = read_identifier(after_blanks(rest), &part);
        rest = rest ? after_blanks(rest) : NULL;
        if (!rest || (*rest && *rest != '.'))
            return error_new(arena, SQLSTATE_INVALID_NAME, "invalid name syntax");
        *name = (TableName){name->schema, name->name,
                            .name = clip_name(arena, buffer_text(&part), MAX_NAME_BYTES)};
        if (!*rest)
            return NULL;
    }
    return error_new(arena, SQLSTATE_SYNTAX_ERROR,
                     "improper relation name (too many dotted names): %s", whole);
}

Error *find_owned_sequences(Lookup *lookup, ObjectId table, ObjectList *sequences)
{
    ObjectList dependents = {0};
    TRY(lookup_dependents(lookup, table, &dependents));
    *sequences = (ObjectList){0};
    EACH(dependent, dependents)
        if ((*dependent)->sequence.table == table)
            APPEND(lookup->arena, sequences, *dependent);
    return NULL;
}

Error *find_session_name(Lookup *lookup, const char *which, const char **name)
{
    const Identity *identity = lookup->identity;
    const Object *object = NULL;
    ObjectList path = {0};
    if (is_among_words(which, "current_catalog current_database"))
        TRY(lookup_database(lookup, &object));
    else if (is_among_words(which, "current_role current_user user"))
        TRY(lookup_role(lookup, identity->role, &object));
    else if (is_among_words(which, "session_user"))
        TRY(lookup_role(lookup, identity->session_user, &object));
    else
        TRY(lookup_path(lookup, &path));
    object = path.count > 0 ? path.items[0] : object;
    *name = object ? object->name : NULL;
    return NULL;
}
