/* Where the other nodes are. The engine keeps and spreads addresses; only a host reads them. */
#pragma once

#include "runtime/runtime.h"

/* Borrows the address. Does not yield. */
void runtime_learn_address(Runtime *runtime, NodeId peer, const char *address);
