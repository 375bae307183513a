/* One whole node: storage, flows and the catalog, wired together on a runtime. */
#pragma once

#include "server/session/session.h"

typedef struct Node Node;

/* Call from a fiber. The node lives in the runtime's heap and ends with it; an error, in `arena`.
 */
Error *node_start(Runtime *runtime, Arena *arena, uint32_t node_count, Node **node);

/* A session with this node as its gateway. It ends with the node, unless closed before. */
Session *node_open_session(Node *node);

/* Makes the node's next plans see ranges where they now are. Does not yield. */
void node_forget_locations(Node *node);

/* Flows and streams that the node still holds: none, once the cluster is at rest. */
size_t node_open_flow_count(const Node *node);
