/*
 * A node's one port. It tells peers from clients by their first bytes, and keeps connections from
 * using up the descriptors that the store needs.
 */
#pragma once

#include "host/os/os_state.h"

/* Its connections take no more than so many descriptors. */
Door *door_create(OsHost *host, size_t descriptors);

Error *door_listen(Door *door, Arena *arena, Address *address);
size_t door_client_capacity(const Door *door);

/* Lets in the clients that have waited, and those that come later. */
void door_open(Door *door);

void door_close(Door *door);
