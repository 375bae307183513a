/*
 * Changes of a descriptor, on its serving leader. One is proposed at a time, from the descriptor
 * as it then is, so applying it needs no check. These yield, and return false if the change was
 * not made, or may not have been. Keep the replica pinned.
 */
#pragma once

#include "kv/range/replica.h"

/* Does not yield. */
bool change_is_pending(const Replica *replica);

/* A copy of the descriptor, one generation on; NULL unless it can be changed now. Does not yield.
 */
RangeDescriptor *change_begin(Replica *replica, Arena *arena);

/* Call it with no yield since change_begin. */
bool change_commit(Replica *replica, Arena *arena, RangeDescriptor *range);

/* `key` is within the range and not its first. */
bool change_split(Replica *replica, Arena *arena, Bytes key, bool is_pinned);

/* There is no way back: the range's chores then merge it. */
bool change_freeze(Replica *replica, Arena *arena);

/* True once the frozen range that `image` shows is part of the range before it. */
bool change_absorb(Replica *replica, Arena *arena, RangeImage *image);

/* On a frozen range: has the range before it absorb it. */
bool change_hand_over(Replica *replica, Arena *arena);

/* Stores the range's address, and removes those of the ranges that it has absorbed. */
bool change_publish(Replica *replica, Arena *arena);
