/* Steps for scripted tests of a group. Each fails the test unless it succeeds. */
#pragma once

#include "kv/raft/group_fixture.h"

Raft *member(const Group *group, RaftId id);
uint64_t applied_at(const Group *group, RaftId id);

/* Returns as soon as the member leads, before it has sent or stored an entry. */
void group_elect(Group *group, RaftId id);

/* Founds a group, has member 1 open term 2 with entry 2, and lets all go quiet. */
void group_start(Group *group, const char *voters, const char *learners);

void group_propose(Group *group, RaftId id, int count);
void group_change(Group *group, RaftId id, const char *voters, const char *learners);

/* Cuts a member off, and tells everybody. */
void group_isolate(Group *group, RaftId id);

/* Mends every cut, and tells everybody. */
void group_rejoin(Group *group);

/*
 * Of voters 1, 2 and 3, leaves 1 cut off and leading term 2, with so many entries after entry 2
 * that nobody else has. Member 2 leads term 3, and has applied entry 3.
 */
void group_strand_leader(Group *group, int stale_entries);
