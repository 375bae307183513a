#include "sql/catalog/privileges.h"

#include "sql/catalog/system.h"

bool authority_is_superuser(const Authority *authority)
{
    return authority->role->attributes & ROLE_SUPERUSER;
}

/* Adds the groups of every role in the map, those of the groups too, nearest first. */
static Error *add_groups(Lookup *lookup, Map *roles, bool only_inherited)
{
    for (size_t i = 0; i < roles->entries.count; i++) {
        const Object *role = roles->entries.items[i].value;
        if (only_inherited && !(role->attributes & ROLE_INHERIT))
            continue;
        EACH(membership, role->memberships) {
            const Object *group = NULL;
            TRY(lookup_reference(lookup, membership->group, &group));
            map_put(roles, object_id_bytes(&group->id), (void *)group);
        }
    }
    return NULL;
}

/* ROLE-3 */
static Error *find_authority(Lookup *lookup, ObjectId role, Authority *authority)
{
    TRY(lookup_role(lookup, role, &authority->role));
    authority->roles.arena = lookup->arena;
    map_put(&authority->roles, object_id_bytes(&role), (void *)authority->role);
    if (authority_is_superuser(authority))
        return NULL;
    TRY(add_groups(lookup, &authority->roles, true));

    const Object *database = NULL;
    TRY(lookup_database(lookup, &database));
    Object *stand_in = object_new(lookup->arena, OBJECT_ROLE, DATABASE_OWNER_ROLE, ALL_ROLES,
                                  "pg_database_owner", NO_OBJECT);
    if (authority_includes(authority, database->owner))
        map_put(&authority->roles, object_id_bytes(&stand_in->id), stand_in);
    return NULL;
}

Error *lookup_authority(Lookup *lookup, ObjectId role, const Authority **authority)
{
    *authority = map_get(&lookup->authorities, object_id_bytes(&role));
    if (*authority)
        return NULL;
    Authority *found = NEW(lookup->arena, Authority);
    TRY(find_authority(lookup, role, found));
    map_put(&lookup->authorities, object_id_bytes(&role), found);
    *authority = found;
    return NULL;
}

bool authority_includes(const Authority *authority, ObjectId role)
{
    return authority_is_superuser(authority) || role == PUBLIC_ROLE ||
           map_get(&authority->roles, object_id_bytes(&role));
}

/* GRANT-2 */
Privileges privileges_held(const Authority *authority, const Object *object)
{
    Privileges held = authority_is_superuser(authority) ? privileges_of_kind(object->kind) : 0;
    EACH(grant, object->grants)
        held |= authority_includes(authority, grant->grantee) ? grant->privileges : 0;
    return held;
}

Error *find_membership(Lookup *lookup, ObjectId member, ObjectId group, bool *is_member,
                       bool *is_admin)
{
    const Object *start = NULL;
    Map roles = {.arena = lookup->arena};
    TRY(lookup_role(lookup, member, &start));
    map_put(&roles, object_id_bytes(&member), (void *)start);
    TRY(add_groups(lookup, &roles, false));
    *is_member = map_get(&roles, object_id_bytes(&group)) != NULL;
    *is_admin = false;
    EACH(entry, roles.entries) {
        const Object *role = entry->value;
        EACH(membership, role->memberships)
            *is_admin |= membership->group == group && membership->is_admin;
    }
    return NULL;
}

Error *check_privileges(Lookup *lookup, ObjectId role, const Object *object, Privileges needed)
{
    const Authority *authority = NULL;
    TRY(lookup_authority(lookup, role, &authority));
    if ((privileges_held(authority, object) & needed) == needed)
        return NULL;
    return error_new(lookup->arena, SQLSTATE_INSUFFICIENT_PRIVILEGE, "permission denied for %s %s",
                     object_kind_name(object->kind), object->name);
}

Error *check_any_privilege(Lookup *lookup, const Object *object, Privileges any_of)
{
    const Authority *authority = NULL;
    TRY(lookup_authority(lookup, lookup->identity->role, &authority));
    if (privileges_held(authority, object) & any_of)
        return NULL;
    return check_privileges(lookup, lookup->identity->role, object, any_of);
}

Error *current_role_has(Lookup *lookup, RoleAttribute attribute, bool *has)
{
    const Object *role = NULL;
    TRY(lookup_role(lookup, lookup->identity->role, &role));
    *has = role->attributes & (attribute | ROLE_SUPERUSER);
    return NULL;
}

Error *current_role_owns(Lookup *lookup, const Object *object, bool *owns)
{
    const Authority *authority = NULL;
    TRY(lookup_authority(lookup, lookup->identity->role, &authority));
    *owns = authority_includes(authority, object->owner);
    return NULL;
}

Error *check_attribute(Lookup *lookup, RoleAttribute attribute, const char *message)
{
    bool has = false;
    TRY(current_role_has(lookup, attribute, &has));
    return has ? NULL : error_new(lookup->arena, SQLSTATE_INSUFFICIENT_PRIVILEGE, "%s", message);
}

Error *check_ownership(Lookup *lookup, const Object *object)
{
    bool owns = false;
    TRY(check_is_not_system(lookup->arena, object));
    TRY(current_role_owns(lookup, object, &owns));
    if (owns)
        return NULL;
    return error_new(lookup->arena, SQLSTATE_INSUFFICIENT_PRIVILEGE, "must be owner of %s %s",
                     object_kind_name(object->kind), object->name);
}

Error *check_membership(Lookup *lookup, const Object *group)
{
    bool is_member = false;
    bool is_admin = false;
    TRY(find_membership(lookup, lookup->identity->role, group->id, &is_member, &is_admin));
    if (is_member)
        return NULL;
    return check_attribute(
        lookup, ROLE_SUPERUSER,
        arena_format(lookup->arena, "must be member of role \"%s\"", group->name));
}
