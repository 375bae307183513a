/* One client's connection and the service that holds it, which the files of this folder share. */
#pragma once

#include <sys/queue.h>

#include "server/pgwire/client_input.h"
#include "server/pgwire/client_output.h"
#include "server/pgwire/client_service.h"

typedef struct Connection Connection;

/* Oldest first. */
typedef struct ConnectionSet {
    TAILQ_HEAD(, Connection) members;
    size_t count;
} ConnectionSet;

struct ClientService {
    const Services *services;
    ClientLimits limits;
    ConnectionSet starting;
    ConnectionSet admitted;
    size_t open_count; /* these, and those that have been displaced */
    bool is_draining;
    bool has_swept; /* the temporary tables of the node's earlier runs are gone, or are going */
    Condition connection_closed;
};

struct Connection {
    ClientService *service;
    Runtime *runtime;
    Socket *socket;
    ClientInput input;
    ClientOutput output;
    Arena *arena;       /* lasts as long as the connection */
    Session *session;   /* NULL until the client has said who it is */
    ConnectionSet *set; /* NULL once it has been displaced */
    TAILQ_ENTRY(Connection) siblings;

    uint32_t process; /* its number, which names the node too */
    uint32_t secret;
    const char *user;
    const char *database;
    bool is_encrypted;

    Nanoseconds deadline; /* for starting up, or for being idle */
    const Error *lateness;

    bool is_waiting;  /* for a message */
    bool is_idle;     /* it waits for a message, and has no transaction of any kind */
    bool is_finished; /* for its watcher to know */

    /* Its reason, once raised, is why the connection must end. */
    Interruption ending;
};

/* Has the connection end as soon as it can, and copies the reason. Only the first counts. */
void connection_end(Connection *connection, const Error *reason);

/* Ends it after so long, or never for 0, unless this is called again. Borrows the reason. */
void connection_set_timeout(Connection *connection, Nanoseconds timeout, const Error *reason);

/* As client_input_take and client_output_flush. An error that is not a statement's cancellation
 * ends it. */
Error *connection_receive(Connection *connection, Arena *arena, Phase phase, Message *message);
Error *connection_flush(Connection *connection, Arena *arena);

/* Flushes only if enough has gathered. */
Error *connection_relieve(Connection *connection, Arena *arena);

/* Ends the connection at its deadline, or if the client goes away. Runs as a fiber. */
FiberFunction connection_watch;

static inline Buffer *connection_output(Connection *connection)
{
    return &connection->output.buffer;
}

/* For start_up.c, from client_service.c. */

/* 57P03 or 53300 if the node takes no more. */
Error *client_service_check_open(const ClientService *service, Arena *arena);
Error *client_service_admit(ClientService *service, Arena *arena, Connection *connection);

/* 53300 for an admitted connection of an ordinary role, if it has a place kept for superusers. */
Error *client_service_check_reserve(const ClientService *service, Arena *arena);

/* Returns once the node that serves the process has heard, or cannot be reached. */
void client_service_cancel(ClientService *service, Arena *arena, uint32_t process, uint32_t secret);

extern const Error shutdown_reason;
