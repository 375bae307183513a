/* The part of the settings of roles that needs the catalog. Neither call takes the snapshot. */
#pragma once

#include "server/session/execution.h"

/* For SET ROLE or SET SESSION AUTHORIZATION. Fails if the session may not. NO_OBJECT for "none". */
Error *find_role_to_become(const Execution *execution, const char *name, bool is_for_session,
                           ObjectId *role);

Error *read_role(const Execution *execution, ObjectId id, const Object **role);
