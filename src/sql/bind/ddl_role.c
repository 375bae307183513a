/* Roles, and who is a member of which. */
#include "sql/bind/ddl.h"

/* ROLE-2: what only a superuser may give or take. */
static const struct {
    RoleAttribute attribute;
    bool guards_holders; /* from any other change too */
    const char *on_create;
    const char *on_alter;
} reserved_attributes[] = {
    {ROLE_SUPERUSER, true, "must be superuser to create superusers",
     "must be superuser to alter superuser roles or change superuser attribute"},
    {ROLE_REPLICATION, true, "must be superuser to create replication users",
     "must be superuser to alter replication roles or change replication attribute"},
    {ROLE_BYPASSRLS, false, "must be superuser to create bypassrls users",
     "must be superuser to change bypassrls attribute"},
};

static Membership *find_direct_membership(const Object *member, ObjectId group)
{
    EACH(membership, member->memberships)
        if (membership->group == group)
            return membership;
    return NULL;
}

static void end_membership(Draft *draft, const Object *member, ObjectId group, bool only_admin)
{
    if (!find_direct_membership(member, group))
        return;
    Object *edited = draft_edit(draft, member);
    Membership *membership = find_direct_membership(edited, group);
    if (membership && only_admin)
        membership->is_admin = false;
    else if (membership)
        REMOVE_AT(edited->memberships, (size_t)(membership - edited->memberships.items));
}

/* ROLE-4 */
static Error *add_member(Draft *draft, const Object *group, const Object *member, bool is_admin)
{
    bool makes_loop = false;
    bool is_loop_admin = false;
    TRY(find_membership(draft->lookup, group->id, member->id, &makes_loop, &is_loop_admin));
    if (makes_loop)
        return REFUSE(draft, SQLSTATE_INVALID_GRANT_OPERATION,
                      "role \"%s\" is a member of role \"%s\"", group->name, member->name);
    Object *edited = draft_edit(draft, member);
    Membership *membership = find_direct_membership(edited, group->id);
    if (membership)
        membership->is_admin |= is_admin;
    else
        APPEND(draft->arena, &edited->memberships, {group->id, is_admin});
    return NULL;
}

static Error *check_administers(const Draft *draft, const Object *group)
{
    if (group->attributes & ROLE_SUPERUSER)
        return check_attribute(draft->lookup, ROLE_SUPERUSER,
                               "must be superuser to alter superusers");
    bool is_member = false;
    bool is_admin = false;
    TRY(find_membership(draft->lookup, draft->role, group->id, &is_member, &is_admin));
    if (is_admin)
        return NULL;
    return check_attribute(
        draft->lookup, ROLE_CREATEROLE,
        arena_format(draft->arena, "must have admin option on role \"%s\"", group->name));
}

static Error *change_members(Draft *draft, const Object *group, RoleNameList names, bool is_revoke,
                             bool is_about_admin)
{
    ObjectList members = {0};
    EACH(name, names) {
        APPEND(draft->arena, &members, NULL);
        TRY(find_role(draft, *name, &LAST(members)));
    }
    if (members.count > 0)
        TRY(check_administers(draft, group));
    EACH(member, members) {
        if (is_revoke)
            end_membership(draft, *member, group->id, is_about_admin);
        else
            TRY(add_member(draft, group, *member, is_about_admin));
    }
    return NULL;
}

Error *bind_grant_role(Draft *draft, const Ddl *ddl)
{
    EACH(name, ddl->granted) {
        const Object *group = NULL;
        TRY(find_named(draft, OBJECT_ROLE, *name, false, &group));
        TRY(change_members(draft, group, ddl->roles, ddl->is_revoke, ddl->with_option));
    }
    return NULL;
}

/* A session has put a verifier in place of the password. */
static void set_attributes(Object *role, const RoleOptions *options)
{
    role->attributes = (role->attributes & ~options->mentioned) | options->granted;
    if (options->password)
        role->verifier = options->password[0] ? options->password : NULL;
}

/* ROLE-1 */
Error *bind_create_role(Draft *draft, const Ddl *ddl)
{
    const RoleOptions *options = &ddl->options;
    const char *name = ddl->names.items[0].name;
    for (size_t i = 0; i < COUNT_OF(reserved_attributes); i++)
        if (options->granted & reserved_attributes[i].attribute)
            TRY(check_attribute(draft->lookup, ROLE_SUPERUSER, reserved_attributes[i].on_create));
    TRY(check_attribute(draft->lookup, ROLE_CREATEROLE, "permission denied to create role"));
    TRY(check_name_is_free(draft, OBJECT_ROLE, ALL_ROLES, name));

    Object *role = NULL;
    TRY(draft_create(draft, OBJECT_ROLE, ALL_ROLES, name, NO_OBJECT, &role));
    role->attributes = ROLE_INHERIT;
    set_attributes(role, options);
    EACH(group_name, options->groups) {
        const Object *group = NULL;
        TRY(find_role(draft, *group_name, &group));
        TRY(check_administers(draft, group));
        TRY(add_member(draft, group, role, false));
    }
    TRY(change_members(draft, role, options->admins, false, true));
    return change_members(draft, role, options->members, false, false);
}

Error *bind_alter_role(Draft *draft, const Ddl *ddl)
{
    const RoleOptions *options = &ddl->options;
    const Object *role = NULL;
    TRY(find_role(draft, ddl->role, &role));
    for (size_t i = 0; i < COUNT_OF(reserved_attributes); i++) {
        uint32_t held = reserved_attributes[i].guards_holders ? role->attributes : 0;
        if ((options->mentioned | held) & reserved_attributes[i].attribute)
            TRY(check_attribute(draft->lookup, ROLE_SUPERUSER, reserved_attributes[i].on_alter));
    }
    bool sets_own_password = options->password && !options->mentioned &&
                             options->members.count == 0 && role->id == draft->role;
    if (!sets_own_password)
        TRY(check_attribute(draft->lookup, ROLE_CREATEROLE, "permission denied"));
    TRY(change_members(draft, role, options->members, ddl->is_revoke, false));
    set_attributes(draft_edit(draft, role), options);
    return NULL;
}

static Error *check_may_drop(const Draft *draft, const Object *role)
{
    if (role->id == draft->role || role->id == draft->lookup->identity->session_user)
        return REFUSE(draft, SQLSTATE_OBJECT_IN_USE, "%s user cannot be dropped",
                      role->id == draft->role ? "current" : "session");
    if (role->attributes & ROLE_SUPERUSER)
        TRY(check_attribute(draft->lookup, ROLE_SUPERUSER, "must be superuser to drop superusers"));
    if (role->id != FIRST_SUPERUSER)
        return NULL;
    return REFUSE(draft, SQLSTATE_DEPENDENT_OBJECTS_STILL_EXIST,
                  "cannot drop role %s because it is required by the database system", role->name);
}

/* ROLE-5 */
static Error *drop_role(Draft *draft, const Object *role)
{
    ObjectList dependents = {0};
    TRY(check_may_drop(draft, role));
    TRY(lookup_dependents(draft->lookup, role->id, &dependents));
    EACH(dependent, dependents) {
        if ((*dependent)->kind != OBJECT_ROLE)
            return REFUSE(draft, SQLSTATE_DEPENDENT_OBJECTS_STILL_EXIST,
                          "role \"%s\" cannot be dropped because some objects depend on it",
                          role->name);
        if (!draft_has_dropped(draft, *dependent))
            end_membership(draft, *dependent, role->id, false);
    }
    draft_change(draft, role)->after = NULL;
    return NULL;
}

Error *bind_drop_role(Draft *draft, const Ddl *ddl)
{
    TRY(check_attribute(draft->lookup, ROLE_CREATEROLE, "permission denied to drop role"));
    EACH(name, ddl->roles) {
        const Object *role = NULL;
        if (name->kind != ROLE_NAME_WRITTEN)
            return REFUSE(draft, SQLSTATE_INVALID_PARAMETER_VALUE,
                          "cannot use special role specifier in DROP ROLE");
        TRY(find_named(draft, OBJECT_ROLE, name->text, ddl->is_conditional, &role));
        if (role && !draft_has_dropped(draft, role))
            TRY(drop_role(draft, role));
        else if (!ddl->is_conditional)
            return REFUSE(draft, SQLSTATE_UNDEFINED_OBJECT, "role \"%s\" does not exist",
                          name->text);
    }
    return NULL;
}
