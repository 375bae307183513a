/* Which nodes a gateway gives flows to. */
#pragma once

#include "kv/range/node_traits.h"

/* PLAN-19, by what the gateway believes of the peer. One that is unheard of has zeroed traits. */
bool peer_takes_flows(NodeTraits gateway, bool is_live, NodeTraits peer);
