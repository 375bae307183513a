#include "server/node/node.h"

#include "dist/exec/processors.h"
#include "server/session/activity.h"

struct Node {
    Services services;
    ClientService *clients;
};

Node *node_start(Runtime *runtime, const NodeOrigin *origin)
{
    Arena *lifetime = arena_create_lasting(runtime_heap(runtime));
    Kv *kv = kv_start(runtime, lifetime, origin);

    Node *node = NEW(lifetime, Node);
    Services *services = &node->services;
    services->runtime = runtime;
    services->kv = kv;
    services->flows = flow_service_start(runtime, lifetime, kv, processor_build);
    services->catalog = catalog_start(runtime, lifetime, kv);
    services->changes = change_counts_start(lifetime);
    services->locks = lock_table_start(runtime, lifetime, kv);
    services->builds = build_register_start(runtime, lifetime);
    services->sessions = session_register_start(services, lifetime);
    node->clients = client_service_start(services, lifetime);
    return node;
}

Error *node_admit(Node *node, Arena *arena, Bytes token, const char *address, Admission *admission)
{
    return kv_admit(node->services.kv, arena, token, address, admission);
}

static NodeTraits own_traits(const Node *node)
{
    return kv_traits_of(node->services.kv, runtime_node(node->services.runtime));
}

static void announce_leaving(const Node *node, bool is_leaving)
{
    NodeTraits traits = own_traits(node);
    traits.is_leaving = is_leaving;
    kv_announce(node->services.kv, traits);
}

void node_drain(Node *node)
{
    announce_leaving(node, true);
    flow_service_drain(node->services.flows);
}

void node_end_drain(Node *node)
{
    announce_leaving(node, false);
    flow_service_end_drain(node->services.flows);
}

bool node_is_drained(const Node *node)
{
    return own_traits(node).is_leaving && !kv_has_lease_to_give(node->services.kv);
}

void node_set_overseer(Node *node, const Overseer *overseer)
{
    node->services.overseer = overseer;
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

ClientService *node_clients(const Node *node)
{
    return node->clients;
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
