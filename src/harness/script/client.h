/*
 * A client of a simulated cluster: one session at a time, on a gateway. Any number of clients may
 * have a statement running, and they make progress whenever the cluster runs.
 *
 * A client outlives its gateway. A crash ends the running statement with 40003 if a commit was
 * under way and with 08006 if not. If a transaction was open and idle, the next statement ends with
 * 08006. The one after that gets a new session with the old settings and prepared statements, or
 * 08006 if the node is down.
 */
#pragma once

#include "harness/script/cluster.h"
#include "harness/script/outcome.h"

/* A statement that takes this long, with no fault to delay it, is waiting for something. */
#define BLOCKED_AFTER (1 * SECONDS)

typedef struct Client Client;

/* Where and as whom. NULL stands for the superuser, and for the first database. */
typedef struct Login {
    NodeId gateway;
    const char *user;
    const char *database;
} Login;

/* Lives in `arena`, and must be closed before that ends unless the cluster has stalled. */
Client *client_open(Cluster *cluster, Arena *arena, Login login);

/* These two roll back an open transaction. No statement may be running. */
void client_close(Client *client);
void client_move(Client *client, NodeId gateway);

/* Lets a transaction that is replayed prepare the same names, and take the same values from
 * sequences. Rewind just after a move. */
void client_mark(Client *client);
void client_rewind(Client *client);

NodeId client_gateway(const Client *client);

/* As of the end of its last statement. */
TransactionStatus client_status(const Client *client);

/* The mode while `SET distsql` has not chosen one. */
void client_set_default_distribution(Client *client, DistributionMode mode);

/* What a task is given of the node that it runs on. */
typedef struct Gateway {
    Runtime *runtime;
    Node *node;
    Session *session;
} Gateway;

typedef Error *ClientTask(Gateway gateway, Arena *arena, const void *argument, Outcome *outcome);

/* Its argument is the SQL. */
ClientTask client_task_execute;

/*
 * These two return at once. `label` keys the choices that follow, so a retry needs a label of its
 * own. The arena, which takes the outcome, and the SQL or the argument must last until the end.
 */
void client_start(Client *client, Arena *arena, uint64_t label, const char *sql);
void client_start_task(Client *client, Arena *arena, uint64_t label, ClientTask *task,
                       const void *argument);

/* Asks its gateway to cancel the statement that is running then, if any. Does not run the cluster.
 */
void client_cancel(Client *client);

bool client_is_busy(Client *client);

/* Whether what it last started has got that far. */
bool client_has_tried_commit(const Client *client);

/* Of what it last started, once it is no longer busy. */
Outcome client_outcome(const Client *client);

/* It still borrows `previous`, which during a commit is sound only if that succeeds. */
StatementResult result_copy(Arena *arena, const StatementResult *result);

/* Runs the cluster until the client is no longer busy. A stall becomes the outcome's error. */
Outcome client_await(Client *client, Arena *arena);

/* Runs the cluster until one of these is not busy, or `patience` (or NO_DEADLINE) has passed. */
Error *clients_await_any(Client *const *clients, size_t count, Arena *arena, Nanoseconds patience);
