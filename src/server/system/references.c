/* SYSTEM-15: the names behind regclass and its kin. */
#include <string.h>

#include "server/system/definition_text.h"
#include "server/system/families.h"
#include "server/system/inquiry.h"
#include "sql/bind/relation_name.h"
#include "sql/expr/identifier.h"

static Error *find_class(const Inventory *inventory, TableName name, Oid *oid)
{
    FoundRelation found = {0};
    TRY(find_relation(inventory->lookup, name, &found));
    if (found.lacks_schema)
        return require_relation(inventory->lookup, name, &found);
    if (!found.object)
        return error_new(inventory->arena, SQLSTATE_UNDEFINED_TABLE,
                         "relation \"%s%s%s\" does not exist", name.schema ? name.schema : "",
                         name.schema ? "." : "", name.name);
    *oid = inventory_class_named(inventory, found.object->parent, name.name)->oid;
    return NULL;
}

static Error *find_function(Arena *arena, TableName name, Oid *oid)
{
    bool is_built_in = !name.schema || strcmp(name.schema, "pg_catalog") == 0;
    *oid = is_built_in ? input_function_named(name.name) : 0;
    if (*oid)
        return NULL;
    if (is_built_in && function_overloads(arena, name.name).count > 0)
        return error_unsupported(arena, "a regproc for function \"%s\"", name.name);
    return error_new(arena, SQLSTATE_UNDEFINED_FUNCTION, "function \"%s\" does not exist",
                     name.name);
}

Error *reference_find(const Inventory *inventory, TypeId kind, Bytes spelling, Oid *oid)
{
    TableName name;
    TRY(relation_name_parse(inventory->arena, spelling, &name));
    if (kind == TYPE_REGCLASS)
        return find_class(inventory, name, oid);
    if (kind == TYPE_REGPROC)
        return find_function(inventory->arena, name, oid);
    if (name.schema)
        return error_new(inventory->arena, SQLSTATE_INVALID_NAME, "invalid name syntax");

    ObjectId id = NO_OBJECT;
    const Object *schema = NULL;
    TRY(kind == TYPE_REGROLE ? inventory_find_role(inventory, name.name, &id)
                             : require_schema(inventory->lookup, name.name, &schema));
    *oid = oid_of(schema ? schema->id : id);
    return NULL;
}

static const char *plain_name(const Inventory *inventory, TypeId kind, Oid oid)
{
    if (kind == TYPE_REGPROC)
        return input_function_name(oid);
    if (kind == TYPE_REGROLE)
        return inventory_role_name(inventory, id_of(oid));
    const Object *schema = inventory_object(inventory, OBJECT_SCHEMA, oid);
    return schema ? schema->name : NULL;
}

const char *reference_name(const Inventory *inventory, TypeId kind, Oid oid)
{
    const Class *class = kind == TYPE_REGCLASS ? inventory_class(inventory, oid) : NULL;
    const char *name = kind == TYPE_REGCLASS ? NULL : plain_name(inventory, kind, oid);
    Buffer text = {.arena = inventory->arena};
    if (class)
        class_name_text(&text, inventory, class, false);
    else if (name)
        identifier_format(&text, name);
    return class || name ? buffer_text(&text) : NULL;
}
