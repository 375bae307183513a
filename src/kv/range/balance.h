/*
 * Spreads the homes of the ranges that are adrift evenly over the nodes. Replicas and leases follow
 * homes: see membership.h. Nothing here yields.
 */
#pragma once

#include "kv/range/replica.h"

/* Before the first heartbeat, so that a node that restarts does not pass for an empty one. */
void balance_start(Ranges *ranges);

/* Once a round: announces how many are at home here, and picks those that are to go elsewhere. */
void balance_end_round(Ranges *ranges);

/* As far as this node knows, no node has ranges to give away. */
bool balance_is_reached(const Ranges *ranges);
