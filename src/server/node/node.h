/* One whole node: storage, flows and the catalog, wired together on a runtime. */
#pragma once

#include "dist/flow/flow_service.h"
#include "kv/txn/kv.h"
#include "server/pgwire/client_service.h"

typedef struct Node Node;

/* Call from a fiber. The node lives in the runtime's heap and ends with it. */
Node *node_start(Runtime *runtime, const NodeOrigin *origin);

/*
 * From a fiber of any node: gives a new node its id, and the roster for its origin. The same token
 * always gets the same id. See kv_admit for the errors.
 */
Error *node_admit(Node *node, Arena *arena, Bytes token, const char *address, Admission *admission);

/*
 * From a fiber, before the node is stopped: it starts to give its leases away, and takes no more
 * flows. Returns once those that it ran for other gateways are over. Its own sessions go on.
 */
void node_drain(Node *node);
void node_end_drain(Node *node);

/* It is draining, and holds no lease that another node could take. Does not yield. */
bool node_is_drained(const Node *node);

/* For the simulator alone. Borrows the overseer. */
void node_set_overseer(Node *node, const Overseer *overseer);

/* A session with this node as its gateway. It ends with the node, unless closed before. */
Session *node_open_session(Node *node);

Kv *node_kv(const Node *node);
FlowService *node_flows(const Node *node);
ClientService *node_clients(const Node *node);

/* Flows and streams that the node still holds. */
size_t node_open_flow_count(const Node *node);

/* In a few words, something that the node holds and would not at rest; or NULL. Does not yield. */
const char *node_unfinished_work(const Node *node);
