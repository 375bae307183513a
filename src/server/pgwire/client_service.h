/* Serves PostgreSQL's protocol on every socket that the node's host accepts. */
#pragma once

#include "runtime/socket.h"
#include "server/session/services.h"

typedef struct ClientService ClientService;

typedef struct ClientLimits {
    size_t connections;           /* that have logged in */
    size_t starting_connections;  /* that have not yet; one more displaces the oldest */
    Nanoseconds start_up_timeout; /* from the connection's opening until it is ready for a query */
    Nanoseconds write_timeout;    /* for a client to take any of the output that waits for it */
} ClientLimits;

/* The service lives in the arena, and borrows the services. Does not yield. */
ClientService *client_service_start(const Services *services, Arena *arena);

/* They start as spec/protocol.md gives them, and may be changed at any time. */
ClientLimits *client_service_limits(ClientService *service);

/* Whether it has nothing to do for that client but to take its next message. */
bool client_service_waits_on(const ClientService *service, const Socket *socket);

/* Whether that client has logged in, and is between transactions. */
bool client_service_is_idle_for(const ClientService *service, const Socket *socket);

/*
 * Refuses new connections with 57P03, and ends each with 57P01 as soon as it is idle outside a
 * transaction. At the deadline it ends the rest, which rolls them back. Returns when all are gone,
 * or five seconds after the deadline. Call from a fiber.
 */
void client_service_drain(ClientService *service, Nanoseconds deadline);
