/*
 * What one node knows of the nodes of its cluster: how many there are, and their addresses. Ids run
 * from 1 with no gap and are never given twice, and only a node itself changes its address. So any
 * two rosters can be merged, in any order, and all nodes come to agree.
 */
#pragma once

#include "kv/range/origin.h"
#include "proto/range.pb-c.h"

typedef struct Roster Roster;

/* Lives in `arena`, and starts with the nodes up to this one. It tells the host each address. */
Roster *roster_create(Runtime *runtime, Arena *arena);

uint32_t roster_node_count(const Roster *roster);

/* Empty if it is not known. Valid until the roster changes. */
const char *roster_address(const Roster *roster, NodeId node);

/* Equal for rosters with the same addresses, and 0 if there are none. */
uint64_t roster_stamp(const Roster *roster);

/* Each of these says whether it changed the roster. None yields. */

/* The node exists, and so do those before it. */
bool roster_include(Roster *roster, NodeId node);
bool roster_merge(Roster *roster, const RosterImage *other);

/* This node's address, from now on, whatever another roster says. It is copied. */
bool roster_claim_address(Roster *roster, const char *address);

/* A copy in `arena`. */
RosterImage *roster_image_of(const Roster *roster, Arena *arena);
