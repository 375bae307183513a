/*
 * REPLICA-10: whether a node's replicas are at rest. One that was found so is not tested again
 * until it is *stirred*, as it is by a change to anything that the test reads:
 *
 *   its Raft                        replica_raft, which is the only way to change that
 *   its state and its chore notes   replica_pin, for a turn, a request or a chore
 *   the round and the horizon       chores_consider, which each round calls for every replica
 *   a peer's liveness or store      replica_pin, since every replica then gets a turn
 *   the roster, or `range-bytes`    rest_stir_all
 */
#pragma once

#include "kv/range/replica.h"

void rest_stir(Replica *replica);
void rest_stir_all(Ranges *ranges);

/* Once it is found at rest, or destroyed. */
void rest_forget(Replica *replica);

/* Whether each is quiet, knows its leader, and has no intent and no chore. */
bool rest_holds_for_replicas(Ranges *ranges);
