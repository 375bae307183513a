/*
 * The real host: one node in one process, on the system's clock, network and disk. All of the
 * node's code runs on the thread that calls os_host_run. See spec/server.md.
 */
#pragma once

#include "host/os/address.h"
#include "host/os/client_tls.h"
#include "host/os/cluster_key.h"
#include "runtime/fiber.h"

typedef struct OsHost OsHost;

/* What a cluster gives a new node. */
typedef struct Welcome {
    const char *cluster;
    NodeId node;
    Bytes roster; /* the engine's */
} Welcome;

/* Runs in a fiber of its own, and sets the welcome's node and roster. */
typedef Error *Admitter(void *context, Arena *arena, const char *token, const char *address,
                        Welcome *welcome);

/* All is borrowed. */
typedef struct OsHostSettings {
    int data_folder;
    uint32_t run_number;
    size_t memory_limit; /* in bytes; 0 for none */
    const char *address; /* at which peers reach the node */
    const ClusterKey *cluster_key;
    const ClientTls *client_tls;
} OsHostSettings;

/* It ends with the arena. */
OsHost *os_host_create(Arena *arena);

/* A port of 0 becomes the one that the system picks. Those who come wait for os_host_open. */
Error *os_host_listen(OsHost *host, Arena *arena, Address *address);

/* The most clients that the process has descriptors for. */
size_t os_host_client_capacity(const OsHost *host);

/* Runs `main` in a fiber. Returns, with its reason, once a fiber has called runtime_stop. */
const Error *os_host_run(OsHost *host, const OsHostSettings *settings, FiberFunction *main,
                         void *argument);

/* The rest is for the node's fibers. */

Runtime *os_host_runtime(const OsHost *host);

/* Waits for SIGTERM or SIGINT, and returns its name. A second one kills the process. */
const char *os_host_await_signal(OsHost *host);

/* Asks the members in turn until one admits this node. Fails only if one refuses it for good. */
Error *os_host_join(OsHost *host, Arena *arena, TextList members, const char *token,
                    Welcome *welcome);

/* Comes before the engine starts. Borrows the cluster's name. */
void os_host_set_identity(OsHost *host, const char *cluster, NodeId node);

/* The engine has started: lets clients, peers and new nodes in. */
void os_host_open(OsHost *host, Admitter *admit, void *context);

/* Tries until the member at `address` and this one know where the other is, or it refuses. */
Error *os_host_introduce(OsHost *host, Arena *arena, const char *address);
