/*
 * What a replica does of its own accord, one thing at a time: a leader merges, moves, publishes,
 * splits and collects its range, and one with no leader asks whether it is still a member.
 */
#pragma once

#include "kv/range/replica.h"

/* Starts a fiber if there is something to do. Does not yield. */
void chores_consider(Replica *replica);

/* Nothing is being done, is to be done or is waited for. */
bool chores_are_done(const Replica *replica);

/* As a request arrives, lets a fault point give the leader a whim. */
void chores_tempt(Replica *replica);
