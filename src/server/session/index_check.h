/* Lets whoever runs a cluster hold every index of every database to its table. */
#pragma once

#include "server/session/session.h"

/* Reads one snapshot, and needs no privilege. XX002 names an index that disagrees. */
Error *check_indexes(Session *session, Arena *arena);
