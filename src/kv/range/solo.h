/*
 * Shortcuts for a range whose only member is this node's replica. It needs no quorum, and a crash
 * that takes its unsynced intents also ends the transactions of this node that wrote them.
 */
#pragma once

#include "kv/range/replica.h"

/* It serves, has no other member, and has not proposed to change its descriptor. */
bool replica_is_solo(const Replica *replica);

/* Whether it may do without a round of confirmation now. */
bool solo_is_confirmed(const Replica *replica);

/* For every command that a replica proposes. */
void solo_note_proposal(Replica *replica, const RangeCommand *command, uint64_t index);

/* Of a request from this node: whether it is one for solo_write. */
bool solo_takes(const Replica *replica, const RangeRequest *request);

/* Waits for the entries that must come first. NULL if the request has to be proposed after all. */
Findings *solo_write(Replica *replica, Arena *arena, const RangeRequest *request);

/* Returns once all that solo_write has done so far is durable. */
void solo_secure_writes(Ranges *ranges);
