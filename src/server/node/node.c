#include "server/node/node.h"

#include "dist/exec/processors.h"
#include "server/session/services.h"

struct Node {
    Services services;
};

Node *node_start(Runtime *runtime, uint32_t node_count, bool is_founding)
{
    Arena *lifetime = arena_create_lasting(runtime_heap(runtime));
    Kv *kv = kv_start(runtime, lifetime, node_count, is_founding);

    Node *node = NEW(lifetime, Node);
    Services *services = &node->services;
    services->runtime = runtime;
    services->kv = kv;
    services->flows = flow_service_start(runtime, lifetime, kv, processor_build);
    services->catalog = catalog_start(runtime, lifetime, node_count);
    services->changes = change_counts_start(lifetime);
    services->locks = lock_table_start(runtime, lifetime, kv, node_count);
    services->builds = build_register_start(runtime, lifetime);
    return node;
}

Session *node_open_session(Node *node)
{
    return session_open(&node->services);
}

Kv *node_kv(const Node *node)
{
    return node->services.kv;
}

FlowService *node_flows(const Node *node)
{
    return node->services.flows;
}

size_t node_open_flow_count(const Node *node)
{
    return flow_service_open_count(node->services.flows);
}

const char *node_unfinished_work(const Node *node)
{
    if (node_open_flow_count(node) > 0)
        return "a flow or a stream";
    if (!kv_is_at_rest(node->services.kv))
        return "a transaction, an intent or a replica with work to do";
    if (!lock_table_is_empty(node->services.locks))
        return "a lock on a table";
    return NULL;
}
