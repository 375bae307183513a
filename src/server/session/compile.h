/* Binds and optimizes a query or a write, unless the query cache has a plan that is still right. */
#pragma once

#include "server/session/prepare.h"

/* The result is valid until the session compiles again, or its text has run. */
Error *compile(const Execution *execution, const Invocation *invocation, const Compiled **compiled);
