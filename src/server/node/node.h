/* One whole node: storage, flows and the catalog, wired together on a runtime. */
#pragma once

#include "dist/flow/flow_service.h"
#include "kv/txn/kv.h"
#include "server/session/session.h"

typedef struct Node Node;

/*
 * Call from a fiber. The node lives in the runtime's heap and ends with it. For `is_founding`, see
 * kv_start.
 */
Node *node_start(Runtime *runtime, uint32_t node_count, bool is_founding);

/* A session with this node as its gateway. It ends with the node, unless closed before. */
Session *node_open_session(Node *node);

Kv *node_kv(const Node *node);
FlowService *node_flows(const Node *node);

/* Flows and streams that the node still holds. */
size_t node_open_flow_count(const Node *node);

/* In a few words, something that the node holds and would not at rest; or NULL. Does not yield. */
const char *node_unfinished_work(const Node *node);
