#include "server/node/node.h"

#include "dist/exec/processors.h"
#include "kv/txn/kv.h"
#include "server/session/services.h"

struct Node {
    Services services;
};

Error *node_start(Runtime *runtime, Arena *arena, uint32_t node_count, Node **node)
{
    Arena *lifetime = arena_create(runtime_heap(runtime));
    Kv *kv = kv_start(runtime, lifetime, node_count, true);
    (void)arena;

    *node = NEW(lifetime, Node);
    Services *services = &(*node)->services;
    services->runtime = runtime;
    services->kv = kv;
    services->flows = flow_service_start(runtime, lifetime, kv, processor_build);
    services->catalog = catalog_create(runtime, lifetime);
    return NULL;
}

Session *node_open_session(Node *node)
{
    return session_open(&node->services);
}

void node_forget_locations(Node *node)
{
    kv_forget_locations(node->services.kv);
}

size_t node_open_flow_count(const Node *node)
{
    return flow_service_open_count(node->services.flows);
}
