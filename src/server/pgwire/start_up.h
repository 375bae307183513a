/* From a connection's first byte until it has a session. */
#pragma once

#include "server/pgwire/connection.h"

/*
 * An error, in the connection's arena, is the refusal. Without one, a connection that is not ready
 * has only asked to cancel another's statement.
 */
Error *start_up(Connection *connection, bool *is_ready);
