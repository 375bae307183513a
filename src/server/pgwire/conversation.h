/* What a client that has logged in asks, and is answered, message by message. */
#pragma once

#include "server/pgwire/connection.h"

/* Returns when the client says Terminate, or the connection has a reason to end. */
void converse(Connection *connection);
