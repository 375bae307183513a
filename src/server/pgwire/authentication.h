/* The exchange of SCRAM-SHA-256 (RFC 5802 and 7677), in PostgreSQL's SASL messages. */
#pragma once

#include "server/pgwire/connection.h"

/* Has the client prove that it is the connection's user, unless its socket is trusted. */
Error *authenticate(Connection *connection, Arena *arena);
