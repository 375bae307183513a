/* A `wire` connection of a test file on the target. libpq logs in, and then lends its socket. */
#pragma once

#include "harness/conform/venue.h"
#include "harness/script/wire_directive.h"

typedef struct RemoteWire RemoteWire;

/* It lives in `arena`, and must be closed. Whatever goes wrong is each exchange's outcome. */
RemoteWire *remote_wire_open(Arena *arena, Venue *venue, const NamedConnection *connection,
                             unsigned timeout_seconds);
void remote_wire_close(RemoteWire *wire);

/* Why it cannot take a file's messages, or NULL. */
const char *remote_wire_obstacle(const RemoteWire *wire);

/* Reads as many replies as the record expects. The texts of errors go from both. */
Outcome remote_wire_exchange(RemoteWire *wire, Arena *arena, Record *record);
