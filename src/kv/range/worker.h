/*
 * The fiber that does the Raft work of all of a node's replicas, so that they share each sync and
 * each message to a peer; and the one that ticks them, while any is awake.
 */
#pragma once

#include "kv/range/replica.h"

void worker_start(Ranges *ranges);

/* Whether its next turn will rid the replica of all the entries that it has applied. */
bool worker_should_drop_log(const Replica *replica);
