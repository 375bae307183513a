/* Who a session is, and in which database. A new one is the superuser, in the first database. */
#pragma once

#include "server/session/session.h"

/*
 * Call before the first statement. NULL stands for "orrery". Fails, and changes nothing, with 28000
 * if the user is unknown or may not log in, 3D000 if the database is unknown, and 42501 if the user
 * may not connect to it.
 */
Error *session_log_in(Session *session, Arena *arena, const char *user, const char *database);

/* Whether it has logged in as a role that was no superuser then. */
bool session_is_ordinary(const Session *session);
