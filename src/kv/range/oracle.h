/* The timestamp oracle, which is the leader of the root range. */
#pragma once

#include "kv/range/replica.h"

/*
 * For a request that arrived before the replica's leadership was last confirmed. May yield. False
 * if it no longer leads.
 */
bool oracle_answer(Replica *replica, Arena *arena, const RangeRequest *request,
                   RangeResponse *response);
