#include "server/session/log_in.h"

#include <string.h>

Error *session_log_in(Session *session, Arena *arena, const char *user, const char *database)
{
    (void)session;
    if (user && strcmp(user, "orrery") != 0)
        return error_new(arena, SQLSTATE_INVALID_AUTHORIZATION_SPECIFICATION,
                         "role \"%s\" does not exist", user);
    if (database && strcmp(database, "orrery") != 0)
        return error_new(arena, SQLSTATE_INVALID_CATALOG_NAME, "database \"%s\" does not exist",
                         database);
    return NULL;
}
