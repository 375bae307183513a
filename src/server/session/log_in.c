#include "server/session/log_in.h"

#include "server/session/block.h"
#include "sql/catalog/privileges.h"

typedef struct LogIn {
    const char *user;
    const char *database;
    Identity identity;
    bool is_superuser;
} LogIn;

/* ROLE-6 */
static Error *admit(Execution *execution, void *context)
{
    LogIn *log_in = context;
    Arena *arena = execution->arena;
    Lookup *lookup = execution_lookup(execution);
    const Object *role = NULL;
    const Object *database = NULL;
    TRY(lookup_name(lookup, ALL_ROLES, log_in->user, &role));
    if (!role || !(role->attributes & ROLE_LOGIN))
        return error_new(arena, SQLSTATE_INVALID_AUTHORIZATION_SPECIFICATION, "role \"%s\" %s",
                         log_in->user, role ? "is not permitted to log in" : "does not exist");
    TRY(lookup_name(lookup, ALL_DATABASES, log_in->database, &database));
    if (!database)
        return error_new(arena, SQLSTATE_INVALID_CATALOG_NAME, "database \"%s\" does not exist",
                         log_in->database);

    const Authority *authority = NULL;
    log_in->is_superuser = role->attributes & ROLE_SUPERUSER;
    log_in->identity = identity_of(role->id, database->id);
    lookup->identity = &log_in->identity;
    TRY(lookup_authority(lookup, role->id, &authority));
    if (privileges_held(authority, database) & PRIVILEGE_CONNECT)
        return NULL;
    return error_new(arena, SQLSTATE_INSUFFICIENT_PRIVILEGE,
                     "permission denied for database \"%s\"", database->name);
}

Error *session_log_in(Session *session, Arena *arena, const char *user, const char *database)
{
    LogIn log_in = {.user = user ? user : FIRST_NAME, .database = database ? database : FIRST_NAME};
    TRY(session_transact(session, arena, admit, &log_in));
    block_start_as(session, &log_in.identity);
    session->activity.is_listed = true;
    session->is_ordinary = !log_in.is_superuser;
    return NULL;
}

bool session_is_ordinary(const Session *session)
{
    return session->is_ordinary;
}
