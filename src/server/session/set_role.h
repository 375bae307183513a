/* The part of SET ROLE and SET SESSION AUTHORIZATION that needs the catalog. */
#pragma once

#include "server/session/execution.h"

/*
 * If the statement names a role to become, gives it, or fails if the session may not. Otherwise
 * gives NO_OBJECT. It takes no snapshot for a transaction that has none yet.
 */
Error *find_role_to_become(const Execution *execution, const Statement *statement, ObjectId *role);
