/* Binds and optimizes a query or a write, unless the query cache has a plan that is still right. */
#pragma once

#include "server/session/invocation.h"

/* The result is valid until the session compiles again, or its text has run. */
Error *compile(const Execution *execution, const Invocation *invocation, const Compiled **compiled);

/* Past the cache, for a plan that outlives the statement: all that it needs is in `arena`. */
Error *compile_apart(const Execution *execution, const Invocation *invocation, Arena *arena,
                     const Compiled **compiled);
