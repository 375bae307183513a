#include "runtime/peer_address.h"

#include "runtime/state.h"

void runtime_learn_address(Runtime *runtime, NodeId peer, const char *address)
{
    runtime->operations->learn_address(runtime->host, peer, address);
}
