/* SYSTEM-9: databases, schemas and roles, and the grants on any object. */
#include <string.h>

#include "server/system/families.h"
#include "server/system/privilege_names.h"
#include "sql/types/array.h"

static void print_role(Buffer *out, const char *name)
{
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";
    if (name[strspn(name, plain)])
        buffer_append_quoted(out, bytes_of_text(name), '"');
    else
        buffer_append_text(out, name);
}

/* As in "ann=r*w/orrery". */
static Value grant_value(const Inventory *inventory, const Grant *grant)
{
    Buffer text = {.arena = inventory->arena};
    if (grant->grantee != PUBLIC_ROLE)
        print_role(&text, inventory_role_name(inventory, grant->grantee));
    buffer_append_byte(&text, '=');
    for (size_t i = 0; i < COUNT_OF(privilege_names); i++) {
        if (grant->privileges & privilege_names[i].privilege)
            buffer_append_byte(&text, (uint8_t)privilege_names[i].letter);
        if (grant->grantable & privilege_names[i].privilege)
            buffer_append_byte(&text, '*');
    }
    buffer_append_byte(&text, '/');
    print_role(&text, inventory_role_name(inventory, grant->grantor));
    return (Value){.bytes = buffer_bytes(&text)};
}

Error *grants_value(const Inventory *inventory, const Object *object, Value *value)
{
    Arena *arena = inventory->arena;
    GrantList initial = object_new(arena, object->kind, 0, 0, NULL, object->owner)->grants;
    GrantList grants = LIST_COPY(arena, object->grants);
    *value = NULL_VALUE;
    if (grants.count == initial.count &&
        memcmp(grants.items, initial.items, initial.count * sizeof(Grant)) == 0)
        return NULL;

    /* A database starts with grants for its owner and for PUBLIC, which PostgreSQL lists first. */
    if (object->kind == OBJECT_DATABASE && grants.count > 1 &&
        grants.items[1].grantee == PUBLIC_ROLE) {
        grants.items[0] = object->grants.items[1];
        grants.items[1] = object->grants.items[0];
    }
    ArrayBuilder builder = array_builder_create(arena, TYPE_ACLITEM);
    EACH(grant, grants)
        TRY(array_builder_append(&builder, grant_value(inventory, grant)));
    *value = (Value){.bytes = array_builder_finish(&builder)};
    return NULL;
}

static ObjectList objects_of_kind(const SystemScan *scan, ObjectKind kind)
{
    ObjectList objects = {0};
    EACH(object, scan->inventory->objects) {
        if ((*object)->kind == kind)
            APPEND(scan->arena, &objects, *object);
    }
    return objects;
}

static Error *list_databases(SystemScan *scan)
{
    ObjectList databases = objects_of_kind(scan, OBJECT_DATABASE);
    EACH(each, databases) {
        const Object *database = *each;
        Value grants = {0};
        TRY(grants_value(scan->inventory, database, &grants));
        ADD_ROW(scan, {"oid", number_value(oid_of(database->id))},
                {"datname", text_value(database->name)},
                {"datdba", number_value(oid_of(database->owner))},
                {"dattablespace", number_value(OID_OF_DEFAULT_TABLESPACE)}, {"datacl", grants});
    }
    return NULL;
}

static Error *list_schemas(SystemScan *scan)
{
    EACH(each, scan->inventory->schemas) {
        const Object *schema = *each;
        Value grants = {0};
        TRY(grants_value(scan->inventory, schema, &grants));
        ADD_ROW(scan, {"oid", number_value(oid_of(schema->id))},
                {"nspname", text_value(schema->name)},
                {"nspowner", number_value(oid_of(schema->owner))}, {"nspacl", grants});
    }
    return NULL;
}

static Value has(const Object *role, RoleAttribute attribute)
{
    return number_value((role->attributes & attribute) != 0);
}

/* No relation shows a password's verifier, or whether there is one. */
static Error *list_roles(SystemScan *scan)
{
    ObjectList roles = objects_of_kind(scan, OBJECT_ROLE);
    Object database_owner = {.id = DATABASE_OWNER_ROLE,
                             .name = inventory_role_name(scan->inventory, DATABASE_OWNER_ROLE),
                             .attributes = ROLE_INHERIT};
    APPEND(scan->arena, &roles, &database_owner);
    EACH(role, roles)
        ADD_ROW(scan, {"rolname", text_value((*role)->name)},
                {"rolsuper", has(*role, ROLE_SUPERUSER)}, {"rolinherit", has(*role, ROLE_INHERIT)},
                {"rolcreaterole", has(*role, ROLE_CREATEROLE)},
                {"rolcreatedb", has(*role, ROLE_CREATEDB)}, {"rolcanlogin", has(*role, ROLE_LOGIN)},
                {"rolreplication", has(*role, ROLE_REPLICATION)},
                {"rolbypassrls", has(*role, ROLE_BYPASSRLS)},
                {"oid", number_value(oid_of((*role)->id))});
    return NULL;
}

static Error *list_users(SystemScan *scan)
{
    ObjectList roles = objects_of_kind(scan, OBJECT_ROLE);
    EACH(role, roles) {
        if ((*role)->attributes & ROLE_LOGIN)
            ADD_ROW(scan, {"usename", text_value((*role)->name)},
                    {"usesysid", number_value(oid_of((*role)->id))},
                    {"usecreatedb", has(*role, ROLE_CREATEDB)},
                    {"usesuper", has(*role, ROLE_SUPERUSER)},
                    {"userepl", has(*role, ROLE_REPLICATION)},
                    {"usebypassrls", has(*role, ROLE_BYPASSRLS)});
    }
    return NULL;
}

static Error *list_memberships(SystemScan *scan)
{
    EACH(role, scan->inventory->objects) {
        EACH(membership, (*role)->memberships)
            ADD_ROW(scan, {"roleid", number_value(oid_of(membership->group))},
                    {"member", number_value(oid_of((*role)->id))},
                    {"admin_option", number_value(membership->is_admin)});
    }
    return NULL;
}

static Error *list_tablespaces(SystemScan *scan)
{
    ADD_ROW(scan, {"oid", number_value(OID_OF_DEFAULT_TABLESPACE)},
            {"spcname", text_value("pg_default")},
            {"spcowner", number_value(oid_of(FIRST_SUPERUSER))});
    return NULL;
}

static const SystemRelation relations[] = {
    {"pg_auth_members", 1261, "roleid oid, member oid, grantor oid = 0, admin_option bool",
     list_memberships},
    {"pg_database", 1262,
     "oid oid, datname name, datdba oid, encoding int4 = 6, datlocprovider char = c, "
     "datistemplate bool = f, datallowconn bool = t, datconnlimit int4 = -1, "
     "datfrozenxid xid = 0, datminmxid xid = 0, dattablespace oid, datcollate text = C, "
     "datctype text = C, daticulocale text, datcollversion text, datacl aclitem[]",
     list_databases},
    {"pg_namespace", 2615, "oid oid, nspname name, nspowner oid, nspacl aclitem[]", list_schemas},
    {"pg_roles", 12000,
     "rolname name, rolsuper bool, rolinherit bool, rolcreaterole bool, rolcreatedb bool, "
     "rolcanlogin bool, rolreplication bool, rolconnlimit int4 = -1, rolpassword text = ********, "
     "rolvaliduntil timestamptz, rolbypassrls bool, rolconfig text[], oid oid",
     list_roles},
    {"pg_tablespace", 1213,
     "oid oid, spcname name, spcowner oid, spcacl aclitem[], spcoptions text[]", list_tablespaces},
    {"pg_user", 12014,
     "usename name, usesysid oid, usecreatedb bool, usesuper bool, userepl bool, "
     "usebypassrls bool, passwd text = ********, valuntil timestamptz, useconfig text[]",
     list_users},
};

const SystemFamily cluster_catalogs = {SCHEMA_PG_CATALOG, relations, COUNT_OF(relations)};
