#include "server/session/set_role.h"

#include <strings.h>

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

Error *find_role_to_become(const Execution *execution, const Statement *statement, ObjectId *role)
{
    bool is_for_session = strcasecmp(statement->setting, "session_authorization") == 0;
    *role = NO_OBJECT;
    if (statement->values.count != 1 ||
        (!is_for_session && strcasecmp(statement->setting, "role") != 0))
        return NULL;
    Becoming becoming = {statement->values.items[0], is_for_session, NO_OBJECT};
    if (!is_for_session && bytes_equal(bytes_of_text(becoming.name), bytes_of_text("none")))
        return NULL;

    Execution inner = *execution;
    if (execution->session->transaction) {
        TRY(block_enter(&inner, false));
        TRY(check_becoming(&inner, &becoming));
    } else {
        TRY(execution_transact(execution, check_becoming, &becoming));
    }
    *role = becoming.role;
    return NULL;
}
