#include "server/session/set_role.h"

#include <string.h>

#include "server/session/block.h"
#include "sql/catalog/privileges.h"

typedef struct Becoming {
    const char *name;
    bool is_for_session;
    ObjectId role;
} Becoming;

/* ROLE-7 */
static Error *check_becoming(Execution *execution, void *context)
{
    Becoming *becoming = context;
    Lookup *lookup = execution_lookup(execution);
    const Identity *identity = lookup->identity;
    const Object *role = NULL;
    const Object *asker = NULL;
    TRY(lookup_name(lookup, ALL_ROLES, becoming->name, &role));
    if (!role)
        return error_new(execution->arena, SQLSTATE_INVALID_PARAMETER_VALUE,
                         "role \"%s\" does not exist", becoming->name);
    TRY(lookup_role(
        lookup, becoming->is_for_session ? identity->login_user : identity->session_user, &asker));
    bool is_member = asker->id == role->id;
    bool is_admin = false;
    if (!becoming->is_for_session)
        TRY(find_membership(lookup, asker->id, role->id, &is_member, &is_admin));
    becoming->role = role->id;
    if (is_member || asker->attributes & ROLE_SUPERUSER)
        return NULL;
    return error_new(execution->arena, SQLSTATE_INSUFFICIENT_PRIVILEGE,
                     "permission denied to set %s \"%s\"",
                     becoming->is_for_session ? "session authorization" : "role", role->name);
}

static Error *consult_catalog(const Execution *execution, Work *work, void *context)
{
    if (!execution->session->transaction)
        return execution_transact(execution, work, context);
    Execution inner = *execution;
    inner.transaction = execution->session->transaction;
    if (!execution->transaction)
        TRY(block_enter(&inner, false));
    return work(&inner, context);
}

Error *find_role_to_become(const Execution *execution, const char *name, bool is_for_session,
                           ObjectId *role)
{
    Becoming becoming = {name, is_for_session, NO_OBJECT};
    if (is_for_session || strcmp(name, "none") != 0)
        TRY(consult_catalog(execution, check_becoming, &becoming));
    *role = becoming.role;
    return NULL;
}

typedef struct RoleRead {
    ObjectId id;
    const Object **role;
} RoleRead;

static Error *look_up(Execution *execution, void *context)
{
    const RoleRead *read = context;
    return lookup_role(execution_lookup(execution), read->id, read->role);
}

Error *read_role(const Execution *execution, ObjectId id, const Object **role)
{
    return consult_catalog(execution, look_up, &(RoleRead){id, role});
}
