/* The life of a node on the real host: founding or joining, serving, and draining. */
#pragma once

#include "cli/start_options.h"
#include "host/os/os_host.h"
#include "host/os/store_folder.h"
#include "server/node/node.h"

enum {
    FOUNDER = 1 /* the first node of a cluster */
};

typedef struct RealNode {
    Arena *arena;
    const StartOptions *options;
    StoreFolder *folder;
    OsHost *host;
    OsHostSettings settings;
    Address url_address; /* at which a client on this machine reaches it */

    Node *node;
    bool is_ready;
    bool has_ended_flows;
} RealNode;

/*
 * Set the first group of fields before. Returns why it has stopped: NULL after a signal, and 08004
 * if the cluster will not have it.
 */
const Error *real_node_run(RealNode *real);
