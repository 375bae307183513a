/* Reads and writes on one replica's state. Nothing here yields. */
#pragma once

#include "kv/range/replica.h"

/* It is not frozen, and holds all of the request's rows or the start of its spans. */
bool range_holds_request(const RangeDescriptor *range, const RangeRequest *request);

Findings *evaluate_read(const Replica *replica, Arena *arena, const RangeRequest *request);

/* For the worker, as it applies an entry. The findings may borrow from the request. */
Findings *evaluate_write(Replica *replica, Arena *arena, const RangeRequest *request);

/* Gives `state` a list of its own in `arena`, with the transaction on it. */
void state_add_fence(RangeState *state, Arena *arena, ProtobufCBinaryData transaction);
